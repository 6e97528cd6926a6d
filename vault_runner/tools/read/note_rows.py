"""A note as a row: its properties and inline fields, and `file.…` as Dataview has it."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from typing import Any, NamedTuple

from vault_runner.rows.rows import KnownPath, LazyRow, Row, Rows
from vault_runner.tools.base import ToolContext
from vault_runner.tools.read.shared import link_to
from vault_runner.vault.index import STAGED_MTIME_NS, Record, View
from vault_runner.vault.paths import name_key, note_title

_FEW = 100
_DAY_IN_NAME = re.compile(r"(?<!\d)(\d{4})(-?)(\d\d)\2(\d\d)")


class _File(NamedTuple):
    record: Record
    context: ToolContext

    @property
    def path(self) -> str:
        return self.record.path

    def local(self, seconds: float) -> datetime:
        return datetime.fromtimestamp(max(0, int(seconds)), self.context.now.tzinfo)

    def modified(self) -> datetime:
        is_staged = self.record.mtime_ns == STAGED_MTIME_NS
        return self.context.now if is_staged else self.local(self.record.mtime_ns / 1e9)

    def created(self) -> datetime:
        """Linux does not tell when a file was made, so there it is the earliest time it has."""
        try:
            stat = (self.context.vault.root / self.path).stat()
        except OSError:
            return self.context.now
        return self.local(min(getattr(stat, "st_birthtime", stat.st_ctime), stat.st_mtime))

    def size(self) -> int | None:
        with suppress(OSError):
            return (self.context.vault.root / self.path).stat().st_size
        return None

    def day(self) -> date | None:
        if found := _DAY_IN_NAME.search(note_title(self.path)):
            with suppress(ValueError):
                return date(int(found[1]), int(found[3]), int(found[4]))
        return self.context.daily_notes.get(self.path)

    def outlinks(self) -> list[str]:
        links = (link for link in self.record.links() if link.target and not link.embed)
        return list(dict.fromkeys(f"[[{link.target}]]" for link in links))


_FILE: dict[str, Callable[[_File], Any]] = {
    "name": lambda file: note_title(file.path),
    "path": lambda file: KnownPath(file.path),
    "folder": lambda file: KnownPath(posixpath.dirname(file.path)),
    "link": lambda file: link_to(file.path),
    "tags": lambda file: file.record.tags(),
    "mtime": _File.modified,
    "ctime": _File.created,
    "size": _File.size,
    "day": _File.day,
    "outlinks": _File.outlinks,
}


class NoteRow(dict[str, Any]):
    __slots__ = ("is_unread", "record")

    def __init__(self, record: Record, context: ToolContext) -> None:
        super().__init__(record.all_properties())
        self.record = record
        self.is_unread = bool(record.unreadable or record.broken)
        for name in [name for name in self if name_key(name) in ("tags", "file")]:
            del self[name]
        self["tags"] = record.tags()
        self["file"] = LazyRow(_File(record, context), _FILE)


def path_of(row: Row) -> str:
    return str(row["file"]["path"])


def note_rows(records: Iterable[Record], context: ToolContext, **rest: Any) -> Rows:
    rows = [NoteRow(record, context) for record in records]
    said: dict[str, Any] = {"noun": "notes", "line": _line} | rest
    return Rows(rows, key=path_of, label=_label, note=path_of, **said)


def _label(row: Row) -> str:
    return link_to(path_of(row))


def _line(row: Row, for_people: bool) -> str:
    return f"- {_label(row)}" if for_people else path_of(row)


def records_of(paths: Collection[str], view: View, context: ToolContext) -> list[Record]:
    """What the index knows of these files, in their order."""
    few = replace(view, folders=tuple(paths)) if len(paths) <= _FEW else view
    found = {record.path: record for record in context.index.files(few)} if paths else {}
    return [found[path] for path in paths if path in found]
