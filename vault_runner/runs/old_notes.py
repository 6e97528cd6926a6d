"""Sending old run notes to the vault's trash, if the user has asked for that. Blocking."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.services import Services
from vault_runner.vault.changes.journal import free_trash_paths
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.properties import JOBS_MARKER, marker_of

_log = logging.getLogger(__name__)


def trash_old_notes(services: Services) -> None:
    days, vault = services.settings.options.trash_run_notes_after_days, services.vault
    if days is None or services.owner_warning:
        return
    for path in list(_unneeded(services, timedelta(days=min(days, 15_000)))):
        try:
            with services.landing_lock:
                (vault.root / path).rename(vault.make_folder_for(free_trash_paths(vault)(path)))
        except (OSError, VaultRunnerError) as error:
            _log.warning('The old run note "%s" could not go to the trash: %s', path, error)
        services.index.touch([path])


def _unneeded(services: Services, age: timedelta) -> Iterator[str]:
    """Old run notes, but not a job's latest, nor one that waits, was moved or is linked to."""
    folders = []
    for folder in services.settings.run_folders:
        with suppress(VaultRunnerError):
            folders.append(path_key(services.vault.locate(folder)) + "/")
    every = services.index.run_notes({}, limit=None)
    recent = services.index.run_notes({}, since=services.clock() - age, limit=None)
    latest = {str(note.get("job_id")): note for note in reversed(every) if note.get("job_id")}
    kept = {note["path"] for note in (*recent, *latest.values())}
    waiting = {approval.run_id for approval in services.ledger.approvals.waiting()}
    ours = {note["path"] for note in every}
    for note in every:
        path = note["path"]
        if path in kept or str(note.get("run_id")) in waiting:
            continue
        if path_key(path).startswith(tuple(folders)):
            others = set(services.index.linking_to(path)) - ours
            if all(_is_jobs_note(services, other) for other in others):
                yield path


def _is_jobs_note(services: Services, path: str) -> bool:
    try:
        return marker_of(services.vault.read_text(path)) == JOBS_MARKER
    except VaultRunnerError:
        return False
