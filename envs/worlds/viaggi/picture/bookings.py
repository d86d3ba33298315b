"""Words for bookings and dates, shared by the charts of offers and of the trip."""

from collections.abc import Mapping
from datetime import date

from banco.envs.contract.names import People
from banco.envs.contract.state import Record, State
from banco.envs.contract.templates import spell


def repeated(state: State) -> set[str]:
    """Returns the ids of the bookings that give a person the same flight, or the same stay, once more."""
    bookings = state["prenotazioni"]
    people, seen, again = People(()), set(), set()
    for key, booking in bookings.items():
        what = offer_id(booking), booking.get("check_in"), people.canonical(booked_for(booking))
        if what in seen:
            again.add(key)
        seen.add(what)
    return again


def offer_id(booking: Record) -> str:
    """Returns the id of the flight or the hotel that was booked."""
    return str(booking.get("volo_id") or booking["hotel_id"])


def booked_for(booking: Record) -> str:
    return str(booking["passeggero" if "volo_id" in booking else "ospite"])


def cost(booking: Record) -> float:
    return float(booking["prezzo" if "volo_id" in booking else "totale"])


def hotels(now: State, start: State) -> Mapping[str, Record]:
    """Returns the hotels, with any that has left the list, since a booking may still name it."""
    return {**start["hotel"], **now["hotel"]}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def day_and_month(day: str) -> str:
    """Returns a label such as "25 Sep" for an ISO date."""
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {spell(parsed, 'month')[:3]}"


def hours_of(flight: Record) -> tuple[float, float]:
    """Returns when a flight leaves and lands, in hours after the midnight before it leaves."""
    leaves, lands = hour(flight["partenza"]), hour(flight["arrivo"])
    return leaves, lands if lands > leaves else lands + 24


def hour(time: str) -> float:
    """Converts a time such as "09:30" to 9.5."""
    return int(time[:-3]) + int(time[-2:]) / 60
