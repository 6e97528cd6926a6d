"""`send_notification` takes effect only if its run commits, and needs no model."""

import json
from importlib import import_module

import pytest

from tests.support.model import call, error
from tests.support.receivers import Webhook
from tests.support.site import Site
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid

TELL = {"tool": "send_notification", "arguments": {"message": "{{item.branch}} is red"}}
ONLY_FAILURES = {"channels": ["phone"], "when": "failure"}


@pytest.fixture
async def hook(host):
    with Webhook() as made:
        await host.channels.save("phone", made.url)
        yield made


@pytest.fixture
async def builds(host, vault, monkeypatch):
    """Sets the builds' states, runs the job that watches them, and waits for its notices."""
    site = Site()
    monkeypatch.setenv("CI_AUTH", "Bearer open-sesame")
    await host.web_hosts.allow_hosts([site.host], switch_on=True)
    await host.web_headers.save_header(site.host, "Authorization", variable="CI_AUTH")

    async def run(states, then=(TELL,), dry_run=False):
        rows = [{"branch": branch, "status": status} for branch, status in states.items()]
        url = site.put("/builds", json.dumps({"builds": rows}), "application/json")
        step = {"tool": "read_url", "arguments": {"url": url, "rows": "builds"}, "as": "red"}
        step |= {"key": ["branch"], "changed": ["status"], "where": ["status = failed"]}
        job = {"name": "Red", "schedule": MANUAL, "quiet": True, "notify": ONLY_FAILURES}
        vault.configure(scheduledJobs=[job | {"steps": [step], "forEach": "red", "then": then}])
        result = await host.run_job("red", dry_run)
        await host.runtime.idle()
        assert site.headers[-1]["Authorization"] == "Bearer open-sesame"
        return result

    yield run
    site.close()


async def test_a_red_build_is_told_once_and_again_after_it_was_green(hook, builds, model):
    told = []
    for status in ("passed", "failed", "failed", "passed", "failed"):
        await builds({"main": status, "docs": "passed"})
        told.append(len(hook.messages))
    assert (told, set(hook.messages), model.requests) == ([0, 1, 1, 1, 2], {"main is red"}, [])


async def test_a_dry_run_shows_the_message_and_sends_none(hook, builds):
    result = await builds({"main": "failed"}, dry_run=True)
    assert "A real run would send to phone: main is red" in result["remarks"]
    assert hook.posts == []


async def test_an_item_that_fails_sends_nothing(hook, builds, vault):
    vault.write("main.md", "")
    read = {"tool": "read_note", "arguments": {"path": "{{item.branch}}"}}
    await builds({"main": "failed", "docs": "failed"}, then=[TELL, read])
    assert hook.messages == ["main is red"]


async def test_many_messages_come_in_order_and_then_as_one(hook, builds, monkeypatch):
    module = import_module("vault_runner.plugins.notifications.message_tool")
    monkeypatch.setattr(module, "MAX_SENT_APART", 4)
    await builds({f"b{n}": "failed" for n in range(6)})
    last = "And 2 more:\nb4 is red\nb5 is red"
    assert hook.messages == [*(f"b{n} is red" for n in range(4)), last]


async def test_a_run_that_fails_sends_none_of_its_models_messages(hook, host, vault, model):
    vault.add_job(notify={"channels": "phone", "when": "never"})
    model.script(call("send_notification", message="All is well"), error(400))
    assert (await host.run_job("brief"))["status"] == "error"
    await host.runtime.idle()
    assert hook.posts == []


async def test_a_step_uses_the_default_channels_and_may_give_a_link(hook, host):
    step = {"tool": "send_notification", "arguments": {"message": "Hi", "link": "https://a.test/"}}
    job = {"name": "Hi", "schedule": MANUAL, "then": [step], "notify": {"when": "never"}}
    with pytest.raises(Invalid, match="has no channel"):
        await host.jobs.add(job)
    await host.channels.save("phone", default=True)
    await host.jobs.add(job)
    await host.run_job("hi")
    await host.runtime.idle()
    assert hook.messages == ["Hi\nhttps://a.test/"]
