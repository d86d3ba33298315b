"""The fixed texts of the tools panel."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FormLabels:
    """The defaults are in English. A study gives its own, in the participant's language."""

    title: str = "Tools"
    finish: str = "I'm done"
    finish_help: str = "End the session: the state is then graded."
    reply: str = "reply"
    optional: str = "optional"
    send: str = "Send"
    queue: str = "Queue"
    queued: str = "Queued:"
    apply: str = "Apply"
    empty: str = "Left empty: {}. Fill in, or press again to send."
    unreadable: str = "Cannot read {}. Correct it, or press again to send."
    ambiguous: str = "Which do you mean?"
    end: str = "End for good? Enter ends, Esc goes back."
    unsent: str = "Not sent: {}."
    which_tool: str = "{}: choose {}"
    no_tool: str = "No tool takes this row."
    not_typing: str = "To type, press Enter first. Esc goes back."
    pick: str = "↑↓ pick · enter next"
    calculate: str = "number, or 12*1.5"
    rows: str = "click a row to use it"


ENGLISH = FormLabels()
