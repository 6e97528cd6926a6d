"""Replacing a file that others also write, without overwriting what they have just saved."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from vault_runner.files import create_file, flush_to_disk, once_free

_CURRENT_FOLDER = -100  # AT_FDCWD
_EXCHANGE = 2  # both RENAME_EXCHANGE and macOS's RENAME_SWAP


def replace_if_unchanged(file: Path, expected: bytes | None, data: bytes) -> bool:
    """Write `data` if the file holds `expected`, or is absent for None. Returns whether it did.

    Where the system can exchange two files, the one that was replaced is compared afterwards, and
    put back if it differs. Elsewhere a save in the instant after the last look is lost.
    """
    file = file.resolve()  # a linked file stays linked
    if expected is None:
        with suppress(FileExistsError):
            create_file(file, data)
            return True
        return False
    draft = file.with_name(f".vault-runner-{file.name}.tmp")
    try:
        _write_like(file, draft, data)
        return once_free(partial(_swap_in, draft, file, expected, data))
    except FileNotFoundError:  # a sync program has removed it, to write it anew
        return False
    finally:
        draft.unlink(missing_ok=True)


def _swap_in(draft: Path, file: Path, expected: bytes, data: bytes) -> bool:
    if file.read_bytes() != expected:
        return False
    if not _exchange(draft, file):
        os.replace(draft, file)
    elif (theirs := draft.read_bytes()) != expected:
        _put_back(draft, file, theirs, data)
        return False
    return True


def _write_like(file: Path, draft: Path, data: bytes) -> None:
    """Write `draft` with the permissions, extended attributes and, if allowed, owner of `file`."""
    draft.unlink(missing_ok=True)
    status = file.stat()
    with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as opened:
        with suppress(OSError):  # exFAT and some network drives keep none of these
            shutil.copystat(file, draft)
            if sys.platform != "win32":
                os.chown(draft, status.st_uid, status.st_gid)
        opened.write(data)
        opened.flush()
        flush_to_disk(opened.fileno())


def _put_back(draft: Path, file: Path, theirs: bytes, ours: bytes) -> None:
    # What comes out may be a still later save, which then goes back in its turn.
    while _exchange(draft, file) and (taken_out := draft.read_bytes()) != ours:
        ours, theirs = theirs, taken_out


def _exchange(first: Path, second: Path) -> bool:
    """Swap two files in one step. False if the system or the drive cannot."""
    if sys.platform == "win32":
        return False
    system, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if rename := getattr(system, "renameat2", None):
        return not rename(_CURRENT_FOLDER, one, _CURRENT_FOLDER, other, _EXCHANGE)
    if rename := getattr(system, "renamex_np", None):
        return not rename(one, other, _EXCHANGE)
    return False
