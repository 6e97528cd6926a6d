"""Every setting that reaches beyond the vault, and so needs consent on each machine."""

import json
from collections.abc import Iterator

from vault_runner.agent.models.providers import endpoint_of
from vault_runner.errors import Invalid
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.memos import Memo
from vault_runner.settings.consent import Reach
from vault_runner.settings.options import Options
from vault_runner.settings.settings import Settings

_MCP_CONSENT_OF_VERSION_0_1 = Memo[dict[str, str | None]]("plugin:mcp", "consent")


def reaches_in(settings: Settings) -> Iterator[Reach]:
    options = settings.options
    yield from _providers(options)
    for name, folder in options.projects.items():
        does = "is a folder outside the vault"
        yield Reach("project", name, f'Project "{name}"', does, _definition(folder=folder))
    yield from _addresses_in_variables(options, "notifications", "channel")
    yield from _addresses_in_variables(options, "calendars", "calendar")
    if options.mcp_servers:
        yield from _mcp_servers(options)


def allowed_before_upgrade(ledger: Ledger) -> dict[str, str]:
    given = ledger.memos.get(_MCP_CONSENT_OF_VERSION_0_1) or {}
    return {f"mcp:{key}": fingerprint for key, fingerprint in given.items() if fingerprint}


def _providers(options: Options) -> Iterator[Reach]:
    """A preset's usual variable, sent to the preset's own address, needs no consent."""
    for name in options.providers:
        try:
            endpoint = endpoint_of(options, name)
        except Invalid:
            continue
        if variables := endpoint.unusual_variables():
            definition = _definition(variables=variables, address=endpoint.url)
            does = f"is sent the value of {', '.join(variables)}"
            yield Reach("provider", name, f'Provider "{name}"', does, definition)


def _addresses_in_variables(options: Options, plugin: str, kind: str) -> Iterator[Reach]:
    named = options.plugins.get(plugin, {}).get(f"{kind}s")
    for name, saved in named.items() if isinstance(named, dict) else ():
        if isinstance(saved, dict) and (variable := saved.get("urlEnv") or saved.get("url_env")):
            title, does = f'{kind.capitalize()} "{name}"', "takes its address from a variable"
            yield Reach(kind, name, title, does, _definition(variable=variable))


def _mcp_servers(options: Options) -> Iterator[Reach]:
    from vault_runner.plugins.mcp.registry import read_entries

    for key, entry in read_entries(options.mcp_servers).items():
        if (server := entry.server) and server.needs_consent:
            does = "runs a command" if server.command else "is sent a secret"
            yield Reach("mcp", key, str(server), does, server.definition, must_be_shown=True)


def _definition(**parts: object) -> str:
    return "\n".join(f"{key}: {json.dumps(part)}" for key, part in parts.items())
