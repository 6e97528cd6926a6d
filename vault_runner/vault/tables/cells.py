"""Parsing numbers and dates as people type them. An ambiguous cell is read as its column is."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

Cell = str | Decimal | date

_SIGN = r"[^\w\s.,+\-()]"
_CURRENCY_WORD = r"[A-Z]{3}|(?i:[dns]?kr|s?fr|zł|kč|ft|rs|rp|rm|lei)\.?|R"
_BRACKETED = re.compile(r"([^\d()]{0,5})\(([^()]*\d[^()]*)\)([^\d()]{0,6})")
_NUMBER = re.compile(
    rf"(?P<minus>[-+]?)(?P<before>[A-Z]{{0,2}}{_SIGN}|(?:{_CURRENCY_WORD})(?= |-?\d+[.,])|)"
    r" ?(?P<inner>[-+]?) ?"
    r"(?P<digits>\d(?:[\d.,' ]*\d)?|[.,]\d+)(?P<power>[eE][-+]?\d{1,2})?(?P<trailing>-?)"
    rf" ?(?P<after>{_SIGN}|[^\W\d_]{{1,5}}\.?|)"
)
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:[.,' ]\d{2})*(?:[.,' ]\d{3})+")
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_AT = r"(?:at|um|à|às|a las|alle|ore|om|kl\.?|в|[-@|]) "
_TIME = rf"(?i:,?(?:[T:]| (?:{_AT})?)\d{{1,2}}(?:[:h]\d\d| ?[ap]\.?m\b|\.\d\d(?:$| |\.\d\d)).*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?{_TIME}")
_COMPACT = re.compile(rf"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?\d{{6}}Z?|{_TIME})")
_SHORT_YEAR = re.compile(rf"(\d\d)([-/.])(\d\d)\2(\d\d){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_NAME = r"(?P<name>[^\W\d_]{3,})"
_DAY = r"(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|o|e)??"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NAMED = tuple(
    re.compile(rf"(?:[^\W\d]+\.?,? )??{order}{_TIME}")
    for order in (
        rf"{_DAY}[-./ ]*(?:de |of )?{_NAME}[-./,' ]*(?:de )?{_YEAR}",
        rf"{_NAME}[-./ ]*{_DAY}[-./, ]+{_YEAR}",
        rf"{_NAME}(?P<day>\d\d)(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[-./ ]*{_NAME}[-./ ]*{_DAY}",
    )
)
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "ru", "tr")
_MAX_LENGTH = 48


class Spelling(NamedTuple):
    """A table's decimal mark and date order. Empty means not known."""

    decimal: Literal["", ".", ","] = ""
    dates: Literal["", "dmy", "mdy", "ymd"] = ""


class Ambiguous(ValueError):
    """A cell has two readings. The message gives both, and the option that chooses."""


class Number(NamedTuple):
    value: Decimal
    unit: str


def show(cell: Cell) -> str:
    if isinstance(cell, Decimal):
        return f"{cell:f}"
    return str(cell).removesuffix(" 00:00:00")


def text_key(cell: Cell) -> str:
    """A cell's text, normalised for comparison in case, spacing and Unicode form."""
    return _plain(cell).casefold()


def spelling_of(column: Iterable[Cell], given: Spelling) -> Spelling:
    """Fill in what `given` leaves empty from the column's unambiguous cells, if they agree."""
    marks: set[Literal["", ".", ","]] = set()
    orders: set[Literal["dmy", "mdy", "ymd"]] = set()
    for text in {_plain(cell) for cell in column if isinstance(cell, str)}:
        if readings := _short_year_readings(text):
            orders.update(readings if len(readings) == 1 else ())
        elif parts := _YEAR_LAST.fullmatch(text):
            if int(parts[1]) > 12 or parts[2] == ".":
                orders.add("dmy")
            elif int(parts[3]) > 12:
                orders.add("mdy")
        elif (parts := _number_parts(text)) and not _AMBIGUOUS_NUMBER.fullmatch(parts["digits"]):
            marks.add(_decimal_mark(parts["digits"]))
    marks.discard("")
    return Spelling(
        given.decimal or (marks.pop() if len(marks) == 1 else ""),
        given.dates or (orders.pop() if len(orders) == 1 else ""),
    )


