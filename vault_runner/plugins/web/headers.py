"""A secret header for an allowed host. Its value is never among the settings."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import model_validator

from vault_runner.plugins import ConnectionKind, ConnectionSettings, Input, Invalid, RunFailed
from vault_runner.plugins.web.hosts import host_rule

if TYPE_CHECKING:
    from httpx2 import URL

_NAME = re.compile(r"[A-Za-z0-9_-]{1,100}")
_SET_BY_THE_CLIENT = ("host", "content-length", "transfer-encoding", "connection")
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")


def header_name(host: str, header: str) -> str:
    """What the two are called together, as a connection."""
    rule, header = host_rule(host), header.strip()
    if rule.host[0] == "*":
        raise Invalid("A secret header is for one host, with no *.", {"host": "has no *"})
    if not _NAME.fullmatch(header) or header.lower() in _SET_BY_THE_CLIENT:
        fault = "is a name such as Authorization, without its value"  # so it is not repeated
        raise Invalid(f"A header for {rule} {fault}.", {"name": fault})
    return f"{rule}:{header}"


class SecretHeader(ConnectionSettings):
    value: Annotated[str, Input("Value", secret=True, variable="env")] = ""

    @model_validator(mode="after")
    def _can_be_sent(self) -> Self:
        header_name(self.host, self.header)
        if not (self.value.isascii() and self.value.isprintable()):
            raise ValueError("value: is one line of ASCII")
        return self

    @property
    def host(self) -> str:
        return self.name.rpartition(":")[0]

    @property
    def header(self) -> str:
        return self.name.rpartition(":")[2]

    def may_go_to(self, url: URL) -> bool:
        """A model chooses the address, so it must not get a secret sent in the clear.

        Nor to another service on that machine. The user allows either by naming the port.
        """
        rule = host_rule(self.host)
        if rule.port not in (None, 443) or _LOOPBACK.fullmatch(rule.host):
            return True
        return url.scheme == "https" and url.port in (None, 443)


def headers_for(url: URL, saved: ConnectionKind[SecretHeader]) -> dict[str, str]:
    """Raises RunFailed if one of the host's cannot be sent. This can block."""
    valid = (entry.connection for entry in saved.entries if entry.connection)
    own = [each for each in valid if host_rule(each.host).allows(url)]
    if own and not any(each.may_go_to(url) for each in own):
        raise RunFailed(
            f"{url} was not read: the headers of {own[0].host} go only to its https address.",
            "Use that, or set the header for the host with its port.",
        )
    try:
        return {each.header: saved.use(each.name).value for each in own if each.may_go_to(url)}
    except Invalid as error:
        raise RunFailed(str(error)) from error
