"""Working through a `forEach` run's notes, a few at a time, until they are done or a cap is met."""

import asyncio
import posixpath
from collections.abc import Iterator, Mapping, Sequence

from vault_runner.agent.faults import CapReached, ProviderRefusal, RunFailed
from vault_runner.agent.time_limit import Deadline
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.asking import Asking
from vault_runner.runs.for_each.choosing import notes_to_do, pass_on
from vault_runner.runs.for_each.one_note import NoteWork
from vault_runner.runs.forms.form import FormFiller
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Nothing, Tool

AT_ONCE = 4
_FAILURES_IN_A_ROW = 10


async def for_each(
    run: ActiveRun,
    job: Job,
    changed: Sequence[str],
    tools: Sequence[Tool],
    asking: Asking | None,
    deadline: Deadline,
) -> str:
    """The run's answer. `changed` are the new watched files, and `tools` those for steps."""
    if not (notes := await asyncio.to_thread(notes_to_do, run, job, changed)):
        run.verdict = "nothing_new"
        return "There were no notes to work on."
    form = await asyncio.to_thread(FormFiller, run.context, job.form) if job.form else None
    return await _AllNotes(NoteWork(run, job, tools, asking, form), notes, deadline).answer()


class _AllNotes:
    """A note's edits count only once it is finished, so one that fails leaves nothing behind."""

    def __init__(self, work: NoteWork, notes: Sequence[str], deadline: Deadline) -> None:
        self._work, self._notes, self._deadline = work, notes, deadline
        self._done: dict[str, str] = {}
        self._failed: dict[str, VaultRunnerError] = {}
        self._stopped: VaultRunnerError | None = None

    async def answer(self) -> str:
        """The report. Raises if no note was finished."""
        run, asking, waiting = self._work.run, self._work.asking, iter(self._notes)
        side_by_side = asking and not asking.model.choices[0].endpoint.is_embedded
        workers = [
            asyncio.create_task(self._work_through(waiting))
            for _ in range(AT_ONCE if side_by_side else 1)
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)
        if not self._done:
            raise self._failure()
        left = [p for p in self._notes if p not in self._done and p not in self._failed]
        await asyncio.to_thread(pass_on, run, self._work.job, self._notes, left)
        if not (self._failed or left) and all(isinstance(a, Nothing) for a in self._done.values()):
            run.verdict = "nothing_new"
        return self._report(len(left))

    async def _work_through(self, waiting: Iterator[str]) -> None:
        staging = self._work.run.staging
        for path in waiting:
            if self._stopped:
                return
            branch = staging.branch(about=path)
            try:
                async with self._deadline.a_little_early():
                    answer = await self._work.do(path, branch)
                await asyncio.to_thread(staging.adopt, branch)
            except StorageFault:
                raise
            except VaultRunnerError as error:
                self._note_failure(path, error)
            else:
                self._done[path] = answer

    def _note_failure(self, path: str, error: VaultRunnerError) -> None:
        self._work.run.services.vault.check_present()
        if _stops_every_note(error):
            self._stopped = self._stopped or error
            return
        self._failed[path] = error
        self._work.run.call_log.log("step", f"{path}: failed", str(error))
        if not self._done and len(self._failed) >= _FAILURES_IN_A_ROW:
            self._stopped = self._stopped or error

    def _failure(self) -> VaultRunnerError:
        if self._stopped and _stops_every_note(self._stopped):
            return self._stopped
        path, error = next(iter(self._failed.items()))
        subject = f'"{path}" failed'
        if len(self._failed) > 1:
            subject = f'All {len(self._failed)} notes that were tried failed. The first, "{path}"'
        advice = error.advice if isinstance(error, RunFailed) else "Correct the note, or the job."
        return RunFailed(f"{subject}: {_cause(error)}", advice, partial=self._failures())

    def _report(self, left: int) -> str:
        staged, done = self._work.run.staging.staged(), self._done
        answers = [(_link(p, staged), done[p].strip()) for p in self._notes if p in done]
        if any("\n" in answer for _, answer in answers):
            parts = [f"## {link}\n\n{answer}" for link, answer in answers]
        else:
            parts = ["\n".join(f"- {link}: {answer}" for link, answer in answers)]
        if self._failed or left:
            counts = [f"Finished {len(self._done):,} of {len(self._notes):,} notes."]
            counts += [f"{len(self._failed):,} failed."] if self._failed else []
            counts += [f"{left:,} wait for the next run. {self._stopped}"] if left else []
            parts.insert(0, " ".join(counts))
            self._work.run.remark(parts[0])
        if self._failed:
            parts.append(f"## Failed\n\n{self._failures()}")
        return "\n\n".join(parts)

    def _failures(self) -> str:
        return "\n".join(
            f"- [[{path.removesuffix('.md')}]]: {' '.join(_cause(self._failed[path]).split())}"
            for path in self._notes
            if path in self._failed
        )


def _link(path: str, staged: Mapping[str, str | None]) -> str:
    """A note that moves is linked by its name, which holds before and after an approval."""
    is_moved = staged.get(path, "") is None
    return f"[[{(posixpath.basename(path) if is_moved else path).removesuffix('.md')}]]"


def _stops_every_note(error: VaultRunnerError) -> bool:
    if isinstance(error, ProviderRefusal):
        return error.part != "context"
    return isinstance(error, CapReached) or (isinstance(error, RunFailed) and error.fault != "own")


def _cause(error: VaultRunnerError) -> str:
    return error.cause if isinstance(error, RunFailed) else str(error)
