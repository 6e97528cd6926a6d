"""The host's messages as the page shows them: with its own labels, and links in place of commands.

An error says where it is mended by its `WayOut`, and which keys are at fault by its `fields`.
"""

from collections.abc import Iterable

from markupsafe import Markup, escape

from vault_runner.errors import Place, WayOut
from vault_runner.settings.labels import JOB_LABELS, SETTING_LABELS
from vault_runner.web.api.routes import segment

_LINK = Markup('<a href="{1}">{0}</a>')
# Each place's label, its address, and that of one named thing there.
_PLACES: dict[Place, tuple[str, str, str]] = {
    "agents": ("Agents", "/agents", "/agents#agent-{}"),
    "approvals": ("Waiting", "/approvals", ""),
    "calendars": ("Calendars", "/connections#calendars", ""),
    "consent": ("Consent on this machine", "/connections#consent", ""),
    "job": ("the job's card", "/", "/jobs/{}"),
    "mcp-servers": ("MCP servers", "/connections#mcp-servers", "/connections#mcp-{}"),
    "memory": ("what the job remembers", "/", "/jobs/{}#memory"),
    "owner": (SETTING_LABELS["owner"], "/settings#owner", ""),
    "plugins": ("Plugins", "/settings#plugins", ""),
    "providers": ("Providers", "/providers", "/providers#provider-{}"),
    "web-hosts": ("Web", "/connections#web-hosts", ""),
}


def on_page(
    text: str, job_id: str | None, ways_out: Iterable[WayOut], fields: Iterable[str] = ()
) -> Markup:
    """With `job_id`, a key that jobs have leads to that job's editor."""
    for way in ways_out:
        before, words, after = text.partition(way["words"])
        if words:
            label, address, of_one = _PLACES[way["place"]]
            address = of_one.format(segment(way["name"])) if way["name"] and of_one else address
            advice = Markup("{} under {}").format(way["do"], _LINK.format(label, address))
            return _labelled(before, job_id) + advice + _labelled(after, job_id)
    for key in fields:
        for gap in (". ", "; "):
            text = text.replace(f"{gap}{key}: ", f"{gap}`{key}`: ")
    return _labelled(text, job_id)


def _labelled(text: str, job_id: str | None) -> Markup:
    """Messages put keys and commands between backticks, as Markdown does."""
    parts = text.split("`")
    if not len(parts) % 2:
        parts[-2:] = ["`".join(parts[-2:])]
    return Markup("").join(
        _key(part, job_id) if number % 2 else escape(part) for number, part in enumerate(parts)
    )


def _key(key: str, job_id: str | None) -> Markup:
    if job_id and key in JOB_LABELS:
        return _LINK.format(JOB_LABELS[key], f"/jobs/{segment(job_id)}/edit#{key}")
    match key.split("."):
        case ["activeProvider" | "activeModel"]:
            return _LINK.format(SETTING_LABELS[key], "/providers")
        case ["providers", *name, "prices"]:
            return _LINK.format("Prices", f"/providers#provider-{segment('.'.join(name))}:prices")
    if key in SETTING_LABELS:
        return _LINK.format(f"Settings › {SETTING_LABELS[key]}", f"/settings#{key}")
    if key in JOB_LABELS:
        return Markup("<strong>{}</strong>").format(JOB_LABELS[key])
    return Markup("<code>{}</code>").format(key)
