"""What a job would do, worked out by the scheduler's own functions before it is saved."""

import asyncio
from datetime import datetime

from vault_runner.agent.gate import DEFAULT_ASSISTANT, has_model, needs_model, tool_classes
from vault_runner.agent.instructions import skills_named
from vault_runner.agent.limits import caps_of
from vault_runner.host.jobs.cards import schedule_text
from vault_runner.host.jobs.check import JobCheck
from vault_runner.host.previews.types import Preview, SkillChip
from vault_runner.host.runtime import Runtime
from vault_runner.runs.json_views import iso
from vault_runner.scheduling.describe import frequency
from vault_runner.scheduling.due import runs_per_day, upcoming
from vault_runner.settings.agents import Agent
from vault_runner.settings.job_work import OutputSection
from vault_runner.settings.jobs import Job
from vault_runner.settings.settings import Settings
from vault_runner.vault.paths import path_key


async def summary_of(runtime: Runtime, job: Job, anchor: datetime | None = None) -> Preview:
    """When the job would run, what it may do, and what is wrong with it."""
    check = await JobCheck.ready_for(runtime, [job])
    return await asyncio.to_thread(_summary, runtime, check, job, anchor)


def _summary(runtime: Runtime, check: JobCheck, job: Job, anchor: datetime | None) -> Preview:
    services = runtime.services
    zone, now = services.settings.zone_of(job), services.clock()
    per_day = runs_per_day(job, zone, now)
    slots = upcoming(job, zone, anchor or now, 4)
    slots = [slot for slot in slots if not services.ledger.jobs.is_claimed(job.id, slot)]
    concerns = check.concerns(job)
    return Preview(
        schedule=job.schedule.saved(),
        schedule_text=schedule_text(services, job),
        next_runs=[iso(slot, zone) for slot in slots[:3]],
        runs_per_day=None if per_day is None else round(per_day, 2),
        frequency=frequency(per_day) if per_day else None,
        permissions=permissions(services.settings, job),
        skills=[
            SkillChip(name=name, path=check.skills.get(path_key(name)))
            for name in skills_named(job.prompt)
        ],
        warnings=[concern.text for concern in concerns],
        ways_out=[concern.way_out for concern in concerns if concern.way_out],
    )


def permissions(settings: Settings, job: Job) -> list[str]:
    if not job.schedule.calls_model:
        return ["Calls no model"]
    options, agent = (
        settings.options,
        settings.agents.get((job.agent_name or "").casefold()),
    )
    agent = agent if isinstance(agent, Agent) else Agent(name=DEFAULT_ASSISTANT)
    classes, caps = tool_classes(options, agent), caps_of(options, job.limits, agent.max_turns)
    outside = [name for name in job.projects if name in options.projects]
    where = ", ".join(name for name in job.projects if name not in outside) or "the whole vault"
    edits = {
        "apply": "edits notes",
        "review": "proposes edits for your review",
        "none": "changes nothing",
    }
    dollars = f", ${caps.dollars.value:g}" if caps.dollars else ""
    called = ", ".join(dict.fromkeys(step.tool for step in (*job.steps, *job.then)))
    lines = (
        f"Runs as {job.agent_name or 'the ' + DEFAULT_ASSISTANT}",
        f"Reads {where}, and {edits[job.changes]}"
        if "vault" in classes
        else "Cannot see the vault",
        called and f"Code calls {called}",
        _model_line(settings, job),
        job.output and f"Puts its answer in {_place(job.output)}",
        "vault" in classes and outside and f"Reads {', '.join(outside)}, outside the vault",
        "web" in classes and "Reads the web hosts that you allow",
        "mcp" in classes and options.mcp_servers and "Uses your MCP servers",
        job.agents and f"Hands work to {', '.join(job.agents)}",
        job.notify.channels and f"Sends to {', '.join(job.notify.channels)}",
        has_model(settings, job)
        and f"At most {caps.turns.value:.0f} turns, {caps.seconds.value:g} seconds, "
        f"{caps.tokens.value:,.0f} tokens{dollars} a run",
    )
    return [line for line in lines if line and isinstance(line, str)]


def _model_line(settings: Settings, job: Job) -> str | None:
    if not has_model(settings, job):
        return "Calls no model, and costs nothing"
    if not needs_model(job):
        return "Asks the model only about a list of your own, or if there is little to learn from"
    if job.form:
        each = " for each item" * (job.for_each is not None)
        return f"The model fills in a form{each}, and code applies it"
    said = ["takes each item by itself"] if job.for_each is not None else []
    if job.tools is not None:
        said.append(f"is offered {', '.join(job.tools) or 'no tools'}")
    return f"The model {' and '.join(said)}" if said else None


def _place(output: OutputSection) -> str:
    return output.note + (f', under "{output.heading}"' if output.heading else "")
