"""Timing as people say it ("weekdays at 8:30am"), read into a schedule with no model.

Each reader takes its words out of the phrase. A word that is left over is refused, never ignored.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import ValidationError

from vault_runner.errors import Invalid
from vault_runner.scheduling.phrase_words import (
    DAY_NAMES,
    MINUTES_IN,
    Phrase,
    Unclear,
    take_date,
    take_days_of_month,
    take_excepted_days,
    take_hours,
    take_length,
    take_times,
    take_weekdays,
    take_weekdays_of_month,
)
from vault_runner.settings.schedules import Cron

Schedule = dict[str, Any]

_MAX_LENGTH = 200
_DAY = MINUTES_IN["day"]
_AMBIGUOUS = {
    r"\bbi-?weekly\b|\bfortnight\w*|\bother (week|\w+day)\b": (
        '"biweekly" may mean twice a week or every other week, and a schedule cannot skip weeks. '
        'Say "mondays and thursdays at 9am", or "on the 1st and 15th of every month at 9am"'
    ),
    r"(\w(?<!every)day|week\w+|tomorrow|tonight)s?,? (at )?midnight|midnight (on|to\w+)": (
        'midnight may be the start of that day or its end. Say "00:00" or "23:59"'
    ),
    r"\bbi-?monthly\b": (
        '"bimonthly" may mean twice a month or every other month. Say "on the 1st and 15th of '
        'every month at 9am", or use the cron expression "0 9 1 */2 *"'
    ),
    r"\b\d\d?/\d\d?\b|\b\d\d?[.-]\d\d?[.-]\d{2,4}\b": (
        "a date in numbers is day first in some countries and month first in others. Say "
        '"2027-02-01 09:00" (year, month, day) or "1 February 2027 at 9am"'
    ),
}


def parse_when(words: str, now: datetime) -> Schedule:
    """The simplest schedule that `words` name. `now` is aware, and in the job's zone."""
    if len(words) > _MAX_LENGTH:
        raise Invalid(f'The timing is over {_MAX_LENGTH} characters. Say "weekdays at 8:30am".')
    text = " ".join(words.lstrip("\ufeff").lower().split()).strip("\"'“”‘’ ")
    try:
        return _cron(text) or _read(text, now)
    except Unclear as why:
        raise Invalid(f'Cannot read the timing "{words.strip()}": {why}.') from None


def _cron(text: str) -> Schedule | None:
    if not re.match(r"@[a-z]+$|([\d*,/-]+ ){2}[\d*,/l?-]+( |$)", text):
        return None
    try:
        return {"kind": "cron", "expression": Cron(kind="cron", expression=text).expression}
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise Unclear(f'{cause}. A cron expression looks like "30 8 * * 1-5"') from None


def _read(text: str, now: datetime) -> Schedule:
    for pattern, why in _AMBIGUOUS.items():
        if re.search(pattern, text):
            raise Unclear(why)
    phrase = Phrase(text)
    if phrase.take("manual(ly)?|on demand"):
        phrase.finish()
        return {"kind": "manual"}
    if (minutes := take_length(phrase, "in {}|{} from now")) is not None:
        return _after(minutes, phrase, now)
    if (minutes := take_length(phrase, "every {}")) is not None:
        return _every(minutes, phrase)
    return _on_the_calendar(phrase, now)


def _after(minutes: int, phrase: Phrase, now: datetime) -> Schedule:
    """The one-shot schedule for "in 2 hours" or "in 3 days".

    Days keep the wall-clock time across a DST change; hours and minutes are elapsed time.
    """
    in_days = re.search("day|week", phrase.original) and minutes % _DAY == 0
    times = take_times(phrase) if in_days else []
    phrase.finish()
    if in_days:
        day = now.date() + timedelta(minutes=minutes)
        return _once([day], times or [now.time().replace(microsecond=0)], now)
    return _one_shot(now.astimezone(UTC) + timedelta(minutes=minutes), now)


