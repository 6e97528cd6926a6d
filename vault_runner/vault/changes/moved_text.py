"""Finding text that one step takes out of a note and another puts into a different one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from vault_runner.vault.changes.steps import MOVE, Step
from vault_runner.vault.syntax.markdown import body_start

_MARKER = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)])\s+(?:\[.\]\s)?)?")
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W_\u2e80-\ud7ff]+")  # Chinese has no spaces
_HEADING = re.compile(r"#{1,6}\s")
_PHRASE = 3
_REMOVE_NO_TEXT = ("set_property", "add_to_property", "put_block")

_Phrase = tuple[str, ...]


def moved_text(steps: Sequence[Step]) -> Iterator[tuple[int, int]]:
    """Pairs of a removing and an adding step, by index.

    A model rewords what it moves, so a line counts as moved if half of its phrases turn up.
    """
    if len({path for step in steps for path in step.paths}) < 2:
        return
    sizes: list[tuple[int, int]] = []  # for each removed line: its step, and how many phrases
    lines_with: dict[_Phrase, list[int]] = {}
    for index, step in enumerate(steps):
        removed, added = changed_lines_of(step)
        kept = {phrase for line in added for phrase in _phrases(line)} if removed else set()
        for line in removed:
            own = _phrases(line)
            if (gone := own - kept) and 2 * len(gone) >= len(own):
                for phrase in gone:
                    lines_with.setdefault(phrase, []).append(len(sizes))
                sizes.append((index, len(gone)))
    lengths = {len(phrase) for phrase in lines_with}
    for index, step in enumerate(steps if sizes else ()):
        removed, added = changed_lines_of(step)
        had = {phrase for line in removed for phrase in _phrases(line)}  # so it did not arrive here
        added_words = map(_words, added)
        runs = (run for words in added_words for n in lengths for run in _runs(words, n))
        found = Counter(
            n for run in set(filter(lines_with.get, runs)) - had for n in lines_with[run]
        )
        for other in {sizes[n][0] for n, count in found.items() if 2 * count >= sizes[n][1]}:
            if steps[other].paths != step.paths:
                yield other, index


def changed_lines_of(step: Step) -> tuple[list[str], list[str]]:
    """The lines that a step removes, and those that it adds. Link repairs do not count."""
    old: set[str] = set()
    new: set[str] = set()
    for source, target, splice, *_ in () if step.kind == MOVE else step.patches:
        # Many notes share the properties of their template, and the values that a job sets.
        start = body_start(splice.old) if source and not target else 0
        old.update(() if step.kind in _REMOVE_NO_TEXT else splice.old[start:].splitlines())
        new.update(splice.new.splitlines())
    return [line for line in old - new if not _HEADING.match(line)], list(new - old)


def _words(line: str) -> list[str]:
    return _WORD.findall(_MARKER.sub("", line, count=1).casefold())


def _phrases(line: str) -> set[_Phrase]:
    words = _words(line)
    return set(_runs(words, min(len(words), _PHRASE)))


def _runs(words: list[str], length: int) -> Iterator[_Phrase]:
    return zip(*(words[start:] for start in range(length)), strict=False)
