"""The shapes of the costs chart: a bar for each day, stacked by job. Lengths are percentages."""

import math
from typing import NamedTuple

from vault_runner.host.operations.costs import Costs

COLOURED_JOBS = 5


class Piece(NamedTuple):
    x: float
    y: float
    height: float
    series: int
    """The job's rank by cost. All past the coloured ones share the last."""
    day: str
    name: str
    cost_usd: float


class Chart(NamedTuple):
    top_usd: float
    width: float
    pieces: list[Piece]
    coloured: int = COLOURED_JOBS


def chart_of(costs: Costs) -> Chart:
    top = _round_up(max(day["cost_usd"] for day in costs["days"]))
    step = 100 / len(costs["days"])
    rank = {job["job_id"]: number for number, job in enumerate(costs["jobs"])}
    pieces = []
    for number, day in enumerate(costs["days"]):
        y = 100.0
        for job in sorted(day["jobs"], key=lambda job: rank[job["job_id"]]):
            if height := 100 * job["cost_usd"] / top:
                y -= height
                x, series = (number + 0.15) * step, min(rank[job["job_id"]], COLOURED_JOBS)
                pieces.append(Piece(x, y, height, series, day["day"], job["name"], job["cost_usd"]))
    return Chart(top, 0.7 * step, pieces)


def _round_up(dollars: float) -> float:
    """Round up to the top of the chart's axis: an amount whose half is a round one too."""
    dollars = max(dollars, 0.001)
    unit = 10.0 ** math.floor(math.log10(dollars))
    return next((n * unit for n in (1, 2, 4, 6, 8) if n * unit >= dollars), 10 * unit)
