"""A note's checkboxes, and the list items that they are nested in."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from vault_runner.vault.syntax.markdown import Reading, mask_code, read
from vault_runner.vault.syntax.task_fields import NO_BREAK_SPACES, date_in, find_fields

Status = Literal["open", "done", "cancelled"]

_ANY_BOX = re.compile(r"\[.\]\s")
_LONE_CR = re.compile(r"\r(?!\n)")
_SPACE = rf"[ \t{NO_BREAK_SPACES}]"  # pasted text has them, and they look alike
_MARGIN = re.compile(rf"\ufeff?((?:{_SPACE}*+>[ ]?)*+)({_SPACE}*+)")
_ITEM = re.compile(rf"(?:(?:[-+*]|\d{{1,9}}[.)]){_SPACE}++)++(?:\[(.)\](?={_SPACE}))?")
_STATUSES: dict[str, Status] = {"x": "done", "X": "done", "-": "cancelled"}
_PARENT_CHARACTERS = 300
_BOX = re.compile(r"^(?:>|[^\S\n])*+(?:(?:[-*+]|\d{1,9}[.)])[^\S\n]+)+(\[(.)\])(?=\s|$)", re.M)
_SHOWN_AS = {"x": "☑", "X": "☑", "-": "☒"}


class Task(NamedTuple):
    """What the note alone says. `vault.tasks.meaning` adds what the plugins' settings do."""

    line: int
    status: Status
    text: str
    due: str | None
    """YYYY-MM-DD. None with no due date, and empty when one is given but is not a date."""
    mark: str = " "
    parent: str = ""
    """The text of the list item that this one is nested in."""


class ListItem(NamedTuple):
    line: int
    quotes: int
    indent: int
    mark: str
    """What is in its checkbox. Empty if it has none."""
    text: str
    text_at: int
    """The column just after the checkbox, or after the bullet if there is none."""
    parent: "ListItem | None"


def find_tasks(note: str | Reading) -> list[Task]:
    """Tasks outside code, comments, math and properties."""
    text = note if isinstance(note, str) else note.text
    if not _ANY_BOX.search(text):
        return []
    if "\r" in text and _LONE_CR.search(text):
        note = _LONE_CR.sub("\n", text)
    return [
        Task(
            item.line,
            _STATUSES.get(item.mark, "open"),
            item.text,
            date_in(find_fields(item.text), "due"),
            item.mark,
            item.parent.text[:_PARENT_CHARACTERS] if item.parent else "",
        )
        for item in list_items(read(note))
        if item.mark and item.text
    ]


def list_items(note: Reading) -> Iterator[ListItem]:
    """Every list item. One that is indented further than another lies inside it."""
    first = note.text.count("\n", 0, note.body) + 1
    pairs = (text[note.body :].split("\n") for text in (note.text, note.masked))
    above: list[ListItem] = []
    for number, (line, masked) in enumerate(zip(*pairs, strict=True), first):
        if not masked.strip(f" \t\r>{NO_BREAK_SPACES}"):
            continue
        quotes, indent, start = margin(masked)
        while above and (above[-1].quotes != quotes or above[-1].indent >= indent):
            above.pop()
        if found := _ITEM.match(masked, start):
            # What is masked looks like spaces, so the text may start before the match ends.
            at = found.end() if found[1] else len(masked[: found.end()].rstrip())
            parent = above[-1] if above else None
            mark = " " if found[1] and found[1] in NO_BREAK_SPACES else found[1] or ""
            item = ListItem(number, quotes, indent, mark, line[at:].strip(), at, parent)
            above.append(item)
            yield item


def last_line(lines: list[str], item: ListItem) -> int:
    """The number of the last line that is nested in `item`, or else its own."""
    last = item.line
    for index in range(item.line, len(lines)):
        quotes, indent, start = margin(lines[index])
        if quotes < item.quotes:
            break
        if quotes > item.quotes:  # a quote inside the item, if its mark is indented
            indent = _quote_indent(lines[index], item.quotes)
        elif not lines[index][start:].strip():
            continue
        if indent <= item.indent:
            break
        last = index + 1
    return last


def margin(line: str) -> tuple[int, int, int]:
    """How many quotes the line is in, its indent inside them, and where its content starts."""
    found = _MARGIN.match(line)
    assert found  # every part of it is optional
    return found[1].count(">"), len(found[2].expandtabs(4)), found.end()


def _quote_indent(line: str, outer_quotes: int) -> int:
    before = line.split(">")[outer_quotes]
    return len((before.removeprefix(" ") if outer_quotes else before).expandtabs(4))


def without_live_tasks(text: str) -> str:
    """`text` with a picture of a box for each checkbox, which no plugin takes for a task."""
    parts, end = [], 0
    for box in _BOX.finditer(mask_code(text)):
        parts += [text[end : box.start(1)], _SHOWN_AS.get(box[2], "☐")]
        end = box.end(1)
    return "".join([*parts, text[end:]])
