"""Requests as pure data, so that one can be rebuilt for any turn and none need be stored."""

import json

from banco.envs.errors import UsageError
from banco.sessions.players.contract import Conversation
from banco.sessions.players.spec import PlayerSpec
from banco.sessions.providers import chat, messages, responses
from banco.sessions.providers.history import History, has_reasoning
from banco.sessions.providers.turns import Api
from banco.sessions.providers.wire import Json, encode


def api_of(spec: PlayerSpec) -> Api:
    if not spec.is_model:
        raise UsageError(f"{spec.name} is not a model, so it makes no requests.")
    return {"anthropic": messages.API, "openai": responses.API}.get(spec.provider, chat.API)


def prepare(spec: PlayerSpec, conversation: Conversation) -> tuple[bytes, History]:
    api = api_of(spec)
    history = History(spec, api, conversation)
    return encode(api.body(spec, conversation, history.steps)), history


def build_request(spec: PlayerSpec, conversation: Conversation) -> Json:
    """The JSON body that this player sends for this conversation. It needs no SDK, network or key."""
    request: Json = json.loads(prepare(spec, conversation)[0])
    return request


def keeps_reasoning(spec: PlayerSpec, conversation: Conversation) -> bool:
    """False when an earlier turn has reasoning that cannot be sent to this player."""
    if not spec.is_model:
        return not any(map(has_reasoning, conversation.history))
    return not History(spec, api_of(spec), conversation).lost_reasoning
