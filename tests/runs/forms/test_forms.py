"""Forms: what is offered for a note, and what code does with the answer."""

import json

import frontmatter
import pytest

INBOX = {"folder": "Inbox"}
MEETING = "Ana will send the quote by Friday. Bo books the room.\n"


@pytest.fixture(autouse=True)
def notes(vault):
    vault.write("Recipes/Scones.md", "---\ntags: [baking]\nstatus: done\n---\nFlour, butter, oven")
    vault.write("Trips/Porto.md", "---\ntags: [travel]\nstatus: open\n---\nTrain, hotel, river")
    vault.write("Inbox/Bread.md", "---\ntags: clippings\n---\nFlour and a hot oven\n")
    vault.write("Home.md", "[[Inbox/Bread]]\n")


@pytest.fixture
def fill(vault, model, host):
    async def fill(form, answer, **keys):
        model.script(answer if isinstance(answer, str) else json.dumps(answer))
        vault.add_job(**{"prompt": "", "forEach": INBOX, "form": form} | keys)
        return await host.run_job("brief")

    return fill


def offered(model, name):
    field = model.requests[0]["response_format"]["json_schema"]["schema"]["properties"][name]
    return field.get("items", field)["enum"]


async def test_a_folder_is_chosen_with_the_likeliest_first(fill, vault, model):
    run = await fill({"folder": True}, {"folder": "Recipes"})
    assert (offered(model, "folder"), model.requests[0].tools) == (
        ["Recipes", "Trips", "(none)"],
        [],
    )
    assert "Scones" in model.requests[0].text
    assert "Flour" in vault.read("Recipes/Bread.md")
    assert "Inbox" not in vault.read("Home.md")
    assert run["answer"] == "- [[Bread]]: belongs in Recipes"


async def test_a_note_that_fits_nowhere_stays(fill, vault):
    run = await fill({"folder": ["Trips"]}, {"folder": "(none)"})
    assert (run["status"], "Flour" in vault.read("Inbox/Bread.md")) == ("ok", True)


@pytest.mark.parametrize("answer", ['{"folder": "../Secrets"}', "Recipes", '{"other": 1}', "[1]"])
async def test_an_answer_that_was_not_on_offer_changes_nothing(fill, vault, answer):
    run = await fill({"folder": True}, answer)
    assert (run["status"], "Flour" in vault.read("Inbox/Bread.md")) == ("error", True)


async def test_properties_take_the_vault_s_own_values_and_keep_a_list(fill, vault, model):
    await fill({"properties": ["tags", "status"]}, {"tags": ["#Baking"], "status": "done"})
    assert sorted(offered(model, "tags")) == ["baking", "travel"]
    saved = frontmatter.loads(vault.read("Inbox/Bread.md")).metadata
    assert saved == {"tags": ["clippings", "baking"], "status": "done"}


async def test_five_tags_where_three_are_allowed_set_three(fill, vault):
    await fill({"properties": {"tags": [*"abcde"]}}, {"tags": [*"edcba"]})
    assert frontmatter.loads(vault.read("Inbox/Bread.md"))["tags"] == ["clippings", *"edc"]


async def test_a_property_that_no_note_has_needs_its_choices_listed(fill):
    assert 'No note has a value for "mood"' in (await fill({"properties": ["mood"]}, {}))["error"]


async def test_tasks_go_under_the_heading_with_only_the_note_s_names_and_days(
    fill, vault, host, model
):
    vault.write("Meetings/2026-10-06 Plan.md", MEETING)
    tasks = [
        {"who": "Ana", "what": "Send the quote", "when": "by Friday"},
        {"who": "Cy", "what": "Book\nthe room", "when": "Monday"},
    ]
    run = await fill({"tasks": "Actions"}, {"tasks": tasks}, forEach={"folder": "Meetings"})
    assert run["status"] == "ok"
    assert vault.read("Meetings/2026-10-06 Plan.md").endswith(
        "## Actions\n- [ ] Ana: Send the quote 📅 2026-10-09\n- [ ] Book the room\n"
    )
    before = vault.read("Meetings/2026-10-06 Plan.md")
    model.script(json.dumps({"tasks": tasks}))
    assert (await host.run_job("brief"))["status"] != "error"
    assert vault.read("Meetings/2026-10-06 Plan.md") == before


async def test_a_figure_in_a_field_that_is_not_in_the_note_is_pointed_out(fill):
    fields = {"summary": "text", "stars": "number"}
    run = await fill({"fields": fields}, {"summary": "Bake at 220.", "stars": 4})
    assert run["remarks"] == ['Check summary of "Inbox/Bread.md". Not in it: 220.']
