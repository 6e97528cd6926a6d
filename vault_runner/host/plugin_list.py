"""Which plugins there are, and the kinds of connection that they declare."""

import threading
from contextlib import suppress
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from vault_runner.plugins import ConnectionKind
from vault_runner.settings.options import Options

Kind = type[ConnectionKind[Any]]

BUILT_IN = {
    "notifications": "vault_runner.plugins.notifications:Notifications",
    "telegram": "vault_runner.plugins.telegram:Telegram",
    "calendars": "vault_runner.plugins.calendars:Calendars",
    "completion": "vault_runner.plugins.completion:Completion",
    "mcp": "vault_runner.plugins.mcp:McpClient",
    "web": "vault_runner.plugins.web:Web",
    "projects": "vault_runner.plugins.projects:Projects",
}
_IMPORT_SECONDS = 20


def is_enabled(options: Options, id: str) -> bool:
    """Built-in plugins are on unless they are switched off. Others must be switched on."""
    return options.plugins.get(id, {}).get("enabled", id in BUILT_IN) is True


class InstalledPlugins:
    """A plugin is imported only when it is asked about, which keeps quick commands quick."""

    def __init__(self) -> None:
        self.owners: dict[Kind, str] = {}
        """Each kind that has been imported, with its plugin's id."""
        self._imported: set[str] = set()

    @cached_property
    def classes(self) -> dict[str, str]:
        """Each id, and where its class is. No code is ever loaded from the vault."""
        from importlib.metadata import entry_points

        points = entry_points(group="vault_runner.plugins")
        return {point.name: f"{point.module}:{point.attr}" for point in points} | BUILT_IN

    def class_of(self, id: str) -> Any:
        """None if it is not installed. It blocks, and raises whatever importing it does."""
        if id not in BUILT_IN and id not in self.classes:
            del self.classes  # it may have been installed since the host started
            if id not in self.classes:
                return None
        plugin = resolve_name(BUILT_IN.get(id) or self.classes[id])
        self.owners |= dict.fromkeys(getattr(plugin, "connections", ()), id)
        return plugin

    def kinds_of(self, id: str) -> list[Kind]:
        def load() -> None:
            with suppress(BaseException):  # loading the plugin reports it
                self.class_of(id)

        if id not in self._imported and id not in self.owners.values():
            self._imported.add(id)
            if id in BUILT_IN:
                self.class_of(id)
            else:
                (thread := threading.Thread(target=load, daemon=True)).start()
                thread.join(_IMPORT_SECONDS)
        return [kind for kind, owner in list(self.owners.items()) if owner == id]

    def kinds(self, options: Options | None = None) -> list[Kind]:
        """Those of the built-ins, and of the other plugins that `options` switch on."""
        others = (id for id in options.plugins if is_enabled(options, id)) if options else ()
        return [kind for id in dict.fromkeys([*BUILT_IN, *others]) for kind in self.kinds_of(id)]

    def kinds_in_use(self, options: Options) -> list[Kind]:
        """All of which the settings may hold a connection."""
        held = {"mcp": options.mcp_servers, "projects": options.projects}
        for id in (*options.plugins, *filter(held.get, held)):
            if id in BUILT_IN or is_enabled(options, id):
                self.kinds_of(id)
        return list(self.owners)

    def kinds_called(self, name: str) -> list[Kind]:
        """By their id or their command, which begins with their plugin's id."""

        def among(ids: Any) -> list[Kind]:
            own = (id for id in ids if f"{name}-".startswith(f"{id}-"))
            kinds = (kind for id in own for kind in self.kinds_of(id))
            return [kind for kind in kinds if name in (kind.id, kind.command)]

        name = name.replace("_", "-")
        if name == "channels":
            return self.kinds_of("notifications")
        return among(BUILT_IN) or among(self.classes)
