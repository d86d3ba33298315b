"""Shows the tree of a session's forks, with the pass rate wherever continuations were played."""

from collections.abc import Iterator, Sequence
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from banco.sessions.core.log import Log
from banco.sessions.debugging.lineage import Node, Sample, family, play_continuations
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.store.marks import reviewed_among
from banco.sessions.views import wording
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import ACCENT, DIM, WARN, dotted, rate_bar, styled
from banco.tui.output.styled.session_lines import outcome, twin
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import bind
from banco.tui.widgets.review.selection import Opening, ReviewList, cycle_after
from banco.tui.widgets.services import Continuations
from banco.tui.widgets.textual_internals import MarkedList

_MAX_DEPTH = 40
Line = tuple[Content, Node | Sample]


class LineageScreen(Page, ReviewList):
    """The tree of forks. Given `to_play`, it also plays those continuations and shows them as they end."""

    HELP = """Every fork of a session, under the turn where it starts. A bar is the pass rate of the continuations
        played from that turn. A drop from one turn to the next shows where the session went wrong. Enter opens a
        session, or lists a bar's continuations. Leaving this screen stops those that are still being played."""
    BINDINGS = bind("close", replay="beside its parent")

    def __init__(self, session_id: str, to_play: Continuations | None = None) -> None:
        super().__init__()
        self._session_id, self._to_play = session_id, to_play
        self._lines: list[Line] = []
        self._unfolded: set[str] = set()
        self._ended = 0
        self._tree = MarkedList(classes="panel")
        self._tree.border_title = "Forks"

    def compose(self) -> ComposeResult:
        yield self.bar
        yield self._tree
        yield KeyFooter()

    def on_mount(self) -> None:
        self._load()
        if self._to_play:
            self._play(*self._to_play)

    def on_screen_resume(self) -> None:
        self._load()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        chosen = self._lines[event.option_index][1]
        if isinstance(chosen, Sample):
            self._unfolded ^= {chosen.sessions[0].summary.id}
            self._load()
        else:
            with self.banco.showing_errors():
                self.banco.open_session(chosen.summary.id)

    def action_replay(self) -> None:
        chosen, store = self._lines[self._tree.highlighted or 0][1], self.banco.store
        log = store.load((chosen.sessions[0] if isinstance(chosen, Sample) else chosen).summary.id)
        if log.provenance.parent and self._tree.highlighted:
            self.banco.replay(store.load(log.provenance.parent), log)
        else:
            self.banco.replay(log)

    def next_unreviewed(self, shown: Sequence[str], side_by_side: bool) -> Opening | None:
        """Moves to the next unreviewed session. A bar's continuations count only while they are listed."""
        ids = [node.summary.id if isinstance(node, Node) else "" for _, node in self._lines]
        done = reviewed_among(self.banco.store, ids) | {"", *shown[:1]}
        for index, session_id in cycle_after(ids, self._tree.highlighted or 0):
            if session_id not in done:
                self._tree.highlighted = index
                return self.action_replay if side_by_side else partial(self.banco.open_session, session_id)
        return None

    @work
    async def _play(self, log: Log, at: int, spec: PlayerSpec, count: int) -> None:
        def ended(_: Log) -> None:
            self._ended += 1
            self._load()

        with self.banco.showing_errors():
            await play_continuations(self.banco.store, self.banco.agents, log, at, [spec] * count, ended)
        self._to_play = None
        self._load()

    def _load(self) -> None:
        with self.banco.showing_errors():
            root = family(self.banco.store, self._session_id)
            self._lines, cursor = list(self._walk(root, "", "")), self._tree.highlighted
            current_rows = (
                i for i, (_, n) in enumerate(self._lines) if isinstance(n, Node) and n.summary.id == self._session_id
            )
            self._tree.set_options(text for text, _ in self._lines)
            self._tree.highlighted = next(current_rows, 0) if cursor is None else cursor
            self.bar.titled(wording.item(root.summary.item), line(root.summary.item.world), "forks")
            playing = f"● {self._ended} of {self._to_play[3]} continuations over" if self._to_play else ""
            self.bar.status.update(styled(playing, ACCENT))

    def _walk(self, item: Node | Sample, first: str, rest: str) -> Iterator[Line]:
        """Yields the lines of a subtree.

        `first` is the prefix of its first line, and `rest` that of the lines below.
        """
        children: list[Node | Sample]
        if isinstance(item, Sample):
            text = _rate(item)
            unfolded = item.sessions[0].summary.id in self._unfolded
            children = [
                n for n in item.sessions if unfolded or n.forks or n.samples or n.summary.id == self._session_id
            ]
        else:
            text = _session(item, item.summary.id == self._session_id)
            children = [*item.samples, *item.forks]
            children.sort(
                key=lambda child: child.at if isinstance(child, Sample) else child.summary.provenance.forked_at or 0
            )
        yield Content.assemble((first, DIM), text), item
        for index, child in enumerate(children if len(rest) < 3 * _MAX_DEPTH else [], 1):
            branch, trunk = ("└─ ", "   ") if index == len(children) else ("├─ ", "│  ")
            yield from self._walk(child, rest + branch, rest + trunk)


def _session(node: Node, current: bool) -> Content:
    summary = node.summary
    return dotted(
        "" if summary.provenance.forked_at is None else f"turn {summary.provenance.forked_at}",
        outcome(summary),
        twin(summary.item),
        wording.player(summary.player.name),
        styled("assisted" if summary.assisted else "", WARN),
        styled(f"{line(summary.id[:6])} ◂ this one", "bold") if current else styled(line(summary.id[:6]), DIM),
    )


def _rate(sample: Sample) -> Content:
    rate = rate_bar(sample.passed, sample.graded) + styled(f" {sample.passed} of {sample.graded} pass", "bold")
    ungraded = len(sample.sessions) - sample.graded
    return dotted(
        f"turn {sample.at}",
        rate,
        wording.player(sample.player),
        styled(f"{ungraded} ungraded" if ungraded else "", DIM),
    )
