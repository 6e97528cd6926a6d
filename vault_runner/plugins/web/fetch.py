"""The plugin's only network access: a GET to an allowed host, with size and time limits."""

from __future__ import annotations

import asyncio
from contextlib import aclosing
from typing import TYPE_CHECKING, NamedTuple

from vault_runner.plugins import RunFailed
from vault_runner.plugins.web.hosts import HostRule, WebSettings

if TYPE_CHECKING:
    from httpx2 import URL, Response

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


async def fetch(address: str, settings: WebSettings) -> Fetched:
    """GET `address`, checking that it and each redirect are on an allowed host.

    Raises RunFailed, with the fault `passing` when a later try may work.
    """
    import httpx2

    rules, _ = settings.rules_and_problems()
    try:
        url = httpx2.URL(address.strip())
        _check(url, rules, address)
        # The client's timeout is per read, which a dripping body outlives.
        async with (
            asyncio.timeout(settings.timeout_seconds),
            httpx2.AsyncClient(timeout=None, headers={"user-agent": "vault-runner"}) as client,
        ):
            request = client.build_request("GET", url)
            # By hand, since the client would read each redirect's body, however long.
            for _hop in range(MAX_REDIRECTS + 1):
                async with aclosing(await client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        return await _read(response, address, settings.max_bytes)
                    request = response.next_request
                _check(request.url, rules, f"{address} redirects to {request.url}, which")
        raise RunFailed(f"{address} redirects more than {MAX_REDIRECTS} times.", "Check it.")
    except TimeoutError:
        raise RunFailed(
            f"{address} did not answer in full within {settings.timeout_seconds:g} seconds.",
            "If it is always slow, raise `plugins.web.timeoutSeconds`.",
            "passing",
        ) from None
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise RunFailed(f'"{address}" is not a web address: {error}') from error
    except httpx2.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise RunFailed(
            f"{address} cannot be read: {cause}.", "Check the address and the network.", "passing"
        ) from error


def _check(url: URL, rules: list[HostRule], subject: str) -> None:
    if url.scheme not in ("http", "https") or not url.raw_host or (url.port or 0) > 65535:
        raise RunFailed(f"{subject} is not a web address.", "It starts with http:// or https://.")
    if not any(rule.allows(url) for rule in rules):
        allowed = ", ".join(map(str, rules)) or "none"
        raise RunFailed(
            f"{subject} is not on an allowed host. Allowed: {allowed}.",
            f"The user can add it with `vault-runner web allow {url.netloc.decode()}`.",
        )


async def _read(response: Response, address: str, max_bytes: int) -> Fetched:
    if not response.is_success:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        passing = response.is_server_error or status in _PASSING
        raise RunFailed(
            f"{address} answered {status} {response.reason_phrase}".rstrip() + ".",
            "It may work later." if passing else "Check the address.",
            "passing" if passing else "own",
            retry_after=int(wait) if wait.isdecimal() and len(wait) < 7 else None,
        )
    body = bytearray()
    async for chunk in response.aiter_bytes():  # decompressed, at most 1 MiB at a time
        body += chunk
        if len(body) > max_bytes:
            raise RunFailed(
                f"{address} is over the size limit of {max_bytes:,} bytes.",
                "Use a smaller page, or raise `plugins.web.maxBytes`.",
            )
    kind = response.headers.get("content-type", "")
    charset = response.encoding if response.charset_encoding else None
    return Fetched(str(response.url), kind, charset, bytes(body))
