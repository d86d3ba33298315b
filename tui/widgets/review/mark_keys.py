"""The keys for notes, tags and the reviewed mark, which are the same on every screen that shows a session."""

from typing import TYPE_CHECKING, ClassVar

from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind
from banco.tui.widgets.review.selection import ReviewTarget

if TYPE_CHECKING:
    from banco.tui.widgets.review.reviewer import Reviewer

REVIEW_ACTIONS = ("note", "tag", "unmark", "reviewed", "unreviewed")


class ReviewKeys(Page):
    """Adds the review keys to a screen. A subclass implements `review_targets` and `show_marks`."""

    BINDINGS = bind(*REVIEW_ACTIONS, show=False)
    SIDE_BY_SIDE: ClassVar[bool] = False

    def review_targets(self) -> list[ReviewTarget]:
        """Returns the stored sessions on screen, starting with the one that the user opened."""
        raise NotImplementedError

    def show_marks(self) -> None:
        """Redraws the screen after a mark has changed."""
        raise NotImplementedError

    def action_note(self) -> None:
        self._reviewer().note()

    def action_tag(self) -> None:
        self._reviewer().tag()

    def action_unmark(self) -> None:
        self._reviewer().unmark()

    def action_reviewed(self) -> None:
        self._reviewer().toggle_reviewed()

    def action_unreviewed(self) -> None:
        self._reviewer().open_next(self.SIDE_BY_SIDE)

    def _reviewer(self) -> "Reviewer":
        from banco.tui.widgets.review.reviewer import Reviewer  # imported late, because it imports the store

        return Reviewer(self, self.review_targets(), self.show_marks)
