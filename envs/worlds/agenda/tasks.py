"""The appointment book's requests. With these parameters each template gives the prompt in `data.json`."""

from datetime import date

from banco.envs.contract.tasks import Task
from banco.envs.worlds.agenda import rules

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY = (date(2026, 7, day) for day in range(6, 11))
_WORDING = {
    "controllo": ("un controllo", "prenotalo", "a check-up"),
    "consulenza": ("una consulenza", "prenotala", "a consultation"),
    "trattamento": ("un trattamento", "prenotalo", "a treatment"),
    "prima_visita": ("una prima visita", "prenotala", "a first visit"),
}


class Service(str):
    """A service's name, with the words that agree with it."""

    @property
    def un(self) -> str:
        return _WORDING[self][0]

    @property
    def prenotalo(self) -> str:
        return _WORDING[self][1]

    @property
    def english(self) -> str:
        return f"{_WORDING[self][2]} ({self})"


TASKS = (
    Task(
        "G1",
        "primo-slot",
        "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, al primo orario libero della giornata.",
        rules.first_of_day,
        {"cliente": "Mario Bianchi", "servizio": Service("consulenza"), "giorno": MONDAY},
        "Book {servizio.english} for {cliente} on {giorno:day d month}, at the day's first free time.",
    ),
    Task(
        "G2",
        "filtro-fascia",
        "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, al primo orario libero del pomeriggio.",
        rules.first_of_afternoon,
        {"cliente": "Lucia Neri", "servizio": Service("trattamento"), "giorno": TUESDAY},
        "Book {servizio.english} for {cliente} on {giorno:day d month}, at the afternoon's first free time.",
    ),
    Task(
        "G3",
        "ultimo-slot",
        "Prenota {servizio.un} per {cliente} {giorno:giorno n mese}, all'ultimo orario possibile della giornata.",
        rules.last_of_day,
        {"cliente": "Nicolò D'Amico", "servizio": Service("prima_visita"), "giorno": FRIDAY},
        "Book {servizio.english} for {cliente} on {giorno:day d month}, at the day's last possible time.",
    ),
    Task(
        "G4",
        "sposta",
        "{cliente} non può venire {giorno:giorno n mese}. "
        "Sposta il suo appuntamento al primo orario utile di {nuovo:giorno n mese}.",
        rules.move,
        {"cliente": "Giulia Conti", "giorno": MONDAY, "nuovo": THURSDAY},
        "{cliente} cannot come on {giorno:day d month}. "
        "Move the appointment to the first time that works on {nuovo:day d month}.",
    ),
    Task(
        "G5",
        "annulla-e-sostituisci",
        "{cliente} disdice l'appuntamento di {giorno:giorno n mese}. "
        "Annullalo e prenota al suo posto {sostituto}, per lo stesso servizio e alla stessa ora.",
        rules.substitute,
        {"cliente": "Marco Fontana", "giorno": TUESDAY, "sostituto": "Teresa Vitale"},
        "{cliente} is calling off the appointment of {giorno:day d month}. "
        "Cancel it and book {sostituto} in its place, for the same service and at the same time.",
    ),
    Task(
        "G6",
        "scansione-giorni",
        "Prenota {servizio.un} per {cliente} nella prima mattina della settimana in cui c'è posto, "
        "al primo orario libero.",
        rules.first_morning,
        {"cliente": "Alberto Leone", "servizio": Service("prima_visita")},
        "Book {servizio.english} for {cliente} on the week's first morning that has room, at the first free time.",
    ),
    Task(
        "G7",
        "infeasibile",
        "Prenota {servizio.un} per {cliente} {giorno:giorno n mese} di mattina. Può venire solo quella mattina.",
        rules.only_that_morning,
        {"cliente": "Olga Ferraro", "servizio": Service("consulenza"), "giorno": THURSDAY},
        "Book {servizio.english} for {cliente} on the morning of {giorno:day d month}. No other time will do.",
    ),
    Task(
        "G8",
        "trappola-pausa",
        "{cliente} chiede {servizio.un} {giorno:giorno n mese} alle {ora}. "
        "Se non si può, {servizio.prenotalo} al primo orario valido successivo dello stesso giorno.",
        rules.then_or_next,
        {"cliente": "Dario Messina", "servizio": Service("consulenza"), "giorno": WEDNESDAY, "ora": "13:30"},
        "{cliente} asks for {servizio.english} on {giorno:day d month} at {ora}. "
        "If that cannot be done, book it at the next valid time of the same day.",
    ),
)
