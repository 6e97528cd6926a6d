"""Forms that are filled in from the vault's own notes."""

import json
import shutil
from pathlib import Path

import frontmatter
import psutil
import pytest

import vault_runner
from tests.support.library import BOOK, BREAD, prose, write_library

FOLDER = {"folder": True}
SAMPLE = Path(vault_runner.__file__).parent.parent / "sample_vault"


@pytest.fixture
def run(vault, host):
    async def run(form=FOLDER, provider=None, old_notes=False, **keys):
        vault.configure(activeProvider=provider, scheduledJobs=[])
        vault.add_job(**{"prompt": "", "forEach": {"folder": "Inbox"}, "form": form} | keys)
        return await host.runs.wait((await host.jobs.run("brief", old_notes=old_notes))["id"])

    return run


async def waiting(host):
    """The choices that wait, each with whether it is ticked, by the note's name."""
    return {
        Path(choice["note"]).stem: choice | {"is_sure": item["is_sure"], "number": item["number"]}
        for approval in await host.approvals.list()
        for item in approval["items"]
        for choice in item["choices"]
        if item["state"] == "waiting"
    }


def candidates(choice):
    return [each["value"] for each in choice["candidates"]]


async def test_with_no_provider_sure_notes_move_and_an_unsure_one_waits(run, vault, host):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    vault.write("Inbox/A baker's life.md", BOOK + prose("reading", 99))
    vault.write("Inbox/Picnic.md", "Pack a loaf and sugar for the train and the ferry.\n")
    before = psutil.Process().children()
    done = await run()
    assert (done["status"], vault.read("Recipes/Bread.md")) == ("ok", BREAD)
    assert vault.read("Books/A baker's life.md")
    [(name, choice)] = (await waiting(host)).items()
    assert (name, choice["is_sure"], len(candidates(choice))) == ("Picnic", False, 3)
    assert set(candidates(choice)[:2]) == {"Recipes", "Trips"}
    assert choice["reason"].startswith(f'like "{choice["values"][0][0]}')
    assert vault.read("Inbox/Picnic.md")
    assert psutil.Process().children() == before


async def test_a_provider_is_not_called_where_there_is_enough_to_learn_from(run, vault, model):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    await run({"folder": True, "properties": ["tags", "status"]}, "work")
    saved = frontmatter.loads(vault.read("Recipes/Bread.md")).metadata
    assert (saved, model.requests) == ({"tags": ["baking"], "status": "done"}, [])


async def test_a_rule_goes_to_the_model_with_examples_but_no_private_or_excluded_one(
    run, vault, model
):
    write_library(vault)
    vault.write(".obsidian/app.json", json.dumps({"userIgnoreFilters": ["Hidden/"]}))
    vault.configure(private=["Recipes/Secret*"])
    for path in ("Hidden/Loaf.md", "Recipes/Secret loaf.md", "Inbox/Bread.md"):
        vault.write(path, BREAD)
    model.script('{"folder": "Trips"}')
    await run(provider="work", prompt="Bread goes with trips.")
    [request] = model.requests
    assert "Recipes: R" in request.text
    assert "tags: [baking" in request.text
    assert not any(word in request.text for word in ("Secret", "Hidden", "Loaf"))
    assert vault.read("Trips/Bread.md") == BREAD


async def test_a_model_s_choice_that_the_examples_are_against_is_unsure(run, vault, model, host):
    write_library(vault, each=2)
    vault.write("Inbox/Picnic.md", "Pack a loaf and sugar for the train and the ferry.\n")
    model.script('{"folder": "Books"}')
    await run(provider="work")
    choice = (await waiting(host))["Picnic"]
    assert (choice["values"], choice["is_sure"]) == (["Books"], False)


async def test_a_prompt_that_names_no_folder_does_not_make_a_model_s_choice_sure(
    run, vault, model, host
):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    model.script('{"folder": "Books"}')
    await run(provider="work", prompt="File this note.")
    choice = (await waiting(host))["Bread"]
    assert (candidates(choice)[:2], choice["is_sure"]) == (["Books", "Recipes"], False)


