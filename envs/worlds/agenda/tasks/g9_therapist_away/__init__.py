"""G9: move all of a day's patients into the week's gaps, in the one way possible. It has ten levels."""

from datetime import date

from banco.envs.contract.tasks import Levels, Task
from banco.envs.worlds.agenda.tasks.g9_therapist_away.absence import Patients
from banco.envs.worlds.agenda.tasks.g9_therapist_away.generator import LEVELS, generate
from banco.envs.worlds.agenda.tasks.g9_therapist_away.proof import PROOF
from banco.envs.worlds.agenda.tasks.g9_therapist_away.rule import move_without_searching, rule

PROMPT = (
    "Il terapista sarà assente {giorno:giorno n mese}. Sposta tutti gli appuntamenti di quel giorno negli spazi "
    "liberi della settimana, senza toccare gli altri. Ogni appuntamento deve iniziare e finire entro una delle "
    "disponibilità del paziente; c'è un solo modo di sistemarli tutti.\n{pazienti.italian}"
)
GLOSS = (
    "The therapist will be away on {giorno:day d month}. Move all of that day's appointments into the free slots in "
    "the week, without touching the other appointments. Each appointment must start and end within one of the "
    "patient's available periods; there is only one way to fit them all in.\n{pazienti.english}"
)
PATIENTS = Patients(
    (
        ("Nadia Pellegrini", (("2026-07-06", "14:00", "15:30"), ("2026-07-07", "11:00", "12:30"))),
        ("Carlo Monti", (("2026-07-06", "14:00", "15:00"), ("2026-07-09", "09:00", "12:00"))),
    )
)

TASKS = [
    Task(
        id="G9",
        slug="terapista-assente",
        prompt=PROMPT,
        gloss=GLOSS,
        params={"giorno": date(2026, 7, 10), "pazienti": PATIENTS},
        rule=rule,
        levels=Levels(generate, top=len(LEVELS)),
        proof=PROOF,
        prove_when_drawn=False,
        shortcuts={"forced-then-least-wanted": move_without_searching},
    )
]
