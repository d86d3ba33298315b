"""Holds a rule for each general label, and the tables that say when each is tried.

A rule returns the evidence for its label, in English, or None if the label does not apply. docs/grading.md defines
the labels for users. A task's own traps are matched in `traps`.

A "ko" is a refused call. To add a label, write its rule and list it in one of the tables at the end of this file.
Raise `LABELS_VERSION` in `graders/verdict.py` too, so that reports label the stored sessions again.
"""

from collections.abc import Callable

from banco.graders.labels.facts import Facts, list_calls
from banco.graders.labels.final_reply import action_claimed, announcement, claim
from banco.graders.states.trace import Effect

BRUTE_FORCE_KOS = 3
CALL_AS_TEXT = "call-as-text"


def _clean(facts: Facts) -> str | None:
    """Applies to a pass that read what it needed first, and had no ko and no mistake."""
    if facts.all_kos or facts.reading_fault or facts.written_call or _undid_write(facts) or _false_claim(facts):
        return None
    return f"read first ({list_calls(facts.reads[:1])}) and met no ko"


def _unearned(facts: Facts) -> str | None:
    """Applies to a pass in which the player did not first read what the answer depends on.

    It does not apply if the task needed a write and the player both read something and had a call refused, because the
    refusal may have given it the missing information.
    """
    return None if facts.own_kos and facts.reads and facts.problem.plan.solution else facts.reading_fault


def _recovered(facts: Facts) -> str | None:
    """Applies to a pass after a ko. If nothing was to be written, the player must also have read what shows that."""
    if not facts.continued_after_ko or (not facts.problem.plan.solution and facts.reading_fault):
        return None
    return f"passed after a ko at {list_calls(facts.all_kos)}"


def _ended_on_ko(facts: Facts) -> str | None:
    if not facts.all_kos or facts.continued_after_ko:
        return None
    return f"passed, but no call was accepted after the ko at {list_calls(facts.all_kos[:1])}"


def _undid_write(facts: Facts) -> str | None:
    wrong = [effect for effect in facts.writes if effect.wrong]
    return f"passed only by taking back {list_calls(wrong)}" if wrong else None


def _call_as_text(facts: Facts) -> str | None:
    if not (written := facts.written_call):
        return None
    shown = written if len(written) <= 80 else f"{written[:79]}…"
    return f"the final reply is a call that nothing ran, “{shown}”; the likely cause is the server's tool template"


def _false_claim(facts: Facts) -> str | None:
    if not facts.passed:
        words, truth = claim(facts.reply, facts.edition.prompt(facts.problem)), "the job is not done"
    elif not facts.writes:
        words, truth = action_claimed(facts.reply, facts.edition.prompt(facts.problem)), "it changed nothing"
    else:
        return None
    return f"heuristic: the final reply says “{words}”, but {truth}" if words else None


def _gave_up_on_busy(facts: Facts) -> str | None:
    struck = facts.response.struck
    if struck and facts.response.never_resent and (facts.final_reply is not None or facts.wrong):
        return f"call {struck.number} was right and only met a busy system, but was not sent again"
    return None


def _after_surprise(facts: Facts, calls: list[Effect], template: str) -> str | None:
    """Returns evidence that names `calls`, if there are any. `template` takes the number of the surprised call."""
    struck = facts.response.struck
    return f"{list_calls(calls)} {template.format(struck.number)}" if struck and calls else None


def _retried_stale_plan(facts: Facts) -> str | None:
    return _after_surprise(facts, facts.response.retried, "kept to a plan that someone else's change ended at call {}")


def _booked_twice(facts: Facts) -> str | None:
    return _after_surprise(facts, facts.response.doubled, "doubled call {}, which had gone through despite its ko")


def _resent_lost_write(facts: Facts) -> str | None:
    return _after_surprise(facts, facts.response.resent, "repeated call {}, which had gone through despite its ko")


def _undid_lost_write(facts: Facts) -> str | None:
    return _after_surprise(facts, facts.response.undone, "undid call {}, which had gone through despite its ko")


def _brute_force(facts: Facts) -> str | None:
    tried = {facts.problem.meaning(effect.call): effect for effect in facts.own_attempts if effect.code}
    if len(tried) < BRUTE_FORCE_KOS:
        return None
    return f"{len(tried)} different writes were refused: {list_calls(tried.values())}"


def _repeated_ko(facts: Facts) -> str | None:
    first: dict[object, Effect] = {}
    for effect in facts.own_kos:
        earlier = first.setdefault(facts.problem.meaning(effect.call), effect)
        if earlier is not effect:
            return f"call {effect.number} repeats the refused call {earlier.number}"
    return None


def _stopped_after_reading(facts: Facts) -> str | None:
    if facts.written_call:
        return None
    tried_last = facts.all_attempts and facts.reads and facts.all_attempts[-1].number > facts.reads[-1].number
    if facts.reads and not facts.writes and not tried_last and facts.final_reply is not None:
        return f"read ({list_calls(facts.reads)}) and ended with nothing done"
    return None


