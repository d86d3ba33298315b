"""A running count of how sessions ended."""

from dataclasses import dataclass, field

from banco.sessions.log import Log
from banco.sessions.players.contract import Usage


@dataclass(slots=True)
class Tally:
    passed: int = 0
    graded: int = 0
    ungraded: int = 0
    usage: Usage = field(default_factory=Usage)

    def add(self, log: Log) -> None:
        self.passed += bool(log.verdict and log.verdict.passed)
        self.graded += log.verdict is not None
        self.ungraded += log.verdict is None
        self.usage += log.spent

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.passed + other.passed,
            self.graded + other.graded,
            self.ungraded + other.ungraded,
            self.usage + other.usage,
        )
