"""What a job's steps give now, and what it would change.

It is the job's own code that runs, as in a dry run. But no model is called, and nothing is
recorded: neither a run, nor what the job has seen.
"""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, tool_classes
from vault_runner.agent.limits import Usage, caps_of
from vault_runner.agent.time_limit import Deadline, time_limit
from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.host.previews.rows import preview_of_rows
from vault_runner.host.previews.types import MOST_ITEMS, RowsPreview, WorkPreview
from vault_runner.host.runtime import Runtime
from vault_runner.plugins.mcp.names import servers_named_in
from vault_runner.rows.rows import Rows
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.attempt import OWN_TOOLS
from vault_runner.runs.execute.budget import LedgerCallLog
from vault_runner.runs.execute.job_run import run_job, write_whole_output
from vault_runner.runs.execute.run_tools import finish
from vault_runner.runs.execute.steps import Steps
from vault_runner.runs.execute.variables import names_of
from vault_runner.runs.request import RunRequest
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job, Limits
from vault_runner.tools.base import Tool, ToolContext, as_rows
from vault_runner.tools.catalog import VAULT_TOOLS
from vault_runner.tools.read.lists import list_notes
from vault_runner.vault.paths import note_title

STAND_IN = "(The model's answer goes here.)"
_LIMITS = Limits.model_validate({"maxDurationSeconds": 60})
_KEPT_FOR = timedelta(minutes=10)
_NO_MODEL: dict[str, Any] = {"prompt": "", "prompt_file": False, "form": None}
_HARMLESS = {
    *(tool.name for tool in (*VAULT_TOOLS, finish)),
    *("send_notification", "read_calendar", "git_log", "git_diff"),
    *("list_project_files", "read_project_file", "search_project"),
}
"""Tools that may be called at each key press. Others may cost money, or be seen from outside."""


@dataclass
class RecentRows:
    """What tools have lately fetched for previews, so that editing a step does not fetch again."""

    _kept: dict[str, tuple[datetime, Rows]] = field(default_factory=dict)

    def get(self, call: str, now: datetime) -> Rows | None:
        self._kept = {key: each for key, each in self._kept.items() if now - each[0] < _KEPT_FOR}
        return self._kept[call][1] if call in self._kept else None

    def keep(self, call: str, now: datetime, rows: Rows) -> None:
        self._kept[call] = now, rows


class _NoLog(LedgerCallLog):
    def log(self, kind: str, message: str, detail: str = "") -> None:
        """The ledger has no run for it to belong to."""


async def preview_work(
    runtime: Runtime, job: Job, fetched: RecentRows, fetch: bool, values_of: Sequence[str]
) -> WorkPreview:
    """Steps that reach beyond this machine are run only with `fetch`, or from what was fetched."""
    services, first = runtime.services, 1 if job.calls_model else MOST_ITEMS
    request = RunRequest.of(
        services.settings, job, purpose="dry_run", only_items=tuple(range(first))
    )
    run = ActiveRun(services, request)
    run.call_log = _NoLog(services, request, Usage())
    seen: dict[int, tuple[Rows, Rows]] = {}
    run.on_rows = lambda step, found, kept: seen.setdefault(id(step), (found, kept))
    error, unfetched = "", list[str]()
    try:
        run.classes = tool_classes(run.settings.options, agent_of(run.settings, job.agent_name))
        async with time_limit(caps_of(run.settings.options, _LIMITS, None).seconds) as deadline:
            tools = [
                _sparing(tool, fetched, fetch, unfetched)
                for tool in await _tools(runtime, run, job)
            ]
            await _work(run, job, tools, deadline)
    except VaultRunnerError as failure:
        error = failure.cause if isinstance(failure, RunFailed) else str(failure)
    notes = await _notes_to_pick_from(run, job, values_of)

    def rows_of(step: JobStep) -> RowsPreview | None:
        rows = seen.get(id(step))
        return rows and preview_of_rows(step, *rows, values_of, run.context.dates)

    def result() -> WorkPreview:
        steps, then = list(map(rows_of, job.steps)), list(map(rows_of, job.then))
        said = {remark for each in (*steps, *then) if each for remark in each["remarks"]}
        failed = [end.error for end in run.memory.ends.values() if end.error and not unfetched]
        return WorkPreview(
            steps=steps,
            then=then,
            notes=notes,
            items=[note_title(i.path) if i.is_note else i.name for i in run.items[:MOST_ITEMS]],
            item_count=len(run.items),
            diff="" if error else run.staging.changes().diff(),
            messages=[] if error else [message.text for message in run.staging.messages],
            remarks=[*(each for each in run.remarks if each not in said), *failed * (not error)],
            error="" if unfetched else error,
            needs_fetch=bool(unfetched),
            needs_model=job.calls_model and not _can_stand_in(job),
        )

    return await asyncio.to_thread(result)


def _can_stand_in(job: Job) -> bool:
    """Whether the model gives one text, of which code only has to be told where it goes."""
    return job.for_each is None and not job.form and bool(job.output or job.then)


async def _work(run: ActiveRun, job: Job, tools: Sequence[Tool], deadline: Deadline) -> None:
    """The run keeps the whole job, so it sees no more of the vault than its model would."""
    if job.calls_model and _can_stand_in(job):
        steps = Steps(run, job, tools, run.context, names_of(run))
        await steps.gather()
        if steps.found_nothing and job.quiet:
            return
        steps.names = steps.names.adding(answer=STAND_IN)
        await steps.apply()
        if job.output:
            await asyncio.to_thread(write_whole_output, steps, STAND_IN)
        return
    if job.calls_model:
        job = job.model_copy(update=_NO_MODEL | {"then": (), "output": None})
    await run_job(Steps(run, job, tools, run.context, names_of(run)), None, False, deadline)


async def _tools(runtime: Runtime, run: ActiveRun, job: Job) -> list[Tool]:
    if not any(servers_named_in(step.tool) for step in (*job.steps, *job.then)):
        run.classes -= {"mcp"}  # or its servers would be started
    return [*OWN_TOOLS, *await runtime.plugins.tools_for(run), finish]


def _sparing(tool: Tool, fetched: RecentRows, fetch: bool, unfetched: list[str]) -> Tool:
    if tool.name in _HARMLESS or tool.risk == "write":  # edits are only staged
        return tool

    async def call(arguments: dict[str, Any], context: ToolContext) -> Rows:
        job, now = context.run.job, context.now
        key = json.dumps([job and job.id, tool.name, arguments], sort_keys=True, default=str)
        if fetch:
            fetched.keep(key, now, as_rows(await tool.call(arguments, context)))
        if (rows := fetched.get(key, now)) is None:
            unfetched.append(tool.name)
            raise Refused("It has not been fetched.")
        return rows

    return replace(tool, call=call)


async def _notes_to_pick_from(
    run: ActiveRun, job: Job, values_of: Sequence[str]
) -> RowsPreview | None:
    """For a `forEach` on notes, whose fields no step gives."""
    if job.for_each is None or isinstance(job.for_each, str) or not run.allows("vault"):
        return None
    given = job.for_each if isinstance(job.for_each, dict) else {}
    place: dict[str, Any] = {key: given[key] for key in ("folder", "tag") if key in given}
    try:
        notes = as_rows(await list_notes.call(place, run.context))
    except VaultRunnerError:  # the run has said why
        return None
    step = JobStep.model_validate(list_notes.name)
    return await asyncio.to_thread(
        preview_of_rows, step, notes, notes, values_of, run.context.dates
    )