async def test_a_list_goes_to_the_model_only_if_the_examples_do_not_settle_it(run, vault, model):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    await run({"folder": ["Recipes", "Trips"]}, "work")
    assert (vault.read("Recipes/Bread.md"), model.requests) == (BREAD, [])
    vault.write("Inbox/Rye.md", BREAD)
    model.script('{"folder": "Loaves"}')
    await run({"folder": ["Recipes", "Loaves"]}, "work")
    assert vault.read("Loaves/Rye.md") == BREAD


async def test_a_step_gets_a_sure_choice_and_never_an_unsure_one(run, vault):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    vault.write("Inbox/Picnic.md", "Pack a loaf and sugar for the train and the ferry.\n")
    note = {"path": "Log/{{title}} filed", "content": "In {{answer.folder}}"}
    await run(then=[{"tool": "create_note", "arguments": note}])
    said = [vault.read(f"Log/{name} filed.md").strip() for name in ("Bread", "Picnic")]
    assert said == ["In Recipes", "In"]


async def test_a_note_that_has_its_tag_is_not_asked_about(run, vault, host):
    write_library(vault)
    vault.write("Inbox/Bread.md", f"---\ntags: [baking]\n---\n{BREAD}")
    done = await run({"properties": ["tags"]})
    assert (done["answer"], await waiting(host)) == (
        "- [[Inbox/Bread]]: nothing to add to tags",
        {},
    )


async def test_run_now_on_tag_new_clippings_leaves_old_ones_until_asked_and_approved(vault, host):
    write_library(vault)
    vault.write("Clippings/Bread.md", BREAD)
    vault.configure(activeProvider=None)
    id = (await host.recipes.add("Tag new clippings"))["id"]
    assert (await host.run_job(id))["approvals"] == []
    assert (await host.memory.get(id))["old_notes"] == 1
    [approval] = (await host.runs.wait((await host.jobs.run(id, old_notes=True))["id"]))[
        "approvals"
    ]
    assert vault.read("Clippings/Bread.md") == BREAD
    await host.approvals.approve(approval["id"])
    assert frontmatter.loads(vault.read("Clippings/Bread.md"))["tags"] == ["baking"]


@pytest.mark.parametrize("replaces", [False, True])
async def test_a_value_that_is_filled_in_is_replaced_only_if_asked_or_approved(
    run, vault, host, replaces
):
    write_library(vault)
    vault.write("Inbox/Bread.md", f"---\nstatus: mine\ntags: clay wheel\n---\n{BREAD}")
    vault.write("Inbox/Buns.md", f"---\nstatus:\ntags: [baking]\n---\n{BREAD}")
    await run({"properties": ["status", "tags"]} | ({"replace": True} if replaces else {}))
    saved = frontmatter.loads(vault.read("Inbox/Bread.md")).metadata
    assert saved == {"status": "done" if replaces else "mine", "tags": ["clay", "wheel", "baking"]}
    assert frontmatter.loads(vault.read("Inbox/Buns.md"))["status"] == "done"
    said = [each["reason"].split(";")[0] for each in (await waiting(host)).values()]
    assert said == ([] if replaces else ['it would replace "mine"'])


async def test_a_denied_folder_does_not_return_and_the_next_best_is_not_sure(run, vault, host):
    write_library(vault)
    vault.write("Inbox/Bread.md", BREAD)
    await run(changes="review")
    [approval] = await host.approvals.list()
    await host.approvals.deny(approval["id"])
    vault.write("Inbox/Bread.md", BREAD + "Let it cool.\n")
    await run()
    assert vault.read("Inbox/Bread.md")
    assert not any("Recipes" in candidates(each) for each in (await waiting(host)).values())


