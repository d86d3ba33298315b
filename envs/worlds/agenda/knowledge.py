"""Works out what a player of the appointment book knows, from the answers to its calls alone.

A day is in the known `giorni` once its list has been read. A known appointment also has its end, as `fine`. One that
only a ko has named has no `id` and no `servizio`.
"""

from collections.abc import Sequence

from banco.envs.contract.call import Call
from banco.envs.contract.ko import Refusal
from banco.envs.contract.results import Result
from banco.envs.contract.state import Record, State, keyed
from banco.envs.worlds.agenda.state import minutes


def learn(known: State, call: Call, answer: Result | Refusal) -> State:
    """Returns what the player knows after one more answer."""
    if isinstance(answer, Refusal):
        for holder in answer.facts.get("holders", ()):
            day, start = str(call.args["data"]), holder["start"]
            if not known.rows("appuntamenti", data=day, ora=start, cliente=holder["client"]):
                row = {"data": day, "ora": start, "fine": holder["end"], "cliente": holder["client"]}
                known = known.put("appuntamenti", f"{day} {start}", row)
        return known
    match call.tool:
        case "elenco_servizi":
            return known.merge("servizi", keyed(answer["servizi"], "servizio"))
        case "agenda_del_giorno":
            day, listed = answer["data"], keyed(answer["appuntamenti"], "id")
            for key, appointment in known["appuntamenti"].items():
                if appointment["data"] == day and key not in listed:
                    known = known.remove("appuntamenti", key)
            return _with_appointments(known, day, answer["appuntamenti"]).put("giorni", day, {"data": day})
        case "prenota" | "sposta":
            return _with_appointments(known, answer["data"], [answer])
        case "annulla":
            known = _with_appointments(known, answer["data"], [answer])
            return known.remove("appuntamenti", answer["id"])
    return known


def _with_appointments(known: State, day: str, results: Sequence[Record]) -> State:
    """Adds appointments as a result gives them. Their start and end also tell how long their service takes."""
    appointments, services = {}, {}
    for row in results:
        service, start, end = row["servizio"], row["inizio"], row["fine"]
        if f"{day} {start}" in known["appuntamenti"]:
            known = known.remove("appuntamenti", f"{day} {start}")
        fields = {"data": day, "ora": start, "fine": end, "servizio": service, "cliente": row["cliente"]}
        appointments[row["id"]] = {"id": row["id"], **fields}
        services[service] = {"servizio": service, "durata_minuti": minutes(end) - minutes(start)}
    return known.merge("appuntamenti", appointments).merge("servizi", services)
