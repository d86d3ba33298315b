"""Worlds and their tasks. The names below are the public API; every other module is private."""

from banco.envs.arguments import Amount, Count
from banco.envs.call import Call, call
from banco.envs.catalog import Scenario, register, scenario, select
from banco.envs.errors import BancoError
from banco.envs.ko import Ko, choose
from banco.envs.state import State, keyed
from banco.envs.tasks import Plan, Task, Trap
from banco.envs.tools import reads, writes
from banco.envs.world import World

__all__ = [
    "Amount", "BancoError", "Call", "Count", "Ko", "Plan", "Scenario", "State", "Task", "Trap", "World",
    "call", "choose", "keyed", "reads", "register", "scenario", "select", "writes",
]  # fmt: skip
