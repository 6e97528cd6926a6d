"""The shapes of other plugins' settings that are understood, and which files are of another.

They are those of Templater 2.25, Tasks 8.3, Periodic Notes 0.0.17 and 1.0, and Calendar 1.5. Only
the keys that are read are listed. A plugin saves all its keys, so one that is gone was renamed.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.vault.periodic.locales import WEEKDAYS
from vault_runner.vault.periodic.settings import ADJECTIVES
from vault_runner.vault.plugin_settings import is_core_on, plugin_settings, read_settings
from vault_runner.vault.tasks.settings import STATUS_TYPES
from vault_runner.vault.templates.locations import TEMPLATER_MODES
from vault_runner.vault.vault import Vault

_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "an object"}
_CORE_FILES = {
    "daily-notes.json": {"folder": str, "format": str, "template": str},
    "templates.json": {"folder": str, "dateFormat": str, "timeFormat": str},
}
_SWITCHES = (
    'turn on "Installed community plugin list" and "Active community plugin list" in Obsidian\'s '
    "Settings, under Sync, on each machine."
)


class _Plugin(NamedTuple):
    name: str
    at_stake: str
    shape: Mapping[str, Any]
    """By key: a type, a tuple of the values allowed, an object's shape, or a list of one shape."""
    telling_keys: tuple[str, ...]
    """Every known version saves one of these."""


_PERIOD = {"enabled": bool, "folder": str, "format": str, "template": str, "templatePath": str}
_CALENDAR_SET = {"id": str, **{str(period): _PERIOD for period in ADJECTIVES}}
_STATUS = {"symbol": str, "name": str, "nextStatusSymbol": str, "type": (*STATUS_TYPES, "EMPTY")}
_PLUGINS = {
    "templater-obsidian": _Plugin(
        "Templater",
        "New notes may lack their template",
        {
            "data_version": (2,),
            "templates_folder": str,
            "trigger_on_file_creation": bool,
            "trigger_on_file_creation_mode": TEMPLATER_MODES,
            "enable_folder_templates": bool,
            "enable_file_templates": bool,
            "folder_templates": [{"folder": str, "template": str}],
            "file_templates": [{"regex": str, "template": str}],
            "ignore_folders_on_creation": [{"folder": str}],
            "startup_templates": [str],
        },
        ("trigger_on_file_creation_mode", "trigger_on_file_creation"),
    ),
    "periodic-notes": _Plugin(
        "Periodic Notes",
        "Periodic notes may get the wrong folder, name or template",
        dict.fromkeys(ADJECTIVES.values(), _PERIOD)
        | {"activeCalendarSet": str, "calendarSets": [_CALENDAR_SET]},
        ("calendarSets", *ADJECTIVES.values()),
    ),
    "obsidian-tasks-plugin": _Plugin(
        "Tasks",
        "Tasks may be read and completed otherwise than in Obsidian",
        {
            "globalFilter": str,
            "taskFormat": ("tasksPluginEmoji", "dataview"),
            "statusSettings": {"coreStatuses": [_STATUS], "customStatuses": [_STATUS]},
            "setDoneDate": bool,
            "setCancelledDate": bool,
            "setCreatedDate": bool,
            "recurrenceOnNextLine": bool,
            "removeScheduledDateOnRecurrence": bool,
            "useFilenameAsScheduledDate": bool,
            "filenameAsScheduledDateFormat": str,
            "filenameAsDateFolders": [str],
        },
        ("globalFilter",),
    ),
    "calendar": _Plugin(
        "Calendar",
        "Weekly notes may get the wrong days, folder, name or template",
        {
            "weekStart": ("locale", *WEEKDAYS),
            "localeOverride": str,
            "showWeeklyNote": bool,
            "weeklyNoteFolder": str,
            "weeklyNoteFormat": str,
            "weeklyNoteTemplate": str,
        },
        ("weekStart",),
    ),
}


def settings_not_understood(vault: Vault) -> list[str]:
    """A message for each settings file that is in use, and is broken or of an unknown shape."""
    messages = []
    for name in (*_PLUGINS, *_CORE_FILES):
        try:
            messages.append(_of_plugin(vault, name) if name in _PLUGINS else _of_core(vault, name))
        except VaultRunnerError as error:
            messages.append(str(error))
    return list(dict.fromkeys(filter(None, messages)))


def _of_plugin(vault: Vault, id: str) -> str:
    plugin, saved = _PLUGINS[id], plugin_settings(vault, id).values
    faults = list(dict.fromkeys(_misfits(saved, plugin.shape, "")))
    if saved and not saved.keys() & plugin.telling_keys:
        faults.append(f"there is no `{plugin.telling_keys[0]}`")
    if not faults:
        return ""
    return (
        f'The settings of {plugin.name}, in "{vault.config_dir}/plugins/{id}/data.json", are of a '
        f"shape that is not understood: {'; '.join(faults[:3])}. {plugin.at_stake}. Set those "
        "options again in Obsidian, or upgrade Vault Runner."
    )


def _of_core(vault: Vault, file: str) -> str:
    fault = next(_misfits(read_settings(vault, file).values, _CORE_FILES[file], ""), "")
    return fault and f'In "{vault.config_dir}/{file}", {fault}. Set it again in Obsidian.'


def _misfits(value: Any, shape: Any, place: str) -> Iterator[str]:
    kind: Any = shape if isinstance(shape, type) else type(shape)
    if value is None:
        return
    if kind is tuple:
        yield from [] if value in shape else [f"`{place}` is {str(value)[:40]}"]
    elif not isinstance(value, kind):
        yield f"`{place}` is not {_KINDS[kind]}"
    elif kind is list:
        for item in value:
            yield from _misfits(item, shape[0], f"{place}[]")
    elif kind is dict:
        if place and value and not value.keys() & shape.keys():
            yield f"`{place}` has no `{next(iter(shape))}`"
        for key, inner in shape.items():
            yield from _misfits(value.get(key), inner, f"{place}.{key}".lstrip("."))


def sync_advice(vault: Vault, has_settings: bool) -> str | None:
    """None where Sync is off. Its switches are not kept in the vault, so they cannot be checked."""
    try:
        was_opened = (vault.root / vault.config_dir / "core-plugins.json").exists()
        if not (was_opened and is_core_on(vault, "sync")):
            return None
    except VaultRunnerError:
        return None
    if has_settings:
        return f"For Obsidian Sync to carry the jobs to another machine, {_SWITCHES}"
    return f"If another machine has jobs in this vault, Obsidian Sync left them out: {_SWITCHES}"
