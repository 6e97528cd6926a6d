"""What the user's decision on a proposal makes of the items that it was for. It blocks."""

from collections.abc import Iterator, Sequence
from typing import Any

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.items import MemoryState, Remembered
from vault_runner.runs.ledger.values import JobKey
from vault_runner.runs.memory.edits import named_edits
from vault_runner.runs.memory.sources import DECLINED
from vault_runner.runs.value_keys import BEFORE_RUN
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.items import Item
from vault_runner.vault.globs import digest_of
from vault_runner.vault.paths import is_note


class ProposedFor:
    """Which items of a run's proposals belong to which of the items that it was given."""

    def __init__(self, rows: Sequence[Remembered], items: Sequence[Item]) -> None:
        paths = {row.path for row in rows}
        self._by_tie: dict[str, list[Item]] = {}
        self._by_path: dict[str, list[Item]] = {}
        self.shared = [i for i in items if not (i["about"] or paths.intersection(i["paths"]))]
        """Those that may stem from any of them."""
        for item in items:
            for tie in item["about"]:
                self._by_tie.setdefault(tie, []).append(item)
            for path in item["paths"]:
                self._by_path.setdefault(path, []).append(item)

    def own(self, row: Remembered) -> list[Item]:
        return (self._by_tie.get(row.about) if row.about else self._by_path.get(row.path)) or []

    def state_of(self, row: Remembered) -> MemoryState:
        items = self.own(row) or (() if row.about else self.shared)
        states = {item["state"] for item in items}
        return "waiting" if "waiting" in states else "declined" if states == {"denied"} else "done"


def follow_proposals(ledger: Ledger, job_id: str, run_id: str, items: Sequence[Item]) -> None:
    """Put the items that a run finished in the state that its proposals' `items` give them."""
    rows = ledger.items.of_run(run_id)
    proposed = ProposedFor(rows, items)
    ledger.items.save(
        job_id,
        (
            row._replace(state=state)
            for row in rows
            if row.state in ("done", "waiting", "declined")
            and (state := proposed.state_of(row)) != row.state
        ),
    )


def remember_declined(ledger: Ledger, approval: Approval, items: Sequence[Item]) -> None:
    """Keep the denied ones among the `items` of an approval, so that no run makes them again."""
    denied = {item["number"]: item for item in items if item["state"] == "denied"}
    if not (denied and approval.job_id):
        return
    ledger.items.save(approval.job_id, list(_declined_edits(ledger, approval, denied)))
    is_all = len(denied) == len(items) and not ledger.landings.of_run(approval.run_id)
    if is_all and not any(item["about"] for item in items):
        _restore_values(ledger, approval.job_id, approval.run_id)


def leave_all_due(ledger: Ledger, job_id: str, run_id: str) -> None:
    """Leave all that a run was given to the next one, as if it had failed before its commit."""
    ledger.items.save(job_id, [row._replace(state="due") for row in ledger.items.of_run(run_id)])
    _restore_values(ledger, job_id, run_id)


def _declined_edits(
    ledger: Ledger, approval: Approval, denied: dict[int, Item]
) -> Iterator[Remembered]:
    changes = ChangeSet.loads(ledger.approvals.changes(approval.id))
    given, at = ledger.items.of_run(approval.run_id), approval.created_at.timestamp()
    notes = {row.path: row for row in given}
    notes |= {row.about: row for row in given if row.about and not row.is_missing}
    texts = {change.source: change.before for change in changes}
    for action, path, alone, in_context in named_edits(changes, given):
        if action.item not in denied:
            continue
        # A line for some other note may be right when the run is given other items.
        is_moved_or_deleted = path and action.patches[0].target != path
        name = alone if (path and path in notes) or is_moved_or_deleted or not given else in_context
        row = Remembered(DECLINED, path, name, "", "declined", denied[action.item]["words"], at=at)
        if not path:
            yield row._replace(gone_at=at)
        elif (note := notes.get(path)) and note.content:
            row = row._replace(path=note.path, inode=note.inode, size=note.size)
            yield row._replace(version=note.content, content=note.content)
        else:
            content = digest_of(texts[path].encode()) if path in texts and is_note(path) else ""
            yield row._replace(version=content, content=content)


def _restore_values(ledger: Ledger, job_id: str, run_id: str) -> None:
    """Give the next run the `{{since}}` that this one had, and what plugins had remembered."""
    before = ledger.values.get(BEFORE_RUN.of(run_id))
    for key, (old, new) in before["memos"].items() if before else ():
        where = JobKey[Any](key).of(job_id)
        if ledger.values.get(where) == new:
            ledger.values.set(where, old)
