"""What all protocols share: a conversation as plain messages, and a model's words as a reply."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from vault_runner.agent.conversation import (
    Attachment,
    Conversation,
    Finish,
    ModelReply,
    Tokens,
    ToolCall,
    Turn,
)
from vault_runner.agent.models.answer_text import json_object, whole_characters, without_thinking
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.request import ModelRequest

_NO_IMAGES = "[You cannot be shown images, so you do not know what is in them.]"
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("", "stop", "end_turn", "stop_sequence", "completed", "complete"), "done"),
    **dict.fromkeys(("eos", "eos_token", "tool_calls", "tool_call", "tool_use"), "done"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "model_context_window_exceeded": "length",
    **dict.fromkeys(("content_filter", "refusal", "safety", "recitation"), "filtered"),
}


class WrittenCall(NamedTuple):
    """A tool call as it goes over the wire."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class SentMessage:
    role: Literal["user", "assistant", "tool"]
    text: str
    images: tuple[Attachment, ...] = ()
    calls: tuple[WrittenCall, ...] = ()
    """Those that an assistant makes, or the one that a tool answers."""
    original: object = None
    """What the protocol kept of a reply, if this model wrote it. It replaces the rest."""


def messages_of(ref: ModelRef, request: ModelRequest, takes_images: bool) -> list[SentMessage]:
    """All that follows the instructions, as `ref` accepts it, whichever models wrote the turns."""
    conversation = request.conversation
    messages = []
    for task, answer in conversation.examples:
        messages += [SentMessage("user", task), SentMessage("assistant", answer)]
    messages.append(SentMessage("user", conversation.task, conversation.attachments))
    for number, turn in enumerate(conversation.turns):
        if request.tools and turn.results:
            messages += _with_calls(turn, number, turn.reply.source == _source(ref))
        else:
            messages += _as_text(turn)
    if not takes_images:  # the model is told so, or it would make up what they show
        messages = [
            replace(each, text=f"{each.text}\n\n{_NO_IMAGES}", images=()) if each.images else each
            for each in messages
        ]
    return [replace(each, text=whole_characters(each.text)) for each in messages]


def reply_of(
    ref: ModelRef,
    conversation: Conversation,
    text: str,
    written: Sequence[WrittenCall],
    finish_reason: str,
) -> ModelReply:
    """The reply without its thinking, and with a call for each that was written, in order."""
    finish = _FINISHES.get(finish_reason.lower(), "unusable")
    taken = {call.id for turn in conversation.turns for call in turn.reply.calls}
    calls = []
    for number, each in enumerate(written, 1):
        id = whole_characters(each.id)
        if not id or id in taken:
            id = secrets.token_hex(5)[:9]  # Mistral takes nine letters and digits, and nothing else
        taken.add(id)
        # Some servers close the brackets of a call that was cut off, so that it looks whole.
        is_cut_off = finish == "length" and number == len(written)
        arguments = None if is_cut_off else json_object(each.arguments.strip() or "{}")
        calls.append(ToolCall(id, whole_characters(each.name), arguments))
    reason = whole_characters(finish_reason)[:200]
    return ModelReply(answer_of(text), tuple(calls), finish, reason, source=_source(ref))


def answer_of(text: str) -> str:
    return without_thinking(whole_characters(text).replace("\r\n", "\n"))


def sent_back(call: ToolCall, as_written: str = "") -> WrittenCall:
    """A call for the history. Providers refuse broken arguments or names there, even their own.

    Sound arguments go back as they were written, which is what a server's cache holds.
    """
    name = re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "unnamed"
    if call.arguments and as_written:
        return WrittenCall(call.id, name, as_written)
    return WrittenCall(call.id, name, json.dumps(call.arguments or {}, ensure_ascii=False))


def tokens_of(read: int, written: int, cached: int, cache_written: int) -> Tokens | None:
    """A provider's counts, unless they cannot be true."""
    if not (0 < read < 2**40 and 0 <= written < 2**40):
        return None
    cached = max(0, min(cached, read))
    return Tokens(read, written, cached, max(0, min(cache_written, read - cached)))


def _source(ref: ModelRef) -> str:
    return f"{ref.endpoint.api} {ref.endpoint.url} {ref}"


def _with_calls(turn: Turn, number: int, is_own: bool) -> list[SentMessage]:
    reply = turn.reply
    calls = tuple(map(sent_back, reply.calls))
    if not is_own:  # another model's reasoning means nothing here, and its ids have other rules
        calls = tuple(
            call._replace(id=hashlib.sha256(f"{number} {call.id}".encode()).hexdigest()[:9])
            for call in calls
        )
    # The notice rides on the last result, since Mistral refuses a user's message after one.
    texts = [result.text or "(empty)" for result in turn.results]
    texts[-1] += f"\n\n{turn.notice}" if turn.notice else ""
    results = [
        SentMessage("tool", text, result.attachments, (call,))
        for call, text, result in zip(calls, texts, turn.results, strict=True)
    ]
    return [
        SentMessage("assistant", reply.text, (), calls, reply.original if is_own else None),
        *results,
    ]


def _as_text(turn: Turn) -> list[SentMessage]:
    """For a model that is offered no tools, and would refuse a history of calls."""
    results = [
        f"{each.call.name} {json.dumps(each.call.arguments, ensure_ascii=False)} returned this "
        f"material:\n{each.text}"
        for each in turn.results
    ]
    images = tuple(image for each in turn.results for image in each.attachments)
    told = "\n\n".join(filter(None, [*results, turn.notice]))
    return [SentMessage("assistant", turn.reply.text or "…"), SentMessage("user", told, images)]
