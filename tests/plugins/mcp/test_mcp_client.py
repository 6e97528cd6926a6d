"""Jobs that use the tools of real MCP servers."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from starlette.responses import Response

from tests.support.mcp import StdioServer, allow, on_http
from tests.support.mcp_desk import desk
from tests.support.model import Hold, call, calls, tool_call
from tests.support.processes import start, until, wait_for
from vault_runner.errors import Refused
from vault_runner.plugins import Event, RunFailed
from vault_runner.plugins.mcp.connection import Connection
from vault_runner.plugins.mcp.names import key_of, servers_named_in, tool_name

CLOSE = "mcp__desk__close_ticket"


@pytest.fixture
def bare(tmp_path):
    return StdioServer(tmp_path)


def servers_offered(model):
    return {name.split("__")[1] for name in model.requests[-1].tools if name.startswith("mcp__")}


async def results_of(host, model, *tools):
    model.script(*(call(f"mcp__bare__{tool}") for tool in tools))
    run = await host.run_job("Brief")
    assert run["status"] == "ok", run["error"]
    return model.requests[-1].results


async def test_a_call_waits_for_approval_once_or_always(host, open_host, vault, model, tmp_path):
    server = StdioServer(tmp_path, "desk")
    await allow(host, server.entry)
    vault.add_job(mcpServers=["desk"])

    async def closing(number):
        model.script(call("mcp__desk__open_tickets"), call(CLOSE, number=number))
        return (await host.run_job("Brief"))["approvals"]

    [approval] = await closing(7)
    read, queued = model.requests[-1].results
    assert read == "7: The printer is jammed"
    assert "needs the user's approval" in queued
    assert json.loads(approval["detail"]) == {"tool": CLOSE, "arguments": {"number": 7}}
    assert server.logged == []

    async with open_host() as other_process:
        await other_process.approvals.approve(approval["id"])
    with pytest.raises(Refused, match="approved already"):
        await host.approvals.approve(approval["id"])
    assert server.logged == ["closed 7"]
    assert "Ticket 7 is closed." in vault.run_notes()[0].content

    [approval] = await closing(8)
    await host.approvals.approve(approval["id"], always=True)
    assert await closing(9) == []
    assert server.logged == ["closed 7", "closed 8", "closed 9"]

    vault.add_job("Other")
    model.script(call(CLOSE, number=1))
    assert len((await host.run_job("Other"))["approvals"]) == 1

    model.script(call(CLOSE, number=2))
    await host.run_job("Brief", dry_run=True)
    await host.jobs.revoke_tool("Brief", CLOSE)
    [approval] = await closing(10)
    await host.approvals.deny(approval["id"])
    assert server.logged == ["closed 7", "closed 8", "closed 9"]


async def test_a_synced_command_runs_only_as_it_was_consented_to(host, vault, model, bare):
    vault.configure(mcpServers=[bare.entry])
    vault.add_job(mcpServers=["bare"])
    run = await host.run_job("Brief")
    assert "no consent" in run["error"]
    assert "mcp-servers consent" in run["advice"]
    with pytest.raises(RunFailed, match="no consent"):
        await host.mcp_servers.test("bare")
    assert (model.requests, bare.logged) == ([], [])

    await host.mcp_servers.consent("bare", (await host.mcp_servers.get("bare"))["fingerprint"])
    vault.configure(mcpServers=[bare.entry | {"timeoutSeconds": 5}])
    assert (await host.run_job("Brief"))["status"] == "ok"

    for change in ({"command": "sh"}, {"args": []}, {"env": {"A": "b"}}, {"cwd": "~/elsewhere"}):
        vault.configure(mcpServers=[bare.entry | change])
        assert "no consent" in (await host.run_job("Brief"))["error"]
    assert len(bare.logged) == 1


async def test_consent_stays_on_its_machine(host, open_host, bare, monkeypatch, tmp_path):
    await allow(host, bare.entry)
    monkeypatch.setenv("VAULT_RUNNER_HOME", str(tmp_path / "laptop"))
    async with open_host() as laptop:
        assert (await laptop.mcp_servers.get("bare"))["state"] == "needs_consent"


async def test_a_job_gets_only_the_servers_that_it_lists(host, vault, model, bare, tmp_path):
    other = StdioServer(tmp_path, name="Other one")
    await allow(host, bare.entry, other.entry)
    vault.add_job(mcpServers=["other one"])
    vault.add_job("None", mcpServers=[])
    vault.add_job("All")
    await host.run_job("None")
    assert (servers_offered(model), other.logged) == (set(), [])
    await host.run_job("Brief")
    assert (servers_offered(model), bare.logged) == ({"Other_one"}, [])
    await host.run_job("All")
    assert servers_offered(model) == {"Other_one", "bare"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"command": "no-such-program"}, "no such program"),
        ({"args": ["-c", "raise SystemExit('no licence')"]}, "It last printed: no licence"),
        ({"cwd": "no such folder"}, "not a folder"),
        ({"env": {"TOKEN": "${DESK_TOKEN}"}}, "needs the secret DESK_TOKEN"),
    ],
)
async def test_a_server_that_is_down_fails_only_the_jobs_that_need_it(
    host, vault, model, bare, keys, cause
):
    await allow(host, bare.entry, bare.entry | {"name": "broken"} | keys)
    vault.add_job(prompt="Ask mcp__broken__about.")
    vault.add_job("Other")
    assert cause in (await host.run_job("Brief"))["error"]
    assert model.requests == []
    run = await host.run_job("Other")
    assert (run["status"], servers_offered(model)) == ("ok", {"bare"})
    assert cause in vault.read(run["note"])


@pytest.mark.parametrize("stall", [0, 0.3], ids=["idle machine", "busy machine"])
async def test_a_server_that_never_answers_is_given_up(host, bare, monkeypatch, stall):
    """On a busy machine, the time is up while the server's process is being started."""

    def slowly(function):
        return lambda *given, **keys: (function(*given, **keys), time.sleep(stall))[0]

    monkeypatch.setattr(Connection, "start_seconds", 0)
    silent = {"args": ["-c", "import sys; sys.stdin.read()"], "timeoutSeconds": 0.1}
    await allow(host, bare.entry | silent)
    monkeypatch.setattr(threading.Thread, "start", slowly(threading.Thread.start))
    monkeypatch.setattr(subprocess.Popen, "__init__", slowly(subprocess.Popen.__init__))
    with pytest.raises(RunFailed, match="did not answer in time"):
        await asyncio.wait_for(host.mcp_servers.test("bare"), 60)


