"""Which events a day has."""

from datetime import date

import pytest

from tests.support.calendars import EXPORTS, calendar, event
from vault_runner.formats.child import Child
from vault_runner.formats.ical import events_in
from vault_runner.plugins.calendars.wording import event_rows
from vault_runner.rows.text import for_model

TEA = event("tea", "Tea", "DTSTART:20261012T130000Z", "DTEND:20261012T133000Z")
TEA_LINE = "- 15:00-15:30 Tea"
AROUND_THE_CHANGE = """\
Friday 2026-10-23
- 09:30-09:45 Standup
Saturday 2026-10-24
- All day (day 1 of 2): Töpfermarkt
Sunday 2026-10-25
- All day (day 2 of 2): Töpfermarkt
- 00:30-06:00 Night firing
Monday 2026-10-26
- 09:30-09:45 Standup
- 14:00-15:00 Supplier call
- 16:00-16:15 Standup
Friday 2026-10-30
- 09:30-09:45 Standup
Monday 2026-11-02
- 09:30-09:45 Standup
- 15:00-16:00 Supplier call"""


@pytest.fixture(scope="module")
def read():
    """The list of the days, and what was wrong."""
    with Child() as child:

        def read(*files, first="2026-10-12", last=None, zone="Europe/Berlin"):
            span = date.fromisoformat(first), date.fromisoformat(last or first)
            found = events_in(child, files, *span, zone)
            events = sorted(event for each in found for event in each.events)
            wrong = [text for each in found for text in (*each.problems, each.fault) if text]
            return for_model(event_rows(events, span, empty="")), wrong

        yield read


def lines(result):
    return result[0].split("\n")[1:]


@pytest.mark.parametrize("maker", EXPORTS)
def test_each_export_gives_the_same_days_across_the_clock_change(read, maker):
    assert read(EXPORTS[maker], first="2026-10-23", last="2026-11-02") == (AROUND_THE_CHANGE, [])


@pytest.mark.parametrize("maker", EXPORTS)
def test_a_day_asked_for_alone_is_the_same(read, maker):
    days = [read(EXPORTS[maker], first=f"2026-10-{day}")[0] for day in range(23, 32)]
    assert "\n".join(filter(None, days)) == AROUND_THE_CHANGE.partition("\nMonday 2026-11-02")[0]
    assert lines(read(EXPORTS[maker], first="2026-11-09")) == ["- 09:30-09:45 Standup"]


@pytest.mark.parametrize("maker", EXPORTS)
def test_times_move_to_the_zone_of_the_job_and_whole_days_do_not(read, maker):
    assert lines(read(EXPORTS[maker], first="2026-10-24", zone="America/Los_Angeles")) == [
        "- All day (day 1 of 2): Töpfermarkt",
        "- 15:30-22:00 Night firing",
    ]
    assert lines(read(EXPORTS[maker], first="2026-10-27", zone="Pacific/Auckland")) == [
        "- 02:00-03:00 Supplier call",
        "- 04:00-04:15 Standup",
    ]


@pytest.mark.parametrize(
    ("times", "named"),
    [
        (["DTSTART:tomorrow"], "its DTSTART is not valid"),
        (["DTSTART:20261012T256000Z"], "its DTSTART is not valid"),
        ([], "it has no start"),
        (["DTSTART:20261012T090000Z", "DTSTART:20261012T100000Z"], "more than one DTSTART"),
        (["DTSTART:20261001T090000Z", "RRULE:FREQ=SOMETIMES"], "RRULE is not valid"),
        (["DTSTART:20261001T090000Z", "RRULE:FREQ=DAILY;INTERVAL=0"], "RRULE is not valid"),
        (["DTSTART:19700101T090000Z", "RRULE:FREQ=SECONDLY"], "more often than hourly"),
    ],
)
def test_a_broken_event_is_named_and_spoils_no_other(read, times, named):
    text, [problem] = read(calendar(event("bad", "Dentist", *times), TEA))
    assert text.endswith(TEA_LINE)
    assert problem.startswith('"Dentist" is left out')
    assert named in problem


def test_an_unknown_zone_is_named(read):
    text, [problem] = read(calendar(event("a", "Tea", "DTSTART;TZID=Nowhere:20261012T150000")))
    assert (text.endswith("- 15:00 Tea"), '"Nowhere"' in problem) == (True, True)


