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
from vault_runner.runs.ledger.carried import HOST
from vault_runner.runs.parts import Parts
from vault_runner.runs.request import RunRequest

_POLL_SECONDS = 0.1


class Allowance(NamedTuple):
    period: str
    first_day: date
    spent: float
    cap: float

    def spent_out(self) -> RunFailed:
        again = "tomorrow" if self.period == "daily" else "next month"
        return RunFailed(
            f"The {self.period} budget of ${self.cap:g} is spent.",
            f"Runs start again {again}, or when you raise `budget.{self.period}Usd`.",
            "budget",
        )


def today(parts: Parts) -> date:
    return parts.clock().astimezone(parts.settings.zone).date()


def allowances(parts: Parts) -> tuple[Allowance, Allowance]:
    """The monthly one, then the daily."""
    day, budget, total = today(parts), parts.settings.options.budget, parts.ledger.spend.total
    first = day.replace(day=1)
    return (
        Allowance("monthly", first, total(first, day), budget.monthly_usd),
        Allowance("daily", day, total(day, day), budget.daily_usd),
    )


def spent_allowance(parts: Parts) -> Allowance | None:
    return next((each for each in allowances(parts) if each.spent >= each.cap), None)


def resting_models(parts: Parts) -> dict[str, datetime]:
    """The models that a fallback has taken over from, and when each is tried again."""
    stored = parts.ledger.memos.get(HOST, "resting") or {}
    ends = {model: datetime.fromisoformat(until) for model, until in stored.items()}
    return {model: until for model, until in ends.items() if until > parts.clock()}


def wake_models(parts: Parts) -> None:
    parts.ledger.memos.set(HOST, "resting", None)


class RunBooks:
    """What a full ledger cannot take waits here, so that a reply that is paid for is not lost."""

    def __init__(self, parts: Parts, request: RunRequest, used: Usage) -> None:
        self._parts = parts
        self._request = request
        self._used = used
        self._arrears: list[Callable[[], None]] = []

    def catch_up(self) -> None:
        """Write the entries that wait, or raise as the ledger does."""
        while self._arrears:
            self._arrears[0]()
            del self._arrears[0]

    def log(self, kind: str, message: str, detail: str = "") -> None:
        step = self._parts.ledger.events.step
        self._enter(partial(step, self._request.id, kind, message, detail))

    async def reserve(self, dollars: float) -> None:
        """While the calls of other runs could use up what is left, wait to see if they do."""
        self.catch_up()  # no call is made while the cost of another is off the books
        ledger, still_mine = self._parts.ledger, {"owner": self._parts.owner.id, "ended_at": None}
        while True:
            with ledger.transaction():
                tightest = min(allowances(self._parts), key=lambda each: each.cap - each.spent)
                left = tightest.cap - tightest.spent
                if left <= 0:
                    raise (spent_allowance(self._parts) or tightest).spent_out()
                if ledger.runs.reserved_by_others(self._request.id) < left:
                    if not ledger.runs.update(self._request.id, still_mine, reserved=dollars):
                        raise RunFailed("The run was stopped.", fault="stopped")
                    return
                for run in ledger.runs.open():  # nor may a dead process hold any
                    if run.id == self._request.id or (
                        run.owner and not self._parts.owner.is_alive(run.owner)
                    ):
                        ledger.runs.update(run.id, reserved=0)
            await asyncio.sleep(_POLL_SECONDS)

    def spend(self, model: str, usage: Usage) -> None:
        self._used += usage
        self._enter(partial(self._write_spend, today(self._parts), model, usage))

    def resting(self) -> list[str]:
        return list(resting_models(self._parts))

    def rest(self, model: str, until: datetime) -> None:
        with self._parts.ledger.transaction():
            ends = {model: until} | resting_models(self._parts)
            stored = {model: end.isoformat() for model, end in ends.items()}
            self._parts.ledger.memos.set(HOST, "resting", stored)

    def _enter(self, entry: Callable[[], None]) -> None:
        self._arrears.append(entry)
        with suppress(sqlite3.OperationalError):
            self.catch_up()

    def _write_spend(self, day: date, model: str, usage: Usage) -> None:
        request, ledger = self._request, self._parts.ledger
        payer = (request.job.id, request.job.name) if request.job else ("", "Not a job")
        with ledger.transaction():
            ledger.spend.add(day, *payer, usage)
            ledger.runs.update(request.id, usage=self._used, model=model, reserved=0)
