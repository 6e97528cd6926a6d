"""data.json once it is read. One broken job or agent never takes the others with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import tzlocal

from vault_runner.errors import Invalid, NotFound
from vault_runner.settings.agents import Agent
from vault_runner.settings.fields import fixed_part
from vault_runner.settings.jobs import Job, job_id
from vault_runner.settings.options import FORMAT_VERSION, Options
from vault_runner.settings.problems import misspelt_keys, validated
from vault_runner.settings.schedules import OnEvent

JOBS = "scheduledJobs"
AGENTS = "agents"


@dataclass(frozen=True)
class Broken:
    """A job or agent that is saved, but not valid."""

    id: str
    name: str
    error: str


@dataclass(frozen=True)
class Settings:
    saved: Mapping[str, Any]
    """The file's JSON as it is."""
    options: Options
    entries: dict[str, Job | Broken] = field(default_factory=dict)
    """Every job by id, in the file's order."""
    agents: dict[str, Agent | Broken] = field(default_factory=dict)
    """Every agent by its name without case, in the file's order."""

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return {id: job for id, job in self.entries.items() if isinstance(job, Job)}

    @cached_property
    def ids(self) -> dict[str, str]:
        """Each job's id, by its name and by its id, both without case."""
        by_name = {entry.name.casefold(): id for id, entry in self.entries.items()}
        return by_name | {id.casefold(): id for id in self.entries}

    @cached_property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.options.timezone or tzlocal.get_localzone_name() or "UTC")
        except (KeyError, ValueError, OSError) as error:
            raise Invalid(
                "This machine's time zone has no IANA name. Name yours with "
                "`vault-runner config set timezone Europe/Berlin`."
            ) from error

    @cached_property
    def run_folders(self) -> tuple[str, ...]:
        own = {job.output_folder for job in self.jobs.values() if job.output_folder}
        return tuple(map(fixed_part, (self.options.scheduled_output_folder, *sorted(own))))

    @cached_property
    def prompt_files(self) -> tuple[str, ...]:
        files = {job.prompt_file for job in self.jobs.values()}
        return tuple(sorted(file for file in files if isinstance(file, str)))

    @cached_property
    def event_jobs(self) -> list[tuple[Job, OnEvent]]:
        """The enabled jobs that an event starts."""
        enabled = (job for job in self.jobs.values() if job.enabled)
        return [(job, job.schedule) for job in enabled if isinstance(job.schedule, OnEvent)]

    @cached_property
    def errors(self) -> list[str]:
        entries = (*self.entries.values(), *self.agents.values())
        return [entry.error for entry in entries if isinstance(entry, Broken)]

    @cached_property
    def warnings(self) -> list[str]:
        found = list(misspelt_keys(self.options, "data.json", (JOBS, AGENTS)))
        for job in self.jobs.values():
            found += misspelt_keys(job, f'Job "{job.name}"')
        for agent in self.agents.values():
            found += misspelt_keys(agent, f'Agent "{agent.name}"')
        return found

    def zone_of(self, job: Job | None) -> ZoneInfo:
        return ZoneInfo(job.timezone) if job and job.timezone else self.zone

    def entry(self, id_or_name: str) -> Job | Broken:
        if id_or_name in self.entries:
            return self.entries[id_or_name]
        wanted = id_or_name.strip().casefold()
        named = [job for job in self.entries.values() if job.name.casefold() == wanted]
        if len(named) > 1:
            ids = ", ".join(job.id for job in named)
            raise Invalid(f'Several jobs are named "{id_or_name}". Give an id: {ids}.')
        if not named:
            close = get_close_matches(wanted, self.entries, n=1)
            hint = f'Did you mean "{close[0]}"?' if close else "`vault-runner jobs` lists them."
            raise NotFound(f'There is no job "{id_or_name}". {hint}')
        return named[0]

    def job(self, id_or_name: str) -> Job:
        found = self.entry(id_or_name)
        if isinstance(found, Broken):
            raise Invalid(found.error)
        return found


def read_settings(saved: dict[str, Any]) -> Settings:
    version = saved.get("version")
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        raise _too_new(version)
    rest = {key: value for key, value in saved.items() if key not in (JOBS, AGENTS)}
    settings = Settings(saved, validated(Options, rest, "data.json"))
    if settings.options.version > FORMAT_VERSION:  # written as text
        raise _too_new(settings.options.version)
    for item in _items(saved, JOBS):
        _add(settings.entries, Job, item, job_id(item) if isinstance(item, dict) else "job")
    for item in _items(saved, AGENTS):
        name = item.get("name") if isinstance(item, dict) else None
        _add(settings.agents, Agent, item, str(name).strip().casefold())
    return settings


def _too_new(version: float) -> Invalid:
    return Invalid(
        f"data.json has format version {version}, and this Vault Runner reads up to "
        f"{FORMAT_VERSION}. Upgrade Vault Runner. The file was left as it is."
    )


def _items(saved: dict[str, Any], key: str) -> list[Any]:
    items = saved.get(key) or []
    if not isinstance(items, list):
        raise Invalid(f'data.json is not valid. "{key}" should be a list, in [ ].')
    return items


def _add(entries: dict[str, Any], model: type[Job | Agent], item: Any, key: str) -> None:
    name = str(item.get("name") or key) if isinstance(item, dict) else key
    subject = f'{model.__name__} "{name}"'
    if key in entries:
        what = "id" if model is Job else "name"
        spare = f"{key}~{len(entries) + 1}"
        error = f'{subject} is not valid. {what}: "{key}" is taken. Give it another.'
        entries[spare] = Broken(spare, name, error)
        return
    try:
        entries[key] = validated(model, item, subject)
    except Invalid as error:
        entries[key] = Broken(key, name, str(error))
