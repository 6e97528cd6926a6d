"""The timing of a request, found by code. A small model makes one up where it should copy it.

A request is read more freely than a job's `when`, since its draft shows the next fire times.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from vault_runner.errors import Invalid
from vault_runner.host.recipes.filling import whole_timing
from vault_runner.host.talk.job_fields import schedule_of
from vault_runner.scheduling.phrase_words import DAY_NAMES, MONTH, with_digits
from vault_runner.scheduling.phrases import parse_when

_MOST_WORDS = 14
_LONGEST_TEXT = 2000
_DAY = f"(?:{'|'.join(DAY_NAMES)}|weekday|weekend|workday)"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_SHORT_DAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,7}"
_PART_OF_DAY = "(?:morning|afternoon|evening|night)"
_CLOCK = r"(?:noon|midday|midnight|\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d)"
_HOUR = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\d\\d?"
_MINUTES = {"half past": 30} | {
    f"{word} {way}": sign * minutes
    for word, minutes in (("five", 5), ("ten", 10), ("quarter", 15), ("twenty", 20))
    for way, sign in (("past", 1), ("to", -1))
}
_SPOKEN = re.compile(
    rf"\b(?:(?:at|around|about|by) |(?=(?:a )?(?:half|quarter) |\d\d?(?::|h\b|h\d| o['’]?clock)))"
    rf"(?<!every )(?<!in )(?:(?:a )?({'|'.join(_MINUTES)}) )?({_HOUR})"
    r"(?:[:.h](\d\d)|h)?(?: o['’]?clock)?(?: ?([ap])\.?m\b)?"
    rf"(?![\w%]|[.:/-]\d| past | (?!{_DAY})\w+[^s\W]s\b)",
    re.I,
)
_END = r"(?:at |by )?(?:the )?end of (?:the|each|every) "
_PLAINER = {
    rf"{_END}month|(?:at )?month[ -]end": "on the last day of every month",
    r"(?:at )?(?:the )?(?:start|beginning) of (?:the|each|every) month": "the 1st of every month",
    rf"{_END}(?:work(?:ing)? ?)?week(?!.*{_DAY})": "fridays",
    rf"{_END}day": "every evening",
    r"overnight": "every night",
    r"nite": "night",
    r"(?:a )?quarter[ -](?:of an )?hour": "15 minutes",
    r"(?:a )?quarter to midnight": "23:45",
    r"(?:on )?(?:the )?day (\d\d?)(?= of )": r"on the \1th",
    rf"({_SHORT_DAY})(?: ?[+&/] ?(?={_SHORT_DAY}))": r"\1, ",
    rf"(?<!on )(?<!until )(?<!from )(?<!by )((?:{MONTH}) {_NTH})": r"on \1",
    r"(?:at|around|before|after|over) lunch(?:time)?|lunchtimes?": "at noon",
    r"(?<=\d) ?ish": " o'clock",
    r"(?:during|in) (?:work(?:ing)?|office|business) hours": "on weekdays from 9am to 5pm",
    r"(?:between|from) ([7-9]|1[01]) (?:and|to) ([1-6])(?![:.]\d| ?[ap]m)": r"from \1am to \2pm",
    r"m-f": "weekdays",
    r"an hour and a half": "90 minutes",
    r"this (?=morning|afternoon|evening)": "today ",
}
_PART = re.compile(
    rf"\b(?:(?:(?:every|each|on) {_DAY}s?|(?<!due )(?<!by )(?<!since ){_DAY}s?|tomorrow"
    rf"|today(?= {_PART_OF_DAY}))"
    rf"(?:(?:,| and|, and| to) {_DAY}s?)*(?: {_PART_OF_DAY}s?)?"
    rf"|on (?:the )?(?:{_NTH} (?:of )?(?:{MONTH})|(?:{MONTH}) {_NTH})"
    r"|(?:on )?(?:the )?(?:\d\d?(?:st|nd|rd|th)|first|last)(?: day)? of (?:every|each|the) month"
    r"|on the \d\d?(?:st|nd|rd|th)"
    rf"|(?:every|each|once a|once per) (?:day|week|month|{_PART_OF_DAY})"
    rf"|(?:in the|that) {_PART_OF_DAY}s?|nightly|daily|weekly|monthly|(?:at )?{_CLOCK})\b(?!['’])",
    re.I,
)
# Left over when a timing has been read, these show that it was only a part of one.
_MORE_TIMING = re.compile(
    rf"\b(?:{_CLOCK}|hourly|yearly|bi-?weekly|fortnightly|quarterly"
    r"|(?:twice|times) an? (?:hour|day|week|month)|\d past \d+"
    r"|(?:every|each) (?:other \w+|(?:\d+ \w+|minute|hour|fortnight|quarter|year)s?)"
    r"|(?:from|until|till|between|except|but|not|skip|starting|during|and|or|also) (?:on |the )?"
    rf"(?:{_DAY}s?|\d\d?(?:st|nd|rd|th)|\d\d? (?:and|to) \d+|{MONTH}|\w+ hours"
    rf"|next (?:{_DAY}|week|month)))\b(?!['’])"
    r"|\b(?:other|first|second|third|last) \0|\0 at \d|\0,? (?:except|unless|but not)\b",
    re.I,
)
_A_DAY = re.compile(
    rf"\b(?:{_DAY}s?|mon|tue|wed|thu|fri|sat|sun|\d+(?:st|nd|rd|th))\b(?!['’])", re.I
)
_SENTENCE_END = re.compile(r"(?<=[a-z\d][.!?]) |,? so (?=\w)", re.I)
_ADDS_OR_LIMITS = re.compile(
    r"^(?:and|or|also|but|not|except|skip|only|never|until|from|start\w*)\b|\b(?:too|as well)\W*$",
    re.I,
)
_REPEATS = re.compile(r"\b(?:(?:every|each) (?:day|week|month)|daily|weekly|monthly)\b", re.I)
# In "my daily note" or "due tomorrow", the word says nothing of when the job runs.
_NOT_A_TIMING = re.compile(
    r"\b(?:(?:daily|weekly) (?=notes?\b|template)|(?<=[yae] )weekly (?=review)"
    r"|(?<=due )(?:by )?(?:tomorrow|in \w+ days))",
    re.I,
)


def timing_said(
    texts: Sequence[str], now: datetime, usual: str = "", repeats: bool = False
) -> str | None:
    """The timing words of the last text that has any. What they leave out comes from `usual`.

    It is "" if no text names a time, and None if that text's timing cannot be read whole.
    With `repeats`, "Sunday at 8pm" means every Sunday.
    """
    for at in reversed(range(len(texts))):
        if isinstance(schedule_of(texts[at]), dict):
            return texts[at]
        text = _NOT_A_TIMING.sub("", texts[at]).replace("notes a day", "notes every day")
        text = _with_month(_in_plainer_words(text), now, repeats)
        text = _without_reasons(_with_clock_times(text, usual), now)
        timing = _in_one_piece(text, now)
        if not timing and _PART.search(text):
            timing = _in_parts(text, timing_said(texts[:at], now, usual) or usual, now)
        if timing and repeats and not re.search(r"\b(this|next|once)\b", text, re.I):
            is_once = parse_when(timing, now)["kind"] == "one_shot"
            weekly = re.sub(rf"(?i)^(?:on |the )*(?={_DAY}|{_SHORT_DAY}\b)", "every ", timing)
            return weekly if is_once else timing
        if timing != "":
            return timing
    return ""


def without_timing(text: str, now: datetime) -> str:
    """The task alone, so that a run's model does not try to schedule it."""
    plain = " ".join(_with_clock_times(_in_plainer_words(text), "at 12:00").split())
    if timing := _in_one_piece(plain, now):
        text = plain.replace(timing.removesuffix(" and"), "", 1)
    elif not _NOT_A_TIMING.search(text):
        text = _PART.sub("", plain)
    text = re.sub(r"[ ,]+([,.:])", r"\1", " ".join(text.split())).replace(".,", ".")
    text = text.strip(" ,:").lstrip(". ")
    return text[:1].upper() + text[1:]


