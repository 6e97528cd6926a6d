"""The part of a form that moves a note to one of a few folders."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen, listed
from vault_runner.settings.job_work import Choices
from vault_runner.tools.base import ToolContext
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index import Record
from vault_runner.vault.paths import is_inside, note_title
from vault_runner.vault.periodic.notes import daily_note_path
from vault_runner.vault.query.conventions import filing_of

_MOST_FOLDERS = 8
_NOTES_SHOWN = 3


def folder_choices(
    context: ToolContext, given: Choices, notes: Sequence[Record]
) -> dict[str, list[str]]:
    """The folders that a note may go to, the fullest first, each with the notes in it."""
    held = defaultdict(list)
    for note in notes:
        held[posixpath.dirname(note.path)].append(note.path)
    if given is not True:
        return {folder: held[folder] for folder in map(context.staging.locate, given)}
    daily = daily_note_path(context.vault, context.now.date()).split("/")[:-1]
    dated = "/".join(part for part in daily if not any(map(str.isdigit, part[-2:])))
    closed = [each for each in (*context.staging.rules.steering(), dated) if each]
    return {
        folder: paths
        for folder, paths in sorted(held.items(), key=lambda item: -len(item[1]))
        if folder and not all(is_inside(path, closed) for path in paths)
    }


def folder_field(
    staging: Staging,
    path: str,
    folders: Mapping[str, list[str]],
    related: Sequence[Record],
    are_given: bool,
) -> FormField | None:
    """None if there is nowhere for the note to go."""
    likeliest = [folder for folder, _ in filing_of(related).folders if folder in folders]
    offered = [f for f in dict.fromkeys([*likeliest, *folders]) if f != posixpath.dirname(path)]
    if not (offered := offered if are_given else offered[:_MOST_FOLDERS]):
        return None

    def apply(answer: Any) -> str:
        if folder := chosen(answer, offered, "the folder"):
            staging.move(path, f"{folder}/")
        return f"belongs in {folder}" if folder else "no folder fits, so it stays"

    def examples(folder: str) -> str:
        alike = [note.path for note in related if posixpath.dirname(note.path) == folder]
        paths = list(dict.fromkeys([*alike, *folders[folder][:_NOTES_SHOWN]]))[:_NOTES_SHOWN]
        return "; ".join(map(note_title, paths)) or "nothing yet"

    facts = "\n".join(f"{folder}: {examples(folder)}" for folder in offered)
    question = f"the folder for notes of that kind, one of {listed([*offered, NO_CHOICE])}"
    schema = {"type": "string", "enum": [*offered, NO_CHOICE]}
    return FormField("folder", schema, question, apply, facts)
