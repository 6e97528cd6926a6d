from datetime import UTC, datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_runner.scheduling import slots
from vault_runner.scheduling.describe import describe
from vault_runner.scheduling.due import decide, runs_per_day, upcoming
from vault_runner.settings.edits import job_from

BERLIN = ZoneInfo("Europe/Berlin")
ZONES = [
    "Europe/Berlin",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Santiago",
    "Asia/Kolkata",
    "UTC",
]
NEAR_DST = [
    "2026-03-07",
    "2026-03-28",
    "2026-04-03",
    "2026-09-05",
    "2026-10-02",
    "2026-10-24",
    "2026-10-31",
]

zones = st.sampled_from(ZONES).map(ZoneInfo)
starts = st.builds(
    lambda day, seconds: (
        datetime.fromisoformat(day).replace(tzinfo=UTC) + timedelta(seconds=seconds)
    ),
    st.sampled_from(NEAR_DST),
    st.integers(0, 200_000),
)
dailies = st.builds(
    lambda h, m: {"kind": "daily", "time": f"{h}:{m:02}"},
    st.integers(0, 3),
    st.sampled_from([0, 15, 30]),
)
crons = st.sampled_from(
    ["*/20 * * * *", "30 1,2 * * *", "* 2 * * *", "0 0 * * 0", "15 */5 * * *"]
).map(lambda e: {"kind": "cron", "expression": e})
intervals = st.integers(5, 600).map(lambda minutes: {"kind": "interval", "minutes": minutes})


def job(schedule, **keys):
    return job_from({"name": "Job", "prompt": "Go.", "schedule": schedule} | keys)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(dailies | crons | intervals, zones, starts, st.integers(0, 400_000))
def test_the_latest_slot_is_the_last_of_all_that_have_come(schedule, zone, anchor, seconds):
    schedule, now = job(schedule).schedule, anchor + timedelta(seconds=seconds)
    come = list(takewhile(lambda slot: slot <= now, slots.slots_after(schedule, zone, anchor)))
    assert slots.latest_slot(schedule, zone, anchor, now) == (come[-1] if come else None)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(dailies, zones, starts)
def test_a_daily_job_has_one_slot_on_each_local_day(schedule, zone, start):
    days = [slot.date() for slot in upcoming(job(schedule), zone, start, 5)]
    assert days == [days[0] + timedelta(days=n) for n in range(5)]


def test_a_year_of_missed_minutes_costs_no_more_than_a_few(monkeypatch):
    asked, real = [], slots.CronSim
    monkeypatch.setattr(slots, "CronSim", lambda *arguments: asked.append(1) or real(*arguments))
    minutely, now = (
        job({"kind": "cron", "expression": "* * * * *"}),
        datetime(2026, 10, 12, 9, 0, 5, tzinfo=UTC),
    )
    counts = []
    for missed in (timedelta(minutes=3), timedelta(days=365)):
        asked.clear()
        assert decide(minutely, BERLIN, now - missed, now).slot == now.replace(second=0)
        counts.append(len(asked))
    assert counts[1] <= counts[0]


@pytest.mark.parametrize(
    ("schedule", "words", "per_day"),
    [
        ({"kind": "interval", "minutes": 30}, "Every 30 minutes", 48),
        ({"kind": "interval", "minutes": 120}, "Every 2 hours", 12),
        ({"kind": "cron", "expression": "@weekly"}, "At 00:00 on Sunday", 1 / 7),
        ({"kind": "one_shot", "at": "2026-10-18T19:00Z"}, "Once, on Sun 2026-10-18 21:00", None),
        ({"kind": "event", "on": "signal", "name": "go"}, 'On the signal "go"', None),
    ],
)
def test_a_schedule_in_words(schedule, words, per_day, clock):
    assert describe(job(schedule).schedule, BERLIN) == words
    assert runs_per_day(job(schedule), BERLIN, clock()) == per_day
