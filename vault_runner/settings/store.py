"""Reading and saving data.json, which the user and their sync tool also write."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from vault_runner.errors import Invalid, Refused
from vault_runner.settings.consent import Consents
from vault_runner.settings.settings import Settings, read_settings

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 32
# Release 0.2 reads version 1, and passes over keys that it does not know. It would run a step
# without its `if`, and send private notes.
_KEYS_OF_VERSION_1 = {
    "steps": {"tool", "arguments", "title", "show"},
    "form": {"properties", "folder", "tasks"},
    "output": {"note", "heading"},
}


def settings_file(config_folder: Path) -> Path:
    return config_folder / "plugins" / "vault-runner" / "data.json"


class SettingsStore:
    """Holds the last good settings. `problem` says why the file is not in use, if it is not."""

    def __init__(
        self,
        file: Path,
        lock_file: Path,
        check_vault: Callable[[], None],
        check_save: Callable[[Settings, Settings], None],
        consents: Consents,
    ) -> None:
        """`check_save` is given the settings before and after each save, and may refuse it."""
        self.file = file
        self.problem: str | None = None
        self._lock = FileLock(lock_file)
        self._check_vault = check_vault
        self._check_save = check_save
        self.consents = consents
        self._stamp = self._stamp_now()
        first = read_settings(self._parse(self._bytes()))
        consents.begin(first)
        self.current = consents.applied_to(first)

    @property
    def is_stale(self) -> bool:
        return self._stamp_now() != self._stamp

    def reload(self) -> None:
        """Take up the file if it has changed."""
        stamp = self._stamp_now()
        if stamp == self._stamp:
            return
        try:
            self.current, self.problem = self._read(self._bytes()), None
        except Invalid as error:
            self.problem = str(error)
        self._stamp = stamp  # only now, or another thread would take the old settings for new

    @contextmanager
    def edit(self, checked: bool = True) -> Iterator[dict[str, Any]]:
        """The file's JSON as it is now, to change in place. Unknown keys survive the save."""
        from vault_runner.settings.swap import replace_if_unchanged

        with self._lock:
            self._check_vault()
            before = self._bytes()
            saved = self._parse(before)
            self.current, self.problem = self._read(before), None
            yield saved
            if saved == self.current.saved:
                return
            data = _dumps({"version": 1} | saved | {"version": version_needed(saved)})
            settings = read_settings(self._parse(data))
            if checked:
                self._check_save(self.current, settings)
            try:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                is_saved = replace_if_unchanged(self.file, before, data)
            except OSError as error:
                raise Refused(f"{self.file} could not be saved: {error.strerror}.") from error
            if not is_saved:
                raise Refused(f"{self.file} changed while it was being saved. Try again.")
            self.consents.follow_edit(self.current, settings)
            self.current, self._stamp = self.consents.applied_to(settings), None

    def _read(self, data: bytes | None) -> Settings:
        return self.consents.applied_to(read_settings(self._parse(data)))

    def _stamp_now(self) -> tuple[int, ...] | None:
        return *_stamp_of(self.file), *_stamp_of(self.consents.file)

    def _bytes(self) -> bytes | None:
        try:
            with self.file.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Invalid(f"{self.file} cannot be read: {error.strerror}.") from error

    def _parse(self, data: bytes | None) -> dict[str, Any]:
        if data is None:
            # Sync tools remove a file before they write it. Its jobs were not deleted.
            if hasattr(self, "current") and self.current.saved:
                raise Invalid(f"{self.file} is gone. Restore it, or restart to begin afresh.")
            return {}
        return parse_json_object(data, str(self.file))


def _stamp_of(file: Path) -> tuple[int, ...]:
    try:
        stat = file.stat()
    except OSError:
        return (0,)
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def parse_json_object(data: bytes, name: str) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise Invalid(f"{name} is over the size limit of 16 MB.")
    if not data.strip():
        raise Invalid(f"{name} is empty. If it is being synced, try again in a moment.")
    too_deep = Invalid(f"{name} is nested more than {MAX_DEPTH} levels deep.")
    try:
        saved = json.loads(data)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Invalid(f"{name} is not valid JSON, at {place}: {error.msg}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise Invalid(f"{name} is not valid JSON: {error}.") from None
    except RecursionError:
        raise too_deep from None
    if not isinstance(saved, dict):
        raise Invalid(f"{name} should hold one JSON object, in {{ }}.")
    level: list[Any] = [saved]
    for _ in range(MAX_DEPTH):
        level = [
            item
            for parent in level
            for item in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(item, dict | list)
        ]
    if level:
        raise too_deep
    # JavaScript saves an emoji that was cut in half as an escape, which no UTF-8 file can hold.
    return dict(json.loads(json.dumps(saved, ensure_ascii=False).encode(errors="replace")))


def merge_patch(saved: Any, patch: Any) -> Any:
    """JSON Merge Patch (RFC 7396): objects merge, and null removes a key."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(saved) if isinstance(saved, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def _dumps(saved: dict[str, Any]) -> bytes:
    return (json.dumps(saved, indent=2, ensure_ascii=False) + "\n").encode()


def version_needed(saved: Mapping[str, Any]) -> int:
    jobs = (job for job in saved.get("scheduledJobs") or () if isinstance(job, dict))
    return 2 if saved.get("private") or any(map(_has_new_keys, jobs)) else 1


def _has_new_keys(job: dict[str, Any]) -> bool:
    if job.get("then") or isinstance(job.get("forEach"), str):
        return True
    for key, known in _KEYS_OF_VERSION_1.items():
        parts = job[key] if isinstance(job.get(key), list) else [job.get(key)]
        if any(isinstance(part, dict) and part.keys() - known for part in parts):
            return True
    return False
