"""The timing of a request, found by code. A small model makes one up where it should copy it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from vault_runner.errors import Invalid
from vault_runner.host.talk.job_fields import schedule_of
from vault_runner.scheduling.phrase_words import DAY_NAMES
from vault_runner.scheduling.phrases import parse_when

_MOST_WORDS = 14
_LONGEST_TEXT = 2000
_UNITS = "minute|hour|day|week|month|quarter|year|morning|afternoon|evening|night"
_NAMES_A_TIME = re.compile(
    rf"\d ?[ap]\.?m\b|\d:\d\d|\b(?:(?:{'|'.join(DAY_NAMES)}|weekday|weekend)s?|noon|midnight"
    rf"|tomorrow|tonight|hourly|nightly|monthly|yearly|bi-?weekly|fortnightly"
    rf"|(?:every|each|a|per) (?:other |\d+ )?(?:{_UNITS})s?)\b",
    re.I,
)
# Next to a timing that can be read, one of these begins a part of it that cannot.
_NARROWS = re.compile(
    r"(?:from|until|till|between|except|but|starting|during|at|daily|weekly|other|first|last)$",
    re.I,
)


def timing_said(texts: Sequence[str], now: datetime) -> str | None:
    """The timing words of the last text that has any.

    It is "" if no text names a time, and None if that text's timing cannot be read whole.
    """
    for text in reversed(texts):
        if isinstance(schedule_of(text), dict):
            return text
        words = text[:_LONGEST_TEXT].split()
        start, end = _longest_timing(words, now)
        rest = " ".join(words[:start] + words[end:]) + text[_LONGEST_TEXT:]
        beside = words[max(start - 1, 0) : start] + words[end : end + 1] if end else []
        if _NAMES_A_TIME.search(rest) or any(map(_NARROWS.match, beside)):
            return None
        if end:
            return " ".join(words[start:end]).rstrip(":?")
    return ""


def _longest_timing(words: list[str], now: datetime) -> tuple[int, int]:
    """Where the longest run of words that is a timetable starts and ends, or (0, 0)."""
    for length in range(min(_MOST_WORDS, len(words)), 0, -1):
        for start in range(len(words) - length + 1):
            with suppress(Invalid):
                phrase = " ".join(words[start : start + length]).rstrip(":?")
                if parse_when(phrase, now)["kind"] != "manual":
                    return start, start + length
    return 0, 0
