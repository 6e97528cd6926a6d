"""What the read tools share: the run's view of the vault, pages, and dates in arguments."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from pydantic import Field

from vault_runner.errors import Invalid, NotFound
from vault_runner.tools.base import Arguments, Nothing, ToolContext
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index import Record, View
from vault_runner.vault.paths import is_inside
from vault_runner.vault.syntax.links import LinkResolver

PAGE_ITEMS = 100
PAGE_CHARACTERS = 16_000
_LINE_CHARACTERS = 2_000
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_NAMED_DAYS = {"yesterday": "-1d", "today": "+0d", "tomorrow": "+1d"}


class Paged(Arguments):
    offset: int = Field(0, ge=0)


class Listing(Paged):
    folder: str = ""
    include_hidden: Unlisted[bool] = False


def view_of(context: ToolContext, folder: str = "", hidden: bool = False) -> View:
    """What the run may see of `folder`, with its own writes in place."""
    scope, staged = tuple(context.staging.rules.scope), context.staging.staged()
    if not (folder := context.vault.locate(folder.strip().lstrip("/"))):
        return View(scope, hidden, staged)
    # A folder above the scope shows the part of it that is in scope.
    folders = tuple(inner for inner in scope if is_inside(inner, [folder]))
    if folders and not is_inside(folder, scope):
        return View(folders, hidden, staged)
    folder = context.staging.locate(folder)
    if not (context.vault.root / folder).exists() and not any(
        is_inside(path, [folder]) for path in staged
    ):
        raise NotFound(f'There is no folder "{folder}". list_notes with no folder shows them.')
    return View((folder,), hidden, staged)


def in_view(path: str, view: View) -> bool:
    return not view.folders or is_inside(path, view.folders)


def every_path(context: ToolContext) -> list[str]:
    """Each file that a link may lead to, in scope or not."""
    staged = context.staging.staged()
    kept = [path for path in context.index.paths() if path not in staged]
    return kept + [path for path, text in staged.items() if text is not None]


def find_file(context: ToolContext, name: str) -> str:
    """The file at a path, or else the one that a link with this name leads to."""
    name = name.strip()
    if name.startswith(("[[", "![[")) and name.endswith("]]"):
        name = re.split(r"[#|]", name.partition("[[")[2][:-2])[0]
    view, path = view_of(context), context.vault.locate_note(name)
    if in_view(path, view) and (context.vault.root / path).is_file() and path not in view.staged:
        return path
    visible = [path for path in every_path(context) if in_view(path, view)]
    if found := LinkResolver(visible).resolve(path.removesuffix(".md"), ""):
        return found
    context.staging.locate_note(name)  # refuses what is out of scope, in the usual words
    raise NotFound(f'There is no note "{name}". search_notes or list_notes may find it.')


def file_bytes(context: ToolContext, path: str, max_bytes: int) -> bytes:
    """The bytes of a file that `find_file` found, and that is not a note."""
    if (data := context.vault.read_bytes(context.staging.on_disk(path), max_bytes)) is None:
        raise NotFound(f'There is no file "{path}".')
    return data


def page(lines: Sequence[str], offset: int, noun: str) -> str:
    """One page of `lines`, headed by their number."""
    if not lines:
        return Nothing(f"No {noun}.")
    shown = fitting(lines[offset : offset + PAGE_ITEMS])
    if not shown:
        return f"Nothing at offset {offset}. {noun.capitalize()}: {len(lines)}."
    end = offset + len(shown)
    more = [more_from(end, f"{len(lines) - end} more")] if end < len(lines) else []
    return "\n".join([f"{noun.capitalize()}: {len(lines)}", *shown, *more])


def with_remarks(result: str, *remarks: str) -> str:
    """`result` with a line for each remark. A `Nothing` stays one."""
    text = "\n".join([result, *(remark.strip() for remark in remarks if remark)])
    return Nothing(text) if isinstance(result, Nothing) else text


def fitting(lines: Iterable[str]) -> list[str]:
    """The leading lines that fit on one page, with very long ones cut short."""
    shown, room = [], PAGE_CHARACTERS
    for line in lines:
        shown.append(line[:_LINE_CHARACTERS] + "…" * (len(line) > _LINE_CHARACTERS))
        room -= len(shown[-1])
        if room < _LINE_CHARACTERS:
            break
    return shown


def more_from(offset: int, what: str = "There is more") -> str:
    return f"({what}: call again with offset={offset}.)"


def without_offsets(result: str) -> str:
    """`result` for people, who cannot call again."""
    return re.sub(r"(?m)^\((.*): call again with offset=\d+\.\)$", r"\n(\1.)", result)


def link_to(path: str) -> str:
    return f"[[{path.removesuffix('.md')}]]"


def unread(
    notes: Iterable[Record], *, properties_matter: bool = False, others: Sequence[str] = ()
) -> str:
    """Lines to end a result with, which name the notes that it could not take into account."""
    reasons = [
        note.unreadable or f'"{note.path}" has properties that are not valid YAML.'
        for note in notes
        if note.unreadable or (note.broken and properties_matter)
    ] + list(others)
    if not reasons:
        return ""
    rest = f" And {len(reasons) - 5} more." if len(reasons) > 5 else ""
    return f"\nNot fully checked: {' '.join(reasons[:5])}{rest}"


def day_of(text: str, context: ToolContext) -> date:
    """A date given as YYYY-MM-DD, today, yesterday, tomorrow, or days from today (+7d)."""
    given = _NAMED_DAYS.get(text.strip().lower(), text.strip())
    if re.fullmatch(r"[-+]\d{1,5}d", given):
        return context.now.date() + timedelta(days=int(given[:-1]))
    try:
        return date.fromisoformat(given)
    except ValueError as error:
        raise Invalid(
            f'"{text}" is not a date. Give YYYY-MM-DD, today, or days from today (-1d, +7d).'
        ) from error


def instant_of(text: str, context: ToolContext, *, end_of_day: bool = False) -> float:
    """Seconds since the epoch, from an age (7d), a day, or a day and time in the job's zone."""
    if age := re.fullmatch(r"-?(\d{1,4}) ?([mhdw])", text.strip()):
        return (
            context.now.astimezone(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        ).timestamp()
    with suppress(Invalid, ValueError, OverflowError):
        day = day_of(text, context) + timedelta(days=end_of_day)
        return datetime.combine(day, time(), context.now.tzinfo).timestamp()
    try:
        instant = datetime.fromisoformat(text.strip())
        return instant.replace(tzinfo=instant.tzinfo or context.now.tzinfo).timestamp()
    except ValueError as error:
        raise Invalid(
            f'"{text}" is not a time. Give YYYY-MM-DD, YYYY-MM-DD HH:MM, or an age like 7d.'
        ) from error


def local_time(instant: float, context: ToolContext) -> str:
    return f"{datetime.fromtimestamp(max(instant, 0), context.now.tzinfo):%Y-%m-%d %H:%M}"


def text_page(text: str, offset: int) -> str:
    """One page of `text` from `offset`, followed by the next offset if there is more.

    The page ends at a line break if one is near.
    """
    if offset and offset >= len(text):
        return f"(Nothing at offset {offset}. There are {len(text)} characters.)"
    end = offset + PAGE_CHARACTERS
    if end >= len(text):
        return text[offset:]
    end = text.rfind("\n", offset + PAGE_CHARACTERS // 2, end) + 1 or end
    return f"{text[offset:end]}\n{more_from(end, f'{len(text) - end} more characters')}"
