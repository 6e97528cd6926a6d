"""The servers in the settings, and which of them this machine may use."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, cast

from typing_extensions import TypedDict

from vault_runner.plugins import (
    Button,
    ConnectionKind,
    Input,
    Invalid,
    Job,
    NotFound,
    Panel,
    RunFailed,
    action,
)
from vault_runner.plugins.kit import (
    ConnectionView,
    OutsideAccess,
    Saved,
    SavedConnection,
    SecretSource,
    Settings,
    delete_secret,
    origin_of,
    place_of,
    save_secret,
    way_out,
    where_kept,
)
from vault_runner.plugins.mcp.names import key_of, servers_named_in, tool_name
from vault_runner.plugins.mcp.pool import Pool, is_read_only
from vault_runner.plugins.mcp.server import VARIABLE, Server, as_object, secret_account
from vault_runner.plugins.mcp.typed_secrets import PAIRS, generated, tidy_pairs, without_secrets


class SecretView(TypedDict):
    variable: str
    source: str | None
    """`environment`, `keyring` or `file`. The secret itself is never given out."""
    file: str | None


class McpToolView(TypedDict):
    name: str
    description: str
    needs_approval: bool


def _secret_view(variable: str) -> SecretView:
    place = place_of(secret_account(variable), variable)
    return SecretView(variable=variable, source=place.source, file=place.file)


def _kept(secret: SecretView) -> list[str]:
    return [f"{secret['variable']} {where_kept(secret['source'], secret['file'])}"]


def _by_name(servers: Iterable[Saved]) -> dict[str, Saved]:
    """One that has no name, or another's, is given one that it can be mended or deleted by."""
    found: dict[str, Saved] = {}
    for number, saved in enumerate(servers, 1):
        name = str(saved.get("name") or "").strip() or f"number {number}"
        while key_of(name) in map(key_of, found):
            name += f" {number}"
        found[name] = saved
    return found


