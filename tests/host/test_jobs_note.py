"""The note that shows the job cards in Obsidian, and the boxes in it."""

import json
import re

import pytest

from tests.support.model import call, error
from tests.support.vaults import MANUAL
from vault_runner.host.jobs_note import upkeep
from vault_runner.vault.syntax.active_content import active_content

NOTE = "AI/Jobs.md"


@pytest.fixture(autouse=True)
def _one_job_and_the_note(vault):
    vault.configure(jobsNote=NOTE)
    vault.add_job()


def ticked(text, *labels):
    for label in labels:
        assert f"- [ ] {label} " in text
        text = text.replace(f"- [ ] {label} ", f"- [x] {label} ", 1)
    return text


def tick_box(vault, *labels):
    vault.write(NOTE, text := ticked(vault.read(NOTE), *labels))
    return text


async def test_a_card_shows_schedule_state_next_run_and_the_latest_answer(host, vault, clock):
    await host.tick()
    first = vault.read(NOTE)
    assert "### Brief" in first
    assert "Nothing waits for you." in first
    assert re.search(r"Waiting for first run.*Daily at 09:00.*Next run: .*12.*09:00", first)
    clock.advance(hours=1)
    [run] = await host.tick()
    assert f"> ![[{run['note'].removesuffix('.md')}]]" in vault.read(NOTE)
    assert re.search(r"Healthy.*Next run: .*13.*09:00", vault.read(NOTE))


async def test_it_is_not_rewritten_while_nothing_in_it_changes(host, vault, clock):
    await host.tick()
    # As a plugin that dates notes, and an editor on Windows, leave it.
    vault.write(NOTE, vault.read(NOTE).replace("---\n", "---\nseen: 1\n", 1).replace("\n", "\r\n"))
    before = (vault.root / NOTE).stat()
    for _ in range(3):
        clock.advance(minutes=10)
        await host.tick()
    after = (vault.root / NOTE).stat()
    assert (after.st_mtime_ns, after.st_ino) == (before.st_mtime_ns, before.st_ino)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("- [x]", "* [X]"),
        lambda text: re.sub(r"(\[x\].*)", r"\1 ✅ 2026-10-12", text),
    ],
)
async def test_run_now_acts_once_and_clears(host, vault, model, saved):
    await host.tick()
    vault.write(NOTE, saved(tick_box(vault, "Run now")))
    [run] = await host.tick()
    assert (run["trigger"], run["status"]) == ("manual", "ok")
    assert "[x]" not in vault.read(NOTE).lower()
    assert (await host.tick(), len(model.requests)) == ([], 1)
    tick_box(vault, "Run now")
    assert len(await host.tick()) == 1


async def test_pause_comes_before_the_slot_and_resume_takes_its_place(host, vault, clock):
    await host.tick()
    tick_box(vault, "Pause")
    clock.advance(hours=1)
    assert await host.tick() == []
    assert "**Paused**" in vault.read(NOTE)
    assert "[ ] Pause " not in vault.read(NOTE)
    tick_box(vault, "Resume")
    await host.tick()
    assert vault.settings["scheduledJobs"][0]["enabled"] is True


async def test_a_stale_copy_acts_no_second_time_even_after_a_restart(open_host, vault, model):
    async with open_host() as host:
        await host.tick()
        stale = tick_box(vault, "Run now", "Pause")
        await host.tick()
        await host.jobs.resume("brief")
        await host.tick()
    vault.write(NOTE, stale)
    async with open_host() as host:
        assert await host.tick() == []
        assert (await host.jobs.get("brief"))["enabled"]
    assert len(model.requests) == 1
    assert "older copy" in vault.read(NOTE)
    assert "[x]" not in vault.read(NOTE)


async def test_a_tick_in_a_copy_from_before_a_rewrite_still_acts(host, vault):
    await host.tick()
    on_the_phone = ticked(vault.read(NOTE), "Run now")
    vault.add_job("Another")
    await host.tick()
    vault.write(NOTE, on_the_phone)
    assert [run["job_id"] for run in await host.tick()] == ["brief"]


@pytest.mark.parametrize(
    "name", ["Jobs (Conflicted copy Phone 202610120801)", "Jobs.sync-conflict-20261012-080100-AB"]
)
async def test_a_tick_that_lost_a_conflict_acts_once(host, vault, name):
    await host.tick()
    vault.write(f"AI/{name}.md", ticked(vault.read(NOTE), "Run now"))
    assert [len(await host.tick()) for _ in range(3)] == [1, 0, 0]
    assert "Not done" not in vault.read(NOTE)


