"""Queries over all of the vault's links: backlinks, broken links and orphans."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from vault_runner.vault.index import Record
from vault_runner.vault.index.records import link_name, texts_of
from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.syntax.links import Link, LinkResolver
from vault_runner.vault.syntax.markdown import headings, mask_code

_BLOCK_ID = re.compile(r"(?<![^\s\]])(\^[A-Za-z0-9-]+)[ \t]*$", re.M)


class Graph:
    """Links in `sources`, which lead to `files`. `read` gives a note's text, or None."""

    def __init__(
        self, files: Iterable[str], sources: list[Record], read: Callable[[str], str | None]
    ) -> None:
        self.resolve = LinkResolver(files).resolve
        self._sources = sources
        self._anchors = cache(lambda path: _anchors(read(path)))

    def backlinks(self, path: str) -> Iterator[tuple[str, Link]]:
        name = link_name(path)
        for source, link in self._links():
            named = link_name(link.target) == name and source != path
            if named and self.resolve(link.target, source) == path:
                yield source, link

    def broken(self) -> Iterator[tuple[str, Link, str]]:
        """Each link that leads nowhere, with its note and the reason."""
        for source, link in self._links():
            if fault := self.fault(source, link):
                yield source, link, fault

    def reached(self) -> set[str]:
        """The files that some other note links to."""
        found = ((source, self.resolve(link.target, source)) for source, link in self._links())
        return {path for source, path in found if path and path != source}

    def fault(self, source: str, link: Link) -> str:
        """Why the link leads nowhere, or "" if it is sound."""
        path = self.resolve(link.target, source)
        if path is None:
            # Obsidian offers an alias while you type, but never follows one.
            owner = self._aliases.get(path_key(link.target))
            return f"no such file; it is an alias of {owner}" if owner else "no such file"
        anchors = self._anchors(path) if link.subpath and is_note(path) else None
        if anchors is None or all(_anchor(part) in anchors for part in link.subpath.split("#")):
            return ""
        return "no such block" if link.subpath.startswith("^") else "no such heading"

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {
            path_key(alias): note.path
            for note in self._sources
            for alias in texts_of(note.properties(), "aliases")
        }

    def _links(self) -> Iterator[tuple[str, Link]]:
        return ((note.path, link) for note in self._sources for link in note.links())


def _anchors(text: str | None) -> set[str] | None:
    if text is None:
        return None
    titles = [heading.title for heading in headings(text)]
    return {"", *map(_anchor, titles + _BLOCK_ID.findall(mask_code(text)))}


def _anchor(subpath: str) -> str:
    """A heading or block id, normalised. Obsidian ignores a heading's case and punctuation."""
    key = path_key(subpath).strip()
    return key if key.startswith("^") else " ".join(re.findall(r"[^\W_]+", key))
