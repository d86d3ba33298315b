"""Worlds and their tasks. The names below are the public API; every other module is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from banco.envs.catalog.registry import Scenario, register, scenario, select
    from banco.envs.contract.arguments import Amount, Count
    from banco.envs.contract.call import Call, call
    from banco.envs.contract.dice import Dice, Variant
    from banco.envs.contract.errors import BancoError
    from banco.envs.contract.ko import Ko, choose
    from banco.envs.contract.picture import Chart, Mark, Row, Scene, Span, bar
    from banco.envs.contract.state import State, keyed
    from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap, naming
    from banco.envs.contract.tools import reads, writes
    from banco.envs.contract.world import World

__all__ = [
    "Amount", "BancoError", "Call", "Chart", "Count", "Dice", "Ko", "Levels", "Mark", "Plan", "Proof", "Row",
    "Scenario", "Scene", "Span", "State", "Task", "Trap", "Variant", "World", "bar", "call", "choose", "keyed",
    "naming", "reads", "register", "scenario", "select", "writes",
]  # fmt: skip
_MODULES = {
    "catalog.registry": ("Scenario", "register", "scenario", "select"),
    "contract.arguments": ("Amount", "Count"),
    "contract.call": ("Call", "call"),
    "contract.dice": ("Dice", "Variant"),
    "contract.errors": ("BancoError",),
    "contract.ko": ("Ko", "choose"),
    "contract.picture": ("Chart", "Mark", "Row", "Scene", "Span", "bar"),
    "contract.state": ("State", "keyed"),
    "contract.tasks": ("Levels", "Plan", "Proof", "Task", "Trap", "naming"),
    "contract.tools": ("reads", "writes"),
    "contract.world": ("World",),
}


def __getattr__(name: str) -> Any:
    """Loads a name on first use, so that a command which needs only the errors does not wait for the catalog."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
