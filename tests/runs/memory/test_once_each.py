"""No note is dropped, and none is paid for twice."""

import asyncio

import pytest

from tests.support.items import STARTS, TEA, TOPIC, asked, file_in, in_hand, on, rename
from tests.support.model import Hold, error
from tests.support.vaults import MANUAL
from vault_runner.runs.execute import job_run

NEWS = ["note_created", "note_changed", "watch"]


@pytest.fixture
def start(vault, model, tick):
    async def add(kind, **keys):
        (vault.root / "Inbox").mkdir(exist_ok=True)
        vault.add_job(**STARTS[kind] | keys)
        await tick()
        model.requests.clear()

    return add


def unreadable_for(name):
    return lambda request: "No JSON here." if name in in_hand(request) else TEA


@pytest.mark.parametrize("kind", NEWS)
async def test_a_note_whose_reply_was_unreadable_is_taken_later(
    vault, model, host, tick, start, kind
):
    await start(kind, form=TOPIC)
    model.otherwise = unreadable_for("b.md")
    vault.write("Inbox/a.md", "A\n")
    vault.write("Inbox/b.md", "B\n")
    await tick()
    model.requests.clear()
    model.otherwise = TEA
    vault.write("Inbox/c.md", "C\n")
    await tick()
    assert asked(model) == ["Inbox/b.md", "Inbox/c.md"]
    assert "topic: tea" in vault.read("Inbox/b.md")
    assert await tick() == []


@pytest.mark.parametrize("kind", STARTS)
async def test_a_failed_note_has_three_more_tries_or_until_it_is_edited(
    vault, model, host, start, kind
):
    await start(kind, form=TOPIC)
    model.otherwise = unreadable_for("b.md")
    vault.write("Inbox/b.md", "B\n")
    ends = [(await host.run_job("brief"))["status"] for _ in range(5)]
    assert ends == ["error"] * 4 + ["ok"]
    model.otherwise = TEA
    vault.write("Inbox/b.md", "B, mended\n")
    await host.run_job("brief")
    assert "topic: tea" in vault.read("Inbox/b.md")


@pytest.mark.parametrize("for_each", [True, None])
async def test_a_note_that_a_failed_run_left_is_taken_under_its_new_name(
    vault, model, host, tick, start, for_each
):
    await start("note_created", forEach=for_each)
    vault.write("Inbox/a.md", "A\n")
    model.script(error(400, "No."))
    assert [run["status"] for run in await tick()] == ["error"]
    rename(vault, "Inbox/a.md", "Inbox/Better.md")
    assert await tick() == []
    model.requests.clear()
    await host.run_job("brief")
    assert asked(model) == ["Inbox/Better.md"]


@pytest.mark.parametrize("kind", NEWS)
@pytest.mark.parametrize("to", ["Notes/Idea.md", "Inbox/Idea.md", ".trash/Untitled.md"])
@pytest.mark.parametrize(("old", "new"), [("First\n", "Second\n"), ("", "")])
async def test_a_new_note_at_the_path_of_one_that_just_left_is_news(
    vault, model, tick, start, kind, to, old, new
):
    await start(kind)
    vault.write("Inbox/Untitled.md", old)
    await tick()
    model.requests.clear()
    rename(vault, "Inbox/Untitled.md", to)
    vault.write("Inbox/Untitled.md", new)
    await tick()
    assert asked(model) == ["Inbox/Untitled.md"]


async def test_a_note_that_is_saved_by_a_rename_was_not_created(vault, tick, start):
    await start("note_created")
    for name in "ab":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    await tick()
    for name in "ab":
        vault.write(".draft", f"More on {name}\n")
        rename(vault, ".draft", f"Inbox/{name}.md")
    assert await tick() == []


@pytest.mark.parametrize("kind", NEWS)
async def test_a_finished_note_that_is_renamed_is_not_done_again(vault, model, tick, start, kind):
    await start(kind, form=TOPIC)
    model.otherwise = TEA
    vault.write("Inbox/a.md", "A\r\n")
    await tick()
    rename(vault, "Inbox/a.md", "Inbox/Sub/b.md")
    assert await tick() == []
    vault.write("Inbox/copy.md", vault.read("Inbox/Sub/b.md"))
    assert len(await tick()) == 1


async def test_a_note_that_is_renamed_and_edited_was_not_created(vault, host, tick, start):
    await start("note_created")
    text = "".join(f"Line {number} of the note\n" for number in range(20))
    vault.write("Inbox/a.md", text)
    await tick()
    await asyncio.to_thread(host.runtime.services.index.history.renamed)
    rename(vault, "Inbox/a.md", "Inbox/b.md")
    vault.write("Inbox/b.md", text + "One more\n")
    assert await tick() == []


async def test_after_a_cap_a_renamed_note_is_not_done_again(vault, model, host):
    model.otherwise = TEA
    for name in "abc":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    vault.add_job(**STARTS["filter"], form=TOPIC, limits={"maxTokens": 2300})
    await host.run_job("brief")
    done = asked(model)
    rename(vault, done[0], "Inbox/renamed.md")
    await host.run_job("brief")
    assert sorted([*done, *asked(model)]) == [f"Inbox/{name}.md" for name in "abc"]


