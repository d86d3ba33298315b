"""Chat Completions, with the habits of DeepSeek, OpenRouter, Ollama and llama.cpp."""

from tests.mock_provider.rules import HOLD, Ledger, check_keys, check_name, need, read_arguments, sign

PATH = "/v1/chat/completions"
NAMED_EVENTS = False
FIELDS = "model messages tools stream stream_options max_tokens temperature reasoning_effort reasoning thinking"
REASONING = {
    "deepseek": "reasoning_content",
    "local": "reasoning_content",
    "ollama": "reasoning",
    "openrouter": "reasoning",
}
DETAIL = {"type": "reasoning.text", "format": "mock-v1", "index": 0}


def check(request, reasoned):
    body = request.body
    check_keys(body, FIELDS)
    for tool in body.get("tools", ()):
        check_name(tool["function"]["name"])
        request.tools.append(tool["function"]["name"])
    ledger = Ledger(request, 40)
    for message in body["messages"]:
        if message["role"] == "tool":
            ledger.result(message["tool_call_id"], message["content"])
            continue
        ledger.settled()
        need(message.get("content") or message.get("tool_calls"), "empty text")
        if message["role"] == "system":
            request.system = message["content"]
        elif message["role"] == "user":
            request.user.append(message["content"])
        else:
            check_assistant(request, message, ledger, reasoned)
    ledger.settled()
    need(body["messages"][-1]["role"] != "assistant", "history ends in an assistant message")


def check_assistant(request, message, ledger, reasoned):
    request.turn += 1
    field = REASONING[request.provider]
    details = " reasoning_details" if request.provider == "openrouter" else ""
    check_keys(message, f"role content tool_calls {field}{details}")
    need(message.get("tool_calls") != [], "empty tool_calls")
    if message.get(field):
        request.reasoning.append(message[field])
    for detail in message.get("reasoning_details", ()):
        signed = {"text": detail["text"], "signature": sign(request.body["model"], detail["text"])}
        need(detail == DETAIL | signed, "reasoning_details were changed")
    for call in message.get("tool_calls", ()):
        ledger.call(call["id"], call["function"]["name"], read_arguments(call["function"]["arguments"]))
        if request.provider == "deepseek":
            sent = message.get(field)
            need(
                sent is not None and sent == reasoned.get(call["id"], sent),
                "reasoning_content must be sent back",
            )
        if request.provider == "openrouter":
            need(message.get("reasoning_details") or call["id"] not in reasoned, "missing reasoning_details")


def error(status, message, code=None):
    return {"error": {"message": message, "code": code or status}}


def no_quota(provider):
    return 402, error(402, "Insufficient Balance")


def stream_error(message):
    return error(502, message)


def deltas(request, say, ids):
    routed = request.provider == "openrouter"
    for piece in say.pieces(say.reasoning):
        details = {"reasoning_details": [DETAIL | {"text": piece}]} if routed else {}
        yield {REASONING[request.provider]: piece, "content": None} | details
    if routed and say.reasoning:
        yield {"reasoning_details": [DETAIL | {"signature": sign(request.body["model"], say.reasoning)}]}
    for piece in say.pieces(say.text):
        yield {"refusal" if say.stop == "refusal" else "content": piece}
    for index, (call_id, (name, arguments)) in enumerate(zip(ids, say.wire_calls, strict=True)):
        function = {"name": name, "arguments": ""}
        yield {"tool_calls": [{"index": index, "id": call_id, "type": "function", "function": function}]}
        for piece in say.pieces(arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


def events(request, say, ids, tokens):
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "model": request.body["model"]}
    for delta in deltas(request, say, ids):
        yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]}
    yield HOLD
    stops = {"done": "tool_calls" if say.calls else "stop", "refusal": "content_filter"}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stops.get(say.stop, say.stop)}]}
    if request.body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
        if any(say.cache):
            usage["prompt_tokens_details"] = {
                "cached_tokens": say.cache[0],
                "cache_write_tokens": say.cache[1],
            }
        if say.cost is not None:
            usage["cost"] = say.cost
        yield chunk | {"choices": [], "usage": usage}
    yield "[DONE]"
