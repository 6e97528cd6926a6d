"""Content that Obsidian would run or load on opening a note: finding it, and making it inert."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.markdown import mask_code

if TYPE_CHECKING:
    from markdown_it.token import Token

_BREAK = "\u200b"  # a zero-width space: the text looks the same, in code too, but is not a tag
_QUERY = "query with a script or an image"

# Templater's `<%+` runs on the rendered text, so entities and escapes do not stop it.
_TEMPLATER = re.compile(r"(?:<|&lt;?|&#0*60;?|&#x0*3c;?)(?=\\?%|&#0*37|&#x0*25|&percnt;)", re.I)
_SCRIPT_BLOCK = re.compile(
    r"(?:(?<=```)|(?<=~~~))[^\S\n]*+(dataviewjs|datacore[jt]sx?|js-engine[\w-]*)", re.I
)
# Dataview runs any code that starts with `$=`, whether it is inline, fenced or indented.
_INLINE_SCRIPT = re.compile(r"(?<![^\s`>])\$(?==)")
_QUERY_BLOCK = re.compile(r"(?<![`~])(`{3,}+|~{3,}+)[^\S\n]*+(base|dataview|mermaid|tasks)\b", re.I)
_INLINE_QUERY = re.compile(r"(?<=`) *+=(?=([^`]*+))")
# What lets each kind of query run a script, or build an image whose address carries text away.
_ACTIVE_IN_QUERY = {
    "tasks": re.compile(r"\bfunction\b|\{\{[^{}(]*+\(", re.I),
    "base": re.compile(r"//|\b(?:image|html)\s*+\(|\bimage:\W*+formula", re.I),
    "dataview": re.compile(r"//|\bembed\s*+\(", re.I),
    "mermaid": re.compile("//"),
}
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.S)
_IMAGE = re.compile(
    r"""(?<!!)!++(?=\[)
        (?! \[\[[^\[\]\n]*+\]\](?![(\[])
          | \[[^\[\]`<\\\n]*+\]\((?!<?[ ]*/)(?:[^():&\\\n\t<]|(?<=\()<)*+\) )""",
    re.X,
)
_DEFINITION = re.compile(r"\]:[\s>]*+(?=[^\s\]]{0,200}?(?:[:&\\]|//))[^\s\]]++")
_TAG = re.compile(r"<([a-z][a-z0-9-]*+)(?=[\s/>]|\Z)", re.I)
_LOADING_TAG = re.compile(
    "applet|audio|base|body|embed|form|frame|frameset|iframe|image|img|input|link|math|meta|"
    "noembed|noframes|noscript|object|picture|plaintext|script|source|style|svg|template|textarea|"
    "title|track|video|webview|xmp",
    re.I,
)
_HARMLESS_ATTRIBUTES = re.compile(
    r"""(?: \s(?:align|class|color|colspan|dir|id|lang|rowspan|start|style|title|width)
            =(?:"[^"<>(&\\]*+"|'[^'<>(&\\]*+'|\w++)
          | \shref="(?:https?://|mailto:|\#)[^"<>]*+"
          | [^=<>]
        )*+(?:>|\Z)""",
    re.I | re.X,
)
_RAW_BLOCK = re.compile(r"<(?=pre(?![^\s>])|\?|![a-z\[])", re.I)

_TEMPLATER_END = re.compile("%>")
_WITH_CONTENT = re.compile("script|style", re.I)
_CLOSING_TAG = re.compile("</(?:script|style)>", re.I)
_TAG_END = re.compile(r"""(?:"[^"]*+"|'[^']*+'|[^>])*+>?""")
_CODE_END = re.compile(r"(?=\S)")
_PLAIN_IMAGE = re.compile(r"!++\[[^\[\]`<\\]*+\](?:\([^()]*+\)|\[[^\[\]]*+\]|(?![(\[]))")
_PARAGRAPH_END = re.compile(r"\n\n")


class _Spot(NamedTuple):
    """A span of active content, and the replacement that disables it."""

    start: int
    end: int
    inert: str
    kind: str


def make_inert(text: str) -> str:
    """Rewrite a model's text so that nothing in it loads, runs, or affects what follows it."""
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n")  # a leading --- is body text
    while True:  # escaping a tag can change what counts as code further on
        inert = _close(_defuse(text, _spots(text)))
        if inert == text:
            return text[1:]
        text = inert


def fenced(text: str, language: str = "") -> str:
    """`text` as a code block that it cannot break out of, with no newline after it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    language = re.sub(r"[^\w+-]", "", language)
    block = fence + language + "\n" + text.removesuffix("\n") + "\n" + fence
    # A block's language stays readable here: people approve what this shows.
    spots = [
        spot if _BREAK in spot.inert else spot._replace(inert=_BREAK + block[spot.start : spot.end])
        for spot in _scripts(block)
    ]
    return _defuse(block, spots)


def active_content(text: str) -> list[str]:
    """List each thing that would run or load, as `kind: source`.

    The source is included so that an edited script differs from the one before.
    """
    text = text.replace("\r\n", "\n")
    spots = sorted(_spots(text), reverse=True)
    if not spots:
        return []
    masked = mask_code(text)
    remote = "".join(_DEFINITION.findall(text))
    addresses = f" ({zlib.crc32(remote.encode(errors='replace')):08x})"
    found = []
    limits: dict[str, int] = {}  # a source ends by the next of its kind, which keeps this linear
    for spot in spots:
        limit, limits[spot.kind] = limits.get(spot.kind, len(text)), spot.start
        source = text[spot.start : _source_end(text, masked, spot, limit)].strip()
        if spot.kind == "remote image" and "](" not in source:  # by reference, if at all
            if not remote:
                continue
            source += addresses
        found.append(f"{spot.kind}: {source}")
    return found[::-1]


def added_active_content(before: str, after: str) -> list[str]:
    """What `after` would run or load that `before` would not."""
    found = [] if before == after else active_content(after)
    return found and list(Counter(found) - Counter(active_content(before)))


def _source_end(text: str, masked: str, spot: _Spot, limit: int) -> int:
    """The offset at which a spot's source (its script, tag or image) ends."""
    if spot.kind == "Templater":
        end = _TEMPLATER_END.search(text, spot.end, limit)
    elif spot.kind == "HTML":
        closer = _CLOSING_TAG if _WITH_CONTENT.match(text, spot.end) else _TAG_END
        end = closer.search(text, spot.end, limit)
    elif spot.kind != "remote image" and masked[spot.end - 1] == " ":
        end = _CODE_END.search(masked, spot.end, limit)
    else:
        end = _PLAIN_IMAGE.match(text, spot.start, limit) or _PARAGRAPH_END.search(
            text, spot.end, limit
        )
    return end.end() if end else limit


def _spots(text: str) -> list[_Spot]:
    if not any(mark in text for mark in "<&`~$!"):  # each kind of spot has one
        return []
    scripts, markup = list(_scripts(text)), list(_markup(text))
    if not markup:
        return scripts
    masked = mask_code(text)
    outside = [spot for spot in markup if masked[spot.start] != " "]
    # Backticks inside raw HTML or a link's address are not code. If a full parser still finds
    # something live, nothing is trusted to be code.
    if len(outside) < len(markup) and _loads_something(_defuse(text, outside)):
        return scripts + markup
    return scripts + outside


def _scripts(text: str) -> Iterator[_Spot]:
    """Find the content that Obsidian's plugins run even inside code."""
    for match in _TEMPLATER.finditer(text):
        yield _Spot(*match.span(), match[0] + _BREAK, "Templater")
    for match in _SCRIPT_BLOCK.finditer(text):
        yield _Spot(*match.span(), "js", "script block")
    for match in _INLINE_SCRIPT.finditer(text):
        yield _Spot(*match.span(), "$" + _BREAK, "inline Dataview JS")
    for match in _INLINE_QUERY.finditer(text):
        if _is_active_query("dataview", match[1]):
            yield _Spot(*match.span(), _BREAK + "=", _QUERY)
    # Fences that open inside one block are judged with it, so that no text is read many times.
    end, verdicts = 0, dict[str, bool]()
    for match in _QUERY_BLOCK.finditer(text):
        if match.start() >= end:
            closing = re.compile(rf"^[> \t]*+{match[1]}[`~ \t]*+$", re.M).search(text, match.end())
            end = closing.start() if closing else len(text)
            query = text[match.end() : end]
            verdicts = {kind: _is_active_query(kind, query) for kind in _ACTIVE_IN_QUERY}
        if verdicts.get(match[2].lower()):
            yield _Spot(*match.span(2), "text", _QUERY)


def _is_active_query(kind: str, query: str) -> bool:
    """Dataview renders its strings, so one with `!` or `<` may be a piece of an image."""
    strings = "".join(_QUOTED.findall(query)) if kind == "dataview" else ""
    return bool(_ACTIVE_IN_QUERY[kind].search(query)) or "!" in strings or "<" in strings


def _markup(text: str) -> Iterator[_Spot]:
    """Find the images and HTML that load when outside code.

    An image counts unless it is plainly in the vault.
    """
    for match in _IMAGE.finditer(text):
        yield _Spot(*match.span(), "", "remote image")
    for match in _TAG.finditer(text):
        if _LOADING_TAG.fullmatch(match[1]) or not _HARMLESS_ATTRIBUTES.match(text, match.end()):
            yield _Spot(match.start(), match.start() + 1, "&lt;", "HTML")


def _defuse(text: str, spots: list[_Spot]) -> str:
    return splice(text, [(spot.start, spot.end, spot.inert) for spot in spots])


def _loads_something(text: str) -> bool:
    for block in _parse(text):
        for token in (block, *(block.children or ())):
            if token.type.startswith("html") and any(_markup(token.content)):
                return True
            if token.type == "image" and re.search(r":|^(/|%5C){2}", str(token.attrs["src"])):
                return True
    return False


def _close(text: str) -> str:
    """`text` with no comment, maths block, raw HTML block or fence left open."""
    masked = mask_code(text)
    edits = [(*match.span(), "&lt;") for match in _RAW_BLOCK.finditer(masked)]
    unclosed = re.compile("<(?=!--)").finditer(masked, max(masked.rfind("-->") - 3, 0))
    edits += [(*match.span(), "&lt;") for match in unclosed]
    for mark in ("%%", "$$"):
        if masked.count(mark) % 2:
            middle = masked.rfind(mark) + 1
            edits.append((middle, middle, _BREAK))
    if edits:
        return splice(text, edits)
    if "```" not in text and "~~~" not in text and "<" not in text:
        return text
    last = _parse(text + "\n\nend")[-1]
    if last.type == "fence":
        return text.removesuffix("\n") + "\n" + last.markup
    if last.type == "html_block":
        return re.sub(r"<(?=[!?]|pre|script|style|textarea)", "&lt;", text, flags=re.I)
    return text


def _parse(text: str) -> list["Token"]:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").parse(text)
