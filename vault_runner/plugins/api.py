"""All that a plugin is written against."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, NotRequired, Protocol, TypeVar, get_args

from typing_extensions import TypedDict

from vault_runner.errors import Invalid
from vault_runner.runs.json_views import RunResult
from vault_runner.runs.ledger.values import ValueKey
from vault_runner.runs.services import Event, EventKind, Services
from vault_runner.runs.value_keys import PLUGIN_PROBLEMS
from vault_runner.settings.edits import change_options
from vault_runner.settings.settings import Settings
from vault_runner.tools.base import Risk, RunHandle, Tool, ToolClass
from vault_runner.vault.privacy.rule import PRIVATE, Privacy

if TYPE_CHECKING:
    from vault_runner.plugins.connections import ConnectionKind

Listener = Callable[[Event], Awaitable[None] | None]
ToolSource = Callable[[RunHandle], Awaitable[list[Tool]]]
FeedReader = Callable[[str, RunHandle], Awaitable[str | None]]
T = TypeVar("T")


class SearchHit(TypedDict):
    path: str
    line: int
    excerpt: str
    page: NotRequired[int]
    """Only in a PDF, where `line` is the page too."""


class HostApi(Protocol):
    """What plugins and scripts can ask of the host. Its four groups take and return JSON."""

    @property
    def jobs(self) -> Any: ...

    @property
    def runs(self) -> Any: ...

    @property
    def approvals(self) -> Any: ...

    @property
    def talk(self) -> Any: ...

    async def chat(self, prompt: str) -> str:
        """The default assistant's answer. It leaves no note. Raises RunFailed."""

    async def run_agent(self, name: str, task: str) -> RunResult:
        """Run a named agent to its end. If the gate refuses, the result is an error."""

    async def run_job(self, job: str, dry_run: bool = False) -> RunResult: ...

    async def search_notes(self, query: str, limit: int = 20) -> list[SearchHit]: ...

    async def read_note(self, path: str) -> str: ...

    async def list_notes(self, folder: str = "") -> list[str]: ...

    async def get_memory(self) -> list[str]: ...

    async def signal(self, name: str, payload: Any = None) -> list[str]:
        """Returns the ids of the jobs that will run for it."""


@dataclass
class Registered:
    """What one plugin has added. Dropping this removes all of it."""

    tools: list[Tool] = field(default_factory=list)
    tool_sources: list[ToolSource] = field(default_factory=list)
    feed_readers: list[FeedReader] = field(default_factory=list)
    listeners: list[tuple[EventKind, Listener]] = field(default_factory=list)
    while_serving: list[Callable[[], Awaitable[None]]] = field(default_factory=list)


class PluginHost(Protocol):
    """The host's side of a `PluginApi`."""

    services: Services
    say: Callable[[str], None]

    async def refresh(self) -> Settings: ...

    async def start(self) -> Settings: ...

    def is_enabled(self, plugin: str) -> bool: ...


