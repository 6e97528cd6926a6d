"""How a vault names its periodic notes, by Periodic Notes, Daily notes or Calendar."""

from typing import NamedTuple

from vault_runner.vault.periodic.locales import ENGLISH, WEEKDAYS, DateLocale
from vault_runner.vault.periodic.periods import Period
from vault_runner.vault.plugin_settings import Saved, plugin_settings, read_settings
from vault_runner.vault.vault import Vault

ADJECTIVES: dict[Period, str] = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
    "year": "yearly",
}
_FORMATS: dict[Period, str] = {
    "day": "YYYY-MM-DD",
    "week": "gggg-[W]ww",
    "month": "YYYY-MM",
    "quarter": "YYYY-[Q]Q",
    "year": "YYYY",
}


class PeriodSettings(NamedTuple):
    folder: str
    format: str
    template: str
    core: bool = False
    """Whether these are the settings of Daily notes, whose `{{date}}` is not the note's name."""


def period_settings(vault: Vault, period: Period) -> PeriodSettings | None:
    """None if no plugin keeps such notes. Daily notes need no setting up."""

    def read(saved: Saved, folder: str, format: str, template: str) -> PeriodSettings:
        pattern = saved.text(format).removesuffix(".md") or _FORMATS[period]
        return PeriodSettings(saved.path(folder), pattern, saved.path(template))

    plugin = plugin_settings(vault, "periodic-notes")
    if sets := plugin.parts("calendarSets"):  # since its version 1.0
        active = [each for each in sets if each.text("id") == plugin.text("activeCalendarSet")]
        saved, template = (active or sets)[0].part(period), "templatePath"
    else:
        saved, template = plugin.part(ADJECTIVES[period]), "template"
    if saved.flag("enabled"):
        return read(saved, "folder", "format", template)
    if period == "day":
        core = read_settings(vault, "daily-notes.json")
        return read(core, "folder", "format", "template")._replace(core=True)
    if period == "week":
        calendar = plugin_settings(vault, "calendar")
        keys = ("weeklyNoteFolder", "weeklyNoteFormat", "weeklyNoteTemplate")
        if calendar.flag("showWeeklyNote") or any(map(calendar.text, keys)):
            return read(calendar, *keys)
    return None


class LocaleSettings(NamedTuple):
    name: str
    """Empty if the vault does not say: Obsidian keeps its own language on each device."""
    week_start: int | None

    def locale(self, guessed: str = "en") -> DateLocale:
        name = self.name or guessed
        locale = ENGLISH if name == "en" else DateLocale.named(name)
        return locale if self.week_start is None else locale.starting_on(self.week_start)


def locale_settings(vault: Vault) -> LocaleSettings:
    """Calendar keeps these in its own file, and Periodic Notes 1.0 in Obsidian's."""
    files = (plugin_settings(vault, "calendar"), read_settings(vault, "app.json"))
    names = (saved.text("localeOverride") for saved in files)
    starts = (saved.text("weekStart") for saved in files)
    return LocaleSettings(
        next((name for name in names if name not in ("", "system-default")), ""),
        next((WEEKDAYS.index(day) for day in starts if day in WEEKDAYS), None),
    )
