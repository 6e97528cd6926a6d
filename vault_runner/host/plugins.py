"""Loading and unloading plugins, and keeping the host going whatever they do."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Any, TypeVar

from vault_runner.errors import Refused, VaultRunnerError
from vault_runner.plugins import Event, Plugin, PluginApi, RunFailed, RunHandle, Tool, ToolContext
from vault_runner.plugins.api import Listener, Registered
from vault_runner.settings.options import Options

BUILT_IN = {
    "completion": "vault_runner.plugins.completion:Completion",
    "mcp": "vault_runner.plugins.mcp:McpClient",
    "notifications": "vault_runner.plugins.notifications:Notifications",
    "projects": "vault_runner.plugins.projects:Projects",
    "web": "vault_runner.plugins.web:Web",
}
_log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass
class _Loaded:
    plugin: Plugin
    registered: Registered


class Plugins:
    load_seconds = 20.0

    def __init__(self, make_api: Callable[[str, Registered], PluginApi]) -> None:
        self._make_api = make_api
        self._loaded: dict[str, _Loaded] = {}
        self._wanted: dict[str, dict[str, Any]] = {}
        self._changing = asyncio.Lock()
        self.listening: set[asyncio.Task[None]] = set()
        self.problems: dict[str, str] = {}
        self.depth: ContextVar[int] = ContextVar("depth", default=0)
        """Inside a listener, the length of the chain that a signal from it would continue."""

    @cached_property
    def installed(self) -> dict[str, str]:
        """Each id, and where its class is. No code is ever loaded from the vault."""
        from importlib.metadata import entry_points

        return {
            point.name: point.value for point in entry_points(group="vault_runner.plugins")
        } | BUILT_IN

    def is_loaded(self, id: str) -> bool:
        return id in self._loaded

    async def match(self, options: Options | None) -> None:
        """Have loaded just what the settings switch on. Built-ins are on unless switched off."""
        own: dict[str, dict[str, Any]] = (
            {id: {} for id in BUILT_IN} | options.plugins if options else {}
        )
        wanted = {
            id: each for id, each in own.items() if each.get("enabled", id in BUILT_IN) is True
        }
        async with self._changing:
            for id in [id for id in self._wanted if self._wanted[id] != wanted.get(id)]:
                await self._unload(id)
            for id in [id for id in wanted if id not in self._wanted]:
                self._wanted[id] = wanted[id]
                await self._load(id)

    async def check(self) -> list[str]:
        found = []
        for id, loaded in list(self._loaded.items()):
            found += await self._guarded(id, "its check", loaded.plugin.check) or []
        return [*self.problems.values(), *found]

    async def tools_for(self, run: RunHandle) -> list[Tool]:
        tools = []
        for id, loaded in list(self._loaded.items()):
            own = list(loaded.registered.tools)
            for source in loaded.registered.tool_sources:
                own += (
                    await self._guarded(id, "listing its tools", partial(source, run), RunFailed)
                    or []
                )
            seconds = loaded.plugin.call_seconds
            tools += [replace(tool, call=partial(_timed, tool, seconds)) for tool in own]
        return tools

    async def news(self, address: str, run: RunHandle) -> str | None:
        for loaded in self._loaded.values():
            for reader in loaded.registered.feed_readers:
                return await reader(address, run)
        raise RunFailed(f"Nothing can watch {address}.", "Switch on the `web` plugin.")

    def emit(self, event: Event) -> None:
        for id, loaded in self._loaded.items():
            for kind, listener in loaded.registered.listeners:
                if kind == event.kind:
                    self.spawn(self._tell(id, listener, event))

    def spawn(self, work: Awaitable[None]) -> None:
        """Work that a command waits for before it exits."""
        task = asyncio.ensure_future(work)
        self.listening.add(task)
        task.add_done_callback(self.listening.discard)

    async def _tell(self, id: str, listener: Listener, event: Event) -> None:
        async def hear() -> None:
            is_async = inspect.iscoroutinefunction(listener)
            result = (
                listener(event) if is_async else await _in_daemon_thread(partial(listener, event))
            )
            if inspect.isawaitable(result):
                await result

        self.depth.set(event.depth + 1 if event.run else 0)
        await self._guarded(id, f"a listener for {event.kind}", hear)

    async def _load(self, id: str) -> None:
        async def load() -> None:
            if id not in self.installed:
                raise Refused("it is not installed. Install its package, or switch it off.")
            plugin = (await _in_daemon_thread(partial(resolve_name, self.installed[id])))()
            registered = Registered()
            await plugin.load(self._make_api(id, registered))
            self._loaded[id] = _Loaded(plugin, registered)

        await self._guarded(id, "loading", load)

    async def _unload(self, id: str) -> None:
        del self._wanted[id]
        if loaded := self._loaded.pop(id, None):
            await self._guarded(id, "unloading", loaded.plugin.unload)
        self.problems.pop(id, None)

    async def _guarded(
        self,
        id: str,
        doing: str,
        work: Callable[[], Awaitable[T]],
        passed_on: type[Exception] | tuple[()] = (),
    ) -> T | None:
        seconds = self._loaded[id].plugin.call_seconds if id in self._loaded else self.load_seconds
        try:
            async with asyncio.timeout(seconds):
                return await work()
        except passed_on:
            raise
        except TimeoutError:
            cause = f"it took over {seconds:g} seconds."
        except VaultRunnerError as error:
            cause = str(error)
        except (Exception, SystemExit) as error:
            _log.exception('Plugin "%s" failed in %s', id, doing)
            cause = f"{type(error).__name__}: {error}"
        problem = f'Plugin "{id}" failed in {doing}: {cause}'
        if self.problems.get(id) != problem:
            self.problems[id] = problem
            _log.warning("%s", problem)
        return None


async def _timed(
    tool: Tool, seconds: float, arguments: dict[str, Any], context: ToolContext
) -> str:
    try:
        async with asyncio.timeout(seconds):
            return await tool.call(arguments, context)
    except TimeoutError:
        raise Refused(f"{tool.name} did not answer within {seconds:g} seconds.") from None


async def _in_daemon_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, code that never returns does not keep the process alive."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except (Exception, SystemExit) as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
