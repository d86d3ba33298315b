"""Words and phrases that several prompts contain, each with its English gloss."""

# The minutes "pass" and are not "free", since free minutes could be read as leaving out the lunch break.
KEEP_PAUSE = "In ogni caso, tra questo appuntamento e gli altri devono passare almeno {pausa} minuti."
KEEP_PAUSE_GLOSS = "In any case, there must be at least {pausa} minutes between this appointment and any other."
ELSE_NOTHING = "Se così non c'è posto, non prenotare nulla."
ELSE_NOTHING_GLOSS = "If that leaves no room, do not book anything."

_SERVICE_WORDS = {
    "controllo": ("un controllo", "prenotalo"),
    "consulenza": ("una consulenza", "prenotala"),
    "trattamento": ("un trattamento", "prenotalo"),
    "prima_visita": ("una prima visita", "prenotala"),
}


class Service(str):
    """A service's name, with the words that agree with its gender, for templates such as `{servizio.un}`."""

    @property
    def un(self) -> str:
        return _SERVICE_WORDS[self][0]

    @property
    def prenotalo(self) -> str:
        return _SERVICE_WORDS[self][1]