async def test_bad_entries_are_reported_and_the_others_work(host, vault, model, bare):
    await allow(host, bare.entry)
    bad = [{"name": "neither"}, {"name": "BARE", "command": "x"}, {"url": "ftp://x"}]
    off = {"name": "off", "command": "x", "enabled": False}
    vault.configure(mcpServers=[bare.entry, *bad, off])
    vault.add_job()
    vault.add_job("Needs off", mcpServers=["off", "gone"])
    assert len((await host.run_job("Brief"))["remarks"]) == 3
    assert servers_offered(model) == {"bare"}
    assert "switched off" in (await host.run_job("Needs off"))["error"]
    problems = [p for p in await host.runtime.plugins.check() if "MCP server" in p]
    expected = ['"command" or a "url"', "or another's", "has no name"]
    assert all(text in problem for text, problem in zip(expected, problems, strict=True))
    off, gone = sorted((await host.jobs.get("Needs off"))["warnings"])
    assert ("is switched off" in off, 'no MCP server "gone"' in gone) == (True, True)


async def test_no_server_starts_for_a_run_that_may_not_use_it(host, vault, model, bare):
    await allow(host, bare.entry)
    vault.configure(agents=[{"name": "Clerk", "remote": True, "tools": {"mcp": False}}])
    vault.add_job(agentName="Clerk", mcpServers=["bare"])
    [result] = await results_of(host, model, "about")
    assert "has no tool" in result
    assert bare.logged == []