def _without_reasons(text: str, now: datetime) -> str:
    """In "I meet her on Fridays. On Thursdays at 6pm, sum it up", only the last is the timing."""
    parts = _SENTENCE_END.split(text[:_LONGEST_TEXT])
    timed = [each for each in parts if _PART.search(each)]
    if len(timed) < 2 or len(text) > _LONGEST_TEXT or any(map(_ADDS_OR_LIMITS.search, timed)):
        return text
    is_whole = _in_one_piece(timed[-1], now) and re.search(_CLOCK, timed[-1], re.I)
    is_told = all(re.match(r"\W*(i|we|my|our|the)\b", each, re.I) for each in timed[:-1])
    return timed[-1] if is_whole and is_told else text


def _in_plainer_words(text: str) -> str:
    has_clock = re.search(rf"\b(at \d|{_CLOCK})", text, re.I)
    for words, plainer in _PLAINER.items():
        is_extra = has_clock and plainer == "at noon"
        text = re.sub(
            rf"(?i)(?<![a-z])(?:{words})(?:\b|(?<=\W))", "" if is_extra else plainer, text
        )
    return text


def _with_month(text: str, now: datetime, repeats: bool) -> str:
    """A bare "on the 15th" is in every month, or else the next such day."""
    found = re.search(r"\bon the (\d\d?)(?:st|nd|rd|th)\b(?! and)", text, re.I)
    if not found or re.search(rf"month|\b(?:{MONTH})\b", text, re.I):
        return text
    month = MONTH.split("|")[2 * ((now.month - (int(found[1]) > now.day)) % 12)]
    return text.replace(found[0], f"{found[0]} of {'every month' if repeats else month}", 1)


