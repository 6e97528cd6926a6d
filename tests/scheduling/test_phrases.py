import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from vault_runner.errors import Invalid
from vault_runner.scheduling.phrases import parse_when
from vault_runner.scheduling.slots import next_slot
from vault_runner.settings.schedules import Schedule

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 10, 14, 10, 20, tzinfo=BERLIN)  # a Wednesday
SCHEDULE = TypeAdapter(Schedule)

KEYS = {"daily": "time", "interval": "minutes", "cron": "expression", "one_shot": "at"}
READ = [
    ("every day at noon", "daily", "12:00"),
    ("every day at midnight", "daily", "00:00"),
    ("everyday at midnight", "daily", "00:00"),
    ("daily 9:05", "daily", "09:05"),
    ("9am daily", "daily", "09:00"),
    ("each day at 12:15am", "daily", "00:15"),
    ("every morning at 8", "daily", "08:00"),
    ("every evening at seven o'clock", "daily", "19:00"),
    ("every night at 2am", "daily", "02:00"),
    ("once a day at 17.30", "daily", "17:30"),
    ("mon-sun 09:00", "daily", "09:00"),
    ("every 15 minutes", "interval", 15),
    ("every ten minutes", "interval", 10),
    ("every forty-five mins", "interval", 45),
    ("every twenty minutes", "interval", 20),
    ("hourly", "interval", 60),
    ("every half hour", "interval", 30),
    ("every 1h30m", "interval", 90),
    ("every 1.5 hours", "interval", 90),
    ("every other day", "interval", 2880),
    ("weekdays at 8:30am", "cron", "30 8 * * 1-5"),
    ("  Weekdays,  at 8:30 A.M. ", "cron", "30 8 * * 1-5"),
    ("every weekday at 9:00", "cron", "0 9 * * 1-5"),
    ("Monday to Friday @ 9am", "cron", "0 9 * * 1-5"),
    ("weeknights at 10", "cron", "0 22 * * 1-5"),
    ("mondays 08:00", "cron", "0 8 * * 1"),
    ("every monday and thursday at 5pm", "cron", "0 17 * * 1,4"),
    ("Mon, Wed & Fri at 7 p.m.", "cron", "0 19 * * 1,3,5"),
    ("tue/thu 7pm", "cron", "0 19 * * 2,4"),
    ("fri-mon 7pm", "cron", "0 19 * * 0,1,5,6"),
    ("weekly on sunday at 21:00", "cron", "0 21 * * 0"),
    ("weekends 10:00", "cron", "0 10 * * 0,6"),
    ("every day at 9am and 5pm", "cron", "0 9,17 * * *"),
    ("every 15 minutes on weekdays", "cron", "*/15 * * * 1-5"),
    ("hourly on weekends", "cron", "0 * * * 0,6"),
    ("on the 1st of every month at 9am", "cron", "0 9 1 * *"),
    ("monthly on the 1st and 15th at 9am", "cron", "0 9 1,15 * *"),
    ("the last day of each month at 6pm", "cron", "0 18 L * *"),
    ("*/10  9-17 * * MON-FRI", "cron", "*/10 9-17 * * mon-fri"),
    ("first monday of every month at 9am", "cron", "0 9 * * 1#1"),
    ("last friday of the month at 5pm", "cron", "0 17 * * 5L"),
    ("monthly on the 2nd and 4th sunday at 9am", "cron", "0 9 * * 0#2,0#4"),
    ("every hour from 9am to 5pm on weekdays", "cron", "0 9-17 * * 1-5"),
    ("every 2 hours between 8:30am and 1pm", "cron", "30 8,10,12 * * *"),
    ("every 30 minutes 9am-5pm except weekends", "cron", "*/30 9-16 * * 1-5"),
    ("every day except sunday at 9am", "cron", "0 9 * * 1-6"),
    ("weekdays at 9am but not on tue or thu", "cron", "0 9 * * 1,3,5"),
    ("@weekly", "cron", "@weekly"),
    ("in two days", "one_shot", "2026-10-16T10:20:00+02:00"),
    ("in 2 days at 9am", "one_shot", "2026-10-16T09:00:00+02:00"),
    ("in 90 minutes", "one_shot", "2026-10-14T11:50:00+02:00"),
    ("in an hour and 5 minutes", "one_shot", "2026-10-14T11:25:00+02:00"),
    ("tomorrow at 9am", "one_shot", "2026-10-15T09:00:00+02:00"),
    ("tonight at 8", "one_shot", "2026-10-14T20:00:00+02:00"),
    ("2027-01-05 14:00", "one_shot", "2027-01-05T14:00:00+01:00"),
    ("2027-01-05T14:00:00", "one_shot", "2027-01-05T14:00:00+01:00"),
    ("Jan 5th, 2pm", "one_shot", "2027-01-05T14:00:00+01:00"),
    ("5 January 2028 at 2pm", "one_shot", "2028-01-05T14:00:00+01:00"),
    ("5 jan 14:00", "one_shot", "2027-01-05T14:00:00+01:00"),
    ("sunday 21:00", "one_shot", "2026-10-18T21:00:00+02:00"),
    ("wednesday 11:00", "one_shot", "2026-10-14T11:00:00+02:00"),
    ("wednesday 10:00", "one_shot", "2026-10-21T10:00:00+02:00"),
    ("next wednesday 11:00", "one_shot", "2026-10-21T11:00:00+02:00"),
    ("next monday at 9am", "one_shot", "2026-10-19T09:00:00+02:00"),
]
REFUSED = [
    ("at 8", '"8am" or "8pm"'),
    ("weekdays at 5:30", '"5:30am" or "5:30pm"'),
    ("at 8am", "once or every day"),
    ("every morning", '"every morning at 8am"'),
    ("mondays", '"mondays at 8am"'),
    ("tomorrow", "no time of day"),
    ("biweekly", "twice a week or every other week"),
    ("every other monday at 9am", "cannot skip weeks"),
    ("01/02/2027", "day first"),
    ("friday at midnight", "start of that day or its end"),
    ("friday night at 1am", "ends on the next day"),
    ("next friday at 9am", '"2026-10-16 09:00" or "2026-10-23 09:00"'),
    ("weekly", "names no day"),
    ("monthly at 9am", "names no day"),
    ("the 31st of every month at 9am", "not every month has a 31st"),
    ("fifth monday of every month at 9am", '"fifth monday"'),
    ("every day at 9am except holidays", '"except holidays"'),
    ("weekends except sat and sun at 9am", "leaves no day"),
    ("hourly from 10pm to 6am", "later on the same day"),
    ("every 30 minutes from 9:15am to 5pm", "end on the hour"),
    ("every day at 9am UTC", '"utc"'),
    ("every 15", '"15"'),
    ("every 2 months", '"2 months"'),
    ("when pigs fly", '"when pigs fly"'),
    ("every 2 minutes", "5 minutes to 7 days"),
    ("every 3 days at 9am", "no time of day"),
    ("every 7 minutes on mondays", "divide the hour"),
    ("daily at 9am and 5:30pm", "same minute"),
    ("daily at 25:00", "not a time of day"),
    ("every morning at 8pm", "not in the morning"),
    ("today at 9am", "has passed"),
    ("in 0 minutes", "has passed"),
    ("in 99999 weeks", "over ten years"),
    ("2027-02-30 09:00", "not in the calendar"),
    ("0 9 30 2 *", "never fire"),
    ("0 0 9 * * *", "five fields"),
    ("", "empty"),
    ("daily " * 1000, "over 200 characters"),
]


