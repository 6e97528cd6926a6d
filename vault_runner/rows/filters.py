"""What may follow a `|` in `{{…}}`. Where Obsidian's Web Clipper has one, the name is its."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple
from urllib.parse import quote

from vault_runner.errors import Invalid
from vault_runner.rows.column import Column, comparable
from vault_runner.rows.conditions import Written, where
from vault_runner.rows.dates import Dates
from vault_runner.rows.escaping import check_size, file_name, in_body
from vault_runner.rows.rows import Markdown, Rows, field_of, items_of, text_of
from vault_runner.rows.shaping import grouped, sorted_by, total
from vault_runner.rows.text import for_note
from vault_runner.vault.periodic.moment import format_moment
from vault_runner.vault.periodic.periods import shift, unit_named
from vault_runner.vault.tables.cells import Spelling


class Filtering(NamedTuple):
    dates: Dates
    remark: Callable[[str], None]
    """Takes what a filter had to leave out."""

    def remarked(self, rows: Rows) -> Rows:
        for text in rows.remarks:
            self.remark(text)
        return rows


def within_size(value: Any) -> Any:
    check_size(len(value) if isinstance(value, str | list) else 0)
    return value


def _alone(value: Any, filtering: Filtering) -> Column:
    """A value with no column to settle its spelling, so that one with two readings is refused."""
    rows = Rows([{"value": value}], label=lambda _: "a template", spelling=Spelling())
    return Column(rows, "value", filtering.dates)


def as_number(value: Any, filtering: Filtering) -> Decimal:
    if isinstance(value, Decimal):
        return value
    if len(found := _alone(value, filtering).numbers()) != 1:
        raise Invalid(f'"{text_of(value)[:80]}" is not a number.')
    return found.popitem()[1]


def _as_time(value: Any, filtering: Filtering) -> datetime:
    if len(found := _alone(value, filtering).days()) != 1:
        raise Invalid(f'"{text_of(value)[:80]}" is not a date.')
    day = found.popitem()[1]
    return datetime.fromisoformat(day if day[7:] else f"{day}-01")


def _date(value: Any, filtering: Filtering, pattern: str = "YYYY-MM-DD") -> str:
    return format_moment(_as_time(value, filtering), pattern, filtering.dates.locale)


def _date_modify(value: Any, filtering: Filtering, by: str) -> datetime:
    if not (step := re.fullmatch(r"([-+]) ?(\d{1,5}) ?([a-zA-Z]+)", by.strip())):
        raise Invalid(f'"{by}" is not a span such as "+1 day" or "-2 weeks".')
    unit = "month" if step[3] == "m" else unit_named(step[3])
    return shift(_as_time(value, filtering), int(step[1] + step[2]), unit)


def _round(value: Any, filtering: Filtering, places: int = 0) -> Decimal:
    return as_number(value, filtering).quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP)


def _replace(value: Any, _: Filtering, old: str, new: str = "") -> str:
    text = text_of(value)
    check_size(len(text) + text.count(old) * len(new))
    return text.replace(old, new)


def _join(value: Any, _: Filtering, between: str = ", ") -> str:
    texts = [text_of(each) for each in items_of(value)]
    check_size(sum(map(len, texts)) + len(texts) * len(between))
    return between.join(texts)


def _truncate(value: Any, _: Filtering, most: int = 100) -> str:
    return text if len(text := text_of(value)) <= most else f"{text[: most - 1].rstrip()}…"


def _lines(value: Any, before: str) -> Markdown:
    texts = (" ".join(text_of(each).split()) for each in items_of(value))
    return Markdown("\n".join(before + in_body(text) for text in texts))


def _list(value: Any, _: Filtering) -> str:
    return for_note(replace(value, columns=())) if isinstance(value, Rows) else _lines(value, "- ")


def _wikilink(value: Any, _: Filtering) -> list[str]:
    texts = (text_of(each).strip() for each in items_of(value))
    return [t if re.fullmatch(r"\[\[[^\[\]]+\]\]", t) else f"[[{file_name(t)}]]" for t in texts]


def _link(value: Any, _: Filtering, words: Any = None) -> str:
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", " ".join(text_of(words or value).split()))
    is_web = re.match(r"https?://", address := text_of(value), re.I)
    return f"[{text}]({quote(address, safe=':/?#@!$&*+,;=%~')})" if is_web else text


def _rows(value: Any) -> Rows:
    if isinstance(value, Rows):
        return replace(value, remarks=())
    return Rows(
        [each if isinstance(each, Mapping) else {"value": each} for each in items_of(value)]
    )


def _where(value: Any, filtering: Filtering, *conditions: Written) -> Rows:
    return filtering.remarked(where(_rows(value), conditions, filtering.dates))


def _sort(value: Any, filtering: Filtering, *fields: str) -> Any:
    if not fields:
        return sorted(items_of(value), key=comparable)
    return filtering.remarked(sorted_by(_rows(value), fields, filtering.dates))


def _group(value: Any, filtering: Filtering, *fields: str) -> Rows:
    return filtering.remarked(grouped(_rows(value), fields, (), filtering.dates))


def _total(value: Any, filtering: Filtering, name: str = "value") -> Decimal | str:
    figure, remarks = total(_rows(value), name, filtering.dates)
    filtering.remarked(Rows([], remarks=remarks))
    return figure or Decimal(0)


def _table(value: Any, _: Filtering, *columns: str) -> str:
    rows = _rows(value)
    named: Sequence[str] = columns or rows.columns or rows.fields or [*next(iter(rows), ())]
    return for_note(replace(rows, columns=named))


def _of_text(change: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, _, *arguments: change(text_of(value), *arguments)


def _blank_stays(function: Callable[..., Any]) -> Callable[..., Any]:
    """A value that is missing is still missing after the filter."""
    return lambda value, *rest: None if value in (None, "", []) else function(value, *rest)


_ON_A_VALUE: dict[str, Callable[..., Any]] = {
    "date": _date,
    "date_modify": _date_modify,
    "number": as_number,
    "round": _round,
    "abs": lambda value, filtering: abs(as_number(value, filtering)),
    "lower": _of_text(str.lower),
    "upper": _of_text(str.upper),
    "capitalize": _of_text(str.capitalize),
    "title": _of_text(str.title),
    "trim": _of_text(str.strip),
    "split": _of_text(str.split),
    "replace": _replace,
    "truncate": _truncate,
    "safe_name": _of_text(file_name),
    "wikilink": _wikilink,
    "link": _link,
    "blockquote": _of_text(lambda text: "> " + text.strip().replace("\n", "\n> ")),
    "join": _join,
    "first": lambda value, _: next(iter(items_of(value)), None),
    "last": lambda value, _: next(reversed(items_of(value)), None),
    "unique": lambda value, _: list({comparable(each): each for each in items_of(value)}.values()),
    "map": lambda value, _, name: field_of(items_of(value), name),
    "list": _list,
    "tasks": lambda value, _: _lines(value, "- [ ] "),
}
FILTERS: dict[str, Callable[..., Any]] = {
    **{name: _blank_stays(function) for name, function in _ON_A_VALUE.items()},
    "default": lambda value, _, other="": other if value in (None, "", []) else value,
    "length": lambda value, _: len(value) if isinstance(value, str) else len(items_of(value)),
    "where": _where,
    "sort": _sort,
    "group": _group,
    "total": _total,
    "table": _table,
}
