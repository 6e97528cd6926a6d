"""Which note is which: a renamed note is the same, and a new one at an old path is not. It blocks.

Only content shows that two files are one note. An inode is reused as soon as it is free, and a
sync or an editor gives a note a new one, so it only ever supports what the content says.
"""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.services import Services
from vault_runner.vault.globs import Scanned


def with_file(row: Remembered, file: Scanned | None) -> Remembered:
    """`row`, as that of the note that is now `file`."""
    if file is None:
        return row
    return row._replace(
        content=file.digest, inode=file.inode, size=file.entry.size, is_missing=False
    )


def followed(
    services: Services,
    rows: Sequence[Remembered],
    listed: Collection[str],
    scanned: Mapping[str, Scanned],
) -> list[Remembered]:
    """`rows`, each under the path that its note has now. Those of a replaced note are left out.

    `listed` are the paths in the source, and `scanned` those of its files that have been read.
    """

    def file_at(path: str) -> Scanned | None:
        return scanned.get(path) or services.scanner.file(path)

    notes = {row.path: row for row in rows}
    files = {path: file_at(path) for path in notes if path in listed}
    present = {path: file for path, file in files.items() if file}
    replaced = set(_replaced(services, notes, present))
    missing = {
        path
        for path, note in notes.items()
        if path not in present and (note.is_missing or not (services.vault.root / path).exists())
    }
    left: dict[str, list[Remembered]] = {}
    for path in sorted(missing | replaced):
        left.setdefault(notes[path].content, []).append(notes[path])
    moves: dict[str, Scanned] = {}
    unknown: dict[str, Scanned] = {}
    for path in listed if left else ():
        if (path not in notes or path in replaced) and (file := file_at(path)):
            alike = left.get(file.digest) or left.get(file.exact_digest) or []
            if note := _renamed_from(alike, file):
                alike.remove(note)
                moves[note.path] = file
            else:
                unknown[file.inode] = file
    # One that was edited too has its inode still, and is alike enough for the history to tell.
    edited = [
        note
        for alike in left.values()
        for note in alike
        if note.inode in unknown and not note.is_missing
    ]
    renamed = dict(services.index.history.renamed()) if edited else {}
    for note in edited:
        if renamed.get(note.path) == unknown[note.inode].entry.path:
            moves[note.path] = unknown[note.inode]

    def now(row: Remembered) -> Iterator[Remembered]:
        if file := moves.get(row.path):
            yield _seen_as(row._replace(path=file.entry.path), file)
        elif row.path in missing:
            yield row._replace(is_missing=True)
        elif row.path not in replaced:
            file = present.get(row.path)
            # A copy that came back may be a new note from the same template, so an edit counts.
            is_copy = file and row.is_missing and row.inode != file.inode
            yield _seen_as(row, file) if file and not is_copy else row

    return [each for row in rows for each in now(row)]


def _seen_as(row: Remembered, file: Scanned) -> Remembered:
    if (row.content, row.inode, row.size) == (file.digest, file.inode, file.entry.size):
        return row._replace(is_missing=False) if row.is_missing else row
    if row.version == file.exact_digest:
        row = row._replace(version=file.digest)
    if row.state == "failed" and row.content and not file.matches(row.content):
        row = row._replace(tries=0)  # the user may have mended it
    return with_file(row, file)


def _renamed_from(alike: Sequence[Remembered], file: Scanned) -> Remembered | None:
    """Which of the notes that had this file's content, and have left their path, it is."""
    name = posixpath.basename(file.entry.path)
    same_file = (note for note in alike if note.inode == file.inode)
    just_left = (n for n in alike if not n.is_missing or posixpath.basename(n.path) == name)
    if not file.entry.size:  # one empty note is like another
        return next((note for note in same_file if not note.is_missing), None)
    return next(same_file, None) or next(just_left, None)


def _replaced(
    services: Services, notes: Mapping[str, Remembered], files: Mapping[str, Scanned]
) -> Iterator[str]:
    """The paths at which another note stands than the one that is remembered."""
    in_doubt: dict[int, list[Remembered]] = {}
    for path, file in files.items():
        note = notes[path]
        if note.is_missing:
            if note.content and not (file.entry.size and file.matches(note.content)):
                yield path
        elif note.inode not in ("", file.inode):
            in_doubt.setdefault(note.size, []).append(note)
    # Saving by a rename gives a new inode too. The note was moved only if it is somewhere else.
    for entry in (*services.vault.walk(), *services.vault.walk(".trash")) if in_doubt else ():
        if entry.size not in in_doubt or not (other := services.scanner.file(entry.path)):
            continue
        is_unchanged_note = entry.path in notes and other.matches(notes[entry.path].content)
        for note in in_doubt[entry.size]:
            if entry.path != note.path and other.matches(note.content) and not is_unchanged_note:
                has_other_text = entry.size and not files[note.path].matches(note.content)
                if has_other_text or other.inode == note.inode:
                    yield note.path
