"""Our conversation as the library's messages, and its response as our reply."""

import hashlib
import json
import re
import secrets
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as library

from vault_runner.agent.conversation import (
    Attachment,
    Conversation,
    Finish,
    ModelReply,
    Tokens,
    ToolCall,
    ToolResult,
    Turn,
)
from vault_runner.agent.models.answer_text import json_object, whole_characters, without_thinking

_NO_IMAGES = "[You cannot be shown images, so you do not know what is in them.]"
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("", "stop", "end_turn", "stop_sequence", "completed", "complete"), "done"),
    **dict.fromkeys(("eos", "eos_token", "tool_calls", "tool_call", "tool_use"), "done"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "model_context_window_exceeded": "length",
    **dict.fromkeys(("content_filter", "refusal", "safety", "recitation"), "filtered"),
}


def without_images(conversation: Conversation) -> Conversation:
    """For a model that takes none. It is told so, or it would make up what they show."""

    def told(text: str, images: tuple[Attachment, ...]) -> str:
        return f"{text}\n\n{_NO_IMAGES}" if images else text

    turns = [
        replace(
            turn,
            results=[ToolResult(r.call, told(r.text, r.attachments)) for r in turn.results],
        )
        for turn in conversation.turns
    ]
    task = told(conversation.task, conversation.attachments)
    return Conversation(conversation.system, task, (), turns)


def history(conversation: Conversation, source: str, has_tools: bool) -> list[library.ModelMessage]:
    """The conversation as the model `source` accepts it, whichever models wrote its turns."""
    system = library.SystemPromptPart(whole_characters(conversation.system))
    task = library.UserPromptPart(_content(conversation.task, conversation.attachments))
    messages: list[library.ModelMessage] = [library.ModelRequest([system, task])]
    for number, turn in enumerate(conversation.turns):
        if has_tools and turn.results:
            messages += _with_calls(turn, number, source)
        else:
            messages += _as_text(turn)
    return messages


def _content(text: str, attachments: tuple[Attachment, ...]) -> Any:
    files = [library.BinaryContent(each.data, media_type=each.media_type) for each in attachments]
    return [whole_characters(text), *files] if files else whole_characters(text)


def _with_calls(turn: Turn, number: int, source: str) -> list[library.ModelMessage]:
    reply, calls = turn.reply, turn.reply.calls
    if reply.source == source and isinstance(reply.original, library.ModelResponse):
        response = reply.original
    else:
        # Reasoning and signatures mean nothing to another model, and its ids have other rules.
        calls = tuple(
            replace(call, id=hashlib.sha256(f"{number} {call.id}".encode()).hexdigest()[:9])
            for call in calls
        )
        said = [library.TextPart(reply.text)] if reply.text else []
        response = library.ModelResponse([*said, *map(_call_part, calls)])
    # The notice rides on the last result, since Mistral refuses a user's message after one.
    texts = [result.text or "(empty)" for result in turn.results]
    texts[-1] += f"\n\n{turn.notice}" if turn.notice else ""
    returns = [
        library.ToolReturnPart(_safe_name(call), _content(text, result.attachments), call.id)
        for call, text, result in zip(calls, texts, turn.results, strict=True)
    ]
    return [response, library.ModelRequest(returns)]


def _as_text(turn: Turn) -> list[library.ModelMessage]:
    """For a model that is offered no tools, and would refuse a history of calls."""
    results = [
        f"{each.call.name} {json.dumps(each.call.arguments, ensure_ascii=False)} returned this "
        f"material:\n{each.text}"
        for each in turn.results
    ]
    images = tuple(image for each in turn.results for image in each.attachments)
    told = "\n\n".join(filter(None, [*results, turn.notice]))
    return [
        library.ModelResponse([library.TextPart(turn.reply.text or "…")]),
        library.ModelRequest([library.UserPromptPart(_content(told, images))]),
    ]


def _safe_name(call: ToolCall) -> str:
    """Providers refuse a history that holds a name which no tool could have."""
    return re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "unnamed"


def _call_part(call: ToolCall) -> library.ToolCallPart:
    # Several providers refuse a conversation that holds broken arguments, even their own.
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    return library.ToolCallPart(_safe_name(call), arguments, call.id)


def reply_of(
    response: library.ModelResponse, conversation: Conversation, source: str
) -> ModelReply:
    details = response.provider_details or {}
    reason = whole_characters(str(details.get("finish_reason") or response.finish_reason or ""))
    finish = _FINISHES.get(reason.lower(), "unusable")
    taken = {call.id for turn in conversation.turns for call in turn.reply.calls}
    calls: list[ToolCall] = []
    parts: list[library.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, library.ToolCallPart):
            # Some servers close the brackets of a call that was cut off, so that it looks whole.
            cut_off = finish == "length" and part is response.parts[-1]
            calls.append(call := _tool_call(part, taken, cut_off))
            made = _call_part(call)
            if call.arguments and isinstance(part.args, str):
                made.args = part.args
            made.id, made.provider_name = part.id, part.provider_name
            made.provider_details, part = part.provider_details, made
        elif isinstance(part, library.ThinkingPart):
            part = replace(part, content=whole_characters(part.content))
        elif isinstance(part, library.TextPart):
            if not (text := _answer(part.content)):
                continue
            part = replace(part, content=text)
        parts.append(part)
    written = "".join(part.content for part in response.parts if isinstance(part, library.TextPart))
    return ModelReply(
        _answer(written or str(details.get("refusal") or "")),
        tuple(calls),
        finish,
        reason[:200],
        _tokens(response),
        reasoning=response.thinking or "",
        source=source,
        original=replace(response, parts=parts),
    )


def _answer(text: str) -> str:
    return without_thinking(whole_characters(text).replace("\r\n", "\n"))


def _tool_call(part: library.ToolCallPart, taken: set[str], cut_off: bool) -> ToolCall:
    id = whole_characters(part.tool_call_id)
    if not id or id in taken or id.startswith("pyd_ai_"):  # the library's stand-in for none
        id = secrets.token_hex(5)[:9]  # Mistral takes nine letters and digits, and nothing else
    taken.add(id)
    raw = part.args if isinstance(part.args, str) else json.dumps(part.args or {})
    arguments = None if cut_off else json_object(raw.strip() or "{}")
    return ToolCall(id, whole_characters(part.tool_name), arguments)


def _tokens(response: library.ModelResponse) -> Tokens | None:
    used = response.usage
    if not (0 < used.input_tokens < 2**40 and 0 <= used.output_tokens < 2**40):
        return None
    cached = max(0, min(used.cache_read_tokens, used.input_tokens))
    written = max(0, min(used.cache_write_tokens, used.input_tokens - cached))
    return Tokens(used.input_tokens, used.output_tokens, cached, written)
