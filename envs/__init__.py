"""Worlds and their tasks. The names below are the public API; every other module is private."""

from banco.envs.arguments import Amount, Count
from banco.envs.call import Call, call
from banco.envs.catalog import Scenario, register, scenario, select
from banco.envs.dice import Dice, Variant
from banco.envs.errors import BancoError
from banco.envs.ko import Ko, choose
from banco.envs.state import State, keyed
from banco.envs.tasks import Plan, Task, Trap, naming
from banco.envs.tools import reads, writes
from banco.envs.world import World

__all__ = [
    "Amount", "BancoError", "Call", "Count", "Dice", "Ko", "Plan", "Scenario", "State", "Task", "Trap", "Variant",
    "World", "call", "choose", "keyed", "naming", "reads", "register", "scenario", "select", "writes",
]  # fmt: skip
