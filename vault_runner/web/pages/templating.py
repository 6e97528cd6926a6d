"""Filling the page's templates, and the few functions that they call."""

import json
from collections.abc import Iterable
from datetime import date, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from vault_runner.errors import WayOut
from vault_runner.host.host import Host
from vault_runner.plugins import ConnectionKind
from vault_runner.plugins.mcp.server import as_object
from vault_runner.runs.job_words import job_diff
from vault_runner.runs.json_views import obsidian_url
from vault_runner.runs.services import TAKING_OVER
from vault_runner.vault.changes.diffs import by_note, marked_words
from vault_runner.vault.changes.items import tally
from vault_runner.vault.paths import note_title
from vault_runner.web.api.routes import ROUTES, Route, routes_of, segment
from vault_runner.web.pages.advice import on_page
from vault_runner.web.pages.review import grouped, waiting_for
from vault_runner.web.pages.safe_html import Renderer

_NEAR_DAYS = {-1: "Yesterday", 0: "Today", 1: "Tomorrow"}


class Pages:
    def __init__(self, host: Host) -> None:
        self._host = host
        loader = PackageLoader("vault_runner.web")
        self._templates = Environment(
            loader=loader,
            autoescape=True,
            auto_reload=False,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals |= {"calls": _calls, "kind_calls": _kind_calls}
        self._templates.filters |= {
            "markdown": Renderer(host.vault.name),
            "note_url": partial(obsidian_url, host.vault.name),
            "when": self._when,
            "local_time": self._local_time,
            "day": lambda text: "{0.day} {0:%b}".format(date.fromisoformat(text)),
            "dollars": _dollars,
            "duration": _duration,
            "dig": _dig,
            "message": self.advice,
            "by_note": by_note,
            "marked_words": marked_words,
            "json": _json,
            "pairs": _pairs,
            "job_diff": lambda change: job_diff(change, host.settings.zone),
            "segment": segment,
            "note_title": note_title,
            "tally": tally,
            "grouped": grouped,
            "waiting_for": waiting_for,
        }

    def advice(
        self, text: str, job_id: str | None = None, *ways: WayOut | None, fields: Iterable[str] = ()
    ) -> Markup:
        """The ways out of the vault's own state apply to any message."""
        standing = [TAKING_OVER, *self._host.settings.options.ways_to_consent]
        return on_page(text, job_id, [*filter(None, ways), *standing], fields)

    async def cursor(self) -> str:
        return (await self._host.page.changes())["cursor"]

    async def page(self, name: str, cursor: str, code: int = 200, /, **values: Any) -> HTMLResponse:
        """`cursor` is taken before `values` are read, so that no change falls between them."""
        status = await self._host.config.status()
        return self.fragment(name, code, cursor=cursor, status=status, **values)

    def failure(self, code: int, message: str) -> HTMLResponse:
        """It asks the host for nothing, since the host may be what failed."""
        status = {"vault": self._host.vault.name, "problems": [], "waiting": 0}
        return self.fragment("failure", code, cursor="", status=status, message=message)

    def fragment(self, name: str, code: int = 200, /, **values: Any) -> HTMLResponse:
        html = self._templates.get_template(f"{name}.html").render(values)
        return HTMLResponse(html.encode(errors="replace"), code)

    def _when(self, iso: str) -> str:
        """In the zone that it is given in, which is named when it is not the vault's."""
        instant = datetime.fromisoformat(iso)
        today = self._host.now().astimezone(instant.tzinfo).date()
        year = f" {instant.year}" if instant.year != today.year else ""
        day = _NEAR_DAYS.get((instant.date() - today).days)
        is_local = instant.utcoffset() == instant.astimezone(self._host.settings.zone).utcoffset()
        zone = "" if is_local else f" {instant:%Z}"
        return f"{day or f'{instant:%a} {instant.day} {instant:%b}{year}'}, {instant:%H:%M}{zone}"

    def _local_time(self, iso: Any, zone: Any) -> str:
        """For a date-and-time field, which knows no offsets. Blank if it is not a time."""
        try:
            instant = datetime.fromisoformat(iso)
            if instant.tzinfo:
                own = ZoneInfo(zone) if zone else self._host.settings.zone
                instant = instant.astimezone(own)
        except (TypeError, ValueError, KeyError, OSError, OverflowError):
            return ""
        return f"{instant:%Y-%m-%dT%H:%M}"


def _kind_calls(kind: ConnectionKind[Any], method: str, /, **arguments: Any) -> Markup:
    return _calls(routes_of(type(kind))[method], **arguments)


def _calls(operation: str | Route, /, **arguments: Any) -> Markup:
    """The attributes that make a button or a form call an operation.

    A part of the path that is not given stays in braces, for the form's field of that name.
    """
    route = ROUTES[operation] if isinstance(operation, str) else operation
    open_parts = {n: f"{{{n}}}" for n, place in route.places.items() if place == "path"}
    method, url, body = route.call(open_parts | arguments)
    for name in open_parts.keys() - arguments.keys():
        url = url.replace(segment(open_parts[name]), open_parts[name])
    call = Markup('data-call="{} {}"').format(method, url)
    return call if body is None else call + Markup(' data-body="{}"').format(json.dumps(body))


def _dollars(amount: float | None) -> str:
    if amount is None:
        return "–"
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def _duration(milliseconds: int) -> str:
    minutes, seconds = divmod(milliseconds / 1000, 60)
    return f"{minutes:.0f} min {int(seconds)} s" if minutes else f"{seconds:.1f} s"


def _dig(values: Any, dotted: str) -> Any:
    """None where a file edited by hand has something else than an object on the way."""
    for key in dotted.split("."):
        values = values.get(key) if isinstance(values, dict) else None
    return values


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _pairs(saved: Any) -> str:
    pairs = as_object(saved)
    return "\n".join(f"{k}={v}" for k, v in pairs.items()) if isinstance(pairs, dict) else ""
