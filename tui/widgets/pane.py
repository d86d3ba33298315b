"""What the home screen asks of a tab."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.containers import Vertical

if TYPE_CHECKING:
    from banco.tui.apps.banco import Banco


class Pane(Vertical):
    NEEDS_STORE: ClassVar[bool] = True

    @property
    def banco(self) -> "Banco":
        return cast("Banco", self.app)

    def reload(self) -> None:
        """Called, with the store open, whenever the tab comes into view."""

    def take_focus(self) -> None:
        self.query_one(".main").focus()
