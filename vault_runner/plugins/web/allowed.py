"""The allowed hosts and their secret headers, as kinds of connection."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, NotRequired

from typing_extensions import TypedDict

from vault_runner.plugins import (
    Button,
    ConnectionKind,
    ConnectionSettings,
    Input,
    Invalid,
    Job,
    NotFound,
    Panel,
    action,
)
from vault_runner.plugins.kit import (
    OutsideAccess,
    Saved,
    SavedConnection,
    Settings,
    definition_of,
    where_kept,
)
from vault_runner.plugins.web.headers import SecretHeader, header_name
from vault_runner.plugins.web.hosts import WebSettings, host_rule, hosts_in

_HOSTS = Input("Hosts", "Such as example.org, *.example.org or localhost:8080.", argument=True)
_HOST = Input("Send it to", "One of the allowed hosts.", argument=True)
_HEADER = Input("Header", "Such as Authorization.", argument=True)
_VALUE = Input("Value", "All of it, with Bearer if it needs that.", True, variable="variable")
_VARIABLE = Input("Or its variable", "The environment variable that holds it.", flag="--env")
_ADDRESS = re.compile(r"https?://[^\s/?#'\"\\{]+", re.IGNORECASE)


class HeaderView(TypedDict):
    host: str
    name: str
    secret: str | None
    """Where its value is: `environment`, `keyring` or `file`."""
    secret_file: str | None
    variable: str | None
    replaced: NotRequired[list[str]]


class WebView(TypedDict):
    enabled: bool
    hosts: list[str]
    headers: list[HeaderView]
    max_bytes: int
    timeout_seconds: float
    problems: list[str]


def _shown(web: WebView) -> Iterable[str]:
    yield "The web is " + (
        "on." if web["enabled"] else "off. `vault-runner web on` switches it on."
    )
    hosts = ", ".join(web["hosts"]) or "none. `vault-runner web allow HOST` adds one."
    yield f"Allowed hosts: {hosts}"
    for each in web["headers"]:
        source = each["variable"] or each["secret"] or "not set here"
        yield f"Secret header for {each['host']}: {each['name']} ({source})"


def _header_saved(header: HeaderView) -> Iterable[str]:
    yield f"{header['host']} is sent the {header['name']} header."
    yield from header["replaced"]
    if not header["variable"]:
        yield f"Its value {where_kept(header['secret'], header['secret_file'])}"
    elif not header["secret"]:
        yield f"{header['variable']} is not set here. Set it in the host's environment."


def _tidy(host: str) -> str:
    """A faulty entry stays as it was typed, until the user removes it."""
    try:
        return str(host_rule(host))
    except Invalid:
        return host


class WebHost(ConnectionSettings):
    """Its name is all that there is to it."""


class WebHosts(ConnectionKind[WebHost]):
    """Let runs read pages and feeds on the hosts that you allow, and on no others."""

    id, tag, noun, title, command = "web-hosts", "web", "web host", "Web", "web"
    model = WebHost
    add_button = Button("Allow, and switch the web on", "allow_hosts", {"switch_on": True})

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        typed = WebSettings.of(settings.options).allowed_hosts
        return {_tidy(host): {} for host in hosts_in(" ".join(typed))}

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        hosts = dict.fromkeys([*self.names, name])
        kept = [host for host in hosts if host != name or saved is not None]
        file["plugins"] = plugins = file.get("plugins") or {}
        plugins["web"] = plugins.get("web", {}) | {"allowedHosts": kept}

    @classmethod
    def fold(cls, name: str) -> str:
        return _tidy(name)

    def checked_name(self, name: str) -> str:
        return str(host_rule(name))

    @classmethod
    def access(cls, connection: WebHost) -> OutsideAccess | None:
        with suppress(Invalid):
            host, does = str(host_rule(connection.name)), "is sent the addresses that runs ask for"
            definition = definition_of(host=host)
            return OutsideAccess(cls.tag, host, cls.subject(host), does, definition, asked_since=2)
        return None

    def check(self, connection: WebHost) -> None:
        host_rule(connection.name)

    def is_used_by(self, job: Job, name: str) -> bool:
        arguments = (str(step.arguments.get("url")) for step in (*job.steps, *job.then))
        for address in _ADDRESS.findall(" ".join([*job.watch, *arguments, job.prompt])):
            with suppress(Invalid):
                if host_rule(name).covers(host_rule(address.rstrip(".,;:)>"))):
                    return True
        return False

    def problems(self) -> list[str]:
        lacks_hosts = self.api.vault_settings.options.tools.web and not self.names
        none = "The web is on, but no host is allowed. See `vault-runner web allow`."
        return super().problems() + [none] * lacks_hosts

    def panels(self, name: str | None) -> Iterable[Panel]:
        if name is None:
            now, other = ("on", "off") if self._is_on else ("off", "on")
            yield Panel([f"The web is {now}."], [Button(f"Switch the web {other}", other)])

    @classmethod
    def command_line(cls, name: str | None = None) -> str:
        return "vault-runner web"

    @action("GET /web", says=_shown)
    async def web(self) -> WebView:
        """Show whether the web is on, the allowed hosts and their headers."""
        await self.api.refresh()
        settings, headers = WebSettings.of(self.api.vault_settings.options), WebHeaders(self.api)

        def view() -> WebView:
            return WebView(
                enabled=self._is_on,
                hosts=[*map(str, settings.rules)],
                headers=[headers.header_view(each) for each in headers.entries if each.connection],
                max_bytes=settings.max_bytes,
                timeout_seconds=settings.timeout_seconds,
                problems=[*filter(None, map(self.problem, self.names)), *headers.problems()],
            )

        return await asyncio.to_thread(view)

    @action("PUT /web", None)
    async def switch_web(self, enabled: bool) -> WebView:
        patch: Saved = {"tools": {"web": enabled}}
        if enabled and "enabled" in self.api.settings:
            patch["plugins"] = {"web": {"enabled": True}}
        await self.api.change_settings(patch)
        return await self.web()

    @action("POST /web/on", says=_shown)
    async def on(self) -> WebView:
        """Switch the web on."""
        return await self.switch_web(True)

    @action("POST /web/off", says=_shown)
    async def off(self) -> WebView:
        """Switch the web off. The list of hosts is kept."""
        return await self.switch_web(False)

    @action("POST /web/allow", "allow", _shown)
    async def allow_hosts(
        self,
        hosts: Annotated[Sequence[str], _HOSTS],
        switch_on: Annotated[bool, Input("Switch on", "Also switch the web on.")] = False,
    ) -> WebView:
        """Allow hosts: example.org, '*.example.org', localhost:8080, or a pasted address."""
        for host in [self.checked_name(host) for host in hosts_in(" ".join(hosts)) or [""]]:
            await self.save(host)
        return await (self.on() if switch_on else self.web())

    @action("POST /web/remove", "remove", _shown)
    async def remove_hosts(self, hosts: Sequence[str]) -> WebView:
        """Take hosts off the list."""
        await self.api.refresh()
        unwanted = dict.fromkeys(map(_tidy, hosts_in(" ".join(hosts))))
        if unknown := [host for host in unwanted if host not in self.names]:
            raise NotFound(f'"{unknown[0]}" is not listed. `vault-runner web` shows the hosts.')
        used = [(host, ", ".join(self.jobs_using(host))) for host in unwanted]
        for host in unwanted:
            await self.delete(host)
        view = await self.web()
        view["problems"] += [f"{host} was used by {jobs}." for host, jobs in used if jobs]
        return view

    @property
    def _is_on(self) -> bool:
        return self.api.vault_settings.options.tools.web and self.api.is_enabled


class WebHeaders(ConnectionKind[SecretHeader]):
    """A key that an allowed host is sent with each request. No model sees it."""

    id, tag, noun, title, command = "web-headers", "header", "header", "Secret headers", "web"
    model, add_button = SecretHeader, Button("Save header", "save_header")

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        """Each is named HOST:HEADER."""
        hosts = WebSettings.of(settings.options).headers.items()
        return {f"{_tidy(host)}:{name}": named[name] for host, named in hosts for name in named}

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        web = file["plugins"]["web"]
        web["headers"] = {}
        for each, held in {**self.read(self.api.vault_settings), name: saved}.items():
            host, _, header = each.rpartition(":")
            if held is not None:
                web["headers"].setdefault(host, {})[header] = held
        if not web["headers"]:
            del web["headers"]

    @classmethod
    def subject(cls, name: str) -> str:
        host, _, header = name.rpartition(":")
        return f"The {header} header for {host}"

    @classmethod
    def account(cls, name: str, keyring_id: str) -> str:
        return f"web:{name.lower()}:{keyring_id}"

    @classmethod
    def command_line(cls, name: str | None = None) -> str:
        return "vault-runner web" + (f" header {' '.join(name.rsplit(':', 1))}" if name else "")

    @classmethod
    def access(cls, connection: SecretHeader) -> OutsideAccess:
        name, variable = connection.name, cls.secret_sources(connection)[0].variable
        parts = {"header": connection.header, "variable": variable}
        definition = definition_of(host=connection.host, **parts, keyringId=connection.keyring_id)
        does = f"is sent with the value of {variable or 'a saved secret'}"
        return OutsideAccess(cls.tag, name.lower(), cls.subject(name), does, definition)

    def checked_name(self, name: str) -> str:
        return header_name(*name.rpartition(":")[::2])

    def before_saving(self, connection: SecretHeader) -> Saved:
        rules = WebSettings.of(self.api.vault_settings.options).rules
        if not any(rule.covers(host_rule(connection.host)) for rule in rules):
            host, fault = connection.host, "is not an allowed host"
            raise Invalid(f"{host} {fault}. Run `vault-runner web allow {host}`.", {"host": fault})
        return {}

    def is_used_by(self, job: Job, name: str) -> bool:
        return WebHosts(self.api).is_used_by(job, name.rpartition(":")[0])

    def header_view(self, entry: SavedConnection[SecretHeader]) -> HeaderView:
        view, (host, _, header) = self.view(entry), entry.name.rpartition(":")
        return HeaderView(
            host=host,
            name=header,
            secret=view["secret"],
            secret_file=view["secret_file"],
            variable=entry.saved.get("env"),
        )

    @action("POST /web/headers", "header", _header_saved)
    async def save_header(
        self,
        host: Annotated[str, _HOST],
        name: Annotated[str, _HEADER],
        value: Annotated[str | None, _VALUE] = None,
        variable: Annotated[str | None, _VARIABLE] = None,
    ) -> HeaderView:
        """Send a secret header to an allowed host. Its whole value is typed or piped in."""
        saved = await self.save(header_name(host, name), value, variable)
        view = await asyncio.to_thread(self.header_view, self.entry(saved["name"]))
        view["replaced"] = saved["replaced"]
        return view

    @action("POST /web/headers/remove", "header --delete", _shown)
    async def delete_header(self, host: str, name: str) -> WebView:
        """Stop sending it, and remove its saved value."""
        await self.delete(header_name(host, name))
        return await WebHosts(self.api).web()
