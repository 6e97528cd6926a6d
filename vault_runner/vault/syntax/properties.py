"""A note's properties: reading them, and changing one while every other byte stays."""

import json
import re
from collections.abc import Mapping
from typing import Any

from vault_runner.errors import Invalid, Refused
from vault_runner.vault.syntax.lines import plain, restyle
from vault_runner.vault.syntax.markdown import body_start, properties_block
from vault_runner.vault.syntax.property_types import items_of, typed
from vault_runner.vault.syntax.yaml_values import Node, parse, spell

RUN_MARKER, JOBS_MARKER = "scheduled-run", "jobs"
_MARKER = re.compile(
    rf"""^["']?curtis["']?[ \t]*:[ \t]*["']?({RUN_MARKER}|{JOBS_MARKER})(?![\w-])""", re.M
)
_AS_WRITTEN = re.compile(rf"curtis: {RUN_MARKER}\n\w")
_COLON = re.compile(r"[ \t]*:")


class BrokenProperties(Refused):
    """The block between the `---` lines is not a YAML mapping."""


def read_properties(text: str) -> dict[str, Any]:
    """The properties as JSON values. Dates, times, `no` and `{{date}}` are strings."""
    block = properties_block(text)
    return dict(_parse(text[block.start : block.end]).value or {}) if block else {}


def has_broken_properties(text: str) -> bool:
    try:
        read_properties(text)
    except BrokenProperties:
        return True
    return False


def body_of(text: str) -> str:
    return text[body_start(text) :]


def is_run_note(text: str) -> bool:
    """Whether the host wrote the note: it is a run note or the jobs note."""
    return marker_of(text) is not None


def marker_of(text: str) -> str | None:
    """Which of the host's markers the `curtis` property holds, broken YAML or not."""
    block = properties_block(text)
    source = text[block.start : block.end] if block else ""
    if "curtis" not in source and "\\" not in source:  # escapes can spell it too
        return None
    if _AS_WRITTEN.match(source):  # most run notes, which then need no parsing
        return RUN_MARKER
    try:
        marker = read_properties(text).get("curtis")
    except BrokenProperties:
        marker = found[1] if (found := _MARKER.search(source)) else None
    return marker if marker in (RUN_MARKER, JOBS_MARKER) else None


def set_property(text: str, name: str, value: Any, types: Mapping[str, Any] | None = None) -> str:
    """`text` with one property set to a JSON value. As in Obsidian, names have no case.

    The value takes the property's type: the one in `types`, from types.json, else the one it has.
    """
    if not name.strip():
        raise Invalid("The property's name is empty.")
    note = plain(text)
    if not properties_block(note):
        note = "---\n---\n" + note
    before, source, after = _cut(note)
    root = _parse(source)
    old = root.value or {}
    name = _spelling(old, name.strip())
    value = typed(name, value, old.get(name), types or {})
    if name not in old:
        indent = source[_line_start(source, root.start) : root.start] if old else ""
        source += f"{indent}{spell(name)}:{_after_colon(value, indent + '  ')}\n"
    elif not _same(old[name], value):
        source = _replace(source, *_entry(root, name), value)
    return _checked(text, before + source + after, name, {**old, name: value})


def add_to_property(text: str, name: str, value: Any, types: Mapping[str, Any]) -> str:
    """`text` with a value, or each of a list, added to a property's list if it is not there."""
    old = read_properties(text)
    current = old.get(_spelling(old, name.strip()))
    had = items_of(name.strip(), current)
    items = {str(item).casefold(): item for item in had}
    known = len(items)
    for item in typed(name.strip(), value, had, {}) or ():
        items.setdefault(str(item).casefold(), item)
    return text if len(items) == known else set_property(text, name, [*items.values()], types)


def remove_property(text: str, name: str) -> str:
    before, source, after = _cut(plain(text))
    root = _parse(source)
    kept = dict(root.value or {})
    name = _spelling(kept, name.strip())
    if name not in kept:
        raise Invalid(f'The note has no property "{name}".')
    del kept[name]
    key, old = _entry(root, name)
    start, end = _line_start(source, key.start), _line_end(source, old)
    return _checked(text, before + source[:start] + source[end + 1 :] + after, name, kept)


