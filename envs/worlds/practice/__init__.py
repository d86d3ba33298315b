"""Defines a small library world for learning the screen before a study. It shares nothing with the measured tasks."""

from banco.envs.contract.call import call
from banco.envs.contract.ko import Ko, choose
from banco.envs.contract.state import State, keyed
from banco.envs.contract.tasks import Plan, Task
from banco.envs.contract.tools import Result, reads, writes
from banco.envs.contract.wording import WorldText
from banco.envs.contract.world import World

TEXT = WorldText(__file__)
_BOOKS = [
    {"id": "L1", "titolo": "Pinocchio", "stato": "in prestito"},
    {"id": "L2", "titolo": "Cuore", "stato": "disponibile"},
    {"id": "L3", "titolo": "Pinocchio", "stato": "disponibile"},
]


@reads(TEXT)
def elenco_libri(state: State) -> Result:
    return {"libri": state.rows("libri")}


@writes(TEXT)
def presta_libro(state: State, libro_id: str, lettore: str) -> tuple[State, Result]:
    key = choose(libro_id, state["libri"], "unknown-book", TEXT)
    if state["libri"][key]["stato"] != "disponibile":
        raise Ko("lent", TEXT, book=key)
    lent = state.update("libri", key, stato="in prestito").put("prestiti", key, {"libro": key, "lettore": lettore})
    return lent, {"libro_id": key, "lettore": lettore}


def _lend(state: State, titolo: str, lettore: str) -> Plan:
    (book,) = state.rows("libri", titolo=titolo, stato="disponibile")
    return Plan([call("presta_libro", libro_id=book["id"], lettore=lettore)], reads=[[call("elenco_libri")]])


_TASK = Task(
    "prova",
    "prova",
    "Presta a {lettore} una copia di {titolo}.",
    _lend,
    {"titolo": "Pinocchio", "lettore": "Ugo Sarti"},
    "Lend {lettore} a copy of {titolo}.",
)
_START = State(libri=keyed(_BOOKS, "id"), prestiti={})
PRACTICE = World(
    "biblioteca",
    TEXT.prompt("system"),
    _START,
    [elenco_libri, presta_libro],
    [_TASK],
    people=["lettore"],
    gloss=TEXT.prompt("system", language="en"),
    text=TEXT,
)
