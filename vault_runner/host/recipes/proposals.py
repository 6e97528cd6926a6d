"""The value that code proposes for each input of a recipe, and those to pick from. Blocking."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from vault_runner.host.recipes.filling import TOP_FOLDER
from vault_runner.host.recipes.recipe import Recipe, RecipeInput
from vault_runner.host.recipes.survey import Survey
from vault_runner.vault.index import Record
from vault_runner.vault.paths import note_title, path_key

_LOOSE_NOTES = 5
_DEEPEST = 3
_DATE = re.compile(r"(\[\[)?\d{4}-\d\d-\d\d")
_CLIPPED = re.compile(r'"(clipped|clippings?)"|"source": ?"http', re.I)
_MEETING = re.compile(r'"(attendees|participants|\[*meetings?\]*)"', re.I)


class ProposedValue(NamedTuple):
    value: str
    why: str = ""


def table_of(recipe: Recipe, values: Mapping[str, str]) -> str:
    """The file whose columns a `column` input means."""
    files = (name for name, each in recipe.inputs.items() if each.type == "file")
    return values.get(next(files, ""), "")


def choices_for(survey: Survey, kind: RecipeInput, table: str) -> list[str]:
    match kind.type:
        case "folder":
            return list(survey.folders)
        case "note":
            return [note.path[:-3] for note in survey.notes]
        case "tag":
            return list(survey.tags)
        case "property":
            known = survey.daily_properties if kind.find == "boxes" else survey.properties
            return [name for name, values in known.items() if _holds(values[:50], kind.find)]
        case "file":
            return survey.tables
        case "column":
            return list(found.columns) if (found := survey.table(table)) else []
        case "channel":
            return survey.channels
        case "project":
            return list(survey.settings.options.projects)
    return []


def propose(survey: Survey, recipe: Recipe, kind: RecipeInput, table: str) -> ProposedValue:
    if kind.default == "{{daily_note}}" and not survey.keeps_daily_notes:
        return ProposedValue(recipe.name, "The vault keeps no daily notes.")
    is_picked = kind.type in ("file", "channel", "project") and not kind.optional
    choices = choices_for(survey, kind, table) if kind.like or kind.find or is_picked else []
    if named := _named_like(choices, kind.like):
        return ProposedValue(named, "Proposed for its name.")
    if kind.type == "folder" and kind.find in _FOLDERS and (found := _FOLDERS[kind.find](survey)):
        return found
    if kind.find == "key" and (key := _key_column(survey, table)):
        return ProposedValue(key, "No two rows have the same value in it.")
    if choices and kind.find == "boxes":
        return ProposedValue(choices[0], "It is the checkbox that most daily notes have.")
    if choices and is_picked and not kind.default and len(choices) == 1:
        return ProposedValue(choices[0])
    return ProposedValue(kind.default)


def _named_like(choices: Iterable[str], like: Iterable[str]) -> str:
    """A name that is nothing but the word comes first, as "00 Inbox" before "Inbox of 2019"."""

    def words(name: str) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", note_title(name + "." * ("." not in name)))
        return " ".join(re.findall(r"[^\W\d_]+", path_key(spaced)))

    named = [(words(choice), choice) for choice in choices]
    for word in map(path_key, like):
        pattern = re.compile(rf"\b{re.escape(word)}s?\b")
        found = [
            (not pattern.fullmatch(own), choice.count("/"), place, choice)
            for place, (own, choice) in enumerate(named)
            if pattern.search(own)
            and own.count(" ") <= word.count(" ") + 1
            and choice.count("/") < _DEEPEST
        ]
        if found:
            return min(found)[-1]
    return ""


def _holds(values: list[object], find: str | None) -> bool:
    if find == "dates":
        return 2 * sum(bool(_DATE.match(str(value))) for value in values) >= len(values)
    if find == "boxes":
        return all(str(v).lower() in ("true", "false") for v in values)
    return True


def _key_column(survey: Survey, path: str) -> str:
    if not (table := survey.table(path)) or len(table.rows) < 2:
        return ""
    cells = [str(row.cells[0]) if row.cells else "" for row in table.rows]
    is_key = all(cells) and len(set(cells)) == len(cells) and not _DATE.match(cells[0])
    return table.columns[0] if is_key else ""


def _inbox(survey: Survey) -> ProposedValue | None:
    if survey.new_notes_folder and survey.exists(survey.new_notes_folder):
        return ProposedValue(survey.new_notes_folder, "Obsidian puts new notes there.")
    loose = len(survey.by_folder.get("", ()))
    if _LOOSE_NOTES <= loose < len(survey.notes) / 2 and not survey.has_daily_notes_on_top:
        return ProposedValue(TOP_FOLDER, f"{loose} notes lie loose at the top of the vault.")
    return None


def _where_most_are(
    pattern: re.Pattern[str], what: str
) -> Callable[[Survey], ProposedValue | None]:
    def is_one(note: Record) -> bool:
        return bool(pattern.search(f"{note.properties_json}{note.tags_json}"))

    def find(survey: Survey) -> ProposedValue | None:
        counts = ((sum(map(is_one, notes)), name) for name, notes in survey.by_folder.items())
        found = [(n, name) for n, name in counts if name and 2 * n > len(survey.by_folder[name])]
        return ProposedValue(max(found)[1], f"Most of its notes are {what}.") if found else None

    return find


_FOLDERS: dict[str | None, Callable[[Survey], ProposedValue | None]] = {
    "inbox": _inbox,
    "clippings": _where_most_are(_CLIPPED, "clipped from the web"),
    "meetings": _where_most_are(_MEETING, "about meetings"),
}
