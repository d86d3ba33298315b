"""Leads a participant through a study, from consent to thanks. The terminal and the web pages only draw it.

`Flow.show` says what to draw, with a token that names that state. Every action carries the token of the state in
which it was made, and does nothing if the study has moved on. A token is derived from what is stored, so a form that
was filled in before the server restarted is still good afterwards, and one that was already sent is still stale.
"""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from banco.envs.catalog.registry import Scenario
from banco.envs.contract.call import Call
from banco.envs.contract.errors import BancoError
from banco.envs.worlds.practice import PRACTICE
from banco.sessions.core.log import Interface, Player, Provenance
from banco.sessions.core.session import Session
from banco.sessions.store.connection import DiskError, StoreError, Withdrawn
from banco.sessions.store.database import Store
from banco.sessions.store.writer import Taken
from banco.sessions.studies.participation import Participation
from banco.sessions.studies.texts import Texts
from banco.sessions.studies.views import Card, Draft, Task

_BUTTONS = {
    "consent": ("accept", "decline"),
    "instructions": ("practise", "withdraw"),
    "next_task": ("start", "leave", "withdraw"),
    "paused": ("resume", "leave", "withdraw"),
    "too_small": ("leave", "withdraw"),
    "out_of_turns": ("continue",),
    "thanks": ("close", "withdraw"),
    "declined": ("close", "reopen"),
    "goodbye": ("close", "reopen"),
    "withdraw": ("stay", "erase"),
    "withdrawn": ("close",),
    "elsewhere": ("continue_here",),
    "not_saved": ("retry", "withdraw"),
    "not_erased": ("retry",),
}
"""The buttons of each card."""
_ABSENT_BUTTON = {"terminal": "reopen", "browser": "close"}
"""A page cannot close itself, and a terminal is reopened by running its command again."""


