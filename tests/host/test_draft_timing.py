from datetime import UTC, datetime

import pytest

from vault_runner.host.talk.draft_timing import timing_said

NOW = datetime(2026, 10, 12, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("texts", "timing"),
    [
        (["every day at 7:30am list my overdue tasks"], "every day at 7:30am"),
        (["Do my weekly review on Fridays at 5pm."], "on Fridays at 5pm."),
        (["Weekdays at 9am: what is due today?"], "Weekdays at 9am"),
        (["check the manual every ten minutes"], "every ten minutes"),
        (["sum up Orders, every day except sunday at 6pm"], "every day except sunday at 6pm"),
        (["hourly, list tasks", "call it Tasks"], "hourly,"),
        (["hourly, list tasks", "no, mondays at 08:00"], "mondays at 08:00"),
        (["list tasks", "note changed: Projects/**"], "note changed: Projects/**"),
        (["list tasks", "30 8 * * 1-5"], "30 8 * * 1-5"),
        (["tag every new clipping"], ""),
        (["send me the thing regularly"], ""),
        (["hourly, list tasks", "make it 10am"], None),
        (["every morning, list tasks"], None),
        (["every other week on monday at 9am, list tasks"], None),
        (["list tasks every 2 hours from 9 to 5"], None),
        (["list tasks every day at 9am except holidays"], None),
        (["on fridays list tasks every hour"], None),
        (["list tasks tomorrow at 9am and every 2 hours"], None),
    ],
)
def test_a_timing_is_found_whole_or_not_at_all(texts, timing):
    assert timing_said(texts, NOW) == timing
