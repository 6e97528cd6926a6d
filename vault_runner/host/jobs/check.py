"""The one check of a job: all that can be seen to be wrong with it, without running it.

Saving, the card, the jobs note, the preview, Doctor and Fix all go by what this finds in the vault
and the settings as they are now. What only some jobs need is imported late, to keep `jobs` quick.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import takewhile
from typing import get_args

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, agent_setup, has_model, speech_model_of, tool_classes
from vault_runner.agent.instructions import find_skills, skills_named
from vault_runner.agent.limits import caps_of
from vault_runner.agent.models.credentials import key_advice, saving_a_key
from vault_runner.agent.models.embedded.sources import find_here
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.models.providers import Endpoint
from vault_runner.agent.programs.installed import not_installed, path_of
from vault_runner.agent.prompt import variables_in
from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.host.jobs.check_vault import Concern, Level, VaultLookup
from vault_runner.host.jobs.saving import refuse_the_past
from vault_runner.host.references import fault_in, followed_by, references_of
from vault_runner.host.runtime import Runtime
from vault_runner.host.save_checks import watched_run_notes
from vault_runner.runs.execute.budget import spent_allowance
from vault_runner.runs.run_folder import folder_problem
from vault_runner.settings.edits import SavedJson, job_from, patched_job
from vault_runner.settings.job_work import ITEM_NAMES, RUN_NAMES
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import misspelt_keys
from vault_runner.settings.schedules import OnEvent
from vault_runner.tools.base import Tool
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.links import wikilinks

__all__ = ["Concern", "JobCheck", "check_change", "check_job", "concerns_of", "no_key"]
_TIMING = ("schedule", "ends_at", "enabled")


async def concerns_of(runtime: Runtime, job: Job) -> list[Concern]:
    """Of one job, saved or not."""
    return await asyncio.to_thread((await JobCheck.ready_for(runtime, [job])).concerns, job)


async def check_job(runtime: Runtime, job: Job, before: Job | None = None) -> list[Concern]:
    """Raise Invalid, with each key at fault, if the job may not be saved. Else, its new concerns.

    `before` is the job as it is saved. Its faults do not stand in the way of other changes.
    """
    settings = runtime.services.settings
    if before is None or any(getattr(job, key) != getattr(before, key) for key in _TIMING):
        refuse_the_past(settings, job, runtime.services.clock())
    if before is None and job.id in settings.entries:  # saving gives it another id
        job = job.model_copy(update={"id": f"{job.id}~new"})
    old = await concerns_of(runtime, before) if before else []
    new = [each for each in await concerns_of(runtime, job) if each not in old]
    if faults := [each for each in new if each.refuses]:
        listed = " ".join(dict.fromkeys(each.text for each in faults))
        fields = {each.key: each.text for each in reversed(faults)}
        raise Invalid(f'Job "{job.name}" is not valid. {listed}', fields)
    return new


async def check_change(runtime: Runtime, id: str, patch: SavedJson) -> Job:
    """The same for a change to a saved job. Returns the job as it would be."""
    settings = runtime.services.settings
    job = job_from(patched_job(settings, id, patch))
    await check_job(runtime, job, settings.jobs.get(settings.entry(id).id))
    return job


class JobCheck:
    """Checks any number of jobs, and looks at the vault once for all of them. It blocks."""

    def __init__(self, runtime: Runtime, tools: dict[str, list[Tool]]) -> None:
        self._runtime, self._tools = runtime, tools
        self._services = services = runtime.services
        self._settings, self._vault = services.settings, services.vault
        self._lookup = VaultLookup(runtime)
        self._has_key = cache(services.models.has_key)
        self._embedded_fault = cache(_embedded_fault)
        self._folder_problem = cache(partial(folder_problem, services.vault))

    @classmethod
    async def ready_for(cls, runtime: Runtime, jobs: Iterable[object]) -> JobCheck:
        """It asks the plugins for their tools, if one of these jobs names any."""
        tools = {}
        for job in jobs:
            if isinstance(job, Job) and job.names_tools:
                from vault_runner.host.jobs.check_steps import tools_named_by

                tools[job.id] = await tools_named_by(runtime, job)
        return cls(runtime, tools)

    def concerns(self, job: Job) -> list[Concern]:
        """The gravest first."""
        found = [*self._names(job), *self._run_notes(job)]
        if job.schedule.calls_model:
            found += [*self._agent(job), *self._task(job), *self._globs(job), *self._work(job)]
        found += [Concern("notes", text) for text in misspelt_keys(job, f'Job "{job.name}"')]
        once: dict[str, Concern] = {}
        for each in sorted(found, key=lambda each: get_args(Level).index(each.level)):
            once.setdefault(each.text, each)
        return [*once.values()]

    @cached_property
    def skills(self) -> dict[str, str]:
        return find_skills(self._services.vault, self._settings.options)

    def _names(self, job: Job) -> Iterator[Concern]:
        settings = self._settings
        known = (
            replace(settings, entries=settings.entries | {job.id: job})
            if followed_by(job)
            else settings
        )
        for each in references_of(job):
            is_spare = each.kind == "channel" or each.key == "agents"
            level: Level = "warns" if is_spare else "blocks"
            if fault := fault_in(each, known, self._vault):
                follows = "The job that it follows cannot start it. " * (each.kind == "job")
                yield Concern(level, follows + fault, each.key, refuses=True)
            elif refusal := settings.options.withheld(each.kind, each.name):
                yield Concern(level, refusal, each.key)
        followed = settings.jobs.get(settings.ids.get((followed_by(job) or "").casefold(), ""))
        if followed and not followed.enabled and followed.id != job.id:
            text = f'It follows "{followed.name}", which is switched off.'
            yield Concern("warns", text, "schedule.job")

    def _run_notes(self, job: Job) -> Iterator[Concern]:
        folder = job.output_folder or self._settings.options.scheduled_output_folder
        if problem := self._folder_problem(folder):
            yield Concern("blocks", problem, "outputFolder", refuses=bool(job.output_folder))
        for key, text in watched_run_notes(self._settings, job):
            yield Concern("blocks", text, key, refuses=True)

    def _agent(self, job: Job) -> Iterator[Concern]:
        settings = self._settings
        if job.agent_name and job.agent_name.strip().casefold() not in settings.agents:
            return  # `_names` says so
        try:
            agent = agent_of(settings, job.agent_name)
        except RunFailed as failure:
            yield Concern.of("blocks", failure, "agentName")
            return
        if "mcp" in tool_classes(settings.options, agent):
            yield from self._servers(job)
        try:
            if has_model(settings, job):
                yield from self._models(job)
            if any(step.tool == "transcribe_audio" for step in (*job.steps, *job.then)):
                speech = speech_model_of(settings.options).endpoint
                yield from [Concern("blocks", speech.withheld)] if speech.withheld else []
        except RunFailed as failure:
            yield Concern.of("blocks", failure)

    def _servers(self, job: Job) -> Iterator[Concern]:
        for each in references_of(job):
            if each.kind == "MCP server" and not fault_in(each, self._settings, self._vault):
                from vault_runner.plugins.mcp.servers import McpServers

                try:
                    McpServers(self._runtime.plugins.api_of("mcp")).usable(each.name)
                except RunFailed as failure:
                    yield Concern.of("blocks", failure, each.key)

    def _models(self, job: Job) -> Iterator[Concern]:
        setup = agent_setup(self._settings, job.agent_name)
        first, *_ = models = setup.models
        if first.endpoint.withheld:
            yield Concern("blocks", first.endpoint.withheld)
        if first.endpoint.is_embedded and (fault := self._embedded_fault(first.model)):
            yield Concern("blocks", fault)
        yield from (Concern("warns", refusal) for refusal in setup.withheld_fallbacks)
        # It does not block: the host may have been started with a variable that is not set here.
        if first.endpoint.needs_key and not self._has_key(first.endpoint):
            yield Concern("warns", no_key(first.endpoint), way_out=saving_a_key(first.endpoint))
        if (program := first.endpoint.program) and not path_of(program):  # nor its PATH
            yield Concern("warns", str(not_installed(program)))
        if (
            self._budget_refusal
            and has_price(first, self._services.clock())
            and not first.endpoint.is_embedded
        ):
            yield Concern("warns", self._budget_refusal)
        if not first.takes_tools and job.tools != () and not job.form:
            text = f"{first} has no tools: it sees only linked or watched notes, and edits none."
            yield Concern("notes", text)
        has_cap = caps_of(self._settings.options, job.limits, None).dollars
        for ref in models if has_cap or (job.goal and job.goal.max_cost_usd) else ():
            if not has_price(ref, self._services.clock()):
                text = f"No price is known for {ref}, so its cost cap cannot hold"
                yield Concern("notes", f"{text}; the token cap does.")

    @cached_property
    def _budget_refusal(self) -> str | None:
        spent = spent_allowance(self._services)
        return str(spent.error()) if spent else None

    def _task(self, job: Job) -> Iterator[Concern]:
        task = job.prompt
        if job.prompt_file:
            from vault_runner.agent.instructions import task_of

            try:
                task = task_of(self._vault, job)
            except VaultRunnerError as error:
                name = job.prompt_file if isinstance(job.prompt_file, str) else ""
                yield Concern("blocks", str(error), "promptFile", True, missing=name)
        for name in skills_named(task):
            if path_key(name) not in self.skills:
                yield Concern("warns", f"There is no skill /{name}.", "prompt", name in job.prompt)
        yield from self._links(job, task)
        names = [*RUN_NAMES, *sorted(ITEM_NAMES if job.for_each is not None else ())]
        names += [step.name for step in job.steps if step.name]
        for name in variables_in(task):
            if name not in names:
                text = f"{{{{{name}}}}} is left as it is. These are filled in: {', '.join(names)}."
                yield Concern("notes", text, "prompt")

    def _links(self, job: Job, task: str) -> Iterator[Concern]:
        """One with a {{name}} in it has no target until the run."""
        targets = [link.target for link in wikilinks(task)]
        found = {each: self._lookup.file(each) for each in targets if each and "{{" not in each}
        missing = [target for target, path in found.items() if not path]
        level: Level = "warns" if job.may_make_notes or set(targets) - set(missing) else "blocks"
        for target in missing:
            text = f"There is no note [[{target}]]."
            yield Concern(level, text, "prompt", target in job.prompt, missing=target)
        if any(found.values()) and self._settings.options.private:
            from vault_runner.host.jobs.check_steps import withheld_from

            for path in filter(None, found.values()):
                if why := withheld_from(self._services, job, path):
                    yield Concern("warns", f"The prompt links to a note that {why}", "prompt")

    def _globs(self, job: Job) -> Iterator[Concern]:
        """A folder that is empty for now, as an inbox often is, is no concern."""
        for glob in job.watched_globs:
            if place := self._missing_place(glob):
                text = f"Nothing in the vault matches `watch` {glob}, so its slots are skipped."
                yield Concern("warns", text + self._lookup.hint(place), "watch", True, False, place)
        event = job.schedule
        if isinstance(event, OnEvent) and event.is_about_notes:
            if place := self._missing_place(event.subject):
                text = f"It waits for notes in {event.subject}, which is not there."
                text += self._lookup.hint(place)
                yield Concern("warns", text, "schedule.path", True, missing=place)
        elif job.for_each is True and not job.watched_globs:
            text = "It works on the notes that start a run, but no notes start it."
            yield Concern("warns", f"{text} Name a folder in `forEach`.", "forEach", True)

    def _missing_place(self, glob: str) -> str | None:
        """The part of a glob before its first wildcard, unless that is in the vault."""
        parts = glob.replace("\\", "/").strip("/ ").removeprefix("./").split("/")
        fixed = "/".join(takewhile(lambda part: not re.search(r"[*?\[{]", part), parts))
        return None if self._lookup.exists(fixed) or self._lookup.exists(f"{fixed}.md") else fixed

    def _work(self, job: Job) -> Iterator[Concern]:
        if job.names_tools or job.watched_addresses or "_note" in job.prompt:
            from vault_runner.host.jobs.check_steps import WorkCheck

            tools = self._tools.get(job.id, [])
            yield from WorkCheck(self._services, self._lookup, job, tools).concerns()


def _embedded_fault(model: str) -> str | None:
    """Why it could be neither loaded nor downloaded."""
    try:
        with suppress(OSError, ValueError, LookupError, TypeError):  # loading says what is damaged
            find_here(model)
    except VaultRunnerError as error:
        return str(error)
    return None


def no_key(endpoint: Endpoint) -> str:
    return f"There is no key for {endpoint}. {key_advice(endpoint)}"
