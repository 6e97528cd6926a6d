import json

import pytest

from vault_runner.errors import Invalid, Refused
from vault_runner.settings import store
from vault_runner.settings.edits import change_job


async def test_a_hand_saved_file_is_the_same_as_a_clean_one(vault, open_host, clock):
    vault.configure(scheduledOutputFolder="Sam's Notes/", timezone="europe/berlin")
    vault.add_job("One", schedule={"kind": "Daily", "time": "9:05"}, agentName="", limits=None)
    vault.add_job("Two", schedule={"kind": "interval", "minutes": "30"})
    vault.file.write_bytes(
        b"\xef\xbb\xbf" + json.dumps(vault.settings, indent=2).replace("\n", "\r\n").encode()
    )
    async with open_host() as host:
        assert [(job["schedule_text"], job["next_run"]) for job in await host.jobs.list()] == [
            ("Daily at 09:05", "2026-10-12T09:05:00+02:00"),
            ("Every 30 minutes", "2026-10-12T08:30:00+02:00"),
        ]
        clock.advance(minutes=65)
        await host.tick()
    assert len(vault.run_notes("Sam's Notes")) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n "version": 1,,}', "line 2, column 15"), ("", "is empty"), (None, "is gone")],
)
async def test_a_running_host_keeps_the_last_good_settings(text, cause, vault, host, clock):
    vault.add_job()
    await host.tick()
    vault.file.unlink() if text is None else vault.file.write_text(text)
    clock.advance(hours=1)
    assert len(await host.tick()) == 1
    assert cause in (await host.config.status())["problems"][0]
    with pytest.raises(Invalid, match=cause):
        await host.jobs.pause("brief")
    assert (vault.file.read_text() if vault.file.exists() else None) == text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (
            {"schedule": {"kind": "daily", "time": "25:00"}},
            'schedule.time: "25:00" is not a time of day',
        ),
        ({"timezone": "Mars/Olympus"}, "is not a time zone"),
        ({"id": "brief"}, '"brief" is taken'),
        ({"outputFolder": "../elsewhere"}, '"../elsewhere" is outside the vault'),
        ({"outputFolder": "C:\\Notes"}, "outside the vault"),
        ({"schedule": {"kind": "interval", "minutes": 1}}, "schedule.minutes"),
        ({"schedule": {"kind": "cron", "expression": "0 0 30 2 *"}}, "can never fire"),
        ({"schedule": {"kind": "cron", "expression": "* * * * * *"}}, "five fields"),
        ({"schedule": {"kind": "event", "on": "signal"}}, 'needs "name"'),
        ({"schedule": {"kind": "weekly"}}, '"kind" should be'),
        ({"prompt": " "}, "prompt: is needed"),
        ({"createdAt": 1e30}, "is not a time"),
        ({"endsAt": "\ud83d"}, "is not a time"),
    ],
)
async def test_one_invalid_job_shows_its_error_and_the_others_run(keys, cause, vault, host, clock):
    vault.add_job()
    vault.add_job("Other", **keys)
    await host.tick()
    clock.advance(hours=1)
    assert [run["title"] for run in await host.tick()] == ["Brief"]
    broken = (await host.jobs.list())[1]
    assert broken["state"] == "invalid"
    assert cause in broken["last_error"]


async def test_an_invalid_job_can_be_mended_or_deleted(vault, host):
    vault.add_job(schedule={"kind": "daily", "time": "25:00"})
    vault.configure(scheduledJobs=[*vault.settings["scheduledJobs"], "junk"])
    assert (await host.jobs.change("Brief", {"schedule": {"time": "10:00"}}))["state"] == "waiting"
    await host.jobs.delete("job")
    assert len(vault.settings["scheduledJobs"]) == 1


async def test_a_misspelt_key_suggests_the_right_one(vault, host):
    vault.add_job(enabeld=False, lastStatus="ok", limits={"maxturns": 2})
    vault.configure(timeZone="UTC")
    warnings = " ".join((await host.config.status())["problems"])
    for right in ("enabled", "maxTurns", "timezone"):
        assert f'Did you mean "{right}"?' in warnings
    assert "lastStatus" not in warnings


async def test_a_save_keeps_unknown_keys_and_a_hand_edit(vault, host):
    vault.add_job(colour="red", schedule={"kind": "daily", "time": "9:00", "note": "mine"})
    await host.jobs.list()
    vault.configure(theirs={"a": [1]})
    await host.jobs.change("brief", {"name": "Renamed"})
    [job] = vault.settings["scheduledJobs"]
    assert (job["id"], job["colour"], job["schedule"]["note"]) == ("brief", "red", "mine")
    assert vault.settings["theirs"] == {"a": [1]}


async def test_a_hand_edit_during_a_save_refuses_the_save(vault, host):
    vault.add_job()
    with pytest.raises(Refused, match="changed while"):
        change_job(
            host.runtime.services.store, "brief", {"quiet": True}, lambda _: vault.configure(mine=1)
        )
    assert vault.settings["mine"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 3}', "Upgrade"),
        ('{"scheduledOutputFolder": "/tmp/out"}', '"/tmp/out" is outside the vault'),
        ('{"a":' * 40 + "1" + "}" * 40, "nested"),
        ("[" * 200_000, "nested"),
        ('{"a": "' + "x" * store.MAX_BYTES + '"}', "16 MB"),
        ("[]", "one JSON object"),
        ('{"providers": {"p": {"apiKeyEnv": "sk-live-123"}}}', "not the key itself"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(text, cause, vault, cli):
    vault.file.write_text(text)
    assert cause in cli("add", "New", "Go.", "--manual", status=2)
    assert vault.file.read_text() == text
