"""Operations on the MCP servers whose tools runs may use."""

import asyncio
import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.operations.consent import ConsentOperations
from vault_runner.host.plugin_manager import is_enabled
from vault_runner.host.runtime import Operations
from vault_runner.host.typed_secrets import forget_unused_secrets, keep_secrets, without_secrets
from vault_runner.plugins.mcp.client import is_read_only
from vault_runner.plugins.mcp.names import key_of, tool_name
from vault_runner.plugins.mcp.pool import Pool
from vault_runner.plugins.mcp.registry import ServerEntry, ServerRegistry, read_entries
from vault_runner.plugins.mcp.server import VARIABLE, Server, as_object, secret_account
from vault_runner.settings import secrets
from vault_runner.settings.consent import fingerprint_of
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated
from vault_runner.settings.store import merge_patch

State = Literal["ready", "off", "invalid", "needs_consent", "problem"]


class SecretView(TypedDict):
    variable: str
    source: str | None
    """`environment`, `keyring` or `file`. The secret itself is never given out."""
    file: str | None


class McpServerView(TypedDict):
    name: str
    enabled: bool
    transport: Literal["stdio", "http"]
    state: State
    """As far as can be told without starting it."""
    problem: str | None
    definition: str
    """What the user must be shown before they consent."""
    fingerprint: str
    """Of `definition`, for `consent`."""
    secrets: list[SecretView]
    jobs: list[str]
    """Those that list it in their `mcpServers`."""
    saved: SavedJson


class McpToolView(TypedDict):
    name: str
    description: str
    needs_approval: bool


class McpServerOperations(Operations):
    async def list(self) -> builtins.list[McpServerView]:
        await self._runtime.refresh()
        return await asyncio.to_thread(lambda: [*map(self._view, self._registry.entries.values())])

    async def get(self, name: str) -> McpServerView:
        return await asyncio.to_thread(self._view, await self._entry(name))

    async def add(self, server: SavedJson) -> McpServerView:
        """Add a server. One that runs a command or is sent a secret waits for `consent`."""

        def add() -> str:
            with self._editing() as servers:
                saved, typed_secrets = without_secrets(server, {})
                name = _checked(saved).name
                if key_of(name) in read_entries(servers):
                    raise Invalid(f'There is an MCP server "{name}" already.', {"name": "is taken"})
                keep_secrets(typed_secrets)
                servers.append(merge_patch({}, saved))
            return name

        return await self.get(await asyncio.to_thread(add))

    async def change(self, name: str, patch: SavedJson) -> McpServerView:
        """`patch` is merged in, and null removes a key."""

        def change() -> str:
            with self._editing() as servers:
                place = _place(servers, name)
                before = servers[place]
                objects = {
                    key: as_object(before.get(key)) for key in ("env", "headers") if key in patch
                }
                safe_patch, typed_secrets = without_secrets(patch, before)
                servers[place] = merge_patch(before | objects, safe_patch)
                new_name = _checked(servers[place]).name
                if key_of(new_name) != key_of(name) and self._registry.entries[key_of(name)].server:
                    raise Invalid(
                        "An MCP server's name cannot change: prompts and approvals name its tools.",
                        {"name": "cannot change"},
                    )
                keep_secrets(typed_secrets)
            forget_unused_secrets(before, servers)
            return new_name

        return await self.get(await asyncio.to_thread(change))

    async def delete(self, name: str) -> None:
        def delete() -> None:
            with self._editing() as servers:
                deleted = servers.pop(_place(servers, name))
                if jobs := ", ".join(self._jobs_of(name)):
                    raise Refused(f'MCP server "{name}" is needed by {jobs}. Change those first.')
            forget_unused_secrets(deleted, servers)

        await asyncio.to_thread(delete)
        await self._runtime.refresh()

    async def consent(self, name: str, fingerprint: str) -> McpServerView:
        """Allow on this machine the definition that was shown with `fingerprint`."""
        entry = await self._entry(name)
        if entry.server is None:
            raise Invalid(entry.error)
        await ConsentOperations(self._runtime).give(f"mcp:{key_of(entry.name)}", fingerprint)
        return await self.get(name)

    async def secret(self, variable: str) -> SecretView:
        """Where the secret that `${variable}` stands for is kept."""
        return await asyncio.to_thread(_secret_view, variable)

    async def set_secret(self, variable: str, secret: str) -> None:
        """Keep what `${variable}` stands for in the OS keyring, or else in an owner-only file."""
        if not VARIABLE.fullmatch(f"${{{variable}}}"):
            raise Invalid(
                f'"{variable}" is not the name of a variable, such as GITHUB_TOKEN.',
                {"variable": "is letters, digits and _"},
            )
        await asyncio.to_thread(secrets.save_secret, secret_account(variable), secret)

    async def delete_secret(self, variable: str) -> None:
        if not await asyncio.to_thread(secrets.delete_secret, secret_account(variable)):
            raise NotFound(f"No secret {variable} is saved.")

    async def test(self, name: str) -> builtins.list[McpToolView]:
        """Connect afresh and list its tools. Raises RunFailed."""
        server, pool = self._registry.usable((await self._entry(name)).name, True), Pool()
        try:
            return [
                McpToolView(
                    name=tool_name(server.name, tool.name),
                    description=tool.description or "",
                    needs_approval=not is_read_only(tool),
                )
                for tool in await pool.tools(server)
            ]
        finally:
            await pool.close()

    @cached_property
    def _registry(self) -> ServerRegistry:
        return ServerRegistry(self._runtime.plugins.api_of("mcp"))

    @contextmanager
    def _editing(self) -> Iterator[builtins.list[SavedJson]]:
        with self._services.store.edit() as saved:
            saved["mcpServers"] = saved.get("mcpServers") or []
            yield saved["mcpServers"]

    async def _entry(self, name: str) -> ServerEntry:
        servers = [*(await self._runtime.refresh()).options.mcp_servers]
        return [*read_entries(servers).values()][_place(servers, name)]

    def _jobs_of(self, name: str) -> builtins.list[str]:
        jobs = self._services.settings.jobs.values()
        return [job.name for job in jobs if key_of(name) in map(key_of, job.mcp_servers or ())]

    def _view(self, entry: ServerEntry) -> McpServerView:
        server, problem = entry.server, self._registry.problem(entry.name, True)
        state: State = "problem" if problem else "ready"
        if server is None:
            state = "invalid"
        elif not server.enabled:
            state, problem = "off", None
        elif not is_enabled(self._services.settings.options, "mcp"):
            state, problem = "off", "The `mcp` plugin is switched off."
        elif self._registry.lacks_consent(server):
            state = "needs_consent"
        return McpServerView(
            name=entry.name,
            enabled=entry.enabled,
            transport="stdio" if entry.saved.get("command") else "http",
            state=state,
            problem=problem,
            definition=server.definition if server else "",
            fingerprint=fingerprint_of(server.definition) if server else "",
            secrets=[*map(_secret_view, server.variables if server else ())],
            jobs=self._jobs_of(entry.name),
            saved=entry.saved,
        )


def _place(servers: list[SavedJson], name: str) -> int:
    keys = list(read_entries(servers))
    if key_of(name) not in keys:
        raise NotFound(f'There is no MCP server "{name}". `vault-runner mcp-servers` lists them.')
    return keys.index(key_of(name))


def _checked(saved: SavedJson) -> Server:
    return validated(Server, saved, "The MCP server")


def _secret_view(variable: str) -> SecretView:
    place = secrets.place_of(secret_account(variable), variable)
    return SecretView(variable=variable, source=place.source, file=place.file)
