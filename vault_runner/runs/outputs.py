"""What each job's `output` has left in each note, as the ledger remembers it. It blocks.

Only a landing changes the record, so an output that is denied or still waits changes nothing.
"""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import VaultRunnerError
from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.values import HostKey, JobKey, ValueKey
from vault_runner.runs.services import Services
from vault_runner.vault.changes.actions import Action, walk
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.own_lines import (
    OwnLines,
    digests,
    lines_under,
    own_lines,
    write_block,
)
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.lines import plain, split_lines

Renames = Callable[[], Sequence[tuple[str, str]]]
"""Gives each path that a note has left, with its path now. It may scan the vault."""

_LINK_TARGET = re.compile(r"(?<=\[\[)([^\[\]|#\\]+)")
_MOST_SPELLINGS = 100
_KEPT = 8
"""How many of a block's versions are recognised, when sync brings an old copy of a note back."""
_EARLIER_READ = HostKey[bool]("outputs_read")
"""The outputs that version 0.2 landed, of which it kept no record, have one now."""
_HAS_WRITTEN = JobKey[bool]("has_output")


class Owner(TypedDict):
    job: str
    item: str
    """With `forEach`, what the block is about."""


class _Block(Owner, OwnLines):
    heading: str
    run: str
    number: int
    """The item of that run which wrote it."""


def known_lines(
    services: Services, owner: Owner, path: str, heading: str | None, renames: Renames
) -> dict[str, Any]:
    """The arguments `earlier` and `others` for writing the owner's block in a note."""
    ledger, root = services.ledger, services.vault.root
    read_earlier_outputs(ledger)
    blocks, items = _blocks(ledger, path), {owner["item"]}
    if (
        not _of(blocks, owner["job"], items)
        and os.path.exists(root / path)
        and ledger.values.get(_HAS_WRITTEN.of(owner["job"]))
    ):
        former = [old for old, now in renames() if now == path]
        blocks = [*(block for old in former for block in _blocks(ledger, old)), *blocks]
        items |= {old for old, now in renames() if now == owner["item"]}
    own = _of(blocks, owner["job"], items)
    # With none under this heading, the job's `heading` may have been changed with the note's.
    # Its last block then counts as an older one, which has to be whole.
    versions: list[OwnLines] = [block for block in own if block["heading"] == _key(heading)]
    if own and not versions:
        versions = [own[-1], {"lines": [], "shared": {}}]
    now = _relinked(services, path, versions[-1]["lines"], renames) if versions else {}
    return {
        "earlier": [
            {
                "lines": [now.get(line, line) for line in each["lines"]],
                "shared": {now.get(line, line): count for line, count in each["shared"].items()},
            }
            for each in versions[::-1]
        ],
        "others": _lines_of_others(blocks, own, heading),
    }


def _relinked(
    services: Services, path: str, lines: Sequence[str], renames: Renames
) -> dict[str, str]:
    """The digests now of those `lines` in which only links were repaired, after notes moved."""
    try:
        text = services.vault.read_text(path)
    except VaultRunnerError:  # it is new, or writing it will say what is wrong
        return {}
    linking = {digests(line)[0]: line for line in split_lines(plain(text)) if "[[" in line}
    unknown = linking.keys() - set(lines)
    if not (unknown and (gone := set(lines) - set(digests(plain(text))))):
        return {}
    former: dict[str, list[str]] = defaultdict(list)
    for pair in renames():
        old, new = (each.removesuffix(".md") for each in pair)
        for name in {new, posixpath.basename(new)}:
            former[name] += [old, posixpath.basename(old)]
    found: dict[str, str] = {}
    for digest in unknown:
        parts = _LINK_TARGET.split(linking[digest])
        ways = (
            [part, *former.get(part, ())] if at % 2 else [part] for at, part in enumerate(parts)
        )
        was = (digests("".join(way))[0] for way in islice(product(*ways), _MOST_SPELLINGS))
        found |= dict.fromkeys(gone.intersection(was), digest)
    return found


