"""Apprise URLs. Apprise drops what it cannot use of one, and goes on; here nothing is dropped."""

from __future__ import annotations

import logging
import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from vault_runner.plugins import Invalid

if TYPE_CHECKING:
    from apprise import NotifyBase

_WEBHOOK = re.compile(r"(json|form|xml)s?://", re.IGNORECASE)
_WEB = re.compile(r"http(s?)://", re.IGNORECASE)
_LOGIN_KEYS = ("user", "pass", "password", "port")
_SECOND_URL = re.compile(r"[\s,;][a-z0-9]{1,32}://", re.IGNORECASE)


def service_at(url: str) -> NotifyBase:
    url = url.strip()
    if _SECOND_URL.search(url):
        raise Invalid(
            "This holds more than one URL. Add a channel for each.", {"url": "is one URL"}
        )
    try:
        service = _instantiate(url)  # it knows the web addresses of Slack, Discord and others
    except Invalid:
        if not (web := _WEB.match(url)):
            raise
        as_json = f"json{web[1].lower()}://{url[web.end() :]}"
        return _instantiate(_with_own_query(as_json, None) if "?" in url else as_json)
    if _WEBHOOK.match(url) and "?" in url:
        return _instantiate(_with_own_query(url, {*service.template_args, *_LOGIN_KEYS}))
    return service


def checked_service_at(url: str) -> NotifyBase:
    """For a URL that is being saved: refuse it if Apprise would leave a part of it out."""
    complaints, thread = list[logging.LogRecord](), threading.get_ident()

    def note(record: logging.LogRecord) -> bool:
        if record.thread == thread and record.levelno == logging.WARNING:
            complaints.append(record)
        return True

    log = logging.getLogger("apprise")
    log.addFilter(note)
    try:
        service = service_at(url)
    finally:
        log.removeFilter(note)
    is_ntfy = hasattr(service, "topics") and service.service_name == "ntfy"
    if complaints or (is_ntfy and not vars(service)["topics"]):
        # Apprise's own words quote the URL.
        hint = "A topic is letters, digits, - and _, as in ntfys://TOPIC or ntfys://HOST/TOPIC."
        raise Invalid(
            f"{service.service_name} cannot use all of this URL, so notices would be lost. "
            + (hint if is_ntfy else "Check its recipients and options."),
            {"url": "has a recipient or an option that is not valid"},
        )
    return service


def _with_own_query(url: str, known: set[str] | None) -> str:
    """A webhook is sent only the parameters that have a `-` in front, so give the others one.

    `known` are Apprise's own. With None, the address is no Apprise URL, and it has none.
    """
    address, _, query = url.partition("?")
    marked = (
        pair if known and (pair[:1] in "+-:" or pair.split("=")[0].lower() in known) else f"-{pair}"
        for pair in query.split("&")
    )
    return f"{address}?{'&'.join(marked)}"


def _instantiate(url: str) -> NotifyBase:
    from apprise import Apprise, AppriseAsset

    for name in ("apprise", "urllib3"):  # their warnings can quote the URL
        logging.getLogger(name).propagate = False
    # With a timeout of its own, Apprise sends from a thread pool that Python joins at exit.
    asset = AppriseAsset(
        app_id="Vault Runner",
        app_desc="Vault Runner",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        service_timeout=0,
    )
    with suppress(Exception):
        if (service := Apprise.instantiate(url, asset)) is not None:
            return service
    raise Invalid(
        "Apprise cannot use this URL. It looks like ntfys://TOPIC, tgram://TOKEN/CHAT or, for a "
        "webhook, https://HOST/PATH.",
        {"url": "is not an Apprise URL"},
    )
