"""The vault's budget, and one run's entries in the ledger while it calls models."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from vault_runner.agent.faults import CapReached, RunFailed
from vault_runner.agent.limits import Quote, Usage
from vault_runner.runs.ledger.memos import Memos
from vault_runner.runs.memo_keys import BUDGET_ANNOUNCED, COOL_DOWNS
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services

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
        state = f"has ${self.left:.4f} left, too little for the next call" if self.left > 0 else ""
        again = "tomorrow" if self.period == "daily" else "next month"
        return CapReached(
            f"The {self.period} budget of ${self.cap:g} {state or 'is spent'}.",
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
    refused = services.ledger.memos.get(BUDGET_ANNOUNCED)
    spent = (each for each in allowances(services) if each.left <= 0 or each.identity == refused)
    return next(spent, None)


def tightest_allowance(services: Services) -> Allowance:
    """The one with the least left. Where both are spent, the one that ends later."""
    return min(allowances(services), key=lambda each: max(each.left, 0))


def models_cooling_down(memos: Memos, now: datetime) -> dict[str, datetime]:
    """The models that a fallback has taken over from, and when each is tried again."""
    stored = memos.get(COOL_DOWNS) or {}
    ends = {model: datetime.fromisoformat(until) for model, until in stored.items()}
    return {model: until for model, until in ends.items() if until > now}


def end_cool_downs(memos: Memos) -> None:
    memos.set(COOL_DOWNS, None)


class LedgerCallLog:
    """Records a run's model calls. While the ledger is full, the entries wait in memory."""

    def __init__(self, services: Services, request: RunRequest, used: Usage) -> None:
        self._services = services
        self._request = request
        self._used = used
        self._pending: list[Callable[[], object]] = []
        self._held: list[float] = []
        """The dollars set aside for each call in flight."""

    def flush(self) -> None:
        """Write the entries that wait, or raise as the ledger does."""
        while self._pending:
            self._pending[0]()
            del self._pending[0]

    def log(self, kind: str, message: str, detail: str = "") -> None:
        step = self._services.ledger.events.step
        self._enter(partial(step, self._request.id, kind, message, detail))

    @asynccontextmanager
    async def reserving(self, wanted: Quote) -> AsyncIterator[Quote]:
        """Set money aside for a call. It waits while calls in flight hold what it needs."""
        self.flush()  # no call is made while the cost of another is unrecorded
        while (quote := self._reserve(wanted)) is None:
            await asyncio.sleep(_POLL_SECONDS)
        self._held.append(quote.dollars)
        try:
            yield quote
        finally:
            self._held.remove(quote.dollars)
            if quote.dollars:
                self._enter(partial(self._write_reservation, 0))

    def _reserve(self, wanted: Quote) -> Quote | None:
        ledger, owner = self._services.ledger, self._services.owner
        with ledger.transaction():
            tightest = tightest_allowance(self._services)
            quote = wanted.within_dollars(tightest.left, tightest.error())
            held = ledger.runs.reserved_by_others(self._request.id) + sum(self._held)
            if not (held and quote.dollars) or held + quote.dollars <= tightest.left:
                if not self._write_reservation(quote.dollars):
                    raise RunFailed("The run was stopped.", fault="stopped")
                return quote
            for run in ledger.runs.open():
                if run.owner and not owner.is_alive(run.owner):
                    ledger.runs.cancel_reservation(run.id)
        return None

    def _write_reservation(self, more: float) -> bool:
        runs, owner = self._services.ledger.runs, self._services.owner
        return runs.reserve(self._request.id, owner.id, sum(self._held) + more)

    def spend(self, model: str, usage: Usage) -> None:
        self._used += usage
        self._enter(partial(self._write_spend, today(self._services), model, usage))

    def cooling_down(self) -> list[str]:
        return list(models_cooling_down(self._services.ledger.memos, self._services.clock()))

    def cool_down(self, model: str, until: datetime) -> None:
        with self._services.ledger.transaction():
            ends = {model: until} | models_cooling_down(
                self._services.ledger.memos, self._services.clock()
            )
            stored = {model: end.isoformat() for model, end in ends.items()}
            self._services.ledger.memos.set(COOL_DOWNS, stored)

    def _enter(self, entry: Callable[[], object]) -> None:
        self._pending.append(entry)
        with suppress(sqlite3.OperationalError):
            self.flush()

    def _write_spend(self, day: date, model: str, usage: Usage) -> None:
        request, ledger = self._request, self._services.ledger
        payer = (request.job.id, request.job.name) if request.job else ("", "Not a job")
        with ledger.transaction():
            ledger.spend.add(day, *payer, usage)
            ledger.runs.record_usage(request.id, model, self._used)
            if len(self._held) > 1:  # recording let go of what the other calls hold
                self._write_reservation(0)
