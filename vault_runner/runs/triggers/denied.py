"""Notes whose change was denied. The job's next run is offered them once, and is told why."""

from collections.abc import Sequence
from typing import Any

from vault_runner.agent.prompt import tagged
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.memos import JobMemo
from vault_runner.runs.ledger.runs import Run
from vault_runner.runs.memo_keys import BEFORE_RUN, DENIED, FURTHER_RUN, LEFT_OVER, Denial
from vault_runner.vault.changes.item import Item

_MOST_NAMED = 50
_ABOUT = "proposals of the last run that the user denied: propose something else, or nothing"


def offer_again(ledger: Ledger, approval: Approval, items: Sequence[Item], is_all: bool) -> None:
    """`is_all` is for a run of which nothing has landed: all that it was given is then offered."""
    run = ledger.runs.get(approval.run_id)
    if not (run.job_id and (before := ledger.memos.get(BEFORE_RUN.of(run.id)))):
        return
    given, watched = set(before.get("given", run.request.event.get("paths", ()))), before["paths"]
    handed = given.union(watched)
    words = {
        path: item["words"]
        for item in items
        for path in item["about"] or handed.intersection(item["paths"]) or item["paths"][:1]
    }
    if is_all and not any(item["about"] for item in items):
        words = dict.fromkeys(handed, approval.summary) | words
        _restore_memos(ledger, run.job_id, before["memos"])
    for path in before.get("offered_again", ()):
        words.pop(path, None)
    ledger.markers.move(run.job_id, "watch", dict.fromkeys(words.keys() & set(watched)))
    denials = {path: Denial(words=words[path], was_given=path in given) for path in sorted(words)}
    ledger.memos.set(DENIED.of(run.job_id), _denials(ledger, run.job_id) | denials or None)


def offer_all_again(ledger: Ledger, run: Run) -> None:
    """Leave all that a run was given to the next one, as if it had failed before its commit."""
    if run.job_id and (before := ledger.memos.get(BEFORE_RUN.of(run.id))):
        ledger.markers.move(run.job_id, "watch", dict.fromkeys(before["paths"]))
        _restore_memos(ledger, run.job_id, before["memos"])
        given = before.get("given", run.request.event.get("paths", ()))
        left = [*given, *(ledger.memos.get(LEFT_OVER.of(run.job_id)) or ())]
        ledger.memos.set(LEFT_OVER.of(run.job_id), list(dict.fromkeys(left)) or None)


def denied_material(run: ActiveRun) -> list[str]:
    """Take up the job's denials for this run, and say what they were. Blocks."""
    if not (job := run.request.own_job) or not run.allows("vault"):
        return []
    run.denials = _denials(run.services.ledger, job.id)
    if not run.denials:
        return []
    paths = list(run.denials)
    more = [f"and {len(paths) - _MOST_NAMED:,} more"] if paths[_MOST_NAMED:] else []
    named = ", ".join([*paths[:_MOST_NAMED], *more])
    run.remark(f"Offered once more, since the last proposal was denied: {named}.")
    lines = [f"{path}: {run.denials[path]['words']}" for path in paths[:_MOST_NAMED]]
    return [tagged("data", "\n".join([*lines, *more]), about=_ABOUT)]


def forget_offered(ledger: Ledger, run: ActiveRun) -> None:
    """At a run's commit. What was denied while it worked stays for the next."""
    if run.job and run.denials:
        left = {p: d for p, d in _denials(ledger, run.job.id).items() if p not in run.denials}
        ledger.memos.set(DENIED.of(run.job.id), left or None)


def _denials(ledger: Ledger, job_id: str) -> dict[str, Denial]:
    return ledger.memos.get(DENIED.of(job_id)) or {}


def _restore_memos(ledger: Ledger, job_id: str, memos: dict[str, tuple[Any, Any]]) -> None:
    for key, (old, new) in memos.items():
        memo = JobMemo[Any](key).of(job_id)
        if key not in (LEFT_OVER, FURTHER_RUN) and ledger.memos.get(memo) == new:
            ledger.memos.set(memo, old)
