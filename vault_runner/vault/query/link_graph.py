"""Queries over all of the vault's links: backlinks, broken links and orphans."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache

from vault_runner.vault.index import Record
from vault_runner.vault.index.query import fold
from vault_runner.vault.index.records import texts_of
from vault_runner.vault.paths import is_note, link_name, path_key
from vault_runner.vault.syntax.links import Link, LinkResolver
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.sections import linked_part

_LIKELY = 3
_ALIKE = 0.7


class Graph:
    """Links in `sources`, which lead to `files`.

    `read` gives a note's text, or None. `targets` gives the files to suggest for a broken link.
    """

    def __init__(
        self,
        files: Iterable[str],
        sources: list[Record],
        read: Callable[[str], str | None],
        targets: Callable[[], list[Record]],
    ) -> None:
        self.resolve = LinkResolver(files).resolve
        self._sources = sources
        self._targets = cache(targets)
        self._read = lru_cache(256)(lambda path: None if (t := read(path)) is None else Reading(t))

    def backlinks(self, path: str) -> Iterator[tuple[str, Link]]:
        name = link_name(path)
        for source, link in self._links():
            named = link_name(link.target) == name and source != path
            if named and self.resolve(link.target, source) == path:
                yield source, link

    def broken(self) -> Iterator[tuple[str, Link, str]]:
        """Each link that leads nowhere, with its note and the reason."""
        for source, link in self._links():
            if not link.hidden and (fault := self.fault(source, link)):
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
        note = self._read(path) if link.subpath and is_note(path) else None
        if note is None or linked_part(note, link.subpath) is not None:
            return ""
        return "no such block" if link.subpath.startswith("^") else "no such heading"

    def likely_targets(self, source: str, link: Link) -> list[str]:
        """What a broken link may have meant, the likeliest first, as the insides of wikilinks."""
        if path := self.resolve(link.target, source):
            note = self._read(path)
            if note is None or link.subpath.startswith("^"):
                return []
            titles = {_plain(heading.title): heading.title for heading in note.headings}
            nearest = _nearest(_plain(link.subpath.rpartition("#")[2]), titles)
            found = [f"{link.target}#{titles[title]}" for title in nearest]
        elif path_key(link.target) in self._aliases:
            return []  # `fault` names the note
        else:
            name = _plain(link_name(link.target))
            # Comparing with every name is too slow, so only those that share rare letters are.
            groups = sorted((self._names_by_letters.get(run, []) for run in _runs(name)), key=len)
            shared = Counter(other for group in groups if len(group) <= 500 for other in group)
            choices = {other for other, _ in shared.most_common(30)} | ({name} & self._named.keys())
            paths = [path for other in _nearest(name, choices) for path in self._named[other]]
            found = [path.removesuffix(".md") for path in paths if path != source]
        return list(dict.fromkeys(found))[:_LIKELY]

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """The files that may be suggested, by their names and aliases."""
        named = defaultdict(list)
        for file in self._targets():
            for name in (link_name(file.path), *texts_of(file.properties(), "aliases")):
                named[_plain(name)].append(file.path)
        return named

    @cached_property
    def _names_by_letters(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._named:
            for run in _runs(name):
                names[run].append(name)
        return names

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {
            path_key(alias): note.path
            for note in self._targets()
            for alias in texts_of(note.properties(), "aliases")
        }

    def _links(self) -> Iterator[tuple[str, Link]]:
        return ((note.path, link) for note in self._sources for link in note.links())


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(name)))


def _nearest(name: str, choices: Collection[str]) -> list[str]:
    """The choices that are spelt nearly as `name` is, and then those that have all its words."""
    close = get_close_matches(name, choices, _LIKELY, _ALIKE)
    return close + sorted((c for c in choices if f" {name} " in f" {c} "), key=len)[:_LIKELY]


def _runs(name: str) -> list[str]:
    """Each run of three letters."""
    return sorted({f" {name} "[at : at + 3] for at in range(len(name))})
