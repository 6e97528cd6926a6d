"""The part of a job's check that needs the tools: `steps`, `forEach`, `then`, `output`, `tools`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_of, tool_classes
from vault_runner.errors import Invalid, VaultRunnerError, way_out
from vault_runner.host.jobs.check_vault import Concern, Level, VaultLookup
from vault_runner.host.plugin_list import is_enabled
from vault_runner.host.references import calendar_names, fixed_address
from vault_runner.host.runtime import Runtime
from vault_runner.plugins.mcp.names import key_of, servers_named_in
from vault_runner.plugins.web.fetch import allowed_url
from vault_runner.plugins.web.hosts import WebSettings
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.execute.attempt import OWN_TOOLS
from vault_runner.runs.execute.job_names import faults_in
from vault_runner.runs.execute.run_tools import RUN_TOOL_NAMES, finish
from vault_runner.runs.execute.variables import PERIODIC_NOTES, names_of
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services
from vault_runner.runs.visibility import visibility_of
from vault_runner.settings.job_work import JobStep, roots_in
from vault_runner.settings.jobs import Job
from vault_runner.tools.base import Tool
from vault_runner.tools.read.shared import day_of, instant_of
from vault_runner.vault.paths import is_inside
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.periodic.periods import Period
from vault_runner.vault.syntax.links import LinkResolver, wikilinks
from vault_runner.vault.templates.locations import templates_in

_OWN = {tool.name: tool for tool in (*OWN_TOOLS, finish)}
_DAYS = ("date", "due_from", "due_by", "happens_by", "due", "scheduled", "start")
_INSTANTS = ("changed_since", "changed_before", "since", "until")
_MAKE_NOTES = ("create_note", "create_periodic_note", "move_note")
_DAILY = ("daily_note", "roll_over_tasks", "create_periodic_note")


async def known_tools(runtime: Runtime, job: Job | None) -> list[Tool]:
    """The tools that the job's steps could call, but for those of MCP servers: none is started."""
    run = _unstarted_run(runtime.services, job)
    await runtime.start()
    with suppress(RunFailed):  # such as a project that is gone, which is a concern of its own
        return [*OWN_TOOLS, *await runtime.plugins.tools_for(run), finish]
    return [*_OWN.values()]


async def tools_named_by(runtime: Runtime, job: Job) -> list[Tool]:
    """The plugins are loaded only for a job that names a tool which is not built in."""
    named = {*(step.tool for step in (*job.steps, *job.then)), *(job.tools or ())}
    return [] if named <= {*_OWN, *RUN_TOOL_NAMES} else await known_tools(runtime, job)


def withheld_from(services: Services, job: Job, path: str) -> str | None:
    """Why the job's runs may not read this file, as the end of a sentence about it."""
    visibility = visibility_of(services, RunRequest.of(services.settings, job))
    labels = visibility.privacy.labels(path)
    return None if visibility.allows(labels) else visibility.why_not(labels)


def _unstarted_run(services: Services, job: Job | None) -> ActiveRun:
    request = RunRequest.of(services.settings, job, purpose="dry_run")
    return ActiveRun(services, request, classes=frozenset(("vault", "web", "job")))


