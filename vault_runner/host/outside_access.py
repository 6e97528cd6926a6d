"""Every setting that reaches beyond the vault, and so needs consent on each machine."""

from collections.abc import Iterator
from contextlib import suppress

from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL, is_hub_name
from vault_runner.agent.models.providers import Endpoint, endpoint_of
from vault_runner.errors import Invalid
from vault_runner.host.plugin_list import InstalledPlugins
from vault_runner.host.references import references
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.values import ValueKey
from vault_runner.settings.agents import Agent
from vault_runner.settings.consent import OutsideAccess, definition_of, origin_of
from vault_runner.settings.settings import Settings

_MCP_CONSENT_OF_VERSION_0_1 = ValueKey[dict[str, str | None]]("plugin:mcp", "consent")


def accesses_in(plugins: InstalledPlugins, settings: Settings) -> Iterator[OutsideAccess]:
    options = settings.options
    yield from _providers(settings)
    yield from _embedded_models(settings)
    for kind in plugins.kinds_in_use(options):
        with suppress(Invalid):
            yield from kind.accesses(settings)
    if options.ping_url:
        does, definition = (
            "is fetched while the host is alive",
            definition_of(address=options.ping_url),
        )
        yield OutsideAccess("ping", "pingUrl", "The ping address", does, definition, asked_since=2)


def allowed_before_upgrade(ledger: Ledger) -> dict[str, str]:
    given = ledger.values.get(_MCP_CONSENT_OF_VERSION_0_1) or {}
    return {f"mcp:{key}": fingerprint for key, fingerprint in given.items() if fingerprint}


def provider_access(name: str, endpoint: Endpoint) -> OutsideAccess:
    """A preset's usual variable, sent to the preset's own address, goes without saying."""
    variables = endpoint.unusual_variables()
    does = f"is sent the value of {', '.join(variables)}" if variables else "is sent your notes"
    command = endpoint.program and endpoint.program.command
    if command:
        does = f"starts `{command}`, which sends your notes to the service that it is signed in to"
    return OutsideAccess(
        "provider",
        name,
        f'Provider "{name}"',
        does,
        definition_of(variables=variables, address=endpoint.url, command=command),
        asked_since=1 if variables else 2,
        origin=origin_of(endpoint.url),
        secrets=frozenset(variables),
    )


def _providers(settings: Settings) -> Iterator[OutsideAccess]:
    """Those that are defined, and the presets that anything names."""
    named = (each.name for each in references(settings) if each.kind == "provider")
    for name in dict.fromkeys([*settings.options.providers, *named]):
        with suppress(Invalid):
            if not (endpoint := endpoint_of(settings.options, name)).is_embedded:
                yield provider_access(name, endpoint)


def _embedded_models(settings: Settings) -> Iterator[OutsideAccess]:
    options = settings.options
    agents = [agent for agent in settings.agents.values() if isinstance(agent, Agent)]
    fallbacks = [*options.fallbacks, *(each for agent in agents for each in agent.fallbacks or ())]
    choices = [
        (options.active_provider, options.active_model),
        *(agent.model_over(options.active_provider, options.active_model) for agent in agents),
        *((each.provider_id, each.model_id) for each in fallbacks),
    ]
    for provider, chosen in choices:
        with suppress(Invalid):
            model = chosen or DEFAULT_MODEL
            if provider and endpoint_of(options, provider).is_embedded and is_hub_name(model):
                title, does = f'Model "{model}"', "is downloaded from Hugging Face"
                yield OutsideAccess(
                    "model", model, title, does, definition_of(model=model), asked_since=2
                )
