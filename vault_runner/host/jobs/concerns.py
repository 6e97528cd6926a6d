"""The one judgement of a job: all that can be seen to be wrong with it, without running it.

Its card, the editor's preview, `jobs`, Doctor and Fix all say what this finds. What only some jobs
need is imported late, to keep `jobs` quick.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, has_model, persona_of, speech_model_of, tool_classes
from vault_runner.agent.limits import caps_of
from vault_runner.agent.models.credentials import key_advice
from vault_runner.agent.models.pricing import has_price
from vault_runner.agent.models.providers import Endpoint
from vault_runner.agent.prompt import variables_in
from vault_runner.agent.skills import find_skills, skills_named
from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.host.references import fault_in, followed_by, references_of
from vault_runner.host.runtime import Runtime
from vault_runner.host.save_checks import watched_run_notes
from vault_runner.settings.job_work import ITEM_NAMES, RUN_NAMES
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import misspelt_keys
from vault_runner.settings.schedules import OnEvent
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.links import LinkResolver, wikilinks

Level = Literal["blocks", "warns", "notes"]


class Concern(NamedTuple):
    level: Level
    """It `blocks` if the job cannot run, and `warns` if a run would miss part of its work.
    A job is healthy in spite of one that only `notes` something."""
    text: str
    repairable: bool = False
    """A new prompt, prompt file or `watch` could end it, so Fix is offered."""


class Judge:
    """Judges any number of jobs, and looks at the vault once for all of them. It blocks."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._services = runtime.services
        self._settings = runtime.services.settings
        self._vault = runtime.services.vault
        self._has_key = cache(runtime.services.models.has_key)

    def concerns(self, job: Job) -> list[Concern]:
        """The gravest first."""
        found = [*self._names(job)]
        if job.schedule.calls_model:
            found += [*self._agent(job), *self._task(job), *self._globs(job)]
        found += [Concern("notes", text) for text in misspelt_keys(job, f'Job "{job.name}"')]
        return sorted(dict.fromkeys(found), key=lambda each: get_args(Level).index(each.level))

    @cached_property
    def skills(self) -> dict[str, str]:
        return find_skills(self._vault, self._settings.options)

    def _names(self, job: Job) -> Iterator[Concern]:
        for each in references_of(job):
            if each.key == "agentName" or each.kind == "MCP server":
                continue  # `_agent` has more to say of these
            if fault := fault_in(each, self._settings, self._vault):
                follows = "The job that it follows cannot start it. " * (each.kind == "job")
                is_needed = each.kind in ("job", "project")
                yield Concern("blocks" if is_needed else "warns", follows + fault)
            elif refusal := self._settings.options.withheld(each.kind, each.name):
                yield Concern("blocks" if each.kind == "project" else "warns", refusal)
        followed = self._settings.jobs.get(
            self._settings.ids.get((followed_by(job) or "").casefold(), "")
        )
        if followed and not followed.enabled and followed.id != job.id:
            yield Concern("warns", f'It follows "{followed.name}", which is switched off.')
        for _, text in watched_run_notes(self._settings, job):
            yield Concern("blocks", text)

    def _agent(self, job: Job) -> Iterator[Concern]:
        settings = self._settings
        try:
            if "mcp" in tool_classes(settings.options, agent_of(settings, job.agent_name)):
                yield from self._servers(job)
            if has_model(settings, job):
                yield from self._models(job)
            if any(step.tool == "transcribe_audio" for step in job.steps):
                speech = speech_model_of(settings.options).endpoint
                yield from [Concern("blocks", speech.withheld)] if speech.withheld else []
        except RunFailed as failure:
            yield Concern("blocks", str(failure))

    def _servers(self, job: Job) -> Iterator[Concern]:
        for name in job.mcp_servers or ():
            from vault_runner.plugins.mcp.registry import ServerRegistry

            try:
                ServerRegistry(self._runtime.plugins.api_of("mcp")).usable(name)
            except RunFailed as failure:
                yield Concern("blocks", str(failure))

    def _models(self, job: Job) -> Iterator[Concern]:
        persona = persona_of(self._settings, job.agent_name)
        first, *_ = models = persona.models
        if first.endpoint.withheld:
            yield Concern("blocks", first.endpoint.withheld)
        yield from (Concern("warns", refusal) for refusal in persona.withheld_fallbacks)
        # It does not block: the host may have been started with a variable that is not set here.
        if first.endpoint.needs_key and not self._has_key(first.endpoint):
            yield Concern("warns", no_key(first.endpoint))
        if not first.takes_tools and job.tools != () and not job.form:
            text = f"{first} has no tools: it sees only linked or watched notes, and edits none."
            yield Concern("notes", text)
        has_cap = caps_of(self._settings.options, job.limits, None).dollars
        for ref in models if has_cap or (job.goal and job.goal.max_cost_usd) else ():
            if not has_price(ref, self._services.clock()):
                text = f"No price is known for {ref}, so its cost cap cannot hold"
                yield Concern("notes", f"{text}; the token cap does.")

    def _task(self, job: Job) -> Iterator[Concern]:
        task = job.prompt
        if job.prompt_file:
            from vault_runner.agent.instructions import task_of

            try:
                task = task_of(self._vault, job)
            except VaultRunnerError as error:
                yield Concern("blocks", str(error), repairable=True)
        for name in skills_named(task):
            if path_key(name) not in self.skills:
                yield Concern("warns", f"There is no skill /{name}.", name in job.prompt)
        for link in wikilinks(task):  # one with a {{name}} in it has no target until the run
            if "{{" not in link.target and not self._has_note(link.target):
                text = f"There is no note [[{link.target}]]."
                yield Concern("warns", text, link.target in job.prompt)
        if used := variables_in(task):
            yield from _variables(job, used)

    def _globs(self, job: Job) -> Iterator[Concern]:
        """A folder that is empty for now, as an inbox often is, is no concern."""
        for glob in job.watch:
            if not glob.startswith(("http://", "https://")) and not self._has_place(glob):
                text = f"Nothing in the vault matches `watch` {glob}, so its slots are skipped."
                yield Concern("warns", text, repairable=True)
        event = job.schedule
        if (
            isinstance(event, OnEvent)
            and event.is_about_notes
            and not self._has_place(event.subject)
        ):
            yield Concern("warns", f"It waits for notes in {event.subject}, which is not there.")

    def _has_place(self, glob: str) -> bool:
        """Whether the part of a glob before its first wildcard is in the vault."""
        parts = glob.replace("\\", "/").strip("/ ").removeprefix("./").split("/")
        fixed = "/".join(takewhile(lambda part: not re.search(r"[*?\[{]", part), parts))
        return self._exists(fixed) or self._exists(f"{fixed}.md")

    def _has_note(self, target: str) -> bool:
        """The whole vault is listed only if the note is not where it was last found."""
        found = self._runtime.linked_paths
        if self._exists(found.get(target) or f"{target}.md"):
            return True
        found[target] = self._resolver.resolve(target, "")
        return bool(found[target])

    def _exists(self, path: str) -> bool:
        with suppress(Invalid, OSError):
            return (self._vault.root / self._vault.locate(path)).exists()
        return False

    @cached_property
    def _resolver(self) -> LinkResolver:
        return LinkResolver(entry.path for entry in self._vault.walk())


def no_key(endpoint: Endpoint) -> str:
    return f"There is no key for {endpoint}. {key_advice(endpoint)}"


def _variables(job: Job, used: list[str]) -> Iterator[Concern]:
    names = [*RUN_NAMES, *sorted(ITEM_NAMES if job.for_each is not None else ())]
    names += [step.name for step in job.steps if step.name]
    for name in used:
        if name not in names:
            text = f"{{{{{name}}}}} is left as it is. These are filled in: {', '.join(names)}."
            yield Concern("notes", text)
