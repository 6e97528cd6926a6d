"""The vault's budget, and one run's entries in the ledger while it calls models."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.limits import Usage
from vault_runner.runs.ledger.memos import Memos
from vault_runner.runs.memo_keys import COOL_DOWNS
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services

_POLL_SECONDS = 0.1


class Allowance(NamedTuple):
    period: str
    first_day: date
    spent: float
    cap: float

    def error(self) -> RunFailed:
        again = "tomorrow" if self.period == "daily" else "next month"
        return RunFailed(
            f"The {self.period} budget of ${self.cap:g} is spent.",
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
    return next((each for each in allowances(services) if each.spent >= each.cap), None)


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
        self._pending: list[Callable[[], None]] = []

    def flush(self) -> None:
        """Write the entries that wait, or raise as the ledger does."""
        while self._pending:
            self._pending[0]()
            del self._pending[0]

    def log(self, kind: str, message: str, detail: str = "") -> None:
        step = self._services.ledger.events.step
        self._enter(partial(step, self._request.id, kind, message, detail))

    async def reserve(self, dollars: float) -> None:
        """Set money aside for a call. It waits while other runs have reserved all that is left."""
        self.flush()  # no call is made while the cost of another is unrecorded
        ledger, owner = self._services.ledger, self._services.owner
        while True:
            with ledger.transaction():
                tightest = min(allowances(self._services), key=lambda each: each.cap - each.spent)
                left = tightest.cap - tightest.spent
                if left <= 0:
                    raise (spent_allowance(self._services) or tightest).error()
                if ledger.runs.reserved_by_others(self._request.id) < left:
                    if not ledger.runs.reserve(self._request.id, owner.id, dollars):
                        raise RunFailed("The run was stopped.", fault="stopped")
                    return
                for (
                    run
                ) in ledger.runs.open():  # while we wait we hold none, nor does a dead process
                    if run.id == self._request.id or (run.owner and not owner.is_alive(run.owner)):
                        ledger.runs.cancel_reservation(run.id)
            await asyncio.sleep(_POLL_SECONDS)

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

    def _enter(self, entry: Callable[[], None]) -> None:
        self._pending.append(entry)
        with suppress(sqlite3.OperationalError):
            self.flush()

    def _write_spend(self, day: date, model: str, usage: Usage) -> None:
        request, ledger = self._request, self._services.ledger
        payer = (request.job.id, request.job.name) if request.job else ("", "Not a job")
        with ledger.transaction():
            ledger.spend.add(day, *payer, usage)
            ledger.runs.record_usage(request.id, model, self._used)
