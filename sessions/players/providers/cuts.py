"""Notices, from a server's own token counts, that it shortened a prompt without saying so."""

from banco.sessions.players.providers.wire import as_object, compact
from banco.sessions.playing.turns import Conversation, Exchange

SMALLEST_CONTEXT = 1_024
_FEWEST_TOKENS_A_CHARACTER, _USUAL, _MOST = 1 / 8, 1 / 4, 1 / 2
"""Wide bounds for Italian and JSON, since the tokenizer is not known."""


def was_cut(conversation: Conversation, model: str, counted: int) -> bool:
    """A cut that drops less than the last turn added is seen only at a later turn."""
    turns = [turn for turn in conversation.history if isinstance(turn, Exchange)]
    whole = len(conversation.system + conversation.prompt + compact(conversation.tools))
    whole += sum(len(entry) if isinstance(entry, str) else _size(entry) for entry in conversation.history)
    fills_a_context = counted.bit_count() == 1
    if counted >= SMALLEST_CONTEXT // 2 and counted < whole * (
        _USUAL if fills_a_context else _FEWEST_TOKENS_A_CHARACTER
    ):
        return True
    # Not after a message, at which a chat template may rightly drop the earlier reasoning.
    if not (counted and turns and conversation.history[-1] is turns[-1]):
        return False
    raw, added = as_object(turns[-1].raw), _size(turns[-1])
    before = as_object(as_object(raw.get("reply")).get("usage")).get("prompt_tokens")
    if raw.get("model") != model or not isinstance(before, int) or before + added * _MOST < SMALLEST_CONTEXT:
        return False
    return counted < before + added * _FEWEST_TOKENS_A_CHARACTER


def _size(turn: Exchange) -> int:
    """Without its text and arguments, which some templates leave out, and a repaired history too."""
    return sum(len(compact(dict(result))) for _, result in turn.calls)
