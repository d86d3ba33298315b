"""Someone else gets to the seats or the rooms first."""

from banco.envs.contract.call import Call
from banco.envs.contract.state import State
from banco.envs.worlds.viaggi.tools import prenota_hotel, prenota_volo


def stale(state: State, call: Call) -> State | None:
    """The flight sells out; the hotel leaves the list."""
    if call.tool == prenota_volo.name:
        return state.update("voli", prenota_volo.run(state, call.args)[1]["volo_id"], posti_disponibili=0)
    if call.tool == prenota_hotel.name:
        return state.remove("hotel", prenota_hotel.run(state, call.args)[1]["hotel_id"])
    return None
