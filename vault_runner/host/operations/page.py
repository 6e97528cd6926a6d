"""Operations that keep a page current, and that fill its job editor."""

import asyncio
import zlib
from contextlib import suppress
from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import Invalid
from vault_runner.host.jobs.cards import JobCard, cards_of
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import RunView
from vault_runner.settings import edits
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.store import merge_patch

_POLL_SECONDS = 0.25
_MOST_ENDED = 200
_BLANK = {"name": "New", "prompt": "-", "schedule": {"kind": "manual"}}


class Changes(TypedDict):
    cursor: str
    """Pass it as `after` in the next call."""
    ended: list[RunView]
    """The runs of jobs and agents that have ended since. Each is told once."""


class PageOperations(Operations):
    async def changes(self, after: str = "", seconds: int = 25) -> Changes:
        """Wait until any process has changed the ledger or the settings, or the time is up."""
        mark, _, rest = after.partition(".")
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, 60)):
                while self._mark() == mark:
                    await asyncio.sleep(_POLL_SECONDS)
        # A cursor names the runs that were still going, so nothing is kept for any client.
        mark, runs = self._mark(), self._ledger.runs
        newest = runs.last_seq()
        going = [run.id for run in runs.open() if run.owner or not run.ended_at]
        seen, *were_going = rest.split(".")
        count = newest - int(seen) if seen.isdecimal() and len(seen) < 19 else 0
        begun = runs.page({}, None, None, newest + 1, max(0, min(count, _MOST_ENDED)))
        ids = [*filter(runs.exists, were_going), *(r.id for r in begun[::-1] if r.seq > int(seen))]
        ended = [self._runtime.view(id) for id in dict.fromkeys(ids) if id not in going]
        return Changes(
            cursor=".".join([mark, str(newest), *going]),
            ended=[run for run in ended if run["leaves_note"]],
        )

    async def job_names(self, deleted: bool = False) -> dict[str, str]:
        """With `deleted`, also those of which only runs are left."""
        names = {id: entry.name for id, entry in (await self._runtime.refresh()).entries.items()}
        had = await asyncio.to_thread(self._ledger.runs.job_titles) if deleted else {}
        return names | {id: f"{name} (deleted)" for id, name in had.items() if id not in names}

    async def card(self, id: str) -> JobCard:
        """Unlike in `jobs.get`, no key of an invalid job can stand in for one of the card's."""
        entry = (await self._runtime.refresh()).entry(id)
        return (await cards_of(self._runtime, [entry]))[0]

    async def with_defaults(self, job: SavedJson) -> dict[str, Any]:
        """Every key of a job, as it is understood. One that is not valid keeps what it says."""
        try:
            return edits.job_from(job).model_dump(mode="json")
        except Invalid:
            defaults = edits.job_from(_BLANK).model_dump(mode="json", exclude={"id", *_BLANK})
            return dict(merge_patch(defaults, job))

    def _mark(self) -> str:
        saved_at = 0
        with suppress(OSError):
            saved_at = self._services.store.file.stat().st_mtime_ns
        # "Tomorrow" becomes "Today" at midnight, which in every zone is on a quarter of an hour.
        quarter = self._services.clock().timestamp() // 900
        parts = self._ledger.version(), saved_at, quarter, self._runtime.progress_count
        return f"{zlib.crc32(repr(parts).encode()):x}"
