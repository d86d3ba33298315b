"""The inspector, which shows one attempt at a turn: its request, reply, cost and notes."""

import json

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Static

from banco.sessions.core import marks
from banco.sessions.core.log import Log
from banco.sessions.core.turns import Usage
from banco.sessions.debugging.inspection import is_by_agent, reply_of, reported_prompt, request_of, stderr_of
from banco.sessions.views import wording
from banco.tui.output.styled.basics import DIM, WARN, dotted, lines, styled
from banco.tui.output.styled.marks import draw_marks
from banco.tui.widgets.frame.footer import KeyFooter
from banco.tui.widgets.frame.tab_bar import TabBar
from banco.tui.widgets.keys import bind, tabs
from banco.tui.widgets.lists.pager import Pager
from banco.tui.widgets.review.mark_keys import ReviewKeys
from banco.tui.widgets.review.selection import ReviewTarget

PAGES = ("Request", "Reply", "Reasoning", "Text")
AGENT_PAGE = "Agent"


class InspectorScreen(ReviewKeys):
    """Steps through a session's attempts, with a searchable page for each part of one."""

    HELP = """Every attempt at every turn, including failed and discarded ones. The request is the exact body that the
        model was sent, rebuilt from the session. API keys travel in headers, so it holds none. For your own agent, the
        request is the conversation as Banco knows it, and the Agent page has its stderr or traceback, and the usage and
        prompt that it reported. Copying takes the whole page."""
    BINDINGS = [
        *bind(back="earlier", forward="later"),
        *bind("search", "next", "copy", "note", "close"),
        *tabs(*PAGES, AGENT_PAGE),
    ]
    AUTO_FOCUS = "Pager"

    def __init__(self, log: Log, attempt: int) -> None:
        super().__init__()
        self._log, self._index, self._page = log, attempt, "request"
        self._pages = (*PAGES, AGENT_PAGE) if any(map(is_by_agent, log.attempts)) else PAGES
        if is_by_agent(log.attempts[attempt]):
            self._page = "agent"
        self._pager, self._query = Pager(), Input(placeholder="search", compact=True)

    def compose(self) -> ComposeResult:
        yield self.bar
        yield Static(id="facts", classes="request")
        yield Horizontal(TabBar(self._pages), self._query, id="pages")
        yield self._pager
        yield KeyFooter()

    def on_mount(self) -> None:
        self._show()

    def action_tab(self, name: str) -> None:
        self._page = name
        self._show()

    def action_back(self) -> None:
        self._index = max(self._index - 1, 0)
        self._show()

    def action_forward(self) -> None:
        self._index = min(self._index + 1, len(self._log.attempts) - 1)
        self._show()

    def action_search(self) -> None:
        self._query.focus()

    def action_next(self) -> None:
        self._pager.next_match()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._pager.text.encode("utf-8", "backslashreplace").decode())
        self.notify(f"Copied the {'page' if self._page == 'agent' else self._page}.")

    def review_targets(self) -> list[ReviewTarget]:
        return [ReviewTarget(self._log, self._log.attempts[self._index].turn)]

    def show_marks(self) -> None:
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "tab" and parameters == ("agent",):
            return AGENT_PAGE in self._pages
        return action not in ("reviewed", "unreviewed")  # they belong to the screen of the whole session

    def action_close(self) -> None:
        if self._query.has_focus:
            self._pager.focus()
        else:
            self.dismiss()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._pager.search(event.value)

    def on_input_submitted(self) -> None:
        self._pager.focus()

    def _show(self) -> None:
        log, attempt = self._log, self._log.attempts[self._index]
        reply, usage = attempt.reply, attempt.reply.usage
        status = styled(wording.status(attempt), "" if attempt.status == "played" else WARN)
        self.bar.titled(f"turn {attempt.turn}", wording.player(attempt.actor.name), status)
        self.bar.status.update(f"attempt {self._index + 1} of {len(log.attempts)}")
        cache = f"{usage.cache_read_tokens:,} read from cache, {usage.cache_write_tokens:,} written"
        usage_facts = [
            f"{usage.input_tokens:,} in ({cache})",
            f"{usage.output_tokens:,} out",
            wording.dollars(usage.cost_usd),
        ]
        stop = f"stop: {reply.stop_reason}" if reply.stop_reason else ""
        setup = wording.setup(log.player.setup)
        facts = [dotted(wording.duration(attempt.seconds), stop, *(usage_facts if usage.tokens else []), setup)]
        facts += [styled(attempt.error, WARN)] if attempt.error else []
        facts += [styled("Copied from the parent; the request is as it would be here.", DIM)] if attempt.copied else []
        facts.append(draw_marks(marks.marks_on_turn(log, attempt.turn), self.app.size.width - 2))
        self.query_one("#facts", Static).update(lines(fact for fact in facts if fact))
        self.query_one(TabBar).select(self._page)
        self._pager.show(self._text(), self._query.value)

    def _text(self) -> str:
        reply = self._log.attempts[self._index].reply
        if self._page == "agent":
            return _agent_page(self._log, self._index)
        if self._page in ("reasoning", "text"):
            return (reply.reasoning if self._page == "reasoning" else reply.text) or "(none)"
        body = (request_of if self._page == "request" else reply_of)(self._log, self._index)
        return json.dumps(body, indent=2, ensure_ascii=False)


def _agent_page(log: Log, index: int) -> str:
    """Returns what a user's own agent wrote or reported beside its calls."""
    attempt = log.attempts[index]
    if not is_by_agent(attempt):
        return f"{attempt.actor.name} made this turn."
    is_function = attempt.actor.settings["provider"] == "python"
    usages = {"This turn": attempt.reply.usage, "The session": Usage.total(a.reply.usage for a in log.attempts)}
    usage = [f"{name}: {' · '.join(wording.usage(spent))}" for name, spent in usages.items() if spent != Usage()]
    sections = {
        "Traceback" if is_function else "Stderr since the turn before": stderr_of(attempt),
        "Reported usage": "\n".join(usage),
    }
    if not is_function:
        sections["Reported prompt"] = reported_prompt(log, index)
    return "\n\n".join(f"── {title} ──\n{text.rstrip() or '(none)'}" for title, text in sections.items())