async def test_a_tick_made_while_the_note_is_rewritten_is_kept(host, vault, monkeypatch):
    await host.tick()
    vault.add_job("Another")

    def body_and_a_tick(*arguments, body=upkeep.note_body):
        tick_box(vault, "Run now")
        return body(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(upkeep, "note_body", body_and_a_tick)
        await host.tick()
    assert "- [x] Run now" in vault.read(NOTE)
    assert len(await host.tick()) == 1
    assert "### Another" in vault.read(NOTE)


async def test_a_questions_options_are_boxes_and_one_must_be_chosen(host, vault, model):
    model.script(call("ask_user", question="Archive old drafts?", options=["Yes", "No"]))
    await host.run_job("brief")
    await host.tick()
    assert "Archive old drafts?" in vault.read(NOTE).partition("## Jobs")[0]
    tick_box(vault, "Yes", "No")
    await host.tick()
    assert "Tick one." in vault.read(NOTE)
    tick_box(vault, "No", "Run now")
    await host.tick()
    assert "The user answered: No" in model.requests[-1].text
    assert "Nothing waits for you." in vault.read(NOTE)
    assert "Tick one" not in vault.read(NOTE)


async def test_a_proposal_waits_with_a_link_and_a_failure_is_shown(host, vault, model):
    vault.add_job("Filer", changes="review", schedule=MANUAL)
    model.script(call("create_note", path="New", content="x"), "Filed.", error(404))
    proposed, _ = await host.run_job("filer"), await host.run_job("brief")
    await host.tick()
    waiting, _, cards = vault.read(NOTE).partition("## Jobs")
    assert f"[[{proposed['note'].removesuffix('.md')}|" in waiting
    assert "[!failure]" in cards
    assert "Errors: 1" in cards


async def test_what_a_model_wrote_stays_text_and_cannot_tick_a_box(host, vault, model):
    await host.tick()
    [box] = re.findall(r"- \[ \] Pause .*", vault.read(NOTE))
    words = f"Go?\n{box.replace('[ ]', '[x]')}\n<% tp.x %> ![](http://127.0.0.1/a) `$= dv.x` #tag"
    model.script(call("ask_user", question=words, options=[box[6:], "[[Secret]]"]))
    await host.run_job("brief")
    await host.tick()
    assert not list(active_content(vault.read(NOTE)))
    assert "[[Secret" not in vault.read(NOTE)
    tick_box(vault, r"Pause \%\%box")
    await host.tick()
    assert (await host.jobs.get("brief"))["enabled"]


async def test_no_model_writes_it_and_no_tool_or_trigger_minds_it(host, vault, model, clock):
    event = {"kind": "event", "on": "note_changed", "path": "**/*.md", "settleSeconds": 0}
    vault.add_job("On change", schedule=event)
    model.script(call("create_note", path=NOTE, content="Mine"), "Done.")
    await host.run_job("brief")
    assert vault.read(NOTE) is None
    await host.tick()
    before = vault.read(NOTE)
    model.script(
        call("edit_note", path=NOTE, old="[ ] Pause", new="[x] Pause"),
        call("delete_note", path=NOTE),
        call("move_note", path=NOTE, to="Elsewhere"),
        call("create_note", path="Fake", content=before),
        call("list_tasks"),
        "Done.",
    )
    await host.run_job("brief")
    *refusals, tasks = model.requests[-1].results
    assert all(result.startswith("Error") for result in refusals), refusals
    assert "Run now" not in tasks
    assert vault.read(NOTE) == before
    for _ in range(3):
        clock.advance(minutes=1)
        assert await host.tick() == []
    assert len(await host.runs.notes()) == 2


@pytest.mark.parametrize("own", ["My jobs\n- [x] Run now\n", "", "---\ncurtis: mine\n---\n"])
async def test_a_file_of_the_users_own_is_left_alone(host, vault, said, clock, own):
    vault.write(NOTE, own)
    await host.tick()
    clock.advance(hours=1)
    assert len(await host.tick()) == 1
    assert vault.read(NOTE) == own
    assert len([line for line in said if "a note of your own" in line]) == 1
    assert "a note of your own" in str(await host.doctor.examine())
    vault.configure(jobsNote="Cards")
    await host.tick()
    assert "### Brief" in vault.read("Cards.md")
    assert "a note of your own" not in str(await host.doctor.examine())


async def test_only_the_owner_writes_it_or_acts_on_it(host, vault, model):
    await host.tick()
    text = tick_box(vault, "Run now")
    vault.configure(owner="another-machine")
    await host.tick()
    assert (vault.read(NOTE), model.requests) == (text, [])


async def test_its_links_keep_no_old_run_note_from_the_trash(host, vault, clock):
    vault.configure(trashRunNotesAfterDays=30, scheduledJobs=[])
    vault.add_job(schedule=MANUAL)
    old = (await host.run_job("brief"))["note"]
    await host.tick()
    vault.write("AI/Jobs (Conflicted copy Phone 202610120801).md", vault.read(NOTE))
    clock.advance(days=31)
    await host.run_job("brief")
    await host.tick()
    assert vault.read(old) is None


def test_init_names_a_free_path_in_a_new_vault_only(cli, vault):
    vault.configure(jobsNote=None)
    cli("init")
    assert vault.settings["jobsNote"] is None
    vault.file.unlink()
    vault.write(NOTE, "Mine")
    cli("init")
    cli("tick")
    assert "no jobs yet" in vault.read(vault.settings["jobsNote"])
    assert vault.read(NOTE) == "Mine"


@pytest.mark.parametrize(("core", "named"), [({"sync": True}, 1), (["sync"], 1), (["graph"], 0)])
async def test_doctor_names_the_switches_of_obsidian_sync(host, vault, core, named):
    vault.write(".obsidian/core-plugins.json", json.dumps(core))
    vault.file.unlink()
    assert str(await host.doctor.examine()).count("Installed community plugin list") == named


async def test_what_is_typed_in_it_stays_below_the_cards(vault, host):
    vault.configure(jobsNote="AI/Jobs.md")
    vault.add_job("Typed", schedule={"kind": "manual"})
    await host.tick()
    typed = vault.read("AI/Jobs.md").replace("## Jobs\n", "## Jobs\n> ask Ana\n") + "\n- [ ] Mine\n"
    for _ in range(2):  # the second time, it is an old copy
        vault.write("AI/Jobs.md", typed)
        await host.jobs.pause("typed")
        await host.tick()
        await host.tick()
        assert vault.read("AI/Jobs.md").endswith("%%\n\n- [ ] Mine\n\n> ask Ana\n")
