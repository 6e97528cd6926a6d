"""Cutting a note's body into blocks, by CommonMark's rules and Obsidian's additions to them.

markdown-it is too slow to run over a whole vault, and gives no offsets inside a line.
"""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "paragraph",
    "heading",
    "list",
    "quote",
    "callout",
    "table",
    "code",
    "math",
    "comment",
    "html",
    "rule",
    "block_id",
    "footnote",
    "definition",
]

ITEM = re.compile(r" {0,3}(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |$)")
TABLE_RULE = re.compile(r" *+(?=.*\|)\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|?$")
HTML_TAG = (
    r"</?[A-Za-z][A-Za-z0-9-]*+"
    r"""(?:\s++[A-Za-z_:][\w:.-]*+(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'=<>`]++))?)*+\s*+/?>"""
)
_QUOTE = re.compile(r" {0,3}> ?")
_CALLOUT = re.compile(r" {0,3}> *\[![^\]]+\]")
_FOOTNOTE = re.compile(r" {0,3}\[\^[^\]\s]+\]: *")
_FENCE = re.compile(r" {0,3}(`{3,}+(?!.*`)|~{3,})")
_RULE = re.compile(r" {0,3}([-*_])(?: *+\1){2,}+$")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-{2,}+)$")
_HTML_BLOCKS = """address article aside blockquote body center dd details dialog div dl dt fieldset
    figcaption figure footer form h[1-6] head header hr html iframe legend li main menu nav ol p
    section summary table tbody td tfoot th thead tr ul"""
_START = re.compile(
    rf"""[ ]{{0,3}}(?:
        (?P<heading>\#{{1,6}}(?:[ ]|$)) | (?P<table>\|) | (?P<block_id>\^[A-Za-z0-9-]+$)
      | (?P<comment>%%|<!--) | (?P<math>\$\$)
      | <(?P<raw>(?i:pre|script|style|textarea))(?=[ >]|$)
      | (?P<html></?(?i:{"|".join(_HTML_BLOCKS.split())})(?:[ >]|/>|$))
      | (?P<tag>{HTML_TAG}$)
      | (?P<definition>\[[^\[\]]++\]:[ ]*+(?:<[^<>]*+>|\S++)(?:[ ]++["'(].*["')])?$)
    )""",
    re.X,
)
_OPENER = re.compile(r"\\.|(?<!`)(`{1,8})(?!`)[^`\n]*+\1|(?P<mark>%%|\$\$|<!--)")
_BLANK_LINE = re.compile(r"\n[ \t\r>]*+\n")
_CLOSERS = {"%%": "%%", "$$": "$$", "<!--": "-->"}
_MAY_START = frozenset(" \t\r>-+*0123456789`~#=_|^%$<[:\ufeff")
_MAY_NEST = frozenset(" >-+*0123456789[")
_ONE_LINE: dict[str | None, Kind] = {"heading": "heading", "table": "table"}
_MAX_NESTING = 32
_IN_QUOTE = 0


@dataclass(slots=True)
class Block:
    """A block that is inside no other. A list is one block, with all that its items hold."""

    kind: Kind
    start: int
    end: int
    """`split_lines(text)[start:end]` are its lines, with no blank one first or last."""


@dataclass(slots=True)
class Leaf:
    """A block that holds no other, at any depth. A table has one for each row."""

    kind: Kind
    start: int
    end: int
    """`text[start:end]` is its whole lines."""