def _every(minutes: int, phrase: Phrase) -> Schedule:
    days = _days(phrase)
    hours = take_hours(phrase)
    if not days and not hours and minutes >= _DAY and (times := take_times(phrase)):
        phrase.finish()
        if minutes == _DAY:
            return _repeating(times)
        raise Unclear('an interval has no time of day. Name the days: "mondays at 9am"')
    phrase.finish("every")
    if not 5 <= minutes <= 7 * _DAY:
        raise Unclear(
            'an interval is from 5 minutes to 7 days. Say "every 5 minutes", or use a cron '
            'expression such as "*/2 * * * *" or "0 9 1,15 * *"'
        )
    if not days and not hours:
        return {"kind": "interval", "minutes": minutes}
    if hours:
        clock = _clock_between(minutes, *hours)
    elif minutes < 60 and 60 % minutes == 0:
        clock = f"*/{minutes} *"
    elif minutes < _DAY and minutes % 60 == 0 and _DAY % minutes == 0:
        clock = "0 *" if minutes == 60 else f"0 */{minutes // 60}"
    else:
        raise Unclear(
            "on chosen days, an interval has to divide the hour or the day. Say "
            '"every 30 minutes on weekdays" or "every 2 hours on weekdays"'
        )
    return {"kind": "cron", "expression": f"{clock} * * {_weekday_field(days)}"}


def _days(phrase: Phrase) -> set[int]:
    """The days of the week that the phrase names, less those that it excepts."""
    excepted = take_excepted_days(phrase)
    days = take_weekdays(phrase)
    if not excepted:
        return days
    if not (days := (days or set(range(7))) - excepted):
        raise Unclear('that leaves no day. Say "every day except sunday at 9am"')
    return days


