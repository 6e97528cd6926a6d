"""Named agents and providers as they are saved."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from vault_runner.settings.fields import (
    AnyCase,
    BlankIsUnset,
    Count,
    Dollars,
    Model,
    Name,
    Text,
    WebAddress,
)


class ModelChoice(Model):
    provider_id: Text
    model_id: Text


class Ceiling(Model):
    """Tool classes. An agent's `false` takes one away; its `true` adds nothing."""

    vault: bool = True
    web: bool = True
    mcp: bool = True


class Agent(Model):
    name: Name
    system_prompt: str = ""
    provider_id: Annotated[Text | None, BlankIsUnset] = None
    model_id: Annotated[Text | None, BlankIsUnset] = None
    fallbacks: tuple[ModelChoice, ...] | None = None
    """Models that take over, in order, when one is unreachable or out of quota."""
    max_turns: Count | None = None
    memory: Annotated[Literal["inherit", "on", "off"], AnyCase] = "inherit"
    tools: Ceiling = Field(default_factory=Ceiling)
    remote: bool = False
    """Remote invocation: whether schedules, commands and other programs may run this agent."""


class Price(Model):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None


class Provider(Model):
    base_url: Annotated[WebAddress | None, BlankIsUnset] = None
    """An OpenAI-compatible endpoint. A preset needs none."""
    api_key_env: Annotated[Text | None, BlankIsUnset] = None
    """The name of the environment variable that holds the key."""
    prices: dict[str, Price] = Field(default_factory=dict)
    tools: bool = True
    """False for a provider whose models cannot call tools."""

    @field_validator("base_url")
    @classmethod
    def _without_the_route(cls, url: str | None) -> str | None:
        return url and url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _is_not_the_key(cls, name: str | None) -> str | None:
        if name and not name.isidentifier():
            raise ValueError("this is the name of an environment variable, not the key itself")
        return name
