"""Edits to a note's text. All of it is plain: LF line ends and no BOM."""

import unicodedata

from vault_runner.errors import Invalid
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.lines import split_lines
from vault_runner.vault.syntax.markdown import Heading, headings

_HEADINGS_SHOWN = 30


def append(text: str, content: str, heading: str | None = None) -> str:
    """`content` on a new line, at the end of the note or of a heading's section."""
    if not content.strip():
        raise Invalid("There is nothing to append: the content is empty.")
    lines = split_lines(text)
    end = _section(text, lines, heading)[1] if heading else len(lines)
    return _ended("".join(lines[:end])) + _ended(content) + "".join(lines[end:])


def replace_section(text: str, heading: str, content: str) -> str:
    """`content` in place of all that is under a heading. The blank lines around it stay."""
    lines = split_lines(text)
    start, end = _section(text, lines, heading)
    first, _, rest = content.strip("\n").partition("\n")
    repeats_heading = first.startswith("#") and first.strip() == lines[start - 1].strip()
    content = (rest if repeats_heading else content).strip("\n")
    while content and start < end and not lines[start].strip():
        start += 1
    return _ended("".join(lines[:start])) + _ended(content) + "".join(lines[end:])


def replace_once(text: str, old: str, new: str) -> str:
    if not old:
        raise Invalid("The text to replace is empty. Quote it exactly as the note has it.")
    # A model cannot see whether an accent is composed.
    for spelling in (old, unicodedata.normalize("NFC", old), unicodedata.normalize("NFD", old)):
        start = text.find(spelling)
        if start < 0:
            continue
        if text.find(spelling, start + 1) >= 0:
            raise Invalid(
                "The text to replace is in the note more than once. Quote more of what is "
                "around it."
            )
        return text[:start] + new + text[start + len(spelling) :]
    raise Invalid("The text to replace is not in the note. Read the note and quote it exactly.")


def _section(text: str, lines: list[str], name: str) -> tuple[int, int]:
    """The lines under a heading, with its subsections and without blank lines at the end."""
    every = headings(text)
    heading = _named(every, name)
    start = heading.line if lines[heading.line - 1].lstrip().startswith("#") else heading.line + 1
    later = (h.line - 1 for h in every if h.line > heading.line and h.level <= heading.level)
    end = next(later, len(lines))
    while end > start and not lines[end - 1].strip():
        end -= 1
    return start, end


def _named(every: list[Heading], name: str) -> Heading:
    name = name.strip()
    found = (
        [h for h in every if name in (h.title, _marked(h))]
        or [h for h in every if path_key(h.title) == path_key(name)]
        or [h for h in every if path_key(h.title) == path_key(name.lstrip("# "))]
    )
    if len(found) > 1:
        places = ", ".join(f"{_marked(h)} (line {h.line})" for h in found[:_HEADINGS_SHOWN])
        raise Invalid(
            f'More than one heading is "{name}": {places}. Give its # marks too, or edit the '
            "text instead."
        )
    if not found:
        known = ", ".join(_marked(h) for h in every[:_HEADINGS_SHOWN]) or "none"
        raise Invalid(f'The note has no heading "{name}". Its headings: {known}.')
    return found[0]


def _marked(heading: Heading) -> str:
    return f"{'#' * heading.level} {heading.title}"


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
