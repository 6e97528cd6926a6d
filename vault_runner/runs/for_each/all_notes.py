"""Working through a `forEach` run's items, a few at a time, until they are done or it must end."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Literal

from vault_runner.agent.faults import CapReached, ProviderRefusal, RunFailed
from vault_runner.agent.time_limit import Deadline
from vault_runner.errors import StorageFault, VaultRunnerError, way_out_of
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.asking import Asking
from vault_runner.runs.for_each.choosing import still_to_do
from vault_runner.runs.memory.declined import DeclinedEdits
from vault_runner.runs.memory.run_memory import tie_of
from vault_runner.runs.request import CutShort, stopped_by_hand
from vault_runner.runs.value_keys import STOP_ASKED
from vault_runner.tools.base import Nothing
from vault_runner.tools.items import SourceItem
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.syntax.active_content import make_inert

AT_ONCE = 4
_FAILURES_IN_A_ROW = 10
_POLL_SECONDS = 0.1

ItemWork = Callable[[SourceItem, Staging], Awaitable[str]]
"""Stages the edits for one item, and says what came of it."""


def at_once_for(asking: Asking | None) -> int:
    return AT_ONCE if asking and not asking.model.choices[0].endpoint.is_embedded else 1


async def work_through(
    run: ActiveRun, items: Sequence[SourceItem], do: ItemWork, deadline: Deadline, at_once: int
) -> str:
    """The run's answer. Each item's end is kept for the commit. Raises if none was finished."""
    run.items = items = await asyncio.to_thread(still_to_do, run, items)
    if (places := run.request.only_items) is not None:
        items = [items[place] for place in places if place < len(items)]
    if not items:
        run.verdict = "nothing_new"
        return "There were no notes to work on."
    declined = await asyncio.to_thread(DeclinedEdits, run, [i.path for i in items if i.is_note])
    return await _AllItems(run, items, do, deadline, declined).answer(at_once)


class _AllItems:
    """An item's edits count only once it is finished, so one that fails leaves nothing behind."""

    def __init__(
        self,
        run: ActiveRun,
        items: Sequence[SourceItem],
        do: ItemWork,
        deadline: Deadline,
        declined: DeclinedEdits,
    ) -> None:
        self._run, self._items, self._do = run, items, do
        self._deadline, self._declined = deadline, declined
        self._noun = "notes" if items[0].is_note else "items"
        self._done: dict[int, str] = {}
        self._failed: dict[int, VaultRunnerError] = {}
        self._stopped: VaultRunnerError | None = None
        self._under_way: set[asyncio.Future[str]] = set()

    async def answer(self, at_once: int) -> str:
        run, waiting = self._run, iter(range(len(self._items)))
        self._count()
        workers = [asyncio.create_task(self._work_through(waiting)) for _ in range(at_once)]
        tasks = [*workers, asyncio.create_task(self._watch_for_stop())]
        try:
            await asyncio.gather(*workers)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if not self._done:
            raise self._failure()
        left = [n for n in range(len(self._items)) if n not in self._done and n not in self._failed]
        for number in left:
            run.memory.end(self._items[number], "due")
        run.memory.is_cut_short = bool(left)
        if not (self._failed or left) and all(isinstance(a, Nothing) for a in self._done.values()):
            run.verdict = "nothing_new"
        return self._report(len(left))

    async def _watch_for_stop(self) -> None:
        """Stop may come from another process. What is being adopted just then is left to finish."""
        while not self._run.services.ledger.values.get(STOP_ASKED.of(self._run.id)):
            await asyncio.sleep(_POLL_SECONDS)
        self._stopped, self._run.memory.was_stopped = stopped_by_hand(), True
        for work in self._under_way:
            work.cancel()

    async def _work_through(self, waiting: Iterator[int]) -> None:
        for number in waiting:
            if self._stopped:
                return
            item = self._items[number]
            branch = self._run.staging.branch(about=tie_of(item))
            try:
                answer = await self._until_stopped(item, branch)
                self._done[number] = await asyncio.to_thread(self._keep, item, branch, answer)
            except StorageFault:
                raise
            except VaultRunnerError as error:
                self._note_failure(number, error)
            else:
                self._run.memory.end(item, "done")
            self._count()

    def _count(self) -> None:
        self._run.progress.items(len(self._done) + len(self._failed), len(self._items), self._noun)

    async def _until_stopped(self, item: SourceItem, branch: Staging) -> str:
        self._under_way.add(work := asyncio.ensure_future(self._do(item, branch)))
        try:
            async with self._deadline.a_little_early():
                return await work
        except asyncio.CancelledError:
            if (worker := asyncio.current_task()) and worker.cancelling():
                raise
            raise stopped_by_hand() from None
        finally:
            self._under_way.discard(work)

    def _keep(self, item: SourceItem, branch: Staging, answer: str) -> str:
        if self._declined.words and self._declined.hold_all_of(branch.changes(), item):
            return Nothing("left as it is, since you declined the same edit before")
        self._run.staging.adopt(branch)
        return answer

    def _note_failure(self, number: int, error: VaultRunnerError) -> None:
        run, item = self._run, self._items[number]
        run.services.vault.check_present()
        if _stops_every_item(error):
            self._stopped = self._stopped or error
            return
        self._failed[number] = error
        run.memory.end(item, "failed", _cause(error))
        run.call_log.log("step", f"{item.name}: failed", str(error))
        if not self._done and len(self._failed) >= _FAILURES_IN_A_ROW:
            self._stopped = self._stopped or error

    def _failure(self) -> VaultRunnerError:
        if self._stopped and _stops_every_item(self._stopped):
            return self._stopped
        number, error = next(iter(self._failed.items()))
        name, count = self._items[number].name, len(self._failed)
        subject = f'"{name}" failed'
        if count > 1:
            subject = f'All {count} {self._noun} that were tried failed. The first, "{name}"'
        advice = error.advice if isinstance(error, RunFailed) else "Correct the note, or the job."
        failure = RunFailed(f"{subject}: {_cause(error)}", advice, partial=self._failures())
        failure.way_out = way_out_of(error)
        return failure

    def _report(self, left: int) -> str:
        staged, done = self._run.staging.staged(), self._done
        answers = [(_link(self._items[n], staged), done[n].strip()) for n in sorted(done)]
        if any("\n" in answer for _, answer in answers):
            parts = [f"## {link}\n\n{answer}" for link, answer in answers]
        else:
            parts = ["\n".join(f"- {link}: {answer}" for link, answer in answers)]
        if self._failed or left:
            why = _cause(self._stopped) if self._run.memory.was_stopped and self._stopped else ""
            counts = [f"Finished {len(done):,} of {len(self._items):,} {self._noun}."]
            counts += [f"{len(self._failed):,} failed."] if self._failed else []
            rest = "are still old notes" if self._run.request.old_notes else "wait for the next run"
            counts += [f"{left:,} {rest}. {why or self._stopped}"] if left else []
            parts.insert(0, " ".join(counts))
            self._run.remark(parts[0])
            if left:
                by, way = _kind_of_end(self._stopped), way_out_of(self._stopped)
                self._run.cut_short = CutShort(text=parts[0], by=by, way_out=way)
        if self._failed:
            parts.append(f"## Failed\n\n{self._failures()}")
        return "\n\n".join(parts)

    def _failures(self) -> str:
        return "\n".join(
            f"- {_link(self._items[number], {})}: {' '.join(_cause(error).split())}"
            for number, error in sorted(self._failed.items())
        )


def _link(item: SourceItem, staged: Mapping[str, str | None]) -> str:
    """A note that moves is linked by its name, which holds before and after an approval."""
    if not item.is_note:
        return make_inert(" ".join(item.name.split()))
    is_moved = staged.get(item.path, "") is None
    return f"[[{(posixpath.basename(item.path) if is_moved else item.path).removesuffix('.md')}]]"


def _stops_every_item(error: VaultRunnerError) -> bool:
    if isinstance(error, ProviderRefusal):
        return error.part != "context"
    return isinstance(error, CapReached) or (isinstance(error, RunFailed) and error.fault != "own")


def _kind_of_end(error: VaultRunnerError | None) -> Literal["stop", "cap", "fault"]:
    if isinstance(error, RunFailed) and error.fault == "stopped":
        return "stop"
    return "cap" if isinstance(error, CapReached) else "fault"


def _cause(error: VaultRunnerError) -> str:
    return error.cause if isinstance(error, RunFailed) else str(error)
