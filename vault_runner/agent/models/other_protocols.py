"""One turn on OpenAI's Responses or Anthropic's Messages, through pydantic-ai. Slow to import.

Nothing else imports pydantic-ai, so a host whose models speak Chat Completions never loads it.
"""

import json
import warnings
from copy import copy
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import direct
from pydantic_ai import messages as library
from pydantic_ai.exceptions import ModelFeatureUnsupportedError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.agent.models.credentials import MESSAGES_VERSION
from vault_runner.agent.models.exchange import HttpExchange
from vault_runner.agent.models.http_client import ProviderHttp
from vault_runner.agent.models.messages import (
    SentMessage,
    WrittenCall,
    answer_of,
    messages_of,
    reply_of,
    sent_back,
    tokens_of,
)
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.quirks import Quirks
from vault_runner.agent.models.request import ModelRequest
from vault_runner.agent.models.sent_schema import sent_schema
from vault_runner.agent.tool_definitions import ToolDefinitions
from vault_runner.tools.base import OfferedTool

# The library would take <think> out of code too, so `without_thinking` does that instead.
_NO_THINKING_TAGS = ("\0<", "\0>")
_LEAST_THINKING_TOKENS = 1024

# They are written for programmers, such as that a model ignores `temperature`.
warnings.filterwarnings("ignore", module=r"pydantic_ai\.")


class ResponsesOrMessages:
    def __init__(self, ref: ModelRef, quirks: Quirks, http: ProviderHttp) -> None:
        """Blocking: the libraries import much of themselves on first use."""
        self._ref = ref
        is_messages = ref.endpoint.api == "anthropic"
        self._model = _messages(ref, http) if is_messages else _responses(ref, quirks, http)
        self._tools = ToolDefinitions(_definition)

    async def call(
        self, request: ModelRequest, quirks: Quirks, exchange: HttpExchange
    ) -> ModelReply:
        model, told = self._model, messages_of(self._ref, request, quirks.takes_images)
        is_messages, conversation = self._ref.endpoint.api == "anthropic", request.conversation
        history = _history(conversation.system, told, conversation.shared_chars * is_messages)
        settings = _settings(self._ref, request, quirks, exchange.credentials.body)
        arguments: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": self._parameters(request, quirks, settings),
        }
        if not quirks.streams:
            return self._reply(await direct.model_request(model, history, **arguments), request)
        async with direct.model_request_stream(model, history, **arguments) as stream:
            async for event in stream:
                exchange.count(_written_in(event), request.output_limit)
            response = stream.get()
        details = response.provider_details or {}
        exchange.check_ended(bool(details.get("finish_reason") or details.get("refusal")))
        return self._reply(response, request)

    def _parameters(
        self, request: ModelRequest, quirks: Quirks, settings: ModelSettings
    ) -> ModelRequestParameters:
        plain = ModelRequestParameters(function_tools=self._tools.of(request.tools))
        if not (request.schema and quirks.holds_to_schema):
            return plain
        answer = OutputObjectDefinition(sent_schema(self._ref, request.schema), name="answer")
        with_schema = replace(plain, output_mode="native", output_object=answer)
        try:
            self._model.prepare_request(settings, with_schema)
        except ModelFeatureUnsupportedError:  # the library knows that this model takes none
            return plain
        return with_schema

    def _reply(self, response: library.ModelResponse, request: ModelRequest) -> ModelReply:
        details, used = response.provider_details or {}, response.usage
        texts = [part.content for part in response.parts if isinstance(part, library.TextPart)]
        reply = reply_of(
            self._ref,
            request.conversation,
            "".join(texts) or str(details.get("refusal") or ""),
            list(map(_written, response.tool_calls)),
            str(details.get("finish_reason") or response.finish_reason or ""),
        )
        cache = used.cache_read_tokens, used.cache_write_tokens
        return replace(
            reply,
            tokens=tokens_of(used.input_tokens, used.output_tokens, *cache),
            reasoning=response.thinking or "",
            original=_to_send_back(response, reply),
        )


def _messages(ref: ModelRef, http: ProviderHttp) -> Model:
    import anthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = anthropic.AsyncAnthropic(
        base_url=ref.endpoint.url.removesuffix("/v1"),
        default_headers=MESSAGES_VERSION,  # the library shapes its requests by it
        **http.sdk_options,
    )
    return AnthropicModel(ref.model, provider=AnthropicProvider(anthropic_client=client))


