"""Drafts by a model with no tools: it is scripted to answer rightly, and code must do the rest."""

import json
from pathlib import Path

import pytest

from tests.evaluation import drafting
from vault_runner.cli.demo import copy_sample_vault
from vault_runner.host.recipes.recipe import shipped
from vault_runner.host.talk.draft_forms import NO_RECIPE

DOES = {recipe.name: recipe.does or recipe.name for recipe in shipped()} | {"none": NO_RECIPE}


@pytest.fixture(autouse=True)
def small_model(vault, model):
    vault.configure(providers={"work": {"baseUrl": model.url, "tools": False}})


def choosing(*right, text="renew the domain"):
    """It picks one of these recipes or values where it is offered, and otherwise the last."""

    def reply(asked):
        if "response_format" not in asked:
            return text
        offered = asked["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]
        wanted = (DOES.get(each, each) for each in right)
        return json.dumps({"answer": next((e for e in wanted if e in offered), offered[-1])})

    return reply


async def test_sharing_words_with_a_recipe_is_not_enough(host, model):
    model.otherwise = choosing("none")
    draft = await host.talk.draft("every day at 9:00 write a haiku about my overdue tasks")
    assert (draft["recipe"], draft["job"]["prompt"]) == (
        None,
        "Write a haiku about my overdue tasks",
    )


async def test_a_clear_request_needs_no_model_even_with_typing_errors(host, model):
    draft = await host.talk.draft("chek my vault for brokn links and orphans")
    assert (draft["recipe"]["name"], model.requests) == ("Vault health", [])


async def test_new_writing_goes_to_no_recipe_that_merely_shares_a_word(host, vault, model):
    vault.write("Packing.md", "")
    model.otherwise = choosing("Dashboard")
    draft = await host.talk.draft("when I change [[Packing]], rewrite it in simpler words")
    assert (draft["recipe"], draft["job"]["schedule"]["path"]) == (None, "Packing.md")


async def test_a_job_of_its_own_follows_one_note_and_takes_no_language_for_a_note(
    host, vault, model
):
    vault.write("Work/Priorities.md", "")
    model.otherwise = choosing("none")
    job = (await host.talk.draft("whenever I edit Priorities, translate it into French"))["job"]
    assert (job["schedule"]["path"], "output" in job) == ("Work/Priorities.md", False)


@pytest.mark.parametrize(
    ("words", "prompt", "note"),
    [
        (
            "write a quiz on the Tea guide in Quiz",
            "Write a quiz on the [[Tea guide]] in Quiz",
            "Quiz",
        ),
        ("proofread Work/Tea guide.md", "Proofread [[Work/Tea guide]]", None),
        ("proofread [[Tea guide]]", "Proofread [[Tea guide]]", None),
        ("copy my poem into a Poems folder", "Copy my poem into a Poems folder", None),
    ],
)
async def test_a_job_of_its_own_is_given_the_notes_that_it_reads(
    host, vault, model, words, prompt, note
):
    vault.write("Work/Tea guide.md", "")
    model.otherwise = choosing("none")
    job = (await host.talk.draft(f"{words}, every day at 9:00"))["job"]
    assert (job["prompt"], job.get("output", {}).get("note")) == (prompt, note)


async def test_a_reminder_keeps_only_what_to_say(host, model):
    model.otherwise = choosing(text='"renew the domain"')
    draft = await host.talk.draft("remind me in two days to renew the domain")
    assert draft["recipe"]["inputs"]["text"] == "renew the domain"
    assert '"Remind me to renew the domain"' in model.requests[-1]["messages"][-1]["content"]


async def test_code_does_its_part_of_every_tuning_request(tmp_path, model, monkeypatch):
    monkeypatch.setenv("PHONE_URL", "json://127.0.0.1:9/")
    cases = drafting.read_cases(Path(drafting.__file__).with_suffix(".yaml"))

    drafted = drafting.drafted

    async def with_the_right_choice(host, case):
        right = [*drafting.listed(case.get("recipe", [])), *case.get("inputs", {}).values()]
        lacks_text = case.get("asks", "when") != "when"
        model.otherwise = choosing(*right, text="" if lacks_text else case["say"])
        return await drafted(host, case)

    monkeypatch.setattr(drafting, "drafted", with_the_right_choice)
    copy_sample_vault(tmp_path / "sample")
    drafting.add_files(tmp_path / "sample")
    assert await drafting.evaluate(tmp_path / "sample", cases, model.url, "small") == len(cases)
    assert max(len(each["messages"][-1]["content"]) for each in model.requests) < 800


@pytest.mark.parametrize(
    ("words", "recipe", "inputs"),
    [
        ("tag what I clip into web/saved", "Tag new clippings", {"clippings": "Web/Saved"}),
        ("Daily at 6pm, list overdue tasks in my notes", "Task sweep", {"folder": ""}),
        (
            "list overdue tasks in Work in [[Home]]",
            "Task sweep",
            {"folder": "Work", "note": "Home"},
        ),
        (
            "move what is finished in Work to the Attic folder after 3 months",
            "Archive",
            {"projects": "Work", "archive": "Attic", "days": "90"},
        ),
        ("list overdue tasks in Catch up, daily at 9am", "Task sweep", {"note": "Catch up"}),
        ("birthdays in the next fortnight, by the geb property", "Birthdays", {"days": "14"}),
        ("recap https://example.org/rss?", "Feed digest", {"feed": "https://example.org/rss"}),
        ("buzz me so I remember to renew the domain, daily at 9am", "Reminder", {}),
        ("refresh my Start note as a dashboard", "Dashboard", {"note": "Start"}),
        ("resurface five old notes a day", "Three old notes", {"count": "5"}),
        ("count how often I meditate", "Habit", {"habit": "meditated"}),
        ("birthdays in the next ten days, by the geb property", "Birthdays", {"birthday": "geb"}),
    ],
)
async def test_code_finds_the_inputs_that_a_request_names(
    host, vault, model, words, recipe, inputs
):
    for path in ("Web/Saved/A.md", "Notes/B.md", "Daily/2026-10-01.md", "Work/C.md"):
        vault.write(
            path, "---\ncompleted: 2026-01-01\ngeb: 1990-01-01\nran: true\nmeditated: true\n---\n#a"
        )
    model.otherwise = choosing(recipe)
    assert inputs.items() <= (await host.talk.draft(words))["recipe"]["inputs"].items()
    assert len(model.requests) <= 2  # in doubt, which recipe or value


async def test_a_made_up_value_is_asked_for_and_a_later_wish_changes_the_draft(host, model):
    model.otherwise = choosing("Reminder", text="water the plants")
    words, earlier = "remind me on mondays at 8am", []
    draft = await host.talk.draft(words)
    earlier.append({"question": draft["question"], "answer": "Bins out"})
    draft = await host.talk.draft(words, earlier)
    earlier.append({"question": json.dumps(draft["job"]), "answer": "make it at 7pm"})
    inputs = (await host.talk.draft(words, earlier))["recipe"]["inputs"]
    assert (inputs["text"], inputs["when"]) == ("Bins out", "on mondays at 7pm")


async def test_a_timing_that_code_cannot_read_is_asked_for(host, model):
    model.otherwise = choosing("Vault health")
    question = (await host.talk.draft("broken links, biweekly"))["question"]
    answer = {"question": question, "answer": "daily at 9am"}
    draft = await host.talk.draft("broken links, biweekly", [answer])
    assert draft["job"]["schedule"] == {"kind": "daily", "time": "09:00"}


async def test_a_job_of_its_own_starts_on_a_folders_notes(host, vault, model):
    vault.write("Poems/A.md", "")
    model.otherwise = choosing("none")
    job = (await host.talk.draft("whenever a note arrives in Poems, translate it"))["job"]
    assert (job["schedule"]["path"], job["forEach"], job["changes"]) == ("Poems/**", True, "none")
