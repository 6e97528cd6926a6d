"""Pairing, restarts, Telegram's limits and its faults."""

import logging
from itertools import pairwise

import pytest

from tests.support.model import Hold
from tests.support.processes import until
from tests.support.telegram import OWNER, STRANGER, TOKEN, Fault
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid, Refused
from vault_runner.plugins.telegram import bot_api, session, wording


async def problem_of(host):
    return (await host.telegram.get("Phone"))["problem"]


def problems(host):
    return str(host.telegram.state_of("Phone").read().problems)


async def test_one_chat_is_paired_by_a_fresh_code(host, phone, serving, clock, vault):
    vault.add_job()
    assert "paired with no chat" in await problem_of(host)
    old = (await host.telegram.pair("Phone"))["code"]
    clock.advance(minutes=16)
    for text in (old, "", "/start", "/jobs"):
        phone.say(text, STRANGER)
    await until(lambda: not phone.updates)
    code = (await host.telegram.pair("Phone"))["code"]
    phone.say(code, STRANGER, chat=-5)
    phone.say(f"/start {code.lower()}")
    phone.say(code, STRANGER)
    phone.say("/pause brief", STRANGER)
    phone.say("/pause brief", OWNER, chat=-5)
    await phone.gets("is paired")
    phone.say("/pause")
    phone.press(await phone.gets("which job"), "Brief", STRANGER)
    await phone.settle(host)
    assert ({each["chat"]["id"] for each in phone.sent}, phone.answers) == ({OWNER}, [])
    assert (await problem_of(host), (await host.jobs.get("brief"))["enabled"]) == (None, True)
    with pytest.raises(Refused, match="paired with Owner already"):
        await host.telegram.pair("Phone")

    await host.telegram.unpair("Phone")
    phone.say("/pause brief")
    await until(lambda: not phone.updates)
    assert host.telegram.state_of("Phone").read().inbox == []
    assert (await host.jobs.get("brief"))["enabled"]


async def test_a_restart_loses_no_update_and_repeats_none(
    open_host, phone, vault, model, monkeypatch
):
    monkeypatch.setattr(bot_api, "POLL_SECONDS", 1)  # lower ids are seen after one empty poll
    vault.add_job(schedule=MANUAL)
    model.script("First.", hold := Hold(), "Second.")
    phone.forgets = False
    async with open_host() as host:
        await host.telegram.save("Phone", TOKEN, server=phone.url)
        async with host.serving():
            await phone.pair_with(host)
            phone.say("/run brief")
            result = await phone.gets("First.")
            phone.say("Think hard.", reply_to=result)
            phone.say("last result", reply_to=result)
            phone.say("/jobs")  # a slow reply holds up nothing else
            await phone.gets("Brief: ")
            await until(lambda: len(model.requests) == 2)
    hold.release()
    phone.next_update = 7  # as after a quiet week
    phone.forgets = True
    phone.say("/run brief")
    async with open_host() as host, host.serving():
        await phone.gets('stopped while it was acting on "Think hard."')
        await phone.gets("Second.")
        await phone.settle(host)
        said = [each["text"] for each in (await host.talk.chat("brief"))["messages"]]
    assert (len(model.requests), said.count("Think hard."), said.count("last result")) == (3, 1, 1)


async def test_what_another_process_left_is_sent_once_and_its_buttons_last(open_host, phone, vault):
    steps = [{"tool": "create_note", "arguments": {"path": "New", "content": "Hello"}}]
    vault.add_job(prompt="", steps=steps, changes="review", schedule=MANUAL)
    async with open_host() as host:
        await host.telegram.save("Phone", TOKEN, server=phone.url)
        async with host.serving():
            await phone.pair_with(host)
            await phone.settle(host)
    async with open_host() as command:
        await command.run_job("brief")
    async with open_host() as host, host.serving():
        proposal = await phone.gets("asks for your approval")
        await phone.settle(host)
    phone.press(proposal, "Approve")
    async with open_host() as host, host.serving():
        await phone.gets("Approved")
    assert ("Hello" in vault.read("New.md"), str(phone.texts).count("asks for")) == (True, 1)


