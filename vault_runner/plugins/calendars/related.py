"""Finding the notes to read before a meeting, by searching for its title and its people."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from vault_runner.formats.ical import Attendee, CalendarEvent
from vault_runner.plugins import ToolContext
from vault_runner.plugins.kit import view_of

MAX_NOTES = 6
_PEOPLE_SOUGHT = 8
_HITS = 30
"""A word that more notes have than this says nothing about a meeting."""
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about an and at call catch catchup chat check daily discuss discussion follow for from
        fw fwd in invitation lunch meet meeting monthly of on one re review session sync the to up
        update updated weekly with""",
    )
)


class RelatedNotes:
    """Its methods block."""

    def __init__(self, context: ToolContext) -> None:
        self._index, self._view = context.index, view_of(context)
        self._visibility = context.staging.visibility
        self._found: dict[str, list[str]] = {}

    def links_for(self, event: CalendarEvent) -> list[str]:
        """Wikilinks: by turns, a note on the subject and a note on one of the people."""
        people = [self._person(each) for each in event.attendees[:_PEOPLE_SOUGHT]]
        turns = zip_longest(self._subject(event.title), filter(None, people))
        paths = dict.fromkeys(path for turn in turns for path in turn if path)
        links = [f"[[{path.removesuffix('.md')}]]" for path in paths][:MAX_NOTES]
        self._visibility.take_mentioned(
            " ".join(links), self._visibility.listed
        )  # no row's key names them
        return links

    def _subject(self, title: str) -> Iterator[str]:
        """Notes with the whole title, with all its telling words, or named by one of those."""
        words = _words(title)[:12]
        telling = [word for word in words if word not in _FILLER and not word.isdigit()]
        named = [
            path for word in telling for path in self._rare([word]) if word in _words(_name(path))
        ]
        # A series of notes such as "2026-10-05 Weekly check-in" comes newest first.
        alike = [path for path in self._search(words) if set(words) <= set(_words(_name(path)))]
        yield from sorted(alike, key=_name, reverse=True)[:3] if len(words) > 1 or telling else ()
        yield from self._rare(telling)[:3]
        yield from sorted(named, key=lambda path: (-named.count(path), len(_name(path))))[:3]

    def _person(self, who: Attendee) -> str | None:
        """The note that is named after them, else the best one that mentions them."""
        name = _words(who.name.partition("@")[0])[:6]
        for part in (name, *([word] for word in name if len(word) > 2)):
            for path in self._search(part):
                if set(_words(_name(path))) == set(part):
                    return path
        by_email = self._rare([who.email[:200].replace('"', "")]) if who.email else []
        return next(iter(by_email or (self._rare(name) if len(name) > 1 else [])), None)

    def _rare(self, words: list[str]) -> list[str]:
        found = self._search(words)
        return found if len(found) < _HITS or len(words) > 1 else []

    def _search(self, words: list[str]) -> list[str]:
        query = " ".join(f'"{word}"' for word in words)
        if query not in self._found:
            hits = self._index.search(query, _HITS, 0, self._view)
            # These characters would end a wikilink.
            self._found[query] = [h.path for h in hits if not re.search(r"[\[\]#|^]", h.path)]
        return self._found[query]


def _words(text: str) -> list[str]:
    return [word[:60] for word in re.findall(r"[^\W_]+", text.casefold())]


def _name(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]
