"""The travel agency's tables."""

import json
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from banco.envs.contract.state import Record, State, keyed

DATA = json.loads(Path(__file__).with_name("data.json").read_bytes())
GLOSSARY = json.loads(Path(__file__).with_name("glossary.json").read_bytes())


def build(data: Mapping[str, Any]) -> State:
    return State(
        prenotazioni={},
        voli=keyed(data["voli"], "id"),
        hotel=keyed(data["hotel"], "id"),
        treni=keyed(data["treni"], "id"),
        cambi=keyed(({"valuta": code, "per_euro": rate} for code, rate in data["cambi"].items()), "valuta"),
    )


def convert(state: State, amount: float, source: str, target: str) -> float:
    """To the cent, half up, in exact arithmetic: 571.2 × 1.08 must not depend on binary rounding."""
    given, wanted = (Fraction(str(state["cambi"][code]["per_euro"])) for code in (source, target))
    return int(Fraction(str(amount)) * wanted / given * 100 + Fraction(1, 2)) / 100


def describe(table: str, record: Record) -> str:
    if table == "voli":
        seats = record["posti_disponibili"]
        return f"{record['id']} with {seats} {'seat' if seats == 1 else 'seats'} left"
    if table == "hotel":
        return f"{record['id']} on offer"
    if "volo_id" in record:
        return f"a seat on {record['volo_id']} for {record['passeggero']}"
    return f"a {record['notti']}-night stay at {record['hotel_id']} from {record['check_in']} for {record['ospite']}"
