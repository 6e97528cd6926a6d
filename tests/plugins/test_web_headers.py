"""Secret headers go to their own host, with consent, and are shown to nobody."""

import json

import pytest
from httpx2 import URL

from tests.support.model import call
from tests.support.site import Site
from tests.support.vaults import MANUAL, consent_to_all
from vault_runner.errors import Invalid
from vault_runner.plugins.web.headers import SecretHeader

TOKEN = "open/sesame-1234"


@pytest.fixture
def sites(vault):
    own, other = Site(), Site()
    vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": [own.host, other.host]}})
    vault.add_job(schedule=MANUAL)
    yield own, other
    own.close()
    other.close()


@pytest.fixture
def read(sites, host, model):
    async def read(url):
        model.script(call("read_url", url=url))
        read.run = await host.run_job("brief")
        return model.requests[-1].results[-1]

    return read


def sent(site, name="X-Key"):
    return [headers.get(name) for headers in site.headers]


async def test_a_header_follows_redirects_only_while_they_stay_on_its_host(sites, host, read):
    own, other = sites
    await host.web_headers.save_header(own.host, "X-Key", TOKEN)
    away = other.put("/away", status=302, location=own.put("/back", "Home."))
    own.put("/moved", status=302, location=away)
    assert await read(own.put("/start", status=301, location="/moved")) == "Home."
    assert (sent(own), sent(other)) == ([TOKEN, TOKEN, None], [None])


async def test_a_value_that_the_server_repeats_is_shown_nowhere(sites, host, read, model, vault):
    own, _ = sites
    await host.web_headers.save_header(own.host, "Authorization", f"Bearer {TOKEN}\n")
    echo = json.dumps({"you": TOKEN, "again": TOKEN}).replace("/", "\\/", 1)
    assert await read(own.put("/echo", echo, "application/json")) == (
        '{"you": "***", "again": "***"}'
    )
    assert "not on an allowed" in await read(
        own.put("/out", status=302, location=f"http://elsewhere.test/?x={TOKEN}")
    )
    assert sent(own, "Authorization") == [f"Bearer {TOKEN}"] * 2
    told = [model.requests, await host.runs.events(read.run["id"]), await host.web_hosts.web()]
    assert "sesame" not in str([told, await host.consent.list(), vault.snapshot()])


async def test_a_header_that_arrives_by_sync_needs_consent(sites, host, read, vault, monkeypatch):
    own, _ = sites
    page, web = own.put("/", "Hello."), vault.settings["plugins"]["web"]
    vault.sync(plugins={"web": web | {"headers": {own.host: {"X-Key": {"env": "CI_AUTH"}}}}})
    assert "Set CI_AUTH" in await read(page)
    monkeypatch.setenv("CI_AUTH", TOKEN)
    assert "no consent" in await read(page)
    assert "no consent" in str((await host.web_hosts.web())["problems"])
    assert own.asked == []
    await consent_to_all(host)
    assert (await read(page), sent(own)) == ("Hello.", [TOKEN])


@pytest.mark.parametrize(
    ("host", "url", "goes"),
    [
        ("ci.test", "https://ci.test/a", True),
        ("ci.test", "http://ci.test/a", False),
        ("ci.test", "https://ci.test:8443/a", False),
        ("ci.test:443", "http://ci.test:443/a", False),
        ("ci.test:80", "http://ci.test/a", True),
        ("localhost", "http://localhost:8080/a", True),
    ],
)
def test_a_header_goes_in_the_clear_only_where_the_user_said(host, url, goes):
    assert SecretHeader(name=f"{host}:X-Key").may_go_to(URL(url)) is goes


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        (("unlisted.test", "X-Key", TOKEN), "not an allowed host"),
        (("*.ci.test", "X-Key", TOKEN), "one host"),
        ((None, f"X-Key: {TOKEN}", TOKEN), "without its value"),
        ((None, "X-Key", f"{TOKEN}\nHost: x"), "one line"),
        ((None, "X-Key", None, TOKEN), "not the value"),
        ((None, "X-Key"), "needs its value or"),
    ],
)
async def test_a_bad_header_is_refused_without_its_value(sites, host, secrets, given, fault):
    with pytest.raises(Invalid, match=fault) as refused:
        await host.web_headers.save_header(given[0] or sites[0].host, *given[1:])
    assert ("sesame" in str(refused.value), secrets) == (False, {})


def test_the_command_saves_replaces_and_deletes(sites, cli, vault, secrets):
    name = sites[0].host
    assert "in the keyring" in cli("web", "header", f"http://{name}/api", "X-Key", input=TOKEN)
    assert list(secrets.values()) == [TOKEN]
    assert "replaces" in cli("web", "header", name, "x-key", "--env", "CI_AUTH")
    [(header, saved)] = vault.settings["plugins"]["web"]["headers"][name].items()
    assert (header, saved["env"]) == ("X-Key", "CI_AUTH")
    assert secrets == {}
    cli("web", "header", name, "X-KEY", "--delete")
    assert "headers" not in vault.settings["plugins"]["web"]
    cli("web", "header", name, "X-Key", "--delete", status=2)
