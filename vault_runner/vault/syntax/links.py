"""Links between notes: finding them in a text, and following them as Obsidian does."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.markdown import Reading, read

_LINK = re.compile(
    r"""\[(?<!\\\[)(?:
        \[(?!\[[^\[\]\n]*+\]\])(?P<wiki>(?:[^\[\]\n]++|\[(?!\[)[^\[\]\n]*+\])++)\]\]
      | (?:[^\[\]\n]|\[[^\[\]\n]*+\])*+\]\([ \t]*+
        (?: <(?P<angled>[^<>\n]*+)> | (?P<bare>(?:[^\s()]|\([^\s()]*+\))++) )
        (?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'))?[ \t]*+\)
    )""",
    re.X,
)
_DEFINITION = re.compile(
    r"""^[ \t>]*+\[(?!\^)[^\[\]\n]++\]:[ \t]*+
        (?: <(?P<angled>[^<>\n]++)> | (?P<bare>[^\s<\[]\S*+) )
        (?:[ \t]++["'(].*["')])?[ \t\r]*+$""",
    re.X | re.M,
)
_EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.I)


class Link(NamedTuple):
    target: str
    """The file as it is named, decoded. Empty in a link within the note."""
    subpath: str
    """A heading or a ^block, without the first `#`."""
    embed: bool
    line: int
    start: int
    end: int
    """`text[start:end]` is the target as it is written."""
    form: str
    """`wiki`, for a Markdown link `bare` or `angled`, or `path` for a file's whole path."""
    hidden: bool = False
    """Whether it is in a comment or an HTML block, where a reader cannot follow it."""


def wikilinks(text: str) -> list[Link]:
    """The links to other notes that a reader of `text` sees."""
    return [
        link for link in find_links(text) if link.form == "wiki" and link.target and not link.hidden
    ]


def find_links(note: str | Reading) -> list[Link]:
    """Wikilinks, embeds, Markdown links and link definitions that lead into the vault."""
    note = read(note)
    text = note.text
    if "[[" not in text and "](" not in text and "]:" not in text:
        return []
    links, line, counted = [], 1, 0
    for match in sorted(_matches(note), key=lambda match: match.start()):
        form = str(match.lastgroup)
        written = text[match.start(form) : match.end(form)]
        if form == "wiki" and "|" in written:
            written = written.partition("|")[0].removesuffix("\\")  # `\|` inside a table
        if form != "wiki" and _EXTERNAL.match(written):
            continue
        name, _, subpath = written.partition("#")
        start = match.start(form) + len(name) - len(name.lstrip())
        name, subpath = name.strip(), subpath.strip()
        end = start + len(name)
        if form != "wiki":
            name, subpath = unquote(name), unquote(subpath)
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if name or subpath:
            embed = text[counted - 1 : counted] == "!"
            hidden = note.masked[text.index("[", counted)] != "["
            links.append(Link(name, subpath, embed, line, start, end, form, hidden))
    return links


def _matches(note: Reading) -> Iterator[re.Match[str]]:
    masked, position = note.with_hidden, 0
    while match := _LINK.search(masked, position):
        yield match
        # The text of a Markdown link may hold an image, which is a link too.
        position = match.end() if match.lastgroup == "wiki" else match.start() + 1
    for match in _DEFINITION.finditer(masked, note.body) if "]:" in masked else ():
        label = masked[masked.index("[", match.start()) : masked.index("]", match.start()) + 1]
        # `[Ana]: thanks` is seldom meant as a link, unless the note refers to it.
        is_file = re.search(r"\.[A-Za-z]\w{1,5}(#|$)", match[str(match.lastgroup)])
        if is_file or f"]{label}" in masked or f"{label}[]" in masked:
            yield match


class LinkResolver:
    """Which of the vault's files, notes and attachments alike, a link's target means."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, dict[str, str]] = {}
        for path in paths:
            key = path_key(path)
            self._by_name.setdefault(posixpath.basename(key), {})[key] = path

    def namesakes(self, path: str) -> list[str]:
        """The files, in any folder, that have the name of `path`."""
        return list(self._by_name.get(posixpath.basename(path_key(path)), {}).values())

    def resolve(self, target: str, source: str) -> str | None:
        """The file that `target` means in the note `source`, or None if the link is broken."""
        if not target:
            return source
        key = path_key(target)
        if "." not in key and len(named := self._by_name.get(f"{key}.md", {})) == 1:
            return next(iter(named.values()))  # as for most links, so it is worth being quick
        folder = path_key(posixpath.dirname(source))
        as_written = self._find(key, folder) if "." in posixpath.basename(key) else None
        return as_written or self._find(key + ".md", folder)

    def _find(self, key: str, folder: str) -> str | None:
        named = self._by_name.get(posixpath.basename(key))
        if not named:
            return None
        if key.startswith("/"):
            return named.get(key[1:])
        relative = posixpath.normpath(posixpath.join(folder, key))
        if key.startswith(("./", "../")):
            return named.get(relative)
        if exact := named.get(key) or named.get(relative):
            return exact
        nearest = min(
            (path for path in named if path.endswith("/" + key)),
            key=lambda path: (not path.startswith(folder + "/"), len(path), path),
            default=None,
        )
        return named[nearest] if nearest else None
