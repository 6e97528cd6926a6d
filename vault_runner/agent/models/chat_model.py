"""The library's Chat Completions model, made to bear with the many servers that imitate it."""

import json
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse

from vault_runner.agent.models.quirks import Quirks

_CALL_FIELDS = ("id", "index", "type", "function")
_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
# Google documents this value for calls that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass
class ChatExtras:
    """What a reply held that the library would drop."""

    message: dict[str, Any] = field(default_factory=dict)
    calls: list[dict[str, Any]] = field(default_factory=list)
    dollars: float | None = None
    is_ollama: bool = False

    def read(self, reply: ChatCompletion | ChatCompletionChunk, message: Any) -> None:
        self.is_ollama |= reply.system_fingerprint == "fp_ollama"
        cost = getattr(reply.usage, "cost", None)
        if isinstance(cost, int | float) and 0 <= cost < 1e6:
            upstream = getattr(reply.usage, "cost_details", None) or {}
            # With a key of the user's own behind OpenRouter, `cost` is only its fee.
            own_key = getattr(reply.usage, "is_byok", False)
            self.dollars = cost + ((own_key and upstream.get("upstream_inference_cost")) or 0)
        if extra := getattr(message, "extra_content", None):
            self.message["extra_content"] = extra
        for detail in getattr(message, "reasoning_details", None) or ():
            _add_detail(self.message.setdefault("reasoning_details", []), detail)


current_extras: ContextVar[ChatExtras] = ContextVar("current_extras")


def _add_detail(details: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A stream gives a block of reasoning in pieces, and its signature fits only the whole."""
    last = details[-1] if details else {}
    text = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if text and same_block and not last.get("signature"):
        joined = (last.get(text) or "") + (piece.get(text) or "")
        last |= {key: value for key, value in piece.items() if value} | {text: joined}
    else:
        details.append(dict(piece))


def _extra_fields(call: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in call.items() if key not in _CALL_FIELDS and value}


def _as_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {})


class _TolerantStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        """Number the calls anew: some servers give every call the index 0, or none."""
        extras = current_extras.get()
        places: dict[int | None, int] = {}
        arguments: list[str] = []
        ids: list[str | None] = []
        async for chunk in super().validate_chunks():
            delta = chunk.choices[0].delta if chunk.choices else None
            extras.read(chunk, delta)
            for call in (delta and delta.tool_calls) or ():
                place, function = places.get(call.index), call.function
                if place is not None and function and function.name:
                    is_whole = arguments[place].rstrip().endswith("}")
                    begins = _as_text(function.arguments or "").startswith("{")
                    if (call.id and call.id != ids[place]) or (is_whole and begins):
                        place = None
                    else:
                        function.name = None  # repeated, and not a second half
                if place is None:
                    place = places[call.index] = len(ids)
                    ids.append(call.id)
                    arguments.append("")
                    extras.calls.append({})
                if function and function.arguments:
                    function.arguments = arguments[place] = _as_text(function.arguments)
                extras.calls[place] |= _extra_fields(call.model_extra or {})
                call.index, call.id = place, ids[place]
            yield chunk


class TolerantChatModel(OpenAIChatModel):
    quirks = Quirks()
    marks_cache = False
    """OpenRouter caches a prompt for Claude only where it is marked."""

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _TolerantStream

    def validate_completion(self, response: ChatCompletion) -> Any:
        """Keep what is needed, and fill in what servers leave out."""
        extras, choice = current_extras.get(), next(iter(response.choices or ()), None)
        if choice is None or choice.message is None:
            return super().validate_completion(response)
        extras.read(response, choice.message)
        message = choice.message.to_dict(warnings=False)
        sent: Any = message.get("tool_calls") or []
        extras.calls = [_extra_fields(call) for call in sent]
        calls = [
            {
                "id": str(call.get("id") or ""),
                "type": "function",
                "function": {
                    "name": str((function := call.get("function") or {}).get("name") or ""),
                    "arguments": _as_text(function.get("arguments")),
                },
            }
            for call in sent
        ]
        kept = {key: message.get(key) for key in ("content", "refusal", *_REASONING_FIELDS)}
        regular: Any = {"index": 0, "finish_reason": choice.finish_reason}
        regular["message"] = {"role": "assistant", "tool_calls": calls, **kept}
        mended = super().validate_completion(
            ChatCompletion.model_construct(
                id="",
                object="chat.completion",
                created=0,
                model=self.model_name,
                choices=[regular],
            )
        )
        mended.usage = response.usage
        return mended

    def _get_tool_choice(self, model_settings: Any, model_request_parameters: Any) -> Any:
        """Send the tools as a tuple in `extra_body`. The SDK would walk every schema, twice."""
        tools, choice = super()._get_tool_choice(model_settings, model_request_parameters)
        if tools:
            own = model_settings.get("extra_body", {})
            model_settings["extra_body"] = {"tools": tuple(tools)} | own
        return tools[:1], choice

    def _map_model_response(self, message: ModelResponse) -> Any:
        sent: Any = super()._map_model_response(message)
        if not sent or not sent.get("tool_calls"):
            return sent
        extras = (message.metadata or {}).get("extras") or ChatExtras()
        sent |= extras.message
        for call, part in zip(sent["tool_calls"], message.tool_calls, strict=True):
            call["function"]["arguments"] = part.args  # as written, which a server's cache holds
        for call, fields in zip(sent["tool_calls"], extras.calls, strict=False):
            call |= fields
        if self.quirks.needs_signatures:
            sent["tool_calls"][0].setdefault("extra_content", _UNSIGNED)
        if self.quirks.needs_reasoning:
            sent.setdefault("reasoning_content", "")
        left_out = () if self.quirks.takes_reasoning else _REASONING_FIELDS
        return {k: v for k, v in sent.items() if v is not None and k not in left_out}

    def _finalize_cache_breakpoints(self, tools: list[Any], openai_messages: list[Any]) -> None:
        if not self.marks_cache:
            return
        for message in (openai_messages[0], openai_messages[-1])[: 2 if tools else 1]:
            if isinstance(message["content"], str):
                message["content"] = [{"type": "text", "text": message["content"]}]
            message["content"][-1]["cache_control"] = {"type": "ephemeral"}
