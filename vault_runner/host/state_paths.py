"""Finding the vault, and where this machine keeps what does not belong in it."""

import hashlib
import json
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from vault_runner.errors import Invalid
from vault_runner.files import create_file
from vault_runner.runs.locks import is_held
from vault_runner.settings.jobs import slug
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


def home() -> Path:
    given = os.environ.get("VAULT_RUNNER_HOME")
    return Path(given).expanduser().absolute() if given else user_state_path("vault-runner", False)


class StatePaths:
    """One vault's own folder under the home. Only its owner may look inside."""

    def __init__(self, vault: Vault) -> None:
        mark = hashlib.sha256(os.fsencode(vault.root)).hexdigest()[:10]
        self.folder = home() / "vaults" / f"{slug(vault.name)[:40]}-{mark}"
        self.ledger = self.folder / "ledger.sqlite"
        self.index = self.folder / "index.sqlite"
        self.log = self.folder / "vault-runner.log"
        self.token = self.folder / "token"
        self.serving = self.folder / "serving.json"
        self.locks = self.folder / "locks"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.locks.mkdir(exist_ok=True)
        except OSError as error:
            raise Invalid(
                f"The ledger's folder {self.folder} cannot be made: {error.strerror}. "
                "Set VAULT_RUNNER_HOME to a folder that you can write in."
            ) from error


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