@pytest.mark.parametrize("kind", NEWS)
async def test_a_filed_note_that_sync_brings_back_is_no_news(vault, model, tick, start, kind):
    await start(kind)
    model.otherwise = file_in("Filed")
    vault.write("Inbox/a.md", "A\n")
    await tick()
    assert vault.read("Filed/a.md") == "A\n"
    vault.write("Inbox/a.md", "A\n")
    assert [*await tick(), *await tick()] == []
    vault.write("Inbox/a.md", "Typed into a new note that began the same\n")
    assert len(await tick()) == 1


@pytest.mark.parametrize("kind", ["filter", "note_created"])
async def test_stop_from_another_process_keeps_the_finished_notes(
    vault, model, host, open_host, start, kind
):
    await start(kind, form=TOPIC)
    for number in range(30):
        vault.write(f"Inbox/{number:02}.md", f"Text {number}\n")
    held = [Hold(TEA) for _ in range(4)]
    model.script(*[TEA] * 16, *held)
    run = await host.jobs.run("brief")
    assert await asyncio.to_thread(lambda: all(each.reached.wait(20) for each in held))
    async with open_host() as other:
        await other.jobs.stop("brief")
    for each in held:
        each.release()
    answer = (await host.runs.wait(run["id"]))["answer"]
    assert answer.startswith("Finished 16 of 30 notes. 14 wait for the next run. The run was stop")
    untagged = [p for n in range(30) if "tea" not in vault.read(p := f"Inbox/{n:02}.md")]
    model.requests.clear()
    model.otherwise = TEA
    if kind == "note_created":
        assert await host.tick() == []  # Stop starts no further run
    await host.run_job("brief")
    assert (asked(model), len(untagged)) == (untagged, 14)


async def test_a_provider_that_fails_midway_costs_no_finished_note(vault, model, host):
    for number in range(8):
        vault.write(f"Inbox/{number}.md", f"Text {number}\n")
    vault.add_job(**STARTS["filter"], form=TOPIC)
    model.script(*[TEA] * 5)
    model.otherwise = error(401, "Bad key")
    await host.run_job("brief")
    model.requests.clear()
    model.otherwise = TEA
    await host.run_job("brief")
    assert len(asked(model)) == 3
    assert all("tea" in vault.read(f"Inbox/{number}.md") for number in range(8))


@pytest.mark.parametrize("kind", NEWS)
async def test_a_dry_run_finishes_nothing(vault, model, host, tick, start, kind):
    await start(kind)
    vault.write("Inbox/a.md", "A\n")
    await host.run_job("brief", dry_run=True)
    await tick()
    assert asked(model) == ["Inbox/a.md"] * 2


async def test_run_now_leaves_old_notes_alone_until_they_are_asked_for(vault, model, host):
    model.otherwise = TEA
    for name in "ab":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    vault.add_job(schedule=on(), forEach=True, form=TOPIC)
    run = await host.run_job("brief")
    assert (model.requests, "Old notes are left alone: 2." in run["remarks"][0]) == ([], True)
    run = await host.runs.wait((await host.jobs.run("brief", old_notes=True))["id"])
    assert (run["changed"], run["approvals"][0]["reason"]) == ([], "It goes through old notes.")
    await host.approvals.approve(run["approvals"][0]["id"])
    assert "topic: tea" in vault.read("Inbox/a.md")
    assert (await host.run_job("brief"))["remarks"] == []
    assert asked(model) == ["Inbox/a.md", "Inbox/b.md"]


async def test_old_notes_that_a_cap_leaves_are_never_edited_unasked(vault, model, host, tick):
    model.otherwise = TEA
    for name in "abc":
        vault.write(f"Inbox/{name}.md", f"Text of {name}\n")
    vault.add_job(schedule=on(), forEach=True, form=TOPIC, limits={"maxTokens": 2300})
    await host.runs.wait((await host.jobs.run("brief", old_notes=True))["id"])
    assert await tick() == []
    assert "Old notes are left alone: 1." in (await host.run_job("brief"))["remarks"][0]


async def test_a_job_with_no_glob_has_no_old_notes(vault, host):
    vault.add_job(schedule=MANUAL)
    with pytest.raises(Exception, match="has no old notes"):
        await host.jobs.run("brief", old_notes=True)


async def test_a_note_that_is_approved_while_a_run_chooses_its_notes_is_not_done_again(
    vault, host, monkeypatch
):
    vault.write("Clip.md", "---\nstatus: new\n---\nText\n")
    steps = [
        {"tool": "append_note", "arguments": {"path": "{{note}}", "content": "seen"}},
        {"tool": "set_property", "arguments": {"path": "{{note}}", "name": "status", "value": "x"}},
    ]
    vault.add_job(prompt="", forEach={"where": ["status = new"]}, steps=steps, changes="review")
    [approval] = (await host.run_job("brief"))["approvals"]
    loop, notes_to_do = asyncio.get_running_loop(), job_run.notes_to_do

    def approved_just_after(*arguments):
        notes = notes_to_do(*arguments)
        asyncio.run_coroutine_threadsafe(host.approvals.approve(approval["id"]), loop).result()
        return notes

    monkeypatch.setattr(job_run, "notes_to_do", approved_just_after)
    run = await host.run_job("brief")
    assert (run["status"], run["approvals"]) == ("ok", [])
    assert vault.read("Clip.md").count("seen") == 1
