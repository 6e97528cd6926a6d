"""Dividing a run's actions into items, which can be approved or undone one by one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vault_runner.vault.changes.actions import MOVE, Action
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.lines import plain
from vault_runner.vault.syntax.links import LinkResolver, find_links
from vault_runner.vault.syntax.markdown import body_start

_HEADING = re.compile(r"^ {0,3}(?:#{1,6}\s|[-=]{2,}\s*$)", re.M)
_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s)?)?")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")  # Chinese has no spaces
_ATX_HEADING = re.compile(r"#{1,6}\s")
_PHRASE = 3
_REMOVE_NO_TEXT = ("set_property", "add_to_property", "put_block")

_Phrase = tuple[str, ...]


class _Ties:
    """Which actions belong together, by index (union-find)."""

    def __init__(self, count: int) -> None:
        self._leaders = list(range(count))

    def leader(self, index: int) -> int:
        while (above := self._leaders[index]) != index:
            self._leaders[index] = index = self._leaders[above]
        return index

    def join(self, indexes: Iterable[int]) -> None:
        leaders = set(map(self.leader, indexes))
        first = min(leaders, default=0)
        for leader in leaders:
            self._leaders[leader] = first


def numbered(actions: Sequence[Action]) -> list[Action]:
    """The actions with their item numbers, from 1.

    Actions are one item if they change one note, were staged together, move text between notes, or
    link to a note that the other puts there. The exception is a note that is only added to, such
    as an index: a line that is added there goes with the item that it is about. An unsure
    action is an item of its own, with only the later actions that need the note where it puts it.
    """
    ties = _Ties(len(actions))
    by_path: dict[str, list[int]] = {}
    by_group: dict[str, list[int]] = {}
    for index, action in enumerate(actions):
        for path in action.paths[1:] if action.is_unsure else action.paths:
            by_path.setdefault(path_key(path), []).append(index)
        for group in filter(None, () if action.is_unsure else (action.group, action.about)):
            by_group.setdefault(group, []).append(index)
        if action.is_label and index:
            ties.join((index - 1, index))
    added_to = [each for each in by_path.values() if all(_only_adds(actions[n]) for n in each)]
    additions = {index for each in added_to for index in each}
    tied: set[int] = set()
    others = (each for each in by_path.values() if each[0] not in additions)
    for together in (*others, *by_group.values(), *moved_text(actions)):
        ties.join(together)
        tied.update(together if len(together) > 1 else ())
    for index, needed, named in _linked(actions):
        named = {ties.leader(other) for other in named - additions}
        if needed := needed or (named if index in additions and len(named) == 1 else set()):
            ties.join({index, *needed})
            tied.add(index)
    for each in added_to:
        ties.join(index for index in each if index not in tied and not actions[index].about)
    numbers: dict[int, int] = {}
    return [
        replace(action, item=numbers.setdefault(ties.leader(index), len(numbers) + 1))
        for index, action in enumerate(actions)
    ]


def _only_adds(action: Action) -> bool:
    """Whether it adds lines to a note that is there, and no heading that a later one may need."""
    source, _, splice, *_ = action.patches[0]
    return action.kind == "append" and bool(source) and not _HEADING.search(splice.new)


def _linked(actions: Sequence[Action]) -> Iterator[tuple[int, set[int], set[int]]]:
    """Each action that adds links, the actions that they need, and all whose notes they lead to."""
    changed = {path: index for index, action in enumerate(actions) for path in action.paths}
    sure = ((index, action) for index, action in enumerate(actions) if not action.is_unsure)
    changed |= {path: index for index, action in sure for path in action.paths}
    arrivals = {
        patch.target: (index, patch.source)
        for index, action in enumerate(actions)
        for patch in action.own
        if patch.target and patch.target != patch.source
    }
    arrived, any_changed = LinkResolver(arrivals), LinkResolver(changed)
    for index, action in enumerate(actions if len(changed) > 1 else ()):
        needed, named, home = set(), set(), action.paths[-1]
        lines = (line for line in changed_lines_of(action)[1] if "](" in line or "[[" in line)
        for target in {link.target for line in lines for link in find_links(line.strip())} - {""}:
            if path := any_changed.resolve(target, home):
                named.add(changed[path])
            if path := arrived.resolve(target, home):
                other, source = arrivals[path]
                if not (source and LinkResolver([source]).resolve(target, home)):
                    needed.add(other)
        if named:
            yield index, needed, named


def moved_text(actions: Sequence[Action]) -> Iterator[tuple[int, int]]:
    """Pairs of a removing and an adding action, by index.

    A model rewords what it moves, so a line counts as moved if half of its phrases turn up.
    """
    if len({path for action in actions for path in action.paths}) < 2:
        return
    sizes: list[tuple[int, int]] = []  # for each removed line: its action, and how many phrases
    lines_with: dict[_Phrase, list[int]] = {}
    for index, action in enumerate(actions):
        removed, added = changed_lines_of(action)
        kept = {phrase for line in added for phrase in _phrases(line)} if removed else set()
        for line in removed:
            own = _phrases(line)
            if (gone := own - kept) and 2 * len(gone) >= len(own):
                for phrase in gone:
                    lines_with.setdefault(phrase, []).append(len(sizes))
                sizes.append((index, len(gone)))
    lengths = {len(phrase) for phrase in lines_with}
    for index, action in enumerate(actions if sizes else ()):
        removed, added = changed_lines_of(action)
        had = {phrase for line in removed for phrase in _phrases(line)}  # so it did not arrive here
        added_words = map(_words, added)
        runs = (run for words in added_words for n in lengths for run in _runs(words, n))
        found = Counter(
            n for run in set(filter(lines_with.get, runs)) - had for n in lines_with[run]
        )
        for other in {sizes[n][0] for n, count in found.items() if 2 * count >= sizes[n][1]}:
            if actions[other].paths != action.paths:
                yield other, index


def arrivals(actions: Sequence[Action]) -> Iterator[tuple[str, str, str, list[str]]]:
    """For each action that adds moved text: its old and new note, the heading, and the lines."""
    sources: dict[int, list[int]] = {}
    for source, adding in moved_text(actions):
        sources.setdefault(adding, []).append(source)
    for adding, removing in sources.items():
        action = actions[adding]
        removed = [line for n in removing for line in changed_lines_of(actions[n])[0]]
        known = {phrase for line in removed for phrase in _phrases(line)}
        added, exact = set(changed_lines_of(action)[1]), set(removed)
        lines = [
            line
            for line in plain(action.patches[0].splice.new).splitlines()
            if line in exact or (line in added and _shares_half(_phrases(line), known))
        ]
        path = action.paths[-1]
        for later in actions[adding:]:
            path = later.paths[-1] if later.kind == MOVE and later.paths[0] == path else path
        yield actions[removing[0]].paths[0], path, action.arguments.get("heading") or "", lines


def found_in(text: str, lines: Sequence[str]) -> dict[str, str]:
    """Those of `lines` that `text` holds, each as it stands there: it may be ticked or reworded.

    Lines without a word count only beside others, and a mention of a task is not the task.
    """
    there = text.split("\n")
    exact, found = set(there), {}
    rest = [each for each in there if each.strip()] if not exact.issuperset(lines) else []
    rest = [each for each in rest if each not in lines]
    phrased = [(each, _phrases(each), _is_task(each)) for each in rest]
    for line in filter(_words, lines):
        own, is_task = _phrases(line), _is_task(line)
        alike = (
            each
            for each, phrases, kind in phrased
            if kind == is_task and (_shares_half(own, phrases) or _begins(each, line))
        )
        if now := line if line in exact else next(alike, None):
            found[line] = now
    return found and found | {line: line for line in lines if line in exact and line.strip()}


def _shares_half(own: set[_Phrase], other: set[_Phrase]) -> bool:
    return bool(own) and 2 * len(own & other) >= len(own)


def _begins(line: str, start: str) -> bool:
    words = _words(start)
    return _words(line)[: len(words)] == words


def _is_task(line: str) -> bool:
    marker = _MARKER.match(line)
    return bool(marker and "[" in marker[0])


def changed_lines_of(action: Action) -> tuple[list[str], list[str]]:
    """The lines that an action removes, and those that it adds. Link repairs do not count."""
    old: set[str] = set()
    new: set[str] = set()
    for source, target, splice, *_ in () if action.kind == MOVE else action.patches:
        # Many notes share the properties of their template, and the values that a job sets.
        start = body_start(splice.old) if source and not target else 0
        old.update(() if action.kind in _REMOVE_NO_TEXT else splice.old[start:].splitlines())
        new.update(splice.new.splitlines())
    return [line for line in old - new if not _ATX_HEADING.match(line)], list(new - old)


def _words(line: str) -> list[str]:
    return _WORD.findall(_MARKER.sub("", line, count=1).casefold())


def _phrases(line: str) -> set[_Phrase]:
    words = _words(line)
    return set(_runs(words, min(len(words), _PHRASE)))


def _runs(words: list[str], length: int) -> Iterator[_Phrase]:
    return zip(*(words[start:] for start in range(length)), strict=False)
