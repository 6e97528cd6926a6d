"""The vault's budget, and one run's entries in the ledger while it calls models."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from vault_runner.agent.faults import CapReached, RunFailed
from vault_runner.agent.limits import Estimate, Usage
from vault_runner.runs.ledger.entry_queue import EntryQueue
from vault_runner.runs.ledger.values import StoredValues
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services
from vault_runner.runs.value_keys import BUDGET_ANNOUNCED, COOL_DOWNS

_POLL_SECONDS = 0.1


class Allowance(NamedTuple):
    period: str
    first_day: date
    spent: float
    cap: float

    @property
    def left(self) -> float:
        return round(self.cap - self.spent, 9)

    @property
    def identity(self) -> list[str | float]:
        """It changes when the period ends or the budget is changed."""
        return [self.period, self.first_day.isoformat(), self.cap]

    def error(self) -> CapReached:
        rest = ", but for less than a call may cost" if self.left > 0 else ""
        again = "tomorrow" if self.period == "daily" else "next month"
        return CapReached(
            f"The {self.period} budget of ${self.cap:g} is spent{rest}.",
            f"Runs start again {again}, or when you raise `budget.{self.period}Usd`.",
            "budget",
        )


def today(services: Services) -> date:
    return services.clock().astimezone(services.settings.zone).date()


def allowances(services: Services) -> tuple[Allowance, Allowance]:
    """The monthly one, then the daily."""
    day, budget, total = (
        today(services),
        services.settings.options.budget,
        services.ledger.spend.total,
    )
    first = day.replace(day=1)
    return (
        Allowance("monthly", first, total(first, day), budget.monthly_usd),
        Allowance("daily", day, total(day, day), budget.daily_usd),
    )


def spent_allowance(services: Services) -> Allowance | None:
    """One that has nothing left, or too little for a call that a run needed."""
    refused = services.ledger.values.get(BUDGET_ANNOUNCED)
    spent = (each for each in allowances(services) if each.left <= 0 or each.identity == refused)
    return next(spent, None)


def tightest_allowance(services: Services) -> Allowance:
    """The one with the least left. Where both are spent, the one that ends later."""
    return min(allowances(services), key=lambda each: max(each.left, 0))


def models_cooling_down(values: StoredValues, now: datetime) -> dict[str, datetime]:
    """The models that a fallback has taken over from, and when each is tried again."""
    stored = values.get(COOL_DOWNS) or {}
    ends = {model: datetime.fromisoformat(until) for model, until in stored.items()}
    return {model: until for model, until in ends.items() if until > now}


def end_cool_downs(values: StoredValues) -> None:
    values.set(COOL_DOWNS, None)


class LedgerCallLog:
    """Records a run's model calls. While the ledger is full, the entries wait in memory."""

    def __init__(self, services: Services, request: RunRequest, used: Usage) -> None:
        self._services = services
        self._request = request
        self._used = used
        self.entries = EntryQueue(services.ledger)
        self._held: dict[object, float] = {}
        """The dollars set aside for each call in flight. Only ledger writes use it."""

    def log(self, kind: str, message: str, detail: str = "") -> None:
        step = self._services.ledger.events.step
        self.entries.add(partial(step, self._request.id, kind, message, detail))

    @asynccontextmanager
    async def reserving(self, wanted: Estimate) -> AsyncIterator[Estimate]:
        """Set money aside for a call. It waits while calls in flight hold what it needs."""
        call = object()
        try:
            while (estimate := await self.entries.write(self._reserve, call, wanted)) is None:
                await asyncio.sleep(_POLL_SECONDS)
            yield estimate
        finally:
            self.entries.add(partial(self._release, call))

    def spend(self, model: str, usage: Usage) -> None:
        self._used += usage
        day = today(self._services)
        self.entries.add(partial(self._write_spend, day, model, usage, self._used))

    def cooling_down(self) -> list[str]:
        return list(models_cooling_down(self._services.ledger.values, self._services.clock()))

    def cool_down(self, model: str, until: datetime) -> None:
        self.entries.add(partial(self._write_cool_down, model, until))

    def _reserve(self, call: object, wanted: Estimate) -> Estimate | None:
        runs, owner = self._services.ledger.runs, self._services.owner
        tightest = tightest_allowance(self._services)
        estimate = wanted.within_dollars(tightest.left, tightest.error())
        held = runs.reserved_by_others(self._request.id) + sum(self._held.values())
        if not (held and estimate.dollars) or held + estimate.dollars <= tightest.left:
            self._held[call] = estimate.dollars
            if not self._write_reservation():
                raise RunFailed("The run was stopped.", fault="stopped")
            return estimate
        for run in runs.open():
            if run.owner and not owner.is_alive(run.owner):
                runs.cancel_reservation(run.id)
        return None

    def _release(self, call: object) -> None:
        if self._held.pop(call, 0) or self._held:
            self._write_reservation()

    def _write_reservation(self) -> bool:
        runs, owner = self._services.ledger.runs, self._services.owner
        return runs.reserve(self._request.id, owner.id, sum(self._held.values()))

    def _write_cool_down(self, model: str, until: datetime) -> None:
        values = self._services.ledger.values
        ends = {model: until} | models_cooling_down(values, self._services.clock())
        values.set(COOL_DOWNS, {model: end.isoformat() for model, end in ends.items()})

    def _write_spend(self, day: date, model: str, usage: Usage, total: Usage) -> None:
        """It clears the run's reservation. The `_release` that follows puts back other calls'."""
        request, ledger = self._request, self._services.ledger
        payer = (request.job.id, request.job.name) if request.job else ("", "Not a job")
        ledger.spend.add(day, *payer, usage)
        ledger.runs.record_usage(request.id, model, total)
