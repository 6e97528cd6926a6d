"""The events that iCalendar files hold for a span of days, in one time zone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from vault_runner.formats.child import Child
from vault_runner.formats.ical_text import CalendarText, EventText, cut

MAX_SECONDS = 60
_ZONE_MARGIN = timedelta(days=2)  # no two zones' dates differ by more
_TIMES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


class Attendee(NamedTuple):
    name: str
    email: str


class CalendarEvent(NamedTuple):
    start: datetime
    end: datetime
    """An all-day event runs from midnight to the midnight after its last day."""
    all_day: bool
    title: str
    place: str
    description: str
    tentative: bool
    attendees: Sequence[Attendee]


class Expanded(NamedTuple):
    """What was found in one file."""

    events: list[CalendarEvent]
    problems: list[str]
    """A sentence for each event that could not be read, or not for certain."""
    fault: str
    """What is wrong with the whole file, such as `is cut short`. Empty if nothing is."""


def events_in(
    child: Child, files: Sequence[bytes], first: date, last: date, zone: str
) -> list[Expanded]:
    """For each file, its events that touch the days `first` to `last`. Raises ChildFailed."""

    def restored(row: list[Any]) -> CalendarEvent:
        start, end = (datetime.fromisoformat(each) for each in row[:2])
        return CalendarEvent._make([start, end, *row[2:-1], [Attendee(*a) for a in row[-1]]])

    found = child.call(expand, files, first, last, zone, seconds=MAX_SECONDS)
    return [Expanded([restored(row) for row in rows], *rest) for rows, *rest in found]


def expand(files: Sequence[bytes], first: date, last: date, zone: str) -> list[Any]:
    """The child's side of `events_in`."""
    parts = [_calendars_in(data) for data in files]
    # An invitation saved in the vault is outdated by a later version of it in any other file.
    newest: dict[str, int] = {}
    for calendar in (calendar for calendars, _ in parts for calendar in calendars):
        for uid, texts in calendar.by_uid.items():
            newest[uid] = max(
                [newest.get(uid, 0), *(t.version for t in texts if not t.is_exception)]
            )
    results = []
    for calendars, fault in parts:
        found = Expanded([], [], fault)
        for calendar in calendars:
            _Reader(calendar, first, last, ZoneInfo(zone), found).read(newest)
        rows = [(e.start.isoformat(), e.end.isoformat(), *e[2:]) for e in found.events]
        results.append((rows, list(dict.fromkeys(found.problems)), fault))
    return results


def _calendars_in(data: bytes) -> tuple[list[CalendarText], str]:
    try:
        calendars = cut(data)
    except UnicodeDecodeError:
        return [], "is not UTF-8 text"
    if not calendars:
        return [], "is not in iCalendar format"
    return calendars, "" if calendars[-1].is_whole else "is cut short"


