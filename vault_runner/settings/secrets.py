"""Keys and other secrets: in the environment or the OS keyring, and never in the vault."""

import os
from contextlib import suppress

from vault_runner.errors import Invalid, Refused

_SERVICE = "vault-runner"


def read_secret(account: str, variable: str | None = None) -> str | None:
    """The environment variable if it is set, else what the keyring holds. This can block."""
    if variable and (value := os.environ.get(variable, "").strip()):
        return value
    import keyring

    with suppress(keyring.errors.KeyringError):  # a server often has no keyring
        return keyring.get_password(_SERVICE, account)
    return None


def save_secret(account: str, secret: str, variable: str | None = None) -> None:
    import keyring

    if not secret.strip():
        raise Invalid("The secret is empty.", {"key": "is needed"})
    try:
        keyring.set_password(_SERVICE, account, secret.strip())
    except keyring.errors.KeyringError as error:
        way_out = (
            f"Set {variable} in"
            if variable
            else "Name a variable (`--key-env`, `--url-env`), and set it in"
        )
        raise Refused(
            f"This machine has no keyring that can be opened. {way_out} the host's environment."
        ) from error


def delete_secret(account: str) -> bool:
    """Whether there was one to delete."""
    import keyring

    try:
        keyring.delete_password(_SERVICE, account)
    except keyring.errors.KeyringError:
        return False
    return True
