"""A job as a recipe that can be passed on: with inputs for what is local, and with no secret."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from vault_runner.agent.gate import needs_model
from vault_runner.errors import Invalid, masked
from vault_runner.host.recipes.recipe import FORMAT_VERSION, OF_ONE_VAULT
from vault_runner.scheduling.describe import describe
from vault_runner.scheduling.phrases import parse_when
from vault_runner.settings.edits import SavedJson, job_from
from vault_runner.settings.jobs import Job

_LOCAL = (*OF_ONE_VAULT, "name", "description", "timezone", "endsAt", "agentName", "outputFolder")
_SECRET_KEY = re.compile(r"token|secret|passw|credential|api.?key|authorization|cookie", re.I)
_SECRET_WORD = re.compile(r"(?<![\w/-])(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]*[^\W_]{20}[\w-]*", re.A)
_PLAIN = re.compile(r"[^{}*?\[\]]+")
_NEEDS = {"read_calendar": "calendar", "transcribe_audio": "speech model", "list_tasks": "tasks"}


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def as_recipe(saved: SavedJson, name: str, now: datetime) -> tuple[str, list[str]]:
    """The recipe's text, and a sentence on each thing that was left out of it."""
    job, making = job_from(saved), _Making()
    known = {field.alias or key for key, field in Job.model_fields.items()}
    kept = {key: value for key, value in saved.items() if key in known and key not in _LOCAL}
    body = making.shared(kept, "")
    if words := _timing(job, now):
        body["schedule"] = making.input("time", "When", words, "when")
    needs = ["model"] * needs_model(job) + [_NEEDS[s.tool] for s in job.steps if s.tool in _NEEDS]
    needs += ["web"] * any(each["type"] == "address" for each in making.inputs.values())
    recipe = {
        "version": FORMAT_VERSION,
        "name": name,
        "description": making.without_secrets(job.description),
        "needs": list(dict.fromkeys(needs)),
        "inputs": making.inputs,
        "job": body,
    }
    if job.agent_name:
        making.left_out.append(f'It runs as the default assistant, and not as "{job.agent_name}".')
    recipe = {key: value for key, value in recipe.items() if value}
    text = yaml.dump(recipe, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    return text, list(dict.fromkeys(making.left_out))


def _timing(job: Job, now: datetime) -> str:
    """Its timetable in words that are read back as the same, or ""."""
    schedule = job.schedule.saved()
    assert isinstance(now.tzinfo, ZoneInfo)
    for words in (describe(job.schedule, now.tzinfo).lower(), schedule.get("expression", "")):
        with suppress(Invalid):
            if parse_when(words, now) == schedule and schedule["kind"] != "manual":
                return str(words)
    return ""


class _Making:
    def __init__(self) -> None:
        self.inputs: dict[str, dict[str, Any]] = {}
        self.left_out: list[str] = []
        self._names: dict[tuple[str, str], str] = {}

    def shared(self, value: Any, key: str, tool: str = "") -> Any:
        if isinstance(value, dict):
            tool = str(value.get("tool", tool))
            return {name: self.shared(each, f"{key}.{name}", tool) for name, each in value.items()}
        if isinstance(value, list):
            return [self.shared(each, key, tool) for each in value]
        return self._text(value, key, tool) if isinstance(value, str) else value

    def input(self, kind: str, label: str, value: str, name: str = "", **more: Any) -> str:
        """The same value gets the same input. Returns what stands for it."""
        if (kind, value) not in self._names:
            first = name or kind
            names = [first, *(f"{first}_{number}" for number in range(2, len(self.inputs) + 3))]
            name = self._names[kind, value] = next(n for n in names if n not in self.inputs)
            label += name.removeprefix(first).replace("_", " ")
            made = {"type": kind, "label": label, "default": value} | more
            self.inputs[name] = {key: each for key, each in made.items() if each}
        return f"${{{self._names[kind, value]}}}"

    def without_secrets(self, text: str) -> str:
        if (clean := _SECRET_WORD.sub("***", masked(text))) != text:
            self.left_out.append("Text that looks like a password or a key was replaced by ***.")
        return clean

    def _text(self, text: str, key: str, tool: str) -> str:
        last = key.rpartition(".")[2]
        if ".arguments." in key and _SECRET_KEY.search(last):
            self.left_out.append(f"The value of `{last}` is asked for, since it may be a secret.")
            return self.input("text", last, text, "secret", default="")
        if re.fullmatch(r"https?://[^\s{]+", text):
            if is_secret := masked(text) != text:
                self.left_out.append(f"The address {masked(text)} is asked for: it holds a secret.")
            return self.input("address", "Address", text, default="" if is_secret else text)
        if key in (".notify", ".notify.channels") or last == "channel":
            return self.input("channel", "Channel", text, default="")
        if key in (".schedule.path", ".watch") and (found := re.match(r"(.+?)/(\*.*)", text)):
            if _PLAIN.fullmatch(found[1]):
                return f"{self.input('folder', 'Folder', found[1])}/{found[2]}"
        elif _PLAIN.fullmatch(text):
            if key in (".output", ".output.note"):
                return self.input("note", "Note to write in", text, new=True)
            if key.endswith((".arguments.folder", ".forEach.folder")):
                return self.input("folder", "Folder", text)
            if key.endswith((".arguments.tag", ".forEach.tag")):
                return self.input("tag", "Tag", text)
            if (tool, last) == ("read_table", "path"):
                return self.input("file", "Table", text)
        return self.without_secrets(text).replace("${", "$${")
