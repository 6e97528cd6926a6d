"""Which runs are announced, and what becomes of a notice that does not arrive."""

import asyncio
import io
import logging
import os
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.model import Hold, call, error
from tests.support.processes import start, until, wait_for
from tests.support.receivers import SECRET, Webhook
from tests.support.vaults import MANUAL
from vault_runner.plugins import Event
from vault_runner.plugins.notifications import send
from vault_runner.plugins.notifications.outbox import RETRY_MINUTES


@pytest.fixture
def hook(vault, monkeypatch):
    """The default channel, `phone`."""
    with Webhook() as server:
        monkeypatch.setenv("PHONE_URL", server.url)
        own = {"channels": {"phone": {"urlEnv": "PHONE_URL"}}, "default": "phone"}
        vault.configure(plugins={"notifications": own})
        yield server


async def run(host, job="brief", **options):
    result = await host.run_job(job, **options)
    await host.runtime.idle()
    return result


async def problems(host):
    return (await host.jobs.list())[0]["problems"]


async def test_a_run_gives_one_notice_with_its_summary_and_link(hook, vault, model, host):
    vault.add_job()
    model.script("Three tasks are due.")
    result = await run(host)
    assert [(post["title"], post["type"]) for post in hook.posts] == [("Brief", "success")]
    assert hook.messages == [f"Three tasks are due.\n{result['note_url']}"]
    assert (await host.runs.events(result["id"]))[-1]["message"] == 'Sent to channel "phone".'


@pytest.mark.parametrize(
    ("when", "titles"),
    [("always", ["Brief", "Brief failed"]), ("failure", ["Brief failed"]), ("never", [])],
)
async def test_when_picks_the_runs_and_an_error_is_not_repeated(
    hook, vault, model, host, when, titles
):
    vault.add_job(notify={"when": when})
    model.script("Fine.", error(400), error(400))
    for _ in range(3):
        await run(host)
    assert [post["title"] for post in hook.posts] == titles


async def test_a_job_that_names_channels_uses_only_those(hook, vault, host):
    with Webhook() as team:
        await host.channels.save("team", team.url)
        vault.add_job(notify=["team", "team"])
        await run(host)
    assert (len(team.posts), hook.posts) == (1, [])


async def test_a_pause_is_announced_in_the_runs_one_notice_whatever_when_says(
    hook, vault, model, host
):
    vault.add_job(notify={"when": "never"}, onFailure={"pauseAfter": 2})
    model.otherwise = error(400)
    await run(host)
    await run(host)
    (message,) = hook.messages
    assert 'Job "Brief" is paused.' in message


async def test_a_waiting_approval_is_announced(hook, vault, model, host):
    vault.add_job(notify={"when": "failure"}, changes="review")
    model.script(call("create_note", path="New.md", content="Text"), "Made it.")
    result = await run(host)
    (message,) = hook.messages
    assert f"Waiting for approval {result['approvals'][0]['id']}" in message


async def test_a_spent_budget_is_announced_once(hook, vault, host):
    vault.configure(budget={"dailyUsd": 0})
    vault.add_job(notify={"when": "never"})
    await run(host)
    await run(host)
    (message,) = hook.messages
    assert "budget" in message


async def test_quiet_runs_dry_runs_and_chats_are_not_announced(hook, vault, model, host):
    vault.add_job(quiet=True)
    model.script(call("finish", outcome="nothing_new", summary="No news."))
    assert (await run(host))["note"] is None
    await run(host, dry_run=True)
    await host.chat("Hello")
    await host.runtime.idle()
    assert hook.posts == []


async def test_an_alert_with_no_run_goes_to_the_default_channels(hook, host):
    await host.runtime.start()
    host.runtime.alert("The settings are broken.")
    await host.runtime.idle()
    assert hook.messages == ["The settings are broken."]


async def test_a_run_aborted_by_quitting_is_announced_as_a_failure(
    hook, vault, model, open_host, clock
):
    vault.add_job(schedule=MANUAL, notify={"when": "failure"})
    model.script(hold := Hold())
    async with open_host() as first:
        await first.jobs.run("brief")
        await until(hold.reached.is_set)
    hold.release()
    clock.advance(minutes=1)
    async with open_host() as second:
        await second.tick()
    assert set(hook.messages) == {"Aborted (Vault Runner reloaded)"}


async def test_a_failed_delivery_is_shown_then_retried_by_one_process(
    hook, vault, host, open_host, clock
):
    vault.add_job(schedule=MANUAL)
    hook.status = 503
    result = await run(host)
    shown = 'A notice did not reach channel "phone". The service answered 503.'
    assert result["status"] == "ok"
    assert await problems(host) == [f"{shown} It will be tried again."]
    assert shown in (await host.runs.events(result["id"]))[-1]["message"]
    assert sum(shown in each["message"] for each in await host.doctor.examine()) == 1

    hook.status = 200
    await host.tick()
    assert len(hook.posts) == 1
    clock.advance(minutes=1)
    async with open_host() as other:
        await asyncio.gather(host.tick(), other.tick())
    assert hook.posts[1:] == hook.posts[:1]
    assert (await problems(host), await host.channels.failed()) == ([], [])


