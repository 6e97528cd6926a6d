"""Which notes a `forEach` run is for, and which it passes on to the next run. Blocking."""

from collections.abc import Sequence
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.variables import filled
from vault_runner.runs.memo_keys import DONE_SO_FAR
from vault_runner.runs.stored_items import having, proposed_items
from vault_runner.runs.triggers.file_events import files_under
from vault_runner.runs.triggers.left_over import leave_for_next_run, notes_for
from vault_runner.runs.triggers.watch import watched_globs
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.tools.base import parse_arguments
from vault_runner.tools.read.lists import ListArguments, select_notes
from vault_runner.tools.read.note_rows import path_of


def notes_to_do(run: ActiveRun, job: Job, changed: Sequence[str]) -> list[str]:
    """`changed` are the watched files that are new to the job."""
    if not run.allows("vault"):
        raise RunFailed(
            "The job has `forEach`, but its agent may not read the vault.",
            "Switch the agent's vault tools on, or choose another agent.",
        )
    root, in_scope = run.services.vault.root, run.staging.rules.in_scope
    started = list(dict.fromkeys([*notes_for(run), *changed]))
    if job.for_each is True and (started or run.request.trigger != "manual"):
        return [path for path in started if in_scope(path) and (root / path).is_file()]
    # First, or a note whose proposal is approved meanwhile would be in neither list.
    with run.services.landing_lock:
        proposed = _in_waiting_proposals(run, job)
    every = _matching(run, job.for_each) if isinstance(job.for_each, dict) else _watched(run, job)
    if isinstance(job.for_each, dict) and _is_for_news(job) and started:
        still_match = set(_matching(run, job.for_each | {"changed_since": ""}))
        every = list(dict.fromkeys([*(path for path in started if path in still_match), *every]))
    done = set(run.recall(DONE_SO_FAR) or ())
    if waiting := sum(path in proposed for path in every):
        run.remark(f"Left out: {waiting} whose changes already wait for approval.")
    every = [path for path in every if in_scope(path) and path not in proposed]
    if rest := [path for path in every if path not in done]:
        return rest
    run.remember(DONE_SO_FAR, None)
    return every


def pass_on(run: ActiveRun, job: Job, notes: Sequence[str], cut_off: Sequence[str]) -> None:
    """Have the job's next run start with the notes that this one did not reach."""
    if _is_for_news(job):
        leave_for_next_run(run, notes, cut_off)
    else:
        done = [*(run.recall(DONE_SO_FAR) or ()), *sorted(set(notes) - set(cut_off))]
        run.remember(DONE_SO_FAR, done if cut_off else None)


def _is_for_news(job: Job) -> bool:
    """Whether each run is for other notes, so that those not reached must be handed on."""
    return not isinstance(job.for_each, dict) or bool(job.for_each.get("changed_since"))


def _watched(run: ActiveRun, job: Job) -> list[str]:
    """Run now, when nothing is new, is for all the files that could start the job."""
    found = set(run.services.scanner.scan(watched_globs(job), run.settings.run_folders).found)
    if isinstance(job.schedule, OnEvent) and job.schedule.is_about_notes:
        found |= files_under(run.services, job.schedule).found.keys()
    return sorted(found)


def _matching(run: ActiveRun, given: dict[str, Any]) -> list[str]:
    try:
        found = select_notes(parse_arguments(ListArguments, filled(run, given)), run.context)
    except (Invalid, NotFound, Refused) as error:
        raise RunFailed(
            f"The notes for `forEach` were not found: {error}", "Correct it."
        ) from error
    for remark in found.remarks:
        run.remark(remark.strip())
    return list(map(path_of, found))


def _in_waiting_proposals(run: ActiveRun, job: Job) -> set[str]:
    return {
        note
        for approval in run.services.ledger.approvals.waiting()
        if (approval.job_id, approval.kind) == (job.id, "changes")
        for item in having(proposed_items(run.services.ledger, approval), "waiting")
        for note in item["about"]
    }
