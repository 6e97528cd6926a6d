"""What data.json may do beyond the vault on this machine. The file syncs, and consent does not."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from vault_runner.errors import Refused
from vault_runner.files import replace_file
from vault_runner.settings.settings import Settings

_FORMAT_VERSION = 1


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


class Reach(NamedTuple):
    """A setting that sends a variable, reads outside the vault or starts a command."""

    kind: str
    name: str
    title: str
    does: str
    """Completes a sentence that begins with the title."""
    definition: str
    """What the user is shown, and consents to. It is ASCII, so no character can hide another."""
    must_be_shown: bool = False
    """Neither saving it nor finding it at the first opening is consent."""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.definition)

    @property
    def refusal(self) -> str:
        return (
            f"{self.title} {self.does}, and as it is now defined it has no consent on this "
            f'machine. Review it with `vault-runner consent give "{self.id}"`.'
        )


class Consents:
    """The fingerprint of each allowed definition, by the id of its reach. All of it blocks.

    They are not in the ledger, or losing that would allow whatever data.json then held.
    """

    def __init__(
        self,
        file: Path,
        reaches_in: Callable[[Settings], Iterable[Reach]],
        allowed_earlier: Callable[[], Mapping[str, str]],
    ) -> None:
        """`allowed_earlier` gives the consents that an older version kept elsewhere."""
        self.file = file
        self._reaches_in = reaches_in
        self._allowed_earlier = allowed_earlier

    def reaches(self, settings: Settings) -> dict[str, Reach]:
        return {reach.id: reach for reach in self._reaches_in(settings)}

    def applied_to(self, settings: Settings) -> Settings:
        """Return the settings, with whatever lacks consent marked in their options."""
        given = self._read()
        settings.options.withhold(
            {
                id: reach.refusal
                for id, reach in self.reaches(settings).items()
                if given.get(id) != reach.fingerprint
            }
        )
        return settings

    def begin(self, settings: Settings) -> None:
        """When this machine first opens the vault, or first upgrades, allow what it holds."""
        if not self.file.exists():
            found = {**self._implied(self.reaches(settings).values()), **self._allowed_earlier()}
            # On a full disk the vault still opens, and the next opening is the first.
            with suppress(Refused), self._lock():
                if not self.file.exists():
                    self._write(found)

    def follow_edit(self, before: Settings, after: Settings) -> None:
        """What the user saves through a command or the page is allowed.

        But changing one part of a definition that lacks consent does not allow the rest of it.
        """
        old, new, given = self.reaches(before), self.reaches(after), self._read()
        saved = (
            r for id, r in new.items() if id not in old or given.get(id) == old[id].fingerprint
        )
        self.set({**dict.fromkeys(old.keys() - new.keys()), **self._implied(saved)})

    def set(self, fingerprints: Mapping[str, str | None]) -> None:
        """None withdraws a consent."""
        with self._lock():
            given = self._read()
            wanted = {id: mark for id, mark in {**given, **fingerprints}.items() if mark}
            if wanted != given:
                self._write(wanted)

    def _implied(self, reaches: Iterable[Reach]) -> dict[str, str]:
        return {reach.id: reach.fingerprint for reach in reaches if not reach.must_be_shown}

    def _lock(self) -> FileLock:
        return FileLock(self.file.with_suffix(".lock"))

    def _read(self) -> dict[str, str]:
        """A file that is damaged allows nothing."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            return dict(json.loads(self.file.read_bytes())["allowed"])
        return {}

    def _write(self, given: dict[str, str]) -> None:
        saved = {"version": _FORMAT_VERSION, "allowed": given}
        try:
            replace_file(self.file, json.dumps(saved, indent=2).encode())
        except OSError as error:
            raise Refused(
                f"Consent could not be saved in {self.file}: {error.strerror}."
            ) from error