class _Reader:
    """Adds one calendar's events and problems to `found`."""

    def __init__(
        self, calendar: CalendarText, first: date, last: date, zone: ZoneInfo, found: Expanded
    ) -> None:
        self._calendar, self._zone, self._found = calendar, zone, found
        self._near = (first - _ZONE_MARGIN, last + _ZONE_MARGIN)
        self._start = self._local(first)
        self._end = self._local(last + timedelta(days=1))

    def read(self, newest: dict[str, int]) -> None:
        import icalendar

        if "METHOD:CANCEL" in (line.strip().upper() for line in self._calendar.header):
            return
        # The library keeps zones by name for the whole process, and Outlook gives different
        # zones one name. This makes it forget them.
        icalendar.use_zoneinfo()  # type: ignore[no-untyped-call]
        for zone in self._calendar.zones:
            with suppress(Exception):  # the events that need it are named
                icalendar.Timezone.from_ical(zone)
        for uid, texts in self._calendar.by_uid.items():
            if not any(text.may_touch(*self._near) for text in texts):
                continue
            exceptions = [text for text in texts if text.is_exception]
            series = [text for text in texts if not text.is_exception]
            current = [text for text in series if text.version == newest[uid]]
            # Some programs give one UID to many events, so each is expanded by itself.
            for text in current:
                self._expand([text, *exceptions])
            if not series:
                self._expand(exceptions)

    def _expand(self, texts: list[EventText]) -> None:
        import icalendar
        import recurring_ical_events

        calendar = icalendar.Calendar()
        for line in self._calendar.header:
            if line.upper().startswith("X-WR-TIMEZONE:"):
                with suppress(KeyError, ValueError, OSError):
                    calendar["X-WR-TIMEZONE"] = ZoneInfo(line.partition(":")[2].strip()).key
        for text in texts:
            try:
                calendar.add_component(self._parsed(text))
            except Exception as error:
                self._name(text, f"is left out: {error}")
        try:
            # The library is asked for more days, as it compares all-day events in other zones.
            near = recurring_ical_events.of(calendar).between(*map(self._local, self._near))
            live = filter(self._is_on, near)
            self._found.events.extend([e for e in map(self._event, live) if self._is_wanted(e)])
        except Exception as error:
            self._name(texts[0], f"is left out: {error}")

    def _parsed(self, text: EventText) -> Any:
        import icalendar

        event: Any = icalendar.Event.from_ical(text.text)
        if broken := [name for name, _ in event.errors if name in _TIMES]:
            raise ValueError(f"its {broken[0]} is not valid")
        if "DTSTART" not in event:
            raise ValueError("it has no start")
        event["SEQUENCE"] = text.version
        for name in ("DTSTART", "DTEND", "DURATION", "RECURRENCE-ID"):
            if isinstance(event.get(name), list):
                raise ValueError(f"it has more than one {name}")
        start, zone = event["DTSTART"].dt, event["DTSTART"].params.get("TZID")
        if zone and isinstance(start, datetime) and not start.tzinfo:
            self._name(text, f'has the unknown time zone "{zone}", so its time may be wrong')
        for rule in _all(event, "RRULE"):
            _check_rule(rule, start)
        return event

    def _event(self, event: Any) -> CalendarEvent:
        start, end = event["DTSTART"].dt, event["DTEND"].dt
        if _text(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE" and (
            isinstance(start, datetime) and start.time() == time()
        ):
            start, end = start.date(), end.date()
        if all_day := not isinstance(start, datetime):
            end = max(end, start + timedelta(days=1))
        return CalendarEvent(
            self._local(start),
            self._local(end),
            all_day,
            title=_text(event, "SUMMARY"),
            place=_text(event, "LOCATION"),
            description=_text(event, "DESCRIPTION"),
            tentative=_text(event, "STATUS").upper() == "TENTATIVE",
            attendees=list(dict.fromkeys(_attendees(event))),
        )

    def _is_on(self, event: Any) -> bool:
        """Not cancelled, nor declined by the one whose address the calendar is named after."""
        declined = (
            f"x-wr-calname:{_email(each)}"
            for each in _all(event, "ATTENDEE")
            if _has_declined(each) and _email(each)
        )
        is_declined = not {line.lower() for line in self._calendar.header}.isdisjoint(declined)
        return not is_declined and _text(event, "STATUS").upper() != "CANCELLED"

    def _is_wanted(self, event: CalendarEvent) -> bool:
        return event.start < self._end and (event.end > self._start or event.start >= self._start)

    def _local(self, when: date) -> datetime:
        if not isinstance(when, datetime):
            return datetime.combine(when, time(), self._zone)
        return when.astimezone(self._zone) if when.tzinfo else when.replace(tzinfo=self._zone)

    def _name(self, text: EventText, problem: str) -> None:
        title = text.raw.get("SUMMARY", "").replace("\\", "") or text.raw.get("UID") or "(no title)"
        self._found.problems.append(f'"{title[:80]}" {problem[:160].rstrip(".")}.')


def _check_rule(rule: Any, start: date) -> None:
    """Refuse a rule that would never finish expanding, and make a last day count in full."""
    if {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
        raise ValueError("it repeats more often than hourly")
    if not rule.get("FREQ") or min(rule.get("INTERVAL", [1])) < 1:
        raise ValueError("its RRULE is not valid")
    # The library would end a timed series at the midnight that starts this day.
    [until] = rule.get("UNTIL", [None])
    if until and isinstance(start, datetime) and not isinstance(until, datetime):
        end = datetime.combine(min(until, date(9000, 1, 1)), time(23, 59, 59), start.tzinfo)
        rule["UNTIL"] = [end.astimezone(ZoneInfo("UTC")) if end.tzinfo else end]


def _attendees(event: Any) -> Iterator[Attendee]:
    """The organiser and the people invited, but for rooms and those who declined."""
    for each in (*_all(event, "ORGANIZER"), *_all(event, "ATTENDEE")):
        about = {name: str(value) for name, value in each.params.items()}
        email = _email(each)
        is_person = about.get("CUTYPE", "").upper() not in ("ROOM", "RESOURCE")
        # Google names a shared calendar as the organiser of its events.
        is_person &= not email.endswith("calendar.google.com")
        name = " ".join(about.get("CN", "").split()) or email
        if name and is_person and not _has_declined(each):
            yield Attendee(name, email)


def _email(attendee: Any) -> str:
    scheme, _, address = str(attendee).lower().partition(":")
    return str(attendee.params.get("EMAIL") or (address if scheme == "mailto" else "")).lower()


def _has_declined(attendee: Any) -> bool:
    return str(attendee.params.get("PARTSTAT", "")).upper() == "DECLINED"


def _all(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _text(event: Any, name: str) -> str:
    return " ".join(str(next(iter(_all(event, name)), "")).split())
