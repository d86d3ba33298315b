"""OpenAI Responses."""

from tests.mock_provider.rules import HOLD, Ledger, check_keys, check_name, need, read_arguments, sign

PATH = "/v1/responses"
NAMED_EVENTS = True
FIELDS = "model input instructions tools stream store max_output_tokens reasoning temperature include"


def check(request, reasoned):
    body = request.body
    check_keys(body, FIELDS)
    request.system = body.get("instructions", "")
    for tool in body.get("tools", ()):
        check_name(tool["name"])
        need("strict" in tool, "strict is required")
        request.tools.append(tool["name"])
    ledger, in_turn, thought = Ledger(request, 64), False, None
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "function_call_output" or item.get("role") == "user":
            need(thought is None, "reasoning item without its following item")
            in_turn = False
            if kind == "message":
                ledger.settled()
                need(item["content"], "empty text")
                request.user.append(item["content"])
            else:
                ledger.result(item["call_id"], item["output"])
            continue
        if not in_turn:
            ledger.settled()
            request.turn += 1
            in_turn, turn_reasoned = True, False
        if kind == "reasoning":
            summary = "".join(part["text"] for part in item["summary"])
            expected = sign(body["model"], item["id"], summary)
            need(item.get("encrypted_content") == expected, "encrypted content could not be verified")
            request.reasoning.append(summary)
            thought, turn_reasoned = item, True
            continue
        need(thought is None or "id" in item, "reasoning item without its following item")
        thought = None
        if kind == "function_call":
            need(item.get("id", "fc").startswith("fc"), "bad item id")
            lost = "id" in item and item["call_id"] in reasoned and not turn_reasoned
            need(not lost, "function call is missing its reasoning item")
            ledger.call(item["call_id"], item["name"], read_arguments(item["arguments"]))
        else:
            need(kind == "message" and item["role"] == "assistant", f"unknown item {kind!r}")
            need(item["content"], "empty text")
    need(thought is None, "reasoning item without its following item")
    ledger.settled()
    need(not in_turn, "history ends in an assistant message")


def error(status, message, code=None):
    return {"error": {"message": message, "type": "invalid_request_error", "code": code}}


def no_quota(provider):
    return 429, error(429, "You exceeded your current quota.", "insufficient_quota")


def stream_error(message):
    failed = {"status": "failed", "output": [], "error": {"code": "server_error", "message": message}}
    return {"type": "response.failed", "response": failed}


def items(request, say, ids):
    """Each output item: as it starts, as it ends, and the name and text of its deltas."""
    if say.reasoning:
        start = {
            "type": "reasoning",
            "id": f"rs_{request.turn}",
            "summary": [],
            "encrypted_content": "partial",
        }
        end = {
            "summary": [{"type": "summary_text", "text": say.reasoning}],
            "encrypted_content": sign(request.body["model"], start["id"], say.reasoning),
        }
        yield start, start | end, "reasoning_summary_text", say.reasoning
    if say.text:
        start = {"type": "message", "id": f"msg_{request.turn}", "role": "assistant", "content": []}
        part = {"type": "output_text", "text": say.text, "annotations": []}
        if say.stop == "refusal":
            part = {"type": "refusal", "refusal": say.text}
        phase = "commentary" if say.calls else "final_answer"
        yield (
            start,
            start | {"content": [part], "phase": phase, "status": "completed"},
            part["type"],
            say.text,
        )
    for call_id, (name, arguments) in zip(ids, say.wire_calls, strict=True):
        start = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name}
        yield (
            start | {"arguments": ""},
            start | {"arguments": arguments},
            "function_call_arguments",
            arguments,
        )


def events(request, say, ids, tokens):
    response = {"id": "resp_1", "model": request.body["model"], "status": "in_progress", "output": []}
    yield {"type": "response.created", "response": response}
    output = []
    for index, (start, end, name, text) in enumerate(items(request, say, ids)):
        yield {"type": "response.output_item.added", "output_index": index, "item": start}
        for piece in say.pieces(text):
            yield {"type": f"response.{name}.delta", "output_index": index, "delta": piece}
        yield {"type": "response.output_item.done", "output_index": index, "item": end}
        output.append(end)
    yield HOLD
    details = {"cached_tokens": say.cache[0], "cache_write_tokens": say.cache[1]}
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1], "input_tokens_details": details}
    response = response | {"status": "completed", "output": output, "usage": usage}
    if say.stop not in ("done", "refusal"):
        reason = "max_output_tokens" if say.stop == "length" else say.stop
        response |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    yield {"type": f"response.{response['status']}", "response": response}
