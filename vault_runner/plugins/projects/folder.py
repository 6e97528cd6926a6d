"""An outside folder as a run sees it: no dot-files, ignored files or outward links. Blocking."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vault_runner.plugins import Invalid, NotFound, Refused
from vault_runner.plugins.projects.git import MAX_BYTES, Git

MAX_FILES = 200_000


def project_root(name: str, saved: str) -> Path:
    root = Path(os.path.expanduser(saved))
    if not root.is_absolute():
        why = "is not a full path"
    elif not os.path.isdir(root):
        why = "is not a folder on this machine"
    elif not os.access(root, os.R_OK | os.X_OK):
        why = "cannot be read"
    else:
        return root.resolve()
    raise Invalid(f'Project "{name}" is at {saved}, which {why}.', {"folder": why})


class NotText(Refused):
    pass


@dataclass(frozen=True)
class Folder:
    root: Path
    git: Git

    def visible(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that a run may see. They need not exist any more."""
        plain = {path for path in paths if "/." not in f"/{path}"}
        # git refuses to look behind a symbolic link, and a folder may have become one.
        parents = {os.path.dirname(path) for path in plain}
        real = {parent for parent in parents if self._real(parent) == parent}
        plain = {path for path in plain if os.path.dirname(path) in real}
        return plain - self.git.ignored(plain)

    def locate(self, given: str, must_exist: bool = True) -> str:
        """Resolve a model's path to the real one, relative to the root.

        A hidden file raises the same NotFound as a missing one.
        """
        path = None if "\0" in given else self._real(given.strip().replace("\\", "/").lstrip("/"))
        there = path is not None and (not must_exist or os.path.exists(self.root / path))
        if path is None or not there or (path and not self.visible([path])):
            raise NotFound(
                f'The project has no "{given}". Dot-files, git-ignored files and links that lead '
                "out of it are left out."
            )
        return path

    def files(self, start: str) -> list[str]:
        """Every file at or under a located path. Links to folders are not followed."""
        if (self.root / start).is_file():
            return [start]
        found: list[str] = []
        level = [start]
        while level:  # one question to git for each depth, and ignored folders are never opened
            entries = dict(entry for folder in level for entry in self._entries(folder))
            shown = self.visible({*entries, *entries.values()})
            kept = [path for path, real in entries.items() if path in shown and real in shown]
            found += [path for path in kept if os.path.isfile(self.root / path)]
            level = [p for p in kept if os.path.isdir(self.root / p) and self._real(p) == p]
            if len(found) + len(level) > MAX_FILES:
                raise Refused(f"There are over {MAX_FILES:,} files. Name a folder in the project.")
        return sorted(found)

    def text(self, path: str) -> str:
        file = self.root / path
        if not file.is_file():
            raise NotText(f'"{path}" is not a file. list_project_files shows what is in a folder.')
        try:
            if file.stat().st_size > MAX_BYTES:
                raise Refused(f'"{path}" is over the size limit of 16 MB.')
            text = file.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise Refused(f'"{path}" cannot be read: {error.strerror}.') from error
        if "\0" in text:
            raise NotText(f'"{path}" is not UTF-8 text.')
        return text

    def _entries(self, folder: str) -> Iterator[tuple[str, str]]:
        """Yield each path in `folder`, paired with the path that it resolves to."""
        with suppress(OSError), os.scandir(self.root / folder) as entries:
            for entry in entries:
                path = f"{folder}/{entry.name}".lstrip("/")
                if real := self._real(path) if entry.is_symlink() else path:
                    yield path, real

    def _real(self, path: str) -> str | None:
        real = Path(os.path.realpath(self.root / path))
        inside = real.is_relative_to(self.root)
        return "/".join(real.relative_to(self.root).parts) if inside else None
