"""What is compared of two notes: their words, their titles, their kind and their links."""

import posixpath
import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vault_runner.vault.index import Record
from vault_runner.vault.index.query import UNSPACED, fold, words_of
from vault_runner.vault.index.records import texts_of, value_key
from vault_runner.vault.paths import link_name, name_key, note_title

READ_CHARACTERS = 8_000
_STEM = 6
"""Words are cut to this many letters, which joins most of a word's forms in any language."""
_FILLER = frozenset(
    words_of(
        "a an and are as at be but by can could do for from has have i in is it its of on or s so "
        "that the their they this to too was we were whether which will with would you"
    )
)
"""A large vault shows by itself that such words say nothing. A new one does not."""
_SHORT_VALUE = 40
_PROPERTIES = re.compile(r"\A\ufeff?---[ \t]*\r?\n(?:.*?\n)??---[ \t]*(?:\r?\n|\Z)", re.S)
_TAG = re.compile(r"#(?<!\S#)[^\s#]+")
_FOLDERS_IN_LINK = re.compile(r"(\[\[|\]\((?!\w+:))[^\[\]()|#\n]*/")
_HEADING = re.compile(r"^(#{1,6}) +(.{1,60})", re.M)
_MARKUP = re.compile(r"```[\w-]+|\[![\w-]+\]|- \[.\]|\$\$|\|-|<[a-z]+|://[\w.-]+")
_DAY = re.compile(r"\d{4}-\d\d")


class Features(NamedTuple):
    """Each part counts its own kind of term."""

    words: Counter[str]
    title: Counter[str]
    kind: Counter[str]
    links: Counter[str]


def body_of(text: str) -> str:
    return _PROPERTIES.sub("", text, count=1)


def terms(text: str) -> list[str]:
    """The words of `text`. In a script without spaces: each character, and each pair of them."""
    folded = fold(text)
    found = list(filter(None, map(_stem, words_of(folded))))
    if folded.isascii() or not UNSPACED.search(folded):
        return found
    return found + [a + b for a, b in pairwise(found) if UNSPACED.fullmatch(a + b)]


@lru_cache(50_000)
def _stem(word: str) -> str:
    if word in _FILLER:
        return ""
    shorter = word.removesuffix("s").removesuffix("ing")
    return (shorter if len(shorter) >= 3 else word)[:_STEM]


def features_of(note: Record, text: str, hidden: str) -> Features:
    """No trace is kept of the note's folder, or of `hidden`, the key of the property to choose."""
    properties = {name_key(name): value for name, value in note.all_properties().items()}
    body = _FOLDERS_IN_LINK.sub(r"\1", body_of(text)[:READ_CHARACTERS])
    links = {link_name(link.target) for link in note.links()} - {""}
    if hidden == "tags":
        body = _TAG.sub("", body)
    elif hidden:
        body = re.sub("(?i)" + ".".join(map(re.escape, hidden.split("-"))) + r"\**::.*", "", body)
        unwanted = map(value_key, texts_of(properties, hidden))
        links -= {name for name in unwanted if f"[[{name}" not in body.casefold()}
    properties.pop(hidden, None)
    properties.pop("tags", None)
    values = {name: texts_of({name: value}, name) for name, value in properties.items()}
    tags = [] if hidden == "tags" else [fold(tag) for tag in note.tags()]
    name = note_title(note.path)
    title = terms(" ".join([name, *values.get("aliases", ()), *values.get("title", ())]))
    headings = _HEADING.findall(body)
    said = " ".join(each[:500] for texts in values.values() for each in texts[:20])
    words = Counter(terms(f"{body}\n{said}\n{' '.join(tags)}") + title * 3)
    kind = [
        *(f"has {name}" for name in values),
        *(f"{name}={_value(each)}" for name, texts in values.items() for each in texts[:20]),
        *(f"#{part}" for tag in tags for part in {tag, tag.partition("/")[0]}),
        *(f"{marks} {fold(heading).strip()}" for marks, heading in headings),
        *_MARKUP.findall(body),
        *_name_patterns(name),
        f"ends {posixpath.splitext(note.path)[1].lower()}",
        f"starts {_shape(body.lstrip()[:12])[:3]}",
        f"length {len(body).bit_length() // 2}",
    ]
    opening = terms(headings[0][1]) if headings and headings[0][0] == "#" else []
    # With its own name among its links, a note is like those that it links to or that link to it.
    links.add(link_name(note.path))
    return Features(words, *(Counter(sorted(set(each))) for each in (title + opening, kind, links)))


def is_bare(note: Record, hidden: str) -> bool:
    """Whether it has no properties, other than the one to choose."""
    return all(name_key(name) == hidden for name in note.properties())


def without_properties(note: Record) -> Record:
    return note._replace(properties_json=None, tags_json=None, links_json=None)


def _value(text: str) -> str:
    if day := _DAY.match(text):
        return day[0]
    return value_key(text)[:_SHORT_VALUE]


def _name_patterns(name: str) -> list[str]:
    shape = _shape(name)
    first, last = fold(name).split()[:1], fold(name).split()[-1:]
    return [f"shape {shape[:10]}", f"opens {shape[:3]}", f"first {first}", f"last {last}"]


def _shape(text: str) -> str:
    """`2026-10-06 Catalogue planning` is `9-9-9 Aa a`."""
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))
