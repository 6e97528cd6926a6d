from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from vault_runner.runs.job_state.thread import period_start
from vault_runner.settings.schedules import Cron

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("expression", "now", "start"),
    [
        ("0 17 * * 5", "2026-10-17T10:00", "2026-10-10T10:00"),
        ("0 17 * * 5", "2026-10-30T17:00", "2026-10-23T17:00"),
        ("0 9 1 * *", "2026-10-02T09:00", "2026-09-02T09:00"),
        ("0 9 * * 1-5", "2026-10-12T09:00", "2026-10-09T09:00"),
    ],
)
def test_a_first_period_is_a_whole_turn_of_the_schedule(expression, now, start):
    run = SimpleNamespace(
        job=SimpleNamespace(schedule=Cron(kind="cron", expression=expression)),
        request=SimpleNamespace(zone=BERLIN),
        now=datetime.fromisoformat(now).replace(tzinfo=BERLIN),
    )
    assert f"{period_start(run):%Y-%m-%dT%H:%M}" == start
