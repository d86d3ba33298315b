"""Breakpoints, which pause a running player in the debugger."""

from dataclasses import dataclass

from banco.sessions.core.log import Step
from banco.sessions.core.session import Session

# Each kind of breakpoint maps to the reason shown when it stops the player. `Breakpoints.before` or
# `Breakpoints.after` must test for it. A "ko" is a call that was answered with an error.
CONDITIONS = {
    "call": "before every call",
    "write": "before any write",
    "wrong": "before a call that would be wrong",
    "ko": "after a ko",
    "final": "before a final reply ends the session",
}


@dataclass(frozen=True)
class Breakpoints:
    """The keys of `CONDITIONS`, and the names of the tools, to stop at."""

    conditions: frozenset[str] = frozenset()
    tools: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.conditions) + len(self.tools)

    def before(self, session: Session) -> str | None:
        """Returns the reason to stop before the session's next call or final reply, or None."""
        if not session.pending:
            return self._reason_if_set("final")
        name = session.pending[0].tool
        tool = session.scenario.edition.tools_by_name.get(name)
        if "wrong" in self.conditions and session.preview().wrong:
            return self._reason_if_set("wrong")
        if name in self.tools:
            return f"before {name}"
        return (self._reason_if_set("write") if tool and tool.writes else None) or self._reason_if_set("call")

    def after(self, step: Step) -> str | None:
        """Returns the reason to stop after a call has run, or None."""
        return None if step.ok else self._reason_if_set("ko")

    def _reason_if_set(self, condition: str) -> str | None:
        return CONDITIONS[condition] if condition in self.conditions else None
