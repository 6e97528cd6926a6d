"""Operations on named calendars. None of them gives out a calendar's address."""

import asyncio
import builtins
from contextlib import suppress
from datetime import timedelta
from secrets import token_hex

from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.references import refuse_if_taken
from vault_runner.host.runtime import Operations
from vault_runner.plugins.calendars.named import ID, NamedCalendar, NamedCalendars, web_address
from vault_runner.plugins.calendars.reading import gather
from vault_runner.plugins.calendars.wording import event_rows
from vault_runner.rows.text import for_note
from vault_runner.settings import edits, secrets
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated

_DAYS_TRIED = 7


class CalendarView(TypedDict):
    name: str
    secret: str | None
    """Where its address is: `environment`, `keyring` or `file`."""
    secret_file: str | None
    url_variable: str | None
    problem: str | None


class SavedCalendar(CalendarView):
    replaced: list[str]
    """A sentence for the address that it had before, if it was given another."""


class CalendarTrial(TypedDict):
    name: str
    events: int
    """How many it has in the seven days from today."""
    text: str
    problems: list[str]


class CalendarOperations(Operations):
    async def list(self) -> builtins.list[CalendarView]:
        saved = await self._saved()
        return await asyncio.to_thread(lambda: [_view(saved, name) for name in saved.calendars])

    async def save(
        self, name: str, url: str | None = None, url_env: str | None = None, new: bool = False
    ) -> SavedCalendar:
        """Add a calendar, or change one. Give `url`, which is kept as a secret, or `url_env`.

        With `new`, a name that is taken is refused.
        """
        saved = await self._saved()
        refuse_if_taken(name.strip(), saved.calendars if new else ())
        name = saved.spelling(name) or name.strip()
        if not (0 < len(name) <= 60 and name.isprintable()) or set(name) & set('/\\:"'):
            fault = 'is up to 60 characters, with none of / \\ : "'
            raise Invalid(f"A calendar's name {fault}.", {"name": fault})
        url, url_env = (url or "").strip(), (url_env or "").strip()
        if (url and url_env) or not (url or url_env or name in saved.calendars):
            raise Invalid(
                f'Calendar "{name}" needs either an address or a variable that holds it.',
                {"url": "is needed, or else a variable"},
            )
        replaced = []
        if url or url_env:
            if name in saved.calendars:
                replaced = _replaced(await asyncio.to_thread(_view, saved, name))
            await self._change(name, await asyncio.to_thread(_keep, saved, name, url, url_env))
            await self._allow_as_typed(f"calendar:{name}")
        view = await asyncio.to_thread(_view, await self._saved(), name)
        return SavedCalendar(**view, replaced=replaced)

    async def delete(self, name: str) -> None:
        """With its address."""
        saved = await self._saved()
        name = _existing(saved, name)
        jobs = [
            job.id
            for job in self._services.settings.jobs.values()
            for step in job.steps
            if step.tool == "read_calendar"
            and saved.spelling(str(step.arguments.get("calendar"))) == name
        ]
        if jobs:
            raise Refused(
                f'Calendar "{name}" is used by {", ".join(jobs)}. Take it out of `steps` first.'
            )
        await self._change(name, None)
        await asyncio.to_thread(secrets.delete_secret, _as_saved(saved, name).account(name))

    async def test(self, name: str) -> CalendarTrial:
        """Read the coming week. Raises Refused if the calendar cannot be read."""
        saved = await self._saved()
        name, zone = _existing(saved, name), self._services.settings.zone
        today = self._services.clock().astimezone(zone).date()
        span = (today, today + timedelta(days=_DAYS_TRIED - 1))
        events, problems = await gather(saved, [name], {}, span, zone.key)
        text = for_note(event_rows(events, span, empty=""))
        return CalendarTrial(name=name, events=len(events), text=text, problems=problems)

    async def _saved(self) -> NamedCalendars:
        return NamedCalendars.of((await self._runtime.refresh()).options)

    async def _change(self, name: str, calendar: SavedJson | None) -> NamedCalendars:
        patch = {"plugins": {ID: {"calendars": {name: calendar}}}}
        await asyncio.to_thread(edits.change_options, self._services.store, patch)
        return await self._saved()


def _existing(saved: NamedCalendars, name: str) -> str:
    if found := saved.spelling(name):
        return found
    raise NotFound(f'There is no calendar "{name}". `vault-runner calendars` lists them.')


def _view(saved: NamedCalendars, name: str) -> CalendarView:
    problem, variable, url = saved.problem_with(name), None, secrets.SecretPlace()
    with suppress(Invalid):
        variable = saved.named(name).url_env
    if not problem:
        url = secrets.place_of(saved.named(name).account(name), variable)
    return CalendarView(
        name=name, secret=url.source, secret_file=url.file, url_variable=variable, problem=problem
    )


def _replaced(old: CalendarView) -> list[str]:
    if old["url_variable"]:
        return [f"This replaces its address from {old['url_variable']}."]
    return ["This replaces its saved address."] if old["secret"] else []


def _as_saved(saved: NamedCalendars, name: str) -> NamedCalendar:
    """Enough of a calendar, valid or not, to find its saved address."""
    entry = saved.calendars.get(name)
    kept = entry.get("keyringId") if isinstance(entry, dict) else ""
    return NamedCalendar(keyring_id=str(kept or ""))


def _keep(saved: NamedCalendars, name: str, url: str, url_env: str) -> SavedJson:
    """Save the address, if any, as a secret. Returns the patch for the calendar's settings."""
    kept = _as_saved(saved, name).keyring_id
    patch: SavedJson = {"urlEnv": url_env or None, "keyringId": kept or token_hex(4)}
    account = validated(NamedCalendar, patch, f'Calendar "{name}"').account(name)
    if url:
        secrets.save_secret(account, str(web_address(url, name)))
    elif kept:
        secrets.delete_secret(account)
    return patch | {"url": None}
