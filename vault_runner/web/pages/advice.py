"""The host's messages as the page shows them: a command or a key becomes a link to its field."""

import re
import shlex
from collections.abc import Callable

from markupsafe import Markup, escape

from vault_runner.web.api.routes import segment

_CODE = re.compile(r"(?:\b(Run|run|with) )?`([^`]+)`")
_BEFORE_A_LINK = {"Run": "Go to ", "run": "go to ", "with": "under ", None: ""}
_FIELD = re.compile(r'f\.(?:text|number|area|lines|select|switch)\(\w+, "([\w.]+)", "([^"]+)"')
_SHARED_FIELD = re.compile(r'\{\{ (?:number|select|switch)\(values, "([\w.]+)", "([^"]+)"')

# A command's first word: the place that does the same, and the card there for the thing it names.
_PLACES = {
    "agents": ("Agents", "/agents", "agent"),
    "approvals": ("Waiting", "/approvals", ""),
    "calendars": ("Calendars", "/connections#calendars", "calendar"),
    "channels": ("Notification channels", "/connections#channels", "channel"),
    "consent": ("Consent on this machine", "/connections#consent", ""),
    "doctor": ("Doctor", "/doctor", ""),
    "history": ("History", "/history", ""),
    "jobs": ("Jobs", "/", ""),
    "keys": ("Providers", "/providers", "provider"),
    "mcp-servers": ("MCP servers", "/connections#mcp-servers", ""),
    "plugins": ("Plugins", "/settings#plugins", ""),
    "projects": ("Outside projects", "/connections#projects", ""),
    "providers": ("Providers", "/providers", "provider"),
    "take-over": ("Take over the schedule", "/settings#owner", ""),
    "web": ("Web", "/connections#web-hosts", ""),
}
# Commands whose argument is a job or a run: the button that does the same, and its view.
_BUTTONS = {
    "fix": ("Revert", "/jobs/{}#fix"),
    "log": ("its log", "/runs/{}#log"),
    "resume": ("Resume", "/jobs/{}"),
    "tell": ("its chat", "/jobs/{}#chat"),
    "undo": ("Changes", "/runs/{}#changes"),
}
_KEYS = {
    **dict.fromkeys(("api", "body", "contextSize", "headers"), "providers"),
    **dict.fromkeys(("plugins.web", "plugins.web.allowedHosts"), "web"),
}


class Advice:
    """Fields and their labels are read from the forms' own templates, given by `source_of`."""

    def __init__(self, source_of: Callable[[str], str]) -> None:
        shared = dict(_SHARED_FIELD.findall(source_of("fields.html")))
        editor = "".join(source_of(f"editor/{n}.html") for n in ("options", "apply", "judge"))
        self.settings_fields = shared | dict(_FIELD.findall(source_of("settings.html")))
        self.job_fields = dict(_FIELD.findall(editor)) | {"steps": "Steps"}
        self.job_fields |= {key: shared[key] for key in shared if not key.startswith("tools.")}

    def __call__(self, text: str, job_id: str | None = None) -> Markup:
        """With `job_id`, a key that jobs have leads to that job's editor."""
        parts, at = list[str](), 0
        for found in _CODE.finditer(text):
            verb, code = found.groups()
            is_command = code.startswith("vault-runner ")
            before = f"{verb} " if verb else ""
            if link := self._command(code) if is_command else self._key(code, job_id):
                before = _BEFORE_A_LINK[verb] if is_command else before
                shown = Markup('<a href="{1}">{0}</a>').format(*link)
            else:
                shown = Markup("<code>{}</code>").format(code)
            parts += [escape(text[at : found.start()] + before), shown]
            at = found.end()
        return Markup("").join([*parts, text[at:]])

    def _command(self, code: str) -> tuple[str, str] | None:
        try:
            _, command, *words = shlex.split(code)
        except ValueError:
            return None
        if command == "config" and words[1:]:
            return self._key(words[1], None)
        if command in _BUTTONS and words:
            label, address = _BUTTONS[command]
            return label, address.format(segment(words[0]))
        if command not in _PLACES:
            return None
        label, address, card = _PLACES[command]
        if card and words[1:] and not words[1].isupper():
            address = f"{address.partition('#')[0]}#{card}-{segment(words[1])}"
        return label, address

    def _key(self, key: str, job_id: str | None) -> tuple[str, str] | None:
        if job_id and key in self.job_fields:
            return self.job_fields[key], f"/jobs/{segment(job_id)}/edit#{key}"
        if key in self.settings_fields:
            return f"Settings › {self.settings_fields[key]}", f"/settings#{key}"
        if prices := re.fullmatch(r"providers\.(.+)\.prices", key):
            return "Prices", f"/providers#provider-{segment(prices[1])}:prices"
        if key in _KEYS:
            return f"{_PLACES[_KEYS[key]][0]} › {key}", _PLACES[_KEYS[key]][1]
        return None
