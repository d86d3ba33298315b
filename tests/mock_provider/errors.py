"""Errors in the shape and words in which real servers send them. A name ends with where it was seen."""

import json

from tests.mock_provider.script import Say


def reply(status, body, **how):
    return Say(status=status, body=json.dumps(body), content_type="application/json", **how)


def error(status, message, /, **fields):
    return reply(status, {"error": {"message": message, **fields}})


def in_stream(body):
    return Say(body=f"data: {json.dumps({'error': body})}\n\n")


def gemini(status, message, *details):
    return reply(status, [{"error": {"code": status, "message": message, "details": details}}])


def vllm_context(prompt, cap, context):
    asked = f"you requested {prompt + cap} tokens ({prompt} in the messages, {cap} in the completion)"
    return error(400, f"This model's maximum context length is {context} tokens. However, {asked}.", code=400)


def gemini_quota(period, delay):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    message = "You exceeded your current quota, please check your plan and billing details."
    return gemini(429, message, {"violations": [violation]}, {"retryDelay": delay})


UNVERIFIED = error(  # home-assistant/core 167491
    400, "Your organization must be verified to generate reasoning summaries.", param="reasoning.summary"
)
_TPM = "for model `m` in organization `o` service tier `on_demand` on tokens per minute (TPM): Limit 6000"
_UPSTREAM = json.dumps({"object": "error", "message": "Unexpected role 'tool' after role 'user'", "code": "3230"})

# Each is a reply, its cause after a turn has been played, and words that the message must hold.
ERRORS = {
    "cap fills the context, vllm 42474": (vllm_context(900, 4096, 4096), "setting", "lower --max-tokens"),
    "prompt fills the context, vllm 20409": (vllm_context(9000, 4096, 8192), "context_limit", "larger context"),
    "cap is small beside the context": (vllm_context(30000, 4096, 32768), "context_limit", "larger context"),
    "cap fills the context, huggingface/chat-ui 1149": (
        reply(422, {"error": "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8192. Given: 6204 "
                    "`inputs` tokens and 4096 `max_new_tokens`", "error_type": "validation"}),
        "setting", "lower --max-tokens"),
    "cap over the model's, bolt.diy 56": (
        error(400, "max_tokens for preview model `m` must be less than or equal to 2000"), "setting", "--max-tokens"),
    "overflow, gemini-cli 6678": (
        gemini(400, "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."),
        "context_limit", "input token count"),
    "no endpoint with tools, OpenRouter": (
        error(404, "No endpoints found that support tool use.", code=404), "setting", "served with no tools"),
    "tools off, langchain4j 3475": (
        reply(400, {"object": "error", "message": '"auto" tool choice requires --enable-auto-tool-choice'}),
        "setting", "served with no tools"),
    "tools off, llama.cpp 10920": (error(500, "Unsupported param: tools"), "setting", "served with no tools"),
    "no tools, Ollama": (error(400, "library/m does not support tools"), "setting", "served with no tools"),
    "thinking cannot be off, Anthropic's docs": (
        error(400, '"thinking.type.disabled" is not supported for this model.'), "setting", "leave out --effort"),
    "no thinking, Ollama's source": (error(400, '"m" does not support thinking'), "setting", "leave out --effort"),
    "temperature, bolna 1019": (
        error(400, "Unsupported value: only the default (1) is supported.", param="temperature"),
        "setting", "leave out --temperature"),
    "workspace, cloudflare-os 402": (
        error(400, "anthropic-workspace-id is required when authenticating with an identity-linked API key"),
        "setting", "under `headers`"),
    "bad key as a 400, Gemini": (gemini(400, "Please pass a valid API key"), "access", "LOCAL_API_KEY"),
    "no memory, continue 11767": (
        error(500, "model requires more system memory (5.3 GiB) than is available (3.3 GiB)"), "access", "cannot load"),
    "not loaded, LocalAI 1664": (error(500, "could not load model: rpc error"), "access", "cannot load"),
    "credit for a smaller cap, hermes-agent 49769": (
        error(402, "You requested up to 65536 tokens, but can only afford 56272."), "access", "lower --max-tokens"),
    "credit held, hermes-agent 102517": (
        error(402, "This request would exceed your available credits given your current in-flight requests."),
        "rate_limit", "lower --concurrency"),
    "request over a minute's tokens, ha-groq-cloud-api 27": (
        error(413, f"Request too large {_TPM}, Requested 12328", code="rate_limit_exceeded"),
        "allowance", "lower --max-tokens"),
    "a minute's tokens, elizaOS/eliza 4040": (
        error(429, f"Rate limit reached {_TPM}. Please try again in 4.77s."), "rate_limit", "rate limited"),
    "a day's requests, openclaude 936": (
        error(429, "Rate limit exceeded: free-models-per-day.", code=429), "allowance", "go on later"),
    "a day's requests, Gemini": (gemini_quota("Day", "20s"), "allowance", "go on later"),
    "a minute's requests, Gemini": (gemini_quota("Minute", "52s"), "rate_limit", "exceeded your current quota"),
    "a long wait": (error(429, "Please try again in 1h7m12s."), "allowance", "go on later"),
    "unreadable call, ha-groq-cloud-api 20": (
        error(400, "tool call validation failed", code="tool_use_failed", failed_generation="credit balance"),
        "malformed_call", "could not read"),
    "unreadable call in a stream, litellm 40566": (
        in_stream({"message": "Failed to call a function.", "code": "tool_use_failed"}), "malformed_call", "a call"),
    "unreadable call, llama.cpp 24644": (
        error(500, "Failed to parse input at pos 13: <tool_call>context length"), "malformed_call", "could not read"),
    "unreadable call, ollama 17638": (
        error(500, "error parsing tool call: raw='{', err=EOF"), "malformed_call", "could not read"),
    "template, janhq/jan 6254": (error(500, "Conversation roles must alternate user/assistant"), "refusal", "template"),
    "a gateway's wrapping, charmbracelet/crush 279": (
        error(400, "Provider returned error", metadata={"raw": _UPSTREAM}), "refusal", "Unexpected role 'tool'"),
    "a list, openai/codex 7519": (gemini(400, "Unknown name"), "refusal", 'it said "Unknown name"'),
    "status in a stream, text-generation-inference 2749": (
        in_stream({"message": "`inputs` must have less than 1024 tokens", "http_status_code": 422}),
        "context_limit", "larger context"),
}  # fmt: skip
