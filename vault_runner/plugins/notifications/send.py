"""Sending one notice to one channel. No error from here holds any part of the channel's URL."""

import asyncio
import re
from collections.abc import Callable

from vault_runner.plugins import Refused, VaultRunnerError
from vault_runner.plugins.notifications.addresses import service_at
from vault_runner.plugins.notifications.desktop import show
from vault_runner.plugins.notifications.notices import Notice, cut

SEND_SECONDS = 30.0
# Apprise takes these for plain text and escapes nothing, but they render Markdown.
_RENDER_MARKDOWN = ("Discord", "Guilded", "Mattermost")
_MARKDOWN = re.compile(r"[\\*_~`|#>\[\]]")


async def send(read_url: Callable[[], str], notice: Notice) -> str | None:
    """Try once to deliver a notice. Returns why that failed, or None. No URL is the desktop."""
    try:
        await asyncio.wait_for(asyncio.to_thread(_deliver, read_url, notice), SEND_SECONDS)
    except TimeoutError:
        return f"No answer came in {SEND_SECONDS:g} seconds."
    except VaultRunnerError as error:
        return str(error)
    except Exception as error:
        return f"Sending failed with {type(error).__name__}."
    return None


def _deliver(read_url: Callable[[], str], notice: Notice) -> None:
    if not (url := read_url()):
        return show(notice, SEND_SECONDS)
    from apprise import Apprise, NotifyFormat

    service = service_at(url)
    title, text, link = notice["title"], notice["text"], notice["link"]
    is_plain = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.TEXT
    if is_plain and str(service.service_name) in _RENDER_MARKDOWN:
        title, text = (_MARKDOWN.sub(r"\\\g<0>", each) for each in (title, text))
    room = max(service.body_maxlen - len(title) - len(link) - 4, 100)
    body = f"{cut(text, room)}\n{link}".strip()
    with Apprise(service).notify(body, title, notice["tone"], NotifyFormat.TEXT) as result:
        if result:
            return None
        said = " ".join(entry.message for entry in result.logs())
    if status := re.search(r"error=(\d{3})\b", said):
        raise Refused(f"The service answered {status[1]}.")
    if "connection" in said.lower():
        raise Refused("The service could not be reached, or refused the connection.")
    raise Refused("The service did not take the message. Check the channel's URL.")
