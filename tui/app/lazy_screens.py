"""Imports each screen when it is first used, so that the app starts quickly.

List a new screen twice: in the imports for the type checker, and in `_MODULES`.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from banco.tui.screens.compare.screen import CompareScreen as CompareScreen
    from banco.tui.screens.demo.screen import DemoScreen as DemoScreen
    from banco.tui.screens.home.screen import HomeScreen as HomeScreen
    from banco.tui.screens.play.lineage import LineageScreen as LineageScreen
    from banco.tui.screens.play.screen import PlayScreen as PlayScreen
    from banco.tui.screens.replay.screen import ReplayScreen as ReplayScreen
    from banco.tui.screens.runs.screen import RunScreen as RunScreen
else:
    _MODULES = {
        "CompareScreen": "compare.screen",
        "DemoScreen": "demo.screen",
        "HomeScreen": "home.screen",
        "LineageScreen": "play.lineage",
        "PlayScreen": "play.screen",
        "ReplayScreen": "replay.screen",
        "RunScreen": "runs.screen",
    }

    def __getattr__(name: str) -> type:
        if name not in _MODULES:
            raise AttributeError(name)
        return resolve_name(f"banco.tui.screens.{_MODULES[name]}:{name}")
