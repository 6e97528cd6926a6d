"""One reading of a note, which the index, the links and every edit share."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from vault_runner.vault.syntax.blocks import HTML_TAG, Block, BlockReader
from vault_runner.vault.syntax.lines import split_lines

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.M)
_INLINE_MARK = re.compile(r"[`$<%]")
_MASKABLE = ("`", "$", "<", "%%", "~~~", "\t", "    ")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t](.*)|$)")
_TAG = re.compile(r"#(?<![^\s\ufeff]#)([^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f、。，]+)")
_WIKILINK = re.compile(r"\[\[[^\[\]\n]*\]\]")
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]+)[ \t\r]*$", re.M)
Span = tuple[int, int, bool]
"""A start, an end, and whether it is Markdown that is only hidden, as a comment is."""

# Escapes, wikilinks and addresses are matched only to pass over them: a `$` there is no math.
_TOKEN = re.compile(
    rf"""\\. | \[\[[^\[\]\n`]*+\]\] | \]\((?:<[^<>\n`]*+>|[^\s()`]*+) | ://[^\s<>`\])]*+
      | `+(?P<ticks>) | %%(?P<percent>) | <!--(?P<arrow>) | \$\$(?P<dollars>)
      | \$(?!\s)(?:[^$\\\n`]|\\.)++(?<!\s)\$(?!\d)(?P<whole>) | {HTML_TAG}(?P<tag>)""",
    re.X,
)
_CODE_TOKEN = re.compile(r"\\.|`+(?P<ticks>)")
_TICKS = re.compile(r"`+")
_CLOSERS = {"percent": "%%", "arrow": "-->", "dollars": "$$"}


class Heading(NamedTuple):
    level: int
    title: str
    line: int


class PropertiesBlock(NamedTuple):
    """Where the YAML between the `---` lines starts and ends, and where the body starts."""

    start: int
    end: int
    body: int


def properties_block(text: str) -> PropertiesBlock | None:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    if not opening or not closing:
        return None
    return PropertiesBlock(opening.end(), closing.start(), closing.end())


def body_start(text: str) -> int:
    block = properties_block(text)
    return block.body if block else 0


class Reading:
    """A note's text, and what it is made of. Each part is worked out once, when it is asked for."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.body = body_start(text)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @property
    def blocks(self) -> list[Block]:
        """The body's outermost blocks, in order."""
        return self._reader.blocks

    @property
    def unclosed(self) -> str:
        """The line that would close the fence, comment or raw HTML that runs to the end, if any."""
        return self._reader.unclosed

    @cached_property
    def masked(self) -> str:
        """The text with code, comments, math and HTML blanked. Offsets and line numbers hold."""
        return _blanked(self.text, self._spans)

    @cached_property
    def with_hidden(self) -> str:
        """As `masked`, but with the Markdown inside comments and HTML blocks left in."""
        parts, done = [], 0
        for start, end, is_markdown in self._spans:
            if is_markdown:
                inner = re.sub("%%|<", lambda mark: "." * len(mark[0]), self.text[start:end])
                parts += [self.masked[done:start], Reading(inner).masked]
                done = end
        return "".join(parts) + self.masked[done:]

    @cached_property
    def headings(self) -> list[Heading]:
        """Headings of both kinds, `## Title` and underlined, that are inside no other block."""
        return [self._heading(block) for block in self.blocks if block.kind == "heading"]

    @cached_property
    def heading_paths(self) -> list[tuple[Heading, ...]]:
        """For each heading, those that it lies under, and then itself."""
        paths: list[tuple[Heading, ...]] = [()]
        for heading in self.headings:
            paths.append((*(above for above in paths[-1] if above.level < heading.level), heading))
        return paths[1:]

    @cached_property
    def tags(self) -> list[str]:
        """The body's inline tags, without `#`, each once. A number is not a tag."""
        if not _TAG.search(self.text, self.body):
            return []
        body = _WIKILINK.sub("_", self.masked[self.body :])
        return list(dict.fromkeys(tag for tag in _TAG.findall(body) if not tag.isdigit()))

    @cached_property
    def block_ids(self) -> dict[str, int]:
        """The line of each `^id`, by the id in lower case, without its `^`."""
        found: dict[str, int] = {}
        line, counted = 1, 0
        for match in _BLOCK_ID.finditer(self.with_hidden, self.body):
            line += self.text.count("\n", counted, match.start())
            counted = match.start()
            found.setdefault(match[1].lower(), line)
        return found

    def source(self, block: Block) -> str:
        return "".join(self.lines[block.start : block.end])

    @cached_property
    def _reader(self) -> BlockReader:
        return BlockReader(self.text, self.body)

    @cached_property
    def _spans(self) -> list[Span]:
        if all(self.text.find(mark, self.body) < 0 for mark in _MASKABLE):
            return []
        return list(_spans_of(self.text, self._reader, only_code=False))

    def _heading(self, block: Block) -> Heading:
        line = self.lines[block.start].removeprefix("\ufeff").rstrip()
        if marked := _HEADING.match(line):
            title = (marked[2] or "").strip()
            bare = title.rstrip("#")
            title = bare.strip() if bare[-1:] in ("", " ", "\t") else title
            return Heading(len(marked[1]), title, block.start + 1)
        return Heading(1 if "=" in self.lines[block.end - 1] else 2, line.strip(), block.start + 1)


