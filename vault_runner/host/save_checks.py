"""What no save of data.json may bring about, whichever command or form makes it.

A fault that the file has already does not stand in the way of other changes.
"""

from collections.abc import Iterator

from vault_runner.errors import Invalid
from vault_runner.host.references import Reference, fault_in, references
from vault_runner.runs.run_folder import folder_problem
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.settings.settings import Settings
from vault_runner.vault.paths import is_inside
from vault_runner.vault.vault import Vault


def check_save(vault: Vault, before: Settings, after: Settings) -> None:
    """Raise Invalid, with each key at fault, for what is wrong in `after` alone. Blocks."""
    faults = [*_new_folder_faults(vault, before, after), *_new_name_faults(vault, before, after)]
    if faults:
        raise Invalid(" ".join(dict.fromkeys(text for _, text in faults)), dict(faults))


def watched_run_notes(settings: Settings, job: Job) -> Iterator[tuple[str, str]]:
    """Each key that has the job wait for changes among run notes, and a sentence about it."""
    globs = [("watch", glob) for glob in job.watch if not job.is_heartbeat]
    if isinstance(job.schedule, OnEvent) and job.schedule.is_about_notes:
        globs.append(("schedule.path", job.schedule.subject))
    for key, glob in globs:
        if is_inside(glob.replace("\\", "/").strip("/ "), settings.run_folders):
            why = "which is where run notes go, and nothing there starts a job"
            yield key, f"It watches {glob}, {why}. Choose another folder for one of the two."


def _new_folder_faults(
    vault: Vault, before: Settings, after: Settings
) -> Iterator[tuple[str, str]]:
    is_default_new = before.run_folders[0] != after.run_folders[0]
    folder_key = "scheduledOutputFolder" if is_default_new else "outputFolder"
    for folder in sorted(set(after.run_folders) - set(before.run_folders)):
        if problem := folder_problem(vault, folder):
            yield folder_key, problem
    for job in after.jobs.values():
        old = before.jobs.get(job.id)
        for key, text in watched_run_notes(after, job):
            if not (old and (key, text) in watched_run_notes(before, old)):
                is_the_globs_fault = (key, text) in watched_run_notes(before, job)
                yield key if is_the_globs_fault else folder_key, f'Job "{job.name}": {text}'


def _new_name_faults(vault: Vault, before: Settings, after: Settings) -> Iterator[tuple[str, str]]:
    """Only names that were just written are checked. Each delete has its own rule."""
    earlier = set(map(_identity, references(before)))
    for reference in references(after):
        if _identity(reference) not in earlier and (fault := fault_in(reference, after, vault)):
            yield reference.key, fault


def _identity(reference: Reference) -> tuple[str | None, ...]:
    holder = reference.holder
    return holder.id if isinstance(holder, Job) else holder.name if holder else None, *reference[1:]
