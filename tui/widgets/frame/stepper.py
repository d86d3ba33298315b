"""The base class of screens that go through steps, by key or on a timer."""

from typing import ClassVar

from textual.timer import Timer

from banco.tui.widgets.frame.page import Page
from banco.tui.widgets.keys import CLICKER, bind

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


class Stepper(Page):
    """Provides step, back, run, pause and speed. A subclass implements `position` and `go_to`."""

    BINDINGS = [*bind("back", "forward", "faster", "slower", show=False), *CLICKER]
    SECONDS_A_STEP: ClassVar[float] = 1.5
    _speed = 1.0
    _ticker: Timer | None = None

    def position(self) -> tuple[int, int]:
        """Returns the index of the step shown, and the number of steps."""
        raise NotImplementedError

    def go_to(self, step: int) -> None:
        """Shows the step with this index."""
        raise NotImplementedError

    @property
    def pace(self) -> str:
        """The status text, such as "3/8 · paused at 1×"."""
        here, steps = self.position()
        return f"{here + 1}/{steps} · {'playing' if self._ticker else 'paused'} at {self._speed:g}×"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        allowed = {"run": self._ticker is None, "pause": self._ticker is not None}
        return allowed.get(action, True)

    def on_screen_suspend(self) -> None:
        self.action_pause()

    def action_step(self) -> None:
        here, steps = self.position()
        self.go_to(min(here + 1, steps - 1))
        if self._ticker and here + 2 >= steps:
            self.action_pause()

    def action_forward(self) -> None:
        self.action_step()

    def action_back(self) -> None:
        self.go_to(max(self.position()[0] - 1, 0))

    def action_clicker(self, direction: int) -> None:
        (self.action_step if direction > 0 else self.action_back)()

    def action_run(self) -> None:
        here, steps = self.position()
        self._set_pace(playing=True)
        self.go_to(0 if here == steps - 1 else here)

    def action_pause(self) -> None:
        if self._ticker:
            self._set_pace(playing=False)

    def action_faster(self) -> None:
        self._set_pace(self._ticker is not None, +1)

    def action_slower(self) -> None:
        self._set_pace(self._ticker is not None, -1)

    def _set_pace(self, playing: bool, change: int = 0) -> None:
        """Starts or stops the timer, and moves `change` places along `SPEEDS`."""
        self._speed = SPEEDS[min(max(SPEEDS.index(self._speed) + change, 0), len(SPEEDS) - 1)]
        if self._ticker:
            self._ticker.stop()
        self._ticker = self.set_interval(self.SECONDS_A_STEP / self._speed, self.action_step) if playing else None
        if self.is_running:
            self.go_to(self.position()[0])
            self.refresh_bindings()
