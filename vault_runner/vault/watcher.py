"""Tells the host which files changed, from the operating system's own events."""

import errno
import logging
import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from vault_runner.errors import Refused
from vault_runner.vault.vault import Vault

# Without a filter every read is an event, and indexing would feed itself.
_EVENTS: tuple[type[events.FileSystemEvent], ...] = (
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
)
_LIMITS = {errno.ENOSPC: "max_user_watches=524288", errno.EMFILE: "max_user_instances=1024"}
_WATCHDOG_LOG = logging.getLogger("watchdog.observers.inotify")


class Watcher(events.FileSystemEventHandler):
    """Watches the vault, and calls back on its own thread.

    `on_change` gets vault paths, or None when the whole vault must be rescanned.
    """

    def __init__(
        self,
        vault: Vault,
        settings_file: Path,
        on_change: Callable[[list[str] | None], None],
        on_settings: Callable[[], None],
    ) -> None:
        self._vault = vault
        self._settings_file = settings_file
        self._on_change = on_change
        self._on_settings = on_settings
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None
        self._ran_out = False

    def start(self) -> None:
        """Begin watching. Call it again to replace a watch that is no longer `alive`."""
        self.stop()
        self._vault.check_present()
        self._settings_file = self._settings_file.resolve()
        self._watched, self._ran_out = self._identity(), False
        _WATCHDOG_LOG.addFilter(self._notice_limit)
        folders = [self._vault.root]
        if not self._settings_file.is_relative_to(self._vault.root):  # a linked config folder
            folders.append(next(up for up in self._settings_file.parents if up.is_dir()))
        self._observer = observer = Observer()
        try:
            for folder in folders:
                observer.schedule(self, str(folder), recursive=True, event_filter=list(_EVENTS))
            observer.start()
        except OSError as error:
            self.stop()
            raise Refused(self._refusal(error)) from error

    def stop(self) -> None:
        _WATCHDOG_LOG.removeFilter(self._notice_limit)
        observer, self._observer = self._observer, None
        if observer is not None:
            observer.stop()
            if observer.is_alive():
                observer.join()

    @property
    def alive(self) -> bool:
        """Whether the watch still works. A replaced folder or the system's limit ends it."""
        observer = self._observer
        return (
            observer is not None
            and not self._ran_out
            and all(thread.is_alive() for thread in (observer, *observer.emitters))
            and self._identity() == self._watched
        )

    def dispatch(self, event: events.FileSystemEvent) -> None:
        # An atomic save names its file only as the destination of a move.
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if any(self._settings_file.is_relative_to(path) for path in paths):
            _guarded(self._on_settings)
        root = self._vault.root
        inside = [path.relative_to(root).parts for path in paths if path.is_relative_to(root)]
        seen = ["/".join(parts) for parts in inside if not any(p[0] == "." for p in parts)]
        if seen:
            # A folder moved out of the vault gives no events for its files.
            _guarded(lambda: self._on_change(None if event.is_directory else seen))

    def _notice_limit(self, record: logging.LogRecord) -> bool:
        """watchdog only logs that it could not watch a new folder, and carries on without it."""
        causes = [*(record.args or ()), record.exc_info and record.exc_info[1]]
        if not self._ran_out and any(getattr(each, "errno", None) in _LIMITS for each in causes):
            self._ran_out = True
            _guarded(lambda: self._on_change(None))
        return True

    def _refusal(self, error: OSError) -> str:
        limit = _LIMITS.get(error.errno or 0)
        way_out = (
            f"Raise the limit with `sudo sysctl fs.inotify.{limit}`"
            if limit
            else "Check that the folder can be read"
        )
        return (
            f"The system refuses to watch {self._vault.root} for changes: "
            f"{error.strerror or error}. {way_out}."
        )

    def _identity(self) -> tuple[int, int] | None:
        # A watch follows the folder, not its name, and says nothing when a drive is unmounted.
        try:
            stat = self._vault.root.stat()
        except OSError:
            return None
        return stat.st_dev, stat.st_ino


def _guarded(callback: Callable[[], None]) -> None:
    try:
        callback()
    except Exception:  # it would end watchdog's thread
        logging.getLogger(__name__).exception("A change in the vault could not be handled")
