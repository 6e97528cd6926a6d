"""What data.json may do beyond the vault on this machine. The file syncs, and consent does not."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock

from vault_runner.errors import Invalid, Refused
from vault_runner.files import replace_file
from vault_runner.settings.options import giving_consent
from vault_runner.settings.settings import Settings

_FORMAT_VERSION = 2
_LOCAL = "local:"


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


def definition_of(**parts: object) -> str:
    """A line for each part that is set. It is ASCII, so no character can hide another."""
    lines = (f"{key}: {json.dumps(part, sort_keys=True)}" for key, part in parts.items() if part)
    return "\n".join(lines)


def origin_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}".lower()


def _address_mark(settings: Settings, provider_id: str) -> str:
    own = settings.options.providers.get(provider_id)
    return fingerprint_of((own and own.base_url) or "the preset's own")


class OutsideAccess(NamedTuple):
    """A setting that sends to an address, reads outside the vault or starts a command."""

    kind: str
    name: str
    title: str
    does: str
    """Completes a sentence that begins with the title."""
    definition: str
    """What the user is shown, and consents to. `definition_of` makes it."""
    must_be_shown: bool = False
    """Neither saving it nor finding it at the first opening is consent."""
    asked_since: int = 1
    """The format of consent.json in which such a setting first needed consent."""
    origin: str = ""
    """The scheme, host and port that its `secrets` are sent to."""
    secrets: frozenset[str] = frozenset()
    """The names of the variables or headers that go with each request."""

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
            f"machine. {giving_consent(self.id)['words']}."
        )

    def keeps_part_of(self, earlier: "OutsideAccess") -> bool:
        return not set(self.definition.splitlines()).isdisjoint(earlier.definition.splitlines())

    def secrets_moved_from(self, earlier: "OutsideAccess") -> frozenset[str]:
        """Those that were set for the earlier address, and would now go to another."""
        return self.secrets & earlier.secrets if self.origin != earlier.origin else frozenset()


class _Saved(NamedTuple):
    version: int
    allowed: dict[str, str]


class Consents:
    """The fingerprint of each allowed definition, by the id of its access. All of it blocks.

    They are not in the ledger, or losing that would allow whatever data.json then held.
    """

    def __init__(
        self,
        file: Path,
        accesses_in: Callable[[Settings], Iterable[OutsideAccess]],
        allowed_earlier: Callable[[], Mapping[str, str]],
    ) -> None:
        """`allowed_earlier` gives the consents that an older version kept elsewhere."""
        self.file = file
        self._accesses_in = accesses_in
        self._allowed_earlier = allowed_earlier
        self._unsaved: _Saved | None = None

    def accesses(self, settings: Settings) -> dict[str, OutsideAccess]:
        return {access.id: access for access in self._accesses_in(settings)}

    def applied_to(self, settings: Settings) -> Settings:
        """Return the settings, with whatever lacks consent marked in their options."""
        given = self._read().allowed
        settings.options.withhold(
            {
                id: access.refusal
                for id, access in self.accesses(settings).items()
                if given.get(id) != access.fingerprint
            }
        )
        marked = {id.removeprefix(_LOCAL): given[id] for id in given if id.startswith(_LOCAL)}
        local = frozenset(id for id, mark in marked.items() if mark == _address_mark(settings, id))
        settings.options.mark_local(local)
        if moved := marked.keys() - local:
            with suppress(Refused):  # the mark does not count meanwhile
                self.set({_LOCAL + id: None for id in moved})
        return settings

    def has(self, access: OutsideAccess) -> bool:
        return self._read().allowed.get(access.id) == access.fingerprint

    def give(self, access: OutsideAccess, fingerprint: str) -> None:
        """Allow the definition that was shown with `fingerprint`."""
        if access.fingerprint != fingerprint:
            raise Refused(f"{access.title} has changed since it was shown. Review it again.")
        self.set({access.id: fingerprint})

    def mark_local(self, settings: Settings, provider_id: str, is_local: bool) -> None:
        """Say that what goes to a provider's present address stays on this machine, or not."""
        self.set({_LOCAL + provider_id: _address_mark(settings, provider_id) if is_local else None})

    def begin(self, settings: Settings) -> None:
        """When this machine first opens the vault, or first upgrades, allow what it holds.

        What the earlier version asked about, and was not allowed, stays so.
        """
        if (version := self._read().version) > _FORMAT_VERSION:
            raise Invalid(
                f"{self.file} has format version {version}, and this Vault Runner reads up to "
                f"{_FORMAT_VERSION}. Upgrade Vault Runner. The file was left as it is."
            )
        if version == _FORMAT_VERSION:
            return
        accesses, earlier = self.accesses(settings).values(), self._allowed_earlier()
        with self._lock():
            version, given = self._read()  # another process may have been first
            found = self._implied(access for access in accesses if access.asked_since > version)
            allowed = given | found | dict(earlier if version == 0 else {})
            try:
                self._write(allowed)
            except Refused:  # on a full disk the vault still opens, and the next opening saves
                self._unsaved = _Saved(_FORMAT_VERSION, allowed)

    def follow_edit(self, before: Settings, after: Settings) -> None:
        """What the user saves through a command or the page is allowed.

        But changing one part of a definition that lacks consent does not allow the rest of it,
        and changing an address does not allow the old one's secrets to go there.
        """
        # In this order, a plugin that is being switched on is asked about the old settings too.
        new, old, given = self.accesses(after), self.accesses(before), self._read().allowed

        def is_the_users(access: OutsideAccess) -> bool:
            if (was := old.get(access.id)) is None:
                return True
            is_known = given.get(was.id) == was.fingerprint or not access.keeps_part_of(was)
            return is_known and not access.secrets_moved_from(was)

        saved = filter(is_the_users, new.values())
        self.set({**dict.fromkeys(old.keys() - new.keys()), **self._implied(saved)})

    def allow(self, settings: Settings, ids: Iterable[str]) -> None:
        """For definitions that the user has just typed whole, even if the settings held them."""
        accesses = self.accesses(settings)
        self.set(self._implied(accesses[id] for id in ids if id in accesses))

    def set(self, fingerprints: Mapping[str, str | None]) -> None:
        """None withdraws a consent."""
        with self._lock():
            given = self._read().allowed
            wanted = {id: mark for id, mark in {**given, **fingerprints}.items() if mark}
            if wanted != given:
                self._write(wanted)

    def _implied(self, accesses: Iterable[OutsideAccess]) -> dict[str, str]:
        return {access.id: access.fingerprint for access in accesses if not access.must_be_shown}

    def _lock(self) -> FileLock:
        return FileLock(self.file.with_suffix(".lock"))

    def _read(self) -> _Saved:
        """Version 0 stands for no file. One that is damaged allows nothing."""
        if self._unsaved:
            return self._unsaved
        with suppress(OSError, ValueError, TypeError, KeyError):
            saved = json.loads(self.file.read_bytes())
            return _Saved(int(saved["version"]), dict(saved["allowed"]))
        return _Saved(_FORMAT_VERSION if self.file.exists() else 0, {})

    def _write(self, given: dict[str, str]) -> None:
        saved = {"version": _FORMAT_VERSION, "allowed": given}
        try:
            replace_file(self.file, json.dumps(saved, indent=2).encode())
        except OSError as error:
            raise Refused(
                f"Consent could not be saved in {self.file}: {error.strerror}."
            ) from error
        self._unsaved = None
