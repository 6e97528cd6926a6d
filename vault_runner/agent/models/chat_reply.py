"""Reading a Chat Completions reply, whole or in events, from servers that bend its format."""

import json
from dataclasses import dataclass, field
from typing import Any

from vault_runner.agent.conversation import Tokens
from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.agent.models.messages import tokens_of

Json = dict[str, Any]

REASONING_FIELDS = ("reasoning", "reasoning_content")
_CALL_FIELDS = ("id", "index", "type", "function")


@dataclass
class ChatCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    other_fields: Json = field(default_factory=dict)
    """Such as Gemini's signature, which must come back with the call."""


class ChatReply:
    """What has come so far. A shape that cannot be read raises, whatever the error's type."""

    def __init__(self) -> None:
        self.calls: list[ChatCall] = []
        self.is_from_ollama = False
        self._content = self._refusal = self._finish_reason = self._reasoning = ""
        self._reasoning_field = ""
        self._other_fields: Json = {}
        self._usage: Json = {}
        self._by_index: dict[object, ChatCall] = {}

    def add_whole(self, completion: Any) -> None:
        choice = completion["choices"][0]
        calls = choice["message"].get("tool_calls") or ()
        numbered = [call | {"index": number} for number, call in enumerate(calls)]
        delta = choice["message"] | {"tool_calls": numbered}
        self.add_event(completion | {"choices": [choice | {"delta": delta}]})

    def add_event(self, event: Any) -> str:
        """Gives what the model wrote in this event."""
        self.is_from_ollama |= event.get("system_fingerprint") == "fp_ollama"
        if isinstance(usage := event.get("usage"), dict) and usage:
            self._usage = usage  # a server that sends it with each event sends the total so far
        choice = (event.get("choices") or [{}])[0]
        self._finish_reason = str(choice.get("finish_reason") or self._finish_reason)
        delta = choice.get("delta") or {}
        content, refusal = _text_of(delta.get("content")), delta.get("refusal") or ""
        self._content += content
        self._refusal += refusal
        arguments = [self._add_call(piece) for piece in delta.get("tool_calls") or ()]
        return "".join([content, refusal, self._add_reasoning(delta), *arguments])

    @property
    def text(self) -> str:
        return self._content or self._refusal

    @property
    def finish_reason(self) -> str:
        return "refusal" if self._refusal else self._finish_reason

    @property
    def reasoning(self) -> str:
        return whole_characters(self._reasoning)

    @property
    def fields_to_send_back(self) -> Json:
        """The reasoning, under the name that it came by, and its signatures."""
        thought = {self._reasoning_field: self.reasoning} if self._reasoning else {}
        return thought | self._other_fields

    @property
    def tokens(self) -> Tokens | None:
        usage, details = self._usage, self._usage.get("prompt_tokens_details")
        read = _count(usage, "prompt_tokens")
        # Gemini bills its reasoning only in the total.
        written = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - read)
        cached = _count(details, "cached_tokens") or _count(usage, "prompt_cache_hit_tokens")
        return tokens_of(read, written, cached, _count(details, "cache_write_tokens"))

    @property
    def dollars(self) -> float | None:
        """OpenRouter's own figure. With a key of the user's own behind it, `cost` is its fee."""
        match self._usage:
            case {
                "cost": int() | float() as fee,
                "is_byok": True,
                "cost_details": {"upstream_inference_cost": int() | float() as upstream},
            }:
                cost = fee + upstream
            case {"cost": int() | float() as cost}:
                pass
            case _:
                return None
        return cost if 0 <= cost < 1e6 else None

    def _add_call(self, piece: Json) -> str:
        """Some servers give every call the index 0, or none, and some repeat a call's name."""
        function, id = piece.get("function") or {}, str(piece.get("id") or "")
        name, arguments = str(function.get("name") or ""), function.get("arguments") or ""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = self._by_index.get(piece.get("index"))
        if call and name and call.name:
            begins_anew = call.arguments.rstrip().endswith("}") and text.startswith("{")
            call = None if begins_anew or id not in ("", call.id) else call
        if call is None:
            self.calls.append(call := ChatCall())
            self._by_index[piece.get("index")] = call
        call.id, call.name = call.id or id, call.name or name
        call.arguments += text
        call.other_fields |= {k: v for k, v in piece.items() if k not in _CALL_FIELDS and v}
        return text

    def _add_reasoning(self, delta: Json) -> str:
        if extra := delta.get("extra_content"):
            self._other_fields["extra_content"] = extra
        for piece in delta.get("reasoning_details") or ():
            _add_detail(self._other_fields.setdefault("reasoning_details", []), piece)
        for name in REASONING_FIELDS:
            if isinstance(text := delta.get(name), str) and text:
                self._reasoning_field = name
                self._reasoning += text
                return text
        return ""


def _text_of(content: Any) -> str:
    """Mistral gives a list of parts, with the model's thinking among them."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content or ""


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return int(count) if isinstance(count, int | float) and abs(count) < 2**63 else 0


def _add_detail(details: list[Json], piece: Json) -> None:
    """A stream gives a block of reasoning in pieces, and its signature fits only the whole."""
    last = details[-1] if details else {}
    text = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if text and same_block and not last.get("signature"):
        joined = (last.get(text) or "") + (piece.get(text) or "")
        last |= {key: value for key, value in piece.items() if value} | {text: joined}
    else:
        details.append(dict(piece))
