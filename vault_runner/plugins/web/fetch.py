"""The plugin's only network access: a GET to an allowed host."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vault_runner.plugins import RunFailed
from vault_runner.plugins.download import DownloadLimits, Fetched, download, is_web_address
from vault_runner.plugins.web.hosts import WebSettings

if TYPE_CHECKING:
    from httpx2 import URL


async def fetch(address: str, settings: WebSettings) -> Fetched:
    """GET `address`, checking that it and each redirect are on an allowed host.

    Raises RunFailed, with the fault `passing` when a later try may work.
    """
    import httpx2

    try:
        url = httpx2.URL(address.strip())
        _check(url, settings, address)
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise RunFailed(f'"{address}" is not a web address: {error}') from error
    limits = DownloadLimits(
        settings.max_bytes,
        settings.timeout_seconds,
        if_too_large="Use a smaller page, or raise `plugins.web.maxBytes`.",
        if_too_slow="If it is always slow, raise `plugins.web.timeoutSeconds`.",
    )
    return await download(
        url, address, limits, lambda to: _check(to, settings, f"{address} redirects to {to}, which")
    )


def _check(url: URL, settings: WebSettings, subject: str) -> None:
    if not is_web_address(url):
        raise RunFailed(f"{subject} is not a web address.", "It starts with http:// or https://.")
    rules, _ = settings.rules_and_problems()
    refusals = [settings.withheld(rule) for rule in rules if rule.allows(url)]
    if refusals and all(refusals):
        raise RunFailed(f"{subject} was not read.", str(refusals[0]))
    if not refusals:
        allowed = ", ".join(map(str, rules)) or "none"
        raise RunFailed(
            f"{subject} is not on an allowed host. Allowed: {allowed}.",
            f"The user can add it with `vault-runner web allow {url.netloc.decode()}`.",
        )
