"""Rows as text: a page for a model that can ask for more, a part for a prompt, all for a note."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from vault_runner.rows.rows import Row, Rows, field_of, text_of

PAGE_ITEMS = 100
PAGE_CHARACTERS = 16_000
MAX_RESULT_CHARS = 60_000
_LINE_CHARACTERS = 2_000
_TITLES = {
    **dict.fromkeys(("file.link", "note.file.link"), "Note"),
    "file.name": "Name",
    "file.folder": "Folder",
    "file.day": "Day",
    "file.size": "Bytes",
    "file.mtime": "Last changed",
    "file.ctime": "Created",
}
"""What a table calls the columns that the user did not name."""


class Excerpt(NamedTuple):
    text: str
    left_out: str
    """How much did not fit, such as "150 of 250 open tasks". Empty if all did."""
    rows: int
    """How many of the rows are in it."""


def for_note(rows: Rows) -> str:
    """All of them, with links, and nothing about the call that found them."""
    if not rows:
        return _none(rows)
    if rows.is_text:
        return str(rows.rows[0]["text"])
    if rows.columns:
        rule = " | ".join(["---"] * len(rows.columns))
        titles = (_TITLES.get(name, name) for name in rows.columns)
        lines = " |\n| ".join([_cells(titles), rule, *_table_lines(rows)])
        return f"| {lines} |\n\n{rows.totals}".rstrip("\n")
    return "\n".join(_lines(rows, for_people=True)).strip("\n")


def for_model(rows: Rows) -> str:
    """The page that starts at `rows.offset`, and how to ask for the next."""
    if rows.offset is None:
        return for_prompt(rows, MAX_RESULT_CHARS).text
    if rows.is_text and rows:
        page = _text_page(rows.rows[0]["text"], rows.offset)
        return "\n".join([f"{rows.heading}\n\n{page}" if rows.heading else page, *rows.remarks])
    if not rows:
        return "\n".join([_none(rows), *rows.remarks])
    part = replace(rows, rows=rows.rows[rows.offset : rows.offset + PAGE_ITEMS])
    shown = list(_fitting(map(_cut, _lines(part)), PAGE_CHARACTERS))
    if not shown:
        return f"Nothing at offset {rows.offset}. {_counted(rows)}."
    end, more = rows.offset + len(shown), []
    if rows.next_offset is not None:
        more = [_more_from(rows.next_offset - len(rows) + end, "There is more")]
    elif end < len(rows):
        more = [_more_from(end, f"{len(rows) - end} more"), rows.hint * (not rows.offset)]
    return "\n".join(filter(None, [*_head(rows), *shown, rows.totals, *more, *rows.remarks]))


def for_prompt(rows: Rows, room: int) -> Excerpt:
    """As much as fits in `room` characters, for a model that cannot ask for the rest."""
    if not rows:
        return Excerpt("\n".join([_none(rows), *rows.remarks]), "", 0)
    if rows.is_text:
        text = rows.rows[0]["text"]
        shown, lines = [rows.heading or "", text[:room]], [text]
        left_out = f"{len(text) - room:,} of {len(text):,} characters" * (len(text) > room)
    else:
        lines = list(_fitting(_lines(rows), room))
        shown = [*_head(rows), *(line[:room] for line in lines), rows.totals]
        missing = len(rows) - len(lines)
        left_out = f"{missing:,} of {len(rows):,} {rows.noun}" if missing else ""
        if len(lines[0]) > room:
            left_out = " and ".join(filter(None, ["the end of the first row", left_out]))
    cut = [f"(Left out for length: {left_out}.)"] if left_out else []
    return Excerpt("\n".join(filter(None, [*shown, *cut, *rows.remarks])), left_out, len(lines))


def fields_text(row: Row, columns: Sequence[str] = ()) -> str:
    """One row by itself, a field to a line. With `columns`, only those."""
    row = {name: field_of(row, name) for name in columns} or row
    return "\n".join(f"{name}: {text}" for name, value in row.items() if (text := text_of(value)))


def cell(value: Any) -> str:
    """A value on one line, which adds no column to a table."""
    return " ".join(text_of(value).split()).replace("\\|", "|").replace("|", "\\|")


def _none(rows: Rows) -> str:
    return f"No {rows.noun}." if rows.empty is None else rows.empty


def _counted(rows: Rows) -> str:
    return f"{rows.noun[:1].upper()}{rows.noun[1:]}: {len(rows)}"


def _head(rows: Rows) -> list[str]:
    columns = f"Columns: {_cells(rows.columns)}" if rows.columns else ""
    return [rows.heading or "", columns, _counted(rows) * (rows.heading == "")]


def _lines(rows: Rows, for_people: bool = False) -> Iterable[str]:
    if rows.columns:
        return _table_lines(rows)
    if rows.line:
        lines = (rows.line(row, for_people) for row in rows)
        return _in_sections(map(rows.section, rows), lines, for_people) if rows.section else lines
    if rows.noun == "groups":
        return (_group(row, for_people) for row in rows)
    return (f"- {' '.join(fields_text(row).replace(chr(10), '; ').split())}" for row in rows)


def _in_sections(names: Iterable[str], lines: Iterable[str], for_people: bool) -> Iterator[str]:
    last = None
    for name, line in zip(names, lines, strict=True):
        above = f"\n**{name}**\n\n" if for_people else f"{name}\n"
        yield line if name == last else above + line
        last = name


def _group(group: Row, for_people: bool) -> str:
    members: Rows = group["rows"]
    text = for_note(members) if for_people else "\n".join(_lines(members))
    return f"### {' '.join(group['group'].split())}\n\n{text}\n" if group["group"] else text


def _cells(values: Iterable[Any]) -> str:
    return " | ".join(map(cell, values))


def _table_lines(rows: Rows) -> Iterable[str]:
    return map(" | ".join, zip(*(_cells_of(rows.rows, name) for name in rows.columns), strict=True))


def _cells_of(rows: Sequence[Row], name: str) -> list[str]:
    values = [row[name] if name in row else field_of(row, name) for row in rows]
    if not set(map(type, values)) <= {str}:
        values = list(map(text_of, values))
    joined = "".join(values)  # most columns need no escaping, which one look at all of it tells
    return values if joined.isprintable() and "|" not in joined else list(map(cell, values))


def _cut(entry: str) -> str:
    lines = entry.split("\n")
    return "\n".join(
        each[:_LINE_CHARACTERS] + "…" * bool(each[_LINE_CHARACTERS:]) for each in lines
    )


def _fitting(lines: Iterable[str], room: int) -> Iterator[str]:
    """The leading lines that fit, and at least one."""
    for count, line in enumerate(lines):
        if (room := room - len(line) - 1) < 0 and count:
            return
        yield line


def _more_from(offset: int, what: str) -> str:
    return f"({what}: call again with offset={offset}.)"


def _text_page(text: str, offset: int) -> str:
    """The page ends at a line break if one is near."""
    if offset and offset >= len(text):
        return f"(Nothing at offset {offset}. There are {len(text)} characters.)"
    end = offset + PAGE_CHARACTERS
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", offset + PAGE_CHARACTERS // 2, end) + 1 or end
    return f"{text[offset:end]}\n{_more_from(end, f'{len(text) - end} more characters')}"
