"""Events as rows, shown as a short list under each day."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from vault_runner.formats.ical import CalendarEvent
from vault_runner.plugins import Row, Rows
from vault_runner.plugins.markup import without_markup

_PEOPLE_SHOWN = 8
_FIELDS = (
    *("title", "date", "when", "start", "end", "minutes", "all_day", "tentative", "place"),
    *("attendees", "description", "notes"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def day_name(day: date) -> str:
    return f"{_WEEKDAYS[day.weekday()]} {day}"


def event_rows(
    events: Sequence[CalendarEvent],
    span: tuple[date, date],
    notes_for: Callable[[CalendarEvent], list[str] | None] = lambda _: None,
    details: bool = False,
    **rest: Any,
) -> Rows:
    """An event has a row for each of its days. `notes_for` gives None where none were sought."""
    rows = [row for event in events for row in _rows_of(event, *span, notes_for(event))]

    def line(row: Row, for_people: bool) -> str:
        quote = without_markup if for_people else str
        more = [quote(short(row["description"], 600))] if details and row["description"] else []
        if row["notes"] is not None:
            more.append(f"Notes: {', '.join(row['notes']) or 'none found'}")
        is_first_day = row["date"] == max(row["start"].date(), span[0])
        return "\n  - ".join([quote(_line(row)), *(more if is_first_day else ())])

    return Rows(
        sorted(rows, key=lambda row: row["date"]),
        "events",
        key="{date} {start:%Y-%m-%dT%H:%M} {title} {place}".format_map,
        label=lambda row: f"{row['date']} {row['when']} {short(row['title'], 60)}",
        line=line,
        section=lambda row: day_name(row["date"]),
        fields=_FIELDS,
        heading=None,
        **rest,
    )


def _rows_of(
    event: CalendarEvent, first: date, last: date, notes: list[str] | None
) -> Iterator[Row]:
    start, end = max(event.start.date(), first), min(_last_day(event), last)
    for count in range((end - start).days + 1):
        day = start + timedelta(days=count)
        midnight = datetime.combine(day, time(), event.start.tzinfo)
        that_day = min(event.end, midnight + timedelta(days=1)) - max(event.start, midnight)
        yield {
            "title": event.title,
            "date": day,
            "when": _when(event, day),
            "start": event.start,
            "end": event.end,
            "minutes": 0 if event.all_day else round(that_day.total_seconds() / 60),
            "all_day": event.all_day,
            "tentative": event.tentative,
            "place": event.place,
            "attendees": [each.name for each in event.attendees],
            "description": event.description,
            "notes": notes,
        }


def short(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def _last_day(event: CalendarEvent) -> date:
    ends_at_midnight = event.end.time() == time() and event.end > event.start
    return event.end.date() - timedelta(days=ends_at_midnight)


def _line(row: Row) -> str:
    colon = ":" * row["when"].startswith("All day")
    line = f"- {row['when']}{colon} {short(row['title'], 200) or '(no title)'}"
    if row["tentative"]:
        line += " (tentative)"
    if row["place"]:
        line += f". Where: {short(row['place'], 120)}"
    if names := [short(name, 60) for name in row["attendees"]]:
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
    return f"All day{count * (first != last)}"


def _clock(instant: datetime) -> str:
    return f"{instant:%H:%M}"
