"""Whatever names something is checked on save, follows a rename, and is listed before a delete."""

import pytest

from tests.support.model import call
from tests.support.vaults import DAILY
from vault_runner.errors import Invalid, Refused

JOB = {"name": "New", "prompt": "Do it.", "schedule": DAILY}


def after(job):
    return {"kind": "event", "on": "run_finished", "job": job}


WRONG = {
    "agentName": {"agentName": "Nobody"},
    "agents": {"agents": ["Nobody"]},
    "notify.channels": {"notify": {"channels": ["nowhere"]}},
    "mcpServers": {"mcpServers": ["desk"]},
    "projects": {"projects": ["Gone"]},
    "schedule.job": {"schedule": after("nothing")},
    "watch": {"watch": ["AI/Scheduled/*.md"]},
    "steps.0": {"steps": [{"tool": "list_task"}]},
    "tools": {"tools": ["reed_note"]},
}


@pytest.mark.parametrize("key", WRONG)
async def test_a_job_that_names_nothing_is_refused_at_the_field(host, vault, key):
    vault.add_job("Brief")
    before = vault.settings
    for refused in (
        lambda: host.jobs.add(JOB | WRONG[key]),
        lambda: host.previews.of_new(JOB | WRONG[key]),
        lambda: host.previews.dry_run(JOB | WRONG[key]),
        lambda: host.talk.accept(JOB | WRONG[key]),
        lambda: host.jobs.change("brief", WRONG[key]),
        lambda: host.previews.of_change("brief", WRONG[key]),
    ):
        with pytest.raises(Invalid) as error:
            await refused()
        assert list(error.value.fields) == [key]
    assert vault.settings == before


@pytest.mark.parametrize("key", WRONG)
async def test_a_fault_that_the_file_has_blocks_no_other_change(host, vault, key):
    vault.add_job("Brief", **WRONG[key])
    await host.previews.of_change("brief", {"name": "Short"})
    assert (await host.jobs.change("brief", {"name": "Short"}))["name"] == "Short"
    await host.config.change({"agentMaxTurns": 3})


async def test_a_job_cannot_follow_itself(host, vault):
    vault.add_job("Brief")
    for refused in (
        lambda: host.jobs.change("brief", {"schedule": after("BRIEF")}),
        lambda: host.jobs.add(JOB | {"schedule": after("New")}),
    ):
        with pytest.raises(Invalid, match="after itself"):
            await refused()


async def test_settings_and_agents_that_name_nothing_are_refused(host, vault):
    vault.add_job("Brief", watch=["Inbox/*.md"])
    vault.add_job("Other")
    fallbacks = {"fallbacks": [{"providerId": "gone", "modelId": "m"}]}
    for key, refused in (
        ("fallbacks", lambda: host.config.change(fallbacks)),
        ("fallbacks", lambda: host.agents.add({"name": "A"} | fallbacks)),
        ("providerId", lambda: host.agents.add({"name": "A", "providerId": "gone"})),
        ("scheduledOutputFolder", lambda: host.config.change({"scheduledOutputFolder": "Inbox"})),
        ("outputFolder", lambda: host.jobs.change("other", {"outputFolder": "inbox"})),
    ):
        with pytest.raises(Invalid) as error:
            await refused()
        assert list(error.value.fields) == [key]


async def test_an_agent_is_told_what_is_wrong_with_the_change_that_it_proposes(host, vault, model):
    vault.add_job("Brief")
    model.script(call("change_job", watch=["AI/Scheduled"]), "That cannot be done.")
    assert (await host.talk.tell("brief", "watch the reports"))["approvals"] == []
    assert "where run notes go" in model.requests[-1].results[0]


async def test_a_follower_follows_a_rename(host, vault):
    vault.add_job("Morning brief")
    vault.add_job("By name", schedule=after("morning BRIEF"))
    vault.add_job("By id", schedule=after("morning-brief"))
    await host.jobs.change("morning-brief", {"name": "Dawn"})
    await host.run_job("Dawn")
    assert {run["title"] for run in await host.tick()} == {"By name", "By id"}


async def test_an_agent_that_a_job_hands_work_to_cannot_be_deleted(host, vault):
    vault.configure(agents=[{"name": "Helper"}])
    vault.add_job("Brief", agents=["helper"])
    assert (await host.agents.list())[0]["jobs"] == ["Brief"]
    with pytest.raises(Refused, match='is used by job "Brief"'):
        await host.agents.delete("Helper")


async def test_a_new_job_inherits_nothing_from_a_deleted_one_of_its_name(host):
    first = await host.jobs.add(JOB | {"name": "New job"})
    await host.run_job(first["id"])
    await host.jobs.delete(first["id"])
    second = await host.jobs.add(JOB | {"name": "New job"})
    assert (second["last_run"], second["state"]) == (None, "waiting")
    assert await host.runs.history("New job") == []
    assert len(await host.runs.history(first["id"])) == 1


async def test_agent_is_honoured_as_the_replies_spell_it(host, vault):
    vault.configure(agents=[{"name": "Librarian", "remote": True}, {"name": "Clerk"}])
    job = await host.jobs.add(JOB | {"agent": "Librarian"})
    assert vault.settings["scheduledJobs"][0]["agentName"] == "Librarian"
    job = await host.jobs.change("new", job | {"agentName": "Clerk"})
    assert job["agent"] == "Clerk"
    job = await host.jobs.change("new", job | {"agent": "default assistant"})
    assert "agentName" not in job
    with pytest.raises(Invalid, match="different agents"):
        await host.jobs.change("new", {"agent": "Clerk", "agentName": "Librarian"})
