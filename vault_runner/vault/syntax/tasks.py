"""A note's checkboxes, with due dates as the Tasks and Dataview plugins spell them."""

import re
from datetime import date
from typing import Literal, NamedTuple

from vault_runner.vault.syntax.markdown import body_start, mask_code

Status = Literal["open", "done", "cancelled"]

_BOX = re.compile(
    r"^[\ufeff \t\xa0>]*+(?:(?:[-+*]|\d{1,9}[.)])[ \t\xa0]++)++\[(.)\](?=[ \t\xa0])(.*)", re.M
)
_DUE = re.compile(r"(?:[📅📆🗓]\ufe0f?|\bdue ?::)\s*+(?:\[\[)?([^\s\])]*)", re.I)
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_STATUSES: dict[str, Status] = {"x": "done", "X": "done", "-": "cancelled"}


class Task(NamedTuple):
    line: int
    status: Status
    text: str
    due: str | None
    """YYYY-MM-DD. None with no due date, and empty when one is given but is not a date."""


def find_tasks(text: str) -> list[Task]:
    """Tasks outside code and properties. Any mark but `x` and `-` leaves a task open."""
    if not re.search(r"\[.\]\s", text):
        return []
    text = re.sub(r"\r(?!\n)", "\n", text)
    tasks, line, counted = [], 1, 0
    for box in _BOX.finditer(mask_code(text), body_start(text)):
        line += text.count("\n", counted, box.start())
        counted = box.start()
        if words := text[box.start(2) : box.end()].strip():
            tasks.append(Task(line, _STATUSES.get(box[1], "open"), words, _due(box[2])))
    return tasks


def _due(words: str) -> str | None:
    given = _DUE.findall(words)
    for parts in filter(None, map(_DATE.match, given)):
        try:
            return date(*map(int, parts.groups())).isoformat()
        except ValueError:
            continue
    return "" if given else None
