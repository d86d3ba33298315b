"""Identifies a scenario by names alone, so that it can be stored and compared without its world being installed."""

from dataclasses import dataclass, replace

from banco.envs.contract.results import Feedback, Language
from banco.envs.contract.surprises import Surprise


@dataclass(frozen=True)
class Item:
    """What a session played, in which language and with how much feedback. Only equal items are pooled."""

    world: str
    """The id of the base environment. In the mute twin it differs from `env`."""
    env: str
    task: str
    seed: int = 0
    level: int = 0
    surprise: Surprise | None = None
    lang: Language = "it"
    feedback: Feedback = "full"
    """Always `none` in the mute twin's environment. The other amounts are played in the base environment."""

    def __post_init__(self) -> None:
        if self.env != self.world:
            object.__setattr__(self, "feedback", "none")

    @property
    def mute(self) -> bool:
        return self.env != self.world

    @property
    def twin_name(self) -> str:
        """Returns the amount of feedback as screens name it: base, cause, code or muto."""
        return feedback_name(self.feedback)

    @property
    def in_base(self) -> "Item":
        """Returns this item with full feedback, which is the same for both twins of a problem."""
        return replace(self, env=self.world, feedback="full")

    @property
    def address(self) -> tuple[str, str, int, int, Surprise | None, Language, Feedback]:
        """Returns the arguments that `locate` needs to find this item's scenario."""
        return self.env, self.task, self.seed, self.level, self.surprise, self.lang, self.feedback


def feedback_name(feedback: Feedback) -> str:
    """Returns an amount of feedback as screens name it. `full` is the base twin, and `none` is muto."""
    return {"full": "base", "none": "muto"}.get(feedback, feedback)
