"""The text of PDFs in the index.

A PDF is first indexed by its name alone. Its text is slow to get, so that is done when a search
needs it, and with no lock on the index. The text is kept, as excerpts need it too.
"""

import posixpath
import sqlite3
from typing import NamedTuple

from vault_runner.formats.child import Child
from vault_runner.formats.pdf import MAX_CHARACTERS, MAX_PDF_BYTES, UnreadablePdf, pdf_text
from vault_runner.vault.index.query import fold
from vault_runner.vault.index.records import Where
from vault_runner.vault.vault import Entry, Unreadable, Vault

_PDFS = (
    "files INDEXED BY pdf_files LEFT JOIN pdf_texts USING (path, size, mtime_ns) "
    "WHERE key LIKE '%.pdf'"
)


class PdfVersion(NamedTuple):
    path: str
    size: int
    mtime_ns: int


class PdfReading(NamedTuple):
    problem: str = ""
    text: str = ""
    """Each page is one line."""


def pdf_title(path: str) -> str:
    return posixpath.basename(path)[: -len(".pdf")]


def unread_pdfs(db: sqlite3.Connection, where: Where) -> list[PdfVersion]:
    """The newest first."""
    query = f"SELECT path, size, mtime_ns FROM {_PDFS} AND problem IS NULL AND {where[0]}"
    return [PdfVersion(*row) for row in db.execute(f"{query} ORDER BY mtime_ns DESC", where[1])]


def pdf_problems(db: sqlite3.Connection, where: Where) -> list[tuple[str, str | None]]:
    """The PDFs whose text is not all in the index, each with why. None: it is yet to be read."""
    query = f"SELECT path, problem FROM {_PDFS} AND problem IS NOT '' AND {where[0]} ORDER BY path"
    return db.execute(query, where[1]).fetchall()


def read_pdf(vault: Vault, child: Child, path: str) -> PdfReading | None:
    """None if the file cannot be opened for now."""
    try:
        if (data := vault.read_bytes(path, MAX_PDF_BYTES)) is None:
            return None
        pages, count = pdf_text(child, path, data, 1, MAX_CHARACTERS)
    except (Unreadable, UnreadablePdf) as error:
        return None if isinstance(error.__cause__, OSError) else PdfReading(str(error))
    cut = f'"{path}" is searched up to page {len(pages)} of {count}.' * (len(pages) < count)
    return PdfReading(cut, "\n".join(" ".join((page or "").split()) for page in pages))


def keep_pdf(db: sqlite3.Connection, version: PdfVersion, reading: PdfReading) -> None:
    db.rollback()  # a write that starts from an older read would fail
    with db:
        db.execute("BEGIN IMMEDIATE")
        query = "SELECT id FROM files WHERE (path, size, mtime_ns) = (?, ?, ?)"
        if found := db.execute(query, version).fetchone():
            db.execute("REPLACE INTO pdf_texts VALUES (?, ?, ?, ?, ?)", (*version, *reading))
            words = fold(f"{pdf_title(version.path)}\n{reading.text}")
            db.execute("UPDATE words SET text = ? WHERE rowid = ?", (words, *found))


def kept_text(db: sqlite3.Connection, entry: Entry) -> str:
    """The text of this version of a PDF, if it has been read."""
    query = "SELECT text FROM pdf_texts WHERE (path, size, mtime_ns) = (?, ?, ?)"
    return str((db.execute(query, entry[:3]).fetchone() or [""])[0])


def text_at(db: sqlite3.Connection, path: str) -> str:
    found = db.execute(f"SELECT text FROM {_PDFS} AND path = ?", (path,)).fetchone()
    return str((found and found[0]) or "")


def forget_gone_pdfs(db: sqlite3.Connection) -> None:
    db.execute(
        "DELETE FROM pdf_texts WHERE path IN (SELECT path FROM pdf_texts EXCEPT "
        "SELECT path FROM files WHERE key LIKE '%.pdf')"
    )
