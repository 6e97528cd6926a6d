"""The `{{names}}` of one run, and how a step's arguments are filled with them."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache, partial
from typing import Any

from vault_runner.rows.escaping import in_body, is_link, shown
from vault_runner.rows.filters import Filtering
from vault_runner.rows.names import Names, NoValue
from vault_runner.rows.rows import KnownPath, text_of
from vault_runner.runs.execute.active_run import ActiveRun
from vault_runner.runs.job_state.thread import period_start
from vault_runner.runs.value_keys import LAST_SUCCESS
from vault_runner.settings.job_work import RUN_NAMES
from vault_runner.tools.base import Tool
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.periodic.periods import Period


def _since(run: ActiveRun) -> str:
    last = run.recall(LAST_SUCCESS)
    since = datetime.fromisoformat(last).astimezone(run.now.tzinfo) if last else period_start(run)
    return f"{since:%Y-%m-%d %H:%M}"


def _periodic_note(period: Period, run: ActiveRun) -> str:
    return KnownPath(PeriodicNotes(run.services.vault, period).path(run.now.date()))


PERIODIC_NOTES: dict[str, Period] = {"daily_note": "day", "weekly_note": "week"}
_VALUES: dict[str, Callable[[ActiveRun], str]] = {
    "date": lambda run: f"{run.now:%Y-%m-%d}",
    "time": lambda run: f"{run.now:%H:%M}",
    "weekday": lambda run: f"{run.now:%A}",
    "year": lambda run: f"{run.now:%Y}",
    "month": lambda run: f"{run.now:%m}",
    "since": _since,
    "period": lambda run: f"{_since(run)} to {run.now:%Y-%m-%d %H:%M}",
    **{name: partial(_periodic_note, period) for name, period in PERIODIC_NOTES.items()},
}
_PATHS = ("path", "to", "folder", "template")
_MARKDOWN = ("content", "new")


def names_of(run: ActiveRun) -> Names:
    """Those that any text of the job may use. Filling them in blocks."""
    read = cache(lambda name: _VALUES[name](run))
    readers = {name: partial(read, name) for name in RUN_NAMES}
    return Names(readers, Filtering(run.context.dates, run.remark))


def filled_arguments(
    names: Names, arguments: Mapping[str, Any], tool: Tool | None = None
) -> dict[str, Any]:
    """Each value is written as its argument requires. Raises NoValue if one is missing."""
    schemas = tool.parameters.get("properties", {}) if tool else {}
    return {
        key: _argument(names, key, value, tool, _takes_text(schemas.get(key, {})))
        for key, value in arguments.items()
    }


def _argument(names: Names, key: str, value: Any, tool: Tool | None, takes_text: bool) -> Any:
    writes = tool is not None and tool.risk == "write"
    if "{{" not in str(value):
        return value
    if key == "where" and isinstance(value, list) and (tool is None or tool.tool_class == "vault"):
        return names.conditions(value)
    if isinstance(value, list):
        filled = (_argument(names, key, each, tool, False) for each in value)
        return [item for each in filled for item in (each if isinstance(each, list) else [each])]
    if isinstance(value, dict):
        return {name: _argument(names, "", each, tool, False) for name, each in value.items()}
    if not isinstance(value, str):
        return value
    if key in _PATHS and (tool is None or tool.tool_class == "vault"):
        may_be_new = key == "to" or (tool is not None and tool.name == "create_note")
        return names.path(value, bool if not writes else _nothing if may_be_new else is_link)
    if (result := names.value(value)) in (None, []) and (writes or key == "url"):
        raise NoValue(value)
    if key == "url":
        return names.address(value)
    if writes and key in _MARKDOWN:
        return names.markdown(value)
    if key == "heading":
        return heading_of(names, value)
    return text_of(result) if takes_text else result


def heading_of(names: Names, text: str) -> str:
    return names.text(text, lambda value: " ".join(in_body(shown(value)).split()))


def _nothing(_: object) -> bool:
    return False


def _takes_text(schema: Mapping[str, Any]) -> bool:
    kinds = {str(each.get("type")) for each in schema.get("anyOf", [schema])}
    return kinds - {"null"} == {"string"}
