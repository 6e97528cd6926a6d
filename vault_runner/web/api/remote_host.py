"""A host on another machine, or behind a socket, with the same operations as `Host`."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

import httpx2

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.host.plugin_list import InstalledPlugins
from vault_runner.host.token import VARIABLE, checked_token
from vault_runner.runs.json_views import RunView
from vault_runner.web.api.routes import LARGEST, ROUTES, Route, routes_of

LOCAL_ONLY = (
    "This command works only on the machine that holds the vault. Run it there, without --remote "
    "or VAULT_RUNNER_REMOTE."
)


def address_and_token(given: str) -> tuple[str, str]:
    """Parse a --remote value into an address and the token to send there.

    `given` is http(s)://HOST:PORT, unix:PATH, or the sign-in link that `serve` prints.
    """
    address, token = given.strip(), os.environ.get(VARIABLE, "").strip()
    if not address.startswith("unix:"):
        try:
            parts = urlsplit(address)
            is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_web = False
        if not is_web:
            raise Invalid("--remote takes an address, such as http://HOST:8765 or unix:/PATH.")
        address = f"{parts.scheme}://{parts.netloc}"
        token = parse_qs(parts.query).get("token", [token])[0]
    if not token:
        raise Invalid(
            f"Set {VARIABLE} to that host's token, or give the whole link that its `serve` printed."
        )
    return address, checked_token(token, VARIABLE)


class _Group:
    def __init__(self, prefix: str, send: Callable[..., Any]) -> None:
        self._prefix = prefix
        self._send = send

    def __getattr__(self, name: str) -> Any:
        name = self._prefix + name
        if name in ROUTES:
            return partial(self._send, ROUTES[name])
        group, _, method = name.partition(".")
        kinds = [] if name.startswith("_") else InstalledPlugins().kinds_called(group)
        if kinds and method in routes_of(kinds[0]):
            return partial(self._send, routes_of(kinds[0])[method])
        if (kinds and not method) or any(route.group == name for route in ROUTES.values()):
            return _Group(f"{name}.", self._send)
        raise AttributeError(name) if name.startswith("_") else Invalid(LOCAL_ONLY)


class RemoteHost(_Group):
    """Calls a host's operations over HTTP. Use it with `async with`.

    An operation that has no route raises Invalid.
    """

    def __init__(self, given: str) -> None:
        super().__init__("", self._request)
        self._address, token = address_and_token(given)
        path = self._address.removeprefix("unix:") if self._address.startswith("unix:") else None
        self._client = httpx2.AsyncClient(
            base_url="http://localhost" if path else self._address,
            transport=httpx2.AsyncHTTPTransport(uds=path and os.path.expanduser(path)),
            headers={"authorization": f"Bearer {token}", "content-type": "application/json"},
            timeout=httpx2.Timeout(None, connect=10),  # a run may take an hour
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def run_signals(self) -> list[RunView]:
        """Run nothing: the remote host is serving, and runs signalled jobs itself."""
        return []

    async def _request(self, route: Route, /, *arguments: Any, **named: Any) -> Any:
        named = {name: value for name, value in named.items() if not callable(value)}
        given = route.signature.bind(*arguments, **named).arguments
        if "limit" in route.defaults and given.get("limit") is None:
            given["limit"] = LARGEST
        if any(given[name] in ("", ".", "..") for name, at in route.places.items() if at == "path"):
            raise NotFound("That is not a name that an address can hold.")
        method, url, body = route.call(given)
        try:
            reply = await self._client.request(
                method, url, content=None if body is None else json.dumps(body)
            )
        except httpx2.HTTPError as error:
            raise Refused(
                f"No answer came from {self._address}: {str(error) or type(error).__name__}. "
                "Check that `vault-runner serve` is running there."
            ) from None
        return None if reply.status_code == 204 else self._result(reply)

    def _result(self, reply: httpx2.Response) -> Any:
        status = reply.status_code
        if status == 401:
            raise Refused(f"{self._address} refused the token. Set {VARIABLE} to that host's.")
        with suppress(ValueError, KeyError, TypeError):
            data = reply.json()
            if reply.is_success:
                return data
            if status in (404, 422):
                raise (NotFound if status == 404 else Invalid)(data["error"], data["fields"])
            raise Refused(data["error"])
        cause = "is quitting" if status == 503 else f"answered {status} {reply.reason_phrase}"
        raise Refused(f"The host at {self._address} {cause}, and gave no result.")