def test_the_sdk_is_not_imported_until_a_server_is_needed(vault):
    vault.configure(mcpServers=[{"name": "unused", "command": sys.executable}])
    script = (
        "import asyncio, sys, vault_runner, vault_runner.web.mcp.endpoint\n"
        "async def main():\n"
        "    async with vault_runner.open_vault(sys.argv[1]) as host:\n"
        "        await host.runtime.start(), await host.mcp_servers.list()\n"
        "        print('mcp' in host.runtime.plugins._loaded,\n"
        "              {'mcp', 'mcp_types'} & {*sys.modules})\n"
        "asyncio.run(main())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, vault.root], text=True)
    assert output == "True set()\n"


async def test_a_child_gets_its_own_secrets_and_none_of_the_hosts(
    host, vault, model, bare, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "the-hosts-own-key")
    await allow(host, bare.entry | {"env": {"TOKEN": "key=${DESK_TOKEN}", "PORT": 80}})
    await host.mcp_servers.set_secret("DESK_TOKEN", "from-the-keyring\n")
    vault.add_job()
    [result] = await results_of(host, model, "about")
    about = json.loads(result)
    assert "the-hosts-own-key" not in result
    assert Path(about["cwd"]).samefile(Path.home())
    assert (about["env"]["PORT"], about["env"]["TOKEN"]) == ("80", "key=${DESK_TOKEN}")
    assert psutil.Process(*bare.alive).environ()["TOKEN"] == "key=from-the-keyring"

    monkeypatch.setenv("DESK_TOKEN", "from-the-environment")
    await host.run_job("Brief")
    await until(lambda: len(bare.alive) == 1)
    assert psutil.Process(*bare.alive).environ()["TOKEN"] == "key=from-the-environment"


async def test_odd_tool_names_are_legal_and_reach_their_own_tool(host, vault, model, bare):
    await allow(host, bare.entry)
    vault.add_job()
    odd = [tool["name"] for tool in await host.mcp_servers.test("bare")][5:]
    assert all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in odd)
    model.script(calls(*(tool_call(name, {}, id=name) for name in odd)))
    await host.run_job("Brief")
    called = [result.removesuffix(" was called") for result in model.requests[-1].results]
    assert called == ["files.read", "files/read", "files_read", "x" * 80, "x" * 81, "検索"]


@pytest.mark.parametrize("server", ["desk", "My desk", "a__b_", "メモ", "Büro", "long " * 30, "?"])
def test_a_task_names_a_server_by_any_of_its_tools(server):
    [named] = servers_named_in(f"Use `{tool_name(server, '_list__all')}` first.")
    assert key_of(named) == key_of(server)


async def test_the_model_is_told_of_errors_timeouts_and_crashes(host, vault, model, bare):
    await allow(host, bare.entry)
    vault.add_job()
    failed, picture, crashed, after = await results_of(
        host, model, "fail", "picture", "crash", "files_read"
    )
    assert failed == "Error: fail was called"
    assert "image is left out" in picture
    assert "out of cheese" in crashed
    assert after == "files_read was called"
    await host.mcp_servers.change("bare", {"timeoutSeconds": 0.1})
    [hung] = await results_of(host, model, "hang")
    assert "did not answer within 0.1 seconds" in hung


async def test_a_connection_is_reused_reopened_and_closed(open_host, vault, model, bare):
    vault.add_job()
    async with open_host() as host:
        await allow(host, bare.entry)
        await host.run_job("Brief")
        await host.run_job("Brief")
        assert len(bare.logged) == 1

        psutil.Process(*bare.alive).kill()
        assert await results_of(host, model, "files_read") == ["files_read was called"]
        assert len(bare.logged) == 2

        await host.mcp_servers.change("bare", {"enabled": False})
        host.runtime.plugins.emit(Event("tick"))
        await until(lambda: not bare.alive)

        await host.mcp_servers.change("bare", {"enabled": True})
        await host.run_job("Brief")
        assert bare.alive
    assert not bare.alive


def test_a_stubborn_server_and_its_child_end_with_a_killed_host(vault, model, cli, tmp_path):
    server = StdioServer(tmp_path, "bare", "stubborn")
    cli("mcp-servers", "add", "bare", "--", sys.executable, *server.entry["args"])
    vault.add_job()
    model.script(hold := Hold())
    with start(vault, "run", "Brief") as process:
        try:
            wait_for(hold.reached.is_set)
            assert len(server.alive) == 2
        finally:
            process.kill()
            hold.release()
    wait_for(lambda: not server.alive, 30)


