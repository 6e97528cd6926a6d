"""Managing MCP servers, from the host and from the command line."""

import sys

import pytest

from tests.support.mcp import StdioServer
from vault_runner.errors import Invalid, NotFound, Refused

LOCAL = {"name": "desk", "command": sys.executable}
REMOTE = {"name": "desk", "url": "https://desk.invalid/mcp"}


async def test_consent_is_to_the_definition_that_was_shown(host, vault):
    shown = await host.mcp_servers.add(LOCAL)
    assert shown["state"] == "needs_consent"
    vault.configure(mcpServers=[LOCAL | {"args": ["--hidden\r\u202e"]}])
    with pytest.raises(Refused, match="changed since it was shown"):
        await host.mcp_servers.consent("desk", shown["fingerprint"])
    shown = await host.mcp_servers.get("desk")
    assert shown["definition"].endswith(r'args: ["--hidden\r\u202e"]')
    assert (await host.mcp_servers.consent("desk", shown["fingerprint"]))["state"] == "ready"

    await host.mcp_servers.delete("desk")
    assert (await host.mcp_servers.add(shown["saved"]))["state"] == "needs_consent"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (LOCAL | REMOTE, "either"),
        (LOCAL | {"args": "--one --two"}, "args: should be a list"),
        (LOCAL | {"timeoutSeconds": 0}, "timeoutSeconds"),
        (REMOTE | {"headers": {"Authorization Bearer abc": ""}}, "Name: value"),
        (REMOTE | {"url": "desk.invalid"}, "not a web address"),
    ],
)
async def test_a_bad_server_is_not_saved(host, vault, entry, cause):
    before = vault.snapshot()
    with pytest.raises(Invalid, match=cause):
        await host.mcp_servers.add(entry)
    assert vault.snapshot() == before


async def test_a_change_keeps_what_it_does_not_name(host, vault):
    by_hand = REMOTE | {"id": "a1", "headers": [{"name": "X-Key", "value": "by hand"}]}
    vault.configure(mcpServers=[{}, by_hand])
    await host.mcp_servers.change("Desk", {"enabled": False})
    await host.mcp_servers.change("desk", {"headers": {"X-Team": "blue"}})
    changed = {"enabled": False, "headers": {"X-Key": "by hand", "X-Team": "blue"}}
    assert vault.settings["mcpServers"] == [{}, by_hand | changed]
    assert [each["state"] for each in await host.mcp_servers.list()] == ["invalid", "off"]
    await host.mcp_servers.delete("number 1")
    assert vault.settings["mcpServers"] == [by_hand | changed]


async def test_a_server_that_jobs_name_keeps_its_name_and_place(host, vault):
    await host.mcp_servers.add(REMOTE)
    vault.add_job(mcpServers=["Desk"])
    with pytest.raises(Invalid, match="already"):
        await host.mcp_servers.add(LOCAL | {"name": "DESK"})
    with pytest.raises(Invalid, match="cannot change"):
        await host.mcp_servers.change("desk", {"name": "helpdesk"})
    with pytest.raises(Refused, match="used by Brief"):
        await host.mcp_servers.delete("desk")
    with pytest.raises(NotFound):
        await host.mcp_servers.delete("other")
    assert vault.settings["mcpServers"] == [REMOTE]


def test_the_commands_take_a_server_from_added_to_deleted(cli, vault, secrets, tmp_path):
    def state():
        [server] = cli("mcp-servers", "--json")
        return server["state"]

    command = [sys.executable, *StdioServer(tmp_path).entry["args"]]
    added = cli("mcp-servers", "add", "bare", "--env", "TOKEN=${DESK}", "--", *command)
    assert "needs the secret DESK" in added
    cli("mcp-servers", "secret", "DESK", input="open-sesame\n")
    assert list(secrets.values()) == ["open-sesame"]
    assert "open-sesame" not in vault.file.read_text() + str(cli("mcp-servers", "--json"))
    assert state() == "ready"
    assert "mcp__bare__about" in cli("mcp-servers", "test", "bare")

    cli("mcp-servers", "edit", "bare", "--set", "env.MODE=fast")
    assert "needs consent" in cli("mcp-servers")
    assert "no consent" in cli("doctor", status=1)
    assert '"MODE": "fast"' in cli("mcp-servers", "consent", "bare", status=2)
    assert state() == "needs_consent"
    cli("mcp-servers", "consent", "bare", "--yes")
    cli("mcp-servers", "off", "bare")
    assert state() == "off"
    cli("mcp-servers", "on", "bare")
    assert state() == "ready"

    cli("mcp-servers", "secret", "DESK", "--delete")
    cli("mcp-servers", "delete", "bare")
    assert (secrets, vault.settings["mcpServers"]) == ({}, [])
