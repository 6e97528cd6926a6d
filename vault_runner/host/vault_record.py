"""Which state folder is a vault's. Each has a record, `vault.json`, of the vault that it is for.

A vault has the ledger whose record has its stamp, which a rename keeps and a copy lacks. Failing
that, it takes a ledger that fits it and whose own vault is gone. Otherwise it gets a new one.
"""

import hashlib
import json
import os
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vault_runner.errors import VaultRunnerError
from vault_runner.files import replace_file
from vault_runner.settings.jobs import slug
from vault_runner.settings.store import settings_file
from vault_runner.vault.vault import Vault

_FILE = "vault.json"
_LATEST_NOTES = "SELECT id, note FROM runs WHERE note IS NOT NULL ORDER BY seq DESC LIMIT 50"


class VaultRecord(NamedTuple):
    path: str
    config_dir: str
    inode: int
    """Of the vault's folder. A rename keeps it, but a new folder may be given a deleted one's."""
    stamp: str
    """See `_stamp_of`."""
    settings: str
    """A digest of data.json and its time, which a move to another drive keeps."""
    drive: str
    """Where the vault's drive is mounted."""
    taken_from: str = ""
    """The stamp of the folder that had this ledger before, or the name of a 0.1 state folder.

    If that folder turns up again, the vault was copied and not moved.
    """
    remark: str = ""
    """How this vault came by its ledger, for `doctor`."""

    @classmethod
    def of(cls, root: Path, config_dir: str) -> "VaultRecord":
        drive = next(each for each in (root, *root.parents) if os.path.ismount(each))
        settings = ""
        with suppress(OSError):
            file = settings_file(root / config_dir)
            # FAT keeps times to two seconds.
            settings = f"{_digest(file.read_bytes())}:{int(file.stat().st_mtime) // 2}"
        stamp = _stamp_of(root, config_dir)
        return cls(str(root), config_dir, root.stat().st_ino, stamp, settings, str(drive))

    @classmethod
    def read(cls, state_folder: Path) -> "VaultRecord | None":
        with suppress(OSError, ValueError, TypeError, AttributeError):
            saved = json.loads((state_folder / _FILE).read_bytes())
            return cls(**{key: value for key, value in saved.items() if key in cls._fields})
        return None

    def write(self, state_folder: Path) -> None:
        replace_file(state_folder / _FILE, json.dumps(self._asdict(), indent=2).encode())

    @property
    def has_vault(self) -> bool:
        """Whether a vault is at the path now."""
        return os.path.isdir(Path(self.path, self.config_dir))


def state_folder_of(vault: Vault, vaults: Path) -> tuple[Path, VaultRecord]:
    """The vault's folder among `vaults`, which may be new, and the record to keep in it. Blocks."""
    here, name = VaultRecord.of(vault.root, vault.config_dir), _folder_name(vault.root)
    records = {each: was for each in sorted(vaults.iterdir()) if (was := VaultRecord.read(each))}
    for folder, was in records.items():
        # A snapshot of a whole drive has the same stamps as the drive.
        if was.stamp == here.stamp and (was.drive == here.drive or not _original(was, vault)):
            return folder, _following(was, here)
    for folder, was in records.items():
        if was.taken_from in (here.stamp, name) and was.path != here.path and was.has_vault:
            remark = f"The vault has its ledger back from its copy at {was.path}."
            return folder, here._replace(remark=remark)
    if (vaults / name).is_dir() and vaults / name not in records:
        return vaults / name, here  # version 0.1 kept no record
    fits = {folder: _fit(folder, was, vault, here) for folder, was in records.items()}
    best_first = sorted((each for each in fits if any(fits[each])), key=fits.__getitem__)[::-1]
    originals = {each: _original(records[each], vault) for each in best_first}
    if free := next((each for each in best_first if not originals[each]), None):
        was = records[free]
        taken_from = was.taken_from if was.inode == here.inode else was.stamp
        return free, _following(was, here)._replace(taken_from=taken_from)
    names = (vaults / _folder_name(vault.root, number) for number in count())
    new = next(folder for folder in names if not folder.exists())
    if original := next(iter(originals.values()), None):
        remark = (
            f"This vault is taken for a copy of the one at {original}, so it has a ledger of its "
            f"own. To have it take over that one's, remove the original and then delete {new}."
        )
        return new, here._replace(remark=remark)
    return new, here


def _following(was: VaultRecord, here: VaultRecord) -> VaultRecord:
    moved = f"The vault has moved from {was.path}, and its ledger has followed it."
    remark = was.remark if was.path == here.path else moved
    return here._replace(taken_from=was.taken_from, remark=remark)


def _fit(folder: Path, was: VaultRecord, vault: Vault, here: VaultRecord) -> tuple[int, ...]:
    """The signs that a ledger is this vault's, the strongest first."""
    at_its_path = was.path == here.path
    return (
        at_its_path and was.inode == here.inode,
        _run_notes_found(folder, vault),
        bool(was.settings) and was.settings == here.settings,
        # Restored in place, or remounted. A new vault at the same path has no settings yet.
        at_its_path and bool(here.settings or not was.settings),
    )


def _run_notes_found(folder: Path, vault: Vault) -> int:
    """The ledger may be another vault's, so it is only read, and never migrated."""
    found, address = 0, f"{(folder / 'ledger.sqlite').as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as ledger:
        for run_id, path in ledger.execute(_LATEST_NOTES).fetchall():
            with suppress(OSError, VaultRunnerError):
                found += run_id.encode() in (vault.read_bytes(path) or b"")
    return found


def _original(was: VaultRecord, vault: Vault) -> str | None:
    """Where the record's own vault is, if that is not `vault` and may still exist."""
    if was.has_vault and not vault.root.samefile(was.path):
        return was.path
    if not (was.has_vault or os.path.ismount(was.drive) or was.drive == was.path):
        return f"{was.path}, whose drive is not connected"
    with suppress(OSError):
        for renamed in Path(was.path).parent.iterdir():
            if _stamp_of(renamed, was.config_dir) == was.stamp and not vault.root.samefile(renamed):
                return str(renamed)
    return None


def _stamp_of(root: Path, config_dir: str) -> str:
    """A mark that renaming the vault keeps, and that no copy of it has.

    It is the inode and change time of a folder inside that seldom changes, since Python cannot
    read a creation time on Linux. Nothing may be written into the vault to mark it.
    """
    for folder in (root / config_dir / "plugins", root / config_dir):
        with suppress(OSError):
            stat = folder.stat()
            return f"{stat.st_ino}:{stat.st_ctime_ns}"
    return ""


def _folder_name(root: Path, number: int = 0) -> str:
    """The name of a state folder that is made for the vault at `root`. It is kept for good."""
    return f"{slug(root.name)[:40]}-{_digest(os.fsencode(root) + b'/' * number)[:10]}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
