"""A list of tasks that imports each task's module only when that task is needed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import overload

from banco.envs.contract.tasks import Task


class LazyTasks(Sequence[Task]):
    """The tasks of one environment, in the order of `index`.

    `index` maps each task's id to the name of a module in `package`. That module exports `TASKS`, a tuple that
    holds the task. `package` exports `TITLES`, so that the tasks can be listed without importing any of them.
    """

    def __init__(self, package: str, index: Mapping[str, str]) -> None:
        self.ids = tuple(index)
        self.titles = {task_id: import_module(package).TITLES[task_id] for task_id in index}
        self._package, self._index = package, index
        self._loaded: dict[str, Task] = {}

    def _load(self, task_id: str) -> Task:
        if task_id not in self._loaded:
            module = import_module(f"{self._package}.{self._index[task_id]}")
            task = {task.id: task for task in module.TASKS}[task_id]
            self._loaded[task_id] = replace(task, title=self.titles[task_id])
        return self._loaded[task_id]

    @overload
    def __getitem__(self, position: int) -> Task: ...
    @overload
    def __getitem__(self, position: slice) -> Sequence[Task]: ...
    def __getitem__(self, position: int | slice) -> Task | Sequence[Task]:
        if isinstance(position, slice):
            return [self._load(task_id) for task_id in self.ids[position]]
        return self._load(self.ids[position])

    def __len__(self) -> int:
        return len(self.ids)
