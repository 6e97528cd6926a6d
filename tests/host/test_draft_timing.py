from datetime import UTC, datetime

import pytest

from vault_runner.host.talk.draft_timing import timing_said

NOW = datetime(2026, 10, 12, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("texts", "timing"),
    [
        (["every day at 7:30am list my overdue tasks"], "every day at 7:30am"),
        (["Do my weekly review on Fridays at 5pm."], "on Fridays at 5pm"),
        (["Weekdays at 9am: what is due today?"], "Weekdays at 9am"),
        (["check the manual every ten minutes"], "every ten minutes"),
        (["sum up Orders, every day except sunday at 6pm"], "every day except sunday at 6pm"),
        (["hourly, list tasks", "call it Tasks"], "hourly"),
        (["hourly, list tasks", "no, mondays at 08:00"], "mondays at 08:00"),
        (["list tasks", "note changed: Projects/**"], "note changed: Projects/**"),
        (["list tasks", "30 8 * * 1-5"], "30 8 * * 1-5"),
        (["tag every new clipping"], ""),
        (["send me the thing regularly"], ""),
        (["hourly, list tasks", "make it 10am"], None),
        (["every morning, list tasks"], "every morning at 09:00"),
        (["remind me on 1 December to call"], "on 1 december at 09:00"),
        (["remind me at 6pm to call"], None),
        (["list tasks every weekday at 9"], "every weekday at 09:00"),
        (["list tasks every day at 7"], None),
        (["list tasks every day at half past four"], "every day at 16:30"),
        (["list tasks every day at 7 o'clock in the evening"], "every day at 19:00 in the evening"),
        (["mondays 8am, list tasks due tomorrow"], "mondays 8am"),
        (["list tasks hourly between 9 and 5"], "hourly from 9am to 5pm"),
        (["remind me on the 20th at 9am to call"], "on the 20th of october at 9am"),
        (["remind me on the 3rd at 9am to call"], "on the 3rd of november at 9am"),
        (["remind me in an hour and a half to call"], "in 90 minutes"),
        (["friday 3:30pm: progress and next steps"], "friday 3:30pm"),
        (["list tasks at 5 past 8 every day"], None),
        (["list tasks quarterly"], None),
        (["every other week on monday at 9am, list tasks"], None),
        (["list tasks every day at 9am except holidays"], None),
        (["on fridays list tasks every hour"], None),
        (["list tasks tomorrow at 9am and every 2 hours"], None),
    ],
)
def test_a_timing_is_found_whole_or_not_at_all(texts, timing):
    assert timing_said(texts, NOW) == timing


@pytest.mark.parametrize(
    ("text", "timing"),
    [
        ("do my weekly review at 6pm", "fridays at 6pm"),
        ("every sunday, review the week", "every sunday at 17:00"),
        ("each morning, brief me", "each morning at 08:00"),
        ("each morning brief me at 7:15", "each morning at 07:15"),
        ("review it once a week", "fridays at 17:00"),
        ("check monthly", "on the 1st of every month at 17:00"),
        ("check it at the end of the month", "on the last day of every month at 17:00"),
        ("Monday lunchtimes, say 12:30, list them", "monday at 12:30"),
        ("list them in my daily note", ""),
        ("every friday except holidays", None),
    ],
)
def test_what_a_timing_leaves_out_is_the_recipes(text, timing):
    assert timing_said([text], NOW, "fridays at 17:00") == timing
