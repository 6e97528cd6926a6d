"""Writing and reading dates by Moment.js formats, which Obsidian and its plugins use."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from vault_runner.vault.periodic.locales import ENGLISH, ISO, DateLocale, Width

_TOKENS = (
    "Mo|M{1,4}|Do|DDDo|D{1,4}|do|d{1,4}|[wW]o|ww?|WW?|Qo?|YYYY|YY?|gggg|gg|GGGG|GG|[eEaAxX]"
    "|hh?|HH?|kk?|mm?|ss?|S{1,3}|ZZ?|LTS?|L{1,4}|l{1,4}"
)
_PART = re.compile(rf"\[([^\[\]]*)\]|\\({_TOKENS}|.)|({_TOKENS})|(.)", re.S)
_NAMES: dict[str, Width] = {
    "MMMM": "wide",
    "MMM": "abbreviated",
    "dddd": "wide",
    "ddd": "abbreviated",
    "dd": "short",
}
_ENGLISH_SHORTHANDS = {
    "LT": "h:mm A",
    "LTS": "h:mm:ss A",
    "L": "MM/DD/YYYY",
    "LL": "MMMM D, YYYY",
    "LLL": "MMMM D, YYYY h:mm A",
    "LLLL": "dddd, MMMM D, YYYY h:mm A",
}
_FROM_UNICODE = {"y": "YYYY", "d": "D", "E": "dddd", "c": "dddd"}
_AFTER_DAY = re.compile(r"D[oD]?\.?(\[[^\[\]]*\]|\s)+MMM")
_WORD = r"(?:\d{1,2}[月월]|(?:thg|tháng) \d{1,2}|[^\d\s/,_()\[\]-]+(?:[ -][^\d\s/,_()\[\]-]+)??)"


def format_moment(when: date, pattern: str, locale: DateLocale = ENGLISH) -> str:
    """`when` written by a format. A date with no time is at midnight."""
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    parts = list(_parts(pattern, locale))
    after_day = bool(_AFTER_DAY.search("".join(token or text for token, text in parts)))
    return "".join(_write(moment, t, locale, after_day) if t else text for t, text in parts)


def parse_moment(text: str, pattern: str, locale: DateLocale = ENGLISH) -> datetime | None:
    """The first instant that `text` names, or None if it does not fit the format or has no year.

    A weekday's name may be in any language, and so may a month's if its number is there too.
    """
    shape, tokens = _shape(pattern, locale)
    found = shape.fullmatch(unicodedata.normalize("NFC", text))
    if not found:
        return None
    read = dict(zip(tokens, found.groups(), strict=True))
    try:
        return _instant(read, locale)
    except (ValueError, OverflowError):
        return None


def fits(text: str, pattern: str) -> bool:
    """Whether `text` has the format's shape, in whatever language."""
    return bool(_shape(pattern, ENGLISH)[0].fullmatch(unicodedata.normalize("NFC", text)))


def tokens_of(pattern: str) -> set[str]:
    return {token for token, _ in _parts(pattern, ENGLISH) if token}


def has_names(pattern: str) -> bool:
    return not tokens_of(pattern).isdisjoint(_NAMES)


def _parts(pattern: str, locale: DateLocale) -> Iterator[tuple[str, str]]:
    """Each piece of the format, as (token, "") or ("", plain text)."""
    for bracketed, escaped, token, other in _PART.findall(pattern):
        if token[:1] in ("L", "l"):
            yield from _parts(_spelt_out(token, locale), locale)
        else:
            yield token, bracketed or escaped or other


def _spelt_out(shorthand: str, locale: DateLocale) -> str:
    upper = shorthand.upper()
    if locale.name in ("en", "en-us"):
        pattern = _ENGLISH_SHORTHANDS[upper]
    elif upper.startswith("LT"):
        pattern = "HH:mm:ss" if upper == "LTS" else "HH:mm"
    else:
        style = {"L": "short", "LLLL": "full"}.get(upper, "long")
        pieces = re.findall(r"'([^']*)'|(([A-Za-z])\3*)|(.)", locale.date_pattern(style))
        month = "MM" if upper == "L" else "MMMM"
        names = _FROM_UNICODE | {"M": month, "d": "DD" if upper == "L" else "D"}
        if locale.language in ("ja", "ko", "zh") and upper != "L":
            names["M"] = "M"
        pattern = "".join(
            names.get(letter, "") if letter else f"[{quoted}]" if quoted else other
            for quoted, _, letter, other in pieces
        )
        pattern += " HH:mm" * (len(upper) > 2)
    if shorthand.islower():
        return re.sub("MMMM|MM|DD|dddd", lambda token: token[0][1:], pattern)
    return pattern


