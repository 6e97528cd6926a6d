"""What the user has said of the folders and values that were proposed for notes. It blocks."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping

from typing_extensions import TypedDict

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.ledger.values import HostKey
from vault_runner.vault.changes.items import Item, ItemChoice
from vault_runner.vault.changes.review import Place
from vault_runner.vault.paths import path_key

_MOST_KEPT = 5_000


class Verdict(TypedDict):
    note: str
    """Where it was once the decision had been carried out."""
    property: str
    """Its name, or "" for the note's folder."""
    chosen: list[str]
    """What the user put in place of a proposal, or picked where it was unsure."""
    rejected: list[str]
    """What was proposed for this note, and denied or corrected."""


_VERDICTS = HostKey[list[Verdict]]("verdicts")


def verdicts(ledger: Ledger) -> list[Verdict]:
    """One for each note and property, the oldest first."""
    return ledger.values.get(_VERDICTS) or []


def rejected(known: Iterable[Verdict], path: str, property: str) -> set[str]:
    """The folders or values that are not to be proposed for this note again."""
    key = _key(path, property)
    mine = (each for each in known if _key(each["note"], each["property"]) == key)
    return {value for each in mine for value in each["rejected"]}


def of_denied(items: Iterable[Item]) -> Iterator[Verdict]:
    """To deny an unsure choice is to refuse each of its candidates."""
    for item in items:
        for choice in item["choices"]:
            shown = [] if item["is_sure"] else [each["value"] for each in choice["candidates"]]
            yield _verdict(choice, [], shown or choice["values"])


def of_taken(
    items: Iterable[Item], corrections: Mapping[Place, list[str]], moves: Mapping[str, str]
) -> Iterator[Verdict]:
    """A sure choice that is approved as it stands tells nothing new."""
    for item in items:
        for choice in item["choices"]:
            note, name, proposed = choice["note"], choice["property"], choice["values"]
            values = corrections.get(Place(item["number"], note, name), proposed)
            if not name and values != proposed:  # as the vault spells it, and none if it stays
                values = [posixpath.dirname(moves[note])] if note in moves else []
            if values != proposed or not item["is_sure"]:
                yield _verdict(choice, values, [each for each in proposed if each not in values])


def remember(ledger: Ledger, new: Iterable[Verdict], moves: Mapping[str, str]) -> None:
    """Add verdicts, in a transaction. All of them follow their notes through `moves`."""
    old, merged = verdicts(ledger), dict[tuple[str, str], Verdict]()
    for each in (*old, *new):
        note = moves.get(each["note"], each["note"])
        key, chosen, refused = _key(note, each["property"]), each["chosen"], each["rejected"]
        if earlier := merged.pop(key, None):
            refused = [*(v for v in earlier["rejected"] if v not in (*chosen, *refused)), *refused]
            chosen = chosen or [value for value in earlier["chosen"] if value not in refused]
        merged[key] = Verdict(note=note, property=each["property"], chosen=chosen, rejected=refused)
    _store(ledger, old, [*merged.values()][-_MOST_KEPT:])


def take_back(ledger: Ledger, undone: Iterable[tuple[str, str]]) -> None:
    """Forget what was chosen for these notes and properties, since that change is undone."""
    old, keys = verdicts(ledger), {_key(*each) for each in undone}
    left: list[Verdict] = [
        {**each, "chosen": []} if _key(each["note"], each["property"]) in keys else each
        for each in old
    ]
    _store(ledger, old, [each for each in left if each["chosen"] or each["rejected"]])


def _verdict(choice: ItemChoice, chosen: list[str], refused: list[str]) -> Verdict:
    return Verdict(
        note=choice["note"], property=choice["property"], chosen=chosen, rejected=refused
    )


def _store(ledger: Ledger, old: list[Verdict], new: list[Verdict]) -> None:
    if new != old:
        ledger.values.set(_VERDICTS, new or None)


def _key(path: str, property: str) -> tuple[str, str]:
    return path_key(path), property.casefold()
