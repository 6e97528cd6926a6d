"""Secret headers for an allowed host. Their values are never among the settings."""

import re
from typing import Annotated, Any, Self

from pydantic import model_validator

from vault_runner.plugins import RunFailed
from vault_runner.plugins.kit import BlankIsUnset, Model, Text, read_secret

_NAME = re.compile(r"[A-Za-z0-9_-]{1,100}")
_SET_BY_THE_CLIENT = ("host", "content-length", "transfer-encoding", "connection")


class SecretHeader(Model):
    env: Annotated[Text | None, BlankIsUnset] = None
    """The name of the environment variable that holds the whole value."""
    keyring_id: str = ""
    """Keeps two vaults' headers for one host apart in the keyring."""

    @model_validator(mode="before")
    @classmethod
    def _holds_no_value(cls, saved: Any) -> Any:
        if not isinstance(saved, dict) or "value" in saved:
            raise ValueError(
                'Its value is a secret, which does not belong in the vault. Write {"env": '
                '"VARIABLE"}, or give it to `vault-runner web header`'
            )
        return saved

    @model_validator(mode="after")
    def _names_a_variable(self) -> Self:
        if self.env and not self.env.isidentifier():
            raise ValueError("env is the name of an environment variable, not the value")
        return self

    def account(self, host: str, name: str) -> str:
        return f"web:{host}:{name.lower()}:{self.keyring_id}"

    def read(self, host: str, name: str) -> str:
        """Raises RunFailed if it is not set, or cannot be sent. This can block."""
        value = read_secret(self.account(host, name), self.env)
        if value and fits_a_header(value):
            return value
        fault = "is not one line of ASCII" if value else "is not set on this machine"
        way_out = (
            f"Set {self.env} in the host's environment."
            if self.env
            else f"Give it to `vault-runner web header {host} {name}`."
        )
        raise RunFailed(f"The {name} header for {host} {fault}.", way_out)


def is_header_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name.lower() not in _SET_BY_THE_CLIENT


def fits_a_header(value: str) -> bool:
    return value.isascii() and value.isprintable()
