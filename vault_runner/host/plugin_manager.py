"""Loading and unloading plugins, and keeping the host going whatever they do."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.host.plugin_list import BUILT_IN, InstalledPlugins, is_enabled
from vault_runner.plugins import Event, Plugin, PluginApi, RunFailed, RunHandle, Tool, ToolContext
from vault_runner.plugins.api import Listener, Registered, ToolSource, checked
from vault_runner.plugins.threads import daemon_threads, install_executor
from vault_runner.rows.rows import Rows
from vault_runner.settings.options import Options
from vault_runner.tools.base import as_rows

_SECONDS_TO_STOP = 2
_log = logging.getLogger(__name__)
_IN_SERVING_WORK = ContextVar("in_serving_work", default=False)
T = TypeVar("T")


@dataclass
class _Loaded:
    plugin: Plugin
    registered: Registered
    tasks: list[asyncio.Task[None]] = field(default_factory=list)
    """Its work while the host serves."""


class Plugins:
    load_seconds = 20.0
    restart_seconds = 30.0

    def __init__(self, make_api: Callable[[str, Registered], PluginApi]) -> None:
        self.installed = InstalledPlugins()
        self._make_api = make_api
        self._loaded: dict[str, _Loaded] = {}
        self._wanted: dict[str, dict[str, Any]] = {}
        self._changing = asyncio.Lock()
        self._changer: asyncio.Task[Any] | None = None
        self._has_executor = False
        self._is_serving = False
        self.are_loaded = False
        self.background_tasks: set[asyncio.Task[None]] = set()
        self.problems: dict[str, str] = {}
        self.depth: ContextVar[int] = ContextVar("depth", default=0)
        """Inside a listener or a tool, the length of the chain that a signal would continue."""

    def api_of(self, id: str) -> PluginApi:
        """A plugin's API, for operations on what it keeps, whether it is loaded or not."""
        return self._make_api(id, Registered())

    async def sync_with(self, options: Options | None) -> None:
        """Load and unload plugins to match the settings. With None, unload them all."""
        if self._changer is asyncio.current_task():
            return  # a plugin is calling the host from its `load`
        if _IN_SERVING_WORK.get():  # that work may have to be cancelled for it
            Context().run(self.spawn, self.sync_with(options))
            return
        own: dict[str, dict[str, Any]] = (
            {id: {} for id in BUILT_IN} | options.plugins if options else {}
        )
        wanted = {id: each for id, each in own.items() if options and is_enabled(options, id)}
        if wanted and not self._has_executor:
            self._has_executor = True
            install_executor()
        async with self._changing:
            self._changer = asyncio.current_task()
            try:
                for id in [id for id in self._wanted if self._wanted[id] != wanted.get(id)]:
                    await self._unload(id)
                for id in [id for id in wanted if id not in self._wanted]:
                    await self._load(id)
                    self._wanted[id] = wanted[id]  # a load that was cancelled is tried again
                self.are_loaded = options is not None
            finally:
                self._changer = None

    async def set_serving(self, is_serving: bool) -> None:
        """Begin or end what plugins do while the host serves."""
        self._is_serving = is_serving
        for id, loaded in list(self._loaded.items()):
            await self._match_serving(id, loaded)

    async def check(self) -> list[str]:
        found = []
        for id, loaded in list(self._loaded.items()):
            found += await self._guarded(id, "its check", loaded.plugin.check) or []
            for kind in loaded.plugin.connections:
                look = partial(asyncio.to_thread, kind(self.api_of(id)).problems)
                found += await self._guarded(id, f"checking its {kind.id}", look) or []
        return [*self.problems.values(), *found]

    async def tools_for(self, run: RunHandle) -> list[Tool]:
        async def ask(source: ToolSource) -> list[Tool]:
            with self._serving(run):
                return [checked(tool) for tool in await source(run)]

        tools = []
        for id, loaded in list(self._loaded.items()):
            own = list(loaded.registered.tools)
            for source in loaded.registered.tool_sources:
                found = await self._guarded(
                    id, "listing its tools", partial(ask, source), RunFailed
                )
                if found is None:
                    run.remark(f'The run went without tools that plugin "{id}" failed to list.')
                own += found or []
            tools += [replace(tool, call=partial(self._call, id, tool)) for tool in own]
        return tools

    async def news(self, address: str, run: RunHandle) -> str | None:
        for loaded in self._loaded.values():
            for reader in loaded.registered.feed_readers:
                with self._serving(run):
                    return await _contained(partial(reader, address, run), None)
        raise RunFailed(f"Nothing can watch {address}.", "Switch on the `web` plugin.")

    def emit(self, event: Event) -> None:
        for id, loaded in self._loaded.items():
            for kind, listener in loaded.registered.listeners:
                if kind == event.kind:
                    self.spawn(self._tell(id, listener, event))

    def spawn(self, work: Awaitable[None]) -> None:
        """Start background work, which a command waits for before it exits."""
        task = asyncio.ensure_future(work)
        self.background_tasks.add(task)
        task.add_done_callback(self.background_tasks.discard)

    async def _call(
        self, id: str, tool: Tool, arguments: dict[str, Any], context: ToolContext
    ) -> Rows:
        if id not in self._loaded:
            raise Refused(f'Plugin "{id}" has been switched off, and {tool.name} with it.')
        seconds = self._loaded[id].plugin.call_seconds
        try:
            with self._serving(context.run):
                return as_rows(await _contained(partial(tool.call, arguments, context), seconds))
        except _Overdue:
            raise Refused(f"{tool.name} did not answer within {seconds:g} seconds.") from None

    @contextmanager
    def _serving(self, run: RunHandle) -> Iterator[None]:
        """Inside, the runs and signals that a plugin starts count toward this run's chain."""
        token = self.depth.set(run.depth + 1)
        try:
            yield
        finally:
            self.depth.reset(token)

    async def _tell(self, id: str, listener: Listener, event: Event) -> None:
        async def hear() -> None:
            is_async = inspect.iscoroutinefunction(listener)
            result = listener(event) if is_async else await asyncio.to_thread(listener, event)
            if inspect.isawaitable(result):
                await result

        self.depth.set(event.depth + 1 if event.run else 0)
        await self._guarded(id, f"a listener for {event.kind}", hear)

    async def _match_serving(self, id: str, loaded: _Loaded) -> None:
        if self._is_serving and id in self._loaded:
            loaded.tasks = loaded.tasks or [
                asyncio.create_task(self._keep_going(id, work), context=Context())
                for work in loaded.registered.while_serving
            ]
        elif tasks := loaded.tasks:
            loaded.tasks = []
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=_SECONDS_TO_STOP)

    async def _keep_going(self, id: str, work: Callable[[], Awaitable[None]]) -> None:
        _IN_SERVING_WORK.set(True)
        while True:
            try:
                return await _contained(work, None)
            except Exception as error:
                cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                problem = f'Plugin "{id}" failed while serving: {type(cause).__name__}: {cause}'
                self._report(id, problem, error)
                await asyncio.sleep(self.restart_seconds)
                if self.problems.get(id) == problem:
                    del self.problems[id]

    async def _load(self, id: str) -> None:
        def find() -> Any:
            if (found := self.installed.class_of(id)) is None:
                raise Refused("it is not installed. Install its package, or switch it off.")
            return found

        async def load() -> None:
            plugin, registered = (await asyncio.to_thread(find))(), Registered()
            if not isinstance(plugin, Plugin):
                raise Refused("its entry point does not name a subclass of Plugin.")
            await plugin.load(self._make_api(id, registered))
            self._loaded[id] = _Loaded(plugin, registered)
            await self._match_serving(id, self._loaded[id])

        await self._guarded(id, "loading", load)

    async def _unload(self, id: str) -> None:
        del self._wanted[id]
        if loaded := self._loaded.pop(id, None):
            await self._match_serving(id, loaded)
            await self._guarded(id, "unloading", loaded.plugin.unload)
        self.problems.pop(id, None)

    async def _guarded(
        self,
        id: str,
        doing: str,
        work: Callable[[], Awaitable[T]],
        passed_on: type[Exception] | tuple[()] = (),
    ) -> T | None:
        """Call a plugin. A failure is kept in `problems` until the same call succeeds."""
        seconds = self._loaded[id].plugin.call_seconds if id in self._loaded else self.load_seconds
        failed = f'Plugin "{id}" failed in {doing}: '
        try:
            result = await _contained(work, seconds)
        except passed_on:
            raise
        except _Overdue:
            self._report(id, f"{failed}it took over {seconds:g} seconds.")
        except VaultRunnerError as error:
            self._report(id, f"{failed}{error}")
        except Exception as error:
            self._report(id, f"{failed}{type(error).__name__}: {error}", error)
        else:
            if self.problems.get(id, "").startswith(failed):
                del self.problems[id]
            return result
        return None

    def _report(self, id: str, problem: str, error: Exception | None = None) -> None:
        if self.problems.get(id) != problem:
            self.problems[id] = problem
            _log.warning("%s", problem, exc_info=error)


class _Overdue(Exception):
    """The plugin passed the host's time limit. Its own TimeoutError is another matter."""


async def _contained(work: Callable[[], Awaitable[T]], seconds: float | None) -> T:
    """Run a plugin's code, which may not end the process or cancel its caller."""
    timeout, task = asyncio.timeout(seconds), asyncio.current_task()
    try:
        with daemon_threads():
            async with timeout:
                return await work()
    except TimeoutError:
        if timeout.expired():
            raise _Overdue from None
        raise
    except (SystemExit, asyncio.CancelledError) as error:
        if task and task.cancelling() and not isinstance(error, SystemExit):
            raise
        raise RuntimeError(f"it raised {error!r}") from error
