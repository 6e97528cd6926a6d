"""What the index keeps about each file: putting it in, and getting it out."""

import json
import posixpath
import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_runner.vault.index.query import fold
from vault_runner.vault.index.run_notes import add_run_note, names_as_written
from vault_runner.vault.paths import is_conflict_copy, is_note, path_key
from vault_runner.vault.syntax.links import Link, find_links
from vault_runner.vault.syntax.markdown import tags
from vault_runner.vault.syntax.properties import BrokenProperties, is_run_note, read_properties
from vault_runner.vault.syntax.tasks import Task, find_tasks
from vault_runner.vault.vault import Entry


@dataclass(frozen=True)
class View:
    """The part of the vault that a query is about."""

    folders: tuple[str, ...] = ()
    """Folders or single files. Empty means everywhere."""
    hidden: bool = False
    """Whether run notes and conflict copies count."""
    staged: Mapping[str, str | None] = field(default_factory=dict)
    """Texts that stand in for what is on disk. None is a deletion."""

    def sql(self, id_column: str) -> tuple[str, list[str]]:
        """The view as a condition on a column of file ids, with its parameters."""
        condition = "1" if self.hidden else f"{id_column} > 0"
        if not self.folders or "" in self.folders:
            return condition, []
        # "0" is the character after "/". The `+` keeps FTS5 from searching once for each id.
        inside = " OR ".join(["key = ? OR key > ? AND key < ?"] * len(self.folders))
        keys = [path_key(folder) + end for folder in self.folders for end in ("", "/", "0")]
        return f"{condition} AND +{id_column} IN (SELECT id FROM files WHERE {inside})", keys


class Record(NamedTuple):
    """One file. Its facts stay JSON until they are asked for, since most never are."""

    path: str
    mtime_ns: int
    unreadable: str
    """Why the note's text cannot be read, or empty if it can."""
    broken: bool
    """Whether its properties are not valid YAML."""
    properties_json: str | None
    tags_json: str | None
    links_json: str | None
    tasks_json: str | None

    def properties(self) -> dict[str, Any]:
        return dict(json.loads(self.properties_json or "{}"))

    def tags(self) -> list[str]:
        return list(json.loads(self.tags_json or "[]"))

    def links(self) -> list[Link]:
        return [Link(*link) for link in json.loads(self.links_json or "[]")]

    def tasks(self) -> list[Task]:
        return [Task(*task) for task in json.loads(self.tasks_json or "[]")]


def records(db: sqlite3.Connection, view: View, only_unreadable: bool) -> list[Record]:
    condition, parameters = view.sql("id")
    rows = db.execute(
        "SELECT path, mtime_ns, unreadable, broken, properties, tags, links, tasks "
        f"FROM files LEFT JOIN facts USING (id) WHERE {condition}"
        + (" AND unreadable != ''" if only_unreadable else ""),
        parameters,
    )
    return [Record(*row) for row in rows]


def store(db: sqlite3.Connection, entry: Entry, text: str = "", unreadable: str = "") -> None:
    """Add one file, in place of what was known of it."""
    remove(db, entry.path)
    run_note, conflict = is_run_note(text), is_conflict_copy(entry.path)
    end, step = ("min", -1) if run_note or conflict else ("max", 1)
    [id_] = db.execute(f"SELECT {end}(ifnull({end}(id), 0), 0) + {step} FROM files").fetchone()
    db.execute(
        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
        (id_, entry.path, path_key(entry.path), *entry[1:], unreadable),
    )
    if not is_note(entry.path):
        return
    try:
        properties, broken = read_properties(text), False
    except BrokenProperties:
        properties, broken = {}, True
    if run_note:
        properties |= names_as_written(properties, text)
    listed = [tag for item in texts_of(properties, "tags") for tag in re.findall(r"[^\s,#]+", item)]
    links = find_links(text)
    facts = (properties, list(dict.fromkeys(listed + tags(text))), links, find_tasks(text))
    db.execute(
        "INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)",
        (id_, broken, *(json.dumps(fact) if fact else None for fact in facts)),
    )
    names = {link_name(link.target) for link in links}
    db.executemany("INSERT INTO linked VALUES (?, ?)", [(name, id_) for name in names])
    title = "\n".join([posixpath.basename(entry.path)[:-3], *texts_of(properties, "aliases")])
    body = text + "".join(f"\n#{tag}" for tag in listed)  # so that `#tag` finds both kinds
    for table, words in (("titles", title), ("words", f"{title}\n{body}")):
        db.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", (id_, fold(words)))
    if run_note and not conflict:
        add_run_note(db, id_, properties, entry.mtime_ns)


def remove(db: sqlite3.Connection, path: str) -> None:
    if found := db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone():
        for table in ("files", "facts", "runs", "titles", "words"):
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", found)
        db.execute("DELETE FROM linked WHERE id = ?", found)


def link_name(path: str) -> str:
    """The file's name, without case or `.md`: the part that every link to it ends in."""
    return posixpath.basename(path_key(path)).removesuffix(".md")


def texts_of(properties: Mapping[str, Any], name: str) -> list[str]:
    """A property's value, or each item of its list, as text. Names have no case."""
    found = [value for key, value in properties.items() if path_key(key) == path_key(name)]
    items = [item for value in found for item in (value if isinstance(value, list) else [value])]
    return [
        item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
        for item in items
        if item not in (None, "")
    ]
