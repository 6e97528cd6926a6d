"""The official MCP client drives the vault's server, over both transports."""

import asyncio
import json
import os
import re
import subprocess
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.mcp import on_http
from tests.support.model import Hold
from tests.support.processes import COMMAND, start, until
from vault_runner.web.mcp.endpoint import McpEndpoint

READING = {"list_notes", "read_note", "search_notes", "get_memory"}
READING |= {"list_agents", "list_jobs", "list_runs", "get_run"}


@pytest.fixture(autouse=True)
def furnished(vault):
    vault.write("Inbox/Café.md", "Ring the printer ☎\n")
    vault.write("AI/Curtis Memory.md", "- Likes tea\n")
    vault.configure(agents=[{"name": "Open", "remote": True}, {"name": "Shut"}])
    vault.add_job(schedule={"kind": "manual"})


@pytest.fixture
async def url(host, vault):
    vault.configure(serveMcp={"http": True})
    async with McpEndpoint(host) as endpoint:

        async def app(scope, receive, send):
            if scope["type"] == "http":
                await endpoint(scope, receive, send)

        async with on_http(app) as address:
            yield address


async def ask(client, tool, /, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


async def use_every_tool(client, vault, model):
    async def as_json(tool, /, **arguments):
        return json.loads(await ask(client, tool, **arguments))

    tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools} == READING | {"run_agent"}
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READING
    assert await as_json("list_notes", offset=1) == {"total": 2, "paths": ["Inbox/Café.md"]}
    assert await ask(client, "read_note", path="Inbox/Café.md") == "Ring the printer ☎\n"
    assert (await as_json("search_notes", query="printer"))[0]["path"] == "Inbox/Café.md"
    assert await as_json("get_memory") == ["Likes tea"]
    assert [agent["remote"] for agent in await as_json("list_agents")] == [True, False]
    assert [job["id"] for job in await as_json("list_jobs")] == ["brief"]

    refusal = await ask(client, "run_agent", fails=True, name="Shut", task="Tidy.")
    assert "Remote invocation off" in refusal
    assert model.requests == []
    model.script("Tidied.")
    assert await ask(client, "run_agent", name="Open", task="Tidy.") == "Tidied."
    [run] = await as_json("list_runs", status="ok")
    assert (await as_json("get_run", id=run["id"]))["answer"] == "Tidied."
    assert "Tidied." in vault.read(run["note"])

    assert "no tool" in await ask(client, "write_note", fails=True, path="New.md", content="Hi")
    vault.configure(serveMcp={"http": True, "writes": True})
    assert "write_note" in {tool.name for tool in (await client.list_tools()).tools}
    await ask(client, "write_note", path="New.md", content="Hi\n")
    assert vault.read("New.md") == "Hi\n"


async def test_over_stdio_with_nothing_but_protocol_on_standard_output(vault, model):
    arguments = [*COMMAND[1:], "mcp", "--vault", str(vault.root)]
    command = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    stray = []

    async def keep(message):
        stray.append(message)

    async with Client(command, message_handler=keep) as client:
        await use_every_tool(client, vault, model)
    assert stray == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_the_stdio_server_ends_on_a_signal_while_its_input_is_open(vault):
    with start(vault, "mcp", stdin=subprocess.PIPE) as process:
        try:
            print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == 1
            process.terminate()
            assert process.wait(30) == 130
        finally:
            process.kill()


@asynccontextmanager
async def serving(vault):
    with start(vault, "serve", "--port", "0") as process:
        try:
            while not (found := re.search(r"http://[\d.:]+", line := process.stdout.readline())):
                assert line, "the host did not start"
            yield f"{found[0]}/mcp"
            process.terminate()
            assert "Traceback" not in process.communicate(timeout=30)[0]
        finally:
            process.kill()


async def test_over_http_behind_the_token_and_the_guards(vault, model, monkeypatch):
    monkeypatch.setenv("VAULT_RUNNER_TOKEN", token := "a-token-that-is-long-enough-to-be-taken")
    signed_in = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
    async with serving(vault) as url, signed_in as http:

        async def status(**headers):
            return (await http.post(url, json={}, headers=headers)).status_code

        assert await status() == 404
        vault.configure(serveMcp={"http": True})
        assert await status(Authorization="Bearer wrong") == 401
        assert await status(Origin="http://elsewhere.invalid") == 403
        async with Client(streamable_http_client(url, http_client=http)) as client:
            await use_every_tool(client, vault, model)
        vault.configure(serveMcp={"http": False})
        assert await status() == 404


async def test_a_client_of_the_handshake_era_is_served(url, vault, model):
    async with Client(url, mode="legacy") as client:
        await use_every_tool(client, vault, model)


async def test_a_third_agent_is_refused_even_when_a_client_has_gone(url, host, model):
    holds = Hold(), Hold()
    model.script(*holds)
    async with Client(url) as client:
        running = []
        for hold in holds:
            running.append(asyncio.create_task(ask(client, "run_agent", name="Open", task="Go.")))
            await until(hold.reached.is_set)
        running[0].cancel()
        assert "2 agents" in await ask(client, "run_agent", fails=True, name="Open", task="Go.")
        holds[1].release()
        assert await running[1] == "Done."
        assert await ask(client, "run_agent", name="Open", task="Go.") == "Done."
        holds[0].release()
    await host.runtime.idle()
    assert [run["status"] for run in await host.runs.history()] == ["ok"] * 3


async def test_a_write_is_a_change_set(url, host, vault):
    vault.configure(serveMcp={"http": True, "writes": True})
    before = vault.read("Inbox/Café.md")
    async with Client(url) as client:
        await ask(client, "write_note", path="Inbox/Café.md", content="More.", append=True)
        assert "More." in vault.read("Inbox/Café.md")
        await host.runs.undo((await host.runs.history())[0]["id"])
        for path in ("Inbox/Café.md", "../Outside.md", ".obsidian/x.md", "AI/Scheduled/x.md"):
            await ask(client, "write_note", fails=True, path=path, content="Mine.")
        assert vault.read("Inbox/Café.md") == before

        memory = "AI/Curtis Memory.md"
        assert "approves" in await ask(
            client, "write_note", path=memory, content="- x", append=True
        )
        assert vault.read(memory) == "- Likes tea\n"
        assert len(await host.approvals.list()) == 1


async def test_bad_arguments_are_tool_errors(url, vault):
    (vault.root.parent / "Outside.md").write_text("Private.")
    async with Client(url) as client:
        assert "path: is needed" in await ask(client, "read_note", fails=True)
        assert "limit" in await ask(client, "search_notes", fails=True, query="a", limit=0)
        assert "no folder" in await ask(client, "list_notes", fails=True, folder="Nowhere")
        for path in ("../Outside.md", ".obsidian/plugins/vault-runner/data.json"):
            await ask(client, "read_note", fails=True, path=path)
