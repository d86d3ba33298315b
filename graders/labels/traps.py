"""Finds which of a task's traps a player fell into."""

from banco.envs.contract.ko import Ko
from banco.envs.contract.tasks import Trap
from banco.graders.labels.facts import Facts
from banco.graders.states.goal_distance import gap
from banco.graders.states.trace import Effect


def traps_fallen_into(facts: Facts) -> list[tuple[Trap, list[Effect]]]:
    """Returns each trap that the player fell into, with the writes that show it.

    Where several traps match the same writes, one whose route was followed from its start is preferred.
    """
    problem, tools = facts.problem, facts.problem.world.tools_by_name

    def is_followed(trap: Trap) -> bool:
        route = [problem.meaning(call) for call in trap.route if tools[call.tool].writes]
        return route == [problem.meaning(effect.call) for effect in facts.all_attempts[: len(route)]]

    matches = [(trap, writes) for trap in problem.plan.traps if (writes := _matching_writes(trap, facts)) is not None]
    followed = [writes for trap, writes in matches if is_followed(trap)] if len(matches) > 1 else []
    return [(trap, writes) for trap, writes in matches if trap.alike or writes not in followed or is_followed(trap)]


def _matching_writes(trap: Trap, facts: Facts) -> list[Effect] | None:
    """Returns the player's writes that make the trap's mistake, or None if it avoided the trap.

    The list is empty if the trap is an omission, and the session ended in the same state as the trap does.
    """
    problem, tools, effects = facts.problem, facts.problem.world.tools_by_name, facts.trace.effects
    if trap.leaves and not trap.leaves(facts.trace.state):
        return None
    right = set(map(problem.meaning, problem.plan.solution))
    mistakes = {problem.meaning(call) for call in trap.route if tools[call.tool].writes} - right
    if not mistakes:
        same_end = not facts.response.never_resent and not gap(problem, facts.trace.state, problem.after(trap.route))
        return [] if same_end else None
    mistaken_tools = {tool for tool, _ in mistakes}

    def makes_the_mistake(effect: Effect) -> bool:
        meaning = problem.meaning(effect.call)
        if meaning in mistakes:
            return True
        if meaning in right or not trap.alike or effect.call.tool not in mistaken_tools:
            return False
        try:
            return trap.alike(tools[effect.call.tool].read(effect.call.args))
        except Ko:
            return False

    since = 0
    if trap.after:
        accepted = (effect.number for effect in effects if effect.call.tool == trap.after and not effect.code)
        since = next(accepted, len(effects))
    writes = (effect for effect in facts.own_attempts if effect.number > since and makes_the_mistake(effect))
    return [effect for effect in writes if not trap.when or trap.when(facts.trace.state_after(effect.number))] or None
