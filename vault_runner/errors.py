"""Errors meant for people. Each message names the thing, the cause and the way out."""

import re
from collections.abc import Mapping
from typing import Literal, Self

from typing_extensions import TypedDict

_ADDRESS = re.compile(r"(?<=[A-Za-z0-9]://)[^\s\"<>`]+")
# A password may hold any character, so it reaches to the last @. A port and a path are none.
_PASSWORD = re.compile(r"^([^/:?#]*:)(?!\d+[/?#]).*@")
_LONE_LOGIN = re.compile(r"^[^/:?#]+@")
_PARAMETER = re.compile(r"(?<=[?&#;])([^?&#;=]+)=([^&#;]+)")
_SECRET_NAME = re.compile(
    r"token|secret|pass|pwd|credential|signature|session|jwt|key$|auth(?!or$)|^(sig|code|appid)$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w-]{16,}", re.ASCII)
_UUID = r"[\dA-Fa-f]{8}(-[\dA-Fa-f]{4}){3}"
_RANDOM = re.compile(rf"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{{16}}|{_UUID}")
_MASK = "***"


def masked(text: str) -> str:
    """`text` without the passwords and tokens of the addresses in it."""
    return _ADDRESS.sub(lambda found: _masked_address(found[0]), text)


def _masked_address(found: str) -> str:
    address = found.rstrip(".,:;)'")
    rest = _LONE_LOGIN.sub(f"{_MASK}@", _PASSWORD.sub(rf"\1{_MASK}@", address))
    rest = _PARAMETER.sub(
        lambda pair: f"{pair[1]}={_MASK}" if _SECRET_NAME.search(pair[1]) else pair[0], rest
    )
    host, slash, path = re.split(r"([/?]|$)", rest, maxsplit=1)
    path = _WORD.sub(lambda word: _MASK if _RANDOM.search(word[0][:200]) else word[0], path)
    return host + slash + path + found[len(address) :]


Place = Literal[
    "agents",
    "approvals",
    "calendars",
    "consent",
    "job",
    "mcp-servers",
    "memory",
    "owner",
    "plugins",
    "providers",
    "web-hosts",
]


class WayOut(TypedDict):
    """What mends an error: a command in the terminal, and a place on the page."""

    words: str
    """As they stand in the error's message, with the command."""
    do: str
    """The same without the command, such as "Save a key"."""
    place: Place
    name: str
    """That of the agent, provider, server or job there, if it is about one."""


def way_out(do: str, command: str, place: Place, name: str = "") -> WayOut:
    return WayOut(words=f"{do} with `vault-runner {command}`", do=do, place=place, name=name)


def way_out_of(error: BaseException | None) -> WayOut | None:
    """Its own, or that of the error that caused it."""
    if isinstance(error, VaultRunnerError) and error.way_out:
        return error.way_out
    return way_out_of(error.__cause__) if error else None


class VaultRunnerError(Exception):
    """Something that the user can put right. Commands print it with no traceback.

    Its message reaches notes, logs and models, so the addresses in it are masked.
    """

    way_out: WayOut | None = None

    def __init__(self, message: str = "") -> None:
        super().__init__(masked(message))

    def mended_by(self, way: WayOut) -> Self:
        """The way's `words` are to be part of the message."""
        self.way_out = way
        return self


class Refused(VaultRunnerError):
    """The request makes sense, but cannot be carried out now (exit status 1, HTTP 409)."""


class StorageFault(Refused):
    """The vault or its index cannot be used for now. It ends a run, as a passing fault."""


class Invalid(VaultRunnerError):
    """Wrong usage or settings (exit status 2, HTTP 422).

    `fields` maps dotted settings keys to what is wrong with each, for forms.
    """

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.fields = {key: masked(fault) for key, fault in (fields or {}).items()}


class NotFound(Invalid):
    """No job, run, agent, approval or note has that name (exit status 2, HTTP 404)."""