def _responses(ref: ModelRef, quirks: Quirks, http: ProviderHttp) -> Model:
    import openai
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    profile = OpenAIModelProfile(thinking_tags=_NO_THINKING_TAGS, supports_json_schema_output=True)
    if ref.endpoint.vendor != "openai":  # a deployment's name does not say whether it reasons
        profile["openai_supports_encrypted_reasoning_content"] = quirks.encrypts_reasoning
    client = openai.AsyncOpenAI(base_url=ref.endpoint.url, **http.sdk_options)
    provider = OpenAIProvider(openai_client=client)
    return OpenAIResponsesModel(ref.model, provider=provider, profile=profile)


def _definition(tool: OfferedTool) -> ToolDefinition:
    return ToolDefinition(
        name=tool.name,
        description=tool.description,
        parameters_json_schema=dict(tool.parameters),
        strict=False,
    )


def _settings(
    ref: ModelRef, request: ModelRequest, quirks: Quirks, body: dict[str, Any]
) -> ModelSettings:
    options, limit = request.options, quirks.output_limit(request)
    effort = options.reasoning_effort if quirks.takes_effort else None
    settings: dict[str, Any] = {"max_tokens": limit} | ({"extra_body": body} if body else {})
    if ref.endpoint.api == "anthropic":
        # A conversation with no tools has one turn, so its own text would never be read again.
        settings["anthropic_cache_instructions"] = True
        settings["anthropic_cache_messages"] = bool(request.tools)
        if effort:
            thinks = effort != "none" and limit > _LEAST_THINKING_TOKENS
            settings["thinking"] = thinks and effort
    else:
        settings["openai_store"] = False
        if effort and ref.endpoint.vendor == "openai":  # the library knows each model's levels
            settings["thinking"] = effort != "none" and effort
        elif effort:
            settings["openai_reasoning_effort"] = effort
    if options.temperature is not None and quirks.takes_temperature:
        settings["temperature"] = options.temperature
    return cast(ModelSettings, settings)


def _history(system: str, messages: list[SentMessage], cached: int) -> list[library.ModelMessage]:
    """Claude caches only up to a mark. One is put after `cached` characters of the task."""
    task, *rest = messages
    history: list[library.ModelMessage] = []
    content = _content(task)
    if cached:
        content = [task.text[:cached], library.CachePoint(), task.text[cached:], *_files(task)]
    told: list[library.ModelRequestPart] = [
        library.SystemPromptPart(whole_characters(system)),
        library.UserPromptPart(content),
    ]
    for message in rest:
        if message.role == "assistant":
            history += [library.ModelRequest(told), _response(message)]
            told = []
        elif message.role == "user":
            told.append(library.UserPromptPart(_content(message)))
        else:
            [call] = message.calls
            told.append(library.ToolReturnPart(call.name, _content(message), call.id))
    return [*history, library.ModelRequest(told)]


def _content(message: SentMessage) -> Any:
    return [message.text, *_files(message)] if message.images else message.text


def _files(message: SentMessage) -> list[library.BinaryContent]:
    return [library.BinaryContent(i.data, media_type=i.media_type) for i in message.images]


def _response(message: SentMessage) -> library.ModelResponse:
    if isinstance(message.original, library.ModelResponse):
        return message.original
    said = [library.TextPart(message.text)] if message.text else []
    calls = [library.ToolCallPart(call.name, call.arguments, call.id) for call in message.calls]
    return library.ModelResponse([*said, *calls])


def _written(part: library.ToolCallPart) -> WrittenCall:
    arguments = part.args if isinstance(part.args, str) else json.dumps(part.args or {})
    return WrittenCall(part.tool_call_id, part.tool_name, arguments)


def _to_send_back(response: library.ModelResponse, reply: ModelReply) -> library.ModelResponse:
    """The response with its reasoning and signatures, and with nothing in it that is broken."""
    calls = iter(reply.calls)
    parts: list[library.ModelResponsePart] = []
    for part in response.parts:
        if isinstance(part, library.ToolCallPart):
            call, part = sent_back(next(calls), _written(part).arguments), copy(part)
            part.tool_call_id, part.tool_name, part.args = call
        elif isinstance(part, library.ThinkingPart):
            part = replace(part, content=whole_characters(part.content))
        elif isinstance(part, library.TextPart):
            if not (text := answer_of(part.content)):
                continue
            part = replace(part, content=text)
        parts.append(part)
    return replace(response, parts=parts)


def _written_in(event: object) -> str:
    if isinstance(event, library.PartStartEvent):
        return str(getattr(event.part, "content", None) or getattr(event.part, "args", None) or "")
    delta = event.delta if isinstance(event, library.PartDeltaEvent) else None
    return str(getattr(delta, "content_delta", None) or getattr(delta, "args_delta", None) or "")
