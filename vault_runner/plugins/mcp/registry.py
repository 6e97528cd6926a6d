"""The servers in the settings, and which of them this machine may use."""

import os
import shutil
from collections.abc import Iterable
from typing import Any, NamedTuple

from vault_runner.plugins import Invalid, PluginApi, RunFailed
from vault_runner.plugins.kit import validated
from vault_runner.plugins.mcp.names import key_of
from vault_runner.plugins.mcp.server import Server


class ServerEntry(NamedTuple):
    name: str
    saved: dict[str, Any]
    server: Server | None
    error: str = ""
    """Why there is no `server`."""

    @property
    def enabled(self) -> bool:
        return self.server.enabled if self.server else self.saved.get("enabled") is not False


def read_entries(saved_servers: Iterable[dict[str, Any]]) -> dict[str, ServerEntry]:
    """Parse the saved servers into entries by `key_of` their name, invalid ones included."""
    entries: dict[str, ServerEntry] = {}
    for number, saved in enumerate(saved_servers, 1):
        name = str(saved.get("name") or "").strip() or f"number {number}"
        try:
            if first := entries.get(key_of(name)):
                clash = f'MCP server "{name}" has the name of "{first.name}". Rename or delete it.'
                while key_of(name) in entries:
                    name += f" {number}"
                raise Invalid(clash)
            entry = ServerEntry(name, saved, validated(Server, saved, f'MCP server "{name}"'))
        except Invalid as error:
            entry = ServerEntry(name, saved, None, str(error))
        entries[key_of(name)] = entry
    return entries


class ServerRegistry:
    def __init__(self, api: PluginApi) -> None:
        self._api = api

    @property
    def entries(self) -> dict[str, ServerEntry]:
        return read_entries(self._api.vault_settings.options.mcp_servers)

    def lacks_consent(self, server: Server) -> bool:
        return bool(self._api.vault_settings.options.withheld("mcp", key_of(server.name)))

    def usable(self, name: str, even_if_off: bool = False) -> Server:
        """The server as it is defined now. Raises RunFailed if it may not be used."""
        entry = self.entries.get(key_of(name))
        if entry is None:
            raise RunFailed(
                f'There is no MCP server "{name}".',
                "Add it with `vault-runner mcp-servers add`, or list those that the job needs in "
                "its `mcpServers`.",
            )
        if (server := entry.server) is None:
            raise RunFailed(entry.error, "Correct it under `mcpServers` in data.json.")
        if not (server.enabled or even_if_off):
            raise RunFailed(
                f"{server} is switched off.", f'Run `vault-runner mcp-servers on "{server.name}"`.'
            )
        if self.lacks_consent(server):
            raise RunFailed(
                f"{server} {server.does}, and as it is now defined it has no consent on this "
                "machine.",
                f'Review it with `vault-runner mcp-servers consent "{server.name}"`.',
            )
        return server

    def problem(self, name: str, even_if_off: bool = False) -> str | None:
        """Why the server cannot be used, as far as shows without starting it, or None.

        This can block on the keyring.
        """
        try:
            server = self.usable(name, even_if_off)
            check_target(server, server.secrets())
        except RunFailed as failure:
            return str(failure)
        return None


def check_target(server: Server, secrets: dict[str, str]) -> None:
    """Raise RunFailed if the server's address is invalid, or its folder or program is missing."""
    if not server.command:
        server.address_with(secrets)
        return
    if not server.folder.is_dir():
        raise RunFailed(
            f"{server} starts in {server.folder}, which is not a folder.", "Correct its `cwd`."
        )
    program = str(server.folder / server.program) if os.path.dirname(server.program) else None
    if not shutil.which(program or server.program, path=server.passed_with(secrets).get("PATH")):
        raise RunFailed(
            f'{server} runs "{server.command}", and no such program was found.',
            "Install it or give its full path, with its arguments in `args`.",
        )
