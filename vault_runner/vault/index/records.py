"""What the index keeps about each file, and which files a query is about."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_runner.vault.index.excluded import Exclusions
from vault_runner.vault.paths import is_conflict_copy, is_inside, link_name, name_key, path_key
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.syntax.links import Link
from vault_runner.vault.syntax.tasks import Task

Where = tuple[str, list[str]]
"""An SQL condition, and its parameters."""
_WIKILINK = re.compile(r"\[\[([^#|\]]*)[^\]]*+\]\]")


@dataclass(frozen=True)
class View:
    """The part of the vault that a query is about."""

    folders: tuple[str, ...] = ()
    """Folders or single files. Empty means everywhere."""
    hidden: bool = False
    """Whether run notes and conflict copies count."""
    staged: Mapping[str, str | None] = field(default_factory=dict)
    """Texts that stand in for what is on disk. None is a deletion."""

    excluded: bool = False
    """Whether excluded files and templates count. They also do if `hidden` or `folders` asks."""
    visibility: Visibility | None = None
    """What it withholds is in no answer, whatever the other fields ask. None is for the user."""

    def sql(self, id_column: str, exclusions: Exclusions) -> Where:
        """The view as a condition on a column of file ids."""
        # The `+` keeps FTS5 from searching once for each id.
        conditions, keys = ["1" if self.hidden else f"{id_column} > 0"], list[str]()
        if self.folders and "" not in self.folders:
            inside, keys = _inside(self.folders)
            conditions.append(f"+{id_column} IN (SELECT id FROM files WHERE {inside})")
        if exclusions and not (self.hidden or self.excluded):
            asked, asked_keys = _inside(self._asked_for(exclusions))
            left_out = f"SELECT id FROM files WHERE excluded = 1 AND NOT ({asked})"
            conditions.append(f"+{id_column} NOT IN ({left_out})")
            keys += asked_keys
        return " AND ".join(conditions), keys

    def has(self, path: str, exclusions: Exclusions) -> bool:
        """As `sql`, for a path alone, which does not tell whether it is a run note."""
        if self.folders and not is_inside(path, self.folders):
            return False
        if self.hidden:
            return True
        is_left_out = not self.excluded and exclusions.covers(path)
        return not is_conflict_copy(path) and (
            not is_left_out or is_inside(path, self._asked_for(exclusions))
        )

    def _asked_for(self, exclusions: Exclusions) -> list[str]:
        return [folder for folder in self.folders if folder and exclusions.is_asked_for(folder)]


def _inside(folders: Sequence[str]) -> Where:
    # "0" is the character after "/".
    condition = " OR ".join(["key = ? OR key > ? AND key < ?"] * len(folders)) or "0"
    return condition, [path_key(folder) + end for folder in folders for end in ("", "/", "0")]


class Record(NamedTuple):
    """One file. Its facts stay JSON until they are asked for, since most never are."""

    path: str
    mtime_ns: int
    unreadable: str
    """Why the note's text cannot be read, or empty if it can."""
    broken: bool
    """Whether its properties are not valid YAML."""
    properties_json: str | None
    fields_json: str | None
    tags_json: str | None
    links_json: str | None
    tasks_json: str | None

    def properties(self) -> dict[str, Any]:
        return dict(json.loads(self.properties_json or "{}"))

    def all_properties(self) -> dict[str, Any]:
        """The properties and the inline fields. A name that is both has the values of both."""
        found = self.properties()
        for name, value in json.loads(self.fields_json or "{}").items():
            found[name] = _items(found[name]) + _items(value) if name in found else value
        return found

    def tags(self) -> list[str]:
        return list(json.loads(self.tags_json or "[]"))

    def links(self) -> list[Link]:
        return [Link(*link) for link in json.loads(self.links_json or "[]")]

    def tasks(self) -> list[Task]:
        return [Task(*task) for task in json.loads(self.tasks_json or "[]")]


def records(db: sqlite3.Connection, where: Where) -> list[Record]:
    rows = db.execute(
        "SELECT path, mtime_ns, unreadable, broken, properties, fields, tags, links, tasks "
        f"FROM files LEFT JOIN facts USING (id) WHERE {where[0]}",
        where[1],
    )
    return [Record(*row) for row in rows]


def texts_of(properties: Mapping[str, Any], name: str) -> list[str]:
    """A property's value, or each item of its list, as text."""
    wanted = name_key(name)
    return [
        item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
        for key, value in properties.items()
        if name_key(key) == wanted
        for item in _items(value)
        if item not in (None, "")
    ]


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def has_tag(found: Iterable[str], wanted: str) -> bool:
    """Whether `found` has the tag, or one nested under it: `work` matches `work/clients`."""
    key = path_key(wanted.strip().lstrip("#")) + "/"
    return any((path_key(tag) + "/").startswith(key) for tag in found)


def values_of(note: Record, name: str) -> list[str]:
    """The values of a property or inline field. `tags` are all the note's tags, without `#`."""
    return note.tags() if name_key(name) == "tags" else texts_of(note.all_properties(), name)


def value_key(value: str) -> str:
    """`value` normalised for comparison, so that `[[Books]]` equals `Books`."""
    link = _WIKILINK.fullmatch(value.strip())
    return link_name(link[1].strip()) if link else path_key(value.strip())
