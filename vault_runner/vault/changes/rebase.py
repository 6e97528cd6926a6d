"""Bringing landed steps up to date before they are undone: with earlier undos, and with renames."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from vault_runner.vault.changes.merge import merge
from vault_runner.vault.changes.steps import Change, Packer, Patch, Step, walk


def added_lines(steps: Iterable[Step]) -> set[tuple[str | None, str]]:
    """Each line that the steps put in a note, with the note."""
    return {
        (patch.target, line)
        for step in steps
        for patch in step.own
        for line in patch.splice.new.splitlines()
        if line.strip()
    }


def as_if_undone(
    steps: Sequence[Step], undone: Collection[int], earlier: Sequence[Change]
) -> list[Step]:
    """`steps` as they would be, had neither their items `undone` nor the `earlier` changes landed.

    Of two equal lines, a text cannot tell which is whose, so a note that has lost the other one
    would look as if these steps were undone already. `earlier` has the oldest first.
    """
    packer, texts = Packer(), dict[str | None, str]()
    for step, changes in walk(steps):
        made = []
        for change in changes:
            before = texts.pop(change.source, None) if change.source else ""
            if before is None:
                before = _without(earlier, change)
            if step.item in undone:
                texts[change.source] = before
                continue
            after = merge(change.before, change.after, before) if change.target else None
            made.append(change if after is None else replace(change, before=before, after=after))
            texts[change.target] = made[-1].after
        if made:
            packer.add(step, made)
    return packer.steps


def at_new_paths(steps: Iterable[Step], paths: Mapping[str, str]) -> list[Step]:
    """`steps`, for notes that are now at other `paths`."""

    def moved(patch: Patch) -> Patch:
        source, target = (path and paths.get(path, path) for path in patch[:2])
        return patch._replace(source=source, target=target)

    return [replace(step, patches=tuple(map(moved, step.patches))) for step in steps]


def _without(earlier: Sequence[Change], change: Change) -> str:
    text = change.before
    for each in reversed(earlier):
        if each.target == change.source:
            merged = merge(each.after, each.before, text)
            text = text if merged is None else merged
    return text
