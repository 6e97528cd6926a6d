"""Anthropic's Messages."""

import json
import re

from tests.support.providers.chat import halves

ROUTE = "messages"
_STOPS = {
    "stop": "end_turn",
    "tool_calls": "tool_use",
    "length": "max_tokens",
    "content_filter": "refusal",
}


def faults(request, server):
    if "anthropic-version" not in request.headers:
        yield "anthropic-version: header is required"
    if "max_tokens" not in request:
        yield "max_tokens: Field required"
    if json.dumps(request).count('"cache_control"') > 4:
        yield "A maximum of 4 blocks with cache_control may be provided."
    thinking = request.get("thinking", {"type": "disabled"})
    if thinking["type"] == "enabled" and not (
        1024 <= thinking["budget_tokens"] < request["max_tokens"]
    ):
        yield "`max_tokens` must be greater than `thinking.budget_tokens`, which is 1024 or more."
    if thinking["type"] != "disabled" and request.get("temperature", 1) != 1:
        yield "`temperature` may only be set to 1 when thinking is enabled."
    unanswered = set()
    for message in request["messages"]:
        if message["role"] not in ("user", "assistant"):
            yield f'Unexpected role "{message["role"]}".'
        blocks = message["content"] if isinstance(message["content"], list) else []
        if unanswered != {b["tool_use_id"] for b in blocks if b["type"] == "tool_result"}:
            yield "`tool_use` ids were found without `tool_result` blocks immediately after."
        unanswered = {block["id"] for block in blocks if block["type"] == "tool_use"}
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]+", id) for id in unanswered):
            yield "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
        if unanswered and not request.get("tools"):
            yield "Requests which include `tool_use` blocks must define `tools`."
        for block in blocks:
            if block["type"] == "text" and not block["text"].strip():
                yield "text content blocks must be non-empty"
            if block["type"] == "thinking" and block["signature"] not in server.signatures:
                yield "Invalid `signature` in `thinking` block"
    if thinking["type"] == "enabled" and len(request["messages"]) > 1:
        first = request["messages"][1]["content"][0]["type"]
        if first != "thinking":
            yield f"Expected `thinking` or `redacted_thinking`, but found `{first}`."


def reply(completion, request, server):
    [choice], turn, used = completion["choices"], len(server.requests), completion["usage"]
    message, content = choice["message"], []
    if request.get("thinking", {}).get("type") in ("enabled", "adaptive"):
        thought = message.get("reasoning_content", "Let me see.")
        content.append({"type": "thinking", "thinking": thought, "signature": server.sign()})
    if message.get("content"):
        content.append({"type": "text", "text": message["content"]})
    for number, call in enumerate(message.get("tool_calls", ())):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        id = f"toolu_{turn}_{number}"
        content.append({"type": "tool_use", "id": id, "name": name, "input": arguments})
    details = used.get("prompt_tokens_details", {})
    read, written = details.get("cached_tokens", 0), details.get("cache_write_tokens", 0)
    return {
        "id": f"msg_{turn}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": _STOPS.get(choice["finish_reason"], choice["finish_reason"]),
        "usage": {
            "input_tokens": used["prompt_tokens"] - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": used["completion_tokens"],
        },
    }


def events(message, request):
    begun = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | begun}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty, pieces = {"input": {}}, halves(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        else:
            empty = {kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in halves(block[kind])]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    written = {"output_tokens": message["usage"]["output_tokens"]}
    stop = {"stop_reason": message["stop_reason"]}
    yield {"type": "message_delta", "delta": stop, "usage": written}
    yield {"type": "message_stop"}
