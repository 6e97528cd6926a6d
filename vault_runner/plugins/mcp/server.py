"""One entry of `mcpServers`."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, WrapValidator, model_validator

from vault_runner.plugins import RunFailed
from vault_runner.plugins.kit import BlankIsUnset, Model, Name, Text, WebAddress, read_secret

LONGEST_CALL_SECONDS = 3600
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


def secret_account(variable: str) -> str:
    return f"mcp:{variable}"


def as_object(pairs: Any) -> Any:
    """Turn Curtis's list of {name, value} into a dict, dropping the rows left blank."""
    if isinstance(pairs, list) and all(isinstance(pair, dict) for pair in pairs):
        named = ((str(pair.get("name") or "").strip(), pair.get("value", "")) for pair in pairs)
        return {name: value for name, value in named if name}
    return pairs


def _address_or_variable(url: Any, as_address: Callable[[Any], Any]) -> Any:
    """Validate a url, which may also be a lone `${VARIABLE}`.

    Some services put their token in the address, and all of it is then a secret.
    """
    return url if isinstance(url, str) and VARIABLE.fullmatch(url) else as_address(url)


def _filled(text: str, secrets: dict[str, str]) -> str:
    return VARIABLE.sub(lambda match: secrets[match[1]], text)


Pairs = Annotated[dict[str, str], BeforeValidator(as_object)]


class Server(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    enabled: bool = True
    command: Annotated[Text | None, BlankIsUnset] = None
    args: tuple[str, ...] = ()
    env: Pairs = Field(default_factory=dict)
    cwd: Annotated[Text | None, BlankIsUnset] = None
    url: Annotated[WebAddress | None, WrapValidator(_address_or_variable), BlankIsUnset] = None
    headers: Pairs = Field(default_factory=dict)
    timeout_seconds: Annotated[float, Field(gt=0, le=LONGEST_CALL_SECONDS)] = 60

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('Give either a "command" or a "url"')
        return self

    def __str__(self) -> str:
        return f'MCP server "{self.name}"'

    @property
    def folder(self) -> Path:
        """The command's working directory: `cwd`, taken from the home folder.

        It is never inherited from the host, which may have been started in the vault.
        """
        return Path.home() / os.path.expanduser(self.cwd or "")

    @property
    def program(self) -> str:
        return os.path.expanduser(self.command or "")

    @property
    def passed(self) -> dict[str, str]:
        """Its environment or its headers, with secrets still as `${VARIABLE}`."""
        return self.env if self.command else self.headers

    @property
    def variables(self) -> list[str]:
        texts = (self.url or "", *self.passed.values())
        return sorted({name for text in texts for name in VARIABLE.findall(text)})

    @property
    def does(self) -> str:
        """Why it needs consent on each machine, as the end of a sentence."""
        if self.command:
            return "runs a command"
        return "is sent a secret" if self.variables else "is sent what runs pass to its tools"

    @property
    def definition(self) -> str:
        """The text that the user consents to. It is ASCII, so no character can hide another."""
        keys = {"command", "args", "env", "cwd"} if self.command else {"url", "headers"}
        parts = self.model_dump(mode="json", include=keys).items()
        return "\n".join(
            f"{key}: {json.dumps(part, sort_keys=True)}" for key, part in parts if part
        )

    def secrets(self) -> dict[str, str]:
        """Read the server's secrets, by variable name. This can block on the keyring."""
        found = {name: read_secret(secret_account(name), name) or "" for name in self.variables}
        for name, secret in found.items():
            if not secret:
                raise RunFailed(
                    f"{self} needs the secret {name}, which is not set on this machine.",
                    f"Run `vault-runner mcp-servers secret {name}`, or set it in the environment.",
                )
        return found

    def passed_with(self, secrets: dict[str, str]) -> dict[str, str]:
        return {name: _filled(value, secrets) for name, value in self.passed.items()}

    def address_with(self, secrets: dict[str, str]) -> str:
        try:
            return TypeAdapter[str](WebAddress).validate_python(_filled(self.url or "", secrets))
        except ValueError:
            raise RunFailed(
                f"{self} has the url {self.url}, which does not give a web address.",
                "Set the secret to the whole address, from https:// on.",
            ) from None
