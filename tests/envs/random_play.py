"""Seeded random calls: plausible ones, so that states move, and hostile ones."""

import math
import random
from functools import reduce

from banco.envs import Call, scenario
from tests.envs.moves import ANSWERS

ODD = [
    *(None, True, False, 0, -1, 4.5, -0.0, 5e-324, 1.79e308, math.nan, math.inf, -math.inf, 10**400, 10**5000),
    *("", " ", "\x00", "a\x00b", "\ud800", "Ugo \udfff", "\x1b[2J", "{0}{valid}", "%s", "9" * 5000, "🙂", "'"),
    *([], {}, [math.nan], {"\ud800": [1]}, {1: 2, "a": 3}, reduce(lambda inner, _: [inner], range(3000), [])),
]
MEGABYTE = "x" * 2**20


def plausible(rng, problem):
    """A call made of the world's own values. About half of the writes are accepted."""
    if problem.plan.solution and rng.random() < 0.2:
        return rng.choice(problem.plan.solution)
    start = problem.start
    tool = rng.choice([tool for tool in problem.world.tools for _ in range(3 if tool.writes else 1)])
    cities = ["Milano", "Parigi", "Roma"]
    days = list(start.get("giorni", ["2026-09-10", "2026-09-18"]))
    people = ["Lucia Neri", "Bianchi Mario", "Giulia Conti", "Dario Messina", "Anna Ferri", "Bar"]
    offer = rng.choice(list(start.get("listini", {"": {}}).values()))
    values = {
        **dict.fromkeys(["origine", "destinazione", "citta"], cities),
        **dict.fromkeys(["data", "check_in"], days),
        **dict.fromkeys(["cliente", "passeggero", "ospite"], people),
        **dict.fromkeys(["da", "a"], ("EUR", "USD")),
        **dict.fromkeys(["quantita", "notti", "importo"], (4, 25, 50)),
        **{name: [offer.get(name)] for name in ("sku", "fornitore")},
        "ora": [f"{hour}:{minute}" for hour in range(9, 18) for minute in ("00", "30")],
        "appuntamento_id": [f"A{number:02}" for number in (1, 3, 6, 13, 17, 22, 23)],
    }
    tables = {"ordine_id": "ordini", "servizio": "servizi", "volo_id": "voli", "hotel_id": "hotel"}
    return Call(
        tool.name, {p.name: rng.choice(values.get(p.name) or list(start[tables[p.name]])) for p in tool.parameters}
    )


def any_json(rng, depth=2):
    kind = rng.randrange(6 if depth else 4)
    if kind < 2:
        return rng.choice(ODD)
    if kind == 2:
        return rng.uniform(-1, 1) * 10 ** rng.randrange(12)
    if kind == 3:
        return "".join(chr(rng.randrange(rng.choice([128, 0x110000]))) for _ in range(rng.randrange(8)))
    items = [any_json(rng, depth - 1) for _ in range(rng.randrange(3))]
    return items if kind == 4 else {str(index): item for index, item in enumerate(items)}


def hostile(rng, problem):
    sound = plausible(rng, problem)
    return rng.choice(
        [
            Call(rng.choice([odd for odd in ODD if isinstance(odd, str)]), sound.args),
            Call(sound.tool, any_json(rng)),
            *(Call(sound.tool, {**sound.args, name: any_json(rng)}) for name in [*sound.args, "\ud800"]),
        ]
    )


def sessions(rounds, length=20, hostility=0.25):
    """(name, problem, calls) for every task. The name is the seed, so a failure can be replayed."""
    for task in ANSWERS:
        for name in (f"{task}/{number}" for number in range(rounds)):
            rng, problem = random.Random(name), scenario(task).problem
            yield (
                name,
                problem,
                [(hostile if rng.random() < hostility else plausible)(rng, problem) for _ in range(length)],
            )
