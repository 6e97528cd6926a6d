"""One turn on Chat Completions, through the `openai` library. Slow to import.

Many servers imitate this protocol loosely, so bodies are written and read as plain JSON.
"""

import base64
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import httpx2
import openai

from vault_runner.agent.conversation import Attachment, ModelReply
from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.agent.models.chat_reply import REASONING_FIELDS, ChatReply, Json
from vault_runner.agent.models.exchange import HttpExchange
from vault_runner.agent.models.http_client import ProviderHttp
from vault_runner.agent.models.messages import (
    SentMessage,
    WrittenCall,
    messages_of,
    reply_of,
    sent_back,
)
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.quirks import Quirks
from vault_runner.agent.models.request import ModelRequest
from vault_runner.agent.models.sent_schema import sent_parameters, sent_schema
from vault_runner.agent.tool_definitions import ToolDefinitions
from vault_runner.tools.base import OfferedTool

# Google documents this value for calls that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class ChatCompletions:
    def __init__(self, ref: ModelRef, http: ProviderHttp) -> None:
        """Blocking: the library imports much of itself on first use."""
        self._ref = ref
        self._url = f"{ref.endpoint.url}/chat/completions"
        self._client = openai.AsyncOpenAI(base_url=ref.endpoint.url, **http.sdk_options)
        self._tools = ToolDefinitions(_definition)

    async def call(
        self, request: ModelRequest, quirks: Quirks, exchange: HttpExchange
    ) -> ModelReply:
        body, read = self._body(request, quirks) | exchange.credentials.body, ChatReply()
        # Given the body itself, the library would walk all of it in Python, at every turn.
        sent = _written(body)
        if request.tools:
            sent = b'%b,"tools":[%b]}' % (sent[:-1], b",".join(self._tools.of(request.tools)))
        if quirks.streams:
            stream = await self._client.post(
                self._url,
                content=sent,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with stream:
                async for event in stream:
                    exchange.count(read.add_event(event), request.output_limit)
            exchange.check_ended(bool(read.finish_reason))
        else:
            whole = await self._client.post(self._url, content=sent, cast_to=httpx2.Response)
            read.add_whole(whole.json())
        exchange.is_from_ollama = read.is_from_ollama
        return self._reply(read, request)

    def _body(self, request: ModelRequest, quirks: Quirks) -> Json:
        ref, options = self._ref, request.options
        messages = [
            {"role": "system", "content": whole_characters(request.conversation.system)},
            *_history(messages_of(ref, request, quirks.takes_images), quirks),
        ]
        if ref.endpoint.vendor == "openrouter" and "anthropic/" in ref.model:
            _mark_for_cache(messages, request)
        limit = "max_completion_tokens" if quirks.says_max_completion_tokens else "max_tokens"
        body: Json = {"model": ref.model, "messages": messages, "stream": quirks.streams}
        body[limit] = quirks.output_limit(request)
        if quirks.streams:
            body["stream_options"] = {"include_usage": True}
        if request.tools:
            body["tool_choice"] = "auto"
        if request.schema and quirks.holds_to_schema:
            form = {"name": "answer", "schema": sent_schema(ref, request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if options.reasoning_effort and quirks.takes_effort:
            body["reasoning_effort"] = options.reasoning_effort
        if options.temperature is not None and quirks.takes_temperature:
            body["temperature"] = options.temperature
        return body

    def _reply(self, read: ChatReply, request: ModelRequest) -> ModelReply:
        written = [WrittenCall(call.id, call.name, call.arguments) for call in read.calls]
        reply = reply_of(self._ref, request.conversation, read.text, written, read.finish_reason)
        calls = [
            _call(sent_back(call, given.arguments)) | given.other_fields
            for call, given in zip(reply.calls, read.calls, strict=True)
        ]
        return replace(
            reply,
            tokens=read.tokens,
            dollars=read.dollars,
            reasoning=read.reasoning,
            original=_assistant(reply.text, calls) | read.fields_to_send_back,
        )


def _written(body: Json) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def _definition(tool: OfferedTool) -> bytes:
    about = {"name": tool.name, "description": tool.description}
    function = about | {"parameters": sent_parameters(tool.parameters)}
    return _written({"type": "function", "function": function})


def _history(messages: Sequence[SentMessage], quirks: Quirks) -> list[Json]:
    sent: list[Json] = []
    images: list[Attachment] = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        if message.role == "user":
            sent.append(_user(message.text, message.images))
        elif message.role == "assistant":
            sent.append(_as_accepted(message, quirks))
        else:
            [call] = message.calls
            sent.append({"role": "tool", "tool_call_id": call.id, "content": message.text})
            images += message.images
            if images and not (following and following.role == "tool"):
                # Only a user's message can hold an image.
                sent.append(_user("The images of those results, in order:", images))
                images = []
    return sent


def _user(text: str, images: Sequence[Attachment]) -> Json:
    urls = [f"data:{i.media_type};base64,{base64.b64encode(i.data).decode()}" for i in images]
    shown = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": text}, *shown] if shown else text}


def _assistant(text: str, calls: list[Json]) -> Json:
    message = {"role": "assistant", "content": text, "tool_calls": calls}
    return {key: value for key, value in message.items() if value}


def _call(call: WrittenCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def _as_accepted(message: SentMessage, quirks: Quirks) -> Json:
    """An earlier reply, with the fields that this server demands and none that it refuses."""
    sent: dict[str, Any]
    if isinstance(message.original, dict):
        sent = dict(message.original)
    else:
        sent = _assistant(message.text, list(map(_call, message.calls)))
    if message.calls and quirks.needs_signatures:
        first, *others = sent["tool_calls"]
        sent["tool_calls"] = [{"extra_content": _UNSIGNED} | first, *others]
    if message.calls and quirks.needs_reasoning:
        sent.setdefault("reasoning_content", "")
    refused = () if quirks.takes_reasoning else (*REASONING_FIELDS, "reasoning_details")
    return {key: value for key, value in sent.items() if key not in refused}


def _mark_for_cache(messages: list[Json], request: ModelRequest) -> None:
    """Claude caches only up to a mark. With no tools there is no second turn to read the end."""
    ends = [_parts(messages[0])[-1]]
    if shared := request.conversation.shared_chars:
        task, *images = _parts(messages[1])
        ends.append(task | {"text": task["text"][:shared]})
        messages[1]["content"] = [ends[-1], task | {"text": task["text"][shared:]}, *images]
    if request.tools:
        ends.append(_parts(messages[-1])[-1])
    for part in ends:
        part["cache_control"] = {"type": "ephemeral"}


def _parts(message: Json) -> list[Json]:
    """The message's content, which is made a list of parts if it is plain text."""
    if isinstance(message["content"], str):
        message["content"] = [{"type": "text", "text": message["content"]}]
    parts: list[Json] = message["content"]
    return parts
