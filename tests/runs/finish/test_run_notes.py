import os

import pytest
from markdown_it import MarkdownIt

from tests.support.model import call, error
from vault_runner.vault.syntax.active_content import active_content
from vault_runner.vault.vault import Vault


async def test_the_note_is_as_designed(vault, model, host, clock):
    vault.add_job("Weekly review")
    await host.tick()
    clock.advance(hours=1)
    model.script(lambda _: clock.advance(milliseconds=8421) or "The agent's answer.")
    [run] = await host.tick()
    assert vault.read("AI/Scheduled/Weekly review 2026-10-12 09-00.md") == (
        "---\ncurtis: scheduled-run\njob: Weekly review\njob_id: weekly-review\n"
        "agent: default assistant\ntrigger: schedule\nschedule: Daily at 09:00\nstatus: ok\n"
        "ran_at: 2026-10-12T09:00:00+02:00\nduration_ms: 8421\nslot: 2026-10-12T09:00:00+02:00\n"
        f"run_id: {run['id']}\nmodel: some-model\ntokens_in: 1000\ntokens_out: 100\n"
        "cost_usd: 0.002\n---\n\nThe agent's answer.\n\n*No note was changed.*\n"
    )


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ('a/b: "c" #d [[e]]?', "a b c d e"),
        ("../../up", "up"),
        ("no", "no"),
        ("CON.txt", "CON_.txt"),
        ("☕ Café 週報", "Café 週報"),
        ("週" * 200, "週" * 60),
    ],
)
async def test_any_name_makes_a_portable_file_and_stays_text(name, file, vault, host):
    vault.add_job(name, id="job", timezone="Asia/Tokyo")
    await host.run_job("job")
    await host.run_job("job")
    assert [(note.path, note["job"]) for note in vault.run_notes()] == [
        (f"AI/Scheduled/{file} 2026-10-12 15-00{number}.md", name) for number in ("", " 2")
    ]


async def test_nothing_in_a_note_loads_or_runs(vault, model, host):
    active = (
        '![x](https://example.org/a.png) <img src="https://example.org/b"> <%* go() %>\n'
        "```dataviewjs\ngo()\n```"
    )
    vault.add_job("<% name %>", id="job", prompt=active)
    model.script(call("create_note", path="n.md", content=active), active, error(400, active))
    await host.run_job("job")
    await host.run_job("job")
    assert [active_content(vault.read(note.path)) for note in vault.run_notes()] == [[], []]


async def test_an_answer_waits_in_the_ledger_until_its_note_can_be_written(
    vault, model, host, said, monkeypatch
):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    vault.add_job()
    model.script("Precious.")
    with monkeypatch.context() as patch:
        patch.setattr(Vault, "create", full_disk)
        run = await host.run_job("brief")
        await host.tick()
        card = await host.jobs.get("brief")
    assert run["answer"] == "Precious."
    assert (card["state"], "No space left" in card["last_error"]) == ("errors", True)
    await host.tick()
    assert [note.content for note in vault.run_notes()] == ["Precious.\n\n*No note was changed.*"]
    assert (await host.jobs.get("brief"))["state"] == "healthy"
    assert len(said) == 1


async def test_a_note_written_just_before_a_crash_is_not_written_again(vault, host):
    vault.add_job()
    run = await host.run_job("brief")
    host.runtime.services.ledger.runs._update(run["id"], note=None, to_note=True, owner="dead")
    await host.tick()
    assert len(vault.run_notes()) == 1


async def test_runs_filters_notes_wherever_they_are(vault, model, host, clock):
    vault.add_job()
    vault.add_job("Other")
    await host.run_job("brief")
    os.rename(vault.root / vault.run_notes()[0].path, vault.root / "kept.md")
    clock.advance(days=8)
    model.script(error(401))
    await host.run_job("other")

    async def found(**filters):
        return [note["job"] for note in await host.runs.notes(**filters)]

    assert await found() == ["Other", "Brief"]
    assert await found(status="error") == await found(since="7d") == ["Other"]
    assert await found(where={"model": "some-model"}) == ["Brief"]
    assert (await host.runs.notes(job="Brief"))[0]["path"] == "kept.md"


async def test_nothing_new_is_quiet_only_for_a_quiet_job_that_changed_nothing(vault, model, host):
    vault.add_job("Quiet", quiet=True)
    vault.add_job("Loud")
    nothing = call("finish", outcome="nothing_new")
    model.script(nothing, nothing, call("create_note", path="n.md", content="x"), nothing)
    for job in ("quiet", "loud", "quiet"):
        await host.run_job(job)
    assert [run["note"] is not None for run in reversed(await host.runs.history())] == [
        False,
        True,
        True,
    ]


async def test_an_agent_that_could_not_do_the_task_fails_and_changes_nothing(vault, model, host):
    vault.add_job()
    model.script(
        call("create_note", path="n.md", content="x"),
        call("finish", outcome="failed", summary="No table."),
    )
    assert (await host.run_job("brief"))["error"] == "The agent could not do the task: No table."
    assert vault.read("n.md") is None


async def test_retention_drops_logs_and_undo_data_and_keeps_notes_and_approvals(
    vault, model, host, clock
):
    vault.configure(retentionDays=7)
    vault.add_job(schedule={"kind": "manual"})
    model.script(
        call("create_note", path="n.md", content="x"),
        "Made. " * 999,
        call("delete_note", path="n.md"),
    )
    old = await host.run_job("brief")
    await host.run_job("brief")
    clock.advance(days=8)
    await host.tick()
    assert await host.runs.events(old["id"]) == []
    pruned = await host.runs.get(old["id"])
    assert (pruned["can_undo"], pruned["answer"]) == (False, old["summary"])
    assert (len(vault.run_notes()), len(await host.approvals.list())) == (2, 1)


@pytest.mark.parametrize(
    "text", ["Which?\n\n\t![x](https://example.org/a.png)", "```\n\t```\n<iframe src=x>\n```"]
)
async def test_a_question_stays_inert_inside_its_callout(text, vault, model, host):
    vault.add_job()
    model.script(call("ask_user", question=text))
    await host.run_job("brief")
    html = MarkdownIt().render(vault.run_notes()[0].content)
    assert "<img" not in html
    assert "<iframe" not in html


@pytest.mark.parametrize(
    ("query", "is_kept"),
    [
        ('```base\nformulas:\n  a: image("https://example.org/a")\n```', False),
        ("```mermaid\ngraph TD\nA[<img src='https://example.org/a'>]\n```", False),
        ('`= "![](https://example.org/a)"`', False),
        ("```dataview\nLIST FROM #tea\n```\nSee https://example.org and `= this.rating`.", True),
    ],
)
async def test_a_query_is_made_inert_only_if_it_holds_a_web_address(
    query, is_kept, vault, model, host
):
    vault.add_job()
    model.script(query)
    await host.run_job("brief")
    assert vault.run_notes()[0].content.startswith(f"{query}\n") == is_kept


async def test_a_misspelt_key_is_pointed_out_in_the_note(vault, host):
    vault.add_job(chnages="review")
    await host.run_job("brief")
    assert 'Did you mean "changes"?' in vault.run_notes()[0].content