def _with_clock_times(text: str, usual: str) -> str:
    """With "at half past four" as "at 16:30". An hour that stays in doubt is left as it is."""

    def clock(found: re.Match[str]) -> str:
        spoken, said, minutes, half = found.groups()
        is_bare = not (spoken or minutes or half or re.search("^at|clock|h$", found[0], re.I))
        if is_bare or (hour := int(with_digits(said.lower()))) > 23:
            return found[0]
        if 1 <= hour <= 12 and said[0] != "0":
            if (
                is_pm := half.lower() == "p" if half else _is_pm(hour, text, usual, minutes)
            ) is None:
                return found[0]
            hour = hour % 12 + 12 * is_pm
        total = 60 * hour + int(minutes or 0) + _MINUTES.get((spoken or "").lower(), 0)
        return found[0] if half and not spoken else f"at {total // 60:02}:{total % 60:02}"

    return _SPOKEN.sub(clock, text)


def _is_pm(hour: int, text: str, usual: str, minutes: str | None) -> bool | None:
    """By the part of the day that the request names, else by when people and the recipe work."""
    if part := re.search(rf"\b(?:to)?({_PART_OF_DAY})(?:s|ly)?\b(?! brief| build)", text, re.I):
        return 6 <= hour < 12 if part[1].lower() == "night" else part[1].lower() != "morning"
    if hour == 12 or (minutes and hour > 6):
        return hour == 12
    known = re.search(r"at (\d\d?):", usual)
    if hour < 6:
        return not (known and int(known[1]) <= hour + 2)
    if hour > 8:
        return bool(known and int(known[1]) > 18)
    return int(known[1]) >= 12 if known else None


def _in_one_piece(text: str, now: datetime) -> str | None:
    words = text[:_LONGEST_TEXT].split()
    start, end, kind = _longest_timing(tuple(words), now)
    rest = " ".join([*words[:start], "\0" * bool(end), *words[end:]]) + text[_LONGEST_TEXT:]
    timing = " ".join(words[start:end]).strip(",.;:?! ")
    lacks_days = not _A_DAY.search(timing) and kind != "one_shot" and _A_DAY.search(rest)
    if _MORE_TIMING.search(rest) or lacks_days or (kind == "one_shot" and _REPEATS.search(rest)):
        return None
    return timing


def _in_parts(text: str, usual: str, now: datetime) -> str | None:
    """As in "every friday, list the tasks" or "each morning list the tasks at 7"."""
    if _MORE_TIMING.search(" ".join(_PART.sub(" \0 ", text).split())):
        return None
    said = " ".join(dict.fromkeys(_PART.findall(text.lower()))).replace("nightly", "every night")
    said = re.sub(r"\bthat ", "in the ", said)
    if len(re.findall(r"every|each|daily|weekly|once", said)) > 1 or re.search(_DAY, said):
        said = re.sub(r"\b(daily|weekly)\b", "", said).strip()
    if re.search(f"(every|each) (?!month)|{_DAY}", said):  # as in "a monthly tally, each night"
        said = said.replace("monthly", "").strip()
    return whole_timing(said, usual, now)


@lru_cache(maxsize=16)  # a draft asks for it many times
def _longest_timing(words: tuple[str, ...], now: datetime) -> tuple[int, int, str]:
    """The start, the end and the kind of the longest run of words that is a timetable."""
    for length in range(min(_MOST_WORDS, len(words)), 0, -1):
        for start in range(len(words) - length + 1):
            with suppress(Invalid):
                phrase = " ".join(words[start : start + length]).rstrip(":?")
                if (kind := parse_when(phrase, now)["kind"]) != "manual":
                    return start, start + length, kind
    return 0, 0, ""
