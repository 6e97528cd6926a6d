"""Reading calendars: named ones at secret addresses, and the .ics files in the vault."""

import asyncio
from datetime import timedelta

from pydantic import Field

from vault_runner.formats.ical import CalendarEvent
from vault_runner.plugins import (
    Invalid,
    NotFound,
    Plugin,
    PluginApi,
    Refused,
    Rows,
    ToolContext,
    tool,
)
from vault_runner.plugins.calendars.named import LIMITS, NamedCalendars
from vault_runner.plugins.calendars.reading import gather
from vault_runner.plugins.calendars.related import RelatedNotes
from vault_runner.plugins.calendars.wording import day_name, event_rows
from vault_runner.plugins.kit import Paged, day_of, file_bytes, find_file, view_of

_PROBLEMS_SHOWN = 5
_EVENTS_WITH_NOTES = 50


class CalendarArguments(Paged):
    calendar: str = Field("", description="Leave out for all")
    date: str = Field("today", description="YYYY-MM-DD or +1d")
    days: int = Field(1, ge=1, le=366)
    details: bool = False
    related: bool = Field(False, description="Also find notes")


class Calendars(Plugin):
    connections = (NamedCalendars,)

    async def load(self, api: PluginApi) -> None:
        self._saved = NamedCalendars(api)
        as_tool = tool(CalendarArguments, "vault", "read", needs=self._has_any)
        api.add_tool(as_tool(self.read_calendar))

    async def read_calendar(self, given: CalendarArguments, context: ToolContext) -> Rows:
        """List calendar events, from a date."""
        first = day_of(given.date or "today", context)
        if not 1900 <= first.year <= 2200:
            raise Invalid(f"{first} is out of range. Give a date from 1900 to 2200.")
        last = first + timedelta(days=given.days - 1)
        names, files, unread = await asyncio.to_thread(self._chosen, given.calendar, context)
        if not (names or files or unread):
            return Rows(
                [], "events", empty="" if context.for_people else "No calendar is connected."
            )
        named = await self._saved.fetch(names)
        agenda = await gather(named, files, (first, last), str(context.now.tzinfo))
        related = RelatedNotes(context)
        with_notes = agenda.events[:_EVENTS_WITH_NOTES] if given.related else []

        def notes_for(event: CalendarEvent) -> list[str] | None:
            return related.links_for(event) if event in with_notes else None

        span = f"on {day_name(first)}" if first == last else f"from {first} to {last}"
        if len(problems := unread + agenda.problems) > _PROBLEMS_SHOWN:
            problems[_PROBLEMS_SHOWN:] = [f"And {len(problems) - _PROBLEMS_SHOWN} more."]
        return await asyncio.to_thread(
            event_rows,
            agenda.events,
            (first, last),
            notes_for,
            given.details,
            empty=f"No events could be read {span}." if problems else f"No events {span}.",
            remarks=[f"Not fully read: {' '.join(problems)}"] if problems else [],
            offset=given.offset,
        )

    def _has_any(self, context: ToolContext) -> bool:
        return bool(self._names_for(context)) or context.index.endings.may_have(".ics")

    def _names_for(self, context: ToolContext) -> list[str]:
        """A job that is confined to some folders gets named calendars only if it names the tool."""
        job = context.run.job
        asks = job and "read_calendar" in (*(job.tools or ()), *(s.tool for s in job.steps))
        return self._saved.names if asks or not context.staging.rules.scope else []

    def _chosen(
        self, asked: str, context: ToolContext
    ) -> tuple[list[str], dict[str, bytes], list[str]]:
        """The named calendars to read, the files by path, and why other files cannot be read."""
        names, asked = self._names_for(context), asked.strip()
        if (entry := self._saved.find(asked)) and entry.name in names:
            return [entry.name], {}, []
        if "://" in asked:
            raise Invalid("Give a calendar's name. The user adds an address with `calendars add`.")
        files, unread = {}, []
        for path in [_file_named(asked, names, context)] if asked else _files(context):
            try:
                files[path] = file_bytes(context, path, LIMITS.max_bytes)
            except (NotFound, Refused) as error:
                unread.append(str(error))
        return [] if asked else names, files, unread


def _files(context: ToolContext) -> list[str]:
    return [file.path for file in context.index.files(view_of(context), ending=".ics")]


def _file_named(asked: str, names: list[str], context: ToolContext) -> str:
    link = asked.removeprefix("!").removeprefix("[[").removesuffix("]]")
    try:
        return find_file(context, link if link.lower().endswith(".ics") else f"{link}.ics")
    except NotFound:
        known = ", ".join([*names, *_files(context)][:20]) or "none"
        raise NotFound(f'There is no calendar "{asked}". Calendars: {known}.') from None
