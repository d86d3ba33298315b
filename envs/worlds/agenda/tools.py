"""What a player can do in the appointment book. Nothing here tells a free slot."""

from datetime import date, time
from typing import Annotated

from banco.envs.contract.ko import Ko, choose
from banco.envs.contract.state import Record, State
from banco.envs.contract.tools import Result, reads, writes
from banco.envs.worlds.agenda.state import QUARTER, bands, booked, clashes, clock, span

Day = Annotated[date, "Giorno, nel formato AAAA-MM-GG"]
Start = Annotated[time, "Ora di inizio, nel formato HH:MM"]
AppointmentId = Annotated[str, "Identificativo dell'appuntamento"]


@reads("Elenca i servizi dello studio, con la durata in minuti.", gloss="Lists the services and their minutes.")
def elenco_servizi(state: State) -> Result:
    return {"servizi": state.rows("servizi")}


@reads(
    "Elenca gli appuntamenti di un giorno, in ordine di orario.",
    gloss="Lists one day's appointments in order of time.",
)
def agenda_del_giorno(state: State, data: Day) -> Result:
    day = _day(state, data)
    return {"data": day, "appuntamenti": [_shown(state, appointment) for appointment in booked(state, day)]}


@writes(
    "Prenota un nuovo appuntamento.",
    gloss="Books a new appointment.",
    did="Booked a {servizio} for {cliente} on {data} at {inizio}",
)
def prenota(
    state: State,
    cliente: Annotated[str, "Nome e cognome del cliente"],
    servizio: Annotated[str, "Nome del servizio"],
    data: Day,
    ora: Start,
) -> tuple[State, Result]:
    text = "Servizio {typed} inesistente. Servizi validi: {valid}."
    service = choose(servizio, state["servizi"], "unknown-service", text)
    key = f"A{state.next_number('appuntamenti'):02}"
    return _place(state, {"id": key, "data": "", "ora": "", "servizio": service, "cliente": cliente}, data, ora)


@writes(
    "Sposta un appuntamento esistente a un altro giorno o orario.",
    gloss="Moves an existing appointment to another day or time.",
    did="Moved {id} of {cliente} to {data} at {inizio}",
)
def sposta(state: State, appuntamento_id: AppointmentId, data: Day, ora: Start) -> tuple[State, Result]:
    return _place(state, _appointment(state, appuntamento_id), data, ora)


@writes(
    "Annulla un appuntamento esistente.",
    gloss="Cancels an existing appointment.",
    did="Cancelled {id} of {cliente} on {data} at {inizio}",
)
def annulla(state: State, appuntamento_id: AppointmentId) -> tuple[State, Result]:
    appointment = _appointment(state, appuntamento_id)
    result = {"data": appointment["data"], **_shown(state, appointment), "stato": "annullato"}
    return state.remove("appuntamenti", appointment["id"]), result


def _place(state: State, appointment: Record, day: date, start: time) -> tuple[State, Result]:
    placed = {**appointment, "data": _day(state, day), "ora": clock(start.hour * 60 + start.minute)}
    begin, end = span(state, placed)
    if begin % QUARTER:
        raise Ko("not-a-quarter", "Gli appuntamenti iniziano ai quarti d'ora: minuti 00, 15, 30 o 45.")
    if not any(opening <= begin and end <= closing for opening, closing in bands(state)):
        valid = ", ".join(f"{clock(opening)}-{clock(closing)}" for opening, closing in bands(state))
        text = f"Fuori orario: {end - begin} minuti dalle {placed['ora']} non stanno in una fascia di apertura."
        raise Ko("closed", f"{text} Fasce valide: {valid}.")
    others = [other for other in clashes(state, placed["data"], (begin, end)) if other["id"] != placed["id"]]
    if others:
        holders = (f"{o['cliente']} dalle {o['ora']} alle {clock(span(state, o)[1])}" for o in others)
        raise Ko("taken", f"Orario occupato da {' e da '.join(holders)}.")
    return state.put("appuntamenti", placed["id"], placed), {"data": placed["data"], **_shown(state, placed)}


def _day(state: State, day: date) -> str:
    text = "Il giorno {typed} non è in agenda. Giorni validi: {valid}."
    return choose(day.isoformat(), state["giorni"], "unknown-day", text)


def _appointment(state: State, typed: str) -> Record:
    text = "Appuntamento {typed} inesistente. Appuntamenti esistenti: {valid}."
    return state["appuntamenti"][choose(typed, sorted(state["appuntamenti"]), "unknown-appointment", text)]


def _shown(state: State, appointment: Record) -> Result:
    return {
        "id": appointment["id"],
        "inizio": appointment["ora"],
        "fine": clock(span(state, appointment)[1]),
        "servizio": appointment["servizio"],
        "cliente": appointment["cliente"],
    }


TOOLS = (elenco_servizi, agenda_del_giorno, prenota, sposta, annulla)
