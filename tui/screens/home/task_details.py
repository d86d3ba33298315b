"""Draws what home says about the chosen task. It holds nothing that a model would not be told, apart from results."""

import re
from collections.abc import Mapping, Sequence

from textual.content import Content

from banco.envs.catalog.item import feedback_name
from banco.envs.catalog.registry import Scenario
from banco.envs.contract.results import Feedback
from banco.sessions.views import wording
from banco.sessions.views.english import English
from banco.sessions.views.safe_text import line
from banco.tui.output.styled.basics import DIM, GLOSS, HEADING, dotted, fitted, flowed, lines, styled
from banco.tui.screens.home.task_levels import SCORE_WIDTH, passes_of

PlayerResults = Mapping[str, Mapping[str, tuple[int, int]]]
"""By player and then by amount of feedback, the number of sessions passed and the number played."""
_MAX_PLAYERS = 6


def request(task: Scenario) -> Content:
    """Draws the whole request, and its English under it."""
    english = English.of(task, gloss=True).request_gloss(task)
    return lines([styled(task.prompt), *([styled(english, GLOSS)] if english else [])])


def world(task: Scenario, gloss: bool, width: int) -> Content:
    """Draws the world's name, the first sentence of its system prompt and its tools, in English if `gloss` is set."""
    english = English.of(task, gloss=True)
    opening = re.split(r"(?<=\.)\s|\n", (english.system_gloss(task) or task.system).strip(), maxsplit=1)[0]
    name = styled(line(task.world.title or task.world.id), HEADING)
    parts = [dotted(name, styled(f"up to {task.world.max_turns} turns", DIM)), styled(line(opening, 200))]
    tools = (english.gloss if gloss and english.gloss else task.edition).tools
    for label, writes in (("reads ", False), ("writes", True)):
        names = flowed((styled(line(tool.name)) for tool in tools if tool.writes == writes), width - 8)
        for index, row in enumerate(names.split() if names else ()):
            parts.append(Content.assemble((f"{'' if index else label:<8}", DIM), row))
    return lines(parts)


def results(task: Scenario, by_player: PlayerResults, first: str, scored: Sequence[Feedback], width: int) -> Content:
    """Draws the results of the player named `first`, and then of the others who have played most."""
    others = [name for name, found in by_player.items() if name != first and found.keys() & set(scored)]
    others.sort(key=lambda name: -sum(played for _, played in by_player[name].values()))
    names_width = width - SCORE_WIDTH * len(scored)
    parts = [heading(f"Results on {wording.task(task.task.id, task.level)}", scored, width)]
    for name in [first, *others][:_MAX_PLAYERS]:
        scores = (passes_of(*by_player.get(name, {}).get(feedback, (0, 0))) for feedback in scored)
        parts.append(scored_row(styled(wording.player(name, max(names_width, 8))), list(scores), width))
    if (more := len(others) + 1 - _MAX_PLAYERS) > 0:
        parts.append(styled(f"and {more} more, under Results", DIM))
    return lines(parts)


def heading(title: str, scored: Sequence[Feedback], width: int) -> Content:
    """Draws a title, and the name of each column of scores."""
    names = [styled(feedback_name(feedback), DIM) for feedback in scored]
    return scored_row(styled(line(title), HEADING), names, width)


def scored_row(name: Content, scores: Sequence[Content], width: int) -> Content:
    """Draws a name at the left, and a column for each score at the right."""
    cells = (fitted(Content(" ") + score, SCORE_WIDTH) for score in scores)
    return Content.assemble(fitted(name, width - SCORE_WIDTH * len(scores)), *cells)