class WorkCheck:
    """Of one job. What an argument with `{{…}}` in it will hold is not known before the run."""

    def __init__(
        self, services: Services, lookup: VaultLookup, job: Job, tools: Sequence[Tool]
    ) -> None:
        self._services, self._lookup, self._job = services, lookup, job
        self._options, self._vault = services.settings.options, services.vault
        self._tools = {tool.name: tool for tool in tools} | _OWN
        self._run = _unstarted_run(services, job)
        self._may_have_made_notes = False

    def concerns(self) -> Iterator[Concern]:
        job = self._job
        for key, text in faults_in(job, names_of(self._run)):
            where = "In `then`, " if key.startswith("then") else ""
            subject = "" if text.startswith("step") else f"In `{key}`, "
            yield _wrong(key, _sentence(f"{where}{subject}{text}"))
        for name in PERIODIC_NOTES.keys() & roots_in(job.saved()):
            yield from self._period("", "blocks", PERIODIC_NOTES[name])
        for place, step in enumerate(job.steps):
            yield from self._step(f"steps.{place}", f"Step {place + 1}", step)
        if job.for_each is not None and not isinstance(job.for_each, str):
            given = job.for_each if isinstance(job.for_each, dict) else {}
            yield from self._step(
                "forEach", "`forEach`", JobStep(tool="list_notes", arguments=given)
            )
        for place, step in enumerate(job.then):
            yield from self._step(f"then.{place}", f"In `then`, step {place + 1}", step)
        if job.output:
            yield from self._output(job.output.note)
        for name in job.tools or ():
            if fault := self._unknown(name, [*self._tools, *RUN_TOOL_NAMES]):
                yield _wrong("tools", f"`tools` {fault}")
            elif name in self._tools:
                yield from self._switched_off(self._tools[name].tool_class, "warns", "tools")
        for address in job.watched_addresses:
            yield from self._switched_off("web", "blocks", "watch")
            yield from self._address(address, "blocks", "watch")

    def _step(self, key: str, subject: str, step: JobStep) -> Iterator[Concern]:
        level: Level = "warns" if step.only_if else "blocks"
        if fault := self._unknown(step.tool, [*self._tools]):
            yield _wrong(key, f"{subject} {fault}")
            return
        tool = self._tools.get(step.tool)  # an MCP server checks its own arguments
        yield from self._switched_off(tool.tool_class if tool else "mcp", level, key)
        if tool is None:
            return
        if tool.risk == "write" and self._job.changes == "none":
            yield _wrong(
                key, f"{subject} calls {tool.name}, which edits notes, but `changes` is none."
            )
        if fault := _argument_fault(tool, step.arguments):
            yield _wrong(key, f"{subject} {fault}")
            return
        given = {
            name: value.strip()
            for name, value in step.arguments.items()
            if isinstance(value, str) and value.strip() and "{{" not in value
        }
        found: list[Concern] = []
        if tool.name in _OWN or tool.name == "read_calendar":
            found += [*self._dates(given), *self._places(tool.name, given, level)]
        if tool.name in _DAILY and "{{" not in str(period := step.arguments.get("period", "day")):
            found += self._period(key, level, period)
        if tool.name == "read_calendar":
            found += self._calendar(step, level)
        if tool.tool_class == "web":
            found += self._address(step.arguments.get("url"), level, key)
        self._may_have_made_notes |= tool.name in _MAKE_NOTES
        for each in found:
            yield each._replace(key=key, text=f"{subject}: {each.text}")

    def _unknown(self, name: str, known: Sequence[str]) -> str | None:
        saved = {key_of(str(each.get("name"))) for each in self._options.mcp_servers}
        if name in known or any(server.lower() in saved for server in servers_named_in(name)):
            return None
        close = get_close_matches(name, known, n=1)
        return f'names "{name}", which is not a tool' + (f' (try "{close[0]}").' if close else ".")

    def _switched_off(self, tool_class: str, level: Level, key: str) -> Iterator[Concern]:
        try:
            agent = agent_of(self._services.settings, self._job.agent_name)
        except RunFailed:
            return  # the agent's own concern says why
        needs = f"It needs the {tool_class.replace('mcp', 'MCP')} tools"
        if tool_class in tool_classes(self._options, agent):
            return
        if getattr(self._options.tools, tool_class):
            way = way_out("Allow them", f'agents edit "{agent.name}"', "agents", agent.name)
            text = f'{needs}, which agent "{agent.name}" may not use. {way["words"]}.'
            yield Concern(level, text, key, way_out=way)
        else:
            text = f"{needs}, which are switched off. Switch on `tools.{tool_class}`."
            yield Concern(level, text, key)

    def _dates(self, given: dict[str, str]) -> Iterator[Concern]:
        for name in given.keys() & {*_DAYS, *_INSTANTS}:
            try:
                if given[name].lower() != "none" or name not in ("due", "scheduled", "start"):
                    (day_of if name in _DAYS else instant_of)(given[name], self._run.context)
            except Invalid as error:
                yield _wrong("", str(error))

    def _places(self, tool: str, given: dict[str, str], level: Level) -> Iterator[Concern]:
        for name in ("folder", "path", "to"):
            if not (text := given.get(name)):
                continue
            text = next((link.target for link in wikilinks(text)), text).lstrip("/")
            try:
                located = self._vault.locate(text)
            except Invalid as error:
                yield _wrong("", str(error))
                continue
            is_new = name == "to" or tool == "create_note" or self._may_have_made_notes
            if name == "folder" and located:
                yield from () if is_new else self._folder(text, located, level)
            elif name == "path" and not is_new:
                yield from self._file(text, level)
        if template := given.get("template"):
            name = template.removeprefix("[[").removesuffix("]]")
            spellings = (name, f"{name} Template")
            if not (
                self._lookup.file(name) or any(self._templates.resolve(n, "") for n in spellings)
            ):
                yield Concern(level, f'There is no template "{name}".', "", True, missing=name)

    def _folder(self, folder: str, located: str, level: Level) -> Iterator[Concern]:
        scope = self._run.staging.rules.scope
        if not self._lookup.exists(located):
            text = f'There is no folder "{folder}".{self._lookup.hint(folder)}'
            yield Concern(level, text, "", True, missing=folder.strip("/") + "/")
        elif scope and not (
            is_inside(located, scope) or any(is_inside(s, [located]) for s in scope)
        ):
            yield Concern(level, f'"{folder}" is outside the job\'s `projects`.', "", True)
        elif self._options.private and (why := self._withheld(f"{located}/-.md")):
            yield Concern("warns", f'It finds nothing in "{folder}", which {why}')

    def _file(self, name: str, level: Level) -> Iterator[Concern]:
        if not (path := self._lookup.file(name)):
            yield Concern(level, f'There is no note "{name}".', "", True, missing=name)
        elif "/" in name and not self._run.staging.rules.in_scope(path):
            yield Concern(level, f'"{name}" is outside the job\'s `projects`.', "", True)
        elif self._options.private and (why := self._withheld(path)):
            yield Concern(level, f'"{name}" {why}')

    def _withheld(self, path: str) -> str | None:
        return withheld_from(self._services, self._job, path)

    @cached_property
    def _templates(self) -> LinkResolver:
        return LinkResolver(templates_in(self._vault))

    def _period(self, key: str, level: Level, period: Period) -> Iterator[Concern]:
        try:
            PeriodicNotes(self._vault, period)
        except VaultRunnerError as error:
            yield Concern(level, str(error), key)

    def _calendar(self, step: JobStep, level: Level) -> Iterator[Concern]:
        saved = {name.casefold(): name for name in calendar_names(self._options)}
        asked = str(step.arguments.get("calendar") or "").strip()
        for name in saved.values():
            if asked.casefold() in ("", name.casefold()) and (
                refusal := self._options.withheld("calendar", name)
            ):
                yield Concern("warns", refusal)
        way = way_out("Add one", "calendars add", "calendars")
        if asked and "{{" not in asked and asked.casefold() not in saved:
            file = asked.strip("![]")
            if not self._lookup.file(file if file.lower().endswith(".ics") else f"{file}.ics"):
                yield Concern(
                    level, f'There is no calendar "{asked}". {way["words"]}.', way_out=way
                )
        elif not (asked or saved or any(p.lower().endswith(".ics") for p in self._lookup.paths)):
            level = "notes" if self._job.steps[1:] else "warns"
            yield Concern(level, f"No calendar is connected. {way['words']}.", way_out=way)

    def _address(self, address: Any, level: Level, key: str) -> Iterator[Concern]:
        if not is_enabled(self._options, "web"):
            way = way_out("Switch it on", "plugins", "plugins")
            yield Concern(level, f"The web plugin is off. {way['words']}.", key, way_out=way)
        elif fixed := fixed_address(address):
            try:
                allowed_url(fixed, WebSettings.of(self._options))
            except VaultRunnerError as error:
                yield Concern.of(level, error, key)

    def _output(self, note: str) -> Iterator[Concern]:
        yield from self._switched_off("vault", "blocks", "output")
        try:
            if "{{" not in note:
                self._run.staging.locate_note(note)
        except VaultRunnerError as error:
            if self._run.staging.rules.scope and self._lookup.file(note):
                return  # a bare name, which is looked for in the job's folders
            yield Concern("blocks", f"`output`: {error}", "output.note", True)


def _wrong(key: str, text: str) -> Concern:
    return Concern("blocks", text, key, repairable=True, refuses=True)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + "." * (not text.endswith("?"))


def _argument_fault(tool: Tool, arguments: dict[str, Any]) -> str | None:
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
            takes = ", ".join(known) or "nothing"
            return f"has wrong arguments: {said} ({tool.name} takes {takes})."
    return None
