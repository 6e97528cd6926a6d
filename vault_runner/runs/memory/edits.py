"""Telling when two edits are the same, so that one that was declined is not made again."""

import hashlib
import json
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from vault_runner.runs.ledger.items import Remembered
from vault_runner.vault.changes.actions import Action
from vault_runner.vault.changes.change_set import ChangeSet


class NamedEdit(NamedTuple):
    action: Action
    path: str
    """The note that it is for, in whose version it was made. Empty for a row, or a new note."""
    alone: str
    """Its name."""
    in_context: str
    """Its name together with the items that its run was given, which may be what it is for."""


def named_edits(changes: ChangeSet, given: Iterable[Remembered]) -> Iterator[NamedEdit]:
    """`given` are the run's items, each with the `about` that its edits have."""
    given = list(given)
    versions = {row.about: row.version for row in given if row.key}
    context = _digest(sorted({(row.key, row.version or row.content) for row in given}, key=str))
    existing = {change.source for change in changes}
    for action in changes.actions:
        if action.about in versions and action.about:
            name = _digest([action.about, versions[action.about], _effect(action, "")])
            yield NamedEdit(action, "", name, name)
        else:
            source = action.patches[0].source
            path = action.about or (source if source and source in existing else "")
            name = _digest(_effect(action, path))
            yield NamedEdit(action, path, name, name if action.about else _digest([name, context]))


def declined_items(edits: Iterable[NamedEdit], declined: Mapping[tuple[str, str], str]) -> set[int]:
    """The numbers of the items that hold nothing but edits that are among those `declined`."""
    is_declined: dict[int, bool] = {}
    for action, path, alone, in_context in edits:
        is_known = (path, alone) in declined or (path, in_context) in declined
        is_declined[action.item] = is_known and is_declined.get(action.item, True)
    return {number for number, is_so in is_declined.items() if is_so}


def _effect(action: Action, subject: str) -> list[object]:
    """What the action does, in terms that hold when `subject` is renamed or other lines change."""
    source, target, splice, *_ = action.patches[0]
    if source and target and source != target:
        keeps_name = posixpath.basename(source) == posixpath.basename(target)
        return [
            source != subject and source,
            f"{posixpath.dirname(target)}/" if keeps_name else target,
        ]
    old, new = ({line.strip() for line in text.splitlines()} for text in (splice.old, splice.new))
    path = source or target
    return [
        path != subject and path,
        bool(target),
        sorted(old - new - {""}),
        sorted(new - old - {""}),
    ]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]