class PluginApi:
    def __init__(self, id: str, runtime: PluginHost, host: HostApi, registered: Registered) -> None:
        self.id = id
        self.host = host
        self.vault = runtime.services.vault
        self.store = runtime.services.store
        """For `ConnectionKind`. A plugin uses `change_settings`."""
        self._runtime = runtime
        self._services = runtime.services
        self._registered = registered

    @property
    def is_enabled(self) -> bool:
        """Its connections can be set up while it is switched off."""
        return self._runtime.is_enabled(self.id)

    async def refresh(self, start: bool = False) -> None:
        """Take up any change to data.json. With `start`, also load the plugins."""
        await (self._runtime.start() if start else self._runtime.refresh())

    async def change_settings(self, patch: dict[str, Any]) -> None:
        """Merge `patch` into data.json, as the user's own change. Null removes a key."""
        await asyncio.to_thread(change_options, self.store, patch)
        await self.refresh()

    @property
    def settings(self) -> Mapping[str, Any]:
        """The plugin's own, from `plugins.<id>`. When they change it is loaded afresh."""
        return deepcopy(self.vault_settings.options.plugins.get(self.id, {}))

    @property
    def vault_settings(self) -> Settings:
        """All of data.json as it is now, to read."""
        return self._services.settings

    def say(self, line: str) -> None:
        """Show a line to whoever is watching the host's terminal."""
        self._runtime.say(line)

    def now(self) -> datetime:
        return self._services.clock()

    def add_tool(self, tool: Tool) -> None:
        self._registered.tools.append(checked(tool))

    def add_tool_source(self, source: ToolSource) -> None:
        """Asked for tools before each run's first model call. RunFailed from it fails the run."""
        self._registered.tool_sources.append(source)

    def add_feed_reader(self, reader: FeedReader) -> None:
        """Asked what is new at each web address in a job's `watch`. None is nothing."""
        self._registered.feed_readers.append(reader)

    def on(self, kind: EventKind, listener: Listener) -> None:
        """A listener that is not `async` runs in a thread. No run waits for one."""
        _one_of(kind, EventKind, "An event")
        self._registered.listeners.append((kind, listener))

    def while_serving(self, work: Callable[[], Awaitable[None]]) -> None:
        """It is begun when the host serves, again if it fails, and cancelled at the end."""
        self._registered.while_serving.append(work)

    async def may_send(self, run_id: str, paths: Iterable[str] = (), diffs: bool = False) -> bool:
        """Whether a run's texts, and the names of these notes, may leave this machine.

        With `diffs`, whether the lines that it changed in them may too.
        """

        def may_send() -> bool:
            runs = self._services.ledger.runs
            privacy = Privacy(self.vault, self.vault_settings.options.private)
            if not runs.exists(run_id):  # it is no longer known what it read
                return not privacy.is_in_use
            outcome = runs.get(run_id).outcome
            labels = set(outcome.diffs_quote).union(*map(privacy.labels, paths))
            return not (outcome.stays_here or PRIVATE in labels or (diffs and labels))

        return await asyncio.to_thread(may_send)

    def recall(self, key: str) -> Any:
        return self._services.ledger.values.get(self._key_of(key))

    async def write(self, work: Callable[..., T], *arguments: Any, durable: bool = False) -> T:
        """Call `update`, `log` or `report`, or a function that does, without holding up the host.

        Those three wait while another process writes, so `async` code calls them through this.
        With `durable`, it returns only once the change would outlast a power cut.
        """
        return await self._services.ledger.write(work, *arguments, durable=durable, is_long=True)

    def update(self, key: str, change: Callable[[Any], Any]) -> Any:
        """Replace a JSON value kept on this machine, as one step across processes.

        `change` gets the old value or None. Returns the new one.
        """
        with self._services.ledger.transaction():
            value = change(self.recall(key))
            self._services.ledger.values.set_if_new(self._key_of(key), value)
        return value

    def log(self, run_id: str, message: str) -> None:
        """Add a line to a run's log."""
        self._services.ledger.events.step(run_id, self.id, message)

    def report(self, job_id: str, problem: str | None) -> None:
        """Show a problem on a job's card and in `doctor`, until None clears it."""
        values = self._services.ledger.values
        with self._services.ledger.transaction():
            others = dict(values.get(PLUGIN_PROBLEMS.of(job_id)) or {})
            others.pop(self.id, None)
            reported = others | ({self.id: problem} if problem else {})
            values.set_if_new(PLUGIN_PROBLEMS.of(job_id), reported or None)

    def _key_of(self, key: str) -> ValueKey[Any]:
        return ValueKey(f"plugin:{self.id}", key)


def checked(tool: Tool) -> Tool:
    """A name that providers refuse would fail every run, and a misspelt risk skip its approval."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name):
        raise Invalid(f'A tool\'s name is up to 64 letters, digits, _ and -, not "{tool.name}".')
    _one_of(tool.tool_class, ToolClass, f"The class of {tool.name}")
    _one_of(tool.risk, Risk, f"The risk of {tool.name}")
    return tool


def _one_of(value: str, choices: object, subject: str) -> None:
    if value not in get_args(choices):
        raise Invalid(f'{subject} is one of {", ".join(get_args(choices))}, not "{value}".')


class Plugin:
    """Subclass this, and name the class under the `vault_runner.plugins` entry point.

    The entry point's name is the plugin's id.
    """

    connections: ClassVar[tuple[type["ConnectionKind[Any]"], ...]] = ()
    """The kinds of connection that it declares."""
    call_seconds: ClassVar[float] = 120
    """How long one of its tools or listeners may take."""

    async def load(self, api: PluginApi) -> None:
        raise NotImplementedError

    async def unload(self) -> None:
        """Release what `load` took. The host removes all that was registered."""

    async def check(self) -> list[str]:
        """What is wrong with the plugin's set-up, for `doctor`."""
        return []
