"""OpenAI's Responses, for a model that reasons."""

from tests.support.providers.chat import halves

ROUTE = "responses"


def faults(request, server):
    if request.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    if len(tools := request.get("tools", ())) > 128:
        yield "Invalid 'tools': array too long."
    if any("name" not in tool for tool in tools):
        yield "Missing required parameter: 'tools[0].name'."
    if "temperature" in request and request.get("reasoning", {}).get("effort") != "none":
        yield "Unsupported parameter: 'temperature' is not supported with this model."
    items = request["input"]
    reasoned = {item["id"].removeprefix("rs_") for item in _of("reasoning", items)}
    for item in _of("reasoning", items):
        if not item.get("encrypted_content") and request.get("store") is False:
            yield f"Item '{item['id']}' not found. Items are not persisted when `store` is false."
        elif item["encrypted_content"] not in server.signatures:
            yield "The encrypted content could not be verified."
    for call in _of("function_call", items):
        if (id := call.get("id")) and id.split("_")[1] not in reasoned:
            yield f"Item '{id}' was provided without its required 'reasoning' item."
    asked, answered = (
        sorted(item["call_id"] for item in _of(kind, items))
        for kind in ("function_call", "function_call_output")
    )
    if asked != answered:
        yield "No tool output found for a function call."


def _of(kind, items):
    return [item for item in items if item.get("type") == kind]


def reply(completion, request, server):
    [choice], turn = completion["choices"], len(server.requests)
    message = choice["message"]
    reasoning = {"type": "reasoning", "id": f"rs_{turn}", "summary": []}
    if "reasoning.encrypted_content" in request.get("include", ()):
        reasoning["encrypted_content"] = server.sign()
    output = [reasoning]
    if text := message.get("content"):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append(
            {"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": content}
        )
    for number, call in enumerate(message.get("tool_calls", ())):
        ids = {"id": f"fc_{turn}_{number}", "call_id": f"call_{turn}_{number}"}
        output.append({"type": "function_call", **ids, **call["function"]})
    cut = {"length": "max_output_tokens", "content_filter": "content_filter"}
    reason, used = cut.get(choice["finish_reason"]), completion["usage"]
    return {
        "id": f"resp_{turn}",
        "object": "response",
        "created_at": 1,
        "model": request["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": output,
        "usage": {
            "input_tokens": used["prompt_tokens"],
            "output_tokens": used["completion_tokens"],
            "total_tokens": used["prompt_tokens"] + used["completion_tokens"],
            "input_tokens_details": used.get("prompt_tokens_details", {"cached_tokens": 0}),
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def events(response, request):
    begun = response | {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": begun | {"incomplete_details": None}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
        added = item | empty.get(item["type"], {})
        yield {"type": "response.output_item.added", "item": added, **place}
        for piece in halves(item.get("arguments", "")):
            yield {"type": "response.function_call_arguments.delta", "delta": piece, **place}
        for part in item.get("content", ()):
            for piece in halves(part["text"]):
                delta = {"delta": piece, "content_index": 0}
                yield {"type": "response.output_text.delta", **delta, **place}
        yield {"type": "response.output_item.done", "item": item, **place}
    yield {"type": f"response.{response['status']}", "response": response}
