"""Operations that try a job, saved or not. What `add` and `edit` do not need is imported late."""

import asyncio
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from vault_runner.errors import Invalid
from vault_runner.host.jobs.operations import checked_job, settings_in
from vault_runner.host.previews.summary import summary_of
from vault_runner.host.previews.types import (
    MOST_ITEMS,
    Forecast,
    Preview,
    ToolView,
    VaultNames,
    WorkPreview,
)
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import RunView
from vault_runner.runs.request import RunRequest
from vault_runner.settings.edits import SavedJson, job_from, patched_job
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import is_inside, is_note

if TYPE_CHECKING:
    from vault_runner.host.previews.work import RecentRows

_SENDS = {"name": "Any", "schedule": {"kind": "manual"}, "then": ["send_notification"]}
_MOST_NAMES = 2_000
_TABLES = (".csv", ".tsv", ".xlsx")


class PreviewOperations(Operations):
    """A job with the `id` of a saved one is tried with what that one remembers."""

    async def of_new(self, job: SavedJson) -> Preview:
        """Check a job that is not saved, and say when it would run and what it could do."""
        return await summary_of(self._runtime, await checked_job(self._runtime, job))

    async def of_saved(self, id: str) -> Preview:
        """The same for a saved job, from where its schedule stands."""
        job = (await self._runtime.refresh()).job(id)
        state = self._ledger.jobs.get(job.id)
        on_grid = state and state.check_at and state.check_at > self._services.clock()
        return await summary_of(self._runtime, job, state.anchor if state and on_grid else None)

    async def of_change(self, id: str, patch: SavedJson) -> Preview:
        """The same for a saved job after `patch`, which is not saved."""
        settings = await self._runtime.refresh()
        preview = await self.of_new(
            {"id": settings.entry(id).id} | patched_job(settings, id, patch)
        )
        if not {"schedule", "timezone", "enabled", "endsAt"} & patch.keys():
            with suppress(Invalid):  # the patch is what mends it
                preview["next_runs"] = (await self.of_saved(id))["next_runs"]
        return preview

    async def forecast(self, job: SavedJson) -> list[Forecast]:
        """How well a job would choose folders and values in this vault."""
        from vault_runner.host.previews.forecasts import forecasts

        await self._runtime.refresh()
        return await forecasts(self._services, self._job(job))

    async def dry_run(self, job: SavedJson) -> RunView:
        """Start a dry run of a job that is not saved."""
        await self._runtime.start()
        return await self._start(await checked_job(self._runtime, job))

    async def work(
        self, job: SavedJson, fetch: bool = False, values_of: list[str] | None = None
    ) -> WorkPreview:
        """Each step's rows as they are now, and the job's edits. No model is called.

        Steps that use the web, MCP or a speech model run only with `fetch`. `values_of` names the
        fields whose values are wanted.
        """
        from vault_runner.host.previews.work import preview_work

        await self._runtime.start()
        tried = self._job({"id": "~unsaved"} | job)
        return await preview_work(self._runtime, tried, self._fetched, fetch, values_of or ())

    async def one_item(self, job: SavedJson, item: int = 0) -> RunView:
        """Start a dry run, model and all. With `forEach` it is for one item, counted from 0."""
        settings = await self._runtime.start()
        if not 0 <= item < MOST_ITEMS:
            raise Invalid(f"Choose one of the first {MOST_ITEMS} items.", {"item": "is too large"})
        tried = self._job(job)
        if "id" not in job and tried.id in settings.entries:
            tried = tried.model_copy(update={"id": f"{tried.id}~unsaved"})
        return await self._start(tried, (item,))

    async def tools(self) -> list[ToolView]:
        """The tools that a step can call. Those of MCP servers are left out."""
        from vault_runner.host.jobs.check_steps import known_tools

        projects = list((await self._runtime.refresh()).options.projects)
        asks_for_all = job_from(_SENDS | {"projects": projects})
        return [
            ToolView(
                name=tool.name,
                description=tool.description,
                parameters=dict(tool.parameters),
                risk=tool.risk,
            )
            for tool in await known_tools(self._runtime, asks_for_all)
        ]

    async def names(self) -> VaultNames:
        """What the vault has that a job can name."""
        from vault_runner.vault.query.conventions import common_values, property_uses

        run_folders = (await self._runtime.refresh()).run_folders

        def found() -> VaultNames:
            files = [f for f in self._services.index.files() if not is_inside(f.path, run_folders)]
            files.sort(key=lambda file: -file.mtime_ns)
            notes = [file for file in files if is_note(file.path)]
            folders = Counter(chain(*(PurePosixPath(file.path).parents[:-1] for file in files)))
            return VaultNames(
                folders=[str(folder) for folder, _ in folders.most_common(_MOST_NAMES)],
                notes=[note.path.removesuffix(".md") for note in notes[:_MOST_NAMES]],
                tables=[f.path for f in files if f.path.lower().endswith(_TABLES)][:_MOST_NAMES],
                tags=[tag for tag, _ in common_values(notes, "tags")[:_MOST_NAMES]],
                properties=["tags", *(use.name for use in property_uses(notes, {})[:_MOST_NAMES])],
            )

        return await asyncio.to_thread(found)

    @cached_property
    def _fetched(self) -> "RecentRows":
        from vault_runner.host.previews.work import RecentRows

        return RecentRows()

    def _job(self, saved: SavedJson) -> Job:
        return job_from(settings_in(self._runtime, saved))

    async def _start(self, job: Job, only_items: tuple[int, ...] | None = None) -> RunView:
        settings = self._services.settings
        request = RunRequest.of(settings, job, purpose="dry_run", only_items=only_items)
        return self._runtime.view(await self._runtime.runner.submit(request))
