"""One change set that takes back several, so that a run is undone whole or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from vault_runner.vault.changes.change_set import Change, ChangeSet
from vault_runner.vault.changes.landing import Clash
from vault_runner.vault.changes.merge import merge


def undoing(landed: Sequence[ChangeSet]) -> ChangeSet:
    """The change set that reverses all of `landed`. Raises Clash if there is none.

    What the user typed between one landing and the next is kept, as later typing is.
    """
    steps: list[Change] = []
    texts: dict[str | None, str] = {}
    for changes in reversed(landed):
        for step in changes.inverse():
            if step.source and (text := texts.pop(step.source, step.before)) != step.before:
                after = merge(step.before, step.after, text) if step.target else None
                if after is None:
                    raise Clash([step.source])
                step = replace(step, after=after)
            texts[step.target] = step.after
            steps.append(step)
    return ChangeSet.combining(steps)
