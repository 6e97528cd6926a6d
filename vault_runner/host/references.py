"""Every place in the settings that names a job, agent, provider, channel, server or project.

Checks on saving, a job's warnings and refusals to delete all read this one list.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from vault_runner.agent.models.providers import endpoint_of
from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.settings.agents import Agent, ModelChoice
from vault_runner.settings.jobs import Job
from vault_runner.settings.options import Options
from vault_runner.settings.schedules import OnEvent
from vault_runner.settings.settings import Settings
from vault_runner.vault.vault import Vault

Kind = Literal["job", "agent", "provider", "channel", "MCP server", "project"]
_MOST_NAMED = 12


class Reference(NamedTuple):
    holder: Job | Agent | None
    """None for the top level of the settings."""
    key: str
    kind: Kind
    name: str

    @property
    def holder_text(self) -> str:
        if self.holder is None:
            return f"the setting `{self.key}`"
        return f'{type(self.holder).__name__.lower()} "{self.holder.name}"'


def references(settings: Settings) -> Iterator[Reference]:
    options = settings.options
    yield from _models(None, "activeProvider", options.active_provider, options.fallbacks)
    if options.transcription:
        yield Reference(
            None, "transcription.providerId", "provider", options.transcription.provider_id
        )
    default = _notifications(options).get("default")
    for name in default if isinstance(default, list) else ():
        yield Reference(None, "plugins.notifications.default", "channel", str(name))
    for agent in settings.agents.values():
        if isinstance(agent, Agent):
            yield from _models(agent, "providerId", agent.provider_id, agent.fallbacks or ())
    for job in settings.jobs.values():
        yield from references_of(job)


def references_of(job: Job) -> Iterator[Reference]:
    named: list[tuple[str, Kind, Iterable[str | None]]] = [
        ("schedule.job", "job", [followed_by(job)]),
        ("agentName", "agent", [job.agent_name]),
        ("agents", "agent", job.agents),
        ("notify.channels", "channel", job.notify.channels),
        ("mcpServers", "MCP server", job.mcp_servers or ()),
        ("projects", "project", job.projects),
    ]
    return (Reference(job, key, kind, name) for key, kind, names in named for name in names if name)


def followed_by(job: Job) -> str | None:
    """The id or name of the job that this one runs after."""
    schedule = job.schedule
    return schedule.job if isinstance(schedule, OnEvent) and schedule.on == "run_finished" else None


def users_of(settings: Settings, kind: Kind, name: str) -> list[Reference]:
    key = _key(settings, kind, name)
    of_kind = (each for each in references(settings) if each.kind == kind)
    return [each for each in of_kind if _key(settings, kind, each.name) == key]


def jobs_using(settings: Settings, kind: Kind, name: str) -> list[Job]:
    holders = (each.holder for each in users_of(settings, kind, name))
    return list({job.id: job for job in holders if isinstance(job, Job)}.values())


def calendar_names(options: Options) -> list[str]:
    saved = options.plugins.get("calendars", {}).get("calendars")
    return list(saved) if isinstance(saved, dict) else []


def fixed_address(address: object) -> str:
    """As much of a step's address as is known before the run, if that includes its host."""
    fixed, is_filled, _ = str(address or "").partition("{{")
    return "" if is_filled and fixed.count("/") < 3 else fixed


def refuse_if_used(settings: Settings, kind: Kind, name: str) -> None:
    """Call this before a delete. The refusal lists all that would be left naming nothing."""
    if users := dict.fromkeys(each.holder_text for each in users_of(settings, kind, name)):
        subject = f'{kind[0].upper()}{kind[1:]} "{name}"'
        raise Refused(f"{subject} is used by {', '.join(users)}. Take it out there first.")


def fault_in(reference: Reference, settings: Settings, vault: Vault) -> str | None:
    """A sentence that says why the reference leads nowhere, or None if it holds."""
    holder, _, kind, name = reference
    if kind == "provider":
        try:
            endpoint_of(settings.options, name)
        except NotFound as error:
            return str(error)
        return None
    if kind == "job" and isinstance(holder, Job) and _key(settings, kind, name) == holder.id:
        return "A job cannot run after itself. Choose another job."
    known = _names(settings, kind)
    if _key(settings, kind, name) in (_key(settings, kind, each) for each in known):
        return None
    if kind == "project":
        with suppress(Invalid):
            if (vault.root / vault.locate(name.strip("/"))).exists():
                return None
        return f'The project "{name}" is neither in the vault nor registered under `projects`.'
    way_out = f"Choose one of: {', '.join(known)}." if 0 < len(known) <= _MOST_NAMED else ""
    return f'There is no {kind} "{name}". {way_out or "Add it first, or take it out here."}'


def _models(
    holder: Agent | None, key: str, provider: str | None, fallbacks: Iterable[ModelChoice]
) -> Iterator[Reference]:
    if provider:
        yield Reference(holder, key, "provider", provider)
    for choice in fallbacks:
        yield Reference(holder, "fallbacks", "provider", choice.provider_id)


def _notifications(options: Options) -> dict[str, Any]:
    return options.plugins.get("notifications", {})


def _names(settings: Settings, kind: Kind) -> list[str]:
    options = settings.options
    match kind:
        case "job":
            return list(settings.entries)
        case "agent":
            return [agent.name for agent in settings.agents.values()]
        case "channel":
            channels = _notifications(options).get("channels")
            return list(channels) if isinstance(channels, dict) else []
        case "MCP server":
            return [str(server.get("name")) for server in options.mcp_servers]
    return list(options.projects)


def _key(settings: Settings, kind: Kind, name: str) -> str:
    """What all spellings of one thing's name have in common."""
    match kind:
        case "job":
            return name if name in settings.entries else settings.ids.get(name.casefold(), name)
        case "agent":
            return name.strip().casefold()
        case "MCP server":
            from vault_runner.plugins.mcp.names import key_of  # few vaults need that plugin

            return key_of(name)
    return name


def refuse_if_taken(name: str, taken: Iterable[str], key: str = "name") -> None:
    """Call this before an add."""
    if name.casefold() in map(str.casefold, taken):
        raise Invalid(f'That name is taken: there is a "{name}" already.', {key: "is taken"})
