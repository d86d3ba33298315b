"""Draws a player's results for the task list."""

from textual.content import Content

from banco.envs.catalog.registry import Scenario
from banco.sessions.views.level_progress import LevelProgress, is_ladder
from banco.tui.output.styled.basics import DIM, outcome_style, styled

SCORE_WIDTH = 8


def score(progress: LevelProgress, task: Scenario) -> Content:
    """Returns a ladder's highest level passed, or else the passes at the level that would be played."""
    if is_ladder(task) and (highest := progress.highest_passed(task)) is not None:
        return styled(f"✓ L{highest}", outcome_style(1))
    level = progress.level(task)
    passes, played = progress.results(task, level)
    return styled(f"✗ L{level}", outcome_style(0)) if played and is_ladder(task) else passes_of(passes, played)


def passes_of(passes: int, played: int) -> Content:
    """Returns how many sessions passed of those played, or a dot if none was played."""
    if not played:
        return styled("·", outcome_style(None))
    figure = f"{passes}/{played}" if played < 100 else f"{passes / played:.0%}"
    return styled(f"{'✓' if passes else '✗'} {figure}", outcome_style(passes))


def level_line(progress: LevelProgress, task: Scenario) -> Content:
    """Returns every level of a task with its result, and the chosen level in brackets."""
    marks = []
    for level in task.levels:
        passes, played = progress.results(task, level)
        sign = "✓" if passes else "✗" if played else ""
        mark = styled(f"{sign}{level}", outcome_style(passes) if played else DIM)
        marks.append(Content.assemble("[", mark, "]") if level == task.level else mark)
    return Content(" ").join(marks)
