"""The `{{variables}}` of Obsidian's Templates and Daily notes, and of Periodic Notes."""

import posixpath
import re
from dataclasses import dataclass
from datetime import date, datetime

from vault_runner.vault.periodic.locales import ENGLISH, WEEKDAYS, DateLocale
from vault_runner.vault.periodic.moment import format_moment
from vault_runner.vault.periodic.periods import shift, start_of, unit_named

_VARIABLE = re.compile(
    r"\{\{ *([a-z]+) *(?:([-+]\d{1,4})([yqmwdhs]))? *(?::([^{}\n]{1,200}))?\}\}", re.I
)
_NEIGHBOURS = {"yesterday": -1, "tomorrow": 1}


@dataclass(frozen=True)
class NewNote:
    """What a template can ask about the note that it is filled in for."""

    path: str
    now: datetime
    day: date
    """The note's own date: today, or the first day of a periodic note's period."""
    locale: DateLocale = ENGLISH
    date_format: str = "YYYY-MM-DD"
    time_format: str = "HH:mm"
    name_format: str = ""
    """The format of a periodic note's name, which its links to other such notes need."""

    @property
    def title(self) -> str:
        return posixpath.basename(self.path)[:-3]


def fill_variables(text: str, note: NewNote) -> str:
    """A variable that is not known stays as it is."""
    return _VARIABLE.sub(lambda found: _value(found, note), text)


def _value(found: re.Match[str], note: NewNote) -> str:
    name, count, unit, pattern = found[1].lower(), found[2], found[3], (found[4] or "").strip()
    when = datetime.combine(note.day, note.now.timetz())
    usual = note.name_format or note.date_format
    if name == "title" and not count and not pattern:
        return note.title
    if name in ("date", "time"):
        if not count:
            usual = note.date_format if name == "date" else note.time_format
    elif name in _NEIGHBOURS:
        when = shift(when, _NEIGHBOURS[name], "day")
    elif name in WEEKDAYS and pattern:
        offset = (WEEKDAYS.index(name) - note.locale.week_start) % 7
        when = shift(start_of(when, "week", note.locale), offset, "day")
    elif name in ("month", "quarter", "year") and (note.name_format or pattern):
        when = start_of(when, name, note.locale)
    else:
        return found[0]
    try:
        when = shift(when, int(count), unit_named(unit)) if count else when
    except (ValueError, OverflowError):  # beyond the calendar
        return found[0]
    return format_moment(when, pattern or usual, note.locale)