def _parse(source: str) -> Node:
    import yaml

    try:
        root = parse(source)
    except (yaml.YAMLError, UnicodeError) as error:
        cause = " ".join(str(error).split())
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            cause = f"line {error.problem_mark.line + 2}: {error.problem}"
        raise BrokenProperties(
            f"The note's properties are not valid YAML ({cause}). Correct them in the note."
        ) from error
    if not isinstance(root.value, dict | None):
        raise BrokenProperties(
            "The note's properties are not `name: value` lines. Correct them in the note."
        )
    return root


def _cut(note: str) -> tuple[str, str, str]:
    start, end, _ = properties_block(note) or (0, 0, 0)
    return note[:start], note[start:end], note[end:]


def _spelling(properties: Mapping[str, Any], name: str) -> str:
    if name in properties:
        return name
    return next((key for key in properties if key.casefold() == name.casefold()), name)


def _entry(root: Node, name: str) -> tuple[Node, Node]:
    position = 2 * list(root.value).index(name)
    return root.children[position], root.children[position + 1]


def _replace(source: str, key: Node, old: Node, value: Any) -> str:
    colon = _COLON.match(source, key.end)
    start, end = colon.end() if colon else key.end, _text_end(source, old)
    is_list = isinstance(value, list) and bool(value)
    if old.is_block:
        # A comment beside the name stays where it is.
        name_end, end = source.index("\n", start), _line_end(source, old)
        if is_list and isinstance(old.value, list):
            return source[:name_end] + _items(source, name_end, old, value) + source[end:]
        first, newline, rest = _after_colon(value, "  ").partition("\n")
        return source[:start] + first + source[start:name_end] + newline + rest + source[end:]
    if is_list and not isinstance(old.value, list):
        indent = source[_line_start(source, key.start) : key.start] + "  "
        line_end = _line_end(source, old)
        comment = source[end:line_end].rstrip()
        return source[:start] + comment + _after_colon(value, indent) + source[line_end:]
    spelt = "" if value is None else spell(value)
    if spelt and old.start < end:
        return source[: old.start] + spelt + source[end:]
    return source[:start] + f" {spelt}".rstrip() + source[end:]


def _items(source: str, start: int, old: Node, values: list[Any]) -> str:
    """A block list's new lines. An item that stays keeps its spelling and its comments."""
    dash = source[_line_start(source, old.start) : _line_end(source, old.children[0])]
    indent = dash[: len(dash) - len(dash.lstrip(" "))]
    written: dict[str, list[str]] = {}
    for item in old.children:
        end = _line_end(source, item)
        written.setdefault(json.dumps(item.value), []).append(source[start:end])
        start = end
    return "".join(
        (written.get(json.dumps(value)) or [_after_colon([value], indent)]).pop(0)
        for value in values
    )


def _after_colon(value: Any, indent: str) -> str:
    if isinstance(value, list) and value:
        return "".join(f"\n{indent}- {spell(item)}" for item in value)
    return "" if value is None else f" {spell(value)}"


def _line_start(source: str, position: int) -> int:
    return source.rfind("\n", 0, position) + 1


def _text_end(source: str, node: Node) -> int:
    end = node.end
    while end > node.start and source[end - 1] in " \n":  # a `|` scalar includes blank lines
        end -= 1
    return end


def _line_end(source: str, node: Node) -> int:
    found = source.find("\n", _text_end(source, node))
    return found if found >= 0 else len(source)


def _same(one: Any, other: Any) -> bool:
    return json.dumps(one) == json.dumps(other)  # in Python, True == 1


def _checked(original: str, edited: str, name: str, expected: dict[str, Any]) -> str:
    try:
        intact = read_properties(edited) == expected
    except BrokenProperties:
        intact = False
    if not intact:
        raise Refused(
            f'"{name}" cannot be changed without disturbing other properties, because of how '
            "the YAML is written. Edit the note's text instead."
        )
    return restyle(original, edited)
