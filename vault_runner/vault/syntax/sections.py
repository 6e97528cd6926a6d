"""A note's sections: naming one, where it ends, and what only trails it."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from vault_runner.errors import Invalid
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.blocks import Block
from vault_runner.vault.syntax.markdown import Heading, Reading, read
from vault_runner.vault.syntax.typography import simplified

END_MARK = "%% end %%"
"""A comment that belongs to its section, and so does everything above it."""

_TRAILING = ("rule", "comment", "footnote", "definition")
# Plugins fence what they generate with a pair of comments, such as `%% End Waypoint %%`.
_CLOSES_A_PAIR = re.compile(
    r"\s*(?:%%|<!--)\s*(?:/|end\b|[^\n]{0,60}[:_-] ?end\s*(?:%%|-->))", re.I
)
_PATH_MARK = re.compile(r" ?#+ ?| > |::")
_HEADINGS_SHOWN = 30


class Section(NamedTuple):
    """What is under a heading, subsections included, or a note's whole body."""

    heading: Heading | None
    start: int
    """The index of the first line below the heading, in `Reading.lines`."""
    content: list[Block]
    trailing: list[Block]
    """The dividers, comments, footnotes and link definitions after the content."""

    @property
    def end(self) -> int:
        return self.content[-1].end if self.content else self.start


def whole_body(note: Reading) -> Section:
    start = len(note.lines) if note.body == len(note.text) else note.text.count("\n", 0, note.body)
    if note.blocks and note.blocks[-1].kind == "rule":  # the next entry goes below such a divider
        return Section(None, start, note.blocks, [])
    return _section(note, None, start, note.blocks)


def section_under(note: Reading, heading: Heading) -> Section:
    later = (h for h in note.headings if h.line > heading.line and h.level <= heading.level)
    limit = next((h.line - 1 for h in later), len(note.lines))
    own, *blocks = (block for block in note.blocks if heading.line - 1 <= block.start < limit)
    return _section(note, heading, own.end, blocks)


def find_section(note: Reading, name: str) -> Section:
    """The section that `name` means: `Notes`, `### Notes` or `Mon#Notes`. Else raises Invalid."""
    if heading := find_heading(note, name):
        return section_under(note, heading)
    known = ", ".join(map(_marked, note.headings[:_HEADINGS_SHOWN])) or "none"
    raise Invalid(f'The note has no heading "{name.strip()}". Its headings: {known}.')


def find_heading(note: Reading, name: str) -> Heading | None:
    """The heading that `name` means, or None. Raises Invalid if it means several."""
    name = name.strip()
    found = [h for h in note.headings if name in (h.title, _marked(h))]
    for key in (_without_case, _without_decoration):
        found = (
            found
            or [h for h in note.headings if key(_marked(h)) == key(name)]
            or _at_path(note, [name], key)
            or _at_path(note, [name.lstrip("# ")], key)
            or _at_path(note, _PATH_MARK.split(name.lstrip("# ")), key)
        )
    if len(found) > 1:
        raise Invalid(f'More than one heading is "{name}": {_choices(note, found)}.')
    return found[0] if found else None


def linked_part(note: str | Reading, subpath: str) -> str | None:
    """The section or block that a link's `A#B` or `^id` leads to, or None if there is none.

    As in Obsidian, case and punctuation are ignored, and the first of several headings is meant.
    """
    note = read(note)
    names = [name.strip() for name in subpath.split("#") if name.strip()]
    if not names:
        return note.text
    if names[-1].startswith("^"):
        line = note.block_ids.get(names[-1][1:].lower())
        return _block_at(note, line - 1) if line else None
    found = _at_path(note, names, _without_case) or _at_path(note, names, _without_punctuation)
    if not found:
        return None
    return "".join(note.lines[found[0].line - 1 : section_under(note, found[0]).end])


def trails(note: Reading, block: Block) -> bool:
    """Whether `block` would be no part of a section that it ended."""
    closes = block.kind == "comment" and _CLOSES_A_PAIR.match(note.lines[block.start])
    return block.kind in _TRAILING and not closes


def _section(note: Reading, heading: Heading | None, start: int, blocks: list[Block]) -> Section:
    count = len(blocks)
    while count and trails(note, blocks[count - 1]):
        count -= 1
    return Section(heading, start, blocks[:count], blocks[count:])


def _block_at(note: Reading, line: int) -> str:
    place = next(at for at, block in enumerate(note.blocks) if line < block.end)
    block = note.blocks[place]
    if block.kind == "block_id" and place:
        block = note.blocks[place - 1]
    elif block.kind in ("list", "comment"):
        return note.lines[line]
    return note.source(block)


def _at_path(note: Reading, names: list[str], key: Callable[[str], str]) -> list[Heading]:
    """The headings called `names[-1]` that lie under the other names. Direct children win."""
    *parents, own = map(key, names)
    direct, deeper = [], []
    for path in note.heading_paths if own else ():
        if key(path[-1].title) == own:
            above = [key(heading.title) for heading in path[:-1]]
            remaining = iter(above)
            if above[len(above) - len(parents) :] == parents:
                direct.append(path[-1])
            elif all(parent in remaining for parent in parents):
                deeper.append(path[-1])
    return direct or deeper


def _choices(note: Reading, found: list[Heading]) -> str:
    """The headings by the shortest paths that tell them apart, and what to do."""
    lines = {heading.line for heading in found[:_HEADINGS_SHOWN]}
    paths = [path for path in note.heading_paths if path[-1].line in lines]
    for depth in range(2, 7):
        names = [
            "#".join(h.title for h in path[-depth:]) if path[1:] else _marked(path[0])
            for path in paths
        ]
        if len(set(names)) == len(names):
            return ", ".join(f'"{name}"' for name in names) + ". Give one of those"
    return f"lines {', '.join(map(str, sorted(lines)))}. Edit the text instead"


def _marked(heading: Heading) -> str:
    return f"{'#' * heading.level} {heading.title}"


def _without_case(title: str) -> str:
    return " ".join(simplified(title).casefold().split())


def _without_decoration(title: str) -> str:
    """`**✅ Tasks:**` as `tasks`. `C++` stays apart from `C`."""
    kept = (c for c in title if c not in "*_`[]" and unicodedata.category(c) not in ("So", "Cf"))
    return _without_case("".join(kept)).rstrip(": ")


def _without_punctuation(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", path_key(title)))
