"""Dividing a run's steps into items, each of which can be approved or undone without the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from vault_runner.vault.changes.moved_text import changed_lines_of, moved_text
from vault_runner.vault.changes.steps import Step
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.links import LinkResolver, find_links

_HEADING = re.compile(r"^ {0,3}(?:#{1,6}\s|[-=]{2,}\s*$)", re.M)


class _Ties:
    """Which steps belong together, by index (union-find)."""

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


def numbered(steps: Sequence[Step]) -> list[Step]:
    """The steps with their item numbers, from 1.

    Steps are one item if they change one note, were staged together, move text between notes, or
    link to a note that the other puts there. The exception is a note that is only added to, such
    as an index: a line that is added there goes with the item that it is about. An unsure
    step is an item of its own, with only the later steps that need the note where it puts it.
    """
    ties = _Ties(len(steps))
    by_path: dict[str, list[int]] = {}
    by_group: dict[str, list[int]] = {}
    for index, step in enumerate(steps):
        for path in step.paths[1:] if step.is_unsure else step.paths:
            by_path.setdefault(path_key(path), []).append(index)
        for group in filter(None, () if step.is_unsure else (step.group, step.about)):
            by_group.setdefault(group, []).append(index)
        if step.is_label and index:
            ties.join((index - 1, index))
    added_to = [each for each in by_path.values() if all(_only_adds(steps[n]) for n in each)]
    additions = {index for each in added_to for index in each}
    tied: set[int] = set()
    others = (each for each in by_path.values() if each[0] not in additions)
    for together in (*others, *by_group.values(), *moved_text(steps)):
        ties.join(together)
        tied.update(together if len(together) > 1 else ())
    for index, needed, named in _linked(steps):
        named = {ties.leader(other) for other in named - additions}
        if needed := needed or (named if index in additions and len(named) == 1 else set()):
            ties.join({index, *needed})
            tied.add(index)
    for each in added_to:
        ties.join(index for index in each if index not in tied and not steps[index].about)
    numbers: dict[int, int] = {}
    return [
        replace(step, item=numbers.setdefault(ties.leader(index), len(numbers) + 1))
        for index, step in enumerate(steps)
    ]


def _only_adds(step: Step) -> bool:
    """Whether it adds lines to a note that is there, and no heading that a later step may need."""
    source, _, splice, *_ = step.patches[0]
    return step.kind == "append" and bool(source) and not _HEADING.search(splice.new)


def _linked(steps: Sequence[Step]) -> Iterator[tuple[int, set[int], set[int]]]:
    """Each step that adds links, the steps that they need, and all whose notes they lead to."""
    changed = {path: index for index, step in enumerate(steps) for path in step.paths}
    sure = ((index, step) for index, step in enumerate(steps) if not step.is_unsure)
    changed |= {path: index for index, step in sure for path in step.paths}
    arrivals = {
        patch.target: (index, patch.source)
        for index, step in enumerate(steps)
        for patch in step.own
        if patch.target and patch.target != patch.source
    }
    arrived, any_changed = LinkResolver(arrivals), LinkResolver(changed)
    for index, step in enumerate(steps if len(changed) > 1 else ()):
        needed, named, home = set(), set(), step.paths[-1]
        lines = (line for line in changed_lines_of(step)[1] if "](" in line or "[[" in line)
        for target in {link.target for line in lines for link in find_links(line.strip())} - {""}:
            if path := any_changed.resolve(target, home):
                named.add(changed[path])
            if path := arrived.resolve(target, home):
                other, source = arrivals[path]
                if not (source and LinkResolver([source]).resolve(target, home)):
                    needed.add(other)
        if named:
            yield index, needed, named
