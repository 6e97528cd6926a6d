"""What the check of a job finds, and how it looks for the notes and folders that a job names."""

import posixpath
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple, Self

from vault_runner.errors import Invalid, VaultRunnerError, WayOut, way_out_of
from vault_runner.host.runtime import Runtime
from vault_runner.vault.privacy.rule import Privacy
from vault_runner.vault.syntax.links import LinkResolver

Level = Literal["blocks", "warns", "notes"]


class Concern(NamedTuple):
    level: Level
    """It `blocks` if the job cannot run, and `warns` if a run would miss part of its work.
    A job is healthy in spite of one that only `notes` something."""
    text: str
    key: str = ""
    """The job's key that it is about, such as `steps.0` or `output.note`."""
    repairable: bool = False
    """A change to the job's task could end it, so Fix is offered."""
    refuses: bool = False
    """The job's own text is wrong, whatever the vault holds, so it is not saved like that."""
    missing: str = ""
    """The note or folder that is not there, as the job spells it. A step's folder ends in /."""
    way_out: WayOut | None = None

    @classmethod
    def of(cls, level: Level, error: VaultRunnerError, key: str = "") -> Self:
        """That a run would meet this error."""
        return cls(level, str(error), key, way_out=way_out_of(error))


class VaultLookup:
    """The whole vault is listed at most once, and only if something is not at its path. Blocks."""

    def __init__(self, runtime: Runtime) -> None:
        self._vault = runtime.services.vault
        self._last_found = runtime.linked_paths
        self.privacy = Privacy(self._vault, runtime.services.settings.options.private)

    def exists(self, path: str, as_file: bool = False) -> bool:
        with suppress(Invalid, OSError):
            found = self._vault.root / self._vault.locate(path)
            return found.is_file() if as_file else found.exists()
        return False

    def file(self, name: str) -> str | None:
        """The path that a link with this target leads to."""
        for path in (self._last_found.get(name), f"{name}.md", name):
            if path and self.exists(path, as_file=True):
                return self._vault.locate(path)
        self._last_found[name] = found = self._resolver.resolve(name, "")
        return found

    def nearest_folder(self, folder: str) -> str | None:
        """The one that is spelt most like it. A model may be told, so it is not a private one."""
        known = {posixpath.dirname(path).casefold(): path for path in self.paths}
        close = get_close_matches(folder.strip("/ ").casefold(), known, n=1, cutoff=0.8)
        if not close or self.privacy.labels_from(known[close[0]]):
            return None
        return posixpath.dirname(known[close[0]])

    def hint(self, folder: str) -> str:
        nearest = self.nearest_folder(folder)
        return f' Did you mean "{nearest}"?' if nearest else ""

    @cached_property
    def paths(self) -> list[str]:
        return [entry.path for entry in self._vault.walk()]

    @cached_property
    def _resolver(self) -> LinkResolver:
        return LinkResolver(self.paths)
