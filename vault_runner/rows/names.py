"""`{{names}}` in a job's own text: arguments, paths, conditions, prompts and templates."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote

from vault_runner.errors import Invalid
from vault_runner.rows.column import inner_field
from vault_runner.rows.conditions import (
    Condition,
    Written,
    parse_condition,
    parse_conditions,
    where,
)
from vault_runner.rows.escaping import in_markdown, in_path, is_link, plain_value, shown
from vault_runner.rows.filters import Filtering
from vault_runner.rows.rows import Rows, field_of, items_of, text_of

_BRACES = re.compile(r"""\{\{((?:"[^"\n]*"|'[^'\n]*'|[^{}\n]){0,2000}?)\}\}""")
_PLAIN = re.compile(r"(?!\d|(?i:true|false|none)$)\w+(?:\.(?!\d)\w+)*")
_SHIFTED = re.compile(r"date ?([-+]\d+[dwmy])")


class NoValue(Invalid):
    """A name has no value where one is needed, as in a path."""

    def __init__(self, braces: str, consequence: str = "") -> None:
        super().__init__(f"{braces} has no value{consequence}.")
        self._braces = braces

    def is_of(self, name: str) -> bool:
        return name in names_in(self._braces)


def _split(text: str) -> tuple[list[str], list[str]]:
    """The text around the braces, and what is inside each pair."""
    parts = _BRACES.split(text)
    inside = (part.strip() for part in parts[1::2])
    return parts[::2], [
        f'date|date_modify("{by[1]}")' if (by := _SHIFTED.fullmatch(each)) else each
        for each in inside
    ]


def _used(expression: str) -> frozenset[str]:
    if _PLAIN.fullmatch(expression):
        parts = expression.split(".")
        return frozenset((parts[0], ".".join(parts[:2])))
    from vault_runner.rows.expressions import names_used

    return names_used(f"{{{{ {expression} }}}}")


def names_in(value: Any) -> Iterator[str]:
    """Those in any text of a JSON value, such as `item` and `item.title`. Raises Invalid."""
    if isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from names_in(each)
    elif isinstance(value, str):
        for expression in _split(value)[1]:
            yield from sorted(_used(expression))


def names_in_template(template: str) -> list[str]:
    from vault_runner.rows.expressions import names_used

    return sorted(names_used(template))


def tested_name(condition: Condition) -> str:
    """What the left side of an `if` names. It may stand in braces."""
    return condition.name.removeprefix("{{").removesuffix("}}").strip()


def unknown_name(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(known)}"
    return f"{{{{{name}}}}} is not a name here ({hint})"


@dataclass(frozen=True)
class Names:
    """The values that a job's text can name at one point of a run."""

    readers: Mapping[str, Callable[[], Any]]
    filtering: Filtering
    item: Callable[[], Rows] | None = None
    """The one row that `item` is, in its source, which knows how its fields are spelt."""

    def adding(self, **values: Any) -> "Names":
        added = {name: (lambda value=value: value) for name, value in values.items()}
        return replace(self, readers={**self.readers, **added})

    def text(self, text: str, write: Callable[[Any], str] = shown) -> str:
        texts, values = self._parts(text)
        return _woven(texts, map(write, values))

    def prompt(self, text: str, write: Callable[[Any], str] = shown) -> str:
        """Braces that name nothing are the user's own, and stay."""

        def filled(braces: re.Match[str]) -> str:
            try:
                used = [name for name in names_in(braces[0]) if "." not in name]
            except Invalid:
                return braces[0]
            is_ours = used and all(name in self.readers for name in used)
            return self.text(braces[0], write) if is_ours else braces[0]

        return _BRACES.sub(filled, text)

    def value(self, text: str) -> Any:
        """Braces that stand alone give their value as it is: a number, a list, or None."""
        texts, values = self._parts(text)
        return plain_value(values[0]) if texts == ["", ""] else _woven(texts, map(shown, values))

    def path(self, text: str, takes: Callable[[Any], bool] = is_link) -> str:
        """No value adds a folder, unless it is the whole path and `takes` it."""
        texts, values = self._parts(text)
        for expression, value in zip(_split(text)[1], values, strict=True):
            if not items_of(value) and not expression.endswith("folder"):
                raise NoValue(f"{{{{{expression}}}}}", f', so "{text}" names nothing')
        if texts == ["", ""] and len(items_of(values[0])) == 1 and takes(values[0]):
            return text_of(values[0])
        path = _woven(texts, (in_path(value) if items_of(value) else "" for value in values))
        return path.lstrip("/") if values and not texts[0] else path

    def address(self, text: str) -> str:
        texts, values = self._parts(text)
        is_whole = texts == ["", ""]
        return _woven(texts, (shown(v) if is_whole else quote(shown(v), safe="") for v in values))

    def markdown(self, text: str) -> str:
        return in_markdown(*self._parts(text))

    def template(self, template: str) -> str:
        """It may also loop and branch. A task among its values is quoted, and not made again."""
        from vault_runner.rows.expressions import evaluate

        texts, values = evaluate(template, self._row(names_in_template(template)), self.filtering)
        return in_markdown(texts, values, quotes_tasks=True)

    def conditions(self, written: Sequence[Written]) -> list[Written]:
        """Each is taken apart first, so that a value can be nothing but its right side."""

        def filled(text: str) -> str:
            condition = parse_condition(text)
            if "{{" not in condition.value:
                return text
            value = self.text(condition.value).strip()
            is_text = condition.is_quoted or not value or value[0] in "\"'“"
            return str(condition._replace(value=value, is_quoted=is_text))

        parse_conditions(written)
        return [
            filled(each) if isinstance(each, str) else {"any": list(map(filled, each["any"]))}
            for each in written
        ]

    def hold(self, written: Sequence[Written]) -> bool:
        """Whether all of the conditions of an `if` do."""
        parsed = parse_conditions(self.conditions(written))
        return all(any(map(self._holds, choices)) for choices in parsed)

    def _holds(self, condition: Condition) -> bool:
        name = tested_name(condition)
        field = inner_field(name)
        root, _, rest = field.partition(".")
        if root == "item" and rest and self.item is not None:
            rows, name = self.item(), name.replace(field, rest)
        else:
            rows = Rows([self._row([root])], fields=[root], source=(), label=lambda _: "`if`")
        tested = [str(condition._replace(name=name))]
        return bool(self.filtering.remarked(where(rows, tested, self.filtering.dates)))

    def _row(self, used: Sequence[str]) -> Mapping[str, Any]:
        roots = [name for name in used if "." not in name]
        for name in roots:
            if name not in self.readers:
                raise Invalid(f"{unknown_name(name, list(self.readers))}.")
        return {name: self.readers[name]() for name in roots}

    def _parts(self, text: str) -> tuple[list[str], list[Any]]:
        texts, expressions = _split(text)
        return texts, list(map(self._evaluate, expressions))

    def _evaluate(self, expression: str) -> Any:
        given = self._row(sorted(_used(expression)))
        if _PLAIN.fullmatch(expression):  # most are, and Jinja is slow to load
            return field_of(given, expression)
        from vault_runner.rows.expressions import evaluate

        return evaluate(f"{{{{ {expression} }}}}", given, self.filtering)[1][0]


def _woven(texts: Sequence[str], values: Iterable[str]) -> str:
    return "".join(text + value for text, value in zip(texts, [*values, ""], strict=True))
