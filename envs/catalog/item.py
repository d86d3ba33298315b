"""What is played, by name alone, so that it can be stored and compared where its world is not installed."""

from dataclasses import dataclass, replace
from typing import Literal

from banco.envs.contract.surprises import Surprise


@dataclass(frozen=True, slots=True)
class Item:
    """Results are compared on equal items."""

    world: str
    """The base twin's environment."""
    env: str
    task: str
    seed: int = 0
    level: int = 0
    surprise: Surprise | None = None

    @property
    def mute(self) -> bool:
        return self.env != self.world

    @property
    def twin_name(self) -> Literal["base", "muto"]:
        return "muto" if self.mute else "base"

    @property
    def in_base(self) -> "Item":
        """Equal for the two twins of one problem."""
        return replace(self, env=self.world)

    @property
    def address(self) -> tuple[str, str, int, int, Surprise | None]:
        """What `locate` takes."""
        return self.env, self.task, self.seed, self.level, self.surprise