def to_number(cell: Cell, spelling: Spelling) -> Number | None:
    if isinstance(cell, Decimal):
        return Number(cell, "") if cell.is_finite() else None
    text = _plain(cell)
    parts = _number_parts(text)
    if parts is None:
        return None
    digits = parts["digits"]
    if _AMBIGUOUS_NUMBER.fullmatch(digits) and not spelling.decimal:
        raise Ambiguous(
            f'"{text}" could be {digits[:-4]}{digits[-3:]} or a little over {digits[:-4]}. '
            'Set decimal to "." or ","'
        )
    mark = spelling.decimal if _AMBIGUOUS_NUMBER.fullmatch(digits) else _decimal_mark(digits)
    whole, _, fraction = digits.partition(mark or ".")
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        return None
    value = Decimal(re.sub(r"\D", "", whole) + "." + fraction + (parts["power"] or ""))
    negative = "(" in text or "-" in parts.group("minus", "inner", "trailing")
    return Number(-value if negative else value, parts["before"].strip() + parts["after"])


def to_date(cell: Cell, spelling: Spelling) -> date | None:
    text = _plain(cell)
    with suppress(_NoSuchDate):
        if parts := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return _date(parts[1], int(parts[2]), int(parts[3]))
        if spelling.dates == "ymd" and (parts := _SHORT_YEAR.fullmatch(text)):
            return _date(parts[1], int(parts[3]), int(parts[4]))
        readings = _short_year_readings(text)
        if not spelling.dates and len(days := set(readings.values())) > 1:
            raise Ambiguous(
                f'"{text}" could be {" or ".join(map(str, sorted(days)))}. '
                f"Set dates to {' or '.join(readings)}"
            )
        if parts := _YEAR_LAST.fullmatch(text):
            day, month = int(parts[1]), int(parts[3])
            if day != month and max(day, month) <= 12 and spelling.dates in ("", "ymd"):
                raise Ambiguous(f'"{text}" could be day or month first. Set dates to dmy or mdy')
            if month > 12 or (spelling.dates == "mdy" and day <= 12):
                day, month = month, day
            return _date(parts[4], month, day)
        for named in _NAMED if len(text) <= 2 * _MAX_LENGTH else ():
            if (parts := named.fullmatch(text.lower())) and parts["name"] in _months():
                return _date(parts["year"], _months()[parts["name"]], int(parts["day"]))
        if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):  # Excel's count of days
            return date(1899, 12, 30) + timedelta(days=int(text[:5]))
    return None


def is_amount_or_date(text: str) -> bool:
    """Whether `text` is surely data. A heading can be `2026` or `30 days`."""
    known = Spelling(".", "dmy")
    is_amount = re.search(r"\d[.,]\d", text) and to_number(text, known)
    return bool(is_amount or to_date(text, known))


def _short_year_readings(text: str) -> dict[Literal["dmy", "mdy", "ymd"], date]:
    """The dates that `26-01-15` can be. With dots or slashes, a short year comes last."""
    parts = _SHORT_YEAR.fullmatch(text)
    readings: dict[Literal["dmy", "mdy", "ymd"], date] = {}
    if parts and parts[2] == "-":
        for order in ("dmy", "mdy", "ymd"):
            field = dict(zip(order, parts.group(1, 3, 4), strict=True))
            with suppress(_NoSuchDate):
                readings[order] = _date(field["y"], int(field["m"]), int(field["d"]))
    return readings


@cache
def _months() -> dict[str, int]:
    """The number of each month by its names and their short forms. The first language wins."""
    from babel.dates import get_month_names

    months = {"sept": 9, "mrz": 3}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                for spelling in (name.lower().rstrip("."), name.lower()[:3]):
                    if spelling != "jui":  # both juin and juillet
                        months.setdefault(spelling, number)
    return months


class _NoSuchDate(Exception):
    pass


def _date(year: str, month: int, day: int) -> date:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    try:
        return date(century + int(year), month, day)
    except ValueError as error:
        raise _NoSuchDate from error


def _plain(cell: Cell) -> str:
    text = unicodedata.normalize("NFKC", show(cell))
    return " ".join(text.replace("−", "-").replace("–", "-").replace("’", "'").split())


def _number_parts(text: str) -> re.Match[str] | None:
    if len(text) > _MAX_LENGTH:
        return None
    bracketed = _BRACKETED.fullmatch(text)  # an accountant's minus
    parts = _NUMBER.fullmatch("".join(bracketed.groups()) if bracketed else text)
    # "<5" and "~5" are not 5: only a currency may stand before a number.
    sign = parts["before"][-1:].strip() if parts else ""
    is_currency = not sign or sign.isalpha() or sign == "." or unicodedata.category(sign) == "Sc"
    return parts if is_currency else None


def _decimal_mark(digits: str) -> Literal["", ".", ","]:
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return ""
    repeated = marks.count(marks[-1]) > 1  # then it groups thousands, and the other is the mark
    return "." if (marks[-1] == ".") != repeated else ","
