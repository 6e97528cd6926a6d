"""Keys and other secrets: in the environment, the OS keyring or an owner-only file.

None is ever in the vault. Every function here can block, since a keyring may ask to be unlocked.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from vault_runner.errors import Invalid, Refused
from vault_runner.files import home, replace_file

_SERVICE = "vault-runner"
_FIELDS = ("key", "secret")


class SecretPlace(NamedTuple):
    source: Literal["environment", "keyring", "file"] | None = None
    """None when the secret is not set on this machine."""
    file: str | None = None


def read_secret(account: str, variable: str | None = None) -> str | None:
    """The environment variable if it is set, else what was last saved for `account`."""
    return _find(account, variable)[0]


def place_of(account: str, variable: str | None = None) -> SecretPlace:
    """Where `read_secret` finds it."""
    return _find(account, variable)[1]


def where_kept(source: str | None, file: str | None) -> str:
    """The end of a sentence about a secret, from the parts of its `SecretPlace`."""
    if file:
        return f"is in {file}, which only you can read."
    if source == "environment":
        return "is read from its environment variable, which comes before a saved one."
    return "is in the keyring." if source else "is not set on this machine."


def save_secret(account: str, secret: str) -> None:
    """Save to the keyring, or to an owner-only file where no keyring takes it."""
    if save_to_keyring(account, secret):
        return
    file = _file_of(account)
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(file, cleaned(secret).encode(), 0o600)
    except OSError as error:
        raise Refused(
            f"The secret was not saved: no keyring can be opened, and {file.parent} cannot be "
            f"written in ({error.strerror}). Set VAULT_RUNNER_HOME to a folder of your own."
        ) from error


def save_to_keyring(account: str, secret: str) -> bool:
    """Whether a keyring took it."""
    import keyring

    secret = cleaned(secret)
    # Each backend has errors of its own, and a disabled keyring accepts a secret and drops it.
    with suppress(Exception):
        keyring.set_password(_SERVICE, account, secret)
    if _from_keyring(account) != secret:
        return False
    _file_of(account).unlink(missing_ok=True)
    return True


def delete_secret(account: str) -> bool:
    """Whether there was one to delete."""
    import keyring

    was_saved = read_secret(account) is not None
    _file_of(account).unlink(missing_ok=True)
    with suppress(Exception):
        keyring.delete_password(_SERVICE, account)
    if _from_keyring(account):
        raise Refused("The keyring did not let the secret be removed. Unlock it, and try again.")
    return was_saved


def cleaned(secret: str) -> str:
    """A secret as it was typed or pasted, without the space around it."""
    secret = secret.removeprefix("\ufeff").strip()
    if not secret:
        raise Invalid("The secret is empty.", dict.fromkeys(_FIELDS, "is needed"))
    if re.search("[\0\ud800-\udfff]", secret):
        fault = "holds characters that are not text"
        raise Invalid(f"The secret {fault}. Copy it again.", dict.fromkeys(_FIELDS, fault))
    return secret


def _find(account: str, variable: str | None) -> tuple[str | None, SecretPlace]:
    if variable and (value := os.environ.get(variable, "").strip()):
        return value, SecretPlace("environment")
    # Saving to the keyring removes the file, so a file is always the newer of the two.
    file = _file_of(account)
    with suppress(OSError):
        if value := file.read_text("utf-8-sig", "replace").strip():
            return value, SecretPlace("file", str(file))
    kept = _from_keyring(account)
    return kept, SecretPlace("keyring" if kept else None)


def _from_keyring(account: str) -> str | None:
    import keyring

    with suppress(Exception):  # a server often has no keyring, or a locked one
        return keyring.get_password(_SERVICE, account) or None
    return None


def _file_of(account: str) -> Path:
    readable = "-".join(re.findall(r"[A-Za-z0-9]+", account)[:2])[:40]
    mark = hashlib.sha256(account.encode(errors="replace")).hexdigest()[:16]
    return home() / "secrets" / f"{readable}-{mark}"
