"""Events as a short list under each day, for a model or a note."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta

from vault_runner.formats.ical import CalendarEvent

_PEOPLE_SHOWN = 8
_MARKUP = re.compile(r"[\\\[\]<`$]|(?<=%)%|%(?=%)|(?<!\S)#(?=\S)")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def day_name(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]} {day}"


def by_day(
    events: Sequence[CalendarEvent],
    first: date,
    last: date,
    more_about: Callable[[CalendarEvent], list[str]],
    quote: Callable[[str], str] = str,
) -> str:
    """An event is listed on each of its days. `more_about` gives lines to go under it."""
    days: dict[date, list[str]] = {}
    for event in events:
        start, end = max(event.start.date(), first), min(_last_day(event), last)
        for count in range((end - start).days + 1):
            day = start + timedelta(days=count)
            more = [] if count else [f"  - {line}" for line in more_about(event)]
            days.setdefault(day, []).extend([quote(_line(event, day)), *more])
    return "\n\n".join("\n".join([day_name(day), *days[day]]) for day in sorted(days))


def without_markup(text: str) -> str:
    """For a note. Anyone can send an invitation, so its words make no link, tag, task or code."""
    return _MARKUP.sub(r"\\\g<0>", text)


def short(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def _last_day(event: CalendarEvent) -> date:
    ends_at_midnight = event.end.time() == time() and event.end > event.start
    return event.end.date() - timedelta(days=ends_at_midnight)


def _line(event: CalendarEvent, day: date) -> str:
    line = f"- {_when(event, day)} {short(event.title, 200) or '(no title)'}"
    if event.tentative:
        line += " (tentative)"
    if event.place:
        line += f". Where: {short(event.place, 120)}"
    if names := [short(each.name, 60) for each in event.attendees]:
        rest = len(names) - _PEOPLE_SHOWN
        line += f". With: {', '.join(names[:_PEOPLE_SHOWN])}" + f" and {rest} more" * (rest > 0)
    return line


def _when(event: CalendarEvent, day: date) -> str:
    first, last = event.start.date(), _last_day(event)
    if first == last and not event.all_day:
        end = "24:00" if event.end.date() > day else _clock(event.end)
        return _clock(event.start) + f"-{end}" * (event.end != event.start)
    if not event.all_day and day == first:
        return f"{_clock(event.start)} until {event.end.date()} {_clock(event.end)}"
    if not event.all_day and day == event.end.date():
        return f"Until {_clock(event.end)}"
    count = f" (day {(day - first).days + 1} of {(last - first).days + 1})"
    return f"All day{count * (first != last)}:"


def _clock(instant: datetime) -> str:
    return f"{instant:%H:%M}"
