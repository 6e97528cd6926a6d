"""What the read tools share: the run's view of the vault, pages, and dates in arguments."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

from pydantic import Field, WithJsonSchema

from vault_runner.errors import Invalid, NotFound
from vault_runner.rows.dates import EXAMPLES
from vault_runner.rows.rows import Rows
from vault_runner.tools.base import Arguments, ToolContext, as_rows
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index import Record, View
from vault_runner.vault.paths import is_inside
from vault_runner.vault.privacy.visibility import Visibility

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
Conditions = Annotated[
    list[str | dict[str, list[str]]], WithJsonSchema({"type": "array", "items": {"type": "string"}})
]
"""A model is told only of the plain kind, and not of `{"any": [...]}`."""


class Paged(Arguments):
    offset: int = Field(0, ge=0)


class Listing(Paged):
    folder: str = ""
    include_hidden: Unlisted[bool] = False


def view_of(context: ToolContext, folder: str = "", hidden: bool = False) -> View:
    """What the run may see of `folder`, with its own writes in place."""
    scope, staged = tuple(context.staging.rules.scope), context.staging.staged()
    view = View(scope, hidden, staged, visibility=context.staging.visibility)
    if not (folder := context.vault.locate(folder.strip().lstrip("/"))):
        return view
    # A folder above the scope shows the part of it that is in scope.
    folders = tuple(inner for inner in scope if is_inside(inner, [folder]))
    if folders and not is_inside(folder, scope):
        return replace(view, folders=folders)
    folder = context.staging.locate(folder)
    if not (context.vault.root / folder).exists() and not any(
        is_inside(path, [folder]) for path in staged
    ):
        hint = "" if context.is_step else " list_notes with no folder shows them."
        raise NotFound(f'There is no folder "{folder}".{hint}')
    return replace(view, folders=(folder,))


def examples_view(context: ToolContext, folder: str = "", hidden: bool = False) -> View:
    """For counts and examples, which cannot be traced to a note and so must be free to pass on.

    No private or excluded note is among them, unless a folder is asked for.
    """
    view = view_of(context, folder, hidden)
    return (
        view
        if folder.strip("/ ")
        else replace(view, visibility=Visibility(context.staging.visibility.privacy))
    )


def in_view(path: str, view: View) -> bool:
    return not view.folders or is_inside(path, view.folders)


def every_path(context: ToolContext) -> list[str]:
    """Each file that a link may lead to, in scope or not."""
    staged = context.staging.staged()
    kept = [path for path in context.index.paths() if path not in staged]
    return kept + [path for path, text in staged.items() if text is not None]


def find_file(context: ToolContext, name: str) -> str:
    """The file at a path, or else the one that a link with this name leads to.

    It counts as read. Raises Withheld if the run may not see it.
    """
    path = _file_named(context, name)
    context.staging.count_as_read(path, context.staging.staged().get(path) or None, name.strip())
    return path


def _file_named(context: ToolContext, name: str) -> str:
    if not context.staging.exists(path := context.staging.find(name)):
        hint = "" if context.is_step else " search_notes or list_notes may find it."
        raise NotFound(f'There is no note "{name.strip()}".{hint}')
    return path


def file_bytes(context: ToolContext, path: str, max_bytes: int) -> bytes:
    """The bytes of a file that `find_file` found, and that is not a note."""
    context.staging.count_as_read(path)
    if (data := context.vault.read_bytes(context.staging.on_disk(path), max_bytes)) is None:
        raise NotFound(f'There is no file "{path}".')
    return data


def with_remarks(result: str, *remarks: str) -> Rows:
    """A tool's words, and what it left out."""
    rows = as_rows(result)
    return rows.keeping(rows.rows, *remarks)


def link_to(path: str) -> str:
    return f"[[{path.removesuffix('.md')}]]"


def unread(
    notes: Iterable[Record], *, properties_matter: bool = False, others: Sequence[str] = ()
) -> str:
    """A remark that names the notes that it could not take into account."""
    reasons = [
        note.unreadable or f'"{note.path}" has properties that are not valid YAML.'
        for note in notes
        if note.unreadable or (note.broken and properties_matter)
    ] + list(others)
    if not reasons:
        return ""
    rest = f" And {len(reasons) - 5} more." if len(reasons) > 5 else ""
    return f"Not fully checked: {' '.join(reasons[:5])}{rest}"


def day_of(text: str, context: ToolContext, *, last: bool = False) -> date:
    """A date as conditions read it. Of a period, it is the first day, or the `last`."""
    if not (span := context.dates.span(text)):
        raise Invalid(f'"{text}" is not a date. Give one like {EXAMPLES}.')
    return date.fromisoformat((span.last if last else span.first)[:10])


def instant_of(text: str, context: ToolContext, *, end_of_day: bool = False) -> float:
    """Seconds since the epoch, from an age (7d), a day, or a day and time in the job's zone."""
    if age := re.fullmatch(r"-?(\d{1,4}) ?([mhdw])", text.strip()):
        return (
            context.now.astimezone(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        ).timestamp()
    if span := context.dates.span(text):
        with suppress(ValueError, OverflowError):
            edge = datetime.fromisoformat(span.last if end_of_day else span.first)
            edge += timedelta(days=end_of_day and " " not in span.last)
            return edge.replace(tzinfo=context.now.tzinfo).timestamp()
    raise Invalid(f'"{text}" is not a time. Give YYYY-MM-DD, YYYY-MM-DD HH:MM, or an age like 7d.')


def local_time(instant: float, context: ToolContext) -> str:
    return f"{datetime.fromtimestamp(max(instant, 0), context.now.tzinfo):%Y-%m-%d %H:%M}"
