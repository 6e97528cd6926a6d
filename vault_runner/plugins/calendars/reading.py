"""Gathering the events of several calendars for a span of days."""

import asyncio
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from vault_runner.formats.child import Child, ChildFailed
from vault_runner.formats.ical import CalendarEvent, events_in
from vault_runner.plugins import RunFailed


class Agenda(NamedTuple):
    events: list[CalendarEvent]
    """By their start. One that is in several calendars is here once."""
    problems: list[str]


async def gather(
    names: Mapping[str, bytes], files: Mapping[str, bytes], span: tuple[date, date], zone: str
) -> Agenda:
    """Read what named calendars sent, and files by their paths.

    A named calendar that cannot be read raises RunFailed. Such a file is among the problems.
    """
    child = Child()

    def expand() -> Agenda:
        with child:
            found = events_in(child, [*names.values(), *files.values()], *span, zone)
        events: dict[object, CalendarEvent] = {}
        problems = []
        for place, (name, each) in enumerate(zip([*names, *files], found, strict=True)):
            if each.fault and place < len(names):
                # A login page, or a download that broke off.
                advice = "Check that the address is that of its .ics feed, and not of a web page."
                raise RunFailed(f'What calendar "{name}" sent {each.fault}.', advice, "passing")
            if each.fault:
                problems.append(f'"{name}" {each.fault}. Export it again.')
            problems += [f'In "{name}", {problem}' for problem in each.problems]
            for event in each.events:
                events.setdefault((event.start, event.end, event.title, event.place), event)
        return Agenda(sorted(events.values(), key=_order), problems)

    try:
        return await asyncio.to_thread(expand)
    except ChildFailed as error:
        listed = ", ".join(f'"{name}"' for name in [*names, *files][:10])
        advice = "Ask for fewer days, or for one calendar at a time."
        raise RunFailed(f"Reading {listed} {error}.", advice) from error
    finally:
        child.kill()  # the run may have been stopped


def _order(event: CalendarEvent) -> tuple[object, ...]:
    return (event.start, not event.all_day, event.end, event.title)
