"""Named agents and providers as they are saved."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from vault_runner.settings.fields import (
    AnyCase,
    BlankIsUnset,
    Count,
    Dollars,
    Name,
    SettingsModel,
    Text,
    WebAddress,
)

Api = Literal["chat", "responses", "anthropic"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh"]
ContextSize = Annotated[int, Field(ge=512, le=10**8)]
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}", re.ASCII)

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SECRET_HEADER = re.compile(r"authorization|api.?key|secret|[-_]token$", re.I)
_OUR_HEADERS = {"host", "content-length", "content-type", "transfer-encoding", "connection"}
_OUR_FIELDS = {
    *("model", "messages", "input", "system", "instructions", "tools", "stream", "n"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "background"),
}


class ModelOptions(SettingsModel):
    """How the model is asked. A job's win over its agent's, and those over the vault's."""

    max_output_tokens: Annotated[int, Field(ge=16, le=10**6)] | None = None
    """For one reply, its reasoning included. Defaults to 8,192, or 32,000 at high effort."""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    reasoning_effort: Annotated[Effort | None, AnyCase, BlankIsUnset] = None
    context_size: ContextSize | None = None
    """The most tokens that the model is given at once. Ollama is asked for this many."""

    def over(self, inherited: Self) -> Self:
        return inherited.model_copy(update=self.model_dump(by_alias=False, exclude_none=True))


class ModelChoice(SettingsModel):
    provider_id: Text
    model_id: Text


class Transcription(ModelChoice):
    """The speech model that recordings are sent to."""

    price_per_minute: Dollars | None = None
    """In dollars. If unset, a hosted preset is booked at $0.006, and any other at nothing."""


class Ceiling(SettingsModel):
    """Tool classes. An agent's `false` takes one away; its `true` adds nothing."""

    vault: bool = True
    web: bool = True
    mcp: bool = True


class Agent(SettingsModel):
    name: Name
    system_prompt: str = ""
    provider_id: Annotated[Text | None, BlankIsUnset] = None
    model_id: Annotated[Text | None, BlankIsUnset] = None
    fallbacks: tuple[ModelChoice, ...] | None = None
    """Models that take over, in order, when one is unreachable or out of quota."""
    model_options: ModelOptions = Field(default_factory=ModelOptions)
    max_turns: Count | None = None
    memory: Annotated[Literal["inherit", "on", "off"], AnyCase] = "inherit"
    tools: Ceiling = Field(default_factory=Ceiling)
    remote: bool = False
    """Remote invocation: whether schedules, commands and other programs may run this agent."""

    def model_over(self, provider: str | None, model: str | None) -> tuple[str | None, str | None]:
        """Its provider and model, given the default ones. Another provider inherits no model."""
        own = self.provider_id or provider
        return own, self.model_id or (model if own == provider else None)


class Price(SettingsModel):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    cache_write: Dollars | None = None
    """Defaults to a quarter more than `input`."""


class Provider(SettingsModel):
    base_url: Annotated[WebAddress | None, BlankIsUnset] = None
    """The address of its API. A preset needs none."""
    api: Annotated[Api | None, AnyCase, BlankIsUnset] = None
    """Chat Completions, Responses or Messages. Defaults to the preset's own, else `chat`."""
    api_key_env: Annotated[Text | None, BlankIsUnset] = None
    """The name of the environment variable that holds the key."""
    prices: dict[str, Price] = Field(default_factory=dict)
    tools: bool = True
    """False for a provider whose models cannot call tools."""
    images: bool | None = None
    """Whether its models take images. Defaults to true for OpenAI, Anthropic and Gemini alone."""
    stream: bool = True
    """False to have each reply sent whole."""
    context_size: ContextSize | None = None
    """For its models, unless `modelOptions` has one."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Sent with every request. `${NAME}` is filled in from the environment."""
    body: dict[str, Any] = Field(default_factory=dict)
    """Fields added to every model call. `${NAME}` is filled in from the environment."""

    @field_validator("base_url")
    @classmethod
    def _without_the_route(cls, url: str | None) -> str | None:
        return url and re.sub(r"/(chat/completions|responses|messages)$", "", url.rstrip("/"))

    @field_validator("headers")
    @classmethod
    def _can_be_sent(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or name.lower() in _OUR_HEADERS:
                raise ValueError(f'"{name}" is not a header that can be set')
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"{name} must be one line of ASCII")
            if _SECRET_HEADER.search(name) and not VARIABLE.search(value):
                raise ValueError(
                    f"{name} holds a secret, which does not belong in the vault. Put it in an "
                    "environment variable, and write ${NAME} here"
                )
        return headers

    @field_validator("body")
    @classmethod
    def _leaves_ours_alone(cls, body: dict[str, Any]) -> dict[str, Any]:
        if taken := sorted(_OUR_FIELDS & body.keys()):
            raise ValueError(
                f'"{taken[0]}" is set by Vault Runner. The output limit is '
                "`modelOptions.maxOutputTokens`"
            )
        return body

    @field_validator("api_key_env")
    @classmethod
    def _is_not_the_key(cls, name: str | None) -> str | None:
        if name and not name.isidentifier():
            raise ValueError("this is the name of an environment variable, not the key itself")
        return name
