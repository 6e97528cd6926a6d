"""Before the commit: which of a run's changes land, and which wait. It blocks."""

from vault_runner.agent.faults import RunFailed
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.memory.declined import items_to_keep
from vault_runner.runs.stored_items import proposal_of
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.checks import check_writable, is_lasting, why_not_written
from vault_runner.vault.changes.staging import Held

UNWRITABLE_ADVICE = "Make that file writable, or correct the task, and run it again."


def divide_changes(run: ActiveRun, answer: str) -> str:
    """Returns the diff, for a dry run. Raises RunFailed if what is to land never could."""
    vault, whole, (safe, held) = run.services.vault, run.staging.changes(), run.staging.split()
    if run.request.old_notes and whole:
        reason = " ".join(["It goes through old notes.", *(each.reason for each in held)])
        safe, held = ChangeSet(), [Held(whole, reason)]
    if (kept := items_to_keep(run, whole)) is not None:
        whole, safe = whole.only(kept), safe.only(kept)
        held = [Held(rest, why) for changes, why in held if (rest := changes.only(kept))]
    try:
        check_writable(vault, safe)
    except OSError as error:
        if is_lasting(error):
            vault.check_present()
            why = why_not_written(vault, error)
            raise RunFailed(why, UNWRITABLE_ADVICE, partial=answer) from error
    run.to_land = safe
    run.approval_requests += [proposal_of(*each) for each in held]
    return whole.diff() if run.is_dry_run else ""
