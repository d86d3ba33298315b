"""Variants of the easier rungs: a trip of a generated timetable, with wishes drawn until the task's trap tempts."""

from datetime import timedelta

from banco.envs.contract.dice import Dice, Variant
from banco.envs.worlds.viaggi.ladder import BASE, HARD
from banco.envs.worlds.viaggi.variants import trips_of

_TRIP_AND_TRAP = {
    "V1": ("X8", "sold-out"),
    "V2": ("X5", "has-a-stop"),
    "V3": ("X1", "arrives-late"),
    "V4": ("X4", "leaves-early"),
    "V5": ("X7", "other-airline"),
    "V6": ("X2", "too-few-stars"),
    "H1": ("X5", "leaves-early"),
    "H2": ("X3", "other-airline"),
    "H3": ("X2", "sold-out"),
    "H4": ("X4", "too-few-stars"),
    "H5": ("X8", "too-few-seats"),
    "H6": ("X1", "has-a-stop"),
}


def generate(task: str, dice: Dice) -> Variant:
    state, trips = trips_of(dice)
    name, trap = _TRIP_AND_TRAP[task]
    trip, group = trips[name].params, trips["X5"].params["chi"]
    day = trip["giorno"] + timedelta(days=task == "H2")
    flight = dice.pick(state.rows("voli", origine=trip["da"], destinazione=trip["a"], data=str(day)))
    drawn = {
        **trip,
        "chi": group[:2] if task == "H5" else group[2],
        "giorno": day,
        "diretto": True,
        "entro": f"{min(int(flight['arrivo'][:2]) + 1, 23):02}:00",
        "dalle": f"{flight['partenza'][:2]}:00",
        "compagnia": flight["compagnia"],
        "stelle": dice.pick(state.rows("hotel", citta=trip["a"]))["stelle"],
        "notti": dice.between(2, 5),
        "tetto": int(flight["prezzo"]) // 5 * 5 + 5,
    }
    (params,) = (known.params for known in (*BASE, *HARD) if known.id == task)
    return Variant(state, {param: drawn[param] for param in params}, [trap], nothing_to_do=task == "H6")