def with_known_lines(services: Services, changes: ChangeSet, renames: Renames) -> ChangeSet:
    """`changes` for landing now: while they waited, other outputs may have landed."""

    def refreshed(action: Action) -> Action:
        if action.kind != "put_block" or not (owner := action.arguments["owner"]):
            return action
        known = known_lines(services, owner, action.paths[0], action.arguments["heading"], renames)
        return replace(action, arguments={**action.arguments, **known})

    return replace(changes, actions=tuple(map(refreshed, changes.actions)))


def remember_outputs(ledger: Ledger, run_id: str, job_id: str, actions: Sequence[Action]) -> None:
    """Record the blocks among actions that have landed. Call it in a transaction."""
    if not any(action.kind in ("put_block", "put_section") for action in actions):
        return
    notes: dict[str, list[_Block]] = {}
    for action, (change, *_) in walk(actions):
        given, after = dict(action.arguments), plain(change.after)
        if action.kind == "put_block" and (owner := given.pop("owner")):
            before = plain(change.before if change.source else action.if_missing or "")
            lines = write_block(before, **given).lines
        elif action.kind == "put_section":  # version 0.2 wrote the whole section
            owner, lines = (
                Owner(job=job_id, item=action.about),
                lines_under(after, given["heading"]),
            )
        else:
            continue
        blocks, heading = notes.get(change.path) or _blocks(ledger, change.path), given["heading"]
        own = _of(blocks, owner["job"], {owner["item"]})
        record = own_lines(after, heading, lines, _lines_of_others(blocks, own, heading))
        dropped = [block for block in own if block["heading"] == _key(heading)][: 1 - _KEPT]
        new: _Block = {
            "job": owner["job"],
            "item": owner["item"],
            **record,
            "heading": _key(heading),
            "run": run_id,
            "number": action.item,
        }
        notes[change.path] = [*(block for block in blocks if block not in dropped), new]
    for path, blocks in notes.items():
        ledger.values.set(_key_of(path), blocks)
        ledger.values.set(_HAS_WRITTEN.of(job_id), True)


def forget_outputs(
    ledger: Ledger, run_id: str, numbers: Collection[int], paths: Iterable[str]
) -> None:
    """These items of a run are undone, so the blocks before them are the latest again."""
    for path in paths:
        blocks = _blocks(ledger, path)
        kept = [b for b in blocks if b["run"] != run_id or b["number"] not in numbers]
        if kept != blocks:
            ledger.values.set(_key_of(path), kept or None)


def read_earlier_outputs(ledger: Ledger) -> None:
    """Once: learn from the change sets that version 0.2 landed which lines its jobs wrote."""
    if ledger.values.get(_EARLIER_READ):
        return
    with ledger.transaction():
        if not ledger.values.set_if_new(_EARLIER_READ, True):
            return
        for landing in (each for each in ledger.landings.finished() if each.state == "landed"):
            stored = ledger.landings.changes(landing.seq)
            if '"put_section"' in stored and (job_id := ledger.runs.get(landing.run_id).job_id):
                remember_outputs(ledger, landing.run_id, job_id, ChangeSet.loads(stored).actions)


def _key_of(path: str) -> ValueKey[list[_Block]]:
    return ValueKey("outputs", path_key(path))


def _blocks(ledger: Ledger, path: str) -> list[_Block]:
    """The oldest first."""
    return ledger.values.get(_key_of(path)) or []


def _of(blocks: list[_Block], job_id: str, items: Collection[str]) -> list[_Block]:
    return [block for block in blocks if block["job"] == job_id and block["item"] in items]


def _lines_of_others(blocks: list[_Block], own: list[_Block], heading: str | None) -> list[str]:
    latest = {
        (block["job"], block["item"]): block["lines"]
        for block in blocks
        if block["heading"] == _key(heading) and block not in own
    }
    return [line for lines in latest.values() for line in lines]


def _key(heading: str | None) -> str:
    return path_key(" ".join((heading or "").lstrip("# ").split()))
