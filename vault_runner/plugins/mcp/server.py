"""One entry of `mcpServers`."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, WrapValidator, model_validator

from vault_runner.plugins import ConnectionSettings, Input, RunFailed
from vault_runner.plugins.kit import (
    BlankIsUnset,
    Name,
    Text,
    WebAddress,
    definition_of,
    read_secret,
)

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
_KEPT = "NAME=VALUE. A key or token is kept outside the vault, and a ${VARIABLE} takes its place."
_URL = Input("URL", "Of a Streamable HTTP server.")
_COMMAND = Input("Or its command", "A program to start on the host's machine.", argument=True)
_FOLDER = Input("Folder", "Where the command starts, if not in your home folder.", path=True)
_TIMEOUT = Input("Seconds for a call", "60 unless it is set.", flag="--timeout")


class Server(ConnectionSettings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Name
    url: Annotated[WebAddress | None, WrapValidator(_address_or_variable), BlankIsUnset, _URL] = (
        None
    )
    headers: Annotated[Pairs, Input("Headers", _KEPT, flag="--header")] = Field(
        default_factory=dict
    )
    command: Annotated[Text | None, BlankIsUnset, _COMMAND] = None
    args: Annotated[tuple[str, ...], Input("Arguments", argument=True)] = ()
    env: Annotated[Pairs, Input("Environment", _KEPT)] = Field(default_factory=dict)
    cwd: Annotated[Text | None, BlankIsUnset, _FOLDER] = None
    timeout_seconds: Annotated[float, Field(gt=0, le=LONGEST_CALL_SECONDS), _TIMEOUT] = 60
    enabled: Annotated[bool, Input("Enabled")] = True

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
        if self.command:
            return definition_of(command=self.command, args=self.args, env=self.env, cwd=self.cwd)
        return definition_of(url=self.url, headers=self.headers)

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

    def check_target(self, secrets: dict[str, str]) -> None:
        """Raise RunFailed if its address is invalid, or its folder or program is missing."""
        if not self.command:
            self.address_with(secrets)
            return
        if not self.folder.is_dir():
            raise RunFailed(
                f"{self} starts in {self.folder}, which is not a folder.", "Correct its `cwd`."
            )
        program = str(self.folder / self.program) if os.path.dirname(self.program) else None
        if not shutil.which(program or self.program, path=self.passed_with(secrets).get("PATH")):
            raise RunFailed(
                f'{self} runs "{self.command}", and no such program was found.',
                "Install it or give its full path, with its arguments in `args`.",
            )
