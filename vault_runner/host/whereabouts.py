"""The record, beside a ledger, of where its vault is and how to know that folder again."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_runner.files import replace_file
from vault_runner.settings.jobs import slug
from vault_runner.settings.store import settings_file

_FILE = "vault.json"


class Whereabouts(NamedTuple):
    path: str
    config_dir: str
    inode: int
    """Of the vault's folder. A rename keeps it, but a new folder may be given a deleted one's."""
    stamp: str
    """See `stamp_of`."""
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
    def of(cls, root: Path, config_dir: str) -> "Whereabouts":
        drive = next(each for each in (root, *root.parents) if os.path.ismount(each))
        settings = ""
        with suppress(OSError):
            file = settings_file(root / config_dir)
            # FAT keeps times to two seconds.
            settings = f"{_digest(file.read_bytes())}:{int(file.stat().st_mtime) // 2}"
        stamp = stamp_of(root, config_dir)
        return cls(str(root), config_dir, root.stat().st_ino, stamp, settings, str(drive))

    @classmethod
    def read(cls, state_folder: Path) -> "Whereabouts | None":
        with suppress(OSError, ValueError, TypeError, AttributeError):
            saved = json.loads((state_folder / _FILE).read_bytes())
            return cls(**{key: value for key, value in saved.items() if key in cls._fields})
        return None

    def write(self, state_folder: Path) -> None:
        replace_file(state_folder / _FILE, json.dumps(self._asdict(), indent=2).encode())

    def after(self, earlier: "Whereabouts") -> "Whereabouts":
        """These whereabouts, with the history of an earlier record."""
        return self._replace(taken_from=earlier.taken_from, remark=earlier.remark)

    @property
    def is_occupied(self) -> bool:
        """Whether a vault is at the path now."""
        return os.path.isdir(Path(self.path, self.config_dir))

    @property
    def is_unplugged(self) -> bool:
        return not os.path.ismount(self.drive) and self.drive != self.path

    def find_nearby(self) -> Path | None:
        """The very same folder, if it was renamed, or moved a level up or down."""
        return find_near(Path(self.path), lambda at: stamp_of(at, self.config_dir) == self.stamp)


def stamp_of(root: Path, config_dir: str) -> str:
    """A mark that renaming the vault keeps, and that no copy of it has.

    It is the inode and change time of a folder inside that seldom changes, since Python cannot
    read a creation time on Linux. Nothing may be written into the vault to mark it.
    """
    for folder in (root / config_dir / "plugins", root / config_dir):
        with suppress(OSError):
            stat = folder.stat()
            return f"{stat.st_ino}:{stat.st_ctime_ns}"
    return ""


def folder_name(root: Path, number: int = 0) -> str:
    """The name of a state folder that is made for the vault at `root`. It is kept for good."""
    return f"{slug(root.name)[:40]}-{_digest(os.fsencode(root) + b'/' * number)[:10]}"


def find_near(place: Path, is_wanted: Callable[[Path], bool]) -> Path | None:
    """Look through the folders beside `place`, those in them, and those beside its parent."""
    beside = _folders_in([place.parent])
    nearby = (*beside, *_folders_in([*beside, place.parent.parent]))
    return next(filter(is_wanted, nearby), None)


def _folders_in(parents: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for parent in parents:
        with suppress(OSError), os.scandir(parent) as items:
            found += [
                Path(item.path)
                for item in items
                if not item.name.startswith(".") and item.is_dir(follow_symlinks=False)
            ]
    return found


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
