"""The shape of a note: its properties block, its code, its headings and its tags."""

import re
from typing import NamedTuple

_OPENING = re.compile(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.M)
_INDENTED = re.compile(r"^[ >]*(?:\t|    )", re.M)
_QUOTE = re.compile(r" {0,3}> ?")
_ITEM = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |$)")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_ONE_LINE_BLOCK = re.compile(r" {0,3}(?:#{1,6}(?: |$)|(?:-{3,}+|=++|\*{3,}+|_{3,}+) *$|\|)")
_BLOCK_STARTS = frozenset(" \t\r>-+*0123456789`~#=_|\ufeff")
_TICKS = re.compile(r"`+")
_HEADING = re.compile(
    r"^\ufeff? {0,3}(?P<marks>#{1,6})(?=[ \t\r]|$)(?P<title>.*)|^ {0,3}(?P<rule>=+|-{2,})[ \t\r]*$",
    re.M,
)
_TAG = re.compile(r"#(?<![^\s\ufeff]#)([^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f、。，]+)")
_WIKILINK = re.compile(r"\[\[[^\[\]\n]*\]\]")
_MAX_NESTING = 32
_IN_QUOTE = 0


class Heading(NamedTuple):
    level: int
    title: str
    line: int


class Block(NamedTuple):
    """Where the YAML between the `---` lines starts and ends, and where the body starts."""

    start: int
    end: int
    body: int


def properties_block(text: str) -> Block | None:
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return Block(opening.end(), closing.start(), closing.end()) if opening and closing else None


def body_start(text: str) -> int:
    block = properties_block(text)
    return block.body if block else 0


def mask_code(text: str) -> str:
    """`text` with fenced, indented and inline code blanked. Offsets and line numbers hold."""
    start = body_start(text)
    if "`" not in text and "~~~" not in text and not _INDENTED.search(text, start):
        return text
    blocks = _Blocks()
    done: list[str] = []
    paragraph: list[str] = []
    for line in text[start:].split("\n"):
        is_code, continues = blocks.read(line)
        if paragraph and not continues:
            done.append(_mask_spans("\n".join(paragraph)))
            paragraph = []
        if is_code:
            done.append(" " * len(line))
        else:
            paragraph.append(line)
    if paragraph:
        done.append(_mask_spans("\n".join(paragraph)))
    return text[:start] + "\n".join(done)


def headings(text: str) -> list[Heading]:
    """Headings of both kinds, `## Title` and underlined, outside code and properties."""
    masked, start = mask_code(text), body_start(text)
    found, line, counted = [], 1, 0
    for match in _HEADING.finditer(masked, start):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if match["marks"]:
            title = text[match.start("title") : match.end()].strip()
            bare = title.rstrip("#")
            title = bare.strip() if bare[-1:] in ("", " ", "\t") else title
            found.append(Heading(len(match["marks"]), title, line))
        elif counted > start:
            above = text.rfind("\n", 0, counted - 1) + 1
            if _stands_alone(masked, above, start):
                title = text[above:counted].strip().removeprefix("\ufeff")
                found.append(Heading(1 if "=" in match["rule"] else 2, title, line - 1))
    return found


def tags(text: str) -> list[str]:
    """The body's inline tags, without `#`, each once. A number is not a tag."""
    if "#" not in text:
        return []
    body = _WIKILINK.sub("_", mask_code(text)[body_start(text) :])
    return list(dict.fromkeys(tag for tag in _TAG.findall(body) if not tag.isdigit()))


def _stands_alone(masked: str, line_start: int, body: int) -> bool:
    """Whether this line is a paragraph of one line, the only kind that Obsidian underlines."""
    line = masked[line_start : masked.index("\n", line_start)].rstrip()
    if not line or line[0] in " \t>" or _ITEM.match(line) or _ONE_LINE_BLOCK.match(line):
        return False
    if line_start <= body:
        return True
    above = masked[masked.rfind("\n", 0, line_start - 1) + 1 : line_start].rstrip()
    return not above or _ONE_LINE_BLOCK.match(above) is not None


class _Blocks:
    """Tells code from prose a line at a time, by a subset of CommonMark's block rules.

    markdown-it is too slow to run over a whole vault, and gives no offsets inside a line.
    """

    def __init__(self) -> None:
        self.containers: list[int] = []  # a list item's indent, or _IN_QUOTE
        self.fence = ""
        self.in_paragraph = False

    def read(self, line: str) -> tuple[bool, bool]:
        """Whether the line is code, and whether it continues the paragraph above."""
        was_paragraph = self.in_paragraph
        if not self.fence and not self.containers and line and line[0] not in _BLOCK_STARTS:
            self.in_paragraph = True
            return False, was_paragraph
        rest, depth = self._enter(line.rstrip().removeprefix("\ufeff").expandtabs(4))
        if self.fence and depth == len(self.containers):
            closing = _FENCE.fullmatch(rest)
            if closing and closing[1].startswith(self.fence):
                self.fence = ""
            return True, False
        rest, opened = _open_containers(rest, _MAX_NESTING - depth)
        fence = _FENCE.match(rest)
        self.fence = fence[1] if fence else ""
        is_text = bool(rest) and not fence and not _ONE_LINE_BLOCK.match(rest)
        if is_text and was_paragraph and not opened:
            return False, True
        self.containers[depth:] = opened
        indented = rest.startswith("    ")
        self.in_paragraph = is_text and not indented
        return bool(fence) or indented, False

    def _enter(self, line: str) -> tuple[str, int]:
        """Strip the marks of the quotes and lists that the line continues, and count them."""
        for depth, indent in enumerate(self.containers):
            if indent == _IN_QUOTE:
                quote = _QUOTE.match(line)
                if not quote:
                    return line, depth
                line = line[quote.end() :]
            elif line[:indent].strip(" "):
                return line, depth
            else:
                line = line[indent:]
        return line, len(self.containers)


def _open_containers(line: str, room: int) -> tuple[str, list[int]]:
    opened: list[int] = []
    while len(opened) < room and (mark := _QUOTE.match(line) or _ITEM.match(line)):
        width = mark.end() + (not mark[0].endswith(" "))
        opened.append(_IN_QUOTE if mark.re is _QUOTE else width)
        line = line[mark.end() :]
    return line, opened


def _mask_spans(paragraph: str) -> str:
    if "`" not in paragraph:
        return paragraph
    runs = [match.span() for match in _TICKS.finditer(paragraph)]
    ahead: dict[int, list[int]] = {}  # by length, where the runs end, the nearest last
    for start, end in reversed(runs):
        ahead.setdefault(end - start, []).append(end)
    parts, done, previous = [], 0, 0
    for start, end in runs:
        ahead[end - start].pop()
        before, previous = paragraph[previous:start], end
        opening = start + (len(before) - len(before.rstrip("\\"))) % 2
        closers = ahead.get(end - opening)
        if start >= done and closers:
            code = paragraph[opening : closers[-1]].split("\n")
            parts += [paragraph[done:opening], "\n".join(" " * len(line) for line in code)]
            done = closers[-1]
    return "".join(parts) + paragraph[done:]
