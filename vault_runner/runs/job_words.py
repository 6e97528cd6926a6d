"""A change to a job, in plain words."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import unified_diff
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from vault_runner.errors import Invalid
from vault_runner.scheduling.describe import describe
from vault_runner.settings.edits import job_from
from vault_runner.settings.labels import JOB_LABELS
from vault_runner.settings.store import merge_patch

_CHOICES = {
    "changes": {"none": "None", "review": "Proposed for your review", "apply": "Applied at once"},
    "context": {"fresh": "Not shown to a run", "thread": "Shown to each run"},
    "missedFirePolicy": {"fire_once": "Run once", "skip": "Skip them"},
}
_UNSET = {"enabled": True, "changes": "apply", "context": "fresh", "quiet": False}
_STEP_KEYS = {
    "if": "only if",
    "key": "rows known by",
    "changed": "rows with a change in",
    "sort": "sorted by",
    "new": "only new rows",
    "limit": "at most",
    "groupBy": "grouped by",
    "sum": "with the sum of",
    "columns": "as a table of",
    "as": "called",
    "title": "titled",
    "show": "shown in the answer",
    "template": "laid out as",
}


def job_diff(sides: Mapping[str, Any], zone: ZoneInfo) -> str:
    """The `before` of a job's keys and the patch `after`, as a diff under their labels."""
    lines = []
    for key, patch in sides["after"].items():
        before = sides["before"].get(key)
        is_replaced = key == "schedule" and "kind" in (patch or ())
        after = patch if is_replaced else merge_patch(before, patch)
        old, new = ("\n".join(_words(key, each, zone)).splitlines() for each in (before, after))
        lines.append(f"@@ {JOB_LABELS.get(key, key)}")
        for line in islice(unified_diff(old, new, lineterm=""), 3, None):
            lines.append("  …" if line.startswith("@@") else f"{line[0]} {line[1:]}")
    return "\n".join(lines)


def _words(key: str, value: Any, zone: ZoneInfo) -> Iterator[str]:
    value = _UNSET.get(key) if value is None else value
    if value is None:
        return
    if key == "schedule":
        with suppress(Invalid):
            value = describe(job_from({"name": "-", "prompt": "-", key: value}).schedule, zone)
    if key in ("steps", "then") and isinstance(value, list):
        yield from (f"{number}. {_step(step)}" for number, step in enumerate(value, 1))
    elif key == "forEach" and value is True:
        yield "The notes that started the run"
    elif isinstance(value, dict):
        for name, each in value.items():
            yield f"{JOB_LABELS.get(f'{key}.{name}') or _name(name)}: {_value(each)}"
    else:
        yield _CHOICES.get(key, {}).get(text := _value(value), text)


def _step(step: Any) -> str:
    keys = dict(step) if isinstance(step, dict) else {"tool": step}
    tool, arguments = _name(str(keys.pop("tool", ""))), keys.pop("arguments", None)
    parts = [f"{tool} ({_value(arguments)})" if arguments else tool]
    for key, value in keys.items():
        if value:
            parts.append(_STEP_KEYS.get(key, key) + ("" if value is True else f" {_value(value)}"))
    return "; ".join(parts)


def _name(key: str) -> str:
    return key[:1].upper() + key[1:].replace("_", " ")


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_value, value)) or "none"
    if isinstance(value, dict) and isinstance(value.get("any"), list):
        return f"({' or '.join(map(_value, value['any']))})"
    if isinstance(value, dict):
        return "; ".join(f"{key.replace('_', ' ')}: {_value(each)}" for key, each in value.items())
    return str(value)
