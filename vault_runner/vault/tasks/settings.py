"""What the settings of Tasks, Kanban and Reminder say about a vault's tasks."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vault_runner.vault.periodic.settings import locale_settings
from vault_runner.vault.plugin_settings import Saved, is_on, plugin_settings, read_settings
from vault_runner.vault.syntax.properties import BrokenProperties, read_properties
from vault_runner.vault.syntax.task_fields import DateStyles
from vault_runner.vault.vault import Vault

STATUS_TYPES = ("TODO", "IN_PROGRESS", "ON_HOLD", "DONE", "CANCELLED", "NON_TASK")
_TASKS = "obsidian-tasks-plugin"
_BOARD_SETTINGS = re.compile(r"^%% kanban:settings\s*```\w*\s*(\{.*\})\s*```", re.M)
_BOARD_ARCHIVE = re.compile(r"^\*\*\*\s*\n## ", re.M)


class TaskStatus(NamedTuple):
    type: str
    """One of STATUS_TYPES."""
    name: str
    next_mark: str = "x"

    @property
    def is_open(self) -> bool:
        return self.type not in ("DONE", "CANCELLED", "NON_TASK")


FORWARDED = TaskStatus("TODO", "forwarded")
_USUAL_STATUSES = {
    " ": TaskStatus("TODO", "open"),
    "x": TaskStatus("DONE", "done", " "),
    "X": TaskStatus("DONE", "done", " "),
    "/": TaskStatus("IN_PROGRESS", "in progress"),
    "-": TaskStatus("CANCELLED", "cancelled", " "),
    ">": FORWARDED,
}


@dataclass(frozen=True)
class TaskSettings:
    """The defaults are those of the Tasks plugin."""

    plugin_on: bool = False
    global_filter: str = ""
    statuses: Mapping[str, TaskStatus] = field(default_factory=_USUAL_STATUSES.copy)
    writes_dataview: bool = False
    stamps: tuple[str, ...] = ("completion", "cancelled")
    """The dates that are added by themselves."""
    next_goes_below: bool = False
    next_drops_scheduled: bool = False
    dated_by_name: tuple[str, ...] = ()
    """Folders where a date in a note's name schedules its undated tasks. "" is everywhere."""
    name_format: str = ""
    styles: DateStyles = field(default_factory=DateStyles)
    is_board: bool = False
    archive_line: int | None = None
    """Where a Kanban board's archive starts."""

    def status(self, mark: str) -> TaskStatus:
        """As in Tasks, a mark that is not known leaves a task to do."""
        return self.statuses.get(mark) or TaskStatus("TODO", f"open, marked {mark}")

    def clicked_to(self, mark: str, type: str) -> str | None:
        """The first mark of this type that clicking on `mark` leads to, if any does."""
        for _ in self.statuses:
            mark = self.status(mark).next_mark
            if self.status(mark).type == type:
                return mark
        return None

    def mark_of(self, type: str) -> str | None:
        return next((mark for mark, each in self.statuses.items() if each.type == type), None)

    def for_board(self, text: str) -> "TaskSettings":
        """These settings with those of a Kanban board on top. Any other note changes nothing."""
        own = {}
        with suppress(BrokenProperties):
            own = dict(read_properties(text)) if "kanban-plugin" in text else {}
        if "kanban-plugin" not in own:
            return self
        if found := _BOARD_SETTINGS.search(text):
            with suppress(ValueError, RecursionError):
                own |= json.loads(found[1])
        archive = _BOARD_ARCHIVE.search(text)
        line = text.count("\n", 0, archive.start()) + 1 if archive else None
        styles = _with_kanban(self.styles, Saved(own))
        return replace(self, styles=styles, is_board=True, archive_line=line)


def task_settings(vault: Vault) -> TaskSettings:
    saved = plugin_settings(vault, _TASKS)
    stamps = {
        "completion": saved.flag("setDoneDate", True),
        "cancelled": saved.flag("setCancelledDate", True),
        "created": saved.flag("setCreatedDate"),
    }
    folders = tuple(folder.strip("/") for folder in saved.texts("filenameAsDateFolders"))
    return TaskSettings(
        plugin_on=is_on(vault, _TASKS),
        global_filter=saved.text("globalFilter"),
        statuses=_statuses(saved.part("statusSettings")),
        writes_dataview=saved.text("taskFormat") == "dataview",
        stamps=tuple(name for name, is_set in stamps.items() if is_set),
        next_goes_below=saved.flag("recurrenceOnNextLine"),
        next_drops_scheduled=saved.flag("removeScheduledDateOnRecurrence"),
        dated_by_name=(folders or ("",)) if saved.flag("useFilenameAsScheduledDate") else (),
        name_format=saved.text("filenameAsScheduledDateFormat"),
        styles=_styles(vault),
    )


def _statuses(saved: Saved) -> dict[str, TaskStatus]:
    own: dict[str, TaskStatus] = {}
    for each in saved.parts("coreStatuses") + saved.parts("customStatuses"):
        mark, after = each.values.get("symbol"), each.values.get("nextStatusSymbol")
        if isinstance(mark, str) and len(mark) == 1:
            name = each.text("name").lower()
            name = "open" if name in ("todo", "") else name
            kind = each.text("type") if each.text("type") in STATUS_TYPES else "TODO"
            status = TaskStatus(kind, name, after[0] if isinstance(after, str) and after else "x")
            own.setdefault(mark, status)  # Tasks ignores a mark's second definition
    return own | {mark: each for mark, each in _USUAL_STATUSES.items() if mark not in own}


def _styles(vault: Vault) -> DateStyles:
    reminder = plugin_settings(vault, "obsidian-reminder-plugin").part("settings")
    # With no format of its own, Kanban takes that of the daily notes, or of templates.
    defaults = [
        read_settings(vault, "daily-notes.json").text("format"),
        plugin_settings(vault, "nldates-obsidian").text("format"),
        read_settings(vault, "templates.json").text("dateFormat"),
    ]
    with_time = re.sub(r"[T ]+[Hhk].*", "", reminder.text("dateTimeFormat"))
    styles = DateStyles(
        kanban_formats=tuple(filter(None, defaults)),
        reminder_formats=tuple(filter(None, (reminder.text("dateFormat"), with_time))),
        locale=locale_settings(vault).locale(),
    )
    return _with_kanban(styles, plugin_settings(vault, "obsidian-kanban"))


def _with_kanban(styles: DateStyles, saved: Saved) -> DateStyles:
    return styles._replace(
        kanban_trigger=saved.text("date-trigger") or styles.kanban_trigger,
        kanban_formats=tuple(filter(None, (saved.text("date-format"), *styles.kanban_formats))),
    )
