"""Text that a run moved is watched in its new place.

If all of it vanishes, as when sync replaces the note, a proposal puts it back.
"""

import asyncio
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from typing_extensions import TypedDict

from vault_runner.errors import NotFound, StorageFault, VaultRunnerError
from vault_runner.runs import stored_items as stored
from vault_runner.runs.finish import run_note
from vault_runner.runs.finish.run_note_text import approval_section, notice
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.runs.ledger.values import HostKey
from vault_runner.runs.services import Event, Services
from vault_runner.scheduling.describe import counted
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.grouping import arrivals, found_in
from vault_runner.vault.changes.staging import Staging, WriteRules
from vault_runner.vault.index import View
from vault_runner.vault.paths import is_conflict_copy, is_note
from vault_runner.vault.syntax.lines import plain
from vault_runner.vault.syntax.properties import is_run_note

WATCHED_DAYS = 30
_SEARCHED_WORDS = 12


class _Moved(TypedDict):
    run: str
    source: str
    first: str
    """Where the run put the lines."""
    target: str
    """Where they are now, or are to be put back."""
    heading: str
    lines: list[str]
    """As they last stood in `target`."""
    until: float
    seen: list[int]
    """The size and times of `target` when it was last read."""
    proposal: str
    """The approval that would put the lines back."""


_MOVED = HostKey[list[_Moved]]("moved_text")


def watch_moved_text(services: Services, run_id: str, applied: ChangeSet, is_new: bool) -> None:
    """Take account of changes that have landed. `is_new` is false for an undo. It blocks."""
    values, changes = services.ledger.values, {change.source: change for change in applied}
    watched = values.get(_MOVED) or []
    for moved in watched:
        if change := changes.get(moved["target"]):  # what a run takes out is not lost
            had, has = (found_in(plain(t), moved["lines"]) for t in (change.before, change.after))
            kept = (line for line in moved["lines"] if line in has or line not in had)
            moved.update({"lines": [*kept], "target": change.path, "seen": []})
    until = services.clock().timestamp() + WATCHED_DAYS * 86_400
    watched += [
        _Moved(
            run=run_id,
            source=source,
            first=target,
            target=target,
            heading=heading,
            lines=lines,
            until=until,
            seen=[],
            proposal="",
        )
        for source, target, heading, lines in (arrivals(applied.actions) if is_new else ())
    ]
    values.set_if_new(_MOVED, [each for each in watched if "".join(each["lines"]).strip()] or None)


def overwritten_notes(services: Services, run_id: str) -> set[str]:
    """The notes that hold nothing of what the run moved there. It blocks."""
    own = [moved for moved in services.ledger.values.get(_MOVED) or () if moved["run"] == run_id]
    holding = {m["first"] for m in own if found_in(_text(services, m["first"]), m["lines"])}
    return {m["first"] for m in own if m["first"] == m["target"] or m["proposal"]} - holding


async def offer_lost_text(services: Services) -> None:
    """Propose to put back what has vanished. With no note changed, it only looks at file times."""
    if not services.ledger.values.get(_MOVED):
        return
    try:
        proposed = await asyncio.to_thread(_check, services)
    except (OSError, StorageFault):  # the next due-check tries again
        return
    for approval in proposed:
        job = services.settings.jobs.get(approval.job_id or "")
        message = f"Waiting for approval {approval.id}: {approval.summary}"
        services.extensions.emit(Event("alert", job, alerts=(message,)))


def _check(services: Services) -> list[Approval]:
    ledger = services.ledger
    if all(_is_as_seen(services, moved) for moved in ledger.values.get(_MOVED) or ()):
        return []
    proposed = []
    with services.landing_lock:
        services.vault.check_present()
        if ledger.landings.under_way():
            return []
        watched, done = ledger.values.get(_MOVED) or [], list[_Moved]()
        while watched:
            moved = watched.pop(0)
            try:
                now = [moved] if _is_as_seen(services, moved) else [*_looked_at(services, moved)]
                for each in now:
                    if not each["seen"]:
                        proposed.append(_propose(services, each, [*done, *now, *watched]))
            except StorageFault:
                raise
            except VaultRunnerError:  # the note cannot be read or written now, so try again
                now = [moved]
            done += now
        ledger.values.set(_MOVED, done or None)
    return proposed


def _is_as_seen(services: Services, moved: _Moved) -> bool:
    if moved["proposal"]:
        is_open = _state(services, moved["proposal"]) == "waiting"
    else:
        is_open = services.clock().timestamp() < moved["until"]
    return is_open and moved["seen"] == _stamp(services, moved["target"])


