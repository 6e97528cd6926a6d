"""The day that a deadline in English words means, such as "by Friday" or "3 March"."""

import re
from datetime import date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from vault_runner.scheduling.phrase_words import DAY_NAMES

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|(?:{_DAY}\.? (?:of )?{_MONTH}|{_MONTH}\.? {_DAY})(?:,? \d{{4}})?)\b"
)
_NAMED = re.compile(rf"\b(?:today|tonight|tomorrow|{'|'.join(DAY_NAMES)})\b")
_UNCLEAR = re.compile(r"\b(?:next|last|after|every|each|following|week)\b")


def due_day(words: str, written: date, source: str) -> date | None:
    """The day that `words` name, counted from the day on which `source` was written.

    None if they name no single day, as "next Friday" does not, or one that `source` does not name.
    """
    words, source = words.lower(), " ".join(source.lower().split())
    if dated := _DATE.search(words):
        day = _date(dated[0], written)
        return day if day in (_date(each, written) for each in _DATE.findall(source)) else None
    named = _NAMED.search(words)
    if not named or _UNCLEAR.search(words):
        return None
    if not re.search(rf"(?<!next )(?<!last )(?<!after )\b{named[0]}\b", source):
        return None
    if named[0] in DAY_NAMES:
        return written + timedelta((DAY_NAMES.index(named[0]) - written.weekday() - 1) % 7 + 1)
    return written + timedelta(named[0] == "tomorrow")


def _date(words: str, written: date) -> date | None:
    try:
        day = parser.parse(words, default=datetime.combine(written, time())).date()
    except (ValueError, OverflowError):
        return None
    is_next_year = not re.search(r"\d{4}", words) and day < written - timedelta(60)
    return day + relativedelta(years=is_next_year)
