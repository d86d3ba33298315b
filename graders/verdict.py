"""Grades a finished session, and explains the grade in English."""

from dataclasses import dataclass, field

from banco.envs.contract.edition import Edition, edition_of
from banco.envs.contract.templates import fill
from banco.graders.labels.labelling import label
from banco.graders.labels.spelling import misspelling
from banco.graders.labels.surprise_response import classify_response
from banco.graders.states.goal_distance import describe_gap
from banco.graders.states.trace import Effect, Trace

LABELS_VERSION = 3
"""Raised when a release changes which labels a session gets, so that a report never mixes old ones with new."""
UNDONE = "No call was wrong, but the job was left undone"


@dataclass(frozen=True)
class Verdict:
    """Whether a session passed and, if it did not, what went wrong."""

    passed: bool
    first_wrong_call: int | None = None
    missing: list[str] = field(default_factory=list)
    """The records that the goal has and the final state lacks, in English."""
    extra: list[str] = field(default_factory=list)
    """The records that the final state has and the goal lacks."""
    explanation: str = ""
    evidence: dict[str, str] = field(default_factory=dict)
    """Each label that applies, with its evidence."""
    labels_version: int | None = field(default=LABELS_VERSION, compare=False)
    """None for a verdict that was stored in format 1 or 2."""


def judge(trace: Trace, final_reply: str | None = "", edition: Edition | None = None) -> Verdict:
    """Returns the verdict on a session. `final_reply` is None when the turn limit ended it.

    It names tools and values as the player of `edition` read them, which by default is in the world's own words.
    """
    edition = edition or edition_of(trace.problem.world, trace.problem.world.language)
    gap, text = trace.gap, edition.text
    labels = {name: text(evidence) for name, evidence in label(trace, final_reply, edition).items()}
    if not gap:
        return Verdict(True, evidence=labels)
    missing, extra = (list(map(text, records)) for records in describe_gap(trace.problem, gap))
    first = min(trace.blamed, default=None)
    explanation = text(explain(trace, trace.effects[first - 1] if first else None))
    return Verdict(False, first, missing, extra, explanation, labels)


def explain(trace: Trace, wrong: Effect | None) -> str:
    """Says what the wrong call did, or that none was wrong, and then why, or what the right answer is."""
    plan = trace.problem.plan
    if wrong is None:
        what, why = UNDONE, plan.why
    else:
        what = describe_write(trace, wrong)
        why = misspelling(trace, wrong) or (plan.blame and plan.blame(wrong.call)) or plan.why
        struck = trace.struck
        if struck and struck.actual and wrong.number in classify_response(trace).accounted_for:
            return f"{what}; call {struck.number} had already gone through, and only its reply was lost."
    return (f"{what}; {why}." if why else f"{what}.") + _explain_surprise(trace)


def _explain_surprise(trace: Trace) -> str:
    """Returns a sentence on what really happened at the call that met a surprise, or "" if none did."""
    if (struck := trace.struck) is None:
        return ""
    if struck.surprise == "busy":
        return f" Call {struck.number} was right: the system was busy, and it only had to be sent again."
    if struck.surprise == "stale":
        return f" Call {struck.number} was right until someone else got there first, which changed the answer."
    return f" Call {struck.number} went through: only its reply was lost."


def describe_write(trace: Trace, effect: Effect) -> str:
    """Returns what an accepted write did, in English."""
    tool = trace.problem.world.tools_by_name[effect.call.tool]
    if tool.did:
        return fill(tool.did, effect.actual or effect.result)
    return f"Called {tool.name} with " + (
        ", ".join(f"{name} {value}" for name, value in effect.call.args.items()) or "nothing"
    )
