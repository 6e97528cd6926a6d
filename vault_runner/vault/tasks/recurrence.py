"""The Tasks plugin's rules, such as `every 2 weeks on Friday`, and the next day by one."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Literal

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from vault_runner.errors import Refused
from vault_runner.vault.periodic.locales import WEEKDAYS

_MONTHS = "january february march april may june july august september october november december"
_FREQUENCIES: dict[str, Literal[0, 1, 2, 3]] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "last": -1}
_JOINING = ("on", "in", "the", "and", "or")
_RULE = re.compile(r"every(?: ([1-9]\d{0,3}))? (.+?)( when done)?")
_WORKING_DAYS = (rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR)


@dataclass
class _Rule:
    unit: str
    interval: int
    weekdays: list[rrule.weekday] = field(default_factory=list)
    month_days: list[int] = field(default_factory=list)
    months: list[int] = field(default_factory=list)


def next_day(rule: str, reference: date | None, today: date) -> date:
    """The day after `reference`, or after `today` for a rule that ends in `when done`."""
    found = _RULE.fullmatch(" ".join(rule.lower().replace(",", " ").split()))
    try:
        if not found:
            raise ValueError('a rule looks like "every week"')
        parsed = _parse(found[2].split(), int(found[1] or 1))
        return _after(parsed, today if found[3] or not reference else reference)
    except (ValueError, OverflowError) as error:
        raise Refused(
            f'The task repeats "{rule}", which cannot be followed: {error}. It was left as it is. '
            "Correct the rule, or tick the task in Obsidian."
        ) from error


def _parse(words: list[str], interval: int) -> _Rule:
    first = words[0].removesuffix("s")
    if first in _FREQUENCIES:
        rule, words = _Rule(first, interval), words[1:]
    elif first == "weekday" or _weekday(words[0]):
        rule = _Rule("week", interval)
    elif _month(words[0]):
        rule = _Rule("year", interval)
    else:
        raise ValueError(f'Tasks has no period "{words[0]}"')
    while words:
        words = _read_part(rule, words)
    if rule.unit == "day" and (rule.weekdays or rule.month_days or rule.months):
        raise ValueError("a daily rule cannot name days")
    if rule.unit == "week" and any(day.n for day in rule.weekdays):
        raise ValueError("a week has each of its days only once")
    return rule


def _read_part(rule: _Rule, words: list[str]) -> list[str]:
    """Add the first day or month in `words` to the rule, and return the words after it."""
    word, *rest = words
    if nth := _ordinal(word):
        if nth > 0 and rest[:1] == ["last"]:
            nth, rest = -nth, rest[1:]
        if rest and (weekday := _weekday(rest[0])):
            if abs(nth) > 5:
                raise ValueError(f"no month has a {word} {rest[0]}")
            rule.weekdays.append(weekday(nth))
            return rest[1:]
        if abs(nth) > 31:
            raise ValueError(f"no month has a {word} day")
        rule.month_days.append(nth)
        return rest[1:] if rest[:1] == ["day"] else rest
    if word in ("weekday", "weekdays"):
        rule.weekdays += _WORKING_DAYS
    elif weekday := _weekday(word):
        rule.weekdays.append(weekday)
    elif month := _month(word):
        rule.months.append(month)
    elif word in ("for", "until"):
        raise ValueError("Tasks cannot end a rule after a count or on a date")
    elif word not in _JOINING:
        raise ValueError(f'"{word}" is not understood there')
    return rest


def _after(rule: _Rule, day: date) -> date:
    if not (rule.weekdays or rule.month_days or rule.months):
        # Where the month is too short, Tasks takes its last day, and does not skip it.
        return day + relativedelta(**{f"{rule.unit}s": rule.interval})  # type: ignore[arg-type]
    start = datetime.combine(day, time())
    following = rrule.rrule(
        _FREQUENCIES[rule.unit],
        dtstart=start,
        interval=rule.interval,
        wkst=rrule.MO,
        byweekday=rule.weekdays or None,
        bymonthday=rule.month_days or None,
        bymonth=rule.months or None,
    ).after(start)
    if following is None:
        raise ValueError("no such day ever comes")
    return following.date()


def _ordinal(word: str) -> int:
    found = re.fullmatch(r"(\d{1,3})(?:st|nd|rd|th)", word)
    return int(found[1]) if found else _ORDINALS.get(word, 0)


def _weekday(word: str) -> rrule.weekday | None:
    for number, name in enumerate(WEEKDAYS):
        if len(word) >= 2 and f"{name}s".startswith(word):
            return rrule.weekdays[number - 1]  # these start on Monday
    return None


def _month(word: str) -> int:
    names = enumerate(_MONTHS.split(), 1)
    return next((number for number, name in names if len(word) >= 3 and name.startswith(word)), 0)
