"""Which of a run's steps may land at once, and which wait for approval."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vault_runner.vault.changes.change_set import Change, ChangeSet
from vault_runner.vault.paths import is_inside
from vault_runner.vault.syntax.active_content import active_content
from vault_runner.vault.syntax.links import LinkResolver, find_links

Step = tuple[Change, ...]
"""What one tool call did. A move and its link repairs are one step, and stay together."""


@dataclass(frozen=True)
class WriteRules:
    run_folders: tuple[str, ...] = ()
    """Never written."""
    steering: tuple[str, ...] = ()
    """Files or folders whose change needs approval."""
    scope: tuple[str, ...] = ()
    """If there are any, the only folders that tools may read or write."""
    max_notes: int = 50

    def in_scope(self, path: str) -> bool:
        return not self.scope or is_inside(path, self.scope)


class Held(NamedTuple):
    changes: ChangeSet
    reason: str


class Split(NamedTuple):
    safe: ChangeSet
    held: list[Held]
    """Once `safe` has landed, each of these can land without the others."""


def split(steps: Sequence[Step], rules: WriteRules) -> Split:
    """Divide a run's steps into the changes that land now and those that need approval."""

    def net(indexes: Iterable[int]) -> ChangeSet:
        return ChangeSet.combining(change for index in sorted(indexes) for change in steps[index])

    whole = net(range(len(steps)))
    if len(whole) > rules.max_notes:
        size = f"changes {len(whole)} notes, more than the limit of {rules.max_notes}"
        return Split(ChangeSet(), [Held(whole, _sentence([size, *_reasons(whole, rules)]))])
    safe, held = set(range(len(steps))), []
    for group in _groups(steps, rules):
        changes = net(group)
        if reasons := list(_reasons(changes, rules)):  # a later step may have taken it back
            safe -= group
            held.append(Held(changes, _sentence(reasons)))
    return Split(net(safe), held)


def _groups(steps: Sequence[Step], rules: WriteRules) -> list[set[int]]:
    """Each step that needs approval, with the later steps that build on it."""
    groups: list[set[int]] = []
    for index, step in enumerate(steps):
        needed = [group for group in groups if any(_builds_on(step, steps[i]) for i in group)]
        if needed or any(_reasons(step, rules)):
            groups = [group for group in groups if group not in needed]
            groups.append({index}.union(*needed))
    return groups


def _builds_on(step: Step, earlier: Step) -> bool:
    """Whether `step` touches a path that `earlier` did, or adds a link to a note that it made."""
    touched = {path for change in earlier for path in change.paths}
    if any(path in touched for change in step for path in change.paths):
        return True
    made = [change.path for change in earlier if change.verb in ("created", "moved")]
    return bool(made) and any(
        LinkResolver(made).resolve(target, change.path) in made
        for change in step
        for target in _targets(change.after) - _targets(change.before)
    )


def _targets(text: str) -> set[str]:
    return {link.target for link in find_links(text)}


def _reasons(changes: Iterable[Change], rules: WriteRules) -> Iterator[str]:
    for change in changes:
        if change.verb == "deleted":
            yield f'deletes "{change.path}"'
        for path in change.paths:
            if is_inside(path, rules.steering):
                yield f'changes "{path}", which steers later runs'
        added = Counter(active_content(change.after)) - Counter(active_content(change.before))
        if added:
            kinds = ", ".join(dict.fromkeys(found.partition(":")[0] for found in added))
            yield f'adds content to "{change.path}" that Obsidian would run or load ({kinds})'


def _sentence(reasons: list[str], shown: int = 5) -> str:
    more = f"; and {len(reasons) - shown} more" if len(reasons) > shown else ""
    return "It " + "; ".join(reasons[:shown]) + more + "."
