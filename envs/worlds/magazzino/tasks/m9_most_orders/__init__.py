"""M9: ship the one largest set of orders that the stock covers. It has ten levels, from 4 to 24 orders."""

from banco.envs.contract.tasks import Levels, Task
from banco.envs.worlds.magazzino.tasks.m9_most_orders.generator import LEVELS, generate
from banco.envs.worlds.magazzino.tasks.m9_most_orders.proof import PROOF
from banco.envs.worlds.magazzino.tasks.m9_most_orders.rule import rule, ship_greedily

PROMPT = (
    "Oggi passa il corriere e la merce non basta per tutti. Con la giacenza attuale si possono evadere al massimo "
    "{quanti} degli ordini aperti, e c'è un solo modo di arrivare a {quanti}: trova quali sono ed evadili. Puoi "
    "scendere sotto la scorta minima. Lascia aperti gli altri ordini e non emettere riordini."
)
GLOSS = (
    "The courier is coming today and there is not enough stock for everyone. With the current stock, at most "
    "{quanti} of the open orders can be shipped, and there is only one way to get to {quanti}: work out which orders "
    "they are and ship them. You may go below minimum stock levels. Leave the other orders open and do not place any "
    "reorders."
)

TASKS = [
    Task(
        id="M9",
        slug="massimo-evadibile",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"quanti": 2},
        rule=rule,
        levels=Levels(generate, top=len(LEVELS)),
        proof=PROOF,
        prove_when_drawn=False,
        shortcuts={"least-of-what-is-left": ship_greedily},
    )
]