async def test_retries_back_off_and_end_until_they_are_asked_for(hook, vault, host, clock):
    vault.add_job(schedule=MANUAL)
    hook.status = 500
    await run(host)
    for tries, minutes in enumerate(RETRY_MINUTES, 1):
        clock.advance(minutes=minutes, seconds=-1)
        await host.tick()
        assert len(hook.posts) == tries
        clock.advance(seconds=1)
        await host.tick()
    clock.advance(days=30)
    await host.tick()
    assert len(hook.posts) == 8
    assert "given up after 8 tries" in (await problems(host))[0]
    hook.status = 200
    assert await host.channels.retry_failed() == []
    assert (len(hook.posts), await problems(host)) == (9, [])


async def test_a_failed_alert_reaches_doctor_until_it_is_cleared(hook, host):
    hook.status = 404
    await host.runtime.start()
    host.runtime.alert("Something.")
    await host.runtime.idle()
    assert "answered 404" in (await host.doctor.examine())[-1]["message"]
    await host.channels.clear_failed()
    assert "answered 404" not in str(await host.doctor.examine())


async def test_the_url_is_in_no_file_and_no_error(hook, vault, host, said, caplog, monkeypatch):
    caplog.set_level("DEBUG")
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(logged := io.StringIO())])
    await host.channels.save("team", hook.url)
    vault.add_job(notify=["team", "phone"])
    hook.status = 500  # and the answer quotes the secret
    await run(host)
    shown = [await host.channels.list(), await host.channels.failed(), said, logged.getvalue()]
    assert len(shown[1]) == 2
    assert SECRET not in str(shown)
    files = [*vault.root.rglob("*"), *host.paths.folder.glob("ledger.sqlite*")]
    assert not [f for f in files if f.is_file() and SECRET.encode() in f.read_bytes()]


async def test_an_unknown_or_broken_channel_is_shown_and_silences_no_other(hook, vault, host):
    await host.config.change({"plugins": {"notifications": {"channels": {"raw": hook.url}}}})
    vault.add_job(notify=["typo", "raw", "phone"])
    await run(host)
    errors = {each["channel"]: each["error"] for each in await host.channels.failed()}
    assert len(hook.posts) == 1
    assert 'no channel "typo"' in errors["typo"]
    assert "does not belong in the vault" in errors["raw"]
    assert SECRET not in str([errors, await host.doctor.examine()])


async def test_a_send_that_hangs_is_a_failed_delivery(hook, vault, host, monkeypatch):
    monkeypatch.setattr(send, "SEND_SECONDS", 0.05)
    hook.open.clear()
    vault.add_job()
    await run(host)
    assert "No answer came" in (await host.channels.failed())[0]["error"]
    await until(lambda: hook.posts)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
async def test_a_hanging_send_does_not_hold_up_quitting_and_is_sent_later(
    hook, vault, open_host, clock, monkeypatch
):
    monkeypatch.setenv("PHONE_URL", f"{hook.url}?rto=600")
    hook.open.clear()
    vault.add_job(schedule=MANUAL)
    with start(vault, "run", "brief") as process:
        try:
            wait_for(lambda: hook.posts)
            process.send_signal(signal.SIGTERM)
            process.wait(20)
        finally:
            process.kill()
    hook.open.set()
    clock.set("2200-01-01T00:00:00+00:00")
    async with open_host() as host:
        await host.tick()
    assert hook.posts[1:] == hook.posts[:1]


async def test_with_no_channels_nothing_is_kept_and_no_tool_is_offered(vault, model, host):
    vault.add_job()
    result = await run(host)
    assert "send_notification" not in model.requests[0].tools
    assert "notifications" not in [each["kind"] for each in await host.runs.events(result["id"])]
    assert await host.channels.failed() == []


async def test_an_idle_tick_writes_nothing(hook, vault, host):
    vault.add_job(schedule=MANUAL)
    hook.status = 500
    await run(host)
    with closing(sqlite3.connect(host.paths.ledger)) as ledger:
        before = ledger.execute("PRAGMA data_version").fetchone()
        host.runtime.plugins.emit(Event("tick"))
        await host.runtime.idle()
        assert ledger.execute("PRAGMA data_version").fetchone() == before


def test_apprise_is_not_imported_until_something_is_sent(hook, vault):
    vault.add_job(notify={"when": "failure"})
    with start(vault, "run", "brief", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}) as process:
        imported = process.stdout.read()
    assert "notifications.outbox" in imported
    assert "apprise" not in imported


async def test_the_agent_messages_only_its_own_channels_and_only_so_often(hook, vault, model, host):
    with Webhook() as team:
        await host.channels.save("team", team.url)
        vault.add_job(notify={"channels": "team", "when": "never"})
        elsewhere = call("send_notification", message="Psst", channel="phone")
        model.script(elsewhere, *(call("send_notification", message=f"No. {n}") for n in range(4)))
        await run(host)
        results = model.requests[-1].results
        model.script(call("send_notification", message="Next run"))
        await run(host)
    assert (team.messages, hook.posts) == (["No. 0", "No. 1", "No. 2", "Next run"], [])
    assert 'no channel "phone"' in results[0]
    assert "at most 3" in results[4]


async def test_a_dry_run_messages_nobody(hook, vault, model, host):
    vault.add_job(notify="phone")
    model.script(call("send_notification", message="Hello"))
    result = await run(host, dry_run=True)
    assert hook.posts == []
    assert "A real run would send to phone: Hello" in result["remarks"]