@pytest.mark.parametrize(
    ("times", "line"),
    [
        (["DTSTART:20261012T150000"], "- 15:00 Tea"),
        (["DTSTART;VALUE=DATE:20261012"], "- All day: Tea"),
        (["DTSTART;VALUE=DATE:19801012", "RRULE:FREQ=YEARLY"], "- All day: Tea"),
        (["DTSTART:20261012T220000", "DTEND:20261013T000000"], "- 22:00-24:00 Tea"),
        (["DTSTART:20261010T220000", "DTEND:20261012T080000"], "- Until 08:00 Tea"),
        (["DTSTART:20260901T090000", "DURATION:P50D"], "- All day (day 42 of 51): Tea"),
        (["DTSTART:20261001T150000", "RRULE:FREQ=DAILY;UNTIL=20261012"], "- 15:00 Tea"),
        (["DTSTART:20261101T150000", "RDATE:20261012T150000"], "- 15:00 Tea"),
        (["DTSTART:20261012T150000", "RECURRENCE-ID:20261011T150000"], "- 15:00 Tea"),
        (["DTSTART:20261011T220000", "DTEND:20261012T000000"], None),
        (["DTSTART:20261001T150000", "RRULE:FREQ=DAILY;COUNT=11"], None),
        (["DTSTART:20261012T150000", "STATUS:CANCELLED"], None),
    ],
)
def test_the_ways_to_give_a_time(read, times, line):
    result = read(calendar(event("a", "Tea", *times)))
    assert (lines(result), result[1]) == ([line] if line else [], [])


def test_a_saved_invitation_gives_way_to_its_update(read):
    update = event("tea", "Tea", "SEQUENCE:2", "DTSTART:20261013T130000Z")
    assert read(calendar(TEA), calendar(update)) == ("", [])


def test_rooms_and_those_who_declined_are_not_listed(read):
    people = (
        "ORGANIZER;CN=Buyer:mailto:buyer@example.org",
        "ATTENDEE;CN=Buyer:mailto:buyer@example.org",
        "ATTENDEE:mailto:sales@example.org",
        "ATTENDEE;CN=Room 2;CUTYPE=ROOM:mailto:room@example.org",
        "ATTENDEE;CN=Driver;PARTSTAT=DECLINED:mailto:driver@example.org",
    )
    meeting = event("a", "Tea\\, cake", "DTSTART:20261012T150000", "LOCATION:Shop\\nBack", *people)
    assert lines(read(calendar(meeting))) == [
        "- 15:00 Tea, cake. Where: Shop Back. With: Buyer, sales@example.org"
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: data.replace(b"\r\n", b"\r"),
        lambda data: data.replace(b"\r\n", b"\r\r\n"),
        lambda data: b"\r\n" + data.rstrip(),
        lambda data: calendar() + data,
    ],
)
def test_however_the_file_was_saved(read, saved):
    title = "x" + "é" * 60
    result = read(saved(calendar(event("a", title, "DTSTART:20261012T150000"))))
    assert (lines(result), result[1]) == ([f"- 15:00 {title}"], [])


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"<html>Sign in</html>", "is not in iCalendar format"),
        (b"", "is not in iCalendar format"),
        (calendar(TEA)[:-20], "is cut short"),
        (calendar(TEA).decode().encode("utf-16"), "is not UTF-8 text"),
    ],
    ids=["page", "empty", "cut", "utf-16"],
)
def test_a_file_that_is_no_whole_calendar_says_so(read, data, fault):
    assert fault in read(data)[1]


@pytest.mark.parametrize("end", ["", "  ", "\t", "\xa0"])
@pytest.mark.parametrize(
    "line",
    ["RRULE:", "EXDATE;VALUE=DATE:", "DTEND:", "RECURRENCE-ID:", "RRULE:FREQ=WEEKLY;BYDAY=MO, TU;"],
)
def test_empty_lines_and_stray_spaces_drop_no_holiday(read, line, end):
    data = calendar(event("a", "Fiesta", "DTSTART;VALUE=DATE:20261012", line))
    result = read(data.replace(b"\r\n", f"{end}\r\n".encode()))
    assert (lines(result), result[1]) == (["- All day: Fiesta"], [])


@pytest.mark.parametrize(("who", "count"), [("Me@example.org", 1), ("other@example.org", 2)])
def test_an_event_that_the_calendars_owner_declined_is_left_out(read, who, count):
    declined = f"ATTENDEE;PARTSTAT=DECLINED:mailto:{who}"
    data = calendar(TEA, event("a", "Review", "DTSTART:20261012T170000", declined))
    named = data.replace(b"VCALENDAR\r\n", b"VCALENDAR\r\nX-WR-CALNAME:me@example.org\r\n", 1)
    assert len(lines(read(named))) == count
