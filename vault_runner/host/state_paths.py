"""Finding the vault, and where this machine keeps what does not belong in it."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from vault_runner.errors import Invalid, Refused
from vault_runner.files import create_file, home
from vault_runner.host.vault_record import VaultRecord, state_folder_of
from vault_runner.runs.locks import is_held
from vault_runner.vault.vault import Vault


def find_vault(given: Path | None, config_dir: str) -> Path:
    """`given`, or else the nearest folder at or above this one that is a vault."""
    if given is None:
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / config_dir).is_dir():
                return folder
        raise Invalid(
            "This folder is not in a vault. Pass --vault PATH, set VAULT_RUNNER_VAULT, or make "
            "one here with `vault-runner init`."
        )
    given = given.expanduser()
    if not (given / config_dir).is_dir():
        why = f"has no {config_dir} folder" if given.is_dir() else "is not a folder that exists"
        raise Invalid(f"There is no vault at {given}: it {why}. `vault-runner init` sets one up.")
    return given


class VaultMoved(Refused):
    """The vault is no longer at the path that it was opened by."""

    def __init__(self, old: Path, new: Path) -> None:
        super().__init__(f"The vault has moved from {old} to {new}.")
        self.new = new


class StatePaths:
    """One vault's own folder under the home. Only its owner may look inside.

    The folder keeps its name when the vault moves, since an installed service refers to it.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self.news = ""
        """What to tell the user, if the vault was just found to be moved or copied."""
        vaults = home() / "vaults"
        try:
            vaults.mkdir(parents=True, exist_ok=True)
            with FileLock(home() / "vaults.lock"):
                self.folder, self.record = self._settle_in(vaults)
        except OSError as error:
            raise Invalid(
                f"The ledger's folder cannot be made in {vaults}: {error.strerror}. "
                "Set VAULT_RUNNER_HOME to a folder that you can write in."
            ) from error
        self.ledger = self.folder / "ledger.sqlite"
        self.index = self.folder / "index.sqlite"
        self.history = self.folder / "history.sqlite"
        self.log = self.folder / "vault-runner.log"
        self.token = self.folder / "token"
        self.consent = self.folder / "consent.json"
        self.serving = self.folder / "serving.json"
        self.locks = self.folder / "locks"

    def check_not_moved(self) -> None:
        """Raise VaultMoved if a command has since opened this vault at another path."""
        if (place := current_place(self.folder)) and place != self._vault.root:
            raise VaultMoved(self._vault.root, place)

    def _settle_in(self, vaults: Path) -> tuple[Path, VaultRecord]:
        folder, record = state_folder_of(self._vault, vaults)
        before = VaultRecord.read(folder)
        self.news = "" if before and before.path == record.path else record.remark
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "locks").mkdir(exist_ok=True)
        if record != before:
            try:
                record.write(folder)
            except OSError:  # on a full disk, a vault that has not moved must still open
                if self.news or not (folder / "ledger.sqlite").exists():
                    raise
        return folder, record


def current_place(state_folder: Path) -> Path | None:
    """Where the vault of a state folder was last opened, if it is still there."""
    record = VaultRecord.read(state_folder)
    return Path(record.path) if record and record.has_vault else None


def serving_host(paths: StatePaths) -> dict[str, Any] | None:
    """The process id and address of the host that is serving this vault, if one is."""
    if not is_held(paths.locks / "serve"):
        return None
    with suppress(OSError, ValueError):
        return dict(json.loads(paths.serving.read_text(encoding="utf-8")))
    return {}


def machine_name() -> str:
    """This machine's host name as first seen, since a Mac's changes with its network."""
    if given := os.environ.get("VAULT_RUNNER_MACHINE"):
        return given
    file = home() / "machine"
    if not file.exists():
        with suppress(FileExistsError, FileNotFoundError):  # another process got there first
            create_file(file, socket.gethostname().split(".")[0].encode())
    return file.read_text(encoding="utf-8").strip()
