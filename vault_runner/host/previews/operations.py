"""Operations that try a job, saved or not."""

import asyncio
from collections import Counter
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import Invalid
from vault_runner.host.jobs.check_steps import known_tools
from vault_runner.host.jobs.saving import with_schedule
from vault_runner.host.previews.work import MOST_ITEMS, Fetched, WorkPreview, preview_work
from vault_runner.host.runtime import Operations
from vault_runner.runs.json_views import RunView
from vault_runner.runs.request import RunRequest
from vault_runner.settings.edits import SavedJson, job_from
from vault_runner.settings.jobs import Job
from vault_runner.vault.paths import is_inside, is_note
from vault_runner.vault.query.conventions import common_values, property_uses

_SENDS = {"name": "Any", "schedule": {"kind": "manual"}, "then": ["send_notification"]}
_MOST_NAMES = 2_000
_TABLES = (".csv", ".tsv", ".xlsx")


class ToolView(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema of its arguments."""
    risk: str


class VaultNames(TypedDict):
    """Notes and tables come newest first, and the rest commonest first."""

    folders: list[str]
    notes: list[str]
    tables: list[str]
    tags: list[str]
    properties: list[str]


class PreviewOperations(Operations):
    """A job with the `id` of a saved one is tried with what that one remembers."""

    async def work(
        self, job: SavedJson, fetch: bool = False, values_of: list[str] | None = None
    ) -> WorkPreview:
        """Each step's rows as they are now, and the job's edits. No model is called.

        Steps that use the web, MCP or a speech model run only with `fetch`. `values_of` names the
        fields whose values are wanted.
        """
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
        request = RunRequest.of(settings, tried, purpose="dry_run", only_items=(item,))
        return self._runtime.view(await self._runtime.runner.submit(request))

    async def tools(self) -> list[ToolView]:
        """The tools that a step can call. Those of MCP servers are left out."""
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
    def _fetched(self) -> Fetched:
        return Fetched()

    def _job(self, saved: SavedJson) -> Job:
        return job_from(with_schedule(self._services.settings, self._services.clock(), saved))
