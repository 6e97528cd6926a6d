"""The tools of other programs, over the Model Context Protocol: which servers a run gets."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from vault_runner.plugins import (
    Event,
    Plugin,
    PluginApi,
    Rows,
    RunFailed,
    RunHandle,
    Tool,
    ToolContext,
)
from vault_runner.plugins.json_rows import json_in
from vault_runner.plugins.mcp.names import key_of, servers_named_in, tool_name, tools_named_in
from vault_runner.plugins.mcp.pool import Pool, is_read_only
from vault_runner.plugins.mcp.server import LONGEST_CALL_SECONDS
from vault_runner.plugins.mcp.servers import McpServers

if TYPE_CHECKING:
    import mcp_types as types


def _missing_tools(run: RunHandle, offered: list[str]) -> Iterator[str]:
    """A sentence for each MCP tool that the task or the job's `tools` names, and no server has."""
    known = {name.casefold() for name in offered}
    for name in tools_named_in(" ".join([run.task, *((run.job and run.job.tools) or ())])):
        if name.casefold() in known:
            continue
        prefix = f"mcp__{servers_named_in(name)[0]}__".casefold()
        own = {each[len(prefix) :]: each for each in offered if each.casefold().startswith(prefix)}
        if not own:
            yield f"The job names {name}, but no tool of that server was on offer to this run."
            continue
        close = get_close_matches(name[len(prefix) :], own, 1, 0.5)
        hint = f" Did you mean {own[close[0]]}?" if close else ""
        yield f"The job names {name}, but that server has no such tool.{hint}"


class McpClient(Plugin):
    connections = (McpServers,)
    call_seconds = 3 * LONGEST_CALL_SECONDS  # each server's own limit comes first

    async def load(self, api: PluginApi) -> None:
        self._servers = McpServers(api)
        self._pool = Pool()
        api.add_tool_source(self._tools_for)
        api.on("tick", self._close_dropped)

    async def unload(self) -> None:
        await self._pool.close()

    async def _close_dropped(self, _: Event | None = None) -> None:
        entries = self._servers.entries
        self._pool.keep_only(
            [each.connection for each in entries if each.connection and each.enabled]
        )

    async def _tools_for(self, run: RunHandle) -> list[Tool]:
        await self._close_dropped()
        listed = run.job.mcp_servers if run.job else None
        needed = {key_of(n): n for n in (servers_named_in(run.task) if listed is None else listed)}
        if not run.allows("mcp"):
            if needed:
                run.remark("MCP tools are switched off for this agent, so it was offered none.")
            return []
        others = {
            key_of(entry.name): entry.name
            for entry in self._servers.entries
            if listed is None and entry.enabled and key_of(entry.name) not in needed
        }
        for name in needed.values():
            self._servers.usable(name)  # start none for a run that cannot go ahead
        offered = needed | others
        found = await asyncio.gather(*map(self._tools_of, offered.values()), return_exceptions=True)
        tools: list[Tool] = []
        for key, result in zip(offered, found, strict=True):
            if isinstance(result, list):
                tools += result
            elif isinstance(result, RunFailed) and key in others:
                run.remark(f"The run went without a server's tools. {result}")
            else:
                raise result
        for remark in _missing_tools(run, [tool.name for tool in tools]):
            run.remark(remark)
        return tools

    async def _tools_of(self, name: str) -> list[Tool]:
        server = self._servers.usable(name)
        return [self._tool(server.name, tool) for tool in await self._pool.tools(server)]

    def _tool(self, server: str, tool: types.Tool) -> Tool:
        async def call(arguments: dict[str, Any], context: ToolContext) -> Rows:
            """For a step, JSON gives rows. `rows` is ours, unless the tool has one of its own."""
            sent, is_step = dict(arguments), context.is_step
            is_ours = is_step and "rows" not in tool.input_schema.get("properties", {})
            nested = str(sent.pop("rows", "")) if is_ours else ""
            text = await self._pool.call(self._servers.usable(server), tool.name, sent, is_step)
            if not is_step:
                return Rows.of_text(text)
            subject = f"What {tool.name} returned"
            if (data := await asyncio.to_thread(json_in, text, subject, bool(nested))) is None:
                return Rows.of_text(text)
            return Rows.of_json(data, nested if isinstance(data, dict) else "")

        return Tool(
            tool_name(server, tool.name),
            tool.description or tool.title or tool.name,
            {"properties": {}} | tool.input_schema,  # OpenAI refuses an object with none
            call,
            "mcp",
            "read" if is_read_only(tool) else "approval",
        )
