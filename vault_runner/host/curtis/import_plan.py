"""The working state of an import from Curtis: both settings files' JSON, and the report."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from typing_extensions import TypedDict

from vault_runner.settings.edits import SavedJson
from vault_runner.settings.settings import Settings


class CurtisReport(TypedDict):
    source: str
    dry_run: bool
    imported: list[str]
    already_here: list[str]
    left_behind: list[str]
    variables: dict[str, str]
    """Each variable that the user has to set, and what it is for. Never the secret itself."""
    warnings: list[str]


@dataclass
class ImportPlan:
    theirs: SavedJson
    before: Settings
    ours: SavedJson
    """Our settings, which the import adds to in place."""
    report: CurtisReport
    skipped_providers: set[str] = field(default_factory=set)
    """Providers that were not imported. In our settings their id means another address, or none."""

    def objects(self, key: str) -> Iterator[SavedJson]:
        """Yield the objects in Curtis's list `key`, and report any other item as skipped."""
        items = self.theirs.get(key) or []
        if not isinstance(items, list):
            self.skip(f"`{key}`: it should be a list, in [ ].")
            return
        for place, item in enumerate(items, 1):
            if isinstance(item, dict):
                yield item
            else:
                self.skip(f"Item {place} of `{key}`: it should be an object, in {{ }}.")

    def append(self, key: str, item: SavedJson, subject: str) -> None:
        self.ours[key] = self.ours.get(key) or []
        self.ours[key].append(item)
        self.report["imported"].append(subject)

    def skip(self, why: str) -> None:
        """Report that something is not imported, and why."""
        self.report["left_behind"].append(why)

    def variable(self, purpose: str, *words: str) -> str:
        """Choose an unused environment variable for a secret, and list it in the report.

        The CURTIS prefix keeps it from naming a secret that is meant for another service.
        """
        plain = unicodedata.normalize("NFKD", " ".join(words)).encode("ascii", "ignore").decode()
        stem = "_".join(["CURTIS", *re.findall(r"[A-Z0-9]+", plain.upper())])
        name, number = stem, 1
        while name in self.report["variables"] or name in self._variables_in_use:
            name = f"{stem}_{(number := number + 1)}"
        self.report["variables"][name] = purpose
        return name

    @cached_property
    def _variables_in_use(self) -> set[str]:
        return set(re.findall(r"CURTIS_\w+", json.dumps(self.before.saved)))


def text(item: Any, key: str) -> str:
    value = item.get(key) if isinstance(item, dict) else None
    return value.strip() if isinstance(value, str) else ""
