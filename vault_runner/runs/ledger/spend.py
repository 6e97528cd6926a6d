"""What was spent, by day and job. Days are those of the settings' zone."""

from datetime import date
from typing import NamedTuple

from vault_runner.agent.limits import Usage
from vault_runner.runs.ledger.database import LedgerTable


class Spent(NamedTuple):
    day: str
    job_id: str
    """Empty for runs that belong to no job."""
    title: str
    dollars: float
    tokens: int
    unpriced_calls: int


class Spend(LedgerTable):
    def add(self, day: date, job_id: str, title: str, usage: Usage) -> None:
        self._db.change(
            """INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            title = excluded.title, dollars = dollars + excluded.dollars,
            tokens = tokens + excluded.tokens,
            unpriced_calls = unpriced_calls + excluded.unpriced_calls""",
            *(day.isoformat(), job_id, title, usage.dollars),
            *(usage.tokens_in + usage.tokens_out, not usage.priced),
        )
        # Read before every model call, so it must not grow with the number of jobs.
        self._db.change(
            """INSERT INTO daily_spend VALUES (?, ?)
            ON CONFLICT DO UPDATE SET dollars = dollars + excluded.dollars""",
            *(day.isoformat(), usage.dollars),
        )

    def total(self, first: date, last: date) -> float:
        sql = "SELECT total(dollars) FROM daily_spend WHERE day BETWEEN ? AND ?"
        return round(float(self._db.value(sql, first.isoformat(), last.isoformat())), 9)

    def by_job(self, first: date, last: date) -> dict[str, float]:
        """Dollars, for each job that has made a call with a known price."""
        sql = """SELECT job_id, total(dollars) FROM spend WHERE day BETWEEN ? AND ?
            GROUP BY job_id HAVING total(dollars) > 0 OR total(unpriced_calls) = 0"""
        return self._db.pairs(sql, first.isoformat(), last.isoformat())

    def between(self, first: date, last: date) -> list[Spent]:
        sql = "SELECT * FROM spend WHERE day BETWEEN ? AND ? ORDER BY day"
        return [Spent(*row) for row in self._db.all(sql, first.isoformat(), last.isoformat())]

    def first_day(self) -> date | None:
        day = self._db.value("SELECT min(day) FROM daily_spend")
        return date.fromisoformat(day) if day else None
