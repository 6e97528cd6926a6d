"""What one run asks of its job's memory, and what it has to add to it at its commit."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from vault_runner.agent.models.answer_text import whole_characters
from vault_runner.runs import stored_items as stored
from vault_runner.runs.ledger.items import MemoryState, Remembered
from vault_runner.runs.memory.looking import Look
from vault_runner.runs.memory.same_note import with_file
from vault_runner.runs.request import RunRequest
from vault_runner.runs.services import Services
from vault_runner.tools.items import SourceItem

_CHANGED = "#changed"
_LABEL_CHARS = 200


class Handed(NamedTuple):
    row: Remembered
    """As it will be stored, but for how it ends."""
    before: Remembered | None
    tie: str
    is_given: bool
    """False for a row of which only the version is kept, since no work was done on it."""


class End(NamedTuple):
    state: MemoryState
    error: str = ""


def tie_of(item: SourceItem) -> str:
    """What marks the edits that were made for an item. A note has one, whatever its source."""
    if item.is_note:
        return item.path
    identity = "\n".join((item.source, item.path, item.key)).encode(errors="replace")
    return f"row:{hashlib.sha256(identity).hexdigest()[:16]}"


class RunMemory:
    """Its methods block. No item changes its state here: `recording` does that, in the commit."""

    def __init__(self, services: Services, request: RunRequest) -> None:
        self._services = services
        self._job_id = request.job.id if request.job else ""
        self._may_write = bool(request.job) and request.rights.leaves_note
        self.looks: dict[str, Look] = {}
        self.handed: dict[tuple[str, str, str], Handed] = {}
        self.ends: dict[str, End] = {}
        """By tie, for the items that were worked on one by one or left over. Others are done."""
        self.news: dict[str, list[SourceItem]] = {}
        """By source, the files that are news to the job."""
        self.waited: dict[str, set[int]] = {}
        """By earlier run, the numbers of the proposal items that waited when this one looked."""
        self.is_cut_short: bool | None = None
        """Whether a `forEach` left items that it did not reach."""
        self.was_stopped = False

    def unfinished(self, source: str, items: Sequence[SourceItem]) -> list[SourceItem]:
        """Those that are new, in a new version, left over, or failed with tries left."""
        return self.look(source, items).unfinished()

    def changed(self, source: str, items: Sequence[SourceItem]) -> list[SourceItem]:
        """The same, but each is remembered in this version whether or not it is handed on."""
        look = self.look(source + _CHANGED, items)
        for item in (found := look.unfinished()):
            self._take(look, item, is_given=False)
        return found

    def hand_on(self, items: Iterable[SourceItem]) -> None:
        """Say that the run has been given these. They are remembered if it succeeds."""
        for item in items:
            for source in (item.source, item.source + _CHANGED):
                if look := self.looks.get(source):
                    self._take(look, item, is_given=True)

    def end(self, item: SourceItem, state: MemoryState, error: str = "") -> None:
        """Say what became of one item that was handed on."""
        self.ends[tie_of(item)] = End(state, error)

    def keys(self, source: str) -> set[str]:
        table = self._services.ledger.items
        others = table.all_but_plain(self._job_id, source)
        return {*table.plain_versions(self._job_id, source), *(row.key for row in others)}

    def look(self, source: str, items: Sequence[SourceItem]) -> Look:
        has_notes = bool(items and items[0].path)
        return self.look_with(partial(Look, self._services, self._job_id, source, items), has_notes)

    def look_with(self, looking: Callable[[], Look], has_notes: bool = True) -> Look:
        # The lock is for seeing a landing's writes together with what it remembers of them.
        with self._services.landing_lock if has_notes else nullcontext():
            look = looking()
            if self._may_write:
                look.save()
        self.looks[look.source] = look
        return look

    def row_for(self, look: Look, item: SourceItem) -> Remembered:
        label = (
            "" if item.is_note else whole_characters(" ".join(item.label.split())[:_LABEL_CHARS])
        )
        row = Remembered(look.source, item.path, item.key, item.version, "done", label)
        if item.path:
            row = with_file(
                row, look.scanned.get(item.path) or self._services.scanner.file(item.path)
            )
        return row

    def _take(self, look: Look, item: SourceItem, is_given: bool) -> None:
        handed = Handed(self.row_for(look, item), look.row_of(item), tie_of(item), is_given)
        self.handed[look.source, item.path, item.key] = handed
        before = handed.before
        if before and before.run_id and before.state != "done" and before.run_id not in self.waited:
            items = stored.proposed_by_run(self._services.ledger, before.run_id)
            self.waited[before.run_id] = stored.numbers(stored.having(items, "waiting"))