def _looked_at(services: Services, moved: _Moved) -> Iterator[_Moved]:
    """What is to be watched from now on. One that has not been `seen` is lost."""
    state = _state(services, moved["proposal"]) if moved["proposal"] else ""
    is_over = services.clock().timestamp() >= moved["until"]
    if state == "denied" or (is_over and state != "waiting"):
        return
    seen, lines = _stamp(services, moved["target"]), moved["lines"]
    if found := found_in(_text(services, moved["target"]), lines):
        if state == "waiting":
            _withdraw(services, moved["proposal"])
        lines = [found[line] if line.strip() else line for line in lines if _stays(line, found)]
        yield {**moved, "lines": lines, "seen": seen, "proposal": ""}
    elif state == "waiting":
        yield {**moved, "seen": seen}
    else:
        by_note: dict[str, list[str]] = {}
        for line in lines:
            by_note.setdefault(_elsewhere(services, line, seen == [-1]), []).append(line)
        lost = by_note.pop("", [])
        for path, there in by_note.items():  # the user has moved them, or renamed the note
            stamp = _stamp(services, path)
            yield {**moved, "target": path, "lines": there, "seen": stamp, "proposal": ""}
        if found_in("\n".join(lost), lost):
            yield {**moved, "lines": lost, "seen": [], "proposal": ""}


def _stays(line: str, found: dict[str, str]) -> bool:
    return line in found or not line.strip()


def _elsewhere(services: Services, line: str, may_differ: bool) -> str:
    """A note of the user's that holds the line, or ""."""
    words = re.findall(r"\w+", re.sub(r"\[.\]", "", line, count=1))[:_SEARCHED_WORDS]
    query = " ".join(word[:50] for word in words)
    for hit in services.index.search(query, 200, view=View((), True)):
        if is_note(hit.path) and not is_conflict_copy(hit.path):
            text = _text(services, hit.path)
            there = found_in(text, [line]).get(line, "")
            if there and (may_differ or there.strip() == line.strip()) and not is_run_note(text):
                return hit.path
    return ""


def _propose(services: Services, moved: _Moved, watched: Sequence[_Moved]) -> Approval:
    """Add the proposal to the run that moved the text, and to that run's note."""
    ledger, run = services.ledger, services.ledger.runs.get(moved["run"])
    was = moved["target"]
    path = moved["source"] if _stamp(services, was) == [-1] else was
    count = sum(bool(line.strip()) for line in moved["lines"])
    staging = Staging(services.vault, WriteRules(), services.index.link_lookup())
    with suppress(NotFound):  # text from a private note is labelled so in its new place
        staging.read_text(moved["source"])
    with staging.together(f"Put {counted(count, 'moved line')} back in {path}"):
        content = {"content": "\n".join(moved["lines"]).strip("\n"), "heading": moved["heading"]}
        staging.apply("add_tasks", path, content, if_missing="")
    earlier = ledger.approvals.of_run(run.id)
    items = [item for each in earlier for item in stored.proposed_items(ledger, each)]
    number = max(stored.numbers([*items, *stored.items_of_run(ledger, run.id)]), default=0) + 1
    changes = ChangeSet.of(replace(action, item=number) for action in staging.changes().actions)
    reason = (
        f'What this run moved from "{moved["source"]}" is no longer in "{was}", or in any other '
        "note. Sync may have replaced the note. Deny this if you took the text out yourself."
    )
    with ledger.transaction(durable=True):
        ledger.approvals.add(run.request, stored.proposal_of(changes, reason), services.clock())
        approval = ledger.approvals.of_run(run.id)[-1]
        moved.update({"target": path, "seen": _stamp(services, path), "proposal": approval.id})
        ledger.values.set(_MOVED, [*watched])
    section = approval_section(approval, stored.proposed_items(ledger, approval))
    run_note.append_line(services, run, section)
    return approval


def _withdraw(services: Services, id: str) -> None:
    ledger, approval = services.ledger, services.ledger.approvals.get(id)
    stored.withdraw(
        ledger, approval.run_id, stored.numbers(stored.proposed_items(ledger, approval))
    )
    run_note.replace_checkboxes(services, id, notice("info", "Withdrawn", "The text is back."))


def _state(services: Services, id: str) -> str:
    with suppress(NotFound):
        return services.ledger.approvals.get(id).state
    return "denied"


def _text(services: Services, path: str) -> str:
    with suppress(NotFound):
        return services.vault.read_text(path)
    return ""


def _stamp(services: Services, path: str) -> list[int]:
    """It is [-1] for a note that is not there."""
    with suppress(OSError):
        found = os.stat(services.vault.root / path)
        return [found.st_size, found.st_mtime_ns, found.st_ctime_ns]
    return [-1]
