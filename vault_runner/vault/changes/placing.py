"""Putting new lines into a note so that they neither join nor swallow the blocks around them."""

import re

from vault_runner.errors import Invalid
from vault_runner.vault.syntax.blocks import TABLE_RULE, Block
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.markdown import Reading

_STRAY_MARK = re.compile(r"(?<!\\)(?:%%|\$\$|<!--)")
_ANY_MARK = re.compile(r"%%|\$|[`>]")
_ESCAPED = {"%%": r"\%\%", "$$": r"\$\$", "<!--": r"\<!--"}
_ENDS_IN_ID = re.compile(r"(?<![^\s\]])\^[A-Za-z0-9-]+\s*$")
_BREAKS_A_PARAGRAPH = re.compile(r" {0,3}(?:[-+*]|1[.)])[ \t]+\S")
_UNDERLINE = re.compile(r"[-=\s]+$")


def fragment(content: str) -> Reading:
    """A reading of text that goes below other text, where a first `---` opens no properties."""
    return Reading("\n" + content)


def closed(content: str) -> str:
    """`content` with the fence or comment that it leaves open closed."""
    closer = fragment(content).unclosed
    return content.rstrip("\n") + "\n" + closer if closer else content


def is_continued(note: Reading, block: Block, content: str) -> bool:
    """Whether `content` is more items of this list, rows of this table or lines of this callout."""
    new = fragment(content)
    if not new.blocks:
        return False
    kind, (line, *more) = new.blocks[0].kind, new.source(new.blocks[0]).split("\n")
    if block.kind == "list":
        return kind == "list" or line.startswith(("  ", "\t"))
    if block.kind == "table":
        has_header = any(TABLE_RULE.match(row.rstrip()) for row in more[:1])
        bars = note.lines[block.end - 1].count("|")
        return not has_header and (kind == "table" or 0 < line.count("|") == bars)
    return block.kind == "callout" and kind == "quote" and not content.startswith("\n")


def place(note: Reading, start: int, end: int, content: str) -> str:
    """The note with `content` for its lines `start` to `end`, which are whole blocks or none.

    Raises Invalid if the rest of the note could not stay as it reads now.
    """
    above, below = "".join(note.lines[:start]), "".join(note.lines[end:])
    for attempt in (closed(content), _escaped(closed(content))):
        text = _ended(above) + _spaced(note, start, end, attempt) + below
        is_harmless = not below and not _ANY_MARK.search(attempt)  # spares a long log two readings
        if is_harmless or _reads_the_same(note, Reading(text), len(above), len(below)):
            return text
    raise Invalid(
        "That text would change how the rest of the note reads, through a %% or $$ without its "
        "pair or an indented heading nearby. Edit the note's text instead."
    )


def _spaced(note: Reading, start: int, end: int, content: str) -> str:
    """`content` as whole lines, with the blank lines that keep it apart from its neighbours."""
    before = next((block for block in reversed(note.blocks) if block.start < start), None)
    after = next((block for block in note.blocks if block.start == end), None)
    new = fragment(content)
    if not new.blocks:
        return ""
    lines = _ended("".join(new.lines[new.blocks[0].start : new.blocks[-1].end]))
    if before and note.unclosed and before is note.blocks[-1]:
        lines = f"{note.unclosed}\n\n{lines}"
    elif before and before.end == start and _needs_gap_above(note, before, new, content):
        lines = "\n" + lines
    if after and _needs_gap_below(after, new.blocks[-1]):
        lines += "\n"
    return lines


def _needs_gap_above(note: Reading, before: Block, new: Reading, content: str) -> bool:
    if is_continued(note, before, content):
        return False
    first = new.blocks[0]
    if content.startswith("\n"):
        return True
    if before.kind != "paragraph":
        return before.kind != "heading"
    line = new.lines[first.start]
    if _ENDS_IN_ID.search(note.lines[before.end - 1]) or _UNDERLINE.match(line) or "|" in line[:1]:
        return True
    return first.kind != "paragraph" and not _BREAKS_A_PARAGRAPH.match(line)


def _needs_gap_below(after: Block, last: Block) -> bool:
    is_marked_heading = after.kind == "heading" and after.end == after.start + 1
    return last.kind == "html" or not (is_marked_heading or after.kind in ("comment", "block_id"))


def _escaped(content: str) -> str:
    """`content` with the marks that have no pair in it made plain text."""
    new = fragment(content)
    marks = _STRAY_MARK.finditer(new.masked)
    return splice(new.text, [(*mark.span(), _ESCAPED[mark[0]]) for mark in marks])[1:]


def _reads_the_same(old: Reading, new: Reading, above: int, below: int) -> bool:
    """Whether the first `above` and the last `below` characters hold the same Markdown."""

    def outside(note: Reading) -> tuple[str, str, list[tuple[int, str]]]:
        tail = len(note.text) - below
        first_line = note.text.count("\n", 0, tail)
        headings = [h[:2] for h in note.headings if below and h.line > first_line]
        return note.masked[:above], note.masked[tail:], headings

    return outside(old) == outside(new)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"