async def test_messages_keep_to_the_rate_and_outlast_faults(host, phone, paired, monkeypatch):
    monkeypatch.setattr(session, "SECONDS_BETWEEN_MESSAGES", 0.2)
    too_many = Fault(429, "Too Many Requests: retry after 1", retry_after=1)
    phone.faults["sendMessage"] = [Fault(502, "Bad Gateway"), too_many]
    for number in range(3):
        phone.say(f"/run {number}")
    sent = [(await phone.gets(f'no job "{number}"'))["at"] for number in range(3)]
    assert (len(phone.sent), sent[0] - phone.refused[-1][2] >= 1) == (4, True)
    assert all(later - earlier >= 0.2 for earlier, later in pairwise(sent))


async def test_faults_are_shown_without_the_token_and_pass(host, phone, paired, caplog, vault):
    caplog.set_level(logging.DEBUG)
    phone.faults["getMe"] = faults = [Fault(500, f"No route for /bot{TOKEN}")] * 1000
    phone.faults["getUpdates"] = [Fault(409, "Conflict: terminated by other getUpdates request")]
    phone.say("/jobs")
    await until(lambda: "could not be reached" in problems(host))
    shown = [await host.doctor.examine(), await host.telegram.list(), vault.snapshot(), caplog.text]
    assert ("could not be reached" in str(shown[0]), "made-up" in str(shown)) == (True, False)
    faults.clear()
    await until(lambda: problems(host) == "{}")
    await phone.settle(host)


async def test_nothing_is_sent_or_done_once_consent_is_gone(host, phone, paired, vault):
    vault.add_job()
    await host.consent.withdraw("telegram:Phone")
    phone.say("/pause brief")
    await until(lambda: "no consent" in problems(host))
    assert (len(phone.sent), (await host.jobs.get("brief"))["enabled"]) == (1, True)
    await host.telegram.consent("Phone", (await host.telegram.get("Phone"))["fingerprint"])
    await phone.gets("Brief is paused")


async def test_a_change_of_settings_that_the_bot_finds_first_restarts_it(
    host, phone, paired, vault
):
    plugins = vault.settings["plugins"]
    plugins["telegram"]["bots"]["Phone"]["results"] = False
    vault.configure(plugins=plugins)
    vault.add_job(prompt="", steps=[{"tool": "list_notes"}])
    polls = phone.polls
    phone.say("/jobs")
    await until(lambda: phone.polls > polls + 1)
    await host.runtime.idle()
    await host.run_job("brief")
    await host.runtime.idle()
    await phone.settle(host)
    assert "is done" not in str(phone.texts)


def test_the_commands(cli, phone, secrets, monkeypatch):
    add = ("telegram", "add", "Phone", "--server", phone.url)
    assert "a colon" in cli(*add, input="no token", status=2)
    cli(*add, input="1:other\n")
    assert "does not know its token" in cli("telegram", "test", "phone", status=1)
    cli(*add, input=f"{TOKEN}\r\n")
    assert "@vault_bot" in cli("telegram", "test", "phone")
    assert "t.me/vault_bot?start=" in cli("telegram", "pair", "phone")
    monkeypatch.setattr(bot_api, "find_spec", lambda name: None)
    assert "vault-runner[telegram]" in cli("doctor", status=1)
    cli("telegram", "delete", "phone")
    assert (secrets, phone.polls) == ({}, 0)


async def test_the_token_does_not_follow_a_new_server(host, phone):
    await host.telegram.save("Phone", TOKEN, server="http://127.0.0.1:9")
    await host.telegram.change("Phone", {"server": phone.url})
    with pytest.raises(Invalid, match="no consent"):
        await host.telegram.pair("Phone")


@pytest.mark.parametrize("text", ["🍵" * 5000, "a" + "🍵" * 5000, "A line.\n" * 1500 + "End"])
def test_a_long_text_is_parted_with_nothing_lost(text):
    parts = wording.parts(text)
    assert all(len(each.encode("utf-16-le")) <= 2 * 4096 for each in parts)
    assert ("\n" if "\n" in text else "").join(parts) == text
