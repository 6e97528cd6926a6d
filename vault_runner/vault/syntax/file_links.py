"""Links and text in the files that are not notes: canvases and bases."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator

from vault_runner.vault.syntax.links import Link, find_links

_JSON_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_JSON_FIELD = re.compile(rf"{_JSON_STRING}(?:\s*+:\s*+{_JSON_STRING})?")
_JSON_ESCAPE = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.", re.I)
_BASE_LINK = re.compile(
    r"""(?:\b(?:link|hasLink|file)\(|(?P<whole>\bfile\.path[ ]*[!=]=))[ ]*+
        (?P<quote>\\"|''|["'])(?!\[\[)(?P<target>[^\n"#|]+?)(?P=quote)(?![\w'])
      | \[\[(?P<wiki>[^\[\]\n"#|]++)[^\[\]\n]*+\]\]""",
    re.X,
)


def is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def is_base(path: str) -> bool:
    return path.lower().endswith(".base")


def holds_links(path: str) -> bool:
    """Whether `links_in` can read this kind of file."""
    return path.lower().endswith((".md", ".canvas", ".base"))


def links_in(path: str, text: str) -> list[Link]:
    """The links of a note, canvas or base, with their lines and offsets in `text` itself."""
    if not is_canvas(path) and not is_base(path):
        return find_links(text)
    links, line, counted = [], 1, 0
    for link in _canvas_links(text) if is_canvas(path) else _base_links(text):
        line += text.count("\n", counted, link.start)
        counted = max(counted, link.start)
        links.append(link._replace(line=line))
    return links


def canvas_text(text: str) -> str:
    """The words on a canvas's cards, groups and arrows, each on the line that it has in `text`."""
    lines = [""] * (text.count("\n") + 1)
    line = counted = 0
    for name, value, field in _fields(text):
        if name in ("text", "label", "file", "url"):
            line += text.count("\n", counted, field.start())
            counted = field.start()
            lines[line] = " ".join([lines[line], *value.split()]).strip()
    return "\n".join(lines)


def _fields(text: str) -> Iterator[tuple[str, str, re.Match[str]]]:
    """Each `"name": "value"` of a JSON text. `json` itself gives no offsets."""
    for field in _JSON_FIELD.finditer(text):
        if field[2] is not None:
            try:
                value = json.loads(f'"{field[2]}"', strict=False)
            except ValueError:
                continue
            yield field[1], value.encode(errors="replace").decode(), field  # no half surrogates


def _canvas_links(text: str) -> Iterator[Link]:
    for name, value, field in _fields(text):
        if name in ("file", "background") and value:
            yield Link(value, "", True, 0, *field.span(2), "path")
        elif name == "text" and (links := find_links(value)):
            # Where each escape stands in the value, and how much longer the JSON is up to it.
            places, extra = [], [0]
            for escape in _JSON_ESCAPE.finditer(field[2]):
                places.append(escape.start() - extra[-1])
                extra.append(extra[-1] + len(escape[0]) - 1)
            for link in links:
                start, end = (
                    field.start(2) + at + extra[bisect_left(places, at)]
                    for at in (link.start, link.end)
                )
                yield link._replace(start=start, end=end)


def _base_links(text: str) -> Iterator[Link]:
    for found in _BASE_LINK.finditer(text):
        group = "wiki" if found["wiki"] else "target"
        form = "path" if found["whole"] else "wiki"
        yield Link(found[group].replace("''", "'"), "", False, 0, *found.span(group), form)
