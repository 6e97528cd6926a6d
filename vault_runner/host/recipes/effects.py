"""What a job would read, write and contact, in words, for a user who did not write it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from typing_extensions import TypedDict

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.gate import agent_setup, has_model
from vault_runner.errors import masked
from vault_runner.host.jobs.check_steps import known_tools
from vault_runner.host.recipes.recipe import texts_in
from vault_runner.host.runtime import Runtime
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job
from vault_runner.settings.schedules import OnEvent
from vault_runner.settings.settings import Settings
from vault_runner.vault.syntax.links import wikilinks

_READS = {
    "list_notes": "The names and properties of notes",
    "list_tasks": "Tasks",
    "list_changes": "What changed",
    "list_links": "Links",
    "search_notes": "The notes that a search finds",
    "read_calendar": "Your calendars",
}
_PLACES = {"{{note}}": "each note", "{{daily_note}}": "today's daily note"}


class Effects(TypedDict):
    reads: list[str]
    writes: list[str]
    contacts: list[str]


async def effects_of(runtime: Runtime, job: Job) -> Effects:
    settings, tools = runtime.services.settings, await known_tools(runtime, job)
    known, steps = {tool.name: tool for tool in tools}, (*job.steps, *job.then)
    is_loose = has_model(settings, job) and not job.form and job.tools != ()
    offered = ", ".join(job.tools or ()) or "any of its tools"
    reads, writes = [*_own_reads(job)], [*_own_writes(job)]
    contacts = [*map(masked, job.watched_addresses), *_services(settings, job)]
    for step in steps:
        tool = known.get(step.tool)
        if "url" in step.arguments:
            url = str(step.arguments["url"])
            contacts.append(url if "{{" in url else masked(url))  # a mask would hide what is sent
        elif tool is None or tool.risk not in ("read", "write"):
            contacts += [f"Whatever the tool {step.tool} reaches"] * ("notif" not in step.tool)
        elif tool.risk == "write":
            writes.append(_called(step))
        elif step.tool != "finish":
            reads.append(_called(step))
    if is_loose:
        scope = ", ".join(job.projects) or "the vault"
        reads.append(f"Whatever the model asks for in {scope}, with {offered}")
        writes += [f"Whatever the model edits in {scope}"] * (job.changes != "none")
        options = settings.options
        contacts += ["The web hosts that you allow, as the model asks"] * options.tools.web
        contacts += ["Your MCP servers, as the model asks"] * bool(options.mcp_servers)
    if writes and job.changes == "review":
        writes = [f"{each}, once you approve" for each in writes]
    return Effects(reads=_once(reads), writes=_once(writes), contacts=_once(contacts))


def _own_reads(job: Job) -> Iterator[str]:
    if isinstance(job.schedule, OnEvent) and job.schedule.is_about_notes:
        yield f"The files that match {job.schedule.subject}"
    yield from (f"The files that match {glob}" for glob in job.watched_globs)
    if isinstance(job.for_each, dict):
        yield f"The notes that match: {', '.join(texts_in(job.for_each)) or 'all'}"
    if job.form and (job.form.folder or job.form.properties):
        yield "Your other notes, to learn from"
    if job.prompt_file:
        yield f"Its task, in {'loop.md' if job.prompt_file is True else job.prompt_file}"
    yield from (f"The note {link.target}" for link in wikilinks(job.prompt))
    yield from (f"The project {name}" for name in job.projects)


def _own_writes(job: Job) -> Iterator[str]:
    if output := job.output:
        heading = f', under "{output.heading}"' if output.heading else ""
        yield f"Its result in {_PLACES.get(output.note, output.note)}{heading}"
    if job.output_folder:
        yield f"Its run notes in {job.output_folder}"
    if form := job.form:
        yield from ["Each note's folder"] * bool(form.folder)
        yield from (f"Each note's {name}" for name in form.properties)
        yield from [f'Tasks in each note, under "{form.tasks}"'] * bool(form.tasks)


def _services(settings: Settings, job: Job) -> Iterator[str]:
    if has_model(settings, job):
        models = "A model"
        with suppress(RunFailed):
            models = " or ".join(map(str, agent_setup(settings, job.agent_name).models))
        yield f"{models}, which is sent what the job reads"
    if any(step.tool == "transcribe_audio" for step in job.steps):
        yield "Your speech model, which is sent the recordings"
    default = settings.options.plugins.get("notifications", {}).get("default")
    for name in job.notify.channels or (default if isinstance(default, list) else ()):
        yield f'The channel "{name}"'
    yield from (f'The agent "{name}"' for name in job.agents)
    yield from (f'The MCP server "{name}"' for name in job.mcp_servers or ())


def _called(step: JobStep) -> str:
    places = (step.arguments.get(key) for key in ("folder", "path", "to"))
    named = " to ".join(_PLACES.get(str(place), str(place)) for place in places if place)
    if step.tool in _READS:
        return _READS[step.tool] + f" in {named}" * bool(named)
    return step.tool.replace("_", " ").capitalize() + f": {named}" * bool(named)


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
