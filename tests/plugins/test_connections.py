"""What every kind of connection gets from the host."""

import json

import pytest

from tests.support.mcp import StdioServer, allow
from tests.support.receivers import Webhook
from tests.support.site import Site
from vault_runner.errors import Invalid, Refused, VaultRunnerError

NO_EVENTS = "BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n"
OF_0_2 = {
    "projects": {"code": "/srv/code"},
    "mcpServers": [
        {"name": "Git Tools", "command": "git-mcp", "args": ["é"], "env": {"B": "1", "A": "${T}"}},
        {"name": "desk", "url": "https://desk.invalid/mcp", "headers": {"X-Key": "${DESK}"}},
        {"name": "refused", "command": "other"},
    ],
    "plugins": {
        "notifications": {
            "channels": {"team": {"urlEnv": "TEAM", "keyringId": "a1"}, "me": {"keyringId": "b2"}}
        },
        "calendars": {"calendars": {"Work": {"urlEnv": "WORK"}, "Home": {"keyringId": "c3"}}},
        "web": {"allowedHosts": ["Example.org"]},
    },
}
# As version 0.2 wrote them for those settings.
ALLOWED_IN_0_2 = {
    "project:code": "c1333353b789fd08d1d8ae5a714c305c73d01913f8293b1a3c7f599fd4f73cda",
    "channel:team": "fd1d7df6d84fa4e93e19ed42efd4b03c01fcaad39af9b750abc9f7e431fb4984",
    "calendar:Work": "781fe26c34e97c677c1fb962d333ea687e545bdf7d2cc6e9f2a1d639a5752d4d",
    "mcp:git_tools": "e104c72ae29aa481f6c03b518196d06c42c1887f129ae7d78731d6af06507190",
    "mcp:desk": "1dc05c41ec177e85fb416d9dc5dce4b913569bfa1a0efadfa16a5a47022dfb6f",
}


@pytest.fixture
def hook():
    with Webhook() as made:
        yield made


@pytest.fixture
def site():
    yield (made := Site())
    made.close()


async def test_what_had_consent_in_0_2_keeps_it_and_nothing_gains_it(vault, open_host):
    vault.sync(**OF_0_2)
    open_host().paths.consent.write_text(json.dumps({"version": 1, "allowed": ALLOWED_IN_0_2}))
    async with open_host() as host:
        allowed = {each["id"]: each["allowed"] for each in await host.consent.list()}
    assert allowed.keys() >= {*ALLOWED_IN_0_2, "channel:me", "calendar:Home", "web:example.org"}
    assert [id for id in allowed if not allowed[id]] == ["mcp:refused"]


async def test_what_is_typed_is_tested_and_not_saved(host, vault, hook, site, secrets, tmp_path):
    await host.channels.save("phone", hook.url)
    await host.calendars.save("Work", site.put("/work.ics", NO_EVENTS))
    await allow(host, StdioServer(tmp_path).entry)
    before, missing = (vault.snapshot(), dict(secrets)), site.put("/gone", status=404)
    for kind, name, typed, cause in [
        (host.channels, "phone", {"url": missing}, "did not reach"),
        (host.calendars, "Work", {"url": missing}, "404"),
        (host.mcp_servers, "bare", {"command": "no-such-program"}, "no such program"),
    ]:
        with pytest.raises(VaultRunnerError, match=cause):
            await kind.test(name, typed)
    assert (hook.posts, site.asked) == ([], ["/gone"])
    await host.channels.test("not saved yet", {"url": hook.url})
    await host.channels.test("phone", {"default": True})
    assert (len(hook.posts), (vault.snapshot(), secrets)) == (2, before)


async def test_a_test_sends_no_saved_secret_to_a_new_address(host, site):
    desk = {"name": "desk", "url": "http://127.0.0.1:9/mcp", "headers": {"X-Key": "hush"}}
    await allow(host, desk)
    with pytest.raises(Refused, match="saved secret to a new address"):
        await host.mcp_servers.test("desk", {"url": site.put("/mcp")})
    assert site.headers == []


async def test_typing_one_part_gives_no_consent_to_the_rest(host, vault, tmp_path):
    server = StdioServer(tmp_path)
    channels = {"channels": {"phone": {"urlEnv": "SOME_TOKEN"}}}
    vault.sync(mcpServers=[server.entry], plugins={"notifications": channels})
    with pytest.raises(Invalid, match="no consent"):
        await host.mcp_servers.test("bare", {"timeoutSeconds": 5})
    assert server.logged == []
    assert (await host.channels.default("phone"))["state"] == "needs_consent"
    assert (await host.channels.save("phone", url_env="SOME_TOKEN"))["state"] != "needs_consent"


async def test_a_webhook_is_given_by_its_web_address(host, hook):
    saved = await host.channels.save("hook", f"http://{hook.address}/in/a?format=raw&token=a%2Bb")
    await host.channels.test("hook")
    assert (saved["service"], hook.paths) == ("JSON", ["/in/a?format=raw&token=a%2Bb"])
    slack = "https://hooks.slack.com/services/T0000000A/B0000000B/abcdefghijklmnopqrstuvwx"
    assert (await host.channels.save("team", slack))["service"] == "Slack"


def test_deleting_a_calendar_or_a_feeds_host_names_the_jobs(cli, vault):
    cli("calendars", "add", "Work", "--url-env", "WORK")
    cli("web", "allow", "*.example.org", "example.com")
    vault.add_job("Prep", prompt="", steps=[{"tool": "read_calendar"}])
    vault.add_job("Digest", watch=["https://news.example.org/feed.xml"])
    assert "used by Prep." in cli("calendars", "delete", "work")
    assert "used by" not in cli("web", "remove", "example.com")
    assert "used by Digest." in cli("web", "remove", "*.example.org")


async def test_a_secret_that_was_put_in_the_file_is_not_given_out(host, vault):
    channels = {"a": "ntfy://hush", "b": {"url": "ntfy://hush"}, "c": {"urlEnv": "ntfy://hush"}}
    vault.configure(plugins={"notifications": {"channels": channels | {"d": 7}}})
    listed = await host.channels.list()
    assert [each["state"] for each in listed] == ["invalid"] * 4
    assert "hush" not in str([listed, await host.doctor.examine(), await host.consent.list()])
    await host.channels.delete("d")
    assert vault.settings["plugins"]["notifications"]["channels"] == channels


async def test_a_server_that_came_with_no_name_is_given_one_and_gains_no_consent(host, vault):
    vault.sync(mcpServers=[{"url": "http://127.0.0.1:9/mcp"}])
    renamed = await host.mcp_servers.change("number 1", {"name": "desk"})
    assert (renamed["name"], renamed["state"]) == ("desk", "needs_consent")
