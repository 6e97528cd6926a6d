"""The editor, through the requests that its script makes."""

import html
import json
import re

import pytest

from tests.support.examples import examples
from tests.support.recipes import recipe_job
from vault_runner.settings.edits import job_from
from vault_runner.web.editor.edited_job import EditedJob, job_of, opened_job
from vault_runner.web.editor.schedules import saved_schedule, schedule_choice


class Editor:
    def __init__(self, api, id=""):
        self._api, self._id = api, id

    async def open(self):
        return self._shown(await self._api.get(f"/jobs/{self._id}/edit" if self._id else "/new"))

    async def type(self, **typed):
        return self._shown(await self._post("draw", typed))

    async def press(self, action):
        return await self.type(action=action)

    async def preview(self):
        return self._shown(await self._post("preview", {})).text

    async def save(self, **typed):
        return await self._post("save", typed)

    def options(self, name):
        [select] = re.findall(rf'<select name="{name}".*?</select>', self.html, re.S)
        return [html.unescape(each) for each in re.findall(r"<option[^>]*>([^<]*)", select)]

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    async def _post(self, what, typed):
        return await self._api.post(f"/editor/{what}?id={self._id}", json=self._sent | typed)

    def _shown(self, reply):
        assert reply.status_code == 200, reply.text
        self.html = reply.text
        self._sent = {"edited": html.unescape(re.search('data-edited="([^"]*)"', self.html)[1])}
        return self


@pytest.fixture(autouse=True)
def books(vault):
    vault.write("Books/Dune.md", "---\nstatus: read\nrating: 5\n---\n")
    vault.write("Books/Emma.md", "---\nstatus: open\nrating: 3\n---\n")


@pytest.fixture
async def new(api):
    return await Editor(api).open()


def saved(vault):
    [job] = vault.settings["scheduledJobs"]
    return {key: value for key, value in job.items() if key not in ("id", "createdAt")}


async def test_each_job_of_the_manual_is_shown_whole_and_loses_no_key(host):
    tools = {tool["name"]: tool for tool in await host.previews.tools()}
    with_defaults = map(recipe_job, ("Morning brief", "Weekly review", "Daily note"))
    for job in (*examples().values(), *with_defaults):
        edited = opened_job(job, tools)
        assert (edited.text, job_of(edited, tools)) == (None, job)
        from_controls = job_of(EditedJob(**edited.model_dump(exclude={"opened"})), tools)
        assert job_from(from_controls).model_dump() == job_from(job).model_dump()


@pytest.mark.parametrize("name", ["Red builds", "Reading list", "Archive", "Done this week"])
async def test_a_job_of_the_manual_is_drawn_and_saved_as_it_was(name, api, vault):
    vault.configure(scheduledJobs=[job := examples()[name]])
    editor = await Editor(api, job_from(job).id).open()
    await editor.preview()
    assert (await editor.save(description="Mine")).status_code == 200
    assert saved(vault) == job | {"description": "Mine"}


@pytest.mark.parametrize(
    ("expression", "kind"),
    [
        ("30 8 * * 1-5", "weekdays"),
        ("0 17 * * 0,5", "weekly"),
        ("5 0 1 * *", "monthly"),
        ("0 9 L * *", "monthly"),
        ("*/5 9 * * 1", "cron"),
        ("0 9 1 * 1", "cron"),
    ],
)
def test_weekdays_weekly_and_monthly_are_choices(expression, kind):
    choice = schedule_choice(schedule := {"kind": "cron", "expression": expression})
    assert (choice.kind, saved_schedule(choice)) == (kind, schedule)


async def test_a_schedule_in_words_opens_again_as_its_choice(api, new):
    await new.press("add steps list_notes")
    await new.save(name="Brief", schedule={"kind": "words", "words": "weekdays at 8:30am"})
    page = (await Editor(api, "brief").open()).html
    assert '<option value="weekdays" selected>On weekdays' in page
    assert 'name="schedule.time" type="time" value="08:30"' in page


async def test_fields_and_values_are_picked_from_what_the_notes_have(new, vault):
    await new.press("add steps list_notes")
    await new.press("add steps.0.where status")
    assert "2 notes now" in await new.preview()
    assert {"Last changed", "rating"} < set(new.options("steps.0.where.0.field"))
    assert new.options("steps.0.where.0.value")[1:3] == ["read (1)", "open (1)"]
    assert (await new.save(name="Read")).json()["fields"].keys() == {"steps.0.where.0.value"}

    await new.press("add steps.0.where rating")
    where = {"0": {"value": "read"}, "1": {"test": "<", "value": "2", "joins": "or"}}
    await new.type(name="Read", steps={"0": {"where": where}})
    assert "1 of 2 notes now" in await new.preview()
    await new.save()
    assert saved(vault)["steps"] == [
        {"tool": "list_notes", "where": [{"any": ["status = read", "rating < 2"]}]}
    ]


