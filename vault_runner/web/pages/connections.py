"""The Connections page: a section for each kind of connection, whichever plugin declares it."""

import asyncio
import inspect
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.plugins import Button, ConnectionKind
from vault_runner.plugins.inputs import inputs_of


async def section_of(kind: ConnectionKind[Any]) -> dict[str, Any]:
    def control(button: Button) -> dict[str, Any]:
        inputs = inputs_of(getattr(type(kind), button.action))
        return button._asdict() | {"inputs": [e for e in inputs if e.name not in button.given]}

    def panels(name: str | None) -> list[dict[str, Any]]:
        return [
            {"lines": each.lines, "buttons": [*map(control, each.buttons)]}
            for each in kind.panels(name)
        ]

    section = {
        "kind": kind,
        "about": " ".join((inspect.getdoc(kind) or "").split()),
        "add_button": kind.add_button and control(kind.add_button),
    }
    try:
        found = await kind.list()
        names = [None, *(each["name"] for each in found)]
        own = await asyncio.to_thread(lambda: {name: panels(name) for name in names})
    except Invalid as error:  # the other kinds can still be used
        return section | {"connections": [], "panels": {None: []}, "problem": str(error)}
    return section | {"connections": found, "panels": own, "problem": None}
