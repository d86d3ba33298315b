"""Holds what Banco's MCP server itself says to an agent, in each language. None of it depends on the feedback."""

from collections.abc import Mapping
from typing import NamedTuple

from banco.envs.contract.results import Language


class McpTexts(NamedTuple):
    """The server's own sentences. The names of its tools are in `MCP_NAMES`, since importing a log needs them too."""

    prompt_name: str
    prompt: str
    only_prompt: str
    read: str
    finish: str
    summary: str
    budget: str
    ending: str
    out_of_calls: str
    over: str


MCP_TEXTS: Mapping[Language, McpTexts] = {
    "it": McpTexts(
        prompt_name="compito",
        prompt="Le regole e la richiesta.",
        only_prompt="L'unico prompt è {name}.",
        read="Restituisce le regole e la richiesta da svolgere. Chiamalo per primo: non conta nel limite.",
        finish=(
            "Chiude la sessione. Chiamalo quando hai finito: dopo non potrai fare altro. "
            "Senza questa chiamata il lavoro non viene valutato, anche se non c'era nulla da fare."
        ),
        summary="La tua risposta finale",
        budget="Puoi fare al massimo {calls} chiamate. ",
        ending="Quando hai finito, anche se non c'era nulla da fare, chiama {finish}, che non conta nel limite.",
        out_of_calls="Hai esaurito le chiamate.",
        over="La sessione è conclusa: nessun'altra chiamata viene eseguita.",
    ),
    "en": McpTexts(
        prompt_name="task",
        prompt="The rules and the request.",
        only_prompt="The only prompt is {name}.",
        read="Returns the rules and the request to carry out. Call it first: it does not count towards the limit.",
        finish=(
            "Ends the session. Call it when you have finished: after that you can do nothing more. "
            "Without this call the work is not assessed, even if there was nothing to do."
        ),
        summary="Your final reply",
        budget="You may make at most {calls} calls. ",
        ending=(
            "When you have finished, even if there was nothing to do, call {finish}, "
            "which does not count towards the limit."
        ),
        out_of_calls="You have used up your calls.",
        over="The session is over: no further call will be run.",
    ),
}
