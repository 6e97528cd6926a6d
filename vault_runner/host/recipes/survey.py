"""What a vault holds, from one look at its index, for any number of recipes. Blocking."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from vault_runner.errors import VaultRunnerError
from vault_runner.host.recipes.recipe import Need
from vault_runner.runs.services import Services
from vault_runner.runs.visibility import privacy_of
from vault_runner.vault.index import Record, View
from vault_runner.vault.paths import is_inside, is_note
from vault_runner.vault.periodic.moment import fits
from vault_runner.vault.periodic.settings import PeriodSettings, period_settings
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.query.conventions import folder_counts
from vault_runner.vault.tables import Spelling, Table, open_table

TABLES = (".csv", ".tsv", ".xlsx")
_DAY = re.compile(r"\d{4}-?\d\d-?\d\d[^/]*$")
_RECORDINGS = (".m4a", ".mp3", ".wav", ".ogg", ".opus", ".flac", ".webm")


class Survey:
    """Private notes are not in it, since a draft shows its findings to a model."""

    def __init__(self, services: Services) -> None:
        self.services = services
        self.vault = services.vault
        self.settings = services.settings
        self.now = services.clock().astimezone(self.settings.zone)
        self._tables: dict[str, Table | None] = {}

    @cached_property
    def files(self) -> list[Record]:
        return self.services.index.files(View(visibility=Visibility(privacy_of(self.services))))

    @cached_property
    def notes(self) -> list[Record]:
        jobs_note = self.settings.options.jobs_note
        return [file for file in self.files if is_note(file.path) and file.path != jobs_note]

    @cached_property
    def by_folder(self) -> dict[str, list[Record]]:
        """The notes that lie directly in each folder. The top one is ""."""
        found = defaultdict(list)
        for note in self.notes:
            found[note.path.rpartition("/")[0]].append(note)
        return found

    @cached_property
    def folders(self) -> dict[str, int]:
        """How many notes are under each, the fullest first. An inbox is often empty."""
        counts, exclusions = folder_counts(self.notes), self.services.index.exclusions()
        privacy = privacy_of(self.services)
        for entry in self.vault.root.iterdir():
            name = entry.name
            is_empty = name not in counts and name[0] != "." and entry.is_dir()
            if is_empty and not (
                exclusions.is_asked_for(name) or privacy.labels_from(f"{name}/-.md")
            ):
                counts[name] = 0
        runs = self.settings.run_folders
        return {name: count for name, count in counts.most_common() if not is_inside(name, runs)}

    @cached_property
    def properties(self) -> dict[str, list[Any]]:
        """The values that each property or inline field has, the commonest property first."""
        return _values_in(self.notes)

    @cached_property
    def daily_properties(self) -> dict[str, list[Any]]:
        """The same for daily notes, and others that have a day in their name."""
        folder = f"{self._daily.folder}/" if self._daily else "/"
        return _values_in(n for n in self.notes if n.path.startswith(folder) or _DAY.search(n.path))

    @cached_property
    def tags(self) -> dict[str, int]:
        tagged = (note for note in self.notes if note.tags_json)
        return dict(Counter(tag for note in tagged for tag in note.tags()).most_common())

    @cached_property
    def tables(self) -> list[str]:
        """The latest first."""
        found = (file for file in self.files if file.path.lower().endswith(TABLES))
        return [file.path for file in sorted(found, key=lambda file: -file.mtime_ns)]

    @property
    def channels(self) -> list[str]:
        saved = self.settings.options.plugins.get("notifications", {}).get("channels")
        return list(saved) if isinstance(saved, dict) else []

    @cached_property
    def new_notes_folder(self) -> str:
        with suppress(VaultRunnerError):  # `doctor` reports it
            saved = read_settings(self.vault, "app.json")
            if saved.text("newFileLocation") == "folder":
                return saved.path("newFileFolderPath")
        return ""

    def table(self, path: str) -> Table | None:
        if path not in self._tables:
            self._tables[path] = None
            with suppress(VaultRunnerError):
                if path in self.tables and (data := self.vault.read_bytes(path)):
                    self._tables[path] = open_table(path, data, Spelling())
        return self._tables[path]

    def exists(self, path: str) -> bool:
        with suppress(VaultRunnerError, OSError):
            return (self.vault.root / self.vault.locate(path.strip("/"))).exists()
        return False

    def lacks(self, needs: tuple[Need, ...]) -> Iterator[str]:
        """What the vault does not hold. The check of the job itself finds the other needs."""
        if "tasks" in needs and not any(note.tasks_json and note.tasks() for note in self.notes):
            yield "No note has a task, such as `- [ ] Order clay`, so it would find nothing yet."
        if "tags" in needs and not any(note.tags_json and note.tags() for note in self.notes):
            yield "No note has a tag yet, so it has none to go by."
        if "folders" in needs and len(self.by_folder.keys() - {""}) < 2:
            yield "Fewer than two folders hold notes, so it has none to choose from."
        if "tables" in needs and not self.tables:
            yield "The vault has no CSV or Excel file, so it would find nothing yet."
        if "recordings" in needs and not any(
            posixpath.splitext(file.path)[1].lower() in _RECORDINGS for file in self.files
        ):
            yield "The vault has no recording, so it would find nothing yet."

    @property
    def keeps_daily_notes(self) -> bool:
        return bool(self._daily and self._daily.folder) or self.has_daily_notes_on_top

    @cached_property
    def has_daily_notes_on_top(self) -> bool:
        names, daily = (note.path[:-3] for note in self.by_folder.get("", ())), self._daily
        return bool(daily and not daily.folder and any(fits(name, daily.format) for name in names))

    @cached_property
    def _daily(self) -> PeriodSettings | None:
        with suppress(VaultRunnerError):
            return period_settings(self.vault, "day")
        return None


def _values_in(notes: Iterable[Record]) -> dict[str, list[Any]]:
    found = defaultdict(list)
    for note in notes:
        if note.properties_json or note.fields_json:
            for name, value in (
                note.all_properties() if note.fields_json else note.properties()
            ).items():
                if value not in (None, "", []):
                    found[name].append(value)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))
