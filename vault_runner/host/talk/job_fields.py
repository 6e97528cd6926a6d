"""A job as an agent spells it, and the checks on what it wrote."""

import asyncio
import json
from typing import Annotated, Any, Literal

from pydantic import Field

from vault_runner.agent.instructions import find_skills, skills_named
from vault_runner.agent.prompt import tagged
from vault_runner.errors import Invalid
from vault_runner.host.jobs.check import check_job
from vault_runner.host.jobs.saving import with_schedule
from vault_runner.host.runtime import Runtime
from vault_runner.runs.services import Services
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.fields import OneOrMany
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import EVENT_SUBJECTS
from vault_runner.tools.base import Arguments
from vault_runner.vault.paths import path_key

Words = Annotated[list[str], OneOrMany]
_EVENTS = {
    "note created": "note_created",
    "note changed": "note_changed",
    "after job": "run_finished",
    "signal": "signal",
}
WHEN_FORMS = (
    'Plain words, such as "weekdays at 09:00", "every 10 minutes", "mondays 08:00" or "in two '
    'days"; five cron fields; "manual"; or "note created: GLOB", "note changed: GLOB", '
    '"after job: NAME" or "signal: NAME".'
)


class JobFields(Arguments):
    """The keys of a job that an agent may set. Only those that it gives are used."""

    name: str = ""
    when: str = Field("", description=WHEN_FORMS)
    prompt: str = Field("", description="The task for each run, with no timing in it.")
    description: str = ""
    agent: str = Field("", description="A named agent, if the user asks for one.")
    changes: Literal["none", "review", "apply"] = Field(
        "none", description="none unless the task edits notes."
    )
    watch: Words = Field(
        [], description="Globs or feed addresses. A run is skipped while they are unchanged."
    )
    quiet: bool = Field(False, description="No note or notice when there is nothing new.")
    context: Literal["fresh", "thread"] = Field(
        "fresh", description="thread lets a run see earlier ones, so as not to repeat itself."
    )
    channels: Words = Field([], description="Where each result is sent.")
    goal: str = Field(
        "", description="A condition that ends the job once a separate judge finds it met."
    )
    ends_at: str = Field("", description="ISO 8601.")
    max_cost_usd: float = Field(0, description="A cap for each run, if the user names one.")
    steps: list[dict[str, Any]] = Field(
        [],
        description='Tool calls that code makes first, each {"tool", "arguments"} with any of '
        '"if", "key", "changed", "where", "sort", "new", "limit", "groupBy", "sum", "columns", '
        '"as", "title", "show". Give them all. With no prompt, no model is called.',
    )
    tools: list[str] | None = Field(None, description="The only tools offered. [] for none.")
    for_each: bool | str | dict[str, Any] = Field(
        False,
        description="Work on each item by itself: a step's `as`, true for the notes that started "
        "the run, or list_notes's arguments.",
    )
    form: dict[str, Any] = Field(
        {},
        description='Instead of tools: {"fields": {"summary": "text", "kind": ["a", "b"]}}, or '
        'with for_each {"properties": ["tags"]}, {"folder": true} or {"tasks": "Heading"}.',
    )
    then: list[dict[str, Any]] = Field(
        [], description="Steps after the answer. They may use {{answer.NAME}} and {{item.FIELD}}."
    )
    output: dict[str, str] = Field(
        {}, description='Where the result goes: {"note", "heading", "mode", "template"}.'
    )


def patch_from(services: Services, fields: JobFields, zone_name: str | None = None) -> SavedJson:
    """`fields` as a patch to a job in data.json. An empty value removes its key."""
    keys: SavedJson = {
        "name": ("name", fields.name),
        "when": ("schedule", schedule_of(fields.when)),
        "agent": ("agentName", fields.agent or None),
        "channels": ("notify", {"channels": fields.channels}),
        "goal": ("goal", {"condition": fields.goal} if fields.goal else None),
        "ends_at": ("endsAt", fields.ends_at or None),
        "max_cost_usd": ("limits", {"maxCostUsd": fields.max_cost_usd or None}),
        "for_each": ("forEach", fields.for_each if fields.for_each is not False else None),
        **{key: (key, getattr(fields, key) or None) for key in ("steps", "form", "then", "output")},
    }
    given = (name for name in JobFields.model_fields if name in fields.model_fields_set)
    patch = dict(keys.get(name) or (name, getattr(fields, name)) for name in given)
    needed = ("name", "schedule", "prompt")
    patch = {key: value for key, value in patch.items() if value or key not in needed}
    return with_schedule(services.settings, services.clock(), patch, zone_name)


async def check_proposal(runtime: Runtime, job: Job, before: Job | None = None) -> None:
    """Refuse what the user could not save, and a skill that the agent has made up."""
    await check_job(runtime, job, before)
    known = (await asyncio.to_thread(_known, runtime.services))["skills"]
    kept = skills_named(before.prompt) if before else []
    for name in skills_named(job.prompt):
        if name not in kept and path_key(name) not in known:
            raise Invalid(f"There is no skill {name}. The skills: {', '.join(known) or 'none'}.")


def surroundings(services: Services) -> str:
    """The agents, channels, skills and jobs that a draft may name, as prompt data. Blocks."""
    settings = services.settings
    jobs = [job.name for job in settings.entries.values()][:100]
    facts = {**_known(services), "jobs": jobs, "web is switched on": settings.options.tools.web}
    return as_data(facts, "this vault's settings")


def as_data(value: Any, about: str) -> str:
    return tagged("data", json.dumps(value, ensure_ascii=False), about=about)


def _known(services: Services) -> dict[str, list[str]]:
    options = services.settings.options
    channels = options.plugins.get("notifications", {}).get("channels")
    return {
        "agents": [agent.name for agent in services.settings.agents.values()],
        "channels": list(channels) if isinstance(channels, dict) else [],
        "skills": sorted(find_skills(services.vault, options)),
    }


def schedule_of(when: str) -> SavedJson | str:
    """An event or "manual" as its object. A timetable stays in words."""
    kind, colon, subject = when.partition(":")
    if colon and (event := _EVENTS.get(kind.strip().lower())):
        return {"kind": "event", "on": event, EVENT_SUBJECTS[event]: subject.strip()}
    return {"kind": "manual"} if when.strip().lower() == "manual" else when
