"""Cutting a calendar's text into its events, before the library parses any.

An event that is parsed alone can spoil no other. Parsing is also nearly all of the cost, and most
of a calendar lies years from the days that are wanted.
"""

import re
from collections import defaultdict
from datetime import date
from typing import NamedTuple

_BOUNDARY = re.compile(r"^(BEGIN|END):(VEVENT|VTIMEZONE|VCALENDAR)$", re.I | re.M)
_ALARM = re.compile(r"^BEGIN:VALARM\b.*?(?:^END:VALARM\b|\Z)", re.I | re.M | re.S)
_PARAMETERS = r'(?:;(?:"[^"\n]*"|[^":\n])*)?'
_PROPERTY = re.compile(
    r"^(UID|SUMMARY|SEQUENCE|DTSTART|DTEND|DURATION|RRULE|RDATE|RECURRENCE-ID)"
    rf"{_PARAMETERS}:(.*)",
    re.I | re.M,
)
_HEADER = re.compile(rf"^(?:METHOD|X-WR-TIMEZONE|X-WR-CALNAME){_PARAMETERS}:.*", re.I | re.M)

_TIMING = re.compile(
    rf"^((?:DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID){_PARAMETERS}:)(.*)\n",
    re.I | re.M,
)


class EventText(NamedTuple):
    text: str
    raw: dict[str, str]
    """A few of its properties, as they are written."""

    @property
    def is_exception(self) -> bool:
        """Whether it changes one instance of a series."""
        return "RECURRENCE-ID" in self.raw

    @property
    def version(self) -> int:
        written = self.raw.get("SEQUENCE", "")
        return int(written) if written.isdecimal() and len(written) < 20 else 0

    def may_touch(self, first: date, last: date) -> bool:
        """False only if it plainly lies outside these days, as its own zone counts them."""
        try:
            start = date.fromisoformat(self.raw["DTSTART"][:8])
            end = date.fromisoformat(self.raw.get("DTEND", self.raw["DTSTART"])[:8])
        except (KeyError, ValueError):
            return True
        goes_on = "RRULE" in self.raw or "DURATION" in self.raw
        in_span = min(start, end) <= last and (goes_on or max(start, end) >= first)
        return in_span or "RDATE" in self.raw


class CalendarText(NamedTuple):
    header: list[str]
    """The calendar's own properties that bear on its events."""
    zones: list[str]
    by_uid: dict[str, list[EventText]]
    is_whole: bool


def cut(data: bytes) -> list[CalendarText]:
    """The calendars in a file, which is nearly always one. None at all if it is no calendar."""
    # Lines are folded by bytes, even in the middle of a character, so they are joined first.
    joined = re.sub(rb"\n[ \t]", b"", re.sub(rb"\r+\n?", b"\n", data))
    text = joined.decode("utf-8-sig").replace("\n\ufeff", "\n").lstrip()
    text = _TIMING.sub(_tidied, "\n".join(line.rstrip() for line in text.split("\n")))
    calendars: list[CalendarText] = []
    marks = list(_BOUNDARY.finditer(text))
    for mark, end in zip(marks, [*(m.start() for m in marks[1:]), len(text)], strict=False):
        kind, body = f"{mark[1]}:{mark[2]}".upper(), text[mark.end() : end]
        if kind == "BEGIN:VCALENDAR":
            calendars.append(CalendarText([], [], defaultdict(list), is_whole=False))
        if not calendars:
            continue
        if kind == "BEGIN:VEVENT":
            body = _ALARM.sub("", body)  # an alarm has a UID and a summary of its own
            raw = {name.upper(): value.strip() for name, value in _PROPERTY.findall(body)}
            event = EventText(f"BEGIN:VEVENT{body.rstrip()}\nEND:VEVENT\n", raw)
            calendars[-1].by_uid[raw.get("UID") or f"\n{body}"].append(event)
        elif kind == "BEGIN:VTIMEZONE":
            calendars[-1].zones.append(f"BEGIN:VTIMEZONE{body}END:VTIMEZONE\n")
        elif kind == "END:VCALENDAR":
            calendars[-1] = calendars[-1]._replace(is_whole=True)
        else:
            calendars[-1].header.extend(_HEADER.findall(body))
    return calendars


def _tidied(line: re.Match[str]) -> str:
    """A time or a rule holds no space, and one that is empty is none at all."""
    value = "".join(line[2].split()).strip(";,")
    return value and f"{line[1]}{value}\n"
