"""`read_calendar` in runs, and named calendars."""

import json

import pytest

from tests.support.calendars import calendar, event
from tests.support.site import Site
from tests.support.tool_use import ToolUse
from vault_runner.errors import Invalid, Refused
from vault_runner.plugins.calendars import named

SECRET = "/private-4f9a/basic.ics"
REVIEW = event(
    "review",
    "Glaze review",
    "DTSTART:20261012T130000Z",
    "DESCRIPTION:Bring the tiles",
    "ATTENDEE;CN=Clay Supplier:mailto:orders@example.org",
)
TEA = event("tea", "Tea", "DTSTART:20261012T140000Z")
STEP = {"tool": "read_calendar"}


@pytest.fixture
def site():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def use(vault, model, host):
    return ToolUse(vault, model, host)


@pytest.fixture
async def work(site, host):
    await host.calendars.save("Work", site.put(SECRET, calendar(REVIEW), "text/calendar"))


async def test_all_calendars_are_read_and_an_event_in_two_is_listed_once(work, vault, use):
    vault.write("Calendars/Home.ics", calendar(TEA, REVIEW).decode())
    review = "- 15:00 Glaze review. With: Clay Supplier"
    assert await use("read_calendar") == f"Monday 2026-10-12\n{review}\n- 16:00 Tea"
    assert await use("read_calendar", calendar="work") == f"Monday 2026-10-12\n{review}"
    assert "Tea" in await use("read_calendar", calendar="[[Home.ics]]")
    assert "  - Bring the tiles" in await use("read_calendar", details=True)
    assert await use("read_calendar", date="tomorrow") == "No events on Tuesday 2026-10-13."
    assert "Calendars: Work, Calendars/Home.ics" in await use("read_calendar", calendar="Gym")


async def test_a_model_cannot_give_an_address(site, use):
    address = site.put(SECRET, calendar(TEA))
    assert "Give a calendar's name" in await use("read_calendar", calendar=address)
    assert site.asked == []


@pytest.mark.parametrize("file", [None, calendar()], ids=["no calendar", "no events"])
async def test_a_step_with_no_events_finds_nothing_and_is_no_error(vault, host, file):
    if file:
        vault.write("Home.ics", file.decode())
    vault.add_job(prompt="", steps=[STEP], quiet=True)
    run = await host.run_job("brief")
    assert (run["status"], run["error"], vault.run_notes()) == ("ok", None, [])


async def test_an_invitation_stays_text_in_a_note(vault, host):
    title = "<b> ![](https://a.example/b) #urgent %%"
    sent = event("a", title, "DTSTART:20261012T150000", "DESCRIPTION:[ ] Pay [[me]]")
    vault.write("Home.ics", calendar(sent, TEA).decode())
    step = STEP | {"arguments": {"details": True}}
    vault.add_job(prompt="", steps=[step], output={"note": "Today"})
    await host.run_job("brief")
    assert vault.read("Today.md").splitlines() == [
        "**Monday 2026-10-12**",
        "",
        r"- 15:00 \<b> !\[\](https://a.example/b) \#urgent \%\%",
        r"  - \[ \] Pay \[\[me\]\]",
        "- 16:00 Tea",
    ]


async def test_related_notes_are_found_by_subject_and_by_person(work, vault, use):
    vault.write("Meetings/2026-10-05 Glaze review.md", "Too runny.")
    vault.write("People/Clay Supplier.md", "Delivers on Fridays.")
    vault.write("Book review.md", "Of no use here.")
    assert (await use("read_calendar", related=True)).endswith(
        "\n  - Notes: [[Meetings/2026-10-05 Glaze review]], [[People/Clay Supplier]]"
    )


async def test_a_broken_file_is_named_beside_the_events_of_the_others(vault, use):
    vault.write("Home.ics", calendar(TEA).decode())
    vault.write("Old.ics", "Sign in first")
    assert (await use("read_calendar")).endswith(
        'Tea\nNot fully read: "Old.ics" is not in iCalendar format. Export it again.'
    )


