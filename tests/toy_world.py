"""A lending library made of only what a world must have: no traps, repair, description or gloss."""

from banco.envs import Count, Ko, Plan, State, Task, World, call, choose, keyed, reads, writes


@reads("Elenca i libri.")
def scaffale(state: State):
    return {"libri": state.rows("libri")}


@writes("Presta alcune copie di un libro.")
def presta(state: State, titolo: str, copie: Count = 1):
    title = choose(titolo, state["libri"], "unknown-book", "Libro {typed} inesistente. Libri: {valid}.")
    left = state["libri"][title]["copie"]
    if copie > left:
        raise Ko("too-few", f"Copie disponibili: {left}.")
    key = f"L{state.next_number('prestiti')}"
    state = state.put("prestiti", key, {"id": key, "titolo": title, "copie": copie})
    return state.update("libri", title, copie=left - copie), {"prestito": key}


def lend_one_of_each(state, almeno):
    return Plan([call("presta", titolo=book["titolo"]) for book in state.rows("libri") if book["copie"] >= almeno])


BOOKS = [{"titolo": "Pinocchio", "copie": 3}, {"titolo": "Cuore", "copie": 2}, {"titolo": "Canti", "copie": 1}]
PROMPT = "Presta una copia di ogni libro che ne ha almeno {almeno}."
TOY = World(
    id="biblioteca-it",
    system="Lavori in una biblioteca.",
    start=State(libri=keyed(BOOKS, "titolo"), prestiti={}),
    tools=[scaffale, presta],
    tasks=[
        Task("B1", "presta", PROMPT, lend_one_of_each, {"almeno": 2}),
        Task("B2", "infeasibile", PROMPT, lend_one_of_each, {"almeno": 9}),
    ],
)
