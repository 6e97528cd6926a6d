"""Dates in words, such as `-90d`, `friday` or `last month`, counted from a run's slot."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from vault_runner.vault.periodic.locales import ISO, WEEKDAYS, DateLocale
from vault_runner.vault.periodic.periods import shift, start_of

_UNITS = {"h": "hour", "d": "day", "w": "week", "m": "month", "y": "year"}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WHICH = {"last": -1, "this": 0, "next": 1}
_PERIOD = "(day|week|month|quarter|year)"
EXAMPLES = "2026-11-01, today, friday, -90d, +2w, -1m or last month"


class Span(NamedTuple):
    """The first and the last day, as YYYY-MM-DD. For an instant, both also have its local time."""

    first: str
    last: str


@dataclass(frozen=True)
class Dates:
    now: datetime
    """In the job's zone."""
    find_locale: Callable[[], DateLocale] = lambda: ISO
    """Asked only when weeks or the names of months matter, since it reads the vault."""

    @cached_property
    def locale(self) -> DateLocale:
        return self.find_locale()

    def span(self, words: str) -> Span | None:
        """None if `words` name no time."""
        words = " ".join(words.lower().split())
        start, to, end = words.partition(" to ")
        with suppress(ValueError, OverflowError):
            first, last = self._span(start), self._span(end if to else start)
            return Span(first.first, last.last) if first and last else None
        return None

    def local(self, instant: datetime) -> str:
        """As a Span holds it."""
        here = instant.astimezone(self.now.tzinfo) if instant.tzinfo else instant
        return here.replace(tzinfo=None).isoformat(" ", "seconds")

    def anniversary(self, day: date) -> date:
        """Its next return, today included. 29 February returns on the 28th in other years."""
        today = self.now.date()
        returns = (
            date(year, day.month, min(day.day, calendar.monthrange(year, day.month)[1]))
            for year in (today.year, today.year + 1)
        )
        return next(each for each in returns if each >= today)

    def _span(self, words: str) -> Span | None:
        now = self.now
        if words in _DAYS:
            return self._period("day", _DAYS[words])
        if words == "now":
            return Span(self.local(now), self.local(now))
        if found := re.fullmatch(r"([-+]\d{1,5}) ?([hdwmy])", words):
            count, unit = int(found[1]), _UNITS[found[2]]
            if unit == "hour":
                instant = self.local(now.astimezone(UTC) + timedelta(hours=count))
                return Span(instant, instant)
            return _day(shift(now, count, unit).date())
        if found := re.fullmatch(rf"(last|this|next) {_PERIOD}", words):
            return self._period(found[2], _WHICH[found[1]])
        if found := re.fullmatch(rf"(\d{{1,5}}) {_PERIOD}s? ago", words):
            return self._period(found[2], -int(found[1]))
        if found := re.fullmatch(rf"(last |next |)({'|'.join(WEEKDAYS)})", words):
            ahead = (WEEKDAYS.index(found[2]) - now.isoweekday()) % 7
            days = {"": ahead, "next ": ahead or 7, "last ": ahead - 7}[found[1]]
            return self._period("day", days)
        if re.fullmatch(r"\d{4}-\d\d", words):
            first = date.fromisoformat(f"{words}-01")
            return Span(str(first), f"{words}-{calendar.monthrange(first.year, first.month)[1]}")
        if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            return _day(date.fromisoformat(words))
        if re.match(r"\d{4}-\d\d-\d\d[ t]\d\d:\d\d", words):
            instant = self.local(datetime.fromisoformat(words.upper()))
            return Span(instant, instant)
        return None

    def _period(self, period: str, count: int) -> Span:
        locale = self.locale if period == "week" else ISO
        start = shift(start_of(self.now, period, locale), count, period)
        return Span(str(start.date()), str(shift(start, 1, period).date() - timedelta(days=1)))


def _day(day: date) -> Span:
    return Span(str(day), str(day))
