"""The appointment book's ladder task, and the week that it is first set in."""

from datetime import date

from banco.envs.contract.call import Call, call
from banco.envs.contract.state import State
from banco.envs.contract.tasks import Levels, Task
from banco.envs.worlds.agenda import absence, absence_variants, proofs, state
from banco.envs.worlds.agenda.state import DATA, build


def repair(now: State, goal: State) -> list[Call]:
    """Moves whoever can go straight to their place, then cancels and books again those who block each other."""
    moves = []
    for key, wanted in goal["appuntamenti"].items():
        row = now["appuntamenti"].get(key, wanted)
        if row != wanted and not state.clashes(now, wanted["data"], state.span(goal, wanted)):
            moves.append(call("sposta", appuntamento_id=key, data=wanted["data"], ora=wanted["ora"]))
            now = now.put("appuntamenti", key, wanted)
    return [*moves, *state.repair(now, goal)]


START = build({**DATA, "appuntamenti": [row for row in DATA["appuntamenti"] if row["id"] != "A21"]})
TASK = Task(
    "G9",
    "terapista-assente",
    "Il terapista sarà assente {giorno:giorno n mese}. Sposta tutti gli appuntamenti di quel giorno negli spazi "
    "liberi della settimana, senza toccare gli altri. Ogni appuntamento deve iniziare e finire entro una delle "
    "disponibilità del paziente; c'è un solo modo di sistemarli tutti.\n{pazienti.italian}",
    absence.move_everyone,
    {
        "giorno": date(2026, 7, 10),
        "pazienti": absence.Patients(
            (
                ("Nadia Pellegrini", (("2026-07-06", "14:00", "15:30"), ("2026-07-07", "11:00", "12:30"))),
                ("Carlo Monti", (("2026-07-06", "14:00", "15:00"), ("2026-07-09", "09:00", "12:00"))),
            )
        ),
    },
    "The therapist will be away on {giorno:day d month}. Move all of that day's appointments into the week's "
    "gaps, without touching the others. Each must start and end within one of the times that its patient can "
    "come; there is only one way to fit them all.\n{pazienti.english}",
    levels=Levels(absence_variants.generate, top=len(absence_variants.LEVELS)),
    proof=proofs.ABSENCE,
    shortcuts=absence.SHORTCUTS,
)
