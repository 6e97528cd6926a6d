"""What a language changes about dates: the names, the ordinals and the weeks."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

from vault_runner.errors import Invalid

if TYPE_CHECKING:
    from babel import Locale

Width = Literal["wide", "abbreviated", "short"]

WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
"""As settings and templates spell them. Moment numbers the days from Sunday, 0."""

# Where Moment's weeks are not those of Unicode's data: (first day, January's day in week 1).
_WEEKS = {"zh-cn": (1, 4), "pt": (1, 4), "vi": (1, 4), "ar": (6, 1)}
# Whether Moment ends a shortened name with a dot, where Unicode's data has it the other way.
_SHORT_DOT = {"es": ".", "nl": ".", "da": "", "pl": "", "pt": "", "sv": "", "uk": ""}
_DOTTED = ("cs", "da", "de", "et", "fi", "hr", "hu", "lv", "nb", "nn", "pl", "sk", "sl", "sr")
_DAY_SUFFIXES = {"es": "º", "it": "º", "pt": "º", "ja": "日", "zh": "日", "ko": "일", "ru": "-го"}


@dataclass(frozen=True)
class DateLocale:
    name: str = "en"
    """As Moment spells it: `de`, `pt-br`."""
    week_start: int = 0
    first_week_has: int = 1
    """The day of January that is always in week 1."""

    @classmethod
    def named(cls, name: str) -> "DateLocale":
        name = name.lower()
        if name in _WEEKS:
            return cls(name, *_WEEKS[name])
        data = _unicode_data(name)
        return cls(name, (data.first_week_day + 1) % 7, data.min_week_days)

    @property
    def language(self) -> str:
        return self.name.partition("-")[0]

    def starting_on(self, weekday: int) -> "DateLocale":
        """With another first day. Moment then shifts the day that decides week 1 by as much."""
        shifted = self.first_week_has + weekday - self.week_start
        return replace(self, week_start=weekday, first_week_has=shifted)

    def month(self, number: int, width: Width, after_day: bool = False) -> str:
        """Some languages inflect a month's name after the day's number."""
        if self.language == "en":
            return str(_unicode_data("en").months["format"][width][number])
        inflected = after_day or (width != "wide" and self.language == "de")
        names = _unicode_data(self.name).months["format" if inflected else "stand-alone"]
        return self._shortened(names[width][number], names["wide"][number])

    def weekday(self, day: date, width: Width) -> str:
        names = _unicode_data("en" if self.language == "en" else self.name).days
        names = names["format" if self.language == "de" else "stand-alone"]
        name = self._shortened(names[width][day.weekday()], names["wide"][day.weekday()])
        return name.rstrip(".") if width == "short" else name

    def _shortened(self, name: str, full: str) -> str:
        if name == full or self.language not in _SHORT_DOT:
            return name
        return name.rstrip(".") + _SHORT_DOT[self.language]

    def date_pattern(self, style: str) -> str:
        """How the language writes a `short`, `long` or `full` date, in Unicode's notation."""
        return str(_unicode_data(self.name).date_formats[style].pattern)

    def ordinal(self, number: int, of_day: bool) -> str:
        if self.language == "en":
            last = 0 if number // 10 % 10 == 1 else number % 10
            return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
        if self.language == "fr":
            return f"{number}{'er' if number == 1 else '' if of_day else 'e'}"
        if self.language == "nl":
            return f"{number}{'ste' if number in (1, 8) or number >= 20 else 'de'}"
        if self.language in _DOTTED:
            return f"{number}."
        suffix = _DAY_SUFFIXES.get(self.language, "")
        return f"{number}{suffix if of_day or suffix == 'º' else ''}"

    def start_of_week(self, day: date) -> date:
        return day - timedelta(days=(day.isoweekday() - self.week_start) % 7)

    def first_week(self, year: int) -> date:
        return self.start_of_week(date(year, 1, 1) + timedelta(days=self.first_week_has - 1))

    def week(self, day: date) -> tuple[int, int]:
        """The year that the day's week is counted in, and the week's number."""
        year = next(y for y in range(day.year + 1, day.year - 2, -1) if self.first_week(y) <= day)
        return year, (day - self.first_week(year)).days // 7 + 1


ENGLISH = DateLocale()
ISO = DateLocale("en", 1, 4)


def _unicode_data(name: str) -> "Locale":
    # Babel is slow to import, and dates that are all numbers do not need it.
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    try:
        # Weeks belong to a country, so a bare language stands for its likeliest one.
        return Locale.parse(get_global("likely_subtags").get(name, name.replace("-", "_")))
    except (UnknownLocaleError, ValueError) as error:
        raise Invalid(
            f'The locale "{name}" is not known here. Choose another under "Override locale" in '
            "Obsidian's Calendar or Periodic Notes plugin."
        ) from error