async def test_the_next_similar_note_follows_a_correction_and_others_do_not(run, vault, host):
    write_library(vault)
    starter = "Feed the sourdough starter: flour, yeast, dough. Knead the loaf for the oven"
    vault.write("Inbox/Starter day one.md", f"{starter} on Monday.\n")
    await run(changes="review")
    [approval], [choice] = await host.approvals.list(), (await waiting(host)).values()
    assert choice["values"] == ["Recipes"]
    correction = {"item": choice["number"], "folder": "Experiments"}
    await host.approvals.approve(approval["id"], corrections=[correction])
    vault.write("Inbox/Starter day two.md", f"{starter} on Tuesday.\n")
    vault.write("Inbox/Cake.md", prose("baking", 77))
    await run(changes="review")
    found = await waiting(host)
    assert (found["Cake"]["values"], found["Cake"]["is_sure"]) == (["Recipes"], True)
    assert found["Starter day two"]["values"] == ["Experiments"]
    assert 'you chose it for "Starter day one"' in found["Starter day two"]["reason"]


async def test_a_new_vault_s_empty_folders_are_offered_by_their_names(run, vault, host):
    for folder in ("Recipes", "Meetings", "Templates", "Attachments", "00 Inbox"):
        (vault.root / folder).mkdir()
    vault.write("Inbox/Meeting with Ana.md", "We agreed on the price.\n")
    vault.write("Inbox/Scone recipe.md", BREAD)
    await run(changes="review")
    assert {name: candidates(each) for name, each in (await waiting(host)).items()} == {
        "Meeting with Ana": ["Meetings", "Recipes"],
        "Scone recipe": ["Recipes", "Meetings"],
    }


async def test_in_a_new_vault_a_note_is_not_called_like_an_unrelated_one(run, vault, host):
    (vault.root / "Travel").mkdir()
    vault.write("Recipes/Pancakes.md", "Whisk eggs, flour and milk. Fry in butter.\n")
    vault.write("Work/Q3 planning.md", "Meeting with the client about the Q3 budget.\n")
    vault.write("Inbox/Shortbread.md", "Mix flour, butter and sugar; bake 20 min.\n")
    vault.write("Inbox/Lisbon.md", "Flight to Lisbon, hotel near the river. Travel light.\n")
    vault.write("Inbox/Odd.md", "zebra xylophone\n")
    assert "[[Inbox/Odd]]: no folder fits" in (await run())["answer"]
    found = {
        name: (*each["values"], each["reason"]) for name, each in (await waiting(host)).items()
    }
    assert found == {
        "Lisbon": ("Travel", "the note names it"),
        "Shortbread": ("Recipes", 'like "Pancakes"'),
    }


async def test_with_no_folder_at_all_a_note_stays(run, vault):
    vault.write("Inbox/Bread.md", BREAD)
    assert (await run())["answer"] == "- [[Inbox/Bread]]: no folder fits, so it stays"


async def test_an_attachment_goes_where_others_of_its_kind_are(run, vault, host):
    write_library(vault, each=2)
    for n in range(6):
        vault.write(f"Attachments/Photo {n}.png", "x")
        vault.write(f"Receipts/receipt-{n}.pdf", "x")
    vault.write("Inbox/Photo 9.png", "x")
    arrivals = {"kind": "event", "on": "note_created", "path": "Inbox/**/*.*"}
    await run(changes="review", forEach=True, schedule=arrivals, old_notes=True)
    assert (await waiting(host))["Photo 9"]["values"] == ["Attachments"]


async def test_a_note_goes_to_the_top_level_where_most_notes_are_kept(run, vault):
    for n in range(15):
        vault.write(f"Note {n}.md", prose("baking", n))
        vault.write(f"Trips/Trip {n // 2}.md", prose("travel", n))
    vault.write("Inbox/Note 20.md", BREAD)
    assert (await run())["answer"] == "- [[Note 20]]: belongs in /"
    assert vault.read("Note 20.md") == BREAD


async def test_the_sample_vault_s_inbox_is_filed_sensibly_with_no_model(run, vault, host):
    shutil.copytree(SAMPLE, vault.root, dirs_exist_ok=True, ignore=lambda *_: ["plugins"])
    await run(changes="review")
    assert {name: each["values"] for name, each in (await waiting(host)).items()} == {
        "Call with the printer": ["Meetings"],
        "Cold brew recipe": ["Resources"],
        "Loyalty card idea": ["Projects"],
    }
