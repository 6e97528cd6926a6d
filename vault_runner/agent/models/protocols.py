"""One call on any of the three protocols, through pydantic-ai. Slow to import."""

import warnings
from dataclasses import replace
from typing import Any, cast

import openai
from pydantic_ai import direct
from pydantic_ai.exceptions import ModelFeatureUnsupportedError
from pydantic_ai.messages import ModelResponse, PartDeltaEvent, PartStartEvent
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.models import translation
from vault_runner.agent.models.chat_model import ChatExtras, TolerantChatModel, current_extras
from vault_runner.agent.models.credentials import MESSAGES_VERSION
from vault_runner.agent.models.exchange import TIMEOUT, HttpExchange, ProviderHttp, ReplyTooLong
from vault_runner.agent.models.providers import ModelRef
from vault_runner.agent.models.quirks import Quirks
from vault_runner.agent.models.request import ModelRequest
from vault_runner.agent.models.sent_schema import sent_schema
from vault_runner.agent.token_estimate import text_tokens

_NO_KEY = "none"  # the exchange sends the real one
# The library would take <think> out of code too, so `without_thinking` does that instead.
_NO_THINKING_TAGS = ("\0<", "\0>")
_LEAST_THINKING_TOKENS = 1024

# They are written for programmers, such as that a model ignores `temperature`.
warnings.filterwarnings("ignore", module=r"pydantic_ai\.")


class StreamBroke(Exception):
    """A stream ended before the provider said that the reply was whole."""


def open_model(ref: ModelRef, quirks: Quirks, http: ProviderHttp) -> Model:
    """Blocking: the SDKs import much of themselves on first use."""
    endpoint = ref.endpoint
    connection: dict[str, Any] = {
        "api_key": _NO_KEY,
        "max_retries": 0,
        "timeout": TIMEOUT,
        "http_client": http,
    }
    if endpoint.api == "anthropic":
        import anthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        connection["default_headers"] = MESSAGES_VERSION  # the library shapes its requests by it
        claude = anthropic.AsyncAnthropic(base_url=endpoint.url.removesuffix("/v1"), **connection)
        return AnthropicModel(ref.model, provider=AnthropicProvider(anthropic_client=claude))
    client = openai.AsyncOpenAI(base_url=endpoint.url, **connection)
    profile = OpenAIModelProfile(thinking_tags=_NO_THINKING_TAGS, supports_json_schema_output=True)
    if endpoint.api == "responses":
        if endpoint.vendor != "openai":  # a deployment's name does not say whether it reasons
            profile["openai_supports_encrypted_reasoning_content"] = quirks.encrypts_reasoning
        provider = OpenAIProvider(openai_client=client)
        return OpenAIResponsesModel(ref.model, provider=provider, profile=profile)
    profile |= OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=quirks.says_max_completion_tokens,
        openai_supports_strict_tool_definition=False,
        openai_chat_streaming_repeats_usage_totals=True,
        openai_chat_completion_tokens_omit_reasoning=True,  # Gemini bills it only in the total
    )
    compatible = OpenAICompatibleProvider(
        "compatible", openai_client=client, profile=lambda _: None
    )
    model = TolerantChatModel(ref.model, provider=compatible, profile=profile)
    model.quirks = quirks
    model.marks_cache = endpoint.vendor == "openrouter" and "anthropic/" in ref.model
    return model


async def call(
    model: Model, ref: ModelRef, request: ModelRequest, quirks: Quirks, exchange: HttpExchange
) -> tuple[ModelReply, ChatExtras]:
    """Raises whatever the libraries do. The exchange then holds what really happened."""
    source = f"{ref.endpoint.api} {ref.endpoint.url} {ref}"
    told = request.conversation
    if told.has_images and not quirks.takes_images:
        told = translation.without_images(told)
    messages = translation.history(told, source, bool(request.tools))
    settings = _settings(ref, request, quirks, exchange.credentials.body)
    parameters = _parameters(ref, request, quirks)
    if parameters.output_object:
        try:
            model.prepare_request(settings, parameters)
        except ModelFeatureUnsupportedError:
            parameters = _parameters(ref, request, replace(quirks, holds_to_schema=False))
    arguments: dict[str, Any] = {"model_settings": settings, "model_request_parameters": parameters}
    current_extras.set(extras := ChatExtras())
    exchange.streams = quirks.streams
    if quirks.streams:
        async with direct.model_request_stream(model, messages, **arguments) as stream:
            async for event in stream:
                _count(event, exchange, request.output_limit)
            response = stream.get()
        _check_ended(response, exchange)
    else:
        response = await direct.model_request(model, messages, **arguments)
    response.metadata = (response.metadata or {}) | {"extras": extras}
    reply = translation.reply_of(response, request.conversation, source)
    return replace(reply, dollars=extras.dollars), extras


def _settings(
    ref: ModelRef, request: ModelRequest, quirks: Quirks, body: dict[str, Any]
) -> ModelSettings:
    options, api = request.options, ref.endpoint.api
    limit = min(request.output_limit, quirks.longest_output or request.output_limit)
    effort = options.reasoning_effort if quirks.takes_effort else None
    settings: dict[str, Any] = {"max_tokens": limit} | ({"extra_body": body} if body else {})
    if api == "anthropic":
        # A conversation with no tools has one turn, so its own text would never be read again.
        settings["anthropic_cache_instructions"] = True
        settings["anthropic_cache_messages"] = bool(request.tools)
        if effort:
            thinks = effort != "none" and limit > _LEAST_THINKING_TOKENS
            settings["thinking"] = thinks and effort
    elif effort and ref.endpoint.vendor == "openai" and api == "responses":
        settings["thinking"] = effort != "none" and effort  # the library knows each model's levels
    elif effort:
        settings["openai_reasoning_effort"] = effort
    if api == "responses":
        settings["openai_store"] = False
    if options.temperature is not None and quirks.takes_temperature:
        settings["temperature"] = options.temperature
    return cast(ModelSettings, settings)


def _parameters(ref: ModelRef, request: ModelRequest, quirks: Quirks) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=name, description=description, parameters_json_schema=dict(schema), strict=False
        )
        for name, description, schema in request.tools
    ]
    if not (request.schema and quirks.holds_to_schema):
        return ModelRequestParameters(function_tools=tools)
    answer = OutputObjectDefinition(sent_schema(ref, request.schema), name="answer")
    return ModelRequestParameters(function_tools=tools, output_mode="native", output_object=answer)


def _count(event: object, exchange: HttpExchange, limit: int) -> None:
    if isinstance(event, PartStartEvent):
        new = getattr(event.part, "content", None) or getattr(event.part, "args", None)
    elif isinstance(event, PartDeltaEvent):
        delta = event.delta
        new = getattr(delta, "content_delta", None) or getattr(delta, "args_delta", None)
    else:
        return
    progress = exchange.progress
    progress.tokens_so_far += max(1, text_tokens(str(new or "")))
    if progress.tokens_so_far > 4 * limit + 1000:  # far past any error of the estimate
        exchange.failure = ReplyTooLong(f"{limit:,} tokens")
        raise exchange.failure
    progress.on_progress(progress.tokens_so_far)


def _check_ended(response: ModelResponse, exchange: HttpExchange) -> None:
    details = response.provider_details or {}
    has_ended = details.get("finish_reason") or details.get("refusal")
    if not has_ended and not exchange.stream_end.rstrip().endswith(b"[DONE]"):
        exchange.failure = StreamBroke("the reply broke off before its end")
        raise exchange.failure
