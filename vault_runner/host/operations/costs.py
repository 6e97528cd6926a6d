"""What has been spent, by job and by day, and where the month is heading."""

from calendar import monthrange
from datetime import date, timedelta

from typing_extensions import TypedDict

from vault_runner.errors import Invalid
from vault_runner.host.runtime import Operations
from vault_runner.runs.execute.budget import allowances, spent_allowance, today
from vault_runner.scheduling.describe import counted

_TREND_DAYS = 7


class JobSpend(TypedDict):
    job_id: str
    name: str
    cost_usd: float
    tokens: int
    unpriced_calls: int
    """Calls to models with no known price, which `cost_usd` leaves out."""


class DaySpend(TypedDict):
    day: str
    cost_usd: float
    jobs: list[JobSpend]


class Costs(TypedDict):
    today_usd: float
    daily_budget_usd: float
    month_usd: float
    monthly_budget_usd: float
    spent_budget: str | None
    """`daily` or `monthly`, while that budget refuses runs."""
    projected_month_usd: float
    """The month so far, plus its remaining days at the pace of the last seven."""
    period: str
    """The name of the period that `total_usd`, `jobs` and `days` all cover."""
    total_usd: float
    jobs: list[JobSpend]
    """Over all of `days`, dearest first."""
    days: list[DaySpend]


class CostOperations(Operations):
    async def get(self, days: int = 30, month: str | None = None) -> Costs:
        """The period is the last `days` days, or a `month`: `this`, `last`, or one like 2026-10."""
        await self._runtime.refresh()
        now, (monthly, daily) = today(self._services), allowances(self._services)
        period, first, last = _month(month, now) if month else _last_days(days, now)
        dates = [first + timedelta(days=number) for number in range((last - first).days + 1)]
        by_day = {str(day): DaySpend(day=str(day), cost_usd=0, jobs=[]) for day in dates}
        by_job: dict[str, JobSpend] = {}
        for row in self._ledger.spend.between(dates[0], last):
            spend = JobSpend(
                job_id=row.job_id,
                name=row.title,
                cost_usd=row.dollars,
                tokens=row.tokens,
                unpriced_calls=row.unpriced_calls,
            )
            by_day[row.day]["jobs"].append(spend)
            by_day[row.day]["cost_usd"] += row.dollars
            by_job[row.job_id] = _sum(by_job[row.job_id], spend) if row.job_id in by_job else spend
        days_left = monthrange(now.year, now.month)[1] - now.day
        return Costs(
            today_usd=daily.spent,
            daily_budget_usd=daily.cap,
            month_usd=monthly.spent,
            monthly_budget_usd=monthly.cap,
            spent_budget=refusing.period if (refusing := spent_allowance(self._services)) else None,
            projected_month_usd=round(monthly.spent + days_left * self._pace(), 6),
            period=period,
            total_usd=round(sum(job["cost_usd"] for job in by_job.values()), 6),
            jobs=sorted(by_job.values(), key=lambda job: (-job["cost_usd"], -job["tokens"])),
            days=list(by_day.values()),
        )

    def _pace(self) -> float:
        """Dollars a day. A vault that began on Thursday is not averaged over the whole week."""
        last = today(self._services)
        begun = self._ledger.spend.first_day() or last
        first = min(last, max(begun, last - timedelta(days=_TREND_DAYS - 1)))
        return self._ledger.spend.total(first, last) / ((last - first).days + 1)


def _last_days(days: int, now: date) -> tuple[str, date, date]:
    days = min(max(days, 1), 3660)
    return f"The last {counted(days, 'day')}", now - timedelta(days=days - 1), now


def _month(name: str, now: date) -> tuple[str, date, date]:
    near = {"this": now, "last": now.replace(day=1) - timedelta(days=1)}
    try:
        first = (near.get(name) or date.fromisoformat(f"{name}-01")).replace(day=1)
    except ValueError:
        raise Invalid(f'"{name}" is not a month. Give this, last, or one like 2026-10.') from None
    if first > now:
        raise Invalid(f"{first:%B %Y} has not begun.")
    last = first.replace(day=monthrange(first.year, first.month)[1])
    return f"{first:%B %Y}" + " so far" * (last >= now), first, min(last, now)


def _sum(earlier: JobSpend, later: JobSpend) -> JobSpend:
    return later | {
        "cost_usd": earlier["cost_usd"] + later["cost_usd"],
        "tokens": earlier["tokens"] + later["tokens"],
        "unpriced_calls": earlier["unpriced_calls"] + later["unpriced_calls"],
    }
