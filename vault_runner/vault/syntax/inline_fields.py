"""Dataview's inline fields: `key:: value` on a line of its own, `[key:: value]` within one."""

import re
from collections.abc import Iterator
from typing import Any

from vault_runner.vault.syntax.markdown import Reading, read

_MAX_LINE = 5_000
_TASK = re.compile(r"[\s>]*+(?:(?:[-+*]|\d{1,9}[.)])\s++)++\[.\]\s")
_OPENING = re.compile(r"[\[(]([^\[\]():]{1,100})::")
_WHOLE_LINE = re.compile(
    r"(?:[\s>]*+\d{1,9}[.)]\s)?[\W_]*+(?P<key>[^!-,.:-@\[-^`{-~]{1,100}?)[_*~]*+\s*+::(?P<value>.*)"
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")
_ITEM = r'\[\[[^\[\]]*+\]\]|"[^"]*+"|-?[0-9]++(?:\.[0-9]++)?'
_LIST = re.compile(rf"(?:{_ITEM})(?:(?:,\s++|(?<![0-9]),)(?:{_ITEM}))++")


def find_fields(note: str | Reading) -> dict[str, Any]:
    """The note's fields as JSON values. A key that is there twice has a list.

    As in Dataview, the fields of a task are the task's and not the note's.
    """
    note = read(note)
    if "::" not in note.text:
        return {}
    found: dict[str, list[Any]] = {}
    lines, masks = (text[note.body :].split("\n") for text in (note.text, note.masked))
    for line, masked in zip(lines, masks, strict=True):
        if "::" in masked and len(line) <= _MAX_LINE and not _TASK.match(masked):
            for key, value in list(_bracketed(line, masked)) or _whole_line(line, masked):
                if key := key.strip(" \t*_~"):
                    found.setdefault(key, []).extend(_values(value.strip()))
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def _bracketed(line: str, masked: str) -> Iterator[tuple[str, str]]:
    done = 0
    for opening in _OPENING.finditer(masked):
        if opening.start() < done:
            continue
        depth, pair = 1, r"[\[\]]" if opening[0][0] == "[" else "[()]"
        for mark in re.compile(rf"(?<!\\){pair}").finditer(masked, opening.end()):
            depth += 1 if mark[0] in "[(" else -1
            if not depth:
                yield opening[1], line[opening.end() : mark.start()]
                done = mark.end()
                break


def _whole_line(line: str, masked: str) -> list[tuple[str, str]]:
    field = _WHOLE_LINE.match(masked)
    # In "we use std::vector here", the colons join a name.
    if not field or (" " in field["key"] and field["value"][:1].strip()):
        return []
    value = line[field.start("value") :]
    return [(field["key"], re.sub(r"%%.*|\s\^[A-Za-z0-9-]+\s*$", "", value))]


def _values(text: str) -> list[Any]:
    return [_value(item) for item in (re.findall(_ITEM, text) if _LIST.fullmatch(text) else [text])]


def _value(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    if re.fullmatch(r'"[^"]*"', text):
        return text[1:-1]
    return {"true": True, "false": False, "": None}.get(text.lower(), text)
