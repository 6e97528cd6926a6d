"""What a run's model is shown of private and excluded notes."""

import pytest

from tests.support.model import call, error
from tests.support.runs import making, move, run_with
from tests.support.speech import SpeechServer
from vault_runner.errors import Invalid

EVERYWHERE = [
    *(("read_note", {"path": path}) for path in ("Journal/Day", "Letter", "[[Visit]]")),
    *(
        (tool, {"include_hidden": True, "folder": folder, **arguments})
        for folder in ("", "Old", "Journal")
        for tool, arguments in (
            ("search_notes", {"query": "kiln"}),
            ("list_tasks", {}),
            ("list_changes", {"since": "2020-01-01"}),
        )
    ),
    ("edit_note", {"path": "Visit", "old": "kiln visi t", "new": ""}),
    ("create_note", {"path": "Copy", "template": "Journal/Day"}),
    move("Journal/Day", "Day"),
]


async def test_a_hosted_model_cannot_reach_them_and_the_run_says_so(vault, host, model, sent):
    vault.write("Plan.md", "The kiln plan. ![[Day]] ![[Letter]] ![[Visit]]\n")
    vault.add_job(prompt="Keep old and private things private. [[Plan]]")
    result = await run_with(host, model, *EVERYWHERE)
    assert "The kiln plan" in sent()
    assert "SECRET" not in sent()
    assert "is private, so only the embedded model" in model.requests[-1].results[0]
    assert model.requests[-1].results[3].endswith("Private and excluded notes are left out.")
    assert "Kept from the model: 3 private or excluded files." in result["remarks"]
    assert not result["changed"]


@pytest.mark.parametrize(
    "job",
    [
        {"prompt": "Read [[Letter]]."},
        {"steps": [{"tool": "list_tasks", "arguments": {"folder": "Old"}}]},
        {"forEach": {"folder": "Old"}},
        {"watch": ["Old/**"]},
    ],
)
async def test_a_job_that_names_an_excluded_note_is_shown_it(vault, host, sent, job):
    vault.add_job(**job)
    await host.run_job("brief")
    assert "SECRET" in sent()


async def test_naming_opens_no_private_note(vault, host, sent):
    vault.add_job(prompt="Read [[Day]] in Journal/.", watch=["Journal/**"])
    assert (await host.run_job("brief"))["status"] == "ok"
    assert "SECRET" not in sent()


@pytest.mark.parametrize("for_each", [None, True])
@pytest.mark.parametrize(
    "trigger",
    [
        {"watch": ["**/*.md"], "schedule": {"kind": "interval", "minutes": 5}},
        {"schedule": {"kind": "event", "on": "note_changed", "path": "**", "settleSeconds": 0}},
    ],
)
async def test_they_start_no_run(vault, host, model, clock, sent, trigger, for_each):
    async def change(*paths):
        for path in paths:
            vault.write(path, f"{vault.read(path)}More.\n")
        for _ in range(2):
            clock.advance(minutes=5)
            await host.tick()

    vault.add_job(**trigger, forEach=for_each)
    await change()
    before = len(vault.run_notes())
    await change("Journal/Day.md", "Old/Letter.md", "Visit.md")
    assert len(vault.run_notes()) == before
    await change("Plan.md", "Journal/Day.md", "Old/Letter.md", "Visit.md")
    assert "plan.\nMore." in model.requests[-1].text
    assert not any(word in sent() for word in ("SECRET", "Journal", "Letter", "Visit"))


async def test_the_history_hides_notes_that_were_moved_deleted_or_untagged(
    vault, host, model, clock, sent
):
    vault.add_job(steps=[{"tool": "list_changes", "arguments": {"include_hidden": True}}])
    await host.run_job("brief")
    clock.advance(hours=1)
    (vault.root / "Old/Letter.md").unlink()
    (vault.root / "Journal/Day.md").unlink()
    vault.write("Day.md", "SECRET kiln of Journal/Day.md\n")
    vault.write("Visit.md", "A visit.\n")
    vault.write("Plan.md", "The new plan.\n")
    await host.run_job("brief")
    assert "The new plan" in sent()
    assert not any(words in sent() for words in ("SECRET task", "kiln visit", "Letter"))


