"""From a recipe and the values of its inputs to a job. A value stays a value wherever it lands."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.host.recipes.recipe import PLACEHOLDER, Recipe, RecipeInput
from vault_runner.scheduling.phrases import parse_when
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.job_work import RUN_NAMES
from vault_runner.settings.store import merge_patch

TOP_FOLDER = "/"
_MAX_VALUE = 2000
_LEFT_OUT = object()
_RUN_NAME = re.compile(rf"\{{\{{(?:{'|'.join(RUN_NAMES)})\}}\}}")
_USUAL = re.compile(r"(.+) at (\d\d?)(?::(\d\d))? ?([ap]m)?\W*")
_PARTS_OF_DAY = {"morning": (5, 8, 12), "afternoon": (12, 14, 18), "evening": (17, 18, 24)}
_PARTS_OF_DAY["night"] = (20, 21, 24)
_WEEKLY = re.compile(r"\b(weekly|(every|each|once a|once per) week)\b", re.I)
_MONTHLY = re.compile(r"\b(monthly|(every|each|once a|once per) month)\b", re.I)


def checked_value(kind: RecipeInput, typed: str) -> str:
    """`typed`, tidied. Raises Invalid with the end of a sentence that starts with the label."""
    value = " ".join(typed.split()) if kind.type in ("text", "list") else typed.strip()
    if len(value) > _MAX_VALUE or "\n" in value:
        raise Invalid(f"should be one line, of at most {_MAX_VALUE:,} characters")
    if re.search(r"\{[{%#]", _RUN_NAME.sub("", value) if kind.type == "note" else value):
        raise Invalid("cannot hold {{, {% or {#")
    match kind.type:
        case _ if not value:
            pass
        case "folder" | "file" | "note":
            value = value.removeprefix("[[").removesuffix("]]").replace("\\", "/")
            if ".." in value.split("/"):
                raise Invalid("should be inside the vault")
            value = value.strip("/").removeprefix("./")
            if value in ("", ".") and kind.type == "folder":
                return "" if kind.optional else TOP_FOLDER
        case "tag":
            value = value.lstrip("#")
        case "property" | "column" if re.search(r"""[=<>~!()"'|\\]""", value):
            raise Invalid("cannot hold a quote, a bracket or any of = < > ~ ! | \\")
        case "address" if not re.fullmatch(r"https?://[^\s/]+\S*", value):
            raise Invalid("should start with https:// or http://, and have no spaces")
        case "days" | "number" if not re.fullmatch(r"[1-9][0-9]{0,4}", value):
            raise Invalid("should be a whole number, from 1 up")
    return value


def whole_timing(words: str, usual: str, now: datetime) -> str | None:
    """`words`, with the days or the time of day that they leave out taken from `usual`."""
    for whole in (words, *_completions(words, usual)):
        with suppress(Invalid):
            parse_when(whole, now)
            return whole
    return None


def _completions(words: str, usual: str) -> list[str]:
    """What "fridays", "at 6pm", "every evening" or "weekly" may mean, beside `usual`."""
    days, hour, minute = "", 9, "00"
    if found := _USUAL.fullmatch(usual.lower()):
        days, hour, minute = found[1], int(found[2]), found[3] or "00"
        hour = hour % 12 + 12 * (found[4] == "pm") if found[4] else hour
    for part, (first, middle, end) in _PARTS_OF_DAY.items():
        if part in words.lower() and not first <= hour < end:
            hour, minute = middle, "00"
    weekly = (
        days if re.fullmatch(r"(on |every )?\w+days?", days) and "week" not in days else "mondays"
    )
    with_day = _MONTHLY.sub("on the 1st of every month", _WEEKLY.sub(weekly, words))
    time = f"at {hour:0>2}:{minute}"
    timed = [f"{words} {time}", with_day, f"{with_day} {time}"]
    return timed + [f"{days} {words}"] * bool(days)


def job_of(recipe: Recipe, values: Mapping[str, str], now: datetime) -> SavedJson:
    """`values` has a checked value for each input. Raises Invalid for a timing."""
    named = {"name": recipe.name} | (
        {"description": recipe.description} if recipe.description else {}
    )
    job: SavedJson = named | filled(recipe.job, recipe, values)
    for name, each in recipe.inputs.items():
        if each.type == "time" and values[name] and job.get("schedule") == values[name]:
            try:
                words = whole_timing(values[name], each.default, now) or values[name]
                job["schedule"] = parse_when(words, now)
            except Invalid as error:
                raise Invalid(str(error), {f"inputs.{name}": str(error)}) from None
    return job


def with_changes(job: SavedJson, changes: SavedJson) -> SavedJson:
    """A job that notes start, if it is put on a timetable, watches the same notes instead."""
    changed = dict(merge_patch(job, changes))
    if schedule := changes.get("schedule"):
        changed["schedule"], own = schedule, job.get("schedule")
        is_event = isinstance(schedule, dict) and schedule.get("kind") == "event"
        if isinstance(own, dict) and own.get("path") and not is_event:
            changed.setdefault("watch", [own["path"]])
    return changed


def filled(value: Any, recipe: Recipe, values: Mapping[str, str], key: str = "") -> Any:
    """A text that uses a blank input is left out, and so is a list or object that this empties."""
    if isinstance(value, str):
        return _text(value, recipe, values, key)
    if isinstance(value, list):
        items = [item for each in value for item in _items(each, recipe, values, key)]
        kept: Any = [each for each in items if each is not _LEFT_OUT]
    elif isinstance(value, dict):
        pairs = {
            name: filled(each, recipe, values, f"{key}.{name}") for name, each in value.items()
        }
        if key == ".output" and pairs.get("note") is _LEFT_OUT:
            return _LEFT_OUT
        kept = {name: each for name, each in pairs.items() if each is not _LEFT_OUT}
    else:
        return value
    return _LEFT_OUT if value and key and not kept else kept


def _items(item: Any, recipe: Recipe, values: Mapping[str, str], key: str) -> list[Any]:
    """An input of the type `list` that stands alone in a list gives an item for each part."""
    name = found[1] if isinstance(item, str) and (found := PLACEHOLDER.fullmatch(item)) else None
    if name and recipe.inputs[name].type == "list":
        return list(filter(None, dict.fromkeys(each.strip() for each in values[name].split(","))))
    return [filled(item, recipe, values, key)]


def _text(text: str, recipe: Recipe, values: Mapping[str, str], key: str) -> Any:
    used = [name for name in PLACEHOLDER.findall(text) if name]
    if not all(map(values.get, used)):
        return _LEFT_OUT
    if used and text == f"${{{used[0]}}}" and recipe.inputs[used[0]].type in ("days", "number"):
        return int(values[used[0]])
    is_glob = key in (".schedule.path", ".watch") and "://" not in text
    if is_glob and used and values[used[0]] == TOP_FOLDER:
        return "*.md"  # the loose notes, and never all that the vault holds

    def value_of(found: re.Match[str]) -> str:
        if not found[1]:
            return "${"
        if is_glob and recipe.inputs[found[1]].type == "folder":
            return re.sub(r"[{}]", "?", re.sub(r"[*?\[]", r"[\g<0>]", values[found[1]]))
        return values[found[1]]

    return PLACEHOLDER.sub(value_of, text).removeprefix("//")
