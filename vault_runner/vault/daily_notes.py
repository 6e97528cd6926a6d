"""Where the daily note for a date is, by the settings of Obsidian's Daily notes plugin."""

import json
import re
from datetime import date, timedelta

from vault_runner.errors import Invalid, NotFound
from vault_runner.vault.vault import Vault

# Not from `calendar`, whose names follow the machine's locale.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday"
_SHORTHANDS = {"L": "MM/DD/YYYY", "l": "M/D/YYYY", "LL": "MMMM D, YYYY", "ll": "MMM D, YYYY"}


def daily_note_path(vault: Vault, day: date) -> str:
    """The note's path from the vault's root, whether or not it exists."""
    settings = _settings(vault)
    name = format_moment(day, settings.get("format") or "YYYY-MM-DD")
    parts = f"{settings.get('folder', '')}/{name}".replace("\\", "/").split("/")
    return "/".join(part for part in parts if part).removesuffix(".md") + ".md"


def daily_note_template(vault: Vault) -> str:
    """The template for new daily notes, or "" if there is none."""
    return _settings(vault).get("template", "")


def format_moment(day: date, pattern: str) -> str:
    """`day` written by a Moment.js format, in English."""
    tokens = _tokens(day)

    def replace(match: re.Match[str]) -> str:
        if match[0] in _SHORTHANDS:
            return format_moment(day, _SHORTHANDS[match[0]])
        return tokens.get(match[0]) or match[1] or match[2] or ""

    names = "|".join(sorted([*tokens, *_SHORTHANDS], key=len, reverse=True))
    return re.sub(rf"\[([^\[\]]*)\]|\\({names}|.)|{names}", replace, pattern)


def _tokens(day: date) -> dict[str, str]:
    iso, weekday = day.isocalendar(), day.isoweekday() % 7
    # In Moment's English, weeks start on Sunday, and the one that holds 1 January is the first.
    saturday = day + timedelta(days=6 - weekday)
    week = (saturday.timetuple().tm_yday + 6) // 7
    month, name = _MONTHS.split()[day.month - 1], _DAYS.split()[weekday]
    tokens = {"MMMM": month, "MMM": month[:3], "dddd": name, "ddd": name[:3], "dd": name[:2]}
    tokens |= {"Y": str(day.year), "e": str(weekday), "E": str(iso.weekday)}
    for letter, year in (("Y", day.year), ("G", iso.year), ("g", saturday.year)):
        tokens |= {letter * 4: f"{year:04}", letter * 2: f"{year % 100:02}"}
    numbers = {"M": day.month, "D": day.day, "W": iso.week, "w": week}
    tokens |= {letter * 2: f"{number:02}" for letter, number in numbers.items()}
    numbers |= {"Q": (day.month + 2) // 3, "DDD": day.timetuple().tm_yday, "d": weekday}
    for token, number in numbers.items():
        tokens |= {token: str(number), f"{token}o": _ordinal(number)}
    return tokens | {"DDDD": f"{numbers['DDD']:03}"}


def _ordinal(number: int) -> str:
    last = 0 if number // 10 % 10 == 1 else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


def _settings(vault: Vault) -> dict[str, str]:
    path = f"{vault.config_dir}/daily-notes.json"
    way_out = "Set the options again in Obsidian, under Daily notes."
    try:
        settings = json.loads(vault.read_text(path))
    except NotFound:
        return {}
    except (ValueError, RecursionError) as error:
        raise Invalid(f'"{path}" is not valid JSON: {error}. {way_out}') from error
    if not isinstance(settings, dict):
        raise Invalid(f'"{path}" does not hold a JSON object. {way_out}')
    return {key: value.strip() for key, value in settings.items() if isinstance(value, str)}
