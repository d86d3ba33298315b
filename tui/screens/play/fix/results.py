"""Lists the pass rate without the edit and with each edit, and the progress of the suite."""

from textual.content import Content

from banco.sessions.core.setup import Setup
from banco.sessions.debugging.experiment import Arm, Experiment
from banco.sessions.runs.plan import Run
from banco.tui.output.styled.basics import DIM
from banco.tui.screens.play.fix import drawing
from banco.tui.widgets.textual_internals import MarkedList


class ResultList(MarkedList):
    """One row for each arm of the experiment, and one for the suite. `subjects` holds what each row stands for."""

    def __init__(self) -> None:
        super().__init__(id="arms", compact=True)
        self.subjects: list[Arm | Run] = []

    def show(self, experiment: Experiment, editing: Setup | None, suite: Run | None, suite_done: int) -> None:
        """Lists the unedited arm, the edit in progress, the suite, and then earlier edits, newest first."""
        width = self.screen.size.width
        rows = [drawing.arm_row("  without", experiment.without, None, width)]
        self.subjects = [experiment.without]
        current = {editing.digest: experiment.arm(editing)} if editing else {}
        for digest, arm in (current | dict(reversed(experiment.edits.items()))).items():
            name = arm.spec.setup.name if arm.spec.setup and arm.sessions else "this edit"
            pointer = "▸" if digest in current else " "
            rows.append(drawing.arm_row(f"{pointer} {name}", arm, experiment.difference(arm), width))
            self.subjects.append(arm)
        if suite:
            status = f"{suite_done:,} of {suite.size:,} done · enter follows it · ^o compares so far"
            rows.insert(1 + len(current), Content.assemble(("  suite      ", "bold"), (status, DIM)))
            self.subjects.insert(1 + len(current), suite)
        if rows != [option.prompt for option in self.options]:
            cursor = self.highlighted or 0
            self.set_options(rows)
            self.highlighted = min(cursor, len(rows) - 1)
