"""Worlds and their tasks. The names below are the public API; every other module is private."""

from banco.envs.catalog.registry import Scenario, register, scenario, select
from banco.envs.contract.arguments import Amount, Count
from banco.envs.contract.call import Call, call
from banco.envs.contract.dice import Dice, Variant
from banco.envs.contract.errors import BancoError
from banco.envs.contract.ko import Ko, choose
from banco.envs.contract.state import State, keyed
from banco.envs.contract.tasks import Levels, Plan, Proof, Task, Trap, naming
from banco.envs.contract.tools import reads, writes
from banco.envs.contract.world import World

__all__ = [
    "Amount", "BancoError", "Call", "Count", "Dice", "Ko", "Levels", "Plan", "Proof", "Scenario", "State", "Task",
    "Trap", "Variant", "World", "call", "choose", "keyed", "naming", "reads", "register", "scenario", "select",
    "writes",
]  # fmt: skip
