"""Putting files into the index, and taking them out."""

import json
import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from vault_runner.vault.file_kinds import is_pdf_path
from vault_runner.vault.index.pdfs import kept_text, pdf_title
from vault_runner.vault.index.query import fold
from vault_runner.vault.index.records import link_name, texts_of
from vault_runner.vault.index.run_notes import add_run_note, names_as_written
from vault_runner.vault.paths import is_conflict_copy, is_note, path_key
from vault_runner.vault.syntax.file_links import canvas_text, holds_links, is_canvas, links_in
from vault_runner.vault.syntax.inline_fields import find_fields
from vault_runner.vault.syntax.links import Link, find_links
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.properties import (
    RUN_MARKER,
    BrokenProperties,
    is_run_note,
    marker_of,
    read_properties,
)
from vault_runner.vault.syntax.tasks import find_tasks
from vault_runner.vault.vault import Entry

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


def store(db: sqlite3.Connection, files: Iterable[FileText]) -> None:
    """Add files that the index does not have."""
    lowest, highest = db.execute(
        "SELECT min(ifnull((SELECT min(id) FROM files), 0), 0), "
        "max(ifnull((SELECT max(id) FROM files), 0), 0)"
    ).fetchone()
    rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for entry, text, unreadable in files:
        path = entry.path
        run_note, conflict = is_note(path) and is_run_note(text), is_conflict_copy(path)
        if run_note or conflict:
            id_ = lowest = lowest - 1
        else:
            id_ = highest = highest + 1
        rows["files"].append((id_, path, path_key(path), *entry[1:], unreadable, None))
        if is_pdf_path(path):
            title = pdf_title(path)
            rows["titles (rowid, text)"].append((id_, fold(title)))
            rows["words (rowid, text)"].append((id_, fold(f"{title}\n{kept_text(db, entry)}")))
        if not holds_links(path):
            continue
        facts = _facts(path, text)
        if run_note:
            facts.properties.update(names_as_written(facts.properties, text))
            if not conflict and marker_of(text) == RUN_MARKER:
                add_run_note(db, id_, facts.properties, entry.mtime_ns)
        rows["facts"].append((id_, facts.broken, *[_to_json(f) if f else None for f in facts[1:]]))
        rows["linked"] += {(link_name(link.target), id_) for link in facts.links}
        if is_note(path) or is_canvas(path):
            name = posixpath.basename(path).rpartition(".")[0]
            title = "\n".join([name, *texts_of(facts.properties, "aliases")])
            # The tags are added so that `#tag` also finds those in the properties.
            body = searched_text(path, text) + "".join(
                [f"\n#{tag}" for tag in facts.tags if f"#{tag}" not in text]
            )
            rows["titles (rowid, text)"].append((id_, fold(title)))
            rows["words (rowid, text)"].append((id_, fold(f"{title}\n{body}")))
    for table, values in rows.items():
        if values:  # FTS5 writes out all that it has gathered whenever an id is out of order
            marks = ", ".join("?" * len(values[0]))
            db.executemany(f"INSERT INTO {table} VALUES ({marks})", sorted(values))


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
    return _Facts(broken, properties, find_fields(note), tags, find_links(note), find_tasks(text))
