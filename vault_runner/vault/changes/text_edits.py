"""Edits to a note's text. All of it is plain: LF line ends and no BOM."""

import re
from functools import partial
from itertools import count, islice

from vault_runner.errors import Invalid
from vault_runner.vault.changes.placing import closed, fragment, is_continued, place
from vault_runner.vault.syntax.abridged import added_in_short
from vault_runner.vault.syntax.blocks import Block
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.markdown import Heading, Reading
from vault_runner.vault.syntax.sections import (
    END_MARK,
    Section,
    find_heading,
    find_section,
    section_under,
    trails,
    whole_body,
)
from vault_runner.vault.syntax.tasks import last_line, list_items
from vault_runner.vault.syntax.typography import LookAlikes

_LAST_STEP = re.compile(r"(.*[^\s#])#([^\s#].*)")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]")
_DEEPEST = 6


def append(text: str, content: str, heading: str | None = None, adds_heading: bool = False) -> str:
    """`content` at the end of the note or of a heading's section, above what only trails it."""
    if not content.strip():
        raise Invalid("There is nothing to append: the content is empty.")
    edit = partial(_appended, content=content, heading=heading)
    try:
        return added_in_short(text, edit, with_headings=bool(heading))
    except Invalid:
        if heading and adds_heading:
            text = section_for(Reading(text), heading)[0].text
        return edit(text)  # the whole, so that an error has the note's own line numbers


def _appended(text: str, content: str, heading: str | None) -> str:
    note = Reading(text)
    section = find_section(note, heading) if heading else whole_body(note)
    blocks = section.content
    if blocks[1:] and blocks[-1].kind == "block_id":
        blocks = blocks[:-1]  # the id names the whole list or table, so it stays below
    if blocks and is_continued(note, blocks[-1], content):
        return place(note, blocks[-1].end, blocks[-1].end, content)
    end = section.end if heading or section.trailing else len(note.lines)
    return place(note, end, end, content)


def replace_section(text: str, heading: str, content: str) -> str:
    """`content` in place of what is under a heading. What trails it, and its block id, stay."""
    note = Reading(text)
    section = find_section(note, heading)
    kept = [note.source(block).strip() for block in _kept_below(section)]
    new = fragment(_without_title(content, section.heading))
    blocks = list(new.blocks)
    while blocks and new.source(blocks[-1]).strip() in kept:  # copied from the note
        kept.remove(new.source(blocks.pop()).strip())
    return _replace(note, section, "".join(new.lines[: blocks[-1].end]) if blocks else "")


def put_section(text: str, heading: str | None, answer: str) -> str:
    """`answer` as the whole of a section, or with no heading, as the note's body.

    A missing heading is added. The answer is kept inside the section, so that putting another
    there leaves nothing of this one.
    """
    note, section = section_for(Reading(text), heading)
    outside = "".join(note.lines[: section.start] + note.lines[section.end :])
    return _replace(note, section, fitted(answer, section, outside))


def section_for(note: Reading, heading: str | None) -> tuple[Reading, Section]:
    """The note with `heading`, which is added if need be, and its section. With none, the body."""
    if not (heading and heading.strip("# ")):
        return note, whole_body(note)
    note, found = _with_heading(note, " ".join(heading.split()))
    return note, section_under(note, found)


def fitted(answer: str, section: Section, rest_of_note: str) -> str:
    """`answer` in a form that stays inside the section, and leaves the rest of the note alone."""
    answer = closed(_without_title(answer, section.heading))
    if section.heading:
        answer = _demoted(answer, section.heading.level)
    return _ended_in_content(_with_own_footnotes(answer, rest_of_note))


def replace_once(text: str, old: str, new: str) -> str:
    """`new` for the one passage that is `old`, or failing that, that looks like it."""
    if not old:
        raise Invalid("The text to replace is empty. Quote it exactly as the note has it.")
    if (start := text.find(old)) >= 0:
        if text.find(old, start + 1) < 0:
            return text[:start] + new + text[start + len(old) :]
    else:
        alike = LookAlikes(text, old)
        places = list(islice(alike.places(), 2))
        if not places:
            raise Invalid(
                "The text to replace is not in the note. Read the note and quote it exactly."
            )
        if len(places) == 1:
            return alike.replace(places[0], new)
    raise Invalid(
        "The text to replace is in the note more than once. Quote more of what is around it."
    )


def _kept_below(section: Section) -> list[Block]:
    return [block for block in section.content[-1:] if block.kind == "block_id"] + section.trailing


def _replace(note: Reading, section: Section, content: str) -> str:
    old = [block for block in section.content if block not in _kept_below(section)[:1]]
    start, end = (old[0].start, old[-1].end) if old else (section.start, section.start)
    content = content.strip("\n")
    if old and _marks_a_done_lane(note, start) and not content.startswith(note.lines[start][:12]):
        start += 1
    elif not content.strip():
        start = section.start
    return place(note, start, end, content)


def _marks_a_done_lane(note: Reading, line: int) -> bool:
    return note.lines[line].strip() == "**Complete**" and "kanban-plugin" in note.text[: note.body]