def _clock_between(minutes: int, first: time, last: time) -> str:
    """Cron's minute and hour fields for an interval within some hours of the day.

    Steps of hours include `last`. Shorter steps stop before it, as cron cannot end an hour early.
    """
    start, end = (clock.hour * 60 + clock.minute for clock in (first, last))
    if end <= start:
        raise Unclear('the hours must end later on the same day. Say "from 9am to 11pm"')
    if minutes % 60 == 0:
        hours = [at // 60 for at in range(start, end + 1, minutes)]
        listed = f"{hours[0]}-{hours[-1]}" if minutes == 60 and hours[1:] else None
        return f"{first.minute} {listed or ','.join(map(str, hours))}"
    if 60 % minutes or first.minute or last.minute:
        raise Unclear(
            "between two times, a short interval has to divide the hour, and start and end on "
            'the hour. Say "every 30 minutes from 9am to 5pm"'
        )
    return f"*/{minutes} {first.hour}" + f"-{last.hour - 1}" * (last.hour - first.hour > 1)


def _on_the_calendar(phrase: Phrase, now: datetime) -> Schedule:
    dates = take_date(phrase, now.date())
    monthly = not dates and phrase.take("(of |in )?(every|the) month|monthly")
    weekdays_of_month = take_weekdays_of_month(phrase) if monthly else []
    days_of_month = take_days_of_month(phrase) if monthly and not weekdays_of_month else []
    times = take_times(phrase)
    if dates:
        phrase.finish()
        return _once(dates, _needed(times, phrase), now)
    if monthly:
        phrase.finish("every")
        if weekdays_of_month:
            return _repeating(_needed(times, phrase), weekdays=",".join(weekdays_of_month))
        if not days_of_month:
            raise Unclear('it names no day. Say "on the 1st of every month at 9am"')
        return _repeating(_needed(times, phrase), days_of_month=",".join(days_of_month))

    weekly = phrase.take("every week|weekly")
    daily = not weekly and phrase.take("(every ?day|daily|nightly)")
    repeats = phrase.take("every") or weekly or daily or re.search(r"days\b|ends", phrase.original)
    days = _days(phrase)
    if len(days) == 1 and not repeats:
        return _next_weekday(days.pop(), times, phrase, now)
    phrase.finish()
    if weekly and not days:
        raise Unclear('it names no day. Say "mondays at 9am", or "every 7 days" from now on')
    if days or repeats:
        return _repeating(_needed(times, phrase), weekdays=_weekday_field(days))
    clock = f"{_needed(times, phrase)[0]:%H:%M}"
    raise Unclear(
        f'it may mean once or every day. Say "today at {clock}", "tomorrow at {clock}" or '
        f'"every day at {clock}"'
    )


def _next_weekday(weekday: int, times: list[time], phrase: Phrase, now: datetime) -> Schedule:
    ahead = (weekday - now.weekday()) % 7
    first, second = (now.date() + timedelta(days=ahead + weeks * 7) for weeks in (0, 1))
    says_next = phrase.take("next")
    phrase.finish("this")
    clock = f"{_needed(times, phrase)[0]:%H:%M}"
    if says_next and weekday > now.weekday():
        raise Unclear(
            f"\"next {DAY_NAMES[weekday]}\" may be this week's or next week's. Say "
            f'"{first} {clock}" or "{second} {clock}"'
        )
    return _once([second] if says_next and not ahead else [first, second], times, now)


def _needed(times: list[time], phrase: Phrase) -> list[time]:
    if times:
        return times
    if not phrase.original:
        raise Unclear('it is empty. Say "weekdays at 8:30am" or "every 15 minutes"')
    said = phrase.original.removesuffix(" at")
    clock = "6pm" if re.search("afternoon|evening|night", said) else "8am"
    raise Unclear(f'it names no time of day. Add one, as in "{said} at {clock}"')


def _repeating(times: list[time], days_of_month: str = "*", weekdays: str = "*") -> Schedule:
    if len(times) == 1 and days_of_month == weekdays == "*":
        return {"kind": "daily", "time": f"{times[0]:%H:%M}"}
    minutes, hours = {t.minute for t in times}, {t.hour for t in times}
    if len(minutes) * len(hours) != len(times):
        raise Unclear(
            'one schedule needs its times on the same minute. Say "at 9:30am and 5:30pm", or '
            "make a job for each time"
        )
    clock = " ".join(",".join(map(str, sorted(field))) for field in (minutes, hours))
    return {"kind": "cron", "expression": f"{clock} {days_of_month} * {weekdays}"}


def _weekday_field(days: set[int]) -> str:
    if len(days) in (0, 7):
        return "*"
    numbers = sorted((day + 1) % 7 for day in days)  # cron counts from Sunday
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{numbers[0]}-{numbers[-1]}"
    return ",".join(map(str, numbers))


def _once(days: list[date], times: list[time], now: datetime) -> Schedule:
    """A one-shot schedule on the first of `days` where the time is still to come."""
    if len(times) > 1:
        raise Unclear('a job that runs once has one time. Say "tomorrow at 9am"')
    instants = [_instant(datetime.combine(day, times[0], now.tzinfo)) for day in days]
    return _one_shot(next((at for at in instants if at > now), instants[-1]), now)


def _instant(local: datetime) -> datetime:
    """Convert a local time to UTC.

    A time that DST skips becomes the end of the gap; one that it repeats, the first of the two.
    """
    local = local.replace(fold=0)
    while local.astimezone(UTC).astimezone(local.tzinfo) != local:
        local = local.replace(second=0) + timedelta(minutes=1)
    return local.astimezone(UTC)


def _one_shot(at: datetime, now: datetime) -> Schedule:
    if at <= now:
        raise Unclear(f"that time has passed, as it is now {now:%Y-%m-%d %H:%M}. Name a later one")
    return {"kind": "one_shot", "at": at.astimezone(now.tzinfo).isoformat(timespec="seconds")}