async def test_a_confined_job_reads_only_its_files_unless_it_asks_for_the_tool(
    work, vault, host, use
):
    vault.write("Shop/Shop.ics", calendar(TEA).decode())
    vault.write("Home.ics", calendar(event("a", "Doctor", "DTSTART:20261012T090000")).decode())
    await host.jobs.change("chore", {"projects": ["Shop"]})
    assert await use("read_calendar") == "Monday 2026-10-12\n- 16:00 Tea"
    await host.jobs.change("chore", {"tools": ["read_calendar"]})
    result = await use("read_calendar")
    assert ("Glaze review" in result, "Doctor" in result) == (True, False)


@pytest.mark.parametrize(
    "answer",
    [
        {"status": 503},
        {"body": "<html>Sign in</html>"},
        {"body": calendar(REVIEW)[:-30]},
        {"body": None},
    ],
    ids=["down", "login page", "cut short", "dripping"],
)
async def test_a_calendar_out_of_reach_is_a_passing_fault_and_never_a_free_day(
    work, site, vault, host, clock, monkeypatch, answer
):
    vault.add_job(prompt="", steps=[STEP])
    await host.jobs.list()
    with monkeypatch.context() as patch:
        if answer == {"body": None}:
            patch.setattr(named, "LIMITS", named.LIMITS._replace(seconds=0.2))
        site.put(SECRET, **answer)
        clock.advance(hours=1)
        await host.tick()
    [run] = await host.runs.history()
    assert (run["status"], vault.run_notes()) == ("waiting", [])
    site.put(SECRET, calendar(REVIEW))
    clock.advance(minutes=10)
    await host.tick()
    assert "Glaze review" in vault.run_notes()[0].content


@pytest.mark.parametrize("status", [200, 404, 500])
async def test_the_address_is_in_no_file_result_or_log(work, site, vault, host, caplog, status):
    caplog.set_level("INFO")
    site.put(SECRET, calendar(REVIEW), status=status)
    vault.add_job(prompt="", steps=[STEP])
    run = await host.run_job("brief")
    assert (run["status"] == "ok") == (status == 200)
    seen = [run, await host.runs.events(run["id"]), await host.calendars.list(), caplog.text]
    assert "4f9a" not in json.dumps(seen) + str(vault.snapshot())


@pytest.mark.parametrize(
    "typed",
    ["webcal://a.example/b.ics", " <WEBCAL://a.example/b.ics>\n", "https://a.example/b.ics"],
)
def test_an_address_as_it_is_pasted(typed):
    assert str(named.web_address(typed, "Work")) == "https://a.example/b.ics"


async def test_what_cannot_be_saved_or_deleted(work, vault, host):
    with pytest.raises(Invalid, match="not a web address"):
        await host.calendars.save("Home", "Calendars/Home.ics")
    with pytest.raises(Invalid, match="name of an environment variable"):
        await host.calendars.save("Home", url_env="https://a.example/b.ics")
    vault.add_job(steps=[STEP | {"arguments": {"calendar": "work"}}])
    with pytest.raises(Refused, match="is used by"):
        await host.calendars.delete("Work")


async def test_an_address_typed_into_the_settings_is_not_asked(site, vault, host):
    vault.configure(plugins={"calendars": {"calendars": {"Work": site.put(SECRET, calendar())}}})
    [listed] = await host.calendars.list()
    assert "does not belong in the vault" in listed["problem"]
    assert site.asked == []
    await host.calendars.save("Work", site.put(SECRET, calendar(REVIEW)))
    assert "4f9a" not in str(vault.snapshot())
    assert (await host.calendars.test("Work"))["events"] == 1


def test_the_commands(site, cli, secrets):
    daily = event("a", "Tea", "DTSTART:20200101T150000", "RRULE:FREQ=DAILY")
    cli("calendars", "add", "Work", input=site.put(SECRET, calendar(daily)) + "\n")
    assert [(c["name"], c["secret"]) for c in cli("calendars", "--json")] == [("Work", "keyring")]
    assert cli("calendars", "test", "work").count("- 15:00 Tea") == 7
    cli("calendars", "delete", "Work")
    assert (cli("calendars", "--json"), secrets) == ([], {})