class BlockReader:
    """Reads `text` from the offset `start`. With `only_code`, comments, math and HTML are text."""

    def __init__(self, text: str, start: int, only_code: bool = False) -> None:
        self.blocks: list[Block] = []
        self.leaves: list[Leaf] = []
        self.unclosed = ""
        """The line that would end the fence, comment or raw HTML that the text ends in."""
        self._text, self._only_code = text, only_code
        self._containers: list[int] = []  # an item's or a footnote's indent, or _IN_QUOTE
        self._open: Kind | None = None  # the kind of the last leaf, if a line can continue it
        self._fence = ""
        self._skip_to = 0  # the end of a comment or formula that began on an earlier line
        self._found: dict[str, int] = {}
        self._read(start)

    def _read(self, start: int) -> None:
        text, blocks, leaves = self._text, self.blocks, self.leaves
        has_marks = not self._only_code and ("%%" in text or "$$" in text or "<!--" in text)
        for number, line in enumerate(text[start:].split("\n"), text.count("\n", 0, start)):
            end = start + len(line)
            if start < self._skip_to:
                leaves[-1].end = end
                if line.strip():
                    blocks[-1].end = number + 1
            elif not line and not self._containers and not self._fence:
                self._open = None
            elif self._open == "paragraph" and line and line[0] not in _MAY_START:
                leaves[-1].end, blocks[-1].end = end, number + 1
            else:
                self._line(line, number, start, end)
            marked = has_marks and ("%%" in line or "$$" in line or "<!--" in line)
            if marked and leaves[-1].kind not in ("code", "html"):
                self._follow_marks(max(start, self._skip_to), start, end)
            start = end + 1
        if self._fence and not self._containers:
            self.unclosed = self._fence

    def _line(self, line: str, number: int, start: int, end: int) -> None:
        line = line.rstrip().removeprefix("\ufeff").expandtabs(4)
        rest, depth = self._enter(line) if self._containers else (line, 0)
        inside = depth == len(self._containers)
        if inside and (self._fence or (rest and self._open == "html")):
            closing = self._fence and _FENCE.fullmatch(rest)
            if closing and closing[1].startswith(self._fence):
                self._fence = ""
            self._extend(line, number, end)
            return
        self._fence = ""
        if inside and rest and self._changes_paragraph(rest, number):
            self._extend(line, number, end)
            return
        rest, opened = self._open_containers(rest, depth)
        kind = self._kind(rest, start, continues=self._open == "paragraph" and not opened)
        if kind == "paragraph" and not opened and self._open == "paragraph":
            self._extend(line, number, end)
            return
        if kind == "paragraph" and not opened and inside and self._open == "table":
            kind = "table"
        self._containers[depth:] = opened
        self._open = kind if kind in ("paragraph", "html", "table") else None
        if kind:
            self.leaves.append(Leaf(kind, start, end))
        if line:
            outer = _container_kind(line) if opened and not depth else kind
            self._place(None if depth else outer, number)

    def _extend(self, line: str, number: int, end: int) -> None:
        self.leaves[-1].end = end
        if line:
            self.blocks[-1].end = number + 1

    def _place(self, kind: Kind | None, number: int) -> None:
        """Count the line into a new block of `kind`, or into the last block."""
        last = self.blocks[-1] if self.blocks else None
        if last and (
            kind is None
            or kind == last.kind == "list"
            or (kind == last.kind == "table" and last.end == number)
            or (kind == last.kind == "code" and not self._fence and last.end == number)
        ):
            last.end = number + 1
        elif kind:
            self.blocks.append(Block(kind, number, number + 1))

    def _changes_paragraph(self, rest: str, number: int) -> bool:
        """Whether this line makes a heading or a table of the line above, which it then does."""
        if self._open != "paragraph" or rest[0] not in " -=|:":
            return False
        block = self.blocks[-1]
        # Obsidian underlines only a paragraph of one line.
        if block.kind == "paragraph" and block.start == number - 1 and _UNDERLINE.match(rest):
            block.kind = self.leaves[-1].kind = "heading"
            self._open = None
        elif TABLE_RULE.match(rest) and not ITEM.match(rest):
            self._open = self.leaves[-1].kind = "table"
            block.kind = "table" if block.kind == "paragraph" else block.kind
        return self._open != "paragraph"

    def _kind(self, rest: str, start: int, continues: bool) -> Kind | None:
        """The leaf that a line begins, given what is left of it inside its containers."""
        if not rest:
            return None
        if rest[0] not in _MAY_START:
            return "paragraph"
        if rest.startswith("    "):
            return "paragraph" if continues else "code"
        if fence := _FENCE.match(rest):
            self._fence = fence[1]
            return "code"
        if _RULE.match(rest):
            return "rule"
        found = _START.match(rest)
        name = found.lastgroup if found else None
        if not found or name in _ONE_LINE or self._only_code:
            return _ONE_LINE.get(name, "paragraph")
        if name == "raw":
            closer = f"</{found[name]}>"
            closing = re.compile(closer, re.I).search(self._text, start)
            self._skip_to = closing.end() if closing else len(self._text) + 1
            self.unclosed = "" if closing else closer
            return "code"
        if name in ("comment", "math"):
            return _marked_kind(rest.lstrip(), found[name])
        if name == "html" or (name == "tag" and not continues):
            return "html"
        if name == "block_id":
            return "block_id"
        return "definition" if name == "definition" and not continues else "paragraph"

    def _follow_marks(self, position: int, start: int, end: int) -> None:
        """Note where a comment or formula ends, if this line leaves one open."""
        text, leaf = self._text, self.leaves[-1]
        while position < end and (found := _OPENER.search(text, position, end)):
            position = found.end()
            if not (mark := found["mark"]):
                continue
            closer = _CLOSERS[mark]
            closing = self._find(closer, position)
            leads = leaf.start == start and leaf.kind == ("math" if mark == "$$" else "comment")
            if closing < 0:
                if leads and mark != "$$":
                    self._skip_to, self.unclosed = len(text) + 1, closer
                    return
            elif closing < end or leads or self._reaches(mark, found.start(), closing):
                position = self._skip_to = closing + len(closer)

    def _reaches(self, mark: str, opening: int, closing: int) -> bool:
        """Whether a mark in the middle of a line pairs with one on a later line."""
        text = self._text
        if mark == "%%" and text[opening - 1].isspace():
            return True
        if _BLANK_LINE.search(text, opening, closing):
            return False
        # Prices are written `$$` too, so a formula must end at the start of a line.
        return mark != "$$" or not text[text.rfind("\n", 0, closing) + 1 : closing].strip(" \t>")

    def _find(self, closer: str, position: int) -> int:
        """`str.find`, remembered, so that many openers with one far closer cost one search."""
        known = self._found.get(closer)
        if known is None or 0 <= known < position:
            known = self._found[closer] = self._text.find(closer, position)
        return known

    def _enter(self, line: str) -> tuple[str, int]:
        """Strip the marks of the quotes and lists that the line continues, and count them."""
        for depth, indent in enumerate(self._containers):
            if indent == _IN_QUOTE:
                quote = _QUOTE.match(line)
                if not quote:
                    return line, depth
                line = line[quote.end() :]
            elif line[:indent].strip(" "):
                return line, depth
            else:
                line = line[indent:]
        return line, len(self._containers)

    def _open_containers(self, line: str, depth: int) -> tuple[str, list[int]]:
        opened: list[int] = []
        while line[:1] in _MAY_NEST and depth + len(opened) < _MAX_NESTING:
            if (mark := ITEM.match(line)) and not _RULE.match(line):
                opened.append(mark.end() + (not mark[0].endswith(" ")))
            elif mark := _QUOTE.match(line):
                opened.append(_IN_QUOTE)
            elif not self._only_code and (mark := _FOOTNOTE.match(line)):
                opened.append(2)  # Obsidian's help indents a footnote's later lines by two
            else:
                break
            line = line[mark.end() :]
        return line, opened


def _container_kind(line: str) -> Kind:
    first = line.lstrip()[0]
    if first == ">":
        return "callout" if _CALLOUT.match(line) else "quote"
    return "footnote" if first == "[" else "list"


def _marked_kind(line: str, mark: str) -> Kind:
    """A line that starts with a comment or formula is a paragraph if other text follows it."""
    _, closed, after = line[len(mark) :].partition(_CLOSERS[mark])
    if closed and after:
        return "paragraph"
    return "math" if mark == "$$" else "comment"
