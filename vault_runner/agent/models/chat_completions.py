"""A chat completion as providers really send it, made regular."""

import json
import re
import secrets
from dataclasses import dataclass
from typing import Any

from vault_runner.vault.syntax.markdown import mask_code

Message = dict[str, Any]

# Providers refuse the next turn of a tool call unless its reasoning comes back with it.
_ECHOED = ("reasoning_content", "reasoning_details", "extra_content")
_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>")


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | None
    """None when they were cut off or are not a JSON object."""


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    cached: int = 0


@dataclass(frozen=True)
class ModelReply:
    text: str
    calls: tuple[ToolCall, ...]
    finish_reason: str
    tokens: Tokens | None
    message: Message
    """What goes back to the provider as this turn."""


def read_reply(completion: Any, conversation: list[Message]) -> ModelReply | None:
    """None if `completion` holds no message."""
    match completion:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            pass
        case _:
            return None
    finish_reason = str(choice.get("finish_reason") or "")
    text = without_thinking(_text_of(message.get("content") or message.get("refusal")))
    taken = {turn["tool_call_id"] for turn in conversation if "tool_call_id" in turn}
    sent = message.get("tool_calls")
    pairs = [
        _tool_call(call, taken, finish_reason == "length")
        for call in (sent if isinstance(sent, list) else [])
        if isinstance(call, dict)
    ]
    echo: Message = {"role": "assistant"} | ({"content": text} if text else {})
    if pairs:
        echo |= {key: message[key] for key in _ECHOED if message.get(key) is not None}
        echo["tool_calls"] = [sent_back for _, sent_back in pairs]
    calls = tuple(call for call, _ in pairs)
    return ModelReply(text, calls, finish_reason, _tokens(completion.get("usage")), echo)


def without_thinking(text: str) -> str:
    """The answer alone. Some chat templates open the thinking themselves, so only its end shows."""
    text = text.strip()
    if (opening := _THINK_TAG.match(text)) and not opening[1]:
        # Thinking is often careless with backticks, which could hide where it ends.
        tags = [*_THINK_TAG.finditer(mask_code(text)), *_THINK_TAG.finditer(text)]
        text = next((text[tag.end() :].lstrip() for tag in tags if tag[1]), "")
    kept: list[str] = []
    position, opened = 0, None
    for tag in _THINK_TAG.finditer(mask_code(text)) if "think" in text else ():
        if not tag[1]:
            opened = tag.start() if opened is None else opened
            continue
        kept = [] if opened is None else [*kept, text[position:opened]]
        position, opened = tag.end(), None
    return "".join([*kept, text[position:]]).strip()


def json_in(text: str) -> dict[str, Any] | None:
    """The JSON object in an answer, which models like to wrap in a fence or a sentence."""
    return _json_object(text[text.find("{") : text.rfind("}") + 1])


def whole_characters(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file or database will take."""
    return text.encode(errors="replace").decode()


def _text_of(content: Any) -> str:
    if isinstance(content, list):  # Mistral sends parts, its thinking among them
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        content = "".join(str(part.get("text") or "") for part in parts)
    return whole_characters(content).replace("\r\n", "\n") if isinstance(content, str) else ""


def _tool_call(call: dict[str, Any], taken: set[str], cut_off: bool) -> tuple[ToolCall, Message]:
    id = call.get("id")
    if not isinstance(id, str) or not id or id in taken:
        id = secrets.token_hex(5)[:9]  # Mistral takes nine letters and digits, and nothing else
    taken.add(id)
    function = call["function"] if isinstance(call.get("function"), dict) else {}
    name, raw = whole_characters(str(function.get("name") or "")), function.get("arguments")
    if not isinstance(raw, str):
        raw = "" if raw is None else json.dumps(raw)
    arguments = _json_object(raw) if raw.strip() or cut_off else {}
    # Several providers refuse a conversation that holds broken arguments, even their own.
    function = function | {"name": name, "arguments": raw if arguments else "{}"}
    return ToolCall(id, name, arguments), call | {
        "id": id,
        "type": "function",
        "function": function,
    }


def _json_object(raw: str) -> dict[str, Any] | None:
    try:
        parsed = json.loads(raw)
        json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _tokens(usage: Any) -> Tokens | None:
    match usage:
        case {"prompt_tokens": int(input), "completion_tokens": int(output)} if (
            0 < input < 2**40 and 0 <= output < 2**40
        ):
            details, total = usage.get("prompt_tokens_details"), usage.get("total_tokens")
            cached = details.get("cached_tokens") if isinstance(details, dict) else 0
            if isinstance(total, int) and total < 2**40:  # Gemini bills thinking only here
                output = max(output, total - input)
            return Tokens(input, output, max(0, min(cached, input)) if type(cached) is int else 0)
    return None
