"""Days, weeks, months, quarters and years: where one starts, and steps between them."""

from datetime import datetime, time
from typing import Literal

from dateutil.relativedelta import relativedelta

from vault_runner.vault.periodic.locales import DateLocale

Period = Literal["day", "week", "month", "quarter", "year"]

_STEPS = {
    "year": relativedelta(years=1),
    "quarter": relativedelta(months=3),
    "month": relativedelta(months=1),
    "week": relativedelta(weeks=1),
    "day": relativedelta(days=1),
    "hour": relativedelta(hours=1),
    "minute": relativedelta(minutes=1),
    "second": relativedelta(seconds=1),
}
_LETTERS = {unit[0]: unit for unit in _STEPS}


def unit_named(name: str) -> str:
    """A unit as Moment spells it: `days`, `day` or `d`. `M` is a month, and `m` a minute."""
    unit = "month" if name == "M" else _LETTERS.get(name.lower(), name.lower().removesuffix("s"))
    if unit not in _STEPS:
        raise ValueError(f"{name} is not a unit of time")
    return unit


def shift(when: datetime, count: int, unit: str) -> datetime:
    """A day that the month lacks becomes its last."""
    return when + _STEPS[unit] * count


def start_of(when: datetime, period: str, locale: DateLocale) -> datetime:
    day = when.date()
    if period == "week":
        day = locale.start_of_week(day)
    elif period != "day":
        months = {"month": 1, "quarter": 3, "year": 12}[period]
        day = day.replace(month=day.month - (day.month - 1) % months, day=1)
    return datetime.combine(day, time(), when.tzinfo)
