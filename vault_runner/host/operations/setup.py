"""Setting up a vault: its settings file, and a Base for browsing its runs in Obsidian."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from itertools import chain, count
from pathlib import Path

from vault_runner.errors import Invalid
from vault_runner.host.runtime import Operations
from vault_runner.host.state_paths import find_vault
from vault_runner.runs.json_views import iso
from vault_runner.settings.edits import change_job

_COLUMNS = ["file.name", "job", "status", "ran_at", "trigger", "agent", "cost_usd"]


def make_vault(folder: Path | None, config_dir: str) -> Path:
    """`folder`, else the vault that we are in, else this folder."""
    if folder is None:
        with suppress(Invalid):
            return find_vault(None, config_dir)
        folder = Path.cwd()
    try:
        (folder.expanduser() / config_dir).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"{folder} cannot be made a vault: {error.strerror}.") from error
    return folder


class SetupOperations(Operations):
    async def init(self) -> list[str]:
        """Make the settings file and the Base, where they are missing. Returns the files made."""
        made = await asyncio.to_thread(self._init)
        await self._runtime.refresh()
        return made

    async def miss_a_slot(self) -> str:
        """Make the sample's daily job a day older, so that today's slot is due. Gives its name."""
        services = self._services
        job = next(job for job in services.settings.jobs.values() if job.enabled)
        zone, now = services.settings.zone, services.clock()
        changes: dict[str, object] = {"createdAt": iso(now - timedelta(hours=26), zone)}
        if now.astimezone(zone).hour < 8:  # its last slot would be yesterday's, and so its brief
            changes["schedule"] = {"kind": "daily", "time": "00:00"}
        await asyncio.to_thread(change_job, services.store, job.id, changes)
        self._ledger.forget_job(job.id)
        return job.name

    def _init(self) -> list[str]:
        services, made = self._services, []
        if not services.store.file.exists():
            with services.store.edit() as saved:
                saved |= {"owner": services.machine, "scheduledJobs": []}
                saved["jobsNote"] = self._free_jobs_note()
            made.append(services.store.file.relative_to(services.vault.root).as_posix())
        base = f"{services.vault.locate(services.settings.run_folders[0])}/Runs.base"
        with suppress(FileExistsError):
            services.vault.create(base, _base().encode())
            made.append(base)
        return made

    def _free_jobs_note(self) -> str:
        vault = self._services.vault
        paths = chain(["AI/Jobs.md"], (f"AI/Jobs {number}.md" for number in count(2)))
        return next(path for path in paths if not (vault.root / vault.locate(path)).exists())


def _base() -> str:
    import yaml

    def view(name: str, **rest: object) -> dict[str, object]:
        newest_first = [{"property": "ran_at", "direction": "DESC"}]
        return {"type": "table", "name": name, **rest, "order": [*_COLUMNS], "sort": newest_first}

    views = [
        view("All runs"),
        view("By job", groupBy={"property": "job", "direction": "ASC"}),
        view("By status", groupBy={"property": "status", "direction": "ASC"}),
        view("Errors", filters={"and": ['status == "error"']}),
    ]
    return yaml.safe_dump(
        {"filters": {"and": ['curtis == "scheduled-run"']}, "views": views}, sort_keys=False
    )
