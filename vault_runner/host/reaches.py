"""Every setting that reaches beyond the vault, and so needs consent on each machine."""

import json
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from vault_runner.agent.models.embedded.sources import DEFAULT_MODEL, is_hub_name
from vault_runner.agent.models.providers import Endpoint, endpoint_of
from vault_runner.errors import Invalid
from vault_runner.host.references import references
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.memos import Memo
from vault_runner.settings.agents import Agent
from vault_runner.settings.consent import Reach
from vault_runner.settings.options import Options
from vault_runner.settings.settings import Settings

_MCP_CONSENT_OF_VERSION_0_1 = Memo[dict[str, str | None]]("plugin:mcp", "consent")


def reaches_in(settings: Settings) -> Iterator[Reach]:
    options = settings.options
    yield from _providers(settings)
    yield from _embedded_models(settings)
    for name, folder in options.projects.items():
        does = "is a folder outside the vault"
        yield Reach("project", name, f'Project "{name}"', does, _lines(folder=folder))
    yield from _secret_addresses(options, "notifications", "channel")
    yield from _secret_addresses(options, "calendars", "calendar")
    if options.plugins.get("web"):
        yield from _web(options)
    if options.mcp_servers:
        yield from _mcp_servers(options)
    if options.ping_url:
        does, definition = "is fetched while the host is alive", _lines(address=options.ping_url)
        yield Reach("ping", "pingUrl", "The ping address", does, definition, asked_since=2)


def allowed_before_upgrade(ledger: Ledger) -> dict[str, str]:
    given = ledger.memos.get(_MCP_CONSENT_OF_VERSION_0_1) or {}
    return {f"mcp:{key}": fingerprint for key, fingerprint in given.items() if fingerprint}


def provider_reach(name: str, endpoint: Endpoint) -> Reach:
    """A preset's usual variable, sent to the preset's own address, goes without saying."""
    variables = endpoint.unusual_variables()
    does = f"is sent the value of {', '.join(variables)}" if variables else "is sent your notes"
    return Reach(
        "provider",
        name,
        f'Provider "{name}"',
        does,
        _lines(variables=variables, address=endpoint.url),
        asked_since=1 if variables else 2,
        origin=_origin(endpoint.url),
        secrets=frozenset(variables),
    )


def _providers(settings: Settings) -> Iterator[Reach]:
    """Those that are defined, and the presets that anything names."""
    named = (each.name for each in references(settings) if each.kind == "provider")
    for name in dict.fromkeys([*settings.options.providers, *named]):
        with suppress(Invalid):
            if not (endpoint := endpoint_of(settings.options, name)).is_embedded:
                yield provider_reach(name, endpoint)


def _embedded_models(settings: Settings) -> Iterator[Reach]:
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
                yield Reach("model", model, title, does, _lines(model=model), asked_since=2)


def _secret_addresses(options: Options, plugin: str, kind: str) -> Iterator[Reach]:
    named = options.plugins.get(plugin, {}).get(f"{kind}s")
    for name, saved in named.items() if isinstance(named, dict) else ():
        if not isinstance(saved, dict):
            continue
        title = f'{kind.capitalize()} "{name}"'
        if variable := saved.get("urlEnv") or saved.get("url_env"):
            does = "takes its address from a variable"
            yield Reach(kind, name, title, does, _lines(variable=variable))
        elif saved.get("desktop") is not True:
            does = "takes its address from this machine's saved secrets"
            kept = saved.get("keyringId") or saved.get("keyring_id")
            yield Reach(kind, name, title, does, _lines(name=name, keyringId=kept), asked_since=2)


def _web(options: Options) -> Iterator[Reach]:
    from vault_runner.plugins.web.hosts import WebSettings

    with suppress(Invalid):
        settings = WebSettings.of(options)
        for host in map(str, settings.rules_and_problems()[0]):
            title, does = f'Web host "{host}"', "is sent the addresses that runs ask for"
            yield Reach("web", host, title, does, _lines(host=host), asked_since=2)
        for each in settings.headers_and_problems()[0]:
            host, variable = str(each.rule), each.secret.env
            title = f"The {each.name} header for {host}"
            does = f"is sent with the value of {variable or 'a saved secret'}"
            parts = {"header": each.name, "variable": variable, "keyringId": each.secret.keyring_id}
            yield Reach("header", each.id, title, does, _lines(host=host, **parts))


def _mcp_servers(options: Options) -> Iterator[Reach]:
    from vault_runner.plugins.mcp.registry import read_entries

    for key, entry in read_entries(options.mcp_servers).items():
        if server := entry.server:
            must_be_shown = bool(server.command or server.variables)
            yield Reach(
                "mcp",
                key,
                str(server),
                server.does,
                server.definition,
                must_be_shown,
                asked_since=1 if must_be_shown else 2,
                origin=_origin(server.url or ""),
                secrets=frozenset(server.headers),
            )


def _origin(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}".lower()


def _lines(**parts: object) -> str:
    return "\n".join(f"{key}: {json.dumps(part)}" for key, part in parts.items() if part)
