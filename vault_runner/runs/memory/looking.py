"""Comparing what a source holds now with what a job remembers of it. It blocks."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from vault_runner.runs.ledger.items import Remembered
from vault_runner.runs.memory.same_note import followed
from vault_runner.runs.services import Services
from vault_runner.tools.items import SourceItem
from vault_runner.vault.globs import Scan, Scanned

_NO_FILES: Mapping[str, Scanned] = MappingProxyType({})


class Look:
    """One source of one job, with renames followed. Nothing is written before `save`."""

    def __init__(
        self,
        services: Services,
        job_id: str,
        source: str,
        items: Sequence[SourceItem],
        scanned: Mapping[str, Scanned] = _NO_FILES,
        unread: Iterable[str] = (),
    ) -> None:
        """The files that are `unread` are in the source, though nothing is known of them."""
        self.source, self.items, self.scanned = source, items, scanned
        self._services, self._job_id = services, job_id
        table = services.ledger.items
        self._plain = table.plain_versions(job_id, source)
        self._stored = {row.place: row for row in table.all_but_plain(job_id, source)}
        self._unsettled = [
            item for item in items if item.path or self._plain.get(item.key) != item.version
        ]
        self._gone = self._plain.keys() - {item.key for item in items if not item.path}
        listed = {(item.path, item.key): item.version for item in self._unsettled}
        paths = dict.fromkeys(path for path, _ in listed if path)
        in_notes = [row for row in self._stored.values() if row.path]
        others = [row for row in self._stored.values() if not row.path]
        now, unread = services.clock().timestamp(), set(unread)
        self.rows: dict[tuple[str, str], Remembered] = {}
        for row in (*others, *followed(services, in_notes, paths, scanned)):
            if row.place in listed and (row.gone_at or row.version is None):
                version = listed[row.place] if row.version is None else row.version
                row = row._replace(version=version, gone_at=None)
            elif not (row.place in listed or row.gone_at or row.path in unread):
                row = row._replace(gone_at=now)
            self.rows[row.place] = row

    def row_of(self, item: SourceItem) -> Remembered | None:
        if not item.path and (version := self._plain.get(item.key)) is not None:
            return Remembered(self.source, "", item.key, version, "done")
        return self.rows.get((item.path, item.key))

    def unfinished(self) -> list[SourceItem]:
        return [
            item
            for item in self._unsettled
            if not (row := self.row_of(item)) or row.version != item.version or row.is_owed
        ]

    @property
    def has_something_to_save(self) -> bool:
        return bool(self._gone) or self.rows != self._stored

    def save(self) -> None:
        """Write down where the items now are. It finishes none of them."""
        if not self.has_something_to_save:
            return
        ledger, stored = self._services.ledger, self._stored
        with ledger.transaction():
            ledger.items.remove(self._job_id, (stored[at] for at in stored.keys() - self.rows))
            changed = (row for at, row in self.rows.items() if stored.get(at) != row)
            ledger.items.save(self._job_id, changed)
            ledger.items.mark_gone(self._job_id, self.source, self._gone, self._services.clock())
        self._stored, self._gone = dict(self.rows), set()


def look_at_files(services: Services, job_id: str, source: str, scan: Scan) -> Look:
    """The version of each file is its content."""
    items = [
        SourceItem(source, version=scan.found[path].digest, path=path)
        for path in sorted(scan.found)
    ]
    return Look(services, job_id, source, items, scan.found, scan.unread)
