"""Named calendars. An address is a secret: it is never among the settings, nor in an error."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from typing_extensions import TypedDict

from vault_runner.plugins import ConnectionKind, ConnectionSettings, Input, Invalid, Job, RunFailed
from vault_runner.plugins.calendars.reading import gather
from vault_runner.plugins.calendars.wording import event_rows
from vault_runner.plugins.download import DownloadLimits, download, is_web_address
from vault_runner.plugins.kit import Saved, for_note

if TYPE_CHECKING:
    from httpx2 import URL

_DAYS_TRIED = 7
_ADDRESS = "Its secret or published iCal address: https:// or webcal://."
LIMITS = DownloadLimits(
    32 * 1024 * 1024,
    45,
    if_too_large="Publish a calendar with fewer years in it.",
    if_too_slow="It may work later.",
)


class NamedCalendar(ConnectionSettings):
    url: Annotated[str, Input("Address", _ADDRESS, secret=True)] = ""


class CalendarTrial(TypedDict):
    name: str
    events: int
    """How many it has in the seven days from today."""
    text: str
    problems: list[str]


class NamedCalendars(ConnectionKind[NamedCalendar]):
    """Calendars that runs can read, and never change. An .ics file in the vault needs no adding."""

    id, tag, noun, title = "calendars", "calendar", "calendar", "Calendars"
    place, model = "plugins.calendars.calendars", NamedCalendar
    does = "takes its address from a variable or a saved secret"

    def check(self, connection: NamedCalendar) -> None:
        web_address(connection.url, connection.name)

    def before_saving(self, connection: NamedCalendar) -> Saved:
        if connection.url:
            self.check(connection)
        return {}

    def is_named_by(self, job: Job, name: str) -> bool:
        return self.fold(name) in map(self.fold, _asked_for(job))

    def is_used_by(self, job: Job, name: str) -> bool:
        reads_all = "" in _asked_for(job) or "read_calendar" in (job.tools or ())
        return reads_all or self.is_named_by(job, name)

    async def try_out(self, connection: NamedCalendar) -> CalendarTrial:
        name, zone = connection.name, self.api.vault_settings.zone
        today = self.api.now().astimezone(zone).date()
        span = (today, today + timedelta(days=_DAYS_TRIED - 1))
        events, problems = await gather({name: await _download(connection)}, {}, span, zone.key)
        text = for_note(event_rows(events, span, empty=""))
        return CalendarTrial(name=name, events=len(events), text=text, problems=problems)

    @classmethod
    def tried(cls, result: CalendarTrial) -> list[str]:
        events = f"{result['events']} event{'s' * (result['events'] != 1)}"
        lines = [f"It has {events} in the coming week.", *result["problems"][:10]]
        return [*lines, *result["text"].splitlines()]

    async def fetch(self, names: list[str]) -> dict[str, bytes]:
        """Raises RunFailed, so that one that cannot be read never passes for a free day."""

        async def fetch(name: str) -> bytes:
            try:
                return await _download(await asyncio.to_thread(self.use, name))
            except Invalid as error:
                raise RunFailed(str(error)) from error

        fetched = await asyncio.gather(*map(fetch, names), return_exceptions=True)
        bodies = {}
        for name, each in zip(names, fetched, strict=True):
            if isinstance(each, BaseException):
                raise each
            bodies[name] = each
        return bodies


def _asked_for(job: Job) -> list[str]:
    """The calendar that each of its steps reads. Blank stands for all."""
    steps = (step for step in (*job.steps, *job.then) if step.tool == "read_calendar")
    return [str(step.arguments.get("calendar") or "") for step in steps]


async def _download(calendar: NamedCalendar) -> bytes:
    """Raises RunFailed, with the fault `passing` when a later try may work."""
    subject = f'Calendar "{calendar.name}"'

    def check_redirect(to: URL) -> None:
        if not is_web_address(to):
            raise RunFailed(f"{subject} leads to no web address.", "Check it.")

    url = await asyncio.to_thread(web_address, calendar.url, calendar.name)
    found = await download(url, subject, LIMITS, check_redirect)
    with suppress(UnicodeError):
        found.body.decode()
        return found.body
    return found.body.decode(found.charset or "utf-8", errors="replace").encode()


def web_address(typed: str, name: str) -> URL:
    """An address as it is pasted. `webcal://` stands for `https://`."""
    from httpx2 import URL, InvalidURL

    text = typed.removeprefix("\ufeff").strip().strip("<>\"'")
    with suppress(InvalidURL, UnicodeError):
        if is_web_address(url := URL(re.sub(r"(?i)^webcals?://", "https://", text))):
            return url
    fault = "starts with https://, webcal:// or http://"
    raise Invalid(
        f'The address of calendar "{name}" is not a web address, which {fault}. '
        "An .ics file in the vault needs no adding.",
        {"url": fault},
    )
