"""Someone else gets to the appointment book first."""

from banco.envs.contract.call import Call
from banco.envs.contract.state import State
from banco.envs.worlds.agenda.state import clashes, duration, span
from banco.envs.worlds.agenda.tools import prenota, sposta

_KEY = "A00"
"""No booking is ever given it, so it is the same whatever the player has booked."""
_CLIENT = "Irma Tedeschi"


def stale(state: State, call: Call) -> State | None:
    """The shortest service is booked at the very time that the call asks for."""
    tool = {prenota.name: prenota, sposta.name: sposta}.get(call.tool)
    if tool is None:
        return None
    args = tool.read(call.args)
    service = min(state["servizi"], key=lambda name: duration(state, name))
    row = {
        "id": _KEY,
        "data": str(args["data"]),
        "ora": f"{args['ora']:%H:%M}",
        "servizio": service,
        "cliente": _CLIENT,
    }
    return None if clashes(state, row["data"], span(state, row)) else state.put("appuntamenti", _KEY, row)
