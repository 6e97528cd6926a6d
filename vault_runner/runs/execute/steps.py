"""A job's `steps` and `then`: tool calls that code makes, for the whole run or for one item."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import StorageFault, VaultRunnerError
from vault_runner.rows.names import Names, NoValue
from vault_runner.rows.rows import Rows
from vault_runner.rows.text import MAX_RESULT_CHARS, for_note, for_prompt
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.step_rows import Shaped, shape, source_of
from vault_runner.runs.execute.variables import filled_arguments
from vault_runner.settings.job_work import JobStep, names_for_each_item
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Tool, ToolContext
from vault_runner.tools.items import SourceItem


@dataclass
class StepResult:
    step: JobStep
    rows: Rows
    remembered: Sequence[SourceItem] = ()
    """What the job will not be given again, once the work that it is for is done."""
    found: int | None = None
    """How many rows the tool gave. None if the step was passed over."""
    laid_out: str | None = None
    """What the step's `template` gave."""

    @property
    def text(self) -> str:
        return (for_note(self.rows) if self.laid_out is None else self.laid_out).strip()


@dataclass
class Steps:
    """The steps of a run, or with `item` those for one of its items, and what they have found."""

    run: ActiveRun
    job: Job
    tools: Sequence[Tool]
    context: ToolContext
    names: Names
    item: SourceItem | None = None
    gathered: list[StepResult] = field(default_factory=list)
    applied: list[StepResult] = field(default_factory=list)

    @property
    def found_nothing(self) -> bool:
        return bool(self.gathered) and not any(each.rows for each in self.gathered)

    async def gather(self) -> None:
        known = {tool.name for tool in self.tools}
        for step in () if self.item else self.job.then:  # before anything is paid for
            if step.tool not in known:
                raise RunFailed(
                    f'In the job\'s `then`, there is no tool "{step.tool}".', "Correct it."
                )
        for label, step, source in self._own_steps():
            self.gathered.append(await self._run(label, step, source))

    async def apply(self) -> None:
        """Run `then`. With nothing found there is nothing to act on, unless an `if` says so."""
        for place, step in enumerate(self.job.then):
            if step.only_if or self.item or not self.found_nothing:
                source = source_of(step, (*self.job.steps, *self.job.then[:place]))
                self.applied.append(await self._run(f"Then {place + 1}", step, source))

    def hand_on(self) -> None:
        """The work is done, so the job has finished with the rows that it was given. Blocks."""
        for each in (*self.gathered, *self.applied):
            self.run.memory.hand_on(each.remembered)

    def _own_steps(self) -> Iterator[tuple[str, JobStep, str]]:
        steps = self.job.steps
        for place, step in enumerate(steps):
            if bool(step.names_used & names_for_each_item(steps[:place])) == bool(self.item):
                yield f"Step {place + 1}", step, source_of(step, steps[:place])

    async def _run(self, label: str, step: JobStep, source: str) -> StepResult:
        if self.item:
            source += f":{self.item.path}:{self.item.key}"
        said = f"{label}: {step.tool}"
        try:
            try:
                arguments = await asyncio.to_thread(self._arguments, step)
            except NoValue as error:
                if not error.is_of("answer"):  # a model may always say "not stated"
                    raise
                self._remark(f"{label} ({step.tool}) was passed over: {error}")
                arguments = None
            if arguments is None:
                result = StepResult(step, Rows([], empty=""))
                self.run.call_log.log("step", f"{said} was passed over")
            else:
                said += f" {json.dumps(arguments, ensure_ascii=False)}"
                result = await self._called(step, source, arguments, said)
            if step.name:
                self.names = self.names.adding(**{step.name: result.rows})
            if step.template and arguments is not None:
                result.laid_out = await asyncio.to_thread(self.names.template, step.template)
        except StorageFault:
            raise
        except VaultRunnerError as error:
            self.run.call_log.log("step failed", said, str(error))
            raise _failure(f"{label} ({step.tool}) failed", error) from error
        return result

    def _arguments(self, step: JobStep) -> dict[str, object] | None:
        if not self.names.hold(step.only_if):
            return None
        tool = next((tool for tool in self.tools if tool.name == step.tool), None)
        return filled_arguments(self.names, step.arguments, tool)

    async def _called(
        self, step: JobStep, source: str, arguments: dict[str, object], said: str
    ) -> StepResult:
        for_people = step.show or not self.job.calls_model
        context = replace(self.context, for_people=for_people, is_step=True)
        found = await self.run.toolbox(self.tools, context).run(step.tool, arguments)

        def shaped_and_shown() -> tuple[Shaped, str]:
            shaped = shape(self.run, step, source, found, self.names)
            return shaped, for_prompt(shaped.rows, MAX_RESULT_CHARS // 4).text

        (rows, remembered), detail = await asyncio.to_thread(shaped_and_shown)
        counts = f" (rows in: {len(found):,}, out: {len(rows):,})"
        self.run.call_log.log("step", said + counts * (not found.is_chatter), detail)
        for remark in rows.remarks:
            self._remark(remark)
        return StepResult(step, rows, remembered, len(found))

    def _remark(self, text: str) -> None:
        self.run.warn(f"{self.item.name}: {text}" if self.item else text)


def _failure(subject: str, error: VaultRunnerError) -> RunFailed:
    if isinstance(error, RunFailed):  # an outage stays a passing fault
        return RunFailed(f"{subject}: {error.cause}", error.advice, error.fault)
    return RunFailed(f"{subject}: {error}", "Correct the job's steps, or supply what they lack.")