async def test_memory_conventions_and_prompt_files_are_held_to_the_rule(vault, host, sent):
    vault.write("AGENTS.md", "SECRET rule #health\n")
    vault.write("Old/Memory.md", "- SECRET fact\n")
    vault.write("Old/Task.md", "Count the tins.\n")
    vault.configure(memoryFile="Old/Memory.md")
    vault.add_job(promptFile="Old/Task")
    vault.add_job("Other", promptFile="Journal/Day")
    remarks = " ".join((await host.run_job("brief"))["remarks"])
    assert "not shown AGENTS.md" in remarks
    assert "not shown the memory note" in remarks
    assert "is private" in (await host.run_job("other"))["error"]
    assert "Count the tins" in sent()
    assert "SECRET" not in sent()


async def test_unreadable_exclusions_stop_the_run(vault, host, model, sent):
    vault.write(".obsidian/app.json", '{"userIgnoreFilters": ["Ol')
    vault.add_job()
    result = await run_with(host, model, ("read_note", {"path": "Old/Letter"}))
    assert "app.json" in result["error"]
    assert "SECRET" not in sent()
    assert any("No run reads a note" in each["message"] for each in await host.doctor.examine())


async def test_a_local_model_reads_private_notes_but_not_excluded_ones(vault, host, near):
    vault.add_job(agentName="Near")
    await run_with(host, near, *EVERYWHERE[:3])
    assert ["SECRET" in each for each in near.requests[-1].results] == [True, False, True]


@pytest.mark.parametrize(("path", "status"), [("Plan", "ok"), ("Journal/Day", "error")])
async def test_a_hosted_fallback_stands_in_until_a_private_note_is_read(
    vault, host, near, sent, path, status
):
    vault.add_job(agentName="Near")
    near.script(call("read_note", path=path))
    near.otherwise = error(503)
    assert (await host.run_job("brief"))["status"] == status
    assert "SECRET" not in sent()


async def test_a_fallback_that_asks_for_a_private_note_is_not_sent_it(
    vault, host, model, near, sent
):
    vault.add_job(agentName="Near")
    near.otherwise = error(503)
    model.script(making(EVERYWHERE[0]))
    assert (await host.run_job("brief"))["status"] == "error"
    assert len(model.requests) == 1


async def test_the_mark_is_not_in_the_settings_and_a_new_address_loses_it(vault, host, near, model):
    async def is_local():
        return next(each["local"] for each in await host.providers.list() if each["id"] == "near")

    assert await is_local()
    assert "local" not in vault.settings["providers"]["near"]
    for address in (model.url, near.url):
        vault.configure(providers={"near": {"baseUrl": address, "local": True}})
        assert not await is_local()
    with pytest.raises(Invalid, match="hosted service"):
        await host.providers.mark_local("openai")


async def test_a_local_model_is_not_reached_through_a_proxy(vault, host, near, model, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    vault.add_job(agentName="Near", prompt="Read [[Day]].")
    await host.run_job("brief")
    assert (len(near.requests), len(model.requests)) == (1, 0)


async def test_a_private_recording_goes_only_to_a_local_speech_model(vault, host):
    vault.write("Journal/Memo.mp3", "sound")
    with SpeechServer() as speech:
        chosen = {"providerId": "ear", "modelId": "whisper"}
        vault.configure(providers={"ear": {"baseUrl": speech.url}}, transcription=chosen)
        vault.add_job(
            prompt="", steps=[{"tool": "transcribe_audio", "arguments": {"path": "Memo.mp3"}}]
        )
        assert "was not transcribed. It is private" in (await host.run_job("brief"))["error"]
        assert not speech.forms
        await host.providers.mark_local("ear")
        assert (await host.run_job("brief"))["answer"] == speech.text


def test_the_command_shows_and_changes_what_is_private(vault, cli):
    said = cli("private", "--add", "Jurnal", "--remove", "#health")
    assert "Private: Journal (files: 1)" in said
    assert '"Jurnal" in `private` matches no file' in said
    assert (vault.settings["private"], vault.settings["version"]) == (["Journal", "Jurnal"], 2)
    assert "may be sent private notes" in cli("providers", "local", "work")
    assert cli("private", "--json")["local_providers"] == ["embedded", "work"]
