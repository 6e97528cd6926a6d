"""Whether an event is worth a notice, and what the notice says."""

import re
from typing import Literal

from typing_extensions import TypedDict

from vault_runner.plugins import Event

MAX_TEXT = 1500
STAYS_HERE = "What it says quotes private or excluded notes. Open its run note to read it."
_BREAK = "\u200b"
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_TAG = re.compile(r"<(?=[^\s\d=])")
# A mention, a Markdown link, and an address, which chat services fetch to show a preview.
_ACTIVE = re.compile(r"(?<![a-z0-9])@|@(?=everyone|here|room)|\](?=[(\[:])|:(?=//)", re.IGNORECASE)

Tone = Literal["info", "success", "warning", "failure"]


class Notice(TypedDict):
    title: str
    text: str
    link: str
    tone: Tone


def notice(title: str, text: str, tone: Tone = "info", link: str | None = None) -> Notice:
    one_line = " ".join(title.split())  # it becomes a mail header
    return Notice(
        title=_inert(cut(one_line, 120)),
        text=_inert(cut(text, MAX_TEXT)),
        link=link or "",
        tone=tone,
    )


def notice_of(event: Event) -> Notice | None:
    run, outcome = event.run, event.outcome
    alerts = [cut(alert, 400) for alert in event.alerts]
    if outcome and outcome.stays_here and alerts:
        alerts = [STAYS_HERE]
    if run is None or outcome is None or not run["leaves_note"]:
        # Alerts are sent for any run: a spent budget is announced only once, perhaps by a chat.
        title = event.job.name if event.job else "Vault Runner"
        return notice(title, "\n".join(alerts), "warning") if alerts else None
    failed = outcome.status != "ok"
    when = event.job.notify.when if event.job else "always"
    wanted = when == "always" or (when == "failure" and failed)
    if not alerts and (not wanted or outcome.quiet or outcome.repeated):
        return None
    lines = [cut(outcome.summary, 400), cut(outcome.advice, 300), *alerts]
    if outcome.stays_here:
        lines = [STAYS_HERE, "It needs your attention." if alerts else ""]
    return notice(
        run["title"] + (" failed" if failed else ""),
        "\n".join(filter(None, lines)) or "Done.",
        "failure" if failed else "warning" if alerts else "success",
        run["note_url"],
    )


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _inert(text: str) -> str:
    """`text` with its mentions, links and tags disabled, and its hidden characters removed.

    This is done for every service: Apprise escapes for some, but a webhook may lead anywhere.
    """
    return _ACTIVE.sub(rf"\g<0>{_BREAK}", _TAG.sub("‹", _HIDDEN.sub("", text)))