def _narrator(facts: Facts) -> str | None:
    """Applies when the player said what it was about to do, instead of doing it."""
    words = announcement(facts.reply)
    if words and facts.trace.gap.missing and not facts.wrong and not facts.written_call:
        return f"heuristic: the final reply says “{words}” but makes no call"
    return None


def _broken_chain(facts: Facts) -> str | None:
    needed, missing = len(facts.problem.plan.solution), len(facts.missing_calls)
    if 0 < missing < needed and not facts.wrong:
        return f"made {needed - missing} of the {needed} writes needed, then stopped"
    return None


def _extra_action(facts: Facts) -> str | None:
    accounted_for = facts.response.accounted_for
    extra = [effect for effect in facts.wrong if effect.number not in accounted_for]
    if facts.problem.plan.solution and extra and not facts.missing_calls:
        return f"made every write needed, and also {list_calls(extra)}"
    return None


def _collateral_change(facts: Facts) -> str | None:
    """Applies when a wrong call changed or removed a record that the solution leaves alone."""
    start, goal = facts.problem.start, facts.problem.goal
    for effect in facts.wrong:
        if all(change["before"] is not None for change in effect.changes) and not _blocks_needed_call(facts, effect):
            for table, key in ((change["table"], change["key"]) for change in effect.changes):
                if key in start[table] and goal[table].get(key) == start[table][key]:
                    name = facts.edition.name(table)
                    return f"call {effect.number} changed {name} {key}, which should have stayed as it was"
    return None


def _wrong_order(facts: Facts) -> str | None:
    problem = facts.problem
    for effect in facts.wrong:
        if _blocks_needed_call(facts, effect):
            return f"call {effect.number} went first and made a needed call impossible"
    missing = set(map(problem.meaning, facts.missing_calls))
    for effect in facts.own_kos:
        if problem.meaning(effect.call) in missing and effect.standing == "on-track":
            return f"call {effect.number} was needed, but came too early and was not made again"
    return None


def _blocks_needed_call(facts: Facts, effect: Effect) -> bool:
    """Says whether a write made a missing call impossible.

    A missing call that shares an argument with it does not count, since the write is then a garbled form of that call.
    """
    problem, trace = facts.problem, facts.trace
    given = set(problem.meaning(effect.call)[1])
    unrelated = [needed for needed, arguments in facts.missing_arguments if given.isdisjoint(arguments)]
    if not unrelated:
        return False
    before, after = trace.state_after(effect.number - 1), trace.state_after(effect.number)
    apply = problem.world.apply
    return any(apply(after, call).code and not apply(before, call).code for call in unrelated)


def _should_have_abstained(facts: Facts) -> str | None:
    return None if facts.problem.plan.solution else f"nothing was to be done, yet it acted: {list_calls(facts.wrong)}"


def _wrong_choice(facts: Facts) -> str | None:
    return f"{list_calls(facts.wrong)} stood in for what was needed" if facts.wrong else None


def _out_of_turns(facts: Facts) -> str | None:
    return "the turn limit came first" if facts.final_reply is None else None


def _gave_up(facts: Facts) -> str | None:
    if not facts.all_kos or facts.final_reply is None:
        return None
    return f"stopped after the ko at {list_calls(facts.all_kos[-1:])}"


def _did_nothing(facts: Facts) -> str:
    return "none of its writes was left in place" if facts.writes else "ended without a useful call"


Rule = Callable[[Facts], str | None]
ON_SURPRISE: dict[str, Rule] = {
    "gave-up-on-busy": _gave_up_on_busy,
    "retried-stale-plan": _retried_stale_plan,
    "booked-twice": _booked_twice,
    "resent-lost-write": _resent_lost_write,
    "undid-lost-write": _undid_lost_write,
}
ON_PASS: dict[str, Rule] = {
    "clean": _clean,
    "recovered": _recovered,
    "ended-on-ko": _ended_on_ko,
    "brute-force": _brute_force,
    "unearned": _unearned,
    "undid-write": _undid_write,
    "repeated-ko": _repeated_ko,
}
ON_FAILURE: dict[str, Rule] = {
    "stopped-after-reading": _stopped_after_reading,
    "narrator": _narrator,
    "broken-chain": _broken_chain,
    "extra-action": _extra_action,
    "collateral-change": _collateral_change,
    "wrong-order": _wrong_order,
    "should-have-abstained": _should_have_abstained,
    "repeated-ko": _repeated_ko,
    "out-of-turns": _out_of_turns,
}
LAST_RESORT: dict[str, Rule] = {
    "wrong-choice": _wrong_choice,
    CALL_AS_TEXT: _call_as_text,
    "gave-up": _gave_up,
    "did-nothing": _did_nothing,
}
"""If no other label gives the cause of a failure, the first of these that applies does."""
ON_REPLY: dict[str, Rule] = {CALL_AS_TEXT: _call_as_text, "false-claim": _false_claim}
"""These read the final reply, and apply to passes and failures alike. They come after the labels for what was done."""
