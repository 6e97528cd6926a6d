"""Moving what formats 1 and 2 kept as single values into the table of items. It blocks.

The migration moves the markers. This is the rest, which needs the runs' change sets.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from vault_runner.runs import stored_items as stored
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.items import MemoryState, Remembered
from vault_runner.runs.ledger.values import JobKey, RunKey
from vault_runner.runs.memory.decisions import remember_declined
from vault_runner.runs.memory.sources import EVENT, ROUND, WATCH
from vault_runner.runs.value_keys import CUT_SHORT, JOBS_TO_UPGRADE, SOURCES
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings


def finish_upgrade(ledger: Ledger, settings: Settings) -> None:
    with ledger.transaction(durable=True):
        for job_id in ledger.values.get(JOBS_TO_UPGRADE) or ():
            _Upgrade(ledger, job_id, settings.jobs.get(job_id)).carry_out()
        ledger.values.set(JOBS_TO_UPGRADE, None)


class _Upgrade:
    def __init__(self, ledger: Ledger, job_id: str, job: Job | None) -> None:
        self._ledger, self._job_id, self._job = ledger, job_id, job
        self._has_filter = bool(job and isinstance(job.for_each, dict))

    def carry_out(self) -> None:
        ledger = self._ledger
        if done := self._take("done_so_far"):
            self._mark(ROUND, done, "done")
            ledger.values.set(CUT_SHORT.of(self._job_id), True)
        for approval in ledger.approvals.of_job(self._job_id):
            if approval.kind == "changes":
                self._carry_over(approval)
        for path, denial in (self._take("denied") or {}).items():
            # A denial took away the marker of a watched note.
            if denial["was_given"] or (self._job and self._job.watched_globs):
                self._mark(EVENT if denial["was_given"] else WATCH, [path], "declined")
        left = self._take("left_over") or []
        if active := ledger.runs.active(self._job_id):
            left += active.request.event.get("paths", ())
        self._mark(EVENT, [path for path in left if self._row(EVENT, path)], "due")
        self._mark(ROUND, left if self._has_filter else (), "due")
        addresses = self._take("web:addresses") or []
        ledger.items.save(self._job_id, [row for each in addresses for row in self._seen_at(each)])
        ledger.values.set(SOURCES.of(self._job_id), addresses or None)

    def _carry_over(self, approval: Approval) -> None:
        """Tie a waiting proposal to the notes that it is for, and keep the denied edits."""
        ledger, run_id = self._ledger, approval.run_id
        items = stored.proposed_items(ledger, approval)
        if approval.state == "waiting":
            before = ledger.values.get(RunKey[Any]("before").of(run_id)) or {}
            about = {path for item in items for path in item["about"]}
            given = before.get("given", ledger.runs.get(run_id).request.event.get("paths", ()))
            sources = {EVENT: given, WATCH: before.get("paths", ())}
            for source, paths in (sources | {ROUND: about if self._has_filter else ()}).items():
                self._mark(source, paths, "waiting", run_id, bool(about))
            stored.tell_memory(ledger, self._job_id, run_id)
        remember_declined(ledger, approval, items)

    def _mark(
        self,
        source: str,
        paths: Iterable[str],
        state: MemoryState,
        run_id: str = "",
        is_one_by_one: bool = False,
    ) -> None:
        rows = (self._row(source, p) or Remembered(source, p, "", None, state) for p in paths)
        marked = [
            row._replace(state=state, run_id=run_id, about=row.path if is_one_by_one else "")
            for row in rows
        ]
        self._ledger.items.save(self._job_id, marked)

    def _row(self, source: str, path: str) -> Remembered | None:
        return self._ledger.items.get(self._job_id, source, path, "")

    def _seen_at(self, source: str) -> Iterator[Remembered]:
        old = self._take(source) or {}
        for mark in (*old.get("earlier", ()), *old.get("shown", ())):
            yield Remembered(source, "", mark, "", "done", "A feed's item")
        if "text" in old:
            yield Remembered(source, "", "text", old["text"], "done", "A page's text")

    def _take(self, key: str) -> Any:
        where = JobKey[Any](key).of(self._job_id)
        value = self._ledger.values.get(where)
        self._ledger.values.set(where, None)
        return value
