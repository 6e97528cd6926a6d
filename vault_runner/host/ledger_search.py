"""Choosing the state folder of a vault that is not where, or what, any record says. It blocks."""

import json
import sqlite3
from contextlib import closing, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.host.whereabouts import Whereabouts, find_near, folder_name, stamp_of
from vault_runner.runs.locks import is_held
from vault_runner.runs.triggers.noted_runs import noted_run, noted_runs
from vault_runner.settings.settings import read_settings
from vault_runner.settings.store import parse_json_object, settings_file
from vault_runner.vault.vault import Vault

_LATEST_RUNS = 50


class Traces(NamedTuple):
    """What a ledger would have left in its vault."""

    notes: dict[str, str]
    """The paths of its latest run notes, by run id."""
    drafts: list[str]
    """The folders of its landings that are under way."""
    jobs: set[str]


class LedgerSearch:
    def __init__(self, vault: Vault, here: Whereabouts, vaults: Path) -> None:
        self._vault, self._here, self._vaults = vault, here, vaults
        folders = sorted(filter(Path.is_dir, vaults.iterdir()))
        self._records = {folder: Whereabouts.read(folder) for folder in folders}
        self._likeness: dict[Path, int] = {}

    def choose(self) -> tuple[Path, Whereabouts]:
        """The vault's state folder, and the record to keep in it."""
        here, own_name = self._here, folder_name(self._vault.root)
        for folder, record in self._records.items():
            if record and self._is_same_folder(folder, record):
                return folder, self._moved_from(record)
        for folder, record in self._records.items():
            if record is None and folder.name == own_name:
                return folder, here  # version 0.1 kept no record
            if record and record.path == here.path and not self._is_stranger(folder):
                return folder, here.after(record)  # restored in place, or its drive remounted
        for folder, record in self._records.items():
            if record and record.taken_from in (here.stamp, own_name) and record.is_occupied:
                remark = f"The vault has its ledger back from its copy at {record.path}."
                return folder, here.after(record)._replace(taken_from="", remark=remark)
        return self._by_contents()

    def _by_contents(self) -> tuple[Path, Whereabouts]:
        """Take the ledger that knows this vault best, unless its own vault may still exist."""
        here, root = self._here, self._vault.root
        names = (self._vaults / folder_name(root, number) for number in count())
        new = next(folder for folder in names if not folder.exists())
        best = max(self._records, key=self._rank, default=None)
        if best is None or not self._likeness_to(best):
            return new, here
        record = self._records[best]
        if original := self._original(best):
            remark = (
                f"This vault is taken for a copy of {original}, so it has a ledger of its own. "
                f"To have it take over that one's, remove the original and then delete {new}."
            )
            return new, here._replace(remark=remark)
        if record:
            return best, self._moved_from(record)._replace(taken_from=record.stamp)
        remark = "The vault has moved, and its ledger has followed it."
        return best, here._replace(taken_from=best.name, remark=remark)

    def _rank(self, folder: Path) -> tuple[int, bool]:
        likeness = self._likeness_to(folder)
        return likeness, bool(likeness) and not self._original(folder)

    def _moved_from(self, record: Whereabouts) -> Whereabouts:
        now = self._here.after(record)
        remark = f"The vault has moved from {record.path}, and its ledger has followed it."
        return now if now.path == record.path else now._replace(remark=remark)

    def _is_same_folder(self, folder: Path, record: Whereabouts) -> bool:
        here = self._here
        if record.stamp == here.stamp:
            # A snapshot of a whole drive has the same stamps as the drive.
            return not (record.drive != here.drive and self._is_another_vault(record))
        return (
            record.inode == here.inode
            and not self._is_another_vault(record)
            and (record.path == here.path or self._likeness_to(folder) > 0)
        )

    def _is_another_vault(self, record: Whereabouts) -> bool:
        return record.is_occupied and not self._vault.root.samefile(record.path)

    def _is_stranger(self, folder: Path) -> bool:
        """Whether this is some other vault, put at the path where the ledger's own used to be."""
        record, traces = self._records[folder], _traces(folder)
        if record and record.find_nearby() and not self._likeness_to(folder):
            return True
        return bool(traces.notes) and not (self._likeness_to(folder) or traces.jobs & self._jobs)

    def _original(self, folder: Path) -> str | None:
        """Words for the ledger's own vault, unless that is gone."""
        if record := self._records[folder]:
            if self._is_another_vault(record):
                return f"the one at {record.path}"
            if record.is_unplugged:
                return f"the one at {record.path}, whose drive is not connected"
            found = record.find_nearby()
        elif (folder / "locks").is_dir() and is_held(folder / "locks" / "serve"):
            return "one that is being served"
        else:  # version 0.1 kept only a digest of the path, in the folder's name
            config_dir = self._vault.config_dir
            found = find_near(
                self._vault.root,
                lambda at: folder_name(at) == folder.name and bool(stamp_of(at, config_dir)),
            )
        return f"the one at {found}" if found else None

    def _likeness_to(self, folder: Path) -> int:
        """How many of the ledger's traces are in this vault."""
        if folder not in self._likeness:
            self._likeness[folder] = self._count_traces(_traces(folder), self._records[folder])
        return self._likeness[folder]

    def _count_traces(self, traces: Traces, record: Whereabouts | None) -> int:
        found = sum((self._vault.root / drafts).is_dir() for drafts in traces.drafts)
        if not traces.notes:
            is_same = record and record.settings and record.settings == self._here.settings
            return found + bool(is_same)
        for run_id, path in traces.notes.items():
            found += bool((noted := noted_run(self._vault, path)) and noted.id == run_id)
        if found or not traces.jobs & self._jobs:
            return found
        return len(traces.notes.keys() & self._noted_ids)  # the notes may have been filed elsewhere

    @cached_property
    def _noted_ids(self) -> set[str]:
        paths = (entry.path for entry in self._vault.walk())
        return {noted.id for noted in noted_runs(self._vault, paths)}

    @cached_property
    def _jobs(self) -> set[str]:
        file = settings_file(self._vault.root / self._vault.config_dir)
        with suppress(OSError, VaultRunnerError):
            return set(read_settings(parse_json_object(file.read_bytes(), str(file))).entries)
        return set()


def _traces(folder: Path) -> Traces:
    """Another vault's ledger is only read, and never migrated."""
    address = f"{(folder / 'ledger.sqlite').as_uri()}?mode=ro"
    with (
        suppress(sqlite3.Error, ValueError, KeyError),
        closing(sqlite3.connect(address, uri=True)) as ledger,
    ):
        notes = "SELECT id, note FROM runs WHERE note IS NOT NULL ORDER BY seq DESC LIMIT ?"
        plans = ledger.execute("SELECT plan FROM landings WHERE plan IS NOT NULL").fetchall()
        return Traces(
            dict(ledger.execute(notes, [_LATEST_RUNS])),
            [json.loads(plan)["drafts"] for (plan,) in plans],
            {id for (id,) in ledger.execute("SELECT id FROM jobs")},
        )
    return Traces({}, [], set())
