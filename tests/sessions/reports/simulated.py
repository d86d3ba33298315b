"""Simulated players with known pass rates, as rows of a real database. Each row is a copy of a played session."""

import json
from itertools import count

from banco.envs import scenario
from banco.sessions.players.bots import STRATEGIES, Bot
from tests.playing import begun


class Simulation:
    def __init__(self, store, tasks):
        self._store, self._rows, self._ids = store, [], count()
        for task in tasks:
            for lang in ("it", "en"):
                session = begun(scenario(task, lang=lang), "template", store.save)
                Bot(STRATEGIES["noop"], session.scenario.problem).play_out(session)
        self._templates = {(row["task"], row["lang"]): dict(row) for row in store.query("SELECT * FROM sessions")}
        store.query("DELETE FROM sessions")

    def add(self, player, task, passed, lang="it", feedback="full", kos=0, parent=None):
        """`passed` is None for a session with no grade. Returns its id."""
        row = self._templates[task, lang] | {
            "number": None,
            "id": f"{next(self._ids):012x}",
            "player": player,
            "feedback": feedback,
            "kos": kos,
            "passed": passed,
            "outcome": passed,
            "ending": "interrupted" if passed is None else "finished",
            "labels": json.dumps([]),
            "origin": "paired" if parent else "run",
            "parent": parent,
        }
        row["env"] = scenario(task, mute=True).env if feedback == "none" else row["env"]
        self._rows.append(row)
        return row["id"]

    def save(self):
        marks = ", ".join("?" * len(self._rows[0]))
        with self._store.writing() as connection:
            connection.executemany(f"INSERT INTO sessions VALUES ({marks})", [list(row.values()) for row in self._rows])
        self._rows = []
