"""Trying a job that is not saved: its rows, its diff, and its model on one item."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.site import Site

JOB = {"name": "Try", "schedule": {"kind": "manual"}}
NOTES = {"tool": "list_notes", "arguments": {"folder": "Books"}, "as": "books"}


@pytest.fixture(autouse=True)
def books(vault):
    vault.write("Books/Dune.md", "---\nstatus: read\nrating: 5\nfinished: 2026-10-01\n---\n")
    vault.write("Books/Emma.md", "---\nstatus: read\nrating: 3\n---\n")
    vault.write("Books/Ulysses.md", "---\nstatus: open\n---\n")


def ledger_rows(host):
    with closing(sqlite3.connect(host.paths.folder / "ledger.sqlite")) as db:
        return {line for line in db.iterdump() if "outputs_read" not in line}  # an upgrade's mark


async def test_each_step_shows_its_rows_and_the_fields_and_values_to_pick_from(host):
    steps = [NOTES | {"where": ["rating > 3"]}, NOTES | {"groupBy": ["status"], "as": "groups"}]
    rows, groups = (await host.previews.work(JOB | {"steps": steps}, values_of=["status"]))["steps"]
    assert (rows["found"], rows["kept"], rows["cells"][0][:2]) == (3, 1, ["Dune", "5"])
    kinds = {"status": "text", "rating": "number", "finished": "date", "file.mtime": "date"}
    assert kinds.items() <= rows["fields"].items()
    assert rows["values"] == {"status": [("read", 2), ("open", 1)]}
    assert groups["cells"] == [["open", "1"], ["read", "2"]]


async def test_the_diff_has_then_and_output_and_nothing_is_changed_or_remembered(
    host, vault, monkeypatch
):
    monkeypatch.setattr("vault_runner.runs.execute.progress._WRITE_SECONDS", 0)
    monkeypatch.setattr("vault_runner.runs.ledger.entry_queue._DELAY_SECONDS", 0)
    mark = {"tool": "set_property", "arguments": {"path": "{{note}}", "name": "a", "value": "b"}}
    job = JOB | {"steps": [NOTES | {"new": True}], "forEach": "books", "then": [mark]}
    job = job | {"id": "try", "output": {"note": "Log", "template": "{{books.count}} new"}}
    await host.jobs.add(job)
    before = ledger_rows(host)
    for _ in range(2):
        work = await host.previews.work(job)
        assert (work["diff"].count("+a: b"), "+3 new" in work["diff"]) == (3, True)
    assert (ledger_rows(host), vault.read("Log.md")) == (before, None)
    await host.run_job("try")
    assert vault.read("Log.md") == "3 new\n"
    assert (await host.previews.work(job))["steps"][0]["kept"] == 0


async def test_a_job_with_a_model_is_previewed_without_it_and_sees_what_it_would(
    host, vault, model
):
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Books/Emma.md"]}))
    vault.configure(private=["Books/Ulysses.md"])
    job = JOB | {"steps": [{"tool": "list_notes"}], "prompt": "Sum up.", "output": "Log"}
    work = await host.previews.work(job, values_of=["status", "rating"])
    assert work["steps"][0]["values"] == {"status": [("read", 1)], "rating": [("5", 1)]}
    assert not [name for name in ("Emma", "Ulysses") if name in str(work)]
    assert ("+(The model's answer goes here.)" in work["diff"], model.requests) == (True, [])
    assert "Ulysses" in (await host.previews.work(job | {"prompt": ""}))["diff"]


async def test_the_model_is_tried_on_the_one_item_that_is_chosen(host, vault, model):
    job = JOB | {"steps": [NOTES], "forEach": "books", "form": {"fields": {"why": "text"}}}
    job |= {"output": {"note": "Log", "template": "{{title}}: {{answer.why}}"}}
    work = await host.previews.work(job)
    assert (work["items"], work["needs_model"]) == (["Dune", "Emma", "Ulysses"], True)
    model.script('{"why": "Wit"}')
    run = await host.runs.wait((await host.previews.one_item(job, 1))["id"])
    assert ("+Emma: Wit" in run["diff"], len(model.requests)) == (True, 1)
    assert vault.read("Log.md") is None


async def test_the_web_is_asked_only_on_request_and_then_once(host, vault):
    site = Site()
    vault.configure(tools={"web": True}, plugins={"web": {"allowedHosts": [site.host]}})
    url = site.put("/builds", '[{"id": 1, "ok": true}, {"id": 2, "ok": false}]', "application/json")
    step = {"tool": "read_url", "arguments": {"url": url}}
    work = await host.previews.work(JOB | {"steps": [step]})
    assert (work["needs_fetch"], work["error"], site.asked) == (True, "", [])
    await host.previews.work(JOB | {"steps": [step]}, fetch=True)
    work = await host.previews.work(JOB | {"steps": [step | {"where": ["ok = false"]}]})
    site.close()
    assert (work["steps"][0]["cells"], site.asked) == ([["2", "false"]], ["/builds"])


async def test_a_step_adds_the_heading_that_it_appends_under(host):
    add = {"path": "Dune", "heading": "Log", "content": "- {{title}}"}
    then = [{"tool": "append_note", "arguments": add}]
    work = await host.previews.work(JOB | {"steps": [NOTES], "forEach": "books", "then": then})
    assert work["diff"].endswith("+## Log\n+- Dune\n+- Emma\n+- Ulysses\n")


async def test_a_step_says_that_its_kind_of_tool_is_switched_off(host):
    steps = [{"tool": "read_feed", "arguments": {"url": "http://feed.test"}}]
    assert (
        "web tools are switched off" in (await host.previews.work(JOB | {"steps": steps}))["error"]
    )


async def test_a_failing_step_is_named_and_the_rows_before_it_still_show(host):
    steps = [NOTES, {"tool": "read_note", "arguments": {"path": "Gone"}}]
    work = await host.previews.work(JOB | {"steps": steps})
    assert (work["steps"][0]["kept"], work["steps"][1]) == (3, None)
    assert work["error"].startswith("Step 2 (read_note) failed")


async def test_a_job_on_new_notes_keeps_its_folder_under_another_schedule(host, vault, model):
    event = {"kind": "event", "on": "note_created", "path": "Books/**"}
    await host.jobs.add({"name": "Filing", "schedule": event, "forEach": True, "prompt": "File."})
    assert (await host.jobs.change("filing", {"schedule": "daily at 9am"}))["watch"] == ["Books/**"]
    model.script(*["Filed."] * 3)
    assert "[[Books/Emma]]: Filed." in (await host.run_job("filing"))["answer"]
    assert "watch" not in await host.jobs.change("filing", {"schedule": event})
