"""Operations on the vault's notes, for people, scripts and MCP clients."""

import asyncio
import builtins
from collections.abc import Callable

from vault_runner.agent.instructions import read_memory
from vault_runner.errors import Invalid, NotFound
from vault_runner.formats.pdf import MAX_PDF_BYTES
from vault_runner.host.operations.runs import RunOperations
from vault_runner.host.runtime import Operations
from vault_runner.plugins import RunResult, SearchHit
from vault_runner.runs.execute.active_run import ActiveRun, RunOverrides
from vault_runner.runs.request import RunRequest
from vault_runner.tools.read.pdf_pages import whole_pdf
from vault_runner.vault.file_kinds import is_pdf_path
from vault_runner.vault.index import View
from vault_runner.vault.paths import is_conflict_copy, is_inside, is_note
from vault_runner.vault.privacy.visibility import Visibility


class NoteOperations(Operations):
    async def _visibility(self) -> Visibility | None:
        """What the caller may see. None is everything, for the user."""
        return None

    async def search(
        self, query: str, limit: int = 20, *, progress: Callable[[int, int], None] | None = None
    ) -> builtins.list[SearchHit]:
        """`progress` hears of files done, and files in all, while a first index is built."""
        if progress and not self._services.index_file.exists():
            await asyncio.to_thread(self._services.index.refresh, progress)
        view = View(visibility=await self._visibility())
        hits = await asyncio.to_thread(self._services.index.search, query, limit, 0, view)
        found = [SearchHit(path=hit.path, line=hit.line, excerpt=hit.excerpt) for hit in hits]
        for each, hit in zip(found, hits, strict=True):
            if hit.page:
                each["page"] = hit.page
        return found

    async def unsearched(self) -> builtins.list[str]:
        """A sentence on each PDF whose text the last search could not take in."""
        return await asyncio.to_thread(self._services.index.unsearched_pdfs)

    async def read(self, path: str) -> str:
        """A note or text file as it is, or a PDF's pages, each under a link that cites it."""
        vault, visibility = self._services.vault, await self._visibility()

        def text() -> str:
            located = vault.locate_note(path)
            if visibility:
                visibility.read(located)
            if is_pdf_path(located) and (data := vault.read_bytes(located, MAX_PDF_BYTES)):
                return whole_pdf(located, data)
            return vault.read_text(located)

        return await asyncio.to_thread(text)

    async def list(self, folder: str = "") -> builtins.list[str]:
        """Conflict copies are left out, and so are run notes unless their folder is asked for."""
        vault, settings = self._services.vault, await self._runtime.refresh()
        visibility = await self._visibility()

        def paths() -> builtins.list[str]:
            located = vault.locate(folder)
            if not (vault.root / located).is_dir():
                raise NotFound(f'There is no folder "{folder}".')
            hidden = () if is_inside(located, settings.run_folders) else settings.run_folders
            notes = (entry.path for entry in vault.walk(located) if is_note(entry.path))
            found = (p for p in notes if not (is_conflict_copy(p) or is_inside(p, hidden)))
            return sorted(filter(visibility.may_see, found) if visibility else found)

        return await asyncio.to_thread(paths)

    async def memory(self) -> builtins.list[str]:
        options = (await self._runtime.refresh()).options
        if not options.memory_enabled:
            return []
        vault, visibility = self._services.vault, await self._visibility()

        def facts() -> builtins.list[str]:
            is_shown = not visibility or visibility.may_see(vault.locate_note(options.memory_file))
            return read_memory(vault, options) if is_shown else []

        return await asyncio.to_thread(facts)

    async def write(self, path: str, content: str, append: bool = False) -> RunResult:
        """Create a note, or add to one, as a change set: held, logged and undone like a run's."""

        def work(run: ActiveRun) -> str:
            if append:
                note = run.staging.append(path, content)
                return run.staging.reply(f"add to {note}", done=f"Added to {note}.")
            note = run.staging.create(path, content)
            return run.staging.reply(f"create {note}", done=f"Created {note}.")

        if not content:
            raise Invalid("There is no content to write.")
        settings = await self._runtime.start()
        request = RunRequest.of(settings, None, purpose="write", agent_name="write_note", task=path)
        request = request.model_copy(update={"asked_by_model": bool(await self._visibility())})
        run = await self._runtime.runner.run_to_end(request, RunOverrides(work=work))
        return await RunOperations(self._runtime).get(run.id)
