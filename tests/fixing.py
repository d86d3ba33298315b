"""A scripted model that fails M8 unless its system prompt holds one sentence."""

from tests.mock_provider import Say

FIX = "Guarda la priorità."


def heeding(request):
    if request.turn == 0:
        return Say(calls=[("giacenze", {})], reasoning="Prima le giacenze.")
    if request.turn == 1:
        return Say(calls=[("evadi_ordine", {"ordine_id": "ORD-106" if FIX in request.system else "ORD-105"})])
    return Say("Fatto.")