class Flow:
    """The state of one participant in one process. No method raises for a database that fails: a card says so.

    An action returns whether it was taken, which is false for a stale token. Its `seconds` is the thinking time that a
    page's script has measured since the page loaded. It can lower the flow's own measure, and never raises it.
    """

    def __init__(
        self, store: Store, study: str, code: str, interface: Interface, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.participation = Participation(store, study, code, clock, interface)
        self.texts = Texts(self.participation.lang)
        self._code = self.participation.person.code
        self.window: str | None = None
        """A terminal's columns and rows, which a new session records."""
        self.has_room = True
        """Whether the window is large enough for a task. While it is not, the task is paused."""
        self._interface = interface
        self._practice: Session | None = None
        self._title = ""
        """The title of the task or the practice exercise that is open."""
        self._interruption: Card | None = None
        """The card that is shown in place of the participant's next step, such as a pause or a failure."""
        self._confirming_withdrawal = False

    @property
    def instructions(self) -> str:
        """The instructions for this interface, which a task also offers."""
        return self._for_interface("instructions")

    def show(self) -> Card | Task:
        """Returns what to put in front of the participant now. If that is a task, its clock runs from this moment."""
        if isinstance(view := self.peek(), Task):
            self.participation.stopwatch.start_page()
        return view

    def peek(self) -> Card | Task:
        """Does what `show` does, but is no sign that the person is there. After a long absence it pauses the task."""
        view = self._view()
        if isinstance(view, Task) and (self.participation.stopwatch.abandoned or not self.has_room):
            with self._explaining_failures():
                self._pause()
            return self._view()
        return view

    def task(self, token: str) -> Task | None:
        """Returns the task that a form with this token belongs to, or None if the form is stale."""
        view = self._view()
        if isinstance(view, Card) and view.name == "next_task":
            with self._explaining_failures():
                self._reopen_task(token)
            view = self._view()
        return view if isinstance(view, Task) and view.token == token else None

    def press(self, token: str, button: str, erase: bool = True) -> bool:
        """Presses a button of a card, or `pause` in a task.

        Without `erase`, a withdrawal only deletes. The caller then erases the files before it shows the next card, and
        reports a failure to `notice_failed_erasure`.
        """
        if button == "pause":
            return self._in_task(token, None, lambda _: self._pause())
        card = self._view()
        if not (isinstance(card, Card) and card.token == token and button in card.buttons):
            return False
        with self._explaining_failures():
            self._press("erase" if card.name == "not_erased" else button, erase)
        return True

    def notice_failed_erasure(self, error: BancoError) -> None:
        """Tells the participant that their data is not yet erased, and offers to try again."""
        self._interruption = self._failure("not_erased", error)

    def send(self, token: str, calls: Sequence[Call], draft: Draft | None = None, seconds: float | None = None) -> bool:
        """Plays one turn of calls, queued ones included. `draft` is what stays in the forms afterwards."""
        return bool(calls) and self._in_task(token, seconds, lambda task: self._play(task.session, calls, "", draft))

    def finish(self, token: str, text: str = "", seconds: float | None = None) -> bool:
        """Ends the task with a final reply. Calls that the draft has queued are sent first, as a turn of their own."""

        def play(task: Task) -> None:
            if queued := [Call(call["tool"], call["args"]) for call in _queue(task.draft)]:
                self._play(task.session, queued)
            if not task.session.over:
                self._play(task.session, [], text)

        return self._in_task(token, seconds, play)

    def keep(self, token: str, draft: Draft | None, seconds: float | None = None) -> bool:
        """Stores the draft of a form that spends no turn. The clock waits for the next `show`.

        A change to the queue changes the token, so that a double click queues a call once.
        """
        return self._in_task(token, seconds, lambda _: self._keep(draft))

    def report(self, token: str, draft: Draft | None = None, seconds: float | None = None) -> bool:
        """Notes that the person is at work on the task on screen, and stores the time so far and any new draft."""

        def note(task: Task) -> None:
            self.participation.stopwatch.start()
            self._keep(task.draft if draft is None else draft)

        return self._in_task(token, seconds, note)

    def notice_repeat(self) -> None:
        """Notes that the very form that was taken last has come again.

        Its answer was then lost on the way, and the time since that was served went on waiting, not on thinking.
        """
        self.participation.stopwatch.discard_page()

    def notice_input(self) -> None:
        """Notes a key press or a move of the mouse, without touching the database."""
        if self.participation.stopwatch.running:
            self.participation.stopwatch.start()

    def save_time(self) -> None:
        """Stores the time of the turn so far, so that a kill does not lose it."""
        if self.participation.stopwatch.running:
            with self._explaining_failures():
                self.participation.keep()

    def close(self) -> None:
        """Stores the time and marks an open task as interrupted. Call it when the process lets go of this flow."""
        self._practice = None
        with suppress(BancoError):  # every turn and draft is already stored, or the participant was told otherwise
            self.participation.leave()

    def _view(self) -> Card | Task:
        with self._explaining_failures():
            if not self._is_at("not_erased"):
                self.participation.check()
        if self._confirming_withdrawal:
            return self._card("withdraw")
        view: Card | Task | None = self._interruption
        if view is None:
            with self._explaining_failures():
                view = self._next_step()
        view = view or self._interruption
        assert view is not None
        if not self.has_room and isinstance(view, Card) and view.name in ("instructions", "next_task", "paused"):
            return self._card("too_small")
        return view

    def _next_step(self) -> Card | Task:
        """Returns the task that is open, or else the card that follows from what the database holds."""
        participation, texts = self.participation, self.texts
        if (session := participation.session) and not session.over:
            return self._task(session)
        person = participation.person
        if not person.consented:
            return self._card("consent", texts.consent(participation.design, person.code, participation.progress()[1]))
        if not person.practised:
            if self._practice:
                return self._task(self._practice)
            return self._card("instructions", self.instructions)
        self._practice = None  # it may have been finished in another window
        done, total = participation.progress()
        if done == total:
            return self._card("thanks")
        text = texts.messages["resumes" if participation.resumes else "progress" if done else "ready"]
        return self._card("next_task", text.format(done=done, total=total), self._task_title(done, total))

    def _task(self, session: Session) -> Task:
        draft = self.participation.draft
        token = _token(session.log.id, len(session.log.turns), _queue(draft))
        return Task(token, self._title, session, draft, is_practice=session is self._practice)

    def _card(self, name: str, text: str = "", title: str = "", session: Session | None = None) -> Card:
        title = title or self.texts.titles.get(name, self.texts.titles["goodbye"])
        buttons = [button for button in _BUTTONS[name] if button != _ABSENT_BUTTON[self._interface]]
        design = self.participation.design
        text = "\n\n".join([text or self.texts.messages[name], *self.texts.panel_notes(name, design, self._code)])
        link = design.return_url if name == "thanks" else ""
        return Card(_token(name, title), name, title, text, buttons, session, link)

    def _for_interface(self, message: str) -> str:
        """Returns a message that has one wording for a terminal and another for web pages."""
        return self.texts.messages[message if self._interface == "terminal" else f"page_{message}"]

    def _task_title(self, done: int, total: int) -> str:
        return self.texts.titles["task"].format(number=done + 1, total=total)

    def _is_at(self, name: str) -> bool:
        return self._interruption is not None and self._interruption.name == name

    def _press(self, button: str, erase: bool) -> None:
        self._confirming_withdrawal = button == "withdraw"
        if button in ("withdraw", "stay", "close"):
            return
        self._interruption = None  # the buttons that are not named below do no more than this
        match button:
            case "accept":
                self.participation.consent()
            case "decline":
                self._interruption = self._card("declined")
            case "practise":
                self._open_practice()
            case "start":
                self._open_task()
            case "leave":
                self._practice = None
                self.participation.leave()
                self._interruption = self._card("goodbye", self._for_interface("goodbye"))
            case "erase":
                self._withdraw(erase)

    def _open_practice(self) -> None:
        participation = self.participation
        scenario = Scenario(PRACTICE, PRACTICE.tasks[0], lang=participation.lang)
        self._practice = Session.start(scenario, Player("human:practice"), Provenance(gloss=participation.gloss))
        self._title, participation.draft = self.texts.titles["practice"], None

    def _open_task(self) -> None:
        self._title = self._task_title(*self.participation.progress())
        self._notice_end(self.participation.open_task(self.window))

    def _in_task(self, token: str, seconds: float | None, act: Callable[[Task], None]) -> bool:
        """Stops the clock and acts, if the token is that of the task in play."""
        if (task := self.task(token)) is None:
            return False
        self.participation.stopwatch.pause()
        self.participation.stopwatch.correct(seconds)
        with self._explaining_failures():
            act(task)
        return True

    def _reopen_task(self, token: str) -> None:
        """Opens the task of a page that an earlier process served, if nothing has happened to the task since."""
        if place := self.participation.unattended_task():
            session_id, turns, draft = place
            if token == _token(session_id, turns, _queue(draft)):
                self._open_task()

    def _play(self, session: Session, calls: Sequence[Call], text: str = "", draft: Draft | None = None) -> None:
        if session is self._practice:
            session.play(calls, text)
            self.participation.draft = draft
            if session.over:
                self._practice = None
                self.participation.finish_practice()
        else:
            self.participation.play(calls, text, draft)
        self._notice_end(session)

    def _notice_end(self, session: Session) -> None:
        if session.log.end == "turn_limit":
            self._interruption = self._card("out_of_turns", session=session)

    def _keep(self, draft: Draft | None) -> None:
        self.participation.draft = draft
        self.participation.keep()

    def _pause(self) -> None:
        self.participation.stopwatch.pause()
        self.participation.keep()
        self._interruption = self._card(
            "paused", self.texts.messages["practice_paused" if self._practice else "paused"]
        )

    def _withdraw(self, erase: bool) -> None:
        self._practice = None
        try:
            self.participation.withdraw(erase)
        except BancoError as error:
            self.notice_failed_erasure(error)

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        """Interrupts the study with a card if the person has withdrawn, the task was taken or the database fails."""
        try:
            yield
        except Withdrawn:
            self._practice, self._confirming_withdrawal = None, False
            self._interruption = self._card("withdrawn")
        except Taken:
            self.participation.stopwatch.pause()
            self._interruption = self._card("elsewhere")
        except StoreError as error:
            self.participation.stopwatch.pause()
            self._interruption = self._failure("not_saved", error)

    def _failure(self, name: str, error: BancoError) -> Card:
        messages = self.texts.messages
        cause = messages["disk_full" if isinstance(error, DiskError) else "unavailable"]
        return self._card(name, f"{cause}\n{messages[name]}")


def _queue(draft: Draft | None) -> Sequence[Draft]:
    return list(draft.get("queue", ())) if draft else []


def _token(*state: object) -> str:
    """Returns a name for a state. It is no secret, but it gives away nothing, such as a session's id."""
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]
