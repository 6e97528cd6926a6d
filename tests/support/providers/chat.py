"""Chat Completions, with the rules of OpenAI, Groq, DeepSeek, Gemini and Mistral."""

import re
from copy import deepcopy

ROUTE = "chat/completions"


def faults(request, server):
    vendor, messages = server.vendor, request["messages"]
    if vendor == "openai" and request.get("tools"):
        yield "Function tools are not supported in /v1/chat/completions. Use /v1/responses."
    if vendor == "openai" and "max_tokens" in request:
        yield "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    unanswered, before = [], None
    for message in messages:
        role = message["role"]
        if role == "tool":
            if message["tool_call_id"] not in unanswered:
                yield "A message with role 'tool' must answer a preceding message's 'tool_calls'."
            unanswered.remove(message["tool_call_id"])
            if isinstance(content := message["content"], list) and any(
                part["type"] != "text" for part in content
            ):
                yield "Images are only allowed in messages with role 'user'."
        elif unanswered:
            yield "'tool_calls' must be followed by a tool message for each 'tool_call_id'."
        if vendor == "mistral" and (before, role) == ("tool", "user"):
            yield "Unexpected role 'user' after role 'tool'"
        if role == "assistant":
            unanswered = [call["id"] for call in message.get("tool_calls", ())]
            yield from _faults_of_a_turn(message, server)
        before = role
    if unanswered:
        yield "'tool_calls' must be followed by a tool message for each 'tool_call_id'."


def _faults_of_a_turn(message, server):
    vendor, calls = server.vendor, message.get("tool_calls", ())
    if vendor == "groq" and "reasoning_content" in message:
        yield "for 'role:assistant' property 'reasoning_content' is unsupported"
    if vendor == "deepseek" and calls and "reasoning_content" not in message:
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."
    if vendor == "gemini" and calls:
        signature = calls[0].get("extra_content", {}).get("google", {}).get("thought_signature")
        if signature not in {*server.signatures, "skip_thought_signature_validator"}:
            yield "Function call is missing a thought_signature in functionCall parts."
    for call in calls:
        if vendor == "mistral" and not re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]):
            yield f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
        if vendor in ("groq", "mistral") and "extra_content" in call:
            yield "property 'extra_content' is unsupported"


def reply(completion, request, server):
    completion = deepcopy(completion) | {"object": "chat.completion", "created": 1, "model": "m"}
    message = completion["choices"][0]["message"]
    if server.vendor in ("groq", "ollama") and "reasoning_content" in message:
        message["reasoning"] = message.pop("reasoning_content")
    for number, call in enumerate(message.get("tool_calls", ())):
        call["id"] = f"{len(server.requests):05}{number:04}"
        if server.vendor != "mistral":
            call["id"] = f"functions.call:{call['id']}"
        if server.vendor == "gemini" and not number:
            call["extra_content"] = {"google": {"thought_signature": server.sign()}}
    if usage := completion.get("usage"):
        usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
    return completion


def events(completion, request):
    [choice] = completion["choices"]
    common = {k: v for k, v in completion.items() if k not in ("choices", "usage")}
    common["object"] = "chat.completion.chunk"

    def chunk(delta, finish_reason=None):
        return common | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk({"role": "assistant"})
    for field in ("reasoning", "reasoning_content", "content"):
        for piece in halves(choice["message"].get(field) or ""):
            yield chunk({field: piece})
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        function = call["function"]
        opening = call | {"index": index, "function": function | {"arguments": ""}}
        yield chunk({"tool_calls": [opening]})
        for piece in halves(function["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    if request.get("stream_options", {}).get("include_usage") and "usage" in completion:
        yield common | {"choices": [], "usage": completion["usage"]}
    yield "[DONE]"


def halves(text):
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))
