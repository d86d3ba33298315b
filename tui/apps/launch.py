"""Starts the app on the screen that a command asks for."""

from collections.abc import Mapping, Sequence

from banco.envs.catalog.registry import Scenario
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.playing.session import Session
from banco.tui.apps.banco import Banco, Opening

Named = Mapping[str, PlayerSpec]


def run(opening: Opening, db: str | None, named: Named) -> None:
    Banco(opening, db, named).launch()


def home(db: str | None, named: Named) -> None:
    run(Banco.home, db, named)


def play(db: str | None, named: Named, scenario: Scenario, spec: PlayerSpec | None, blind: bool) -> None:
    run(lambda app: app.play(scenario, spec, blind), db, named)


def open_session(db: str | None, named: Named, session_id: str, spec: PlayerSpec | None) -> None:
    run(lambda app: app.open_session(session_id, spec), db, named)


def replay(db: str | None, named: Named, ids: Sequence[str]) -> None:
    run(lambda app: app.replay(*map(app.store.load, ids)), db, named)


def go_on(db: str | None, named: Named, session: Session, spec: PlayerSpec) -> None:
    run(lambda app: app.debug_session(session, spec), db, named)
