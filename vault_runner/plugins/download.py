"""A GET with limits on size and time, for the built-ins that read from the network."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, NamedTuple

from vault_runner.plugins import RunFailed

if TYPE_CHECKING:
    from httpx2 import URL, AsyncClient, Request, Response

MAX_REDIRECTS = 10
_PASSING = (408, 425, 429)


class Fetched(NamedTuple):
    url: str
    """Where the redirects ended."""
    content_type: str
    charset: str | None
    body: bytes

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
    url: URL, subject: str, limits: DownloadLimits, check_redirect: Callable[[URL], None]
) -> Fetched:
    """Errors call the address `subject`, so it can stay a secret.

    Raises RunFailed, with the fault `passing` when a later try may work.
    """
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
        passing = response.is_server_error or status in _PASSING
        raise RunFailed(
            f"{subject} answered {status} {response.reason_phrase}".rstrip() + ".",
            "It may work later." if passing else "Check the address.",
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
    return Fetched(str(response.url), kind, charset, bytes(body))
