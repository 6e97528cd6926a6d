import json
from pathlib import Path

import pytest

TIMELINES = json.loads((Path(__file__).parents[1] / "cases/schedule.json").read_text())


@pytest.mark.parametrize("case", TIMELINES, ids=lambda case: case["name"])
async def test_timeline(case, vault, model, clock, open_host):
    vault.configure(timezone=case["timezone"])
    vault.add_job(**case["job"])
    for time, action, expected in case["steps"]:
        clock.set(time)
        asked, noted = len(model.requests), len(vault.run_notes())
        async with open_host() as host:
            steps = {"run": host.run_job, "pause": host.jobs.pause, "resume": host.jobs.resume}
            await (host.tick() if action == "tick" else steps[action]("brief"))
        assert len(model.requests) - asked == expected, f"{action} at {time}"
        assert len(vault.run_notes()) - noted == expected
