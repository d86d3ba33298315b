"""The process behind one browser tab: `demos`, or `study DATABASE NAME CODE`, then any world files."""

import sys
from pathlib import Path

from banco.envs.catalog.registry import load
from banco.tui.apps.kiosk import Kiosk
from banco.tui.apps.study import StudyApp

if __name__ == "__main__":
    is_study = sys.argv[1] == "study"
    for file in sys.argv[5 if is_study else 2 :]:
        load(Path(file))
    (StudyApp(*sys.argv[2:5]) if is_study else Kiosk()).launch()