class McpServers(ConnectionKind[Server]):
    """The MCP servers whose tools runs may use.

    A tool that is not marked read-only waits for approval. A server that runs commands is only
    as safe as those approvals.
    """

    id, tag, noun, title = "mcp-servers", "mcp", "MCP server", "MCP servers"
    model, add_replaces = Server, False

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        return _by_name(settings.options.mcp_servers)

    @classmethod
    def entries_in(cls, settings: Settings) -> list[SavedConnection[Server]]:
        unnamed = "has no name, or another's. Rename or delete it."
        return [
            entry
            if entry.name == str(entry.saved.get("name") or "").strip()
            else entry._replace(connection=None, error=f"{cls.subject(entry.name)} {unnamed}")
            for entry in super().entries_in(settings)
        ]

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        servers = _by_name(file.get("mcpServers") or ())
        if saved is None:
            del servers[name]
        else:
            safe, typed = without_secrets(saved, servers.get(name, {}))
            for variable, secret in typed.items():
                save_secret(secret_account(variable), secret)
            servers[name] = {"name": name} | safe
        file["mcpServers"] = [*servers.values()]

    @classmethod
    def fold(cls, name: str) -> str:
        return key_of(name)

    def checked_name(self, name: str) -> str:
        return name

    def merged(self, saved: Saved, patch: Saved) -> Saved:
        objects = {key: as_object(saved.get(key)) for key in PAIRS if key in patch}
        return super().merged(saved | objects, tidy_pairs(patch, saved))

    @classmethod
    def access(cls, connection: Server) -> OutsideAccess:
        must_be_shown = bool(connection.command or connection.variables)
        return OutsideAccess(
            cls.tag,
            key_of(connection.name),
            str(connection),
            connection.does,
            connection.definition,
            must_be_shown,
            asked_since=1 if must_be_shown else 2,
            origin=origin_of(connection.url or ""),
            secrets=frozenset(connection.headers),
        )

    @classmethod
    def secret_sources(cls, connection: Server) -> list[SecretSource]:
        return [SecretSource(each, secret_account(each)) for each in connection.variables]

    def own_accounts(self, entry: SavedConnection[Server]) -> set[str]:
        return set(map(secret_account, generated(entry.saved)))

    def is_named_by(self, job: Job, name: str) -> bool:
        return key_of(name) in map(key_of, job.mcp_servers or ())

    def is_used_by(self, job: Job, name: str) -> bool:
        tools = (*(job.tools or ()), *(step.tool for step in (*job.steps, *job.then)))
        in_text = map(key_of, servers_named_in(" ".join([job.prompt, *tools])))
        return key_of(name) in in_text or self.is_named_by(job, name)

    def use(self, name: str) -> Server:
        """The server as it is defined now, even if it is off. Raises RunFailed."""
        if (entry := self.find(name)) is None:
            way = way_out("Add it", "mcp-servers add", "mcp-servers")
            advice = f"{way['words']}, or list those that the job needs in its `mcpServers`."
            raise RunFailed(f'There is no MCP server "{name}".', advice).mended_by(way)
        if (server := entry.connection) is None:
            raise RunFailed(entry.error, "Correct it under `mcpServers` in data.json.")
        if self.api.vault_settings.options.withheld(self.tag, key_of(server.name)):
            raise RunFailed(
                f"{server} {server.does}, and as it is now defined it has no consent on this "
                "machine.",
                way_out("Review it", f'mcp-servers consent "{server.name}"', "consent"),
            )
        return server

    def usable(self, name: str) -> Server:
        """For a run. Raises RunFailed if it may not be used."""
        if (entry := self.find(name)) and entry.connection and not entry.enabled:
            way = way_out(
                "Switch it on", f'mcp-servers on "{entry.name}"', "mcp-servers", entry.name
            )
            raise RunFailed(f"{entry.connection} is switched off.", way)
        return self.use(name)

    def check(self, connection: Server) -> None:
        connection.check_target(connection.secrets())

    def summary(self, connection: Server) -> str:
        return connection.command or connection.url or ""

    def view(self, entry: SavedConnection[Server]) -> ConnectionView:
        own = {
            "enabled": entry.enabled,
            "transport": "stdio" if entry.saved.get("command") else "http",
            "secrets": [*map(_secret_view, entry.connection.variables if entry.connection else ())],
        }
        return cast(ConnectionView, {**super().view(entry), **own})

    def panels(self, name: str | None) -> Iterable[Panel]:
        server = self.entry(name).connection if name else None
        for secret in map(_secret_view, server.variables if server else ()):
            given = {"variable": secret["variable"]}
            buttons = [Button("Save secret", "set_secret", given)]
            if secret["source"] in ("keyring", "file"):
                question = f"Remove {secret['variable']} from this machine?"
                buttons.append(Button("Remove secret", "delete_secret", given, question))
            yield Panel(_kept(secret), buttons)

    async def try_out(self, connection: Server) -> list[McpToolView]:
        pool = Pool()
        try:
            return [
                McpToolView(
                    name=tool_name(connection.name, tool.name),
                    description=tool.description or "",
                    needs_approval=not is_read_only(tool),
                )
                for tool in await pool.tools(connection)
            ]
        finally:
            await pool.close()

    @classmethod
    def tried(cls, result: list[McpToolView]) -> Iterable[str]:
        yield f"Connected. It offers {len(result)} tool{'s' * (len(result) != 1)}."
        for tool in result:
            calls = "needs approval" if tool["needs_approval"] else "read-only"
            yield f"{tool['name']} ({calls}) {tool['description'].strip()}".partition("\n")[0]

    async def change(self, name: str, patch: Saved) -> ConnectionView:
        """`patch` is merged in, and null removes a key. Only an invalid one can be renamed."""
        await self.api.refresh()
        entry, new = self.entry(name), str(patch.get("name") or "").strip()
        if new and entry.connection is None and not self.find(new):
            servers = _by_name(self.api.vault_settings.options.mcp_servers)
            servers[entry.name] = servers[entry.name] | {"name": new}
            await self.api.change_settings({"mcpServers": [*servers.values()]})
            await asyncio.to_thread(self.api.store.consents.set, {f"mcp:{key_of(new)}": None})
            name = new
        return await super().change(name, patch)

    @action(says='"{name}" is on.')
    async def on(self, name: str) -> ConnectionView:
        """Switch a server on."""
        return await self.change(name, {"enabled": True})

    @action(says='"{name}" is off.')
    async def off(self, name: str) -> ConnectionView:
        """Switch a server off."""
        return await self.change(name, {"enabled": False})

    @action("GET /mcp-secrets/{variable}", None)
    async def secret(self, variable: str) -> SecretView:
        """Where the secret that `${variable}` stands for is kept."""
        return await asyncio.to_thread(_secret_view, variable)

    @action("PUT /mcp-secrets/{variable}", "secret", _kept)
    async def set_secret(
        self, variable: str, secret: Annotated[str, Input("Secret", secret=True)]
    ) -> SecretView:
        """Save the secret that a ${VARIABLE} stands for, typed or piped in."""
        if not VARIABLE.fullmatch(f"${{{variable}}}"):
            raise Invalid(
                f'"{variable}" is not the name of a variable, such as GITHUB_TOKEN.',
                {"variable": "is letters, digits and _"},
            )
        await asyncio.to_thread(save_secret, secret_account(variable), secret)
        return await self.secret(variable)

    @action("DELETE /mcp-secrets/{variable}", "secret --delete", "{variable} is removed.", 204)
    async def delete_secret(self, variable: str) -> None:
        """Remove it instead."""
        if not await asyncio.to_thread(delete_secret, secret_account(variable)):
            raise NotFound(f"No secret {variable} is saved.")
