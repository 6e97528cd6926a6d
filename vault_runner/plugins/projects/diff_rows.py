"""A patch as rows: one for each file, and several for a file too long to review at once."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from vault_runner.plugins import Row, Rows

PART_CHARACTERS = 6000
"""With its task, a part fits a context of 4,096 tokens."""
_FIELDS = ("file", "status", "added", "removed", "part", "parts", "diff", "in_short")
_FILE = re.compile(r"^diff --git ", re.MULTILINE)
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)")
_LONGEST_LINE = 1900
_SHORT_CHARACTERS = 600


def diff_rows(patch: str, **rest: Any) -> Rows:
    rows = [row for section in _FILE.split(patch)[1:] for row in _rows_of(section)]
    return Rows(rows, "diffs", _key, _label, _line, fields=_FIELDS, **rest)


def _rows_of(section: str) -> Iterator[Row]:
    names, *lines = section.removesuffix("\n").split("\n")
    start = next((at for at, line in enumerate(lines) if line.startswith("@@")), len(lines))
    head, body = "\n".join(["", *lines[:start]]), lines[start:]
    is_new, is_gone = "\nnew file" in head, "\ndeleted file" in head
    status = "added" if is_new else "deleted" if is_gone else "modified"
    without_text = "(A binary file.)" if "\nBinary files" in head else "(No line differs.)"
    parts = list(_parts(body)) or [[without_text]]
    for number, part in enumerate(parts, 1):
        yield {
            "file": _path(names),
            "status": status,
            "added": sum(line.startswith("+") for line in part),
            "removed": sum(line.startswith("-") for line in part),
            "part": number,
            "parts": len(parts),
            "diff": "\n".join(part),
            "in_short": _in_short(part),
        }


def _in_short(part: list[str]) -> str:
    """A small change without the lines around it, which a small model would describe instead."""
    said = []
    for sign, verb in (("-", "Removed"), ("+", "Added")):
        if lines := [
            f"`{text}`" for line in part if line[:1] == sign if (text := line[1:].strip())
        ]:
            said.append(f"{verb} {', '.join(lines)}.")
    has_others = any(line.startswith(" ") for line in part)
    return text if has_others and len(text := " ".join(said)) <= _SHORT_CHARACTERS else ""


def _path(names: str) -> str:
    """Without renames, the header names one path twice. Git quotes an odd one as C does."""
    name = names[len(names) // 2 + 1 :]
    if name.startswith('"'):
        raw = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1")
        name = raw.decode(errors="replace")
    return name.removeprefix("b/")


def _parts(lines: Iterable[str]) -> Iterator[list[str]]:
    """A part ends before a hunk if it is half full. One that starts inside a hunk says where."""
    lines, part, size, number = list(lines), list[str](), 0, 0
    is_long = sum(map(len, lines)) + len(lines) > PART_CHARACTERS
    for line in lines:
        if hunk := _HUNK.match(line):
            number = int(hunk[1])
        for at in range(0, len(line) or 1, _LONGEST_LINE):
            piece = "…" * bool(at) + line[at : at + _LONGEST_LINE]
            room = PART_CHARACTERS // 2 if hunk and is_long else PART_CHARACTERS
            if part and size + len(piece) > room:
                yield part
                part = [] if hunk else [f"@@ continued at line {number} @@"]
                size = sum(map(len, part)) + len(part)
            part.append(piece)
            size += len(piece) + 1
        number += line.startswith((" ", "+"))
    if part:
        yield part


def _key(row: Row) -> str:
    digest = hashlib.sha256(row["diff"].encode(errors="replace")).hexdigest()[:12]
    return f"{row['file']} {row['part']} {digest}"


def _label(row: Row) -> str:
    part = f" (part {row['part']} of {row['parts']})" * (row["parts"] > 1)
    return f"{' '.join(row['file'].split())}{part}"


def _line(row: Row, for_people: bool) -> str:
    text = f"{_label(row)}: {row['status']}\n{row['diff']}"
    if not for_people:
        return text
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}diff\n{text}\n{fence}\n"
