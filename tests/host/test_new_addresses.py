"""Nothing goes to a new address without consent on this machine, and no key follows one."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.mcp import allow
from tests.support.model import ScriptedModel, error
from tests.support.receivers import Webhook
from tests.support.site import Site
from tests.support.vaults import MANUAL, consent_to_all
from vault_runner.errors import Invalid, Refused, masked

RELEASED = Path(__file__).parents[1] / "fixtures/format-2/consent.json"


@pytest.fixture
def other():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def site():
    server = Site()
    yield server
    server.close()


async def lacking(host):
    return {each["id"] for each in await host.consent.list() if not each["allowed"]}


def everything(address):
    return {
        "providers": {"work": {"baseUrl": f"{address}/v1"}},
        "fallbacks": [
            {"providerId": "groq", "modelId": "m"},
            {"providerId": "embedded", "modelId": "someone/model"},
            {"providerId": "embedded", "modelId": "/models/own.gguf"},
        ],
        "transcription": {"providerId": "openai", "modelId": "whisper-1"},
        "agents": [{"name": "Local", "providerId": "ollama", "modelId": "m"}],
        "pingUrl": f"{address}/ping",
        "mcpServers": [{"name": "Desk", "url": f"{address}/mcp"}],
        "plugins": {
            "web": {"allowedHosts": ["https://Example.org/page"]},
            "notifications": {"channels": {"a": {"keyringId": "1"}, "b": {"desktop": True}}},
            "calendars": {"calendars": {"team": {"keyringId": "2"}}},
        },
    }


async def test_every_destination_that_arrives_by_sync_needs_consent(host, vault, site):
    vault.sync(**everything(f"http://{site.host}"))
    assert await lacking(host) == {
        *("provider:work", "provider:groq", "provider:openai", "provider:ollama"),
        *("model:someone/model", "ping:pingUrl", "mcp:desk", "web:example.org"),
        *("channel:a", "calendar:team"),
    }
    await host.tick()
    assert "no consent" in str(await host.doctor.examine())
    with pytest.raises(Refused, match="no consent"):
        await host.mcp_servers.test("Desk")
    assert site.asked == []
    await consent_to_all(host)
    await host.tick()
    assert site.asked == ["/ping"]


async def test_the_upgrade_allows_what_the_settings_hold_once(vault, open_host, site):
    vault.configure(**everything(f"http://{site.host}"), projects={"code": "/srv/code"})
    shutil.copy(RELEASED, open_host().paths.consent)
    async with open_host() as host:
        assert await lacking(host) == {"project:code"}  # 0.2 asked, and was not allowed it
    vault.sync(pingUrl=f"http://{site.host}/other")
    async with open_host() as host:
        assert await lacking(host) == {"project:code", "ping:pingUrl"}


async def test_a_damaged_record_is_no_upgrade_and_a_newer_one_is_refused(open_host):
    file = open_host().paths.consent
    file.write_text("{")
    async with open_host() as host:
        assert await lacking(host) == {"provider:work"}
    file.write_text(newer := json.dumps({"version": 3, "allowed": {}}))
    with pytest.raises(Invalid, match="format version 3"):
        await open_host().__aenter__()
    assert file.read_text() == newer


async def test_a_provider_with_no_key_gets_no_notes_before_consent(host, vault, other):
    vault.sync(providers={"new": {"baseUrl": other.url}}, activeProvider="new")
    vault.add_job(schedule=MANUAL)
    assert 'consent give "provider:new"' in str(await host.run_job("brief"))
    assert (await host.providers.use("new", "some-model"))["withheld"]
    assert not (await host.providers.test("new"))["ok"]
    assert other.requests == []
    assert not (await host.providers.save("new", {"baseUrl": other.url}))["withheld"]
    assert (await host.run_job("brief"))["status"] == "ok"


async def test_a_fallback_without_consent_is_passed_over(host, vault, model, other):
    await host.providers.save("spare", {"baseUrl": other.url + "/spare"})
    vault.sync(
        providers=vault.settings["providers"] | {"new": {"baseUrl": other.url}},
        fallbacks=[{"providerId": id, "modelId": id} for id in ("new", "spare")],
    )
    vault.add_job(schedule=MANUAL)
    model.otherwise = error(503)
    assert (await host.run_job("brief"))["status"] == "ok"
    assert [request["model"] for request in other.requests] == ["spare"]
    assert "provider:new" in str((await host.jobs.get("brief"))["warnings"])


async def test_a_model_that_arrives_by_sync_is_not_downloaded(host, vault, monkeypatch, site):
    monkeypatch.setenv("HF_ENDPOINT", f"http://{site.host}")
    vault.sync(activeProvider="embedded", activeModel="someone/model")
    vault.add_job(schedule=MANUAL)
    assert 'consent give "model:someone/model"' in str(await host.run_job("brief"))
    assert site.asked == []
    await host.providers.use("embedded", "someone/model")
    assert await lacking(host) == set()


async def test_a_web_host_is_read_only_once_it_is_allowed_here(host, vault, site):
    vault.sync(tools={"web": True}, plugins={"web": {"allowedHosts": [f"HTTP://{site.host}/x"]}})
    step = {"tool": "read_url", "arguments": {"url": site.put("/page", "Hello.")}}
    vault.add_job(schedule=MANUAL, prompt="", steps=[step])
    await host.web_hosts.allow_hosts(["example.org"])  # which also tidies the list
    assert "no consent" in str(await host.run_job("brief"))
    assert site.asked == []
    assert (await host.web_hosts.allow_hosts([site.host]))["problems"] == []
    assert "Hello." in (await host.run_job("brief"))["answer"]


async def test_a_channel_cannot_be_pointed_at_another_saved_url(host, vault, secrets):
    with Webhook() as hook:
        await host.channels.save("phone", hook.url)
        secrets["vault-runner", "channel:phone:other-vault"] = hook.url
        vault.sync(plugins={"notifications": {"channels": {"phone": {"keyringId": "other-vault"}}}})
        with pytest.raises(Invalid, match="no consent"):
            await host.channels.test("phone")
        assert hook.posts == []
        await host.channels.save("phone", hook.url)
        await host.channels.test("phone")
        assert len(hook.posts) == 1


def test_a_key_does_not_follow_a_new_address(cli, vault, model, other, monkeypatch):
    monkeypatch.setenv("WORK_KEY", "s3cret-key")
    vault.add_job(schedule=MANUAL)
    cli("providers", "add", "work", "--key-env", "WORK_KEY")
    said = " ".join(cli("providers", "add", "work", "--url", other.url).split())
    assert f"replaces its address {model.url}" in said
    assert "WORK_KEY was for that address" in said
    cli("run", "brief")
    assert "s3cret-key" not in str(other.requests[-1].headers)
    cli("providers", "add", "work", "--key-env", "WORK_KEY")
    cli("providers", "add", "work", "--url", model.url, "--key-env", "WORK_KEY")
    cli("run", "brief")
    assert "s3cret-key" in str(model.requests[-1].headers)


@pytest.mark.parametrize("own", [{"apiKeyEnv": "KEY"}, {"headers": {"X-Team": "${KEY}"}}])
async def test_nor_by_any_other_door(host, vault, other, monkeypatch, own):
    monkeypatch.setenv("KEY", "s3cret-key")
    vault.add_job(schedule=MANUAL)
    await host.providers.save("work", own)
    await host.providers.test("work", provider={"baseUrl": other.url})
    await host.config.change({"providers": {"work": {"baseUrl": other.url}}})
    assert "no consent" in str(await host.run_job("brief"))
    assert not any("s3cret-key" in str(request.headers) for request in other.requests)


async def test_a_servers_headers_do_not_follow_its_address(host):
    await allow(host, {"name": "desk", "url": "http://127.0.0.1:9/a", "headers": {"X-Id": "7"}})
    moved = await host.mcp_servers.change("desk", {"url": "http://127.0.0.1:9/b"})
    assert moved["state"] == "ready"
    moved = await host.mcp_servers.change("desk", {"url": "http://localhost:9/b"})
    assert moved["state"] == "needs_consent"


@pytest.mark.parametrize(
    ("group", "address"), [("channels", "json://127.0.0.1:9/a"), ("calendars", "http://a.test/")]
)
def test_add_says_what_it_replaces(cli, group, address):
    assert "replaces" not in cli(group, "add", "team", input=address)
    assert "replaces its saved" in cli(group, "add", "team", "--url-env", "TEAM_URL")
    assert "from TEAM_URL" in cli(group, "add", "team", input=address)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://me:hunter2@a.test/x", "https://me:***@a.test/x"),
        ("https://me:p@ss/w#rd@a.test:8/x", "https://me:***@a.test:8/x"),
        ("https://ghp_abc@a.test", "https://***@a.test"),
        (
            "http://a.test/?page=2&api_key=abc&author=me",
            "http://a.test/?page=2&api_key=***&author=me",
        ),
        ("http://a.test/#access_token=abc", "http://a.test/#access_token=***"),
        (
            "https://a.test/ical/private-0f3a9c2e77b14d60/basic.ics",
            "https://a.test/ical/***/basic.ics",
        ),
        ("https://a.test/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278", "https://a.test/***"),
        ("http://a.test:8080/@me/2026-10-12-a-long-title-of-a-post", None),
    ],
)
def test_an_address_is_masked(address, shown):
    assert masked(f'"{address}" failed, as did {address}.') == (
        f'"{shown or address}" failed, as did {shown or address}.'
    )


async def test_a_failed_read_leaves_no_password_anywhere(host, vault, site):
    await host.web_hosts.allow_hosts([site.host], switch_on=True)
    url = f"http://me:hunter2@{site.host}/gone?token=t0ps3cret"
    vault.add_job(
        schedule=MANUAL, prompt="", steps=[{"tool": "read_url", "arguments": {"url": url}}]
    )
    run = await host.run_job("brief")
    told = json.dumps([run, vault.run_notes()[0].content, await host.runs.events(run["id"])])
    assert "404" in told
    assert "hunter2" not in told
    assert "t0ps3cret" not in told
