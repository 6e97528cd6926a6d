"""The timing of a request, found by code. A small model makes one up where it should copy it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from vault_runner.errors import Invalid
from vault_runner.host.recipes.filling import whole_timing
from vault_runner.host.talk.job_fields import schedule_of
from vault_runner.scheduling.phrase_words import DAY_NAMES, MONTH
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
_DAY = f"(?:{'|'.join(DAY_NAMES)}|weekday|weekend)"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_PART_OF_DAY = "(?:morning|afternoon|evening|night)"
_PART = re.compile(
    rf"\b(?:(?:(?:every|each|on) {_DAY}s?|{_DAY}s|{_DAY}(?= {_PART_OF_DAY})|tomorrow)"
    rf"(?:(?:,| and|, and) {_DAY}s?)*(?: {_PART_OF_DAY}s?)?"
    rf"|on (?:the )?(?:{_NTH} (?:of )?(?:{MONTH})|(?:{MONTH}) {_NTH})"
    r"|on the (?:\d\d?(?:st|nd|rd|th)|first|last)(?: day)? of (?:every|each|the) month"
    rf"|(?:every|each|once a|once per) (?:day|week|month|{_PART_OF_DAY})|in the {_PART_OF_DAY}s?"
    r"|nightly|daily|weekly|monthly|at (?:noon|midnight|\d\d?(?::\d\d)?(?: ?[ap]m)?))\b(?!['’])",
    re.I,
)
_DAYS_THEN_TIME = re.compile(
    rf"\b({_DAY}s?|daily)(?: only)?,? (?:at )?(?=\d\d?(?::\d\d| ?[ap]m))", re.I
)
# In "my daily note" or "due tomorrow", the word says nothing of when the job runs.
_NOT_A_TIMING = re.compile(
    r"\b(?:(?:daily|weekly) (?=notes?\b|template)|(?<=[yae] )weekly (?=review)"
    r"|(?<=due )(?:by )?(?:tomorrow|in \w+ days))",
    re.I,
)


def timing_said(texts: Sequence[str], now: datetime, usual: str = "") -> str | None:
    """The timing words of the last text that has any. What they leave out comes from `usual`.

    It is "" if no text names a time, and None if that text's timing cannot be read whole.
    """
    for at in reversed(range(len(texts))):
        if isinstance(schedule_of(texts[at]), dict):
            return texts[at]
        text = _NOT_A_TIMING.sub("", texts[at]).replace("notes a day", "notes every day")
        text = _DAYS_THEN_TIME.sub(r"\1 at ", text)
        if timing := _in_one_piece(text, now):
            return timing
        if _PART.search(text):
            return _in_parts(text, timing_said(texts[:at], now, usual) or usual, now)
        if timing is None:
            return None
    return ""


def without_timing(text: str, now: datetime) -> str:
    """The task alone, so that a run's model does not try to schedule it."""
    if timing := _in_one_piece(text, now):
        text = " ".join(text.split()).replace(timing, "", 1)
    elif not _NOT_A_TIMING.search(text):
        text = _PART.sub("", text)
    text = " ".join(text.split()).replace(" ,", ",").strip(" ,:")
    return text[:1].upper() + text[1:]


def _in_one_piece(text: str, now: datetime) -> str | None:
    words = text[:_LONGEST_TEXT].split()
    start, end = _longest_timing(words, now)
    rest = " ".join(words[:start] + words[end:]) + text[_LONGEST_TEXT:]
    beside = words[max(start - 1, 0) : start] + words[end : end + 1] if end else []
    timing = " ".join(words[start:end]).rstrip(":?")
    named = (each.lower().removesuffix("s") for each in _NAMES_A_TIME.findall(rest))
    says_more = any(each not in DAY_NAMES or each not in timing.lower() for each in named)
    return None if says_more or any(map(_NARROWS.match, beside)) else timing


def _in_parts(text: str, usual: str, now: datetime) -> str | None:
    """As in "every friday, list the tasks" or "each morning list the tasks at 7"."""
    rest = _PART.sub(" \0 ", text).split()
    beside = (b if a == "\0" else a for a, b in pairwise(rest) if "\0" in (a, b))
    if _NAMES_A_TIME.search(" ".join(rest)) or any(map(_NARROWS.match, beside)):
        return None
    said = " ".join(_PART.findall(text)).lower().replace("nightly", "every night")
    if len(re.findall(r"every|each|daily|weekly|once", said)) > 1 or re.search(_DAY, said):
        said = re.sub(r"\b(daily|weekly)\b", "", said).strip()
    if re.search("every|each", said):  # as in "a monthly tally, each night"
        said = said.replace("monthly", "").strip()
    return whole_timing(said, usual, now)


def _longest_timing(words: list[str], now: datetime) -> tuple[int, int]:
    """Where the longest run of words that is a timetable starts and ends, or (0, 0)."""
    for length in range(min(_MOST_WORDS, len(words)), 0, -1):
        for start in range(len(words) - length + 1):
            with suppress(Invalid):
                phrase = " ".join(words[start : start + length]).rstrip(":?")
                if parse_when(phrase, now)["kind"] != "manual":
                    return start, start + length
    return 0, 0
