"""Putting files into the index, and taking them out."""

import json
import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from vault_runner.vault.file_kinds import is_pdf_path
from vault_runner.vault.index.pdfs import kept_text, pdf_title
from vault_runner.vault.index.query import fold
from vault_runner.vault.index.records import Record, texts_of
from vault_runner.vault.index.run_notes import add_run_note, names_as_written
from vault_runner.vault.paths import is_conflict_copy, is_note, link_name, path_key
from vault_runner.vault.syntax.file_links import canvas_text, holds_links, is_canvas, links_in
from vault_runner.vault.syntax.inline_fields import find_fields
from vault_runner.vault.syntax.links import Link, find_links
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.properties import (
    RUN_MARKER,
    BrokenProperties,
    marker_of,
    read_properties,
)
from vault_runner.vault.syntax.tasks import find_tasks
from vault_runner.vault.vault import Entry

_ROWS_AT_ONCE = 2000
_TAG_IN_PROPERTY = re.compile(r"[^\s,#]+")
_to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


class FileText(NamedTuple):
    entry: Entry
    text: str = ""
    unreadable: str = ""


class _Facts(NamedTuple):
    broken: bool
    properties: dict[str, Any]
    fields: dict[str, Any]
    tags: list[str]
    links: list[Link]
    tasks: list[Any]


class Prepared(NamedTuple):
    """A file's values for the tables, which are worked out with no database."""

    entry: Entry
    unreadable: str
    is_set_apart: bool
    """True of run notes and conflict copies, which get negative ids."""
    facts: tuple[Any, ...] = ()
    linked: Iterable[str] = ()
    title: str | None = None
    words: str = ""
    run: dict[str, Any] | None = None


def prepare(file: FileText) -> Prepared:
    (entry, text, unreadable), path = file, file.entry.path
    marker = marker_of(text) if (note := is_note(path)) else None
    conflict = is_conflict_copy(path)
    head = (entry, unreadable, bool(marker or conflict))
    if not (note or holds_links(path)):
        return Prepared(*head)
    facts = _facts(path, text)
    if marker:
        facts.properties.update(names_as_written(facts.properties, text))
    stored = (facts.broken, *[_to_json(f) if f else None for f in facts[1:]])
    linked = {link_name(link.target) for link in facts.links}
    if not (note or is_canvas(path)):
        return Prepared(*head, stored, linked)
    name = posixpath.basename(path).rpartition(".")[0]
    title = fold("\n".join([name, *texts_of(facts.properties, "aliases")]))
    # The tags are added so that `#tag` also finds those in the properties.
    tags = "".join([f"\n#{tag}" for tag in facts.tags if f"#{tag}" not in text])
    words = f"{title}\n{fold(searched_text(path, text) + tags)}"
    run = facts.properties if marker == RUN_MARKER and not conflict else None
    return Prepared(*head, stored, linked, title, words, run)


def record_of(path: str, text: str) -> Record:
    """What the index would know of a file with this text."""
    facts = _facts(path, text)
    return Record(path, 0, "", facts.broken, *map(_to_json, facts[1:]))


def store(db: sqlite3.Connection, files: Iterable[Prepared]) -> None:
    """Add files that the index does not have."""
    lowest, highest = db.execute(
        "SELECT min(ifnull((SELECT min(id) FROM files), 0), 0), "
        "max(ifnull((SELECT max(id) FROM files), 0), 0)"
    ).fetchone()
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for file in files:
        entry, path, title, words = file.entry, file.entry.path, file.title, file.words
        if file.is_set_apart:
            id_ = lowest = lowest - 1
        else:
            id_ = highest = highest + 1
        rows["files"].append((id_, path, path_key(path), *entry[1:], file.unreadable, None, None))
        if title is None and is_pdf_path(path):
            title = fold(pdf_title(path))
            words = f"{title}\n{fold(kept_text(db, entry))}"
        if title is not None:
            rows["titles (rowid, text)"].append((id_, title))
            rows["words (rowid, text)"].append((id_, words))
        if file.facts:
            rows["facts"].append((id_, *file.facts))
            rows["linked"] += [(name, id_) for name in file.linked]
        if file.run:
            add_run_note(db, id_, file.run, entry.mtime_ns)
    for table, values in rows.items():
        _insert(db, table, sorted(values))  # FTS5 writes out all it has when an id is out of order


def _insert(db: sqlite3.Connection, table: str, rows: list[tuple[Any, ...]]) -> None:
    """Many rows to a statement, during which another thread can run Python."""
    for at in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[at : at + _ROWS_AT_ONCE]
        marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        db.execute(f"INSERT INTO {table} VALUES {marks}", [*chain.from_iterable(some)])


def remove(db: sqlite3.Connection, paths: Iterable[str]) -> None:
    query = "SELECT id FROM files WHERE path IN (SELECT value FROM json_each(?)) ORDER BY id"
    if found := db.execute(query, (json.dumps(list(paths), ensure_ascii=False),)).fetchall():
        for table in ("files", "facts", "runs", "titles", "words"):
            db.executemany(f"DELETE FROM {table} WHERE rowid = ?", found)
        db.executemany("DELETE FROM linked WHERE id = ?", found)


def searched_text(path: str, text: str) -> str:
    """What a search sees of a file, on the file's own lines."""
    return canvas_text(text) if is_canvas(path) else text


def _facts(path: str, text: str) -> _Facts:
    if not is_note(path):
        return _Facts(False, {}, {}, [], links_in(path, text), [])
    try:
        properties, broken = read_properties(text), False
    except BrokenProperties:
        properties, broken = {}, True
    note = Reading(text)
    listed = _TAG_IN_PROPERTY.findall(" ".join(texts_of(properties, "tags")))
    tags = list(dict.fromkeys(listed + note.tags))
    return _Facts(broken, properties, find_fields(note), tags, find_links(note), find_tasks(note))
