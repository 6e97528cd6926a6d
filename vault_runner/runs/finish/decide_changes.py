"""Approving, denying and undoing the items of a change set, all or some. It blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from vault_runner.errors import Refused
from vault_runner.runs import stored_items as stored
from vault_runner.runs.finish.land_changes import finish_interrupted, land, recheck
from vault_runner.runs.finish.undo import actions_back, remember_undo
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.services import Services
from vault_runner.runs.verdicts import of_denied, of_taken, remember, take_back
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.checks import why_not_written
from vault_runner.vault.changes.items import Correction, Item, Selection, in_words, list_items
from vault_runner.vault.changes.overlay import Disk, Overlay
from vault_runner.vault.changes.replay import Clash
from vault_runner.vault.changes.review import (
    Place,
    corrected,
    followed,
    placed,
    selected,
    sorted_out,
)


class Approved(NamedTuple):
    applied: ChangeSet
    taken: list[Item]
    denied: list[Item]
    unsure: list[Item]
    """Those that were not picked, and go on waiting."""
    clash: Clash | None
    """What keeps some of the chosen items waiting."""


class Undone(NamedTuple):
    items: list[Item]
    is_whole: bool
    """Whether this one undo took back all that the run had landed."""
    withdrawn: list[Approval]
    changed: list[str]
    """The notes that it wrote. One from which the run's edit had gone already is not among them."""


def approve_items(
    services: Services,
    id: str,
    only: Selection | None,
    but: Selection | None,
    corrections: Sequence[Correction] = (),
) -> Approved:
    """Land the selected items, as corrected, and deny the other sure ones.

    If every selected one clashes, raise Clash.
    """
    ledger = services.ledger
    with _writing(services):
        ledger.approvals.get_waiting(id)
        changes = ChangeSet.loads(ledger.approvals.changes(id))
        finish_interrupted(services, changes.paths)
        approval = ledger.approvals.get_waiting(id)
        items = stored.proposed_items(ledger, approval)
        waiting = stored.having(items, "waiting")
        values = placed(waiting, corrections)
        wanted, refused = sorted_out(waiting, only, but, {place.item for place in values})
        if values:
            notes = Overlay(Disk(services.vault, services.index.link_lookup()))
            changes = ChangeSet.of(corrected(notes, changes.actions, values))
            refused |= wanted.difference(changes.items)  # nothing is left of these
            wanted -= refused
        moves = stored.moves_made(ledger, approval.run_id, wanted)
        checked, clashes = _rechecked(services, changes, moves, wanted)
        items = _with_clashes(items, wanted, clashes)
        if wanted and clashes.keys() == wanted:
            stored.save_proposed(ledger, approval, items)
            raise Clash.joining(clashes.values())
        taken = [item for item in waiting if item["number"] in wanted - clashes.keys()]
        denied = [item for item in waiting if item["number"] in refused]
        said = [*of_taken(taken, values, checked.moves()), *of_denied(denied)]
        items = _as_corrected(items, checked, values)
        taken = [item for item in items if item["number"] in wanted - clashes.keys()]

        def decide() -> None:
            decided = stored.marked(items, stored.numbers(taken), "approved")
            stored.save_proposed(ledger, approval, stored.marked(decided, refused, "denied"))
            remember(ledger, said, moves | checked.moves())
            if taken:
                is_all = len(taken) == len(items) and not values
                words = approval.summary if is_all else in_words(taken)
                ledger.events.step(approval.run_id, "approved", f"Approved: {words}")
            if denied:
                ledger.events.step(approval.run_id, "denied", f"Denied: {in_words(denied)}")

        applied = land(services, approval.run_id, "landing", checked, decide)
    unsure = [item for item in waiting if item["number"] not in wanted | refused]
    clash = Clash.joining(clashes.values()) if clashes else None
    return Approved(applied, taken, denied, unsure, clash)


def deny_items(services: Services, id: str) -> list[Item]:
    """Deny whatever still waits of an approval, and return that."""
    ledger = services.ledger
    with services.landing_lock, ledger.transaction(durable=True):
        approval = ledger.approvals.get_waiting(id)
        items = stored.proposed_items(ledger, approval)
        denied = stored.having(items, "waiting")
        ledger.approvals.decide(id, "denied")
        stored.save_proposed(
            ledger, approval, stored.marked(items, stored.numbers(denied), "denied")
        )
        words = approval.summary if len(denied) == len(items) else in_words(denied)
        ledger.events.step(approval.run_id, "denied", f"Denied: {words}")
        remember(ledger, of_denied(denied), stored.moves_made(ledger, approval.run_id))
    return denied


