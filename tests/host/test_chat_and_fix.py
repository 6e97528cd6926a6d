"""What a job's chat knows and may change, and the repairs that Fix finds."""

import pytest

from tests.support.model import call
from tests.support.runs import append, run_with
from tests.support.vaults import MANUAL

READ = {"tool": "read_note", "arguments": {"path": "Work/Plan"}}
LIST = {"tool": "list_notes", "arguments": {"folder": "Work"}}


@pytest.fixture(autouse=True)
def plan(vault):
    vault.write("Work/Plan.md", "Ship the teapots in March, and the cups after them.")
    vault.write("Topics/Work.md", "A note with the folder's name.")


def rename(vault, host, old, new):
    host.runtime.services.index.history.renamed()  # as a serving host does every few minutes
    (vault.root / new).parent.mkdir(exist_ok=True)
    (vault.root / old).rename(vault.root / new)


@pytest.mark.parametrize(
    ("keys", "old", "new", "shown"),
    [
        ({"steps": [READ]}, "Work/Plan.md", "Work/Road.md", "+ 1. Read note (path: Work/Road)"),
        ({"prompt": "See [[Plan|it]]."}, "Work/Plan.md", "Road.md", "+ See [[Road|it]]."),
        ({"promptFile": "Work/Plan.md"}, "Work/Plan.md", "Work/Road.md", "+ Work/Road.md"),
        ({"steps": [LIST, READ]}, "Work", "Old/Jobs", "+ 1. List notes (folder: Old/Jobs)"),
        ({"forEach": {"folder": "Work"}}, "Work", "Jobs", "+ Folder: Jobs"),
        ({"watch": ["Work/**"]}, "Work", "Jobs", "+ Jobs/**"),
    ],
)
async def test_code_proposes_a_new_name_with_no_call(vault, model, host, keys, old, new, shown):
    vault.add_job(schedule=MANUAL, **keys)
    rename(vault, host, old, new)
    assert (await host.jobs.get("brief"))["can_fix"]
    approval = (await host.talk.fix("brief"))["approval"]
    assert shown in approval["detail"].splitlines()
    await host.approvals.approve(approval["id"])
    assert ((await host.jobs.get("brief"))["warnings"], model.requests) == ([], [])
    assert (await host.run_job("brief"))["status"] == "ok"


async def test_code_proposes_the_nearest_folder_for_a_misspelt_one(vault, model, host):
    vault.add_job(forEach={"folder": "Topcs"})
    approval = (await host.talk.fix("brief"))["approval"]
    assert ("+ Folder: Topics" in approval["detail"], model.requests) == (True, [])


async def test_chat_is_not_told_which_private_notes_code_would_change(vault, model, host):
    vault.configure(private=["Diary"])
    vault.write("Diary/Secret.md", "Text")
    tag = {"tool": "set_property_on_all", "arguments": {"folder": "Diary", "name": "a", "value": 1}}
    vault.add_job(prompt="", steps=[tag], changes="review")
    assert (await host.run_job("brief"))["approvals"]
    await host.talk.tell("brief", "What waits?")
    assert "Secret" not in model.requests[-1].text


async def test_a_steps_error_has_no_advice_for_a_model(vault, host):
    vault.add_job(prompt="", steps=[READ])
    vault.add_job("Loop", forEach={"folder": "Gone"})
    rename(vault, host, "Work/Plan.md", "Work/Road.md")
    for id in ("brief", "loop"):
        run = await host.run_job(id)
        assert run["status"] == "error"
        assert "list_notes" not in run["error"]


async def test_a_rename_into_a_private_folder_is_left_to_the_user(vault, model, host):
    vault.configure(private=["Diary"])
    vault.add_job(steps=[READ])
    rename(vault, host, "Work/Plan.md", "Diary/Secret.md")
    fixed = await host.talk.fix("brief")
    assert fixed["approval"] is None
    assert "Secret" not in fixed["message"] + model.requests[0].text


async def test_a_models_repair_may_change_steps(vault, model, host):
    vault.add_job(prompt="", steps=[{"tool": "read_note", "arguments": {"path": "Nothing"}}])
    model.script(call("propose_fix", explanation="It means the plan.", steps=[READ]))
    await host.approvals.approve((await host.talk.fix("brief"))["approval"]["id"])
    assert "teapots" in (await host.run_job("brief"))["answer"]


