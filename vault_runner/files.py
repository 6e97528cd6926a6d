"""Writing a file so that it appears whole or not at all."""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from platformdirs import user_state_path

T = TypeVar("T")
_FLUSHES_AT_ONCE = 32
_IN_USE = (5, 32)  # Windows' "access denied" and "sharing violation"
_WAITS_WHILE_IN_USE = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


def replace_file(target: Path, data: bytes, mode: int | None = None, mark: str = "") -> None:
    """Write `target`. With no `mode`, it keeps the permissions of the file that it replaces.

    Writers that take turns may share a `mark`, and so clear away the draft of one that crashed.
    """
    with _draft(target, data, mode or 0o666, mark) as draft:
        if mode is None:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
        move_file(draft, target, replaces=True)


def create_file(target: Path, data: bytes, mode: int = 0o666) -> None:
    """Write `target`, or raise FileExistsError if it is there already."""
    with _draft(target, data, mode) as draft:
        try:
            os.link(draft, target)
        except FileExistsError:
            raise
        except OSError:  # exFAT drives and cloud-sync mounts have no hard links
            if os.path.lexists(target):
                raise FileExistsError(target) from None
            move_file(draft, target)


def move_file(source: Path | str, target: Path | str, replaces: bool = False) -> None:
    once_free(partial(os.replace if replaces else os.rename, source, target))


def once_free(move: Callable[[], T]) -> T:
    """Try a rename for two seconds. Windows refuses one while any program reads the file."""
    for wait in _WAITS_WHILE_IN_USE:
        try:
            return move()
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(wait)
    return move()


def flush_to_disk(descriptor: int) -> None:
    """Make what was written outlast a power cut."""
    if sys.platform == "darwin":  # there, fsync leaves it in the drive's own cache
        import fcntl

        with suppress(OSError):  # network shares know only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_file(file: Path | str) -> None:
    with open(file, "r+b", buffering=0) as opened:  # Windows flushes only what is writable
        flush_to_disk(opened.fileno())


def flush_files(files: Iterable[Path | str]) -> None:
    """`flush_to_disk` for each file. Flushes that wait together share the disk's commit."""

    def flush(share: list[Path | str]) -> None:
        for file in share:
            flush_file(file)

    every = list(files)
    shares = [every[n::_FLUSHES_AT_ONCE] for n in range(min(len(every), _FLUSHES_AT_ONCE))]
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
        list(pool.map(flush, shares))


@contextmanager
def _draft(target: Path, data: bytes, mode: int, mark: str = "") -> Iterator[Path]:
    # Obsidian and its sync ignore dot-files. The name follows from the write, so repeating a
    # write that a crash cut short clears away its draft.
    mark = mark or hashlib.sha256(os.fsencode(target.name) + data).hexdigest()[:16]
    draft = target.with_name(f".vault-runner-{mark}.tmp")
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            file.write(data)
            file.flush()
            flush_to_disk(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def home() -> Path:
    given = os.environ.get("VAULT_RUNNER_HOME")
    return Path(given).expanduser().absolute() if given else user_state_path("vault-runner", False)
