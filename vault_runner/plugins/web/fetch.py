"""The plugin's only network access: a GET to an allowed host."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from vault_runner.plugins import PluginApi, RunFailed
from vault_runner.plugins.download import DownloadLimits, Fetched, download, is_web_address
from vault_runner.plugins.kit import way_out
from vault_runner.plugins.web.allowed import WebHeaders
from vault_runner.plugins.web.headers import headers_for
from vault_runner.plugins.web.hosts import WebSettings

if TYPE_CHECKING:
    from httpx2 import URL


async def fetch(address: str, api: PluginApi, first: str | None = None) -> Fetched:
    """GET `address`, checking that it and each redirect are on an allowed host.

    `first` is the address that it is a later page of. Only that one's host gets its headers.
    Raises RunFailed, with the fault `passing` when a later try may work.
    """
    import httpx2

    settings = WebSettings.of(api.vault_settings.options)
    url = allowed_url(address, settings)
    limits = DownloadLimits(
        settings.max_bytes,
        settings.timeout_seconds,
        if_too_large="Use a smaller page, or raise `plugins.web.maxBytes`.",
        if_too_slow="If it is always slow, raise `plugins.web.timeoutSeconds`.",
    )
    has_headers = settings.headers and url.origin == httpx2.URL((first or address).strip()).origin
    headers = await asyncio.to_thread(headers_for, url, WebHeaders(api)) if has_headers else {}

    def check_redirect(to: URL) -> None:
        _check(to, settings, f"{address} redirects to {to}, which")

    return await download(url, address, limits, check_redirect, headers)


def allowed_url(address: str, settings: WebSettings) -> URL:
    """Raises RunFailed unless it is a web address that may be read."""
    import httpx2

    try:
        url = httpx2.URL(address.strip())
        _check(url, settings, address)
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise RunFailed(f'"{address}" is not a web address: {error}') from error
    return url


def _check(url: URL, settings: WebSettings, subject: str) -> None:
    if not is_web_address(url):
        raise RunFailed(f"{subject} is not a web address.", "It starts with http:// or https://.")
    rules = settings.rules
    refusals = [settings.withheld(rule) for rule in rules if rule.allows(url)]
    if refusals and all(refusals):
        raise RunFailed(f"{subject} was not read.", str(refusals[0]))
    if not refusals:
        allowed = ", ".join(map(str, rules)) or "none"
        raise RunFailed(
            f"{subject} is not on an allowed host. Allowed: {allowed}.",
            way_out("Allow it", f"web allow {url.netloc.decode()}", "web-hosts"),
        )
