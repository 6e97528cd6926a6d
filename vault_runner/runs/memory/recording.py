"""In a run's commit: what became of each item that it was given. It blocks."""

from collections.abc import Collection, Iterator, Sequence

from vault_runner.runs import stored_items as stored
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.memory.decisions import ProposedFor
from vault_runner.runs.memory.run_memory import End, Handed
from vault_runner.runs.memory.sources import EVENT, OWN_SOURCES
from vault_runner.runs.value_keys import CUT_SHORT, FURTHER_RUN, REPLACED, SOURCES

MOST_SOURCES = 200


def record_items(ledger: Ledger, run: ActiveRun, job_id: str) -> None:
    """For a run that succeeded, once its approvals are stored."""
    memory, rows = run.memory, list(_as_ended(ledger, run, job_id))
    overtaken = _overtaken(ledger, run, rows)
    replaced = _withdraw_older(ledger, run, job_id, rows) if rows else []
    ledger.items.save(job_id, rows)
    if run.approval_requests:
        stored.tell_memory(ledger, job_id, run.id)
        replaced += _withdraw_twins(ledger, job_id, run.id)
    if overtaken:
        proposed = ProposedFor(rows, stored.proposed_by_run(ledger, run.id))
        stored.withdraw(
            ledger, run.id, stored.numbers(i for r in overtaken for i in proposed.own(r))
        )
        ledger.items.save(job_id, [row._replace(state="due") for row in overtaken])
    if replaced:
        ledger.values.set(REPLACED.of(run.id), list(dict.fromkeys(replaced)))
    if memory.is_cut_short is not None:
        ledger.values.set_if_new(CUT_SHORT.of(job_id), memory.is_cut_short or None)
    # Each further run finishes at least one note, so a note that keeps failing starts none.
    states = {row.state for row in rows if row.source == EVENT}
    if states:
        goes_on = (bool(overtaken) or {"due", "done"} <= states) and not memory.was_stopped
        ledger.values.set_if_new(FURTHER_RUN.of(job_id), goes_on or None)
    keep_sources_in_bounds(ledger, job_id, memory.looks)


def record_failures(ledger: Ledger, run: ActiveRun, job_id: str) -> None:
    """For a run that failed: count the try of each item that failed by itself."""
    if any(end.state == "failed" for end in run.memory.ends.values()):
        rows = _as_ended(ledger, run, job_id)
        ledger.items.save(job_id, [row for row in rows if row.state == "failed"])


def keep_sources_in_bounds(ledger: Ledger, job_id: str, read: Collection[str]) -> None:
    """Forget the sources that the job has gone longest without reading, such as dated addresses."""
    if not (latest := [source for source in read if source not in OWN_SOURCES]):
        return
    sources = list(dict.fromkeys([*latest, *(ledger.values.get(SOURCES.of(job_id)) or ())]))
    kept = max(MOST_SOURCES, len(latest))
    ledger.items.drop_sources(job_id, sources[kept:])
    ledger.values.set_if_new(SOURCES.of(job_id), sources[:kept] or None)


def _as_ended(ledger: Ledger, run: ActiveRun, job_id: str) -> Iterator[Remembered]:
    now, ends = run.services.clock().timestamp(), run.memory.ends
    for handed in run.memory.handed.values():
        row, before = _up_to_date(ledger, job_id, handed), handed.before
        state, error = ends.get(handed.tie, End("done")) if handed.is_given else End("done")
        if state == "done":
            about = handed.tie if handed.tie in ends else ""
            run_id = run.id if handed.is_given else ""
            yield row._replace(state=state, tries=0, error="", run_id=run_id, about=about, at=now)
        elif not run.request.old_notes:  # those stay old notes, so that no run lands their edits
            tries = before.tries if before and before.version == handed.row.version else 0
            if before:  # a proposal for an earlier version is still to be replaced
                row = row._replace(run_id=before.run_id, about=before.about)
            yield row._replace(state=state, tries=tries + (state == "failed"), error=error, at=now)


def _up_to_date(ledger: Ledger, job_id: str, handed: Handed) -> Remembered:
    """Another job may have changed the note meanwhile, and marked that change as seen."""
    row, before = handed.row, handed.before
    if row.path and before and (before.version, before.is_missing) == (row.version, False):
        return ledger.items.get(job_id, row.source, *row.place) or row
    return row


def _overtaken(ledger: Ledger, run: ActiveRun, rows: Sequence[Remembered]) -> list[Remembered]:
    """The items whose older proposal was approved while this run made one to replace it."""
    found = []
    for run_id, waited in run.memory.waited.items() if run.approval_requests else ():
        items = stored.having(stored.proposed_by_run(ledger, run_id), "approved")
        proposed = ProposedFor([], [item for item in items if item["number"] in waited])
        for row in rows if items else ():
            before = run.memory.handed[row.source, *row.place].before
            if before and before.run_id == run_id and row.run_id == run.id and proposed.own(before):
                found.append(row)
    return found


def _withdraw_older(
    ledger: Ledger, run: ActiveRun, job_id: str, rows: Sequence[Remembered]
) -> list[str]:
    """Withdraw what earlier runs proposed for the items that this one has finished."""
    waiting = {each.run_id for each in ledger.approvals.waiting() if each.job_id == job_id}
    redone: dict[str, set[tuple[str, str, str]]] = {}
    for row in rows:
        before = run.memory.handed[row.source, *row.place].before
        if before and before.run_id in waiting and row.run_id == run.id:
            redone.setdefault(before.run_id, set()).add((row.source, *row.place))
    changed = []
    for run_id, places in redone.items():
        older = ledger.items.of_run(run_id)
        proposed = ProposedFor(older, stored.proposed_by_run(ledger, run_id))
        again = [row for row in older if (row.source, *row.place) in places]
        numbers = stored.numbers(item for row in again for item in proposed.own(row))
        if len(again) == len(older):
            numbers |= stored.numbers(proposed.shared)
        if numbers and (approvals := stored.withdraw(ledger, run_id, numbers)):
            changed += [approval.id for approval in approvals]
            # An edit that was for two items is withdrawn for both.
            bereft = (
                row
                for row in older
                if row.state == "waiting" and numbers & stored.numbers(proposed.own(row))
            )
            ledger.items.save(job_id, [row._replace(state="due") for row in bereft])
    return changed


def _withdraw_twins(ledger: Ledger, job_id: str, run_id: str) -> list[str]:
    """Withdraw the moves, deletions and new notes that this run proposes again.

    The same line for a note, such as an entry in a log, may well be meant twice.
    """
    own = {
        item["diff"]
        for item in stored.proposed_by_run(ledger, run_id)
        if any(verb != "edited" for verb, _ in item["notes"])
    }
    waiting = (each.run_id for each in ledger.approvals.waiting() if each.job_id == job_id)
    changed = []
    for older in dict.fromkeys(each for each in waiting if own and each != run_id):
        items = stored.having(stored.proposed_by_run(ledger, older), "waiting")
        if twins := stored.numbers(i for i in items if i["diff"] in own and not i["about"]):
            changed += [approval.id for approval in stored.withdraw(ledger, older, twins)]
    return changed