def read(note: str | Reading) -> Reading:
    return note if isinstance(note, Reading) else Reading(note)


def headings(note: str | Reading) -> list[Heading]:
    return read(note).headings


def tags(note: str | Reading) -> list[str]:
    return read(note).tags


def is_tag(name: str) -> bool:
    """Whether Obsidian takes `name`, given without its `#`, for a tag."""
    return bool(_TAG.fullmatch(f"#{name}")) and not name.isdigit()


def mask_code(text: str) -> str:
    """`text` with only its code blanked, for text that must be checked inside comments too."""
    reader = BlockReader(text, body_start(text), only_code=True)
    return _blanked(text, _spans_of(text, reader, only_code=True))


def _spans_of(text: str, reader: BlockReader, only_code: bool) -> Iterator[Span]:
    mark = -1
    for leaf in reader.leaves:
        if leaf.kind in ("code", "html"):
            yield leaf.start, leaf.end, leaf.kind == "html"
        elif leaf.kind == "comment" and reader.unclosed and leaf.end == len(text):
            yield leaf.start, leaf.end, True
        else:
            if mark < leaf.start:
                found = _INLINE_MARK.search(text, leaf.start)
                mark = found.start() if found else len(text)
            if mark < leaf.end:
                yield from inline_spans(text, leaf.start, leaf.end, only_code)


def _blanked(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end, _ in spans:
        blank = "\n".join([" " * len(line) for line in text[start:end].split("\n")])
        parts += [text[done:start], blank]
        done = end
    return "".join(parts) + text[done:]


def inline_spans(text: str, start: int, end: int, only_code: bool = False) -> Iterator[Span]:
    """The spans of `text[start:end]`, in order. Whichever opens first holds the others."""
    search = (_CODE_TOKEN if only_code else _TOKEN).search
    runs: dict[int, list[int]] = {}
    never_closed = set()
    position = start
    while token := search(text, position, end):
        name, position = token.lastgroup, token.end()
        if name == "ticks":
            runs = runs or _tick_runs(text, start, end)
            ends = runs.get(len(token[0]), [])
            place = bisect_left(ends, position + 1)
            if place < len(ends):
                position = ends[place]
                yield token.start(), position, False
        elif name in _CLOSERS:
            closing = -1 if name in never_closed else text.find(_CLOSERS[name], position, end)
            if closing < 0:
                never_closed.add(name)
            else:
                position = closing + len(_CLOSERS[name])
                yield token.start(), position, name != "dollars"
        elif name:
            yield token.start(), position, False


def _tick_runs(text: str, start: int, end: int) -> dict[int, list[int]]:
    """Where the runs of backticks end, by their length."""
    runs: dict[int, list[int]] = {}
    for run in _TICKS.finditer(text, start, end):
        runs.setdefault(len(run[0]), []).append(run.end())
    return runs