async def test_chat_changes_each_key_of_rows_in_plain_words_and_takes_it_back(vault, model, host):
    form = {"fields": {"old": "text"}}
    vault.add_job(steps=[READ], form=form, output={"note": "Out", "template": "{{answer.old}}"})
    before = await host.jobs.saved("brief")
    steps = [LIST | {"where": [{"any": ["a = 1", "b ="]}], "new": True, "limit": 3, "as": "rows"}]
    then = [
        {"if": ["answer.late = true"], "tool": "delete_note", "arguments": {"path": "{{note}}"}}
    ]
    keys = {"steps": steps, "then": then, "form": {"fields": {"late": "boolean"}}}
    output = {"heading": "Late", "template": ""}
    model.script(call("change_job", **keys, for_each="rows", output=output, changes="review"))
    [asked] = (await host.talk.tell("brief", "drop the late ones"))["approvals"]
    assert asked["summary"].startswith('Change "Brief": Edits to notes, Steps, For each, Form')
    assert {
        "- Applied at once",
        "+ Proposed for your review",
        "+ 1. List notes (folder: Work); where (a = 1 or b =); only new rows; at most 3; "
        "called rows",
        "+ 1. Delete note (path: {{note}}); only if answer.late = true",
        "+ Fields: late: boolean",
    } <= set(asked["detail"].splitlines())
    await host.approvals.approve(asked["id"])
    saved = await host.jobs.saved("brief")
    assert {key: saved[key] for key in keys} == keys
    assert saved["output"] == {"note": "Out", "heading": "Late"}
    await host.approvals.revert(asked["id"])
    assert await host.jobs.saved("brief") == before


@pytest.mark.parametrize("in_the_editor", [False, True])
async def test_a_proposal_that_another_change_outdates_is_withdrawn(vault, host, in_the_editor):
    vault.add_job()
    [first] = (await host.talk.tell("brief", "change this to weekdays at 8:30"))["approvals"]
    assert "- Daily at 09:00" in first["detail"]
    assert "{" not in first["detail"]
    [deletion] = (await host.talk.tell("brief", "delete this"))["approvals"]
    assert "withdrawn" in deletion["reason"]
    if in_the_editor:
        await host.jobs.change("brief", {"schedule": "hourly"})
    else:
        [second] = (await host.talk.tell("brief", "change this to hourly"))["approvals"]
        await host.approvals.approve(second["id"])
    assert [each["id"] for each in await host.approvals.list()] == [deletion["id"]]
    assert "would" not in str((await host.talk.chat("brief"))["messages"])


async def test_an_option_answers_the_question_though_it_is_a_command(vault, model, host):
    vault.add_job()
    model.script(call("ask_user", question="And Plan?", options=["Archive", "Keep", "Delete"]))
    await host.run_job("brief")
    assert (await host.talk.tell("brief", "Delete"))["approvals"] == []
    await host.run_job("brief")
    assert "The user answered: Delete" in model.requests[-1].text


async def test_an_answer_reaches_the_model_though_the_steps_find_nothing_new(vault, model, host):
    vault.write("Inbox/Plan.md", "Old.")
    vault.add_job(steps=[{"tool": "list_notes", "arguments": {"folder": "Inbox"}, "new": True}])
    model.script(call("ask_user", question="And Plan?", options=["Archive", "Keep"]))
    await host.run_job("brief")
    await host.talk.tell("brief", "Keep")
    for _ in range(2):
        await host.run_job("brief")
    assert ["The user answered: Keep" in each.text for each in model.requests] == [False, True]


async def test_chat_knows_that_a_proposal_was_denied(vault, model, host):
    vault.add_job(changes="review")
    [asked] = (await run_with(host, model, append("Work/Plan", "More")))["approvals"]
    await host.approvals.deny(asked["id"])
    await host.talk.tell("brief", "What happened?")
    assert '"state": "denied"' in model.requests[-1].text
    assert '"status": "ok"' not in model.requests[-1].text
