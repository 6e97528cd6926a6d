"""Fetching the embedded model ahead of its first run, and telling how far that is."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from threading import Event
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.agent.models.embedded import DEFAULT_MODEL
from vault_runner.agent.models.embedded.preparation import Stage, is_ready, prepare
from vault_runner.agent.models.providers import EMBEDDED
from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.host.runtime import Operations


class ModelDownload(TypedDict):
    model: str
    stage: Literal["missing", "downloading", "converting", "ready"]
    done: int
    total: int
    """The bytes of this stage, or 0 while that is not known."""
    error: str | None


class EmbeddedOperations(Operations):
    """They are about the default assistant's embedded model, or else the default one."""

    async def status(self) -> ModelDownload:
        options = (await self._runtime.refresh()).options
        is_chosen = (options.active_provider or "").lower() == EMBEDDED
        model = (is_chosen and options.active_model) or DEFAULT_MODEL
        found = ModelDownload(model=model, stage="missing", done=0, total=0, error=None)
        found = self._begun.get(model, found).copy()
        if found["stage"] == "missing":
            try:
                if await asyncio.to_thread(is_ready, model):
                    found["stage"] = "ready"
            except VaultRunnerError as error:
                found["error"] = str(error)
        return found

    async def fetch(
        self, *, progress: Callable[[Stage, int, int], None] | None = None
    ) -> ModelDownload:
        """Download and convert it. Without `progress`, this returns at once: see `status`."""
        download = await self.status()
        if download["stage"] == "missing":
            download["stage"], download["error"] = "downloading", None
            self._begun[download["model"]] = download
            work = self._runtime.in_background(self._prepare(download, progress))
            if progress:
                await work
                if download["error"]:
                    raise Refused(download["error"])
        return await self.status()

    @cached_property
    def _begun(self) -> dict[str, ModelDownload]:
        return {}

    async def _prepare(
        self, download: ModelDownload, told: Callable[[Stage, int, int], None] | None
    ) -> None:
        ended = Event()

        def progress(stage: Stage, done: int, total: int) -> None:
            if ended.is_set():  # cancelling a task does not end its thread
                raise Refused("The download was stopped.")
            download["stage"], download["done"], download["total"] = stage, done, total
            if told:
                told(stage, done, total)

        async def announce() -> None:
            while True:
                await asyncio.sleep(1)
                self._runtime.progress_count += 1

        announcing = asyncio.create_task(announce())
        try:
            await asyncio.to_thread(prepare, download["model"], progress)
        except VaultRunnerError as error:
            download["error"] = str(error)
        finally:
            ended.set()
            announcing.cancel()
            download["stage"] = "missing"  # `status` looks whether it is there now
            self._runtime.progress_count += 1
