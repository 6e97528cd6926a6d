"""Finding a vault's daily, weekly, monthly, quarterly and yearly notes."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time
from functools import cached_property
from types import MappingProxyType

from vault_runner.errors import Invalid
from vault_runner.vault.paths import is_inside, is_note, path_key
from vault_runner.vault.periodic.locales import ISO, DateLocale
from vault_runner.vault.periodic.moment import (
    fits,
    format_moment,
    has_names,
    parse_moment,
    tokens_of,
)
from vault_runner.vault.periodic.periods import Period, start_of
from vault_runner.vault.periodic.settings import ADJECTIVES, locale_settings, period_settings
from vault_runner.vault.plugin_settings import vault_path
from vault_runner.vault.vault import Vault

# The languages that a note's name is tried in. Of two that fit alike, the earlier is taken.
_LANGUAGES = (
    "en de fr es it pt-br nl ru uk pl cs da nb sv fi tr ro hu ca id vi el he th ja ko zh-cn zh-tw"
)
_NAMES_TRIED = 14


class PeriodicNotes:
    """The notes of one period. `staged` is a run's own writes, where None is a deletion."""

    def __init__(
        self, vault: Vault, period: Period, staged: Mapping[str, str | None] = MappingProxyType({})
    ) -> None:
        settings = period_settings(vault, period)
        if settings is None:
            raise Invalid(
                f"This vault keeps no {ADJECTIVES[period]} notes. Switch them on in Obsidian, in "
                "the Periodic Notes plugin."
            )
        self.period, self.settings = period, settings
        self._vault, self._staged = vault, staged

    @cached_property
    def locale(self) -> DateLocale:
        """The language that the settings name, else the one that the notes are named in."""
        saved = locale_settings(self._vault)
        guessed = "" if saved.name else self._language()
        if not saved.name and not guessed and self.period != "day":
            guessed = PeriodicNotes(self._vault, "day", self._staged)._language()
        locale = saved.locale(guessed or "en")
        tokens = {token[0] for token in tokens_of(self.settings.format)}
        if self.period == "week" and "W" in tokens and "w" not in tokens:
            return replace(ISO, name=locale.name)
        return locale

    def start(self, day: date) -> date:
        """The first day of the period that holds `day`."""
        return start_of(datetime.combine(day, time()), self.period, self.locale).date()

    def path(self, day: date) -> str:
        """Where the note for `day` is, or else where it would be."""
        start = self.start(day)
        name = format_moment(start, self.settings.format, self.locale)
        usual = self._vault.locate(vault_path(f"{self.settings.folder}/{name}.md"))
        return usual if self.exists(usual) else self._by_start.get(start, usual)

    def exists(self, path: str) -> bool:
        if path in self._staged:
            return self._staged[path] is not None
        return (self._vault.root / path).is_file()

    def days(self) -> dict[str, date]:
        """The first day of each note's period, by its path."""
        return {path: start for start, path in self._by_start.items()}

    def before(self, day: date) -> list[str]:
        """The notes of the periods before that of `day`, latest first."""
        starts = sorted(start for start in self._by_start if start < self.start(day))
        return [self._by_start[start] for start in reversed(starts)]

    @cached_property
    def _names(self) -> dict[str, str]:
        """Each note in the folder, and the part of its path that the format would have given.

        The most recently changed come first.
        """
        folder = self._vault.locate(self.settings.folder)
        newest = sorted(self._vault.walk(folder), key=lambda entry: (-entry.mtime_ns, entry.path))
        paths = [path for path, text in self._staged.items() if text is not None]
        paths += [entry.path for entry in newest if entry.path not in self._staged]
        skip = len(folder) + 1 if folder else 0
        return {
            path: path[skip:-3] for path in paths if is_note(path) and is_inside(path, [folder])
        }

    @cached_property
    def _by_start(self) -> dict[date, str]:
        whole, last = self.settings.format, self.settings.format.rpartition("/")[2]
        found = {}
        # People file old notes in subfolders. With no folder set, that would be any dated note.
        if self.settings.folder and self._tells_the_date(last):
            for path, name in sorted(self._names.items(), reverse=True):
                if when := parse_moment(name.rpartition("/")[2], last, self.locale):
                    found[self.start(when.date())] = path
        for path, name in sorted(self._names.items(), reverse=True):
            if when := parse_moment(name, whole, self.locale):
                found[self.start(when.date())] = path
        return found

    def _tells_the_date(self, pattern: str) -> bool:
        start = self.start(date(2026, 11, 25))
        when = parse_moment(format_moment(start, pattern, self.locale), pattern, self.locale)
        return when is not None and when.date() == start

    def _language(self) -> str:
        """The language that spells most of the latest notes' names, or "" if they do not show."""
        pattern = self.settings.format
        if not has_names(pattern):
            return ""
        names = [name for name in self._names.values() if fits(name, pattern)][:_NAMES_TRIED]
        best, most = "", 0
        for language in _LANGUAGES.split():
            if most == len(names):
                break
            locale = DateLocale.named(language)
            count = sum(_spells(name, pattern, locale) for name in names)
            if count > most:
                best, most = language, count
        return best


def vault_locale(vault: Vault) -> DateLocale:
    """Where the vault's weeks start, and what its months are called."""
    return PeriodicNotes(vault, "week" if period_settings(vault, "week") else "day").locale


def _spells(name: str, pattern: str, locale: DateLocale) -> bool:
    when = parse_moment(name, pattern, locale)
    return when is not None and path_key(format_moment(when, pattern, locale)) == path_key(name)