@pytest.mark.parametrize(("words", "kind", "value"), READ)
def test_a_phrase_gives_the_simplest_schedule_that_fits(words, kind, value):
    assert parse_when(words, NOW) == {"kind": kind, KEYS[kind]: value}


@pytest.mark.parametrize("words", ["manual", "Manually", "on demand"])
def test_a_job_may_have_no_timing(words):
    assert parse_when(words, NOW) == {"kind": "manual"}


@pytest.mark.parametrize(("words", "why"), REFUSED, ids=[words[:40] for words, _ in REFUSED])
def test_an_unclear_phrase_is_refused_with_the_reason(words, why):
    with pytest.raises(Invalid, match=re.escape(why)):
        parse_when(words, NOW)


@pytest.mark.parametrize(
    ("today", "words", "at"),
    [
        ("2026-10-24", "in 1 day", "2026-10-25T12:00:00+01:00"),
        ("2026-10-24", "in 24 hours", "2026-10-25T11:00:00+01:00"),
        ("2026-10-24", "tomorrow 02:30", "2026-10-25T02:30:00+02:00"),
        ("2027-03-27", "tomorrow 02:30", "2027-03-28T03:00:00+02:00"),
    ],
)
def test_across_dst_days_hold_local_time_and_hours_are_real(today, words, at):
    now = datetime.fromisoformat(f"{today}T12:00").replace(tzinfo=BERLIN)
    assert parse_when(words, now)["at"] == at


WORDS = st.sampled_from(sorted({w for words, *_ in READ + REFUSED for w in words.split()}))


@st.composite
def near_misses(draw):
    words = draw(st.sampled_from(READ))[0].split()
    at = draw(st.integers(0, len(words)))
    other = WORDS | st.text(max_size=4) | st.integers(0, 10**6).map(str)
    words[at : at + draw(st.integers(0, 1))] = draw(st.lists(other, max_size=2))
    return " ".join(words)


@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(near_misses() | st.lists(WORDS, max_size=6).map(" ".join) | st.text())
def test_any_words_give_a_schedule_that_fires_or_are_refused(words):
    try:
        schedule = SCHEDULE.validate_python(parse_when(words, NOW))
    except Invalid:
        return
    assert schedule.kind == "manual" or next_slot(schedule, BERLIN, NOW) > NOW
