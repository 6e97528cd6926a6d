"""Saving jobs with conditions and names, and what their run notes say."""

import json
from contextlib import suppress

import pytest

from tests.support.model import call
from tests.support.vaults import MANUAL
from vault_runner.errors import Invalid

NOTES = {"tool": "list_notes"}
TASKS = {"tool": "list_tasks", "title": "Tasks"}
LOG = {"tool": "append_note", "arguments": {"path": "Log", "content": "{{answer.sumary}}"}}


def job(**keys):
    return {"name": "Brief", "schedule": MANUAL} | keys


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"steps": [NOTES | {"wher": ["a = b"]}]}, 'Did you mean "where"'),
        ({"steps": [NOTES], "output": {"note": "A", "mod": "append"}}, 'Did you mean "mode"'),
        ({"form": {"field": {"a": "text"}}}, 'Did you mean "fields"'),
        ({"form": {"fields": {"a": "integer"}}}, '"integer" is not a type'),
        ({"steps": [NOTES], "output": "Projects/{{project}}"}, "{{project}} is not a name"),
        ({"steps": [NOTES | {"where": ["due < soon"]}]}, '"soon" is not a number'),
        ({"steps": [NOTES | {"arguments": {"where": ["due < 30 days"]}}]}, "is not a number"),
        ({"steps": [NOTES | {"if": ["red.count > 0"]}]}, "{{red}} is not a name"),
        ({"steps": [NOTES | {"as": "date"}]}, "already has a meaning"),
        ({"steps": [NOTES], "forEach": "red"}, 'no step has `as` "red"'),
        ({"forEach": {"where": ["a < {{date-x}}"]}, "prompt": "Go."}, "{{x}} is not a name"),
        ({"form": {"fields": {"summary": "text"}}, "then": [LOG]}, "did you mean answer.summary"),
        ({"steps": [NOTES], "then": [{"tool": "move_not"}]}, 'try "move_note"'),
        (
            {"steps": [NOTES], "then": [{"tool": "read_note", "arguments": {"path": "{{note}}"}}]},
            "forEach",
        ),
        ({"steps": [NOTES], "output": {"note": "A", "template": "{% for %}"}}, "cannot be read"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
async def test_a_job_that_cannot_be_read_is_refused_and_never_runs(vault, host, keys, cause):
    with pytest.raises(Invalid) as refusal:
        await host.jobs.add(job(**keys))
    assert cause in str(refusal.value)
    vault.configure(scheduledJobs=[job(**keys)])
    with suppress(Invalid):  # a job that is not valid cannot even be started
        await host.run_job("brief")
    assert [note["status"] for note in vault.run_notes()] in ([], ["error"])


async def test_only_settings_with_new_keys_are_saved_as_version_2(vault, host):
    await host.jobs.add(job(steps=[NOTES]))
    assert vault.settings["version"] == 1
    await host.jobs.change("brief", {"steps": [NOTES | {"limit": 1}]})
    assert vault.settings["version"] == 2


@pytest.mark.parametrize("bound", ["{{date-30d}}", "-30d"])
async def test_a_relative_date_archives_only_the_old_note(vault, host, bound):
    vault.write("Old.md", "completed:: 2026-01-01\n")
    vault.write("Yesterday.md", "completed:: 2026-10-11\n")
    step = {"tool": "move_note", "arguments": {"path": "{{note}}", "to": "Archive/"}}
    await host.jobs.add(job(forEach={"where": [f"completed < {bound}"]}, steps=[step]))
    await host.run_job("brief")
    assert [each.name for each in (vault.root / "Archive").iterdir()] == ["Old.md"]


async def test_output_has_all_of_300_notes(vault, host):
    for number in range(300):
        vault.write(f"{number}.md", "")
    await host.jobs.add(job(steps=[NOTES], output="Index"))
    await host.run_job("brief")
    assert len(vault.read("Index.md").splitlines()) == 300


async def test_the_run_says_which_rows_the_model_missed_and_they_stay_new(vault, model, host):
    vault.write("Plan.md", "".join(f"- [ ] Task {n:03} {'x' * 100}\n" for n in range(250)))
    vault.add_job(steps=[TASKS | {"new": True}], tools=[])
    [remark] = (await host.run_job("brief"))["remarks"]
    shown = model.requests[0].text.count(": Task ")
    assert remark.startswith(f"The model was not shown {250 - shown} of 250 open tasks")
    assert "call again" not in model.requests[0].text
    assert (await host.run_job("brief"))["remarks"] == []
    assert model.requests[1].text.count(": Task ") == 250 - shown


async def test_the_run_says_that_a_watched_file_was_only_named(vault, model, host):
    vault.write("big.csv", "a,b\n" * 7000)
    vault.add_job(watch=["*.csv"], tools=[])
    [remark] = (await host.run_job("brief"))["remarks"]
    assert ("only the name" in remark, "big.csv" in remark) == (True, True)


@pytest.mark.parametrize(("changes", "says_so"), [("apply", True), ("none", False)])
async def test_a_run_note_says_that_nothing_changed(vault, model, host, changes, says_so):
    vault.add_job(changes=changes)
    model.script("I moved Inbox/a.md.")
    await host.run_job("brief")
    assert ("No note was changed." in vault.run_notes()[0].content) == says_so


async def test_with_no_tools_a_job_can_still_stop(vault, model, host):
    vault.add_job(prompt="Report the weather. Stop once it snows.", tools=[])
    model.script(call("finish", outcome="stop_condition_met", summary="It snows."))
    await host.run_job("brief")
    assert (model.requests[0].tools, (await host.jobs.list())[0]["state"]) == (
        ["finish"],
        "completed",
    )


async def test_a_summary_is_marked_where_it_leaves_its_sources(vault, model, host):
    vault.write("Stock.md", "Four tins are left, at $1,200.50. More come on 3 Nov.")
    vault.write("Unseen.md", "")
    vault.add_job(prompt="Sum up [[Stock]].", tools=[])
    right = "1. [[Stock]]: 4 tins at 1200.5, more on 2026-11-03"
    model.script(f"{right}\n2. 77 tins\n3. See [[Unseen]], by 2026-11-20")
    assert (await host.run_job("brief"))["answer"].split("\n") == [
        right,
        "2. 77 tins ⚠ *Not in its sources: 77*",
        "3. See [[Unseen]], by 2026-11-20 ⚠ *Not in its sources: Unseen, 2026-11-20*",
    ]


async def test_a_quiet_job_tells_once_of_a_field_that_no_row_has(vault, host):
    vault.write("Plan.md", "status:: open\n")
    vault.add_job(prompt="", quiet=True, steps=[NOTES | {"where": ["staus = open"]}])
    first, second = await host.run_job("brief"), await host.run_job("brief")
    assert ('Did you mean "status"?' in vault.read(first["note"]), second["note"]) == (True, None)


async def test_a_task_is_found_again_though_an_earlier_item_moved_its_line(vault, host):
    vault.write("Plan.md", "- [ ] Bins 🔁 every week 📅 2026-10-12\n- [ ] Rent 📅 2026-10-12\n")
    update = {"path": "{{note}}", "line": "{{item.line}}", "status": "done"}
    then = [{"tool": "update_task", "arguments": update}]
    await host.jobs.add(job(steps=[TASKS | {"as": "due"}], forEach="due", then=then))
    await host.run_job("brief")
    assert [line[:10] for line in vault.read("Plan.md").splitlines()] == [
        "- [ ] Bins",
        "- [x] Bins",
        "- [x] Rent",
    ]


async def test_a_promise_added_beside_existing_actions_is_proposed(vault, model, host):
    old, new = "Ines will order the tins.", "Bo will paint the shop."
    vault.write("Meeting.md", f"{old} {new}\n\n## Actions\n- [x] Ines: order tins ✅ 2026-10-01\n")
    vault.add_job(prompt="", forEach={"where": ["file.name = Meeting"]}, form={"tasks": "Actions"})
    tasks = [
        {"quote": old, "who": "Ines", "what": "place an order for tins", "when": ""},
        {"quote": new, "who": "Bo", "what": "paint the shop", "when": ""},
    ]
    model.script(json.dumps({"tasks": tasks}), '{"answer": "promise"}')
    await host.run_job("brief")
    assert vault.read("Meeting.md").endswith("2026-10-01\n- [ ] Bo: paint the shop\n")
