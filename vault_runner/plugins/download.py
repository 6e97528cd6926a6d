"""A GET with limits on size and time, for the built-ins that read from the network."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, urljoin

from vault_runner.plugins import RunFailed

if TYPE_CHECKING:
    from httpx2 import URL, AsyncClient, Request, Response

MAX_REDIRECTS = 10
_PASSING = (408, 425, 429)
_REFUSED = (401, 403)
_SHORTEST_SECRET = 8
"""Anything shorter would be found in ordinary text."""


class Fetched(NamedTuple):
    url: str
    """Where the redirects ended."""
    content_type: str
    charset: str | None
    body: bytes
    next_url: str | None = None
    """The next page, as the `Link` header names it."""

    @property
    def text(self) -> str:
        return self.body.decode(self.charset or "utf-8", errors="replace").removeprefix("\ufeff")

    @property
    def is_html(self) -> bool:
        return "html" in self.content_type.split(";")[0].lower()


class DownloadLimits(NamedTuple):
    max_bytes: int
    seconds: float
    if_too_large: str
    """The way out, for the error."""
    if_too_slow: str


async def download(
    url: URL,
    subject: str,
    limits: DownloadLimits,
    check_redirect: Callable[[URL], None],
    secret_headers: Mapping[str, str] | None = None,
) -> Fetched:
    """Errors call the address `subject`, so it can stay a secret.

    `secret_headers` go no further than the first redirect to another scheme, host or port, and
    their values are taken out of whatever comes back.
    Raises RunFailed, with the fault `passing` when a later try may work.
    """
    headers = secret_headers or {}

    def scrubbed(text: str) -> str:
        return _without(headers.values(), text.encode(errors="replace")).decode()

    try:
        page = await _follow(url, subject, limits, check_redirect, headers)
    except RunFailed as error:
        cause, wait = scrubbed(error.cause), error.retry_after
        raise RunFailed(cause, scrubbed(error.advice), error.fault, retry_after=wait) from None
    return page._replace(
        url=scrubbed(page.url),
        content_type=scrubbed(page.content_type),
        body=_without(headers.values(), page.body),
        next_url=page.next_url and scrubbed(page.next_url),
    )


def _without(secrets: Iterable[str], data: bytes) -> bytes:
    """Servers quote the token in errors, often without the `Bearer` before it."""
    for secret in secrets:
        token = secret.split()[-1]
        escaped = json.dumps(token)[1:-1]
        for form in (token, escaped, escaped.replace("/", "\\/"), quote(token, safe="")):
            if len(token) >= _SHORTEST_SECRET:
                data = data.replace(form.encode(), b"***")
    return data


async def _follow(
    url: URL,
    subject: str,
    limits: DownloadLimits,
    check_redirect: Callable[[URL], None],
    headers: Mapping[str, str],
) -> Fetched:
    import httpx2

    try:
        # The client's timeout is per read, which a dripping body outlives.
        async with (
            asyncio.timeout(limits.seconds),
            httpx2.AsyncClient(timeout=None, headers={"user-agent": "vault-runner"}) as client,
        ):
            request = client.build_request("GET", url)
            # By hand, since the client would read each redirect's body, however long.
            for _hop in range(MAX_REDIRECTS + 1):
                if request.url.origin != url.origin:
                    for name in headers:
                        request.headers.pop(name, None)
                    headers = {}
                request.headers.update(headers)
                async with aclosing(await _send(client, request)) as response:
                    if response.next_request is None:
                        return await _read(response, subject, limits)
                    request = response.next_request
                check_redirect(request.url)
        raise RunFailed(f"{subject} redirects more than {MAX_REDIRECTS} times.", "Check it.")
    except TimeoutError:
        raise RunFailed(
            f"{subject} did not answer in full within {limits.seconds:g} seconds.",
            limits.if_too_slow,
            "passing",
        ) from None
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise RunFailed(f"{subject} leads to no web address.", "Check it.") from error
    except httpx2.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise RunFailed(
            f"{subject} cannot be read: {cause}.", "Check the address and the network.", "passing"
        ) from error


def is_web_address(url: URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.raw_host) and (url.port or 0) <= 65535


async def _send(client: AsyncClient, request: Request) -> Response:
    """Without the line in which the library logs each address."""

    def is_about_another(record: logging.LogRecord) -> bool:
        return all(argument is not request.url for argument in record.args or ())

    log = logging.getLogger("httpx2")
    log.addFilter(is_about_another)
    try:
        return await client.send(request, stream=True)
    finally:
        log.removeFilter(is_about_another)


async def _read(response: Response, subject: str, limits: DownloadLimits) -> Fetched:
    if not response.is_success:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        # GitHub answers 403 when a rate limit is used up.
        is_limited = bool(wait) or response.headers.get("x-ratelimit-remaining") == "0"
        passing = response.is_server_error or status in _PASSING or (status == 403 and is_limited)
        check = "Check the address" + ", and its login or secret header" * (status in _REFUSED)
        raise RunFailed(
            f"{subject} answered {status} {response.reason_phrase}".rstrip() + ".",
            "It may work later." if passing else f"{check}.",
            "passing" if passing else "own",
            retry_after=int(wait) if wait.isdecimal() and len(wait) < 7 else None,
        )
    body = bytearray()
    async for chunk in response.aiter_bytes():  # decompressed, at most 1 MiB at a time
        body += chunk
        if len(body) > limits.max_bytes:
            raise RunFailed(
                f"{subject} is over the size limit of {limits.max_bytes:,} bytes.",
                limits.if_too_large,
            )
    kind = response.headers.get("content-type", "")
    charset = response.encoding if response.charset_encoding else None
    return Fetched(str(response.url), kind, charset, bytes(body), _next_url(response))


def _next_url(response: Response) -> str | None:
    for link in response.links.values():
        if "next" in link.get("rel", "").lower().split():
            with suppress(ValueError):
                return urljoin(str(response.url), link["url"])
            return link["url"]  # it is refused when it is asked for
    return None
