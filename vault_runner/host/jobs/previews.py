"""What a job would do, worked out by the scheduler's own functions before it is saved."""

from datetime import datetime

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import DEFAULT_ASSISTANT, agent_of, persona_of, tool_classes
from vault_runner.agent.limits import caps_of
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.skills import find_skills, skills_named
from vault_runner.errors import Invalid
from vault_runner.host.jobs.preview_types import Preview, SkillChip
from vault_runner.runs.execute.prompt_inputs import prompt_warnings
from vault_runner.runs.json_views import iso
from vault_runner.runs.services import Services
from vault_runner.runs.triggers.watch import watched_globs
from vault_runner.scheduling.describe import describe, frequency
from vault_runner.scheduling.due import runs_per_day, upcoming
from vault_runner.settings.agents import Agent
from vault_runner.settings.job_work import OutputSection
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import misspelt_keys
from vault_runner.settings.settings import Settings
from vault_runner.vault.globs import matching
from vault_runner.vault.paths import path_key


def preview(services: Services, job: Job, anchor: datetime | None = None) -> Preview:
    """When the job would run, what it may do, and what is wrong with it. Blocks."""
    zone, now = services.settings.zone_of(job), services.clock()
    names = skills_named(job.prompt)
    known = find_skills(services.vault, services.settings.options) if names else {}
    skills = [SkillChip(name=name, path=known.get(path_key(name))) for name in names]
    unknown = [f"There is no skill /{skill['name']}." for skill in skills if not skill["path"]]
    per_day = runs_per_day(job, zone, now)
    return Preview(
        schedule=job.schedule.saved(),
        schedule_text=describe(job.schedule, zone),
        next_runs=[iso(slot, zone) for slot in upcoming(job, zone, anchor or now, 3)],
        runs_per_day=None if per_day is None else round(per_day, 2),
        frequency=frequency(per_day) if per_day else None,
        permissions=permissions(services.settings, job),
        skills=skills,
        warnings=[
            *job_warnings(services, job),
            *unknown,
            *prompt_warnings(services.vault, job),
            *misspelt_keys(job, f'Job "{job.name}"'),
        ],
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
    lines = (
        f"Runs as {job.agent_name or 'the ' + DEFAULT_ASSISTANT}",
        f"Reads {where}, and {edits[job.changes]}"
        if "vault" in classes
        else "Cannot see the vault",
        job.steps and f"Code calls {', '.join(dict.fromkeys(step.tool for step in job.steps))}",
        _model_line(job),
        job.output and f"Puts its answer in {_place(job.output)}",
        "vault" in classes and outside and f"Reads {', '.join(outside)}, outside the vault",
        "web" in classes and "Reads the web hosts that you allow",
        "mcp" in classes and options.mcp_servers and "Uses your MCP servers",
        job.agents and f"Hands work to {', '.join(job.agents)}",
        job.notify.channels and f"Sends to {', '.join(job.notify.channels)}",
        job.calls_model
        and f"At most {caps.turns.value:.0f} turns, {caps.seconds.value:g} seconds, "
        f"{caps.tokens.value:,.0f} tokens{dollars} a run",
    )
    return [line for line in lines if isinstance(line, str)]


def _model_line(job: Job) -> str | None:
    if not job.calls_model:
        return "Calls no model, and costs nothing"
    if job.form:
        return "The model fills in a form for each note, and code applies it"
    said = ["takes each note by itself"] if job.for_each is not None else []
    if job.tools is not None:
        said.append(f"is offered {', '.join(job.tools) or 'no tools'}")
    return f"The model {' and '.join(said)}" if said else None


def _place(output: OutputSection) -> str:
    return output.note + (f', under "{output.heading}"' if output.heading else "")


def job_warnings(services: Services, job: Job) -> list[str]:
    """What would make the job fail, or a cap not hold, that can be seen without running it."""
    settings, found = services.settings, []
    if job.schedule.kind == "event" and job.schedule.on == "run_finished":
        try:
            settings.entry(job.schedule.job or "")
        except Invalid as error:
            found.append(f"It follows a job that cannot be found. {error}")
    if not job.schedule.calls_model:
        return found
    found += [
        f"Nothing in the vault matches `watch` {glob}, so its slots are skipped."
        for glob in watched_globs(job)
        if not any(matching(services.vault, glob))
    ]
    try:
        if not job.calls_model:
            agent_of(settings, job.agent_name)
            return found
        models = persona_of(settings, job.agent_name).models
    except RunFailed as failure:
        return [*found, str(failure)]
    if not models[0].takes_tools and job.tools != () and not job.form:
        found.append(
            f"{models[0]} has no tools: it sees only linked or watched notes, and edits none."
        )
    if caps_of(settings.options, job.limits, None).dollars or (job.goal and job.goal.max_cost_usd):
        found += [
            f"No price is known for {ref}, so its cost cap cannot hold; the token cap does."
            for ref in models
            if not has_price(ref, services.clock())
        ]
    return found
