"""Giving a property's new value the type that Obsidian expects of it."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.vault.syntax.markdown import is_tag
from vault_runner.vault.syntax.yaml_values import parse

_ALWAYS_LISTS = ("tags", "aliases", "cssclasses")
_BETWEEN_NAMES = {"tags": r"(?:^|\s)#|,", "cssclasses": r"[\s,]"}
_ITEM = re.compile(r"(?:\[\[.*?\]\]|\([^()]*\)|://\S*[^\s,]|(?<=\d),(?=\d{3}\b)|[^,\n])+")
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})(\.[0-9]{1,15})?")
_CHECKED = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def typed(name: str, value: Any, current: Any, types: Mapping[str, Any]) -> Any:
    """`value` in the type that `types`, from types.json, gives `name`, else in that of `current`.

    A value that does not fit is refused if the type is declared, and is kept as it is otherwise.
    """
    key = name.casefold()
    if value is None:
        return None
    if key == "tags":
        return _tags(value, current)
    if key in _ALWAYS_LISTS:
        return _names(key, value)
    declared = next((str(kind) for known, kind in types.items() if known.casefold() == key), "")
    kind = declared if declared in _TYPES else _type_of(current)
    if not kind:
        return value
    convert, wanted = _TYPES[kind]
    if kind != "multitext" and kind == declared and value in ("", []):
        return None
    is_wrapped = kind != "multitext" and isinstance(value, list) and len(value) == 1
    try:
        return convert(value[0] if is_wrapped and kind == declared else value)
    except ValueError:
        if kind != declared:
            return value
        shown = json.dumps(value, ensure_ascii=False)[:80]
        raise Invalid(f'In this vault "{name}" is {wanted}, which {shown} is not.') from None


def items_of(name: str, current: Any) -> list[Any]:
    """The items of a property that a note has, for adding to. `tags: clay wheel` has two."""
    key = name.casefold()
    if isinstance(current, list):
        return [item for item in current if item not in ("", None)]
    if key == "tags" and isinstance(current, str) and not re.search(r"\{\{|<%", current):
        return re.findall(r"[^\s,#]+", current)
    return _names(key, current if key in _ALWAYS_LISTS else [current])


def _tags(value: Any, current: Any) -> list[Any]:
    """A new tag is made valid, or refused. One that the note has stays as the user wrote it."""
    had = items_of("tags", current)
    tags: list[Any] = []
    for item in [value] if value == current and isinstance(value, str) else _list(value):
        if item == current or item in had:
            tags += had if item == current else [item]
        else:
            tags += (name if name in had else _valid_tag(name) for name in _names("tags", [item]))
    return tags


def _valid_tag(name: Any) -> str:
    if not isinstance(name, str) or not is_tag(tag := "-".join(name.split())):
        raise Invalid(
            f"{json.dumps(name, ensure_ascii=False)[:80]} cannot be a tag. A tag has letters, "
            "digits, emoji, _, - and /, and is not a number."
        )
    return tag


def _type_of(current: Any) -> str:
    match current:
        case bool():
            return "checkbox"
        case int() | float():
            return "number"
        case list():
            return "multitext"
        case str() if current and not current.startswith("{{"):
            return "text"
    return ""


def _names(key: str, value: Any) -> list[Any]:
    names: list[Any] = []
    for item in _list(value):
        if isinstance(item, str) and key in _BETWEEN_NAMES:
            names += (name.strip() for name in re.split(_BETWEEN_NAMES[key], item))
        else:
            names.append(item)
    return [name for name in names if name not in ("", None)]


def _list(value: Any) -> list[Any]:
    import yaml

    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    if re.match(r"\s*(?:\[(?!\[)|- )", value):
        try:
            items = parse(value).value
        except (yaml.YAMLError, UnicodeError):
            items = None
        if isinstance(items, list) and not any(isinstance(i, list | dict | None) for i in items):
            return items
        if value.strip().endswith("]"):  # such as [#a, #b], which YAML takes for a comment
            value = value.strip()[1:-1]
        value = re.sub(r"(?m)^\s*- ", "", value)
    return [item.strip() for item in _ITEM.findall(value) if item.strip()]


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError
    return value if isinstance(value, str) else json.dumps(value)


def _number(value: Any) -> int | float:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if not (found := _NUMBER.fullmatch(_text(value).strip())):
        raise ValueError
    return float(found[0]) if found[1] else int(found[0])


def _checkbox(value: Any) -> bool:
    if (word := _text(value).strip().lower()) not in _CHECKED:
        raise ValueError
    return _CHECKED[word]


def _date(value: Any) -> str:
    text = _text(value).strip().replace(" ", "T", 1)
    if not re.match(r"\d{4}-\d\d-\d\d", text):
        raise ValueError
    datetime.fromisoformat(text)
    return text


_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "text": (_text, "one piece of text"),
    "multitext": (_list, "a list"),
    "number": (_number, "a number, such as 4.5"),
    "checkbox": (_checkbox, "a checkbox, true or false"),
    "date": (_date, "a date, such as 2026-10-12"),
    "datetime": (_date, "a date and time, such as 2026-10-12T09:00"),
}