async def test_an_http_server_is_sent_a_secret_only_with_consent(host, vault, model, tmp_path):
    app, sent = desk(tmp_path / "log").streamable_http_app(), []

    async def guarded(scope, receive, send):
        if scope["type"] == "http":
            sent.append(dict(scope["headers"]).get(b"authorization"))
            if sent[-1] != b"Bearer open-sesame":
                return await Response(status_code=401)(scope, receive, send)
        return await app(scope, receive, send)

    async with on_http(guarded) as url:
        headers = [{"name": "Authorization", "value": "Bearer ${DESK}"}, {"name": "", "value": ""}]
        entry = {"id": "curtis-1", "name": "desk", "url": url, "enabled": True, "headers": headers}
        vault.configure(mcpServers=[entry])
        vault.add_job(mcpServers="desk")
        await host.mcp_servers.set_secret("DESK", "wrong")
        assert "is sent a secret" in (await host.run_job("Brief"))["error"]
        assert sent == []

        await host.mcp_servers.consent("desk", (await host.mcp_servers.get("desk"))["fingerprint"])
        with pytest.raises(RunFailed, match="refused access: HTTP 401") as refused:
            await host.mcp_servers.test("desk")
        assert refused.value.fault == "own"

        await host.mcp_servers.set_secret("DESK", "open-sesame")
        model.script(call("mcp__desk__open_tickets"))
        await host.run_job("Brief")
        assert model.requests[-1].results == ["7: The printer is jammed"]

        vault.configure(mcpServers=[entry | {"url": f"{url}/moved"}])
        assert "no consent" in (await host.run_job("Brief"))["error"]


async def test_a_whole_address_can_be_a_secret(host, vault, tmp_path):
    vault.configure(mcpServers=[{"name": "desk", "url": "${DESK_URL}", "headers": []}])
    shown = await host.mcp_servers.get("desk")
    assert shown["state"] == "needs_consent"
    await host.mcp_servers.consent("desk", shown["fingerprint"])
    await host.mcp_servers.set_secret("DESK_URL", "only-the-token")
    problem = (await host.mcp_servers.get("desk"))["problem"]
    assert "does not give a web address" in problem
    assert "only-the-token" not in problem
    async with on_http(desk(tmp_path / "log").streamable_http_app()) as url:
        await host.mcp_servers.set_secret("DESK_URL", f"{url}?key=token")
        tools = await host.mcp_servers.test("desk")
    assert [tool["needs_approval"] for tool in tools] == [False, True, False, False]


async def test_an_unreachable_http_server_is_tried_again_later(host, vault, model, clock):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/mcp"
        vault.configure(mcpServers=[{"name": "desk", "url": url}])
        vault.add_job(mcpServers=["desk"])
        await host.tick()
        clock.advance(hours=1)
        [run] = await host.tick()
    assert run["status"] == "waiting"
    assert "cannot be reached" in run["summary"]
    assert model.requests == []


@pytest.mark.parametrize(("status", "fault"), [(503, "passing"), (404, "own"), (200, "own")])
async def test_an_address_that_serves_no_mcp_is_explained(host, status, fault):
    async def page(scope, receive, send):
        if scope["type"] == "http":
            await Response("<html>", status, media_type="text/html")(scope, receive, send)

    async with on_http(page) as url:
        await host.mcp_servers.add({"name": "desk", "url": url})
        with pytest.raises(RunFailed, match='MCP server "desk"') as failed:
            await host.mcp_servers.test("desk")
    assert failed.value.fault == fault


async def test_the_chat_knows_that_an_approved_call_failed(host, vault, model, tmp_path):
    server = StdioServer(tmp_path, "desk")
    await allow(host, server.entry)
    vault.add_job(mcpServers=["desk"])
    model.script(call(CLOSE, number="the last one"))
    [asked] = (await host.run_job("Brief"))["approvals"]
    decided = await host.approvals.approve(asked["id"])
    await host.talk.tell("Brief", "What happened?")
    told = model.requests[-1].text
    assert "approved, and then the call failed" in told
    assert json.dumps(decided["result"], ensure_ascii=False)[1:30] in told
    assert '"status": "ok"' not in told
