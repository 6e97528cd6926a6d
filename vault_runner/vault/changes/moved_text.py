"""Finding text that one step takes out of a note and another puts into a different one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from vault_runner.vault.changes.steps import MOVE, Step
from vault_runner.vault.syntax.lines import plain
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


def arrivals(steps: Sequence[Step]) -> Iterator[tuple[str, str, str, list[str]]]:
    """For each step that adds moved text: its old and new note, the heading, and the lines."""
    sources: dict[int, list[int]] = {}
    for source, adding in moved_text(steps):
        sources.setdefault(adding, []).append(source)
    for adding, removing in sources.items():
        step = steps[adding]
        removed = [line for n in removing for line in changed_lines_of(steps[n])[0]]
        known = {phrase for line in removed for phrase in _phrases(line)}
        added, exact = set(changed_lines_of(step)[1]), set(removed)
        lines = [
            line
            for line in plain(step.patches[0].splice.new).splitlines()
            if line in exact or (line in added and _shares_half(_phrases(line), known))
        ]
        path = step.paths[-1]
        for later in steps[adding:]:
            path = later.paths[-1] if later.kind == MOVE and later.paths[0] == path else path
        yield steps[removing[0]].paths[0], path, step.arguments.get("heading") or "", lines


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