def _write(when: datetime, token: str, locale: DateLocale, after_day: bool) -> str:
    if token in _NAMES:
        if token[0] == "M":
            return locale.month(when.month, _NAMES[token], after_day)
        return locale.weekday(when, _NAMES[token])
    if token in ("a", "A"):
        half = "am" if when.hour < 12 else "pm"
        return half if token == "a" else half.upper()
    if token[0] == "Z":
        offset = f"{when:%z}" or "+0000"
        return offset if token == "ZZ" else f"{offset[:3]}:{offset[3:5]}"
    if token[0] == "S":
        return f"{when.microsecond:06}"[: len(token)]
    number = _number(when, _kind(token), locale)
    if token.endswith("o"):
        return locale.ordinal(number, of_day=token == "Do")
    if token in ("YY", "gg", "GG"):
        number %= 100
    return str(number).zfill({"DDD": 1, "DDDD": 3}.get(token, len(token)))


def _kind(token: str) -> str:
    """What a token counts, however it is padded."""
    return "DDD" if token.startswith("DDD") else token[0]


def _number(when: datetime, kind: str, locale: DateLocale) -> int:
    if kind in "gwGW":
        year, week = (locale if kind.islower() else ISO).week(when.date())
        return year if kind in "gG" else week
    if kind in "xX":
        return int(when.timestamp() * (1000 if kind == "x" else 1))
    return {
        "Y": when.year,
        "Q": (when.month + 2) // 3,
        "M": when.month,
        "D": when.day,
        "DDD": when.timetuple().tm_yday,
        "d": when.isoweekday() % 7,
        "e": (when.isoweekday() - locale.week_start) % 7,
        "E": when.isoweekday(),
        "H": when.hour,
        "h": when.hour % 12 or 12,
        "k": when.hour or 24,
        "m": when.minute,
        "s": when.second,
    }[kind]


@lru_cache(maxsize=64)
def _shape(pattern: str, locale: DateLocale) -> tuple[re.Pattern[str], tuple[str, ...]]:
    parts = list(_parts(unicodedata.normalize("NFC", pattern), locale))
    source = "".join(_shape_of(token) if token else re.escape(text) for token, text in parts)
    return re.compile(source, re.I), tuple(token for token, _ in parts if token)


def _shape_of(token: str) -> str:
    if token in _NAMES or token in ("a", "A"):
        return f"({_WORD})"
    if token[0] == "Z":
        return r"(Z|[-+]\d\d:?\d\d)"
    if token.endswith("o"):
        return r"(\d{1,3})[^\d\s/]{0,3}?"
    digits = {"DDD": "1,3", "DDDD": "3", "Y": "4", "x": "13", "X": "10"}
    return rf"(\d{{{digits.get(token, '1,2' if len(token) == 1 else len(token))}}})"


def _instant(read: dict[str, str], locale: DateLocale) -> datetime | None:
    numbers = {
        _kind(t): int(text) for t, text in read.items() if t not in _NAMES and text.isdigit()
    }
    year = next((numbers[kind] for kind in "YgG" if kind in numbers), None)
    if year is None:
        return None
    if year < 100:
        year += 1900 if year > 68 else 2000
    name = read.get("MMMM") or read.get("MMM")
    if "DDD" in numbers:
        day = date(year, 1, 1) + timedelta(days=numbers["DDD"] - 1)
    elif "D" not in numbers and ("w" in numbers or "W" in numbers):
        weeks, kind, year_kind = (locale, "w", "g") if "w" in numbers else (ISO, "W", "G")
        if numbers.get(year_kind, 0) > 99:
            year = numbers[year_kind]
        weekday = numbers.get("e", numbers.get("E", 1) - 1)
        if weekday_name := read.get("dddd") or read.get("ddd"):
            weekday = _weekday_offset(weekday_name, weeks.first_week(year), locale)
        day = weeks.first_week(year) + timedelta(weeks=numbers[kind] - 1, days=weekday)
    else:
        month = numbers.get("M", numbers.get("Q", 1) * 3 - 2)
        if name and "M" not in numbers:
            month = _month_number(name, locale)
        day = date(year, month, numbers.get("D", 1))
    hour = numbers.get("H", numbers.get("k", 0) % 24)
    if "h" in numbers:
        hour = numbers["h"] % 12 + 12 * (read.get("a", read.get("A", "")).lower() == "pm")
    return datetime.combine(day, time(hour, numbers.get("m", 0), numbers.get("s", 0)))


def _month_number(name: str, locale: DateLocale) -> int:
    for language in (locale, ENGLISH):
        months = [
            (language.month(number, width, after_day), number)
            for width in (_NAMES["MMMM"], _NAMES["MMM"])
            for after_day in (False, True)
            for number in range(1, 13)
        ]
        if (number := _meant(name, months)) is not None:
            return number
    raise ValueError(name)


def _weekday_offset(name: str, start: date, locale: DateLocale) -> int:
    days = [(locale.weekday(start + timedelta(days=n), "wide"), n) for n in range(7)]
    if (offset := _meant(name, days)) is None:
        raise ValueError(name)
    return offset


def _meant(name: str, known: list[tuple[str, int]]) -> int | None:
    """The number of the one name that is `name`, or that `name` is short for."""
    key = name.casefold().rstrip(".")
    same = {number for full, number in known if full.casefold().rstrip(".") == key}
    numbers = same or {number for full, number in known if full.casefold().startswith(key)}
    return numbers.pop() if len(numbers) == 1 else None
