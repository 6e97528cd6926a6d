"""The vocabulary of timing phrases: lengths of time, times of day, weekdays and dates."""

import re
from contextlib import suppress
from datetime import date, time, timedelta

MINUTES_IN = {"minute": 1, "hour": 60, "day": 1440, "week": 10080}
DAY_NAMES = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_MONTHS = "january february march april may june july august september october november december"
MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTHS.split()) + "|sept"
_WEEKDAY = "(?:" + "|".join(f"{name}s?|{name[:3]}" for name in DAY_NAMES) + "|tues|weds|thurs?)"
_NAMED_DAY = rf"\b{_WEEKDAY}\b|week|today|tomorrow"
_AMOUNT = r"(\d{1,5}(?:\.\d{1,2})?) ?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
# In "every 15" and "in 2 months" the bare number is a count, not an hour.
_NOT_A_COUNT = r"(?:(?<!every )(?<!in )|(?=\d+ ?(?:[:.]|[ap]m)))"
_TIME = _NOT_A_COUNT + r"(\d\d?)(?:[:.](\d\d)(?::00)?)?(?: ?([ap]m))?"
_PLACES = {"last": "L"} | {
    word: f"#{number}"
    for number, words in enumerate(("first 1st", "second 2nd", "third 3rd", "fourth 4th"), 1)
    for word in words.split()
}
_SPELLINGS = {
    r"(?<![a-z])([ap])\. ?m\b\.?": r"\1m",
    r"(?<=\d)t(?=\d\d:)|[,;&!]|\.(?!\d)|\bo['’]?clock\b": " ",
    r"(?<=[a-z])/(?=[a-z])": " ",
    r" ?: ?": ":",
    r"@": " at ",
    r"\b(except for|excluding|but not|apart from|other than|but)\b": "except",
    r"\beach\b|\bonce (an?|per|every)\b": "every",
    r"\bhalf(?:[ -]an)?[ -]hour\b": "30 minutes",
    r"(?<!-)\bhourly\b": "every hour",
    r"\bevery +(minute|hour)\b": r"every 1 \1",
    r"\bevery +other\b": "every 2",
    r"\ban? +(minute|hour|day|week)\b": r"1 \1",
    r"\b(12 )?(noon|midday)\b": "12pm",
    r"\b(12 )?midnight\b": "0:00",
    r"\btonight\b": "today evening",
    r"\bthis (morning|afternoon|evening)\b": r"today \1",
    r"\b(morning|afternoon|evening|night)s\b": r"every \1",
    r"\bweeknights?\b": "weekdays night",
}


class Unclear(Exception):
    """Why a phrase names no single schedule, and the wordings that would."""


class Phrase:
    """A timing phrase in normalised spelling. Parsing removes words from it with `take`."""

    def __init__(self, text: str) -> None:
        self.original = text
        text = with_digits(text)
        for pattern, spelling in _SPELLINGS.items():
            text = re.sub(pattern, spelling, text)
        self._rest = " ".join(text.split())

    def take(self, pattern: str) -> re.Match[str] | None:
        """Remove the first run of whole words that matches."""
        found = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", self._rest, re.ASCII)
        if found:
            self._rest = " ".join((self._rest[: found.start()] + self._rest[found.end() :]).split())
        return found

    def finish(self, *fillers: str) -> None:
        """Raise Unclear if any word is left, other than `fillers` and those such as "at"."""
        if left := [w for w in self._rest.split() if w not in ("at", "on", "the", "and", *fillers)]:
            raise Unclear(
                f'did not understand "{" ".join(left)}". Say something like "weekdays at 8:30am", '
                '"every 15 minutes", "tomorrow at 9am" or "on the 1st of every month at 9am"'
            )


def with_digits(text: str) -> str:
    return re.sub(r"[a-z]+(?:(?<=ty)[ -][a-z]+)?", _digits, text)


def _digits(found: re.Match[str]) -> str:
    """Write "ten" and "forty-five" as numbers, and leave other words alone."""
    words = re.split("[ -]", found[0])
    if all(word in _NUMBERS for word in words):
        return str(sum(_NUMBERS[word] for word in words))
    return " ".join(str(_NUMBERS.get(word, word)) for word in words)


def take_length(phrase: Phrase, frame: str) -> int | None:
    """Take a duration such as "1 hour and 30 minutes", and return it in minutes.

    `frame` is the pattern around it, with {} where the duration stands.
    """
    found = phrase.take(frame.replace("{}", f"{_AMOUNT}(?: ?(?:and )?{_AMOUNT})*"))
    if not found:
        return None
    units = {name[0]: minutes for name, minutes in MINUTES_IN.items()}
    minutes = sum(float(n) * units[unit[0]] for n, unit in re.findall(_AMOUNT, found[0]))
    if minutes > 3650 * MINUTES_IN["day"]:
        raise Unclear('that is over ten years. Give a date, as in "2040-01-05 14:00"')
    return round(minutes)