def undo_items(
    services: Services, run_id: str, only: Selection | None, but: Selection | None
) -> Undone:
    """Take back the chosen items: all of them, or raise Clash.

    What the run still has waiting is withdrawn; with `only`, just what belongs to those items.
    """
    ledger = services.ledger
    with _writing(services):
        finish_interrupted(services)
        if not all(each.is_finished for each in ledger.landings.of_run(run_id)):
            raise Refused(f"The changes of run {run_id} are still being written. Try again later.")
        items = {each: stored.landed_items(ledger, each) for each in ledger.landings.of_run(run_id)}
        every = [item for each in items.values() for item in each]
        if not (landed := stored.having(every, "landed")):
            why = "no changes of its have landed, or they are older than `retentionDays`"
            why = "it was undone already" if every else why
            raise Refused(f"There is nothing to undo in run {run_id}: {why}.")
        taken = selected(landed, only, but)
        wanted = stored.numbers(taken)
        back = actions_back(services, run_id, items, wanted)
        finish_interrupted(services, back.paths)
        moves = stored.moves_made(ledger, run_id, wanted)
        checked, clashes = _rechecked(services, back, moves, wanted)
        if clashes:
            for landing, own in items.items():
                stored.save_landed(ledger, landing, _with_clashes(own, wanted, clashes))
            raise Clash.joining(clashes.values(), _the_rest(run_id, landed, wanted, clashes))
        withdrawn: list[Approval] = []

        def mark_undone() -> None:
            remember_undo(ledger, run_id, items, wanted)
            for landing, own in items.items():
                stored.save_landed(ledger, landing, stored.marked(own, wanted, "undone"))
            remember(ledger, (), checked.moves())
            notes = ((each["note"], each["property"]) for item in taken for each in item["choices"])
            now = moves | checked.moves()
            take_back(ledger, ((now.get(note, note), name) for note, name in notes))
            ledger.events.step(run_id, "undone", f"Undone: {checked.summary()}")
            withdrawn.extend(stored.withdraw(ledger, run_id, None if only is None else wanted))

        applied = land(services, run_id, "undoing", checked, mark_undone)
    return Undone(taken, len(taken) == len(every), withdrawn, applied.paths)


def _rechecked(
    services: Services, changes: ChangeSet, moves: Mapping[str, str], items: set[int]
) -> tuple[ChangeSet, dict[int, Clash]]:
    """One item may edit a note that another, decided apart from it, has moved."""
    if moves.keys() & set(changes.paths):
        changes = ChangeSet.of(followed(changes.only(items).actions, moves))
    return recheck(services, changes, items)


def _as_corrected(items: list[Item], landing: ChangeSet, places: Iterable[Place]) -> list[Item]:
    """The items, of which the corrected ones say what lands."""
    actions = landing.only({place.item for place in places}).actions
    new = {item["number"]: item for item in list_items(actions, "waiting")}
    return [
        {**other, "corrected_from": item["words"]}
        if (other := new.get(item["number"])) and other["choices"] != item["choices"]
        else item
        for item in items
    ]


@contextmanager
def _writing(services: Services) -> Iterator[None]:
    try:
        with services.landing_lock:
            yield
    except OSError as error:
        raise Refused(
            f"The changes could not be made. {why_not_written(services.vault, error)}"
        ) from error


def _with_clashes(items: list[Item], tried: set[int], clashes: Mapping[int, Clash]) -> list[Item]:
    lines = dict.fromkeys(tried, "") | {number: clash.lines for number, clash in clashes.items()}
    return [{**item, "clash": lines.get(item["number"], item["clash"])} for item in items]


def _the_rest(
    run_id: str, landed: Sequence[Item], wanted: set[int], clashes: Mapping[int, Clash]
) -> str:
    if not (rest := wanted - clashes.keys()):
        return ""
    left = stored.numbers(landed) - rest
    flag, named = ("--except", left) if len(left) <= len(rest) else ("--only", rest)
    options = " ".join(f"{flag} {number}" for number in sorted(named))
    return f"To undo the rest: `vault-runner undo {run_id} {options}`."
