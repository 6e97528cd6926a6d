"""Templater's plain date and title calls. A tag is only read, never run.

Such a call is also a Python expression, so `ast` gives its parts. Any other tag stays as it is.
"""

import ast
import posixpath
import re
from collections.abc import Callable
from datetime import datetime

from vault_runner.vault.periodic.moment import format_moment, parse_moment
from vault_runner.vault.periodic.periods import shift, start_of, unit_named
from vault_runner.vault.templates.variables import NewNote

Value = str | int | datetime | None

_TAG = re.compile(r"<%([-_]?)((?:(?!<%).)*?)([-_]?)%>", re.S)
_ASSIGNED = re.compile(r"([A-Za-z]\w*) *=(?!=)(.*)", re.S)
_DURATION = re.compile(
    r"(?P<sign>-?)P(?:(?P<year>-?\d+)Y)?(?:(?P<month>-?\d+)M)?(?:(?P<week>-?\d+)W)?"
    r"(?:(?P<day>-?\d+)D)?"
)
_WORDS: dict[str, Value] = {"true": True, "false": False, "undefined": None}
# A call with arguments of the wrong kind fails in any of these ways, and is left to Templater.
_NOT_PLAIN = (
    SyntaxError,
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    OverflowError,
    RecursionError,
)
_MAX_CALL = 400
_DAY = "YYYY-MM-DD"


def fill_templater(text: str, note: NewNote) -> str:
    calls, parts, done = _Calls(note), [], 0
    for tag in _TAG.finditer(text):
        code = tag[2].strip()
        # `<% day = moment()... %>` prints its value too. A later tag may need the variable.
        if (named := _ASSIGNED.fullmatch(code)) and not _is_read(named[1], text):
            code = named[2].strip()
        value = None if tag[2].startswith(("*", "+")) else calls.text_of(code)
        if value is None:
            continue
        before = text[done : tag.start()]
        parts += [{"_": before.rstrip(), "-": before.removesuffix("\n")}.get(tag[1], before), value]
        trimmed = re.compile({"_": r"\s*", "-": "\n?"}.get(tag[3], "")).match(text, tag.end())
        done = trimmed.end() if trimmed else tag.end()
    return "".join(parts) + text[done:]


def _is_read(variable: str, text: str) -> bool:
    use = re.compile(rf"(?<![\w.'\"]){variable}\b(?! *=[^=])")
    return any(use.search(tag[2]) for tag in _TAG.finditer(text))


class _Calls:
    """Works out an expression that is made of known calls alone."""

    def __init__(self, note: NewNote) -> None:
        self._note = note
        self._functions: dict[str, Callable[..., Value]] = {
            "tp.date.now": self._now,
            "tp.date.tomorrow": lambda pattern=_DAY: self._now(pattern, 1),
            "tp.date.yesterday": lambda pattern=_DAY: self._now(pattern, -1),
            "tp.date.weekday": self._weekday,
            "tp.file.creation_date": lambda pattern=f"{_DAY} HH:mm": self._now(pattern),
            "tp.file.last_modified_date": lambda pattern=f"{_DAY} HH:mm": self._now(pattern),
            "tp.file.folder": self._folder,
            "tp.file.cursor": lambda order=None: "",
            "moment": self._moment,
            "window.moment": self._moment,
        }
        self._methods: dict[str, Callable[..., Value]] = {
            "format": lambda when, pattern: format_moment(when, pattern, note.locale),
            "add": lambda when, count, unit: shift(when, int(count), unit_named(unit)),
            "subtract": lambda when, count, unit: shift(when, -int(count), unit_named(unit)),
            "startOf": self._start_of,
            "endOf": self._end_of,
            "weekday": lambda when, number: shift(self._start_of(when, "week"), number, "day"),
            "isoWeekday": lambda when, number: shift(when, number - when.isoweekday(), "day"),
            "day": lambda when, number: shift(when, number - when.isoweekday() % 7, "day"),
        }

    def text_of(self, code: str) -> str | None:
        if len(code) > _MAX_CALL or re.search(r"[\\`]", code):
            return None
        try:
            value = self._value(ast.parse(code.removesuffix(";"), mode="eval").body)
        except _NOT_PLAIN:
            return None
        return value if isinstance(value, str) else None

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(str() | int() as constant):
                return constant
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() as number)):
                return -number if isinstance(sign, ast.USub) else number
            case ast.Name(word):
                return _WORDS[word]
            case ast.Attribute() if ast.unparse(node) == "tp.file.title":
                return self._note.title
            case ast.BinOp(left, ast.Add(), right):
                first, second = self._value(left), self._value(right)
                if isinstance(first, str) and isinstance(second, str):
                    return first + second
            case ast.Call(function, arguments, []):
                values = [self._value(argument) for argument in arguments]
                if known := self._functions.get(ast.unparse(function)):
                    return known(*values)
                if isinstance(function, ast.Attribute):
                    when = self._value(function.value)
                    if isinstance(when, datetime):
                        return self._methods[function.attr](when, *values)
        raise ValueError("not a plain call")

    def _now(self, pattern: str = _DAY, offset: int | str | None = 0, *reference: str) -> str:
        when = self._moment(*reference)
        if isinstance(offset, str) and offset:
            duration = _DURATION.fullmatch(offset)
            if not duration:
                raise ValueError("not a duration")
            for unit in ("year", "month", "week", "day"):
                count = int(duration[unit] or 0)
                when = shift(when, -count if duration["sign"] else count, unit)
        elif isinstance(offset, int):
            when = shift(when, offset, "day")
        return format_moment(when, pattern, self._note.locale)

    def _weekday(self, pattern: str, number: int, *reference: str) -> str:
        when = shift(self._start_of(self._moment(*reference), "week"), number, "day")
        return format_moment(when, pattern, self._note.locale)

    def _folder(self, whole_path: bool = False) -> str:
        folder = posixpath.dirname(self._note.path)
        return folder or "/" if whole_path else posixpath.basename(folder)

    def _moment(self, text: str | None = None, pattern: str = "") -> datetime:
        if text is None:
            return self._note.now
        if not pattern:
            return datetime.fromisoformat(text)
        # As in Moment, what follows the date is ignored: `2026-10-12 Monday`.
        for end in range(len(text), 0, -1):
            if when := parse_moment(text[:end], pattern, self._note.locale):
                return when
        raise ValueError("not a date")

    def _start_of(self, when: datetime, unit: str) -> datetime:
        if unit == "isoWeek":
            return shift(self._start_of(when, "day"), -when.weekday(), "day")
        return start_of(when, unit_named(unit), self._note.locale)

    def _end_of(self, when: datetime, unit: str) -> datetime:
        period = "week" if unit == "isoWeek" else unit_named(unit)
        return shift(shift(self._start_of(when, unit), 1, period), -1, "second")