def take_times(phrase: Phrase) -> list[time]:
    """Take the times of day from the phrase, and return them in order.

    "8:30" is on the 24-hour clock. "8" and "5:30" are refused, as they often mean pm.
    """
    part = phrase.take("(?:in the )?(morning|afternoon|evening|night)")
    times = set()
    while found := phrase.take(_TIME):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if hour > 23 or minute > 59 or (half and not 1 <= hour <= 12):
            raise Unclear(f'"{found[0]}" is not a time of day. Say "8:30am" or "20:30"')
        if not half and 1 <= hour <= 12 and not found[1].startswith("0"):
            if part and (part[1] != "night" or 6 <= hour < 12):
                half = "am" if part[1] == "morning" else "pm"
            elif part or not found[2] or hour < 7:
                said = found[0]
                raise Unclear(f'"{said}" may be morning or evening. Say "{said}am" or "{said}pm"')
        if half:
            hour = hour % 12 + (12 if half == "pm" else 0)
        if part and (hour < 12) != (part[1] == "morning") and part[1] != "night":
            raise Unclear(f'{found[0]} is not in the {part[1]}. Say just "8am" or "8pm"')
        if part and part[1] == "night" and hour < 12 and re.search(_NAMED_DAY, phrase.original):
            raise Unclear(
                "the night of a day ends on the next day. Name the day that the clock shows, "
                'as in "saturday at 1am"'
            )
        times.add(time(hour, minute))
    return sorted(times)


def take_weekdays(phrase: Phrase) -> set[int]:
    """Take the days of the week from the phrase. Monday is 0."""
    days: set[int] = set()
    if phrase.take("(week|work|working |business )days?"):
        days.update(range(5))
    if phrase.take("weekends?"):
        days.update((5, 6))
    short = [name[:3] for name in DAY_NAMES]
    span = rf"(?:from )?({_WEEKDAY})(?:(?: ?[-–] ?| to | through )({_WEEKDAY}))?"
    while found := phrase.take(span):
        first, last = (short.index(name[:3]) for name in (found[1], found[2] or found[1]))
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return days


def take_excepted_days(phrase: Phrase) -> set[int]:
    """Take "except sunday" from the phrase, and return the days that it leaves out."""
    day = rf"(?:{_WEEKDAY}|weekends?|weekdays?)"
    found = phrase.take(
        rf"except (?:on )?(?:the )?({day}(?:(?: ?[-–] ?| (?:and |or |to )?){day})*)"
    )
    return take_weekdays(Phrase(found[1])) if found else set()


def take_hours(phrase: Phrase) -> tuple[time, time] | None:
    """Take "from 9am to 5pm" from the phrase, and return its two ends."""
    clock = r"(\d\d?(?:[:.]\d\d)?(?: ?[ap]m)?)"
    found = phrase.take(rf"between {clock} and {clock}") or phrase.take(
        rf"(?:from )?{clock}(?: ?[-–] ?| to | until | till | through ){clock}"
    )
    if not found:
        return None
    first, last = (take_times(Phrase(end))[0] for end in found.groups())
    return first, last


def take_weekdays_of_month(phrase: Phrase) -> list[str]:
    """Take "first and third monday" from the phrase, and return the days as cron writes them."""
    nth, days = "(?:" + "|".join(_PLACES) + ")", []
    while found := phrase.take(rf"({nth}(?: (?:and )?(?:the )?{nth})*) ({_WEEKDAY})"):
        number = (take_weekdays(Phrase(found[2])).pop() + 1) % 7
        days += [f"{number}{_PLACES[word]}" for word in re.findall(nth, found[1])]
    return days


def take_days_of_month(phrase: Phrase) -> list[str]:
    """Take the days of the month from the phrase, and return them as cron writes them."""
    days = {1} if phrase.take("first( day)?") else set()
    while found := phrase.take(r"(\d\d?)(?:st|nd|rd|th)(?: day)?"):
        if not 1 <= int(found[1]) <= 28:
            raise Unclear(
                f'not every month has a {found[0]}. Say "the last day of every month at 9am", or '
                'skip the shorter months with a cron expression such as "0 9 30 * *"'
            )
        days.add(int(found[1]))
    return [str(day) for day in sorted(days)] + (["L"] if phrase.take("last( day)?") else [])


def take_date(phrase: Phrase, today: date) -> list[date]:
    """The dates that the phrase may name, earliest first: several when it gives no year."""
    for ahead, words in ((2, "day after tomorrow"), (1, "tomorrow"), (0, "today")):
        if phrase.take(words):
            return [today + timedelta(days=ahead)]
    day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?: (?P<year>2\d{3}))?"
    found = (
        phrase.take(r"(?P<year>2\d{3})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)")
        or phrase.take(rf"(?P<month>{MONTH}) {day}(?! [ap]m){year}")
        or phrase.take(rf"{day} (?:of )?(?P<month>{MONTH}){year}")
    )
    if not found:
        return []
    name = found["month"]
    month = int(name) if name.isdigit() else [m[:3] for m in _MONTHS.split()].index(name[:3]) + 1
    dates = []
    for number in [int(found["year"])] if found["year"] else range(today.year, today.year + 5):
        with suppress(ValueError):
            dates.append(date(number, month, int(found["day"])))
    if not dates:
        raise Unclear(f'"{found[0]}" is not in the calendar. Give year, month and day: 2027-01-05')
    return dates