async def test_the_preview_ends_with_the_diff_of_then_and_output(new, vault):
    for action in ("add steps list_notes", "add then set_property", "add output"):
        await new.press(action)
    assert "2 notes now" in (text := await new.preview())
    assert "Fill in “Property”." in text
    await new.type(
        then={"0": {"arguments": {"name": "seen", "value": True}}}, output={"note": "Journal"}
    )
    assert ((text := await new.preview()).count("+seen: true"), "+- [[Books/Dune]]" in text) == (
        2,
        1,
    )
    await new.save(name="Mark")
    assert (saved(vault)["forEach"], saved(vault)["steps"][0]["as"]) == ("notes", "notes")


async def test_a_table_in_a_note_has_plain_titles(new):
    for action in ("add steps list_notes", "add output"):
        await new.press(action)
    await new.type(steps={"0": {"columns": ["file.link", "rating"]}}, output={"note": "Shelf"})
    assert "Creates Shelf.md +| Note | rating |" in await new.preview()


async def test_a_fault_is_shown_at_its_step_and_the_steps_before_it_still_have_rows(new):
    for action in ("add steps list_notes", "add steps list_tasks"):
        await new.press(action)
    await new.type(steps={"1": {"arguments": {"due_by": "{{nothing}}"}}})
    assert "2 notes now" in await new.preview()
    assert "is not a name here" in new.html.partition('id="rows-1"')[2].partition("</li>")[0]


async def test_an_unfinished_job_with_a_model_shows_no_private_note(new, vault):
    vault.configure(private=["Books/Emma.md"])
    await new.press("add steps list_notes")
    assert "Emma" in await new.preview()
    for judge in ("text", "form"):
        await new.press(f"set judge {judge}")
        assert "1 note now" in await new.preview()
        assert "Emma" not in new.html


async def test_inbox_filing_keeps_its_folder_when_it_is_made_daily(api, vault):
    event = {"kind": "event", "on": "note_created", "path": "Books/**"}
    vault.add_job("Filing", schedule=event, forEach=True, form={"folder": True}, prompt="")
    editor = await (await Editor(api, "filing").open()).type(schedule={"kind": "daily"})
    assert "2 to work on now: Dune, Emma" in await editor.preview()
    await editor.save()
    assert saved(vault)["watch"] == ["Books/**"]


async def test_questions_keep_their_order_when_one_is_renamed(api, vault):
    vault.add_job(form={"fields": {"about": "text", "kind": ["a", "b"]}})
    await (await Editor(api, "brief").open()).save(form={"fields": {"0": {"name": "topic"}}})
    assert list(saved(vault)["form"]["fields"].items()) == [("topic", "text"), ("kind", ["a", "b"])]


async def test_json_is_a_second_view_and_mends_what_the_builder_cannot_show(api, vault):
    vault.add_job(steps=[{"tool": "list_notes", "wher": ["status = read"]}], colour="red")
    [job], editor = vault.settings["scheduledJobs"], await Editor(api, "brief").open()
    assert 'Did you mean "where"?' in await editor.preview()
    assert "not JSON" in (await editor.save(text="{")).json()["fields"]["text"]
    mended = json.loads(json.dumps(job).replace("wher", "where"))
    await editor.type(text=json.dumps(mended), action="view builder")
    assert "1 of 2 notes now" in await editor.preview()
    await editor.save(quiet=True)
    assert saved(vault) == mended | {"quiet": True}


async def test_a_save_leaves_what_was_changed_elsewhere(api, host, vault):
    vault.add_job()
    editor = await Editor(api, "brief").open()
    await host.jobs.change("brief", {"prompt": "From the phone."})
    await editor.save(quiet=True)
    assert (saved(vault)["prompt"], saved(vault)["quiet"]) == ("From the phone.", True)


async def test_a_request_that_fits_no_control_is_refused(new):
    for typed in ({"edited": "["}, {"steps": {"9": 1}}, {"action": "remove steps.4"}):
        assert (await new._post("draw", typed)).status_code == 422