def _without_title(content: str, heading: Heading | None) -> str:
    """Models often begin a section's text with its heading."""
    new = fragment(content)
    if heading and new.blocks and new.blocks[0].kind == "heading":
        first = new.headings[0]
        if first.title.casefold() == heading.title.casefold() and first.level <= heading.level:
            return "".join(new.lines[new.blocks[0].end :])
    return content


def _with_heading(note: Reading, name: str) -> tuple[Reading, Heading]:
    """The note with the heading `name`, added at the end of its parent or the note if need be."""
    if found := find_heading(note, name):
        return note, found
    title = name.lstrip("# ")
    if path := _LAST_STEP.fullmatch(name):
        note, parent = _with_heading(note, path[1])
        if parent.level == _DEEPEST:
            raise Invalid(f'"{name}" cannot be added: no heading can lie under "{parent.title}".')
        end, level, title = section_under(note, parent).end, parent.level + 1, path[2]
    else:
        marks = re.match(r"#{1,6}(?= )", name)
        end, level = whole_body(note).end, len(marks[0]) if marks else _usual_level(note)
    gap = "\n" if note.blocks and end > note.blocks[0].start else ""
    note = Reading(place(note, end, end, f"{gap}{'#' * level} {title}"))
    return note, next(heading for heading in note.headings if heading.line > end)


def _usual_level(note: Reading) -> int:
    """The level of the note's main sections. A lone `# Title` is not one."""
    levels = [heading.level for heading in note.headings]
    if levels.count(1) == 1:
        levels.remove(1)
    return min(levels, default=2)


def _demoted(answer: str, level: int) -> str:
    """`answer` with its headings moved below `level`. Past the sixth level they are bold lines."""
    new = fragment(answer)
    shift = level + 1 - min((heading.level for heading in new.headings), default=level + 1)
    if shift <= 0:
        return answer
    lines = list(new.lines)
    blocks = [block for block in new.blocks if block.kind == "heading"]
    for block, (own, title, _) in reversed(list(zip(blocks, new.headings, strict=True))):
        fits = own + shift <= _DEEPEST
        line = f"{'#' * (own + shift)} {title}\n" if fits else f"\n**{title}**\n\n"
        lines[block.start : block.end] = [line]
    return "".join(lines)


def _with_own_footnotes(answer: str, rest_of_note: str) -> str:
    """`answer` with new labels for those of its footnotes that the rest of the note uses too."""
    new, taken = fragment(answer), set(_FOOTNOTE.findall(rest_of_note))
    marks = list(_FOOTNOTE.finditer(new.masked))
    clashing = {mark[1] for mark in marks if new.text.startswith(":", mark.end())} & taken
    taken |= {mark[1] for mark in marks}
    free = {
        label: next(name for number in count(2) if (name := f"{label}-{number}") not in taken)
        for label in clashing
    }
    return splice(new.text, [(*mark.span(1), free[mark[1]]) for mark in marks if mark[1] in free])


def _ended_in_content(answer: str) -> str:
    """`answer` with nothing at its end that the next edit would keep as trailing the section."""
    new = fragment(answer)
    blocks = list(new.blocks)
    while blocks and blocks[-1].kind == "rule":
        blocks.pop()
    if not blocks:
        return ""
    kept = "".join(new.lines[: blocks[-1].end]).rstrip("\n")
    needs_mark = trails(new, blocks[-1]) or blocks[-1].kind == "block_id"
    return f"{kept}\n\n{END_MARK}" if needs_mark else kept


def replace_task(text: str, line: int, old: str, new: list[str]) -> str:
    """The lines `new` in place of the task line `old`, which was last seen at `line`."""
    lines = text.split("\n")
    places = [item.line for item in list_items(Reading(text)) if lines[item.line - 1] == old]
    at = _only(places, line, old) - 1
    return "\n".join([*lines[:at], *new, *lines[at + 1 :]])


def remove_tasks(text: str, tasks: list[tuple[int, str]]) -> str:
    """Take out tasks, each given as its line and its text with all that is nested in it."""
    lines = text.split("\n")
    places: dict[str, list[int]] = {}
    for item in list_items(Reading(text)):
        whole = "\n".join(lines[item.line - 1 : last_line(lines, item)])
        places.setdefault(whole, []).append(item.line)
    gone: set[int] = set()
    for line, whole in tasks:
        free = [place for place in places.get(whole, []) if place not in gone]
        first = _only(free, line, whole)
        gone.update(range(first, first + whole.count("\n") + 1))
    kept: list[str] = []
    for number, each in enumerate(lines, 1):
        doubles_a_gap = number - 1 in gone and not each and kept[-1:] == [""]
        if number not in gone and not doubles_a_gap:
            kept.append(each)
    return "\n".join(kept)


def add_tasks(text: str, content: str, heading: str) -> str:
    """Add lines under a heading, which is made if it is missing, or with "" at the end."""
    if heading and not find_heading(Reading(text), heading):
        return put_section(text, heading, content)
    return append(text, content, heading or None)


def _only(places: list[int], line: int, task: str) -> int:
    if line in places:
        return line
    if len(places) != 1:
        raise Invalid(f'The task "{task.splitlines()[0].strip()}" has changed or moved.')
    return places[0]
