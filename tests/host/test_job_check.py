"""One check says whether a job can run: for saving, the card, the preview and Doctor."""

import pytest

from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid

FEED = "https://feeds.example.org/all.xml"


def step(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def chore(*steps, **keys):
    return {"name": "Chore", "schedule": MANUAL, "steps": list(steps)} | keys


async def assert_cannot_run(host, cause):
    """Every place gives the same cause, and a run does fail."""
    card = await host.jobs.get("chore")
    assert card["state_label"] == "Cannot run"
    assert cause in card["blockers"][0]
    assert (await host.previews.of_saved("chore"))["warnings"] == card["warnings"]
    problems = [f["message"] for f in await host.doctor.examine() if f["level"] == "problem"]
    assert f'Job "Chore": {card["blockers"][0]}' in problems
    assert (await host.run_job("chore"))["status"] == "error"


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (chore(step("list_notes", folder="Projcts")), 'Did you mean "Projects"?'),
        (chore(step("read_note", path="[[Plans]]")), 'no note "Plans"'),
        (chore(step("create_note", path="New", template="Review")), 'no template "Review"'),
        (chore(step("create_periodic_note", period="week")), "no weekly notes"),
        (chore(step("list_notes"), output="{{weekly_note}}"), "no weekly notes"),
        (chore(step("list_notes"), then=[step("append_note", path="Log", content="x")]), "Log"),
        (chore(forEach={"folder": "Old"}, then=[step("delete_note", path="{{note}}")]), "Old"),
        (chore(step("read_calendar", calendar="Work")), 'no calendar "Work"'),
        (chore(step("read_feed", url=FEED)), "`tools.web`"),
        (chore(step("list_notes", folder="Other"), projects=["Projects"]), "outside"),
        (chore(step("list_notes"), projects=["Projects"], output="Other/Out"), "`output`"),
        (chore(prompt="Sum up [[Plans]].", changes="none"), "[[Plans]]"),
    ],
)
async def test_what_the_vault_lacks_keeps_a_job_from_running(vault, host, job, cause):
    vault.write("Projects/Plan.md", "")
    vault.write("Other/Note.md", "")
    await host.jobs.add(job)
    await assert_cannot_run(host, cause)


@pytest.mark.parametrize(
    ("job", "key"),
    [
        (chore(step("list_tasks", due_by="next blursday")), "steps.0"),
        (chore(step("list_changes", since="a while")), "steps.0"),
        (chore(step("list_notes"), step("read_note", path="../out")), "steps.1"),
        (chore(step("list_notes"), then=[step("create_periodic_note", date="soon")]), "then.0"),
        (chore(forEach={"changed_since": "ages"}, prompt="Look."), "forEach"),
    ],
)
async def test_a_text_that_no_run_could_use_is_refused_on_saving(vault, host, job, key):
    vault.write("Plan.md", "")
    with pytest.raises(Invalid) as refused:
        await host.jobs.add(job)
    assert list(refused.value.fields) == [key]
    vault.add_job(**{"prompt": ""} | job)  # typed into data.json
    await host.jobs.change("chore", {"description": "Its old fault is not in the way."})
    await assert_cannot_run(host, refused.value.fields[key])


async def test_a_card_follows_the_vault_as_it_is_now(vault, host):
    vault.write("Projects/Plan.md", "")
    await host.jobs.add(chore(step("list_notes", folder="Projects")))
    await host.run_job("chore")
    assert (await host.jobs.get("chore"))["state"] == "healthy"
    (vault.root / "Projects").rename(vault.root / "Work")
    await assert_cannot_run(host, 'no folder "Projects"')


@pytest.mark.parametrize("is_the_agents", [True, False])
async def test_a_job_without_vault_tools_cannot_run(host, is_the_agents):
    await host.agents.add({"name": "Blind", "remote": True, "tools": {"vault": not is_the_agents}})
    await host.jobs.add(chore(step("list_notes"), agentName="Blind"))
    await host.config.change({"tools": {"vault": is_the_agents}})
    await assert_cannot_run(host, '"Blind" may not use' if is_the_agents else "switched off")


async def test_a_private_note_blocks_only_a_job_with_a_model(vault, host):
    vault.write("Diary/Today.md", "")
    await host.config.change({"private": ["Diary"]})
    await host.jobs.add(chore(step("read_note", path="Today")))
    assert (await host.jobs.get("chore"))["warnings"] == []
    await host.jobs.change("chore", {"prompt": "Sum it up."})
    await assert_cannot_run(host, "is private")


async def test_what_a_run_makes_or_fills_in_is_no_concern_and_nor_is_a_model_that_it_lacks(host):
    await host.config.change({"activeProvider": None})
    steps = [
        step("list_tasks", due_by="{{date}}"),
        step("create_note", path="New/Log", content="Log"),
        step("append_note", path="New/Log", content="More"),
    ]
    assert (await host.jobs.add(chore(*steps, output="Made/Later")))["warnings"] == []
    assert (await host.run_job("chore"))["status"] == "ok"


async def test_a_job_says_when_its_host_or_calendar_is_gone(vault, host):
    web = {"allowedHosts": ["*.example.org"]}
    await host.config.change({"tools": {"web": True}, "plugins": {"web": web}})
    vault.add_job("Digest", watch=[FEED])
    vault.add_job("Prep", prompt="", steps=[step("read_calendar")])
    await host.runtime.refresh()
    assert host.web_hosts.jobs_using("*.example.org") == ["Digest"]
    assert host.web_hosts.jobs_using("example.com") == []
    assert host.calendars.jobs_using("Work") == ["Prep"]
    await host.config.change({"plugins": {"web": {"allowedHosts": []}}})
    digest, prep = await host.jobs.list()
    assert "not on an allowed host" in digest["blockers"][0]
    assert (prep["state"], "No calendar" in prep["warnings"][0]) == ("warning", True)


async def test_an_embedded_model_that_is_no_file_and_no_name_blocks(vault, host):
    vault.configure(activeProvider="embedded", activeModel=str(vault.root / "gone.gguf"))
    await host.jobs.add(chore(prompt="Look."))
    assert (await host.jobs.get("chore"))["state"] == "blocked"
