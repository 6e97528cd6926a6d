"""Checking the tools that a job names, in `steps`, `tools` and `forEach`, before it is saved."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.errors import Invalid
from vault_runner.host.runtime import Runtime
from vault_runner.plugins.mcp.names import key_of, servers_named_in
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.attempt import OWN_TOOLS
from vault_runner.runs.execute.job_names import faults_in
from vault_runner.runs.execute.run_tools import RUN_TOOL_NAMES, finish
from vault_runner.runs.execute.variables import names_of
from vault_runner.runs.request import RunRequest
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Tool


async def known_tools(runtime: Runtime, job: Job | None) -> list[Tool]:
    """The tools that the job's steps could call, but for those of MCP servers: none is started."""
    run = _unstarted_run(runtime, job)
    await runtime.start()
    with suppress(RunFailed):  # such as a project that is gone, of which the preview warns
        return [*OWN_TOOLS, *await runtime.plugins.tools_for(run), finish]
    return [*OWN_TOOLS, finish]


async def check_tools(runtime: Runtime, job: Job) -> None:
    """Raise Invalid, with the key at fault, for a tool or an argument that no run could use."""
    tools = {tool.name: tool for tool in await known_tools(runtime, job)}
    run = _unstarted_run(runtime, job)
    if faults := await asyncio.to_thread(lambda: dict(_faults(run, job, tools))):
        listed = "; ".join(f"{key}: {text}" for key, text in faults.items())
        raise Invalid(f'Job "{job.name}" is not valid. {listed}.', faults)


def _unstarted_run(runtime: Runtime, job: Job | None) -> ActiveRun:
    request = RunRequest.of(runtime.services.settings, job, purpose="dry_run")
    return ActiveRun(runtime.services, request, classes=frozenset(("vault", "web", "job")))


def _faults(run: ActiveRun, job: Job, tools: dict[str, Tool]) -> Iterator[tuple[str, str]]:
    for key, steps in (("steps", job.steps), ("then", job.then)):
        for place, step in enumerate(steps):
            if fault := _unknown(run, step.tool, [*tools]) or _step_fault(job, step, tools):
                yield f"{key}.{place}", f"step {place + 1} {fault}"
    for name in job.tools or ():
        if fault := _unknown(run, name, [*tools, *RUN_TOOL_NAMES]):
            yield "tools", f"it {fault}"
    if isinstance(job.for_each, dict) and (
        fault := _argument_fault(tools["list_notes"], job.for_each)
    ):
        yield "forEach", f"its filter {fault}"
    yield from faults_in(job, names_of(run))


def _unknown(run: ActiveRun, name: str, known: Sequence[str]) -> str | None:
    saved = {key_of(str(each.get("name"))) for each in run.settings.options.mcp_servers}
    if name in known or any(server.lower() in saved for server in servers_named_in(name)):
        return None
    close = get_close_matches(name, known, n=1)
    return f'names "{name}", which is not a tool' + (f' (try "{close[0]}")' if close else "")


def _step_fault(job: Job, step: JobStep, tools: dict[str, Tool]) -> str | None:
    if (tool := tools.get(step.tool)) is None:  # an MCP server checks its own arguments
        return None
    if tool.risk == "write" and job.changes == "none":
        return f"calls {tool.name}, which edits notes, but `changes` is none"
    return _argument_fault(tool, step.arguments)


def _argument_fault(tool: Tool, arguments: dict[str, Any]) -> str | None:
    """What an argument with `{{…}}` in it will hold is not known before the run."""
    known = tool.parameters.get("properties", ())
    try:
        if tool.check:
            tool.check(arguments)
    except Invalid as error:
        faults = [
            f"{key}: {text}"
            for key, text in error.fields.items()
            if not ((name := key.partition(".")[0]) in known and "{{" in str(arguments.get(name)))
        ]
        if faults or not error.fields:
            said = "; ".join(faults) or str(error).rstrip(".")
            return (
                f"has wrong arguments: {said} ({tool.name} takes {', '.join(known) or 'nothing'})"
            )
    return None
