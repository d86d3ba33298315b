"""A strict loopback server that speaks Anthropic Messages, OpenAI Responses and Chat Completions.

    with MockProvider([Say(calls=[("giacenza", {"codice": "A1"})]), Say("Fatto.")]) as server:
        model = await connect(server.spec("anthropic"))  # or --base-url server.url("anthropic")
        ...
        assert not server.rejections

The script is a list of `Say`, used in order, or a function from `Request` to `Say`, which suits
concurrent sessions. The server keeps `requests`, `rejections` (why it answered 400) and `billed`.
"""

from tests.mock_provider.script import Billed, Request, Say
from tests.mock_provider.server import PROVIDERS, MockProvider

__all__ = ["PROVIDERS", "Billed", "MockProvider", "Request", "Say"]
