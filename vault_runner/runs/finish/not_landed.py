"""What the ledger says once a change set turns out to be one that can never be written."""

from vault_runner.runs import stored_items as stored
from vault_runner.runs.execute.divide_changes import UNWRITABLE_ADVICE
from vault_runner.runs.ledger.landings import Landing
from vault_runner.runs.memory.decisions import leave_all_due
from vault_runner.runs.services import Services
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import Item


def unwritable(services: Services, run_id: str, why: str) -> None:
    """Turn a committed run, whose note is still to be written, into a failed one."""
    ledger, run = services.ledger, services.ledger.runs.get(run_id)
    if run.status != "ok":
        return
    changed = {"status": "error", "error": why, "advice": UNWRITABLE_ADVICE, "fault": "own"}
    dropped = {"completes": "", "question": None, "messages": ()}
    outcome = run.outcome.model_copy(update=changed | dropped)
    ledger.runs.replace_outcome(run_id, outcome)
    ledger.events.step(run_id, "error", why)
    stored.withdraw(ledger, run_id, None)
    if run.job_id:
        leave_all_due(ledger, run.job_id, run_id)


def reopen(services: Services, landing: Landing, changes: ChangeSet, why: str) -> None:
    """Take back the approval or undo that began this landing, or fail the run that did."""
    ledger, run_id, paths = services.ledger, landing.run_id, set(changes.paths)

    def among(items: list[Item]) -> set[int]:
        return stored.numbers(i for i in items if paths & set(i["paths"])) & set(changes.items)

    if landing.state == "landing" and ledger.runs.get(run_id).to_land:
        unwritable(services, run_id, why)
        return
    ledger.events.step(run_id, "error", why)
    if landing.state == "landing":
        for approval in ledger.approvals.of_run(run_id):
            items = stored.proposed_items(ledger, approval)
            if again := among(stored.having(items, "approved")):
                stored.save_proposed(ledger, approval, stored.marked(items, again, "waiting"))
    elif landing.state == "undoing":
        for each in (each for each in ledger.landings.of_run(run_id) if each.is_finished):
            items = stored.landed_items(ledger, each)
            if again := among(stored.having(items, "undone")):
                stored.save_landed(ledger, each, stored.marked(items, again, "landed"))
