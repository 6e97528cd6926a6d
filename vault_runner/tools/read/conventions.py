"""Tools that show how the vault's owner files and labels notes."""

import posixpath
from collections import Counter
from collections.abc import Iterable

from pydantic import Field

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.rows.rows import Rows
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.read.note_rows import note_rows
from vault_runner.tools.read.shared import examples_view, find_file, unread, with_remarks
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index.storing import searched_text
from vault_runner.vault.paths import is_note
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.query.conventions import (
    Counts,
    Filing,
    PropertyUse,
    common_values,
    filing_of,
    folder_counts,
    property_uses,
)

_LIST_CHARACTERS = 1_500
_PROPERTIES = 30
_VALUES = 5
_VALUE_CHARACTERS = 40
_NOTES_ASKED = 10  # the folders and tags of fewer would say little


class Overview(Arguments):
    folder: str = ""
    property: str = Field("", description="To list its values")
    include_hidden: Unlisted[bool] = False
    offset: int = Field(0, ge=0)


class Related(Arguments):
    path: str
    limit: int = Field(10, ge=1)
    folder: Unlisted[str] = ""
    include_hidden: Unlisted[bool] = False


def related_to(
    context: ToolContext, path: str, limit: int = 10, folder: str = "", hidden: bool = False
) -> Filing:
    """The notes under `folder` that are most like the one at `path`, and their folders and tags."""
    text = searched_text(path, context.staging.read_text(path))
    view = examples_view(context, folder, hidden)
    return filing_of(context.index.related(path, text, limit, view))


@tool(Overview, "vault", "read")
def vault_overview(given: Overview, context: ToolContext) -> Rows:
    """Count the folders, tags and properties in use."""
    files = context.index.files(examples_view(context, given.folder, given.include_hidden))
    notes = [file for file in files if is_note(file.path)]
    remarks = [unread(notes, properties_matter=True)]
    if given.property:
        return Rows(
            [{"value": value, "count": n} for value, n in common_values(notes, given.property)],
            f"values of {given.property}",
            key=lambda row: row["value"],
            line=lambda row, for_people: (
                f"{'- ' * for_people}{_short(row['value'], 200)} ({row['count']})"
            ),
            remarks=list(filter(None, remarks)),
            offset=given.offset,
        )
    if not notes:
        return with_remarks(Nothing("No notes."), *remarks)
    try:
        types = read_settings(context.vault, "types.json").values.get("types")
    except VaultRunnerError as error:
        types = None
        remarks.append(f"Types are judged from the values: {error}")
    uses = property_uses(notes, types if isinstance(types, dict) else {})
    endings = Counter(posixpath.splitext(f.path)[1].lower() for f in files if not is_note(f.path))
    at_root = sum("/" not in note.path for note in notes)
    # Upper folders come first, so that a deep tree does not crowd one of them out.
    folders = sorted(folder_counts(notes).items(), key=lambda f: (f[0].count("/"), -f[1], f[0]))
    lines = [
        f"Notes: {len(notes)}" + (f" ({at_root} in no folder)" if at_root else ""),
        _listed("Other files", [(end or "no extension", n) for end, n in endings.most_common(8)]),
        _listed("Folders", folders),
        _listed("Tags", common_values(notes, "tags")),
        "Properties:" if uses else "",
        *map(_property_line, uses[:_PROPERTIES]),
        _listed("Rarer properties", [(use.name, use.notes) for use in uses[_PROPERTIES:]]),
    ]
    return with_remarks("\n".join(filter(None, lines)), *remarks)


@tool(Related, "vault", "read")
def related_notes(given: Related, context: ToolContext) -> Rows:
    """Find similar notes, and their folders and tags."""
    path, limit = find_file(context, given.path), min(given.limit, 100)
    if not path.lower().endswith((".md", ".canvas", ".txt")):
        raise Invalid(f'"{path}" is not a note.')
    found = related_to(context, path, max(limit, _NOTES_ASKED), given.folder, given.include_hidden)
    filing = [
        _listed(f"Folders of the closest {len(found.notes)}", _rooted(found.folders[:5])),
        _listed("Their tags", found.tags[:10]),
    ]
    return note_rows(
        found.notes[:limit],
        context,
        heading=f'Notes like "{path}", the closest first:',
        totals="\n".join(filter(None, filing)),
        empty=f'No note shares a telling word with "{path}".',
    )


def _rooted(folders: Counts) -> Counts:
    return [(folder or "/", count) for folder, count in folders]


def _property_line(use: PropertyUse) -> str:
    line = f"- {_short(use.name)} ({use.type}{', inline' * use.is_inline}, {use.notes})"
    if not use.values:
        return line
    if len(use.values) > _VALUES and use.values[0][1] == 1:  # no value is commoner than another
        return f"{line}: all different, such as {_short(use.values[0][0])}"
    more = ", …" * (len(use.values) > _VALUES)
    return f"{line}: {', '.join(_counted(use.values[:_VALUES], _VALUE_CHARACTERS))}{more}"


def _listed(title: str, counts: Counts) -> str:
    shown, room = list[str](), _LIST_CHARACTERS
    for item in _counted(counts, 200):
        if (room := room - len(item) - 2) < 0:
            shown.append(f"and {len(counts) - len(shown)} more")
            break
        shown.append(item)
    return f"{title}: {', '.join(shown)}" if shown else ""


def _counted(counts: Counts, characters: int) -> Iterable[str]:
    return (f"{_short(name, characters)} ({count})" for name, count in counts)


def _short(text: str, characters: int = _VALUE_CHARACTERS) -> str:
    text = " ".join(text.split())
    return text[:characters] + "…" * (len(text) > characters)
