"""Where each provider is, and which key goes to it."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from vault_runner.agent.models.embedded import sources
from vault_runner.agent.programs import PROGRAMS
from vault_runner.agent.programs.description import OWN_CHOICE, Program
from vault_runner.errors import NotFound
from vault_runner.settings.agents import VARIABLE, Api, Price, Provider
from vault_runner.settings.options import Options
from vault_runner.settings.secrets import read_secret

EMBEDDED = "embedded"


@dataclass(frozen=True)
class Preset:
    label: str
    url: str
    key_variable: str | None = None
    price_list: str | None = None
    """The provider's id in genai-prices."""
    api: Api = "chat"
    takes_images: bool = False


_GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai"
PRESETS = {
    "openai": Preset(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "openai",
        "responses",
        takes_images=True,
    ),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        "anthropic",
        "anthropic",
        takes_images=True,
    ),
    "gemini": Preset("Gemini", _GEMINI, "GEMINI_API_KEY", "google", takes_images=True),
    "openrouter": Preset(
        "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "openrouter"
    ),
    "groq": Preset("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", "groq"),
    "mistral": Preset("Mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "mistral"),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek"),
    "ollama": Preset("Ollama", "http://127.0.0.1:11434/v1"),
    "lmstudio": Preset("LM Studio", "http://127.0.0.1:1234/v1"),
    EMBEDDED: Preset("Embedded model", ""),
    **{id: Preset(cli.label, "", takes_images=cli.takes_images) for id, cli in PROGRAMS.items()},
}
_OTHER_NAMES = {"google": "gemini", "lm-studio": "lmstudio"}


@dataclass(frozen=True)
class Endpoint:
    """A provider, with its preset and its settings put together."""

    id: str
    label: str
    url: str
    key_variable: str | None = None
    needs_key: bool = False
    takes_tools: bool = True
    price_list: str | None = None
    prices: dict[str, Price] = field(default_factory=dict, compare=False)
    api: Api = "chat"
    streams: bool = True
    context_size: int | None = None
    headers: dict[str, str] = field(default_factory=dict, hash=False)
    body: dict[str, Any] = field(default_factory=dict, hash=False)
    takes_images: bool = False
    unsaved_key: str | None = field(default=None, repr=False)
    """One that is being tested, in place of the saved one."""
    withheld: str | None = None
    """Why nothing may be sent to it, while it lacks consent on this machine."""
    is_marked_local: bool = False
    """The user has said, on this machine, that what is sent to this address stays here."""

    @property
    def is_local(self) -> bool:
        return self.is_embedded or self.is_marked_local

    @property
    def can_be_local(self) -> bool:
        """Whether the user may mark it so. A hosted service or an agent CLI never is."""
        return bool(self.url) and not self.vendor

    @property
    def vendor(self) -> str | None:
        """The hosted preset that has this address, whatever the provider is called here."""
        hosted = (id for id, preset in PRESETS.items() if preset.key_variable)
        return next((id for id in hosted if PRESETS[id].url == self.url), None)

    def unusual_variables(self) -> list[str]:
        """The environment variables that a request carries, other than its vendor's own key."""
        named = {self.key_variable, *VARIABLE.findall(json.dumps([self.headers, self.body]))}
        usual = PRESETS[self.vendor].key_variable if self.vendor else None
        return sorted(name for name in named if name and name != usual and self.url)

    @property
    def is_embedded(self) -> bool:
        return not (self.url or self.program)

    @property
    def program(self) -> Program | None:
        """The agent CLI that it is. That has no address of ours, and signs in by itself."""
        return None if self.url else PROGRAMS.get(self.id)

    @property
    def usual_model(self) -> str | None:
        """For an agent CLI that can choose its model by itself."""
        return OWN_CHOICE if self.program and self.program.has_own_choice else None

    @property
    def key_account(self) -> str:
        # Settings sync, so a provider's address can change under a saved key. It must not follow.
        address = urlsplit(self.url)
        return f"provider:{self.id}:{address.scheme}://{address.netloc}"

    def read_key(self) -> str | None:
        if self.unsaved_key:
            return self.unsaved_key
        return read_secret(self.key_account, self.key_variable) if self.url else None

    def __str__(self) -> str:
        return f'provider "{self.id}"' + (f" ({self.url})" if self.url else "")


def endpoint_of(options: Options, provider_id: str) -> Endpoint:
    endpoint = endpoint_from(provider_id, options.providers.get(provider_id) or Provider())
    is_marked = options.is_marked_local(provider_id) and endpoint.can_be_local
    withheld = options.withheld("provider", provider_id)
    return replace(endpoint, withheld=withheld, is_marked_local=is_marked)


def endpoint_from(provider_id: str, own: Provider) -> Endpoint:
    preset_id = _OTHER_NAMES.get(provider_id.lower(), provider_id.lower())
    preset = PRESETS.get(preset_id)
    if own.base_url and not (preset and own.base_url == preset.url):
        # At another address a preset's name earns neither its key, its prices nor its protocol.
        preset_id, preset = provider_id, Preset(provider_id, own.base_url)
    if preset is None:
        raise NotFound(
            f'There is no provider "{provider_id}". Use one of {", ".join(PRESETS)}, or add '
            f"it with `vault-runner providers add {provider_id} --url URL`."
        )
    return Endpoint(
        preset_id,
        preset.label,
        preset.url,
        own.api_key_env or preset.key_variable,
        needs_key=preset.key_variable is not None,
        takes_tools=own.tools,
        price_list=preset.price_list,
        prices=own.prices,
        api=own.api or preset.api,
        streams=own.stream,
        context_size=own.context_size,
        headers=own.headers,
        body=own.body,
        takes_images=preset.takes_images if own.images is None or not preset.url else own.images,
    )


@dataclass(frozen=True)
class ModelRef:
    endpoint: Endpoint
    model: str

    @cached_property
    def takes_tools(self) -> bool:
        if self.endpoint.is_embedded and not sources.takes_tools(self.model):
            return False
        return self.endpoint.takes_tools

    @property
    def is_local(self) -> bool:
        """Ollama passes a model whose name ends in `cloud` on to its own servers."""
        return self.endpoint.is_local and not self.model.lower().endswith((":cloud", "-cloud"))

    def __str__(self) -> str:
        return f"{self.endpoint.id}/{self.model}"
