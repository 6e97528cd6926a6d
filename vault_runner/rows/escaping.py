"""Writing values into a job's own text, so that each stays a value wherever it lands."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.rows.rows import KnownPath, Markdown, Rows, items_of, text_of
from vault_runner.rows.text import cell, for_note
from vault_runner.vault.paths import is_portable_name, portable_name
from vault_runner.vault.syntax.active_content import make_inert
from vault_runner.vault.syntax.inline_fields import find_fields
from vault_runner.vault.syntax.markdown import body_start
from vault_runner.vault.syntax.tasks import without_live_tasks
from vault_runner.vault.syntax.yaml_values import spell

MAX_CHARACTERS = 8_000_000
_VALUE = "\0"
_MAY_ACT = re.compile(r"[<`~%$\r]|!\[|::")
_LINK = re.compile(r"\[\[(?:[^\[\]#|]*/)?([^\[\]#|/]+)[^\[\]]*\]\]")
_PROPERTY = re.compile(r"(\s*(?:- +)?[^\0:\s\"'][^\0:]*: +|\s*- +)(.*?)\s*")
_LONGEST_NAME = 150


def check_size(size: int) -> None:
    if size > MAX_CHARACTERS:
        raise Invalid(f"The text is over the limit of {MAX_CHARACTERS:,} characters.")


def shown(value: Any) -> str:
    return for_note(value) if isinstance(value, Rows) else text_of(value)


def plain_value(value: Any) -> Any:
    """The nearest JSON value."""
    if isinstance(value, list | tuple):
        return [plain_value(each) for each in value]
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value if value is None or isinstance(value, bool | int | float) else str(shown(value))


def file_name(text: str) -> str:
    """One name, with no folder in it. A link stands for its note's name."""
    name = link[1] if (link := _LINK.fullmatch(text.strip())) else text
    is_fine = is_portable_name(name) and name[:1] not in ". " and len(name.encode()) < _LONGEST_NAME
    return name if is_fine else portable_name(name)


def in_path(value: Any) -> str:
    if isinstance(value, KnownPath):
        return value
    if len(items := items_of(value)) > 1:
        raise Invalid(f'"{text_of(value)[:80]}" is several values, and a path takes one.')
    return file_name(text_of(items[0]))


def is_link(value: Any) -> bool:
    return bool(_LINK.fullmatch(text_of(value).strip()))


def in_body(text: str) -> str:
    """Nothing in it runs, loads, or is read as an inline field."""
    if not _MAY_ACT.search(text):
        return text
    # Fields are sought in the text as it will stand: HTML hides none, and `---` opens nothing.
    inert = make_inert(text)
    return make_inert(text.replace("::", ":\\:")) if find_fields(f"\n{inert}") else inert


def in_markdown(texts: Sequence[str], values: Sequence[Any], quotes_tasks: bool = False) -> str:
    """A note's text: each value goes between two of `texts`, as its line there requires."""
    own, waiting = _VALUE.join(texts), iter(values)
    start = body_start(own)
    properties = [_property_line(line, waiting.__next__) for line in own[:start].split("\n")]
    lines, size = [], 0
    for line in own[start:].split("\n"):
        is_in_table, (first, *rest) = line.lstrip("> \t").startswith("|"), line.split(_VALUE)
        parts = [first]
        for after in rest:
            parts += [_in_line(next(waiting), is_in_table, quotes_tasks), after]
            check_size(size := size + len(parts[-2]))
        lines.append("".join(parts))
    body = "\n".join(lines)
    return "\n".join(properties) + "\n" * (not start and body_start(body) > 0) + body


def _in_line(value: Any, is_in_table: bool, quotes_tasks: bool) -> str:
    if is_in_table:
        return cell(in_body(shown(value)))
    if isinstance(value, Markdown):
        return value
    return in_body(without_live_tasks(shown(value)) if quotes_tasks else shown(value))


def _property_line(line: str, take: Callable[[], Any]) -> str:
    if _VALUE not in line:
        return line
    if not (found := _PROPERTY.fullmatch(line)):
        raise Invalid("Among a note's properties, {{…}} may stand only as a value, after `name: `.")
    before, own = found.groups()
    if own == _VALUE:
        return before + ("" if (value := take()) is None else spell(_inert(plain_value(value))))
    if own.startswith("[") and own.endswith("]") and not own.startswith("[["):
        parts = (_filled(part.strip(), take) for part in own[1:-1].split(","))
        return before + spell([item for part in parts for item in items_of(part)])
    return before + spell(text_of(_filled(own, take)))


def _filled(own: str, take: Callable[[], Any]) -> Any:
    own = own[1:-1] if own[1:] and own[0] == own[-1] and own[0] in "\"'" else own
    if own == _VALUE:
        return _inert(plain_value(take()))
    return _inert(re.sub(_VALUE, lambda _: shown(take()), own))


def _inert(value: Any) -> Any:
    """Templater runs its tags among the properties too."""
    if isinstance(value, list):
        return [_inert(each) for each in value]
    return make_inert(value) if isinstance(value, str) and "<%" in value else value
