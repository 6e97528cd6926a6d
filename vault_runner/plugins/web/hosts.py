"""The plugin's settings, and which hosts they allow."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from pydantic import Field, PrivateAttr

from vault_runner.plugins import Invalid
from vault_runner.plugins.kit import OneOrMany, Options, SettingsModel, validated

if TYPE_CHECKING:
    from httpx2 import URL

_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f.]*:[0-9a-f:.]+")


class HostRule(NamedTuple):
    host: str
    """In lower case and ASCII. `*.` in front stands for any subdomain."""
    port: int | None

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host

    def allows(self, url: URL) -> bool:
        port = url.port or (443 if url.scheme == "https" else 80)
        return self.covers(HostRule(_host_of(url), port))

    def covers(self, other: HostRule) -> bool:
        host = other.host
        named = host.endswith(self.host[1:]) if self.host[0] == "*" else host == self.host
        return named and (self.port is None or other.port in (None, self.port))


def host_rule(typed: str) -> HostRule:
    """Parse a rule from a host name, or from any address on that host."""
    from httpx2 import URL, InvalidURL

    text = re.sub(r"^[a-zA-Z]+://", "", typed.strip())
    wildcard = "*." if text.startswith("*.") else ""
    with suppress(InvalidURL, ValueError):
        # The client's own parser, so that both read a name alike. With a scheme that has no
        # default port, :80 and :443 are kept.
        url = URL(f"host://{text.removeprefix(wildcard)}")
        if _HOST.fullmatch(_host_of(url)) and (url.port is None or 0 < url.port < 65536):
            return HostRule(wildcard + _host_of(url), url.port)
    raise Invalid(
        f'"{typed}" is not a host. Write example.org, *.example.org or localhost:8080.',
        {"allowedHosts": f'"{typed}" is not a host'},
    )


def hosts_in(typed: str) -> list[str]:
    """Split text into hosts at spaces and commas. An address with a path keeps its commas."""
    words = (word.strip(",") for word in typed.split())
    return [host for word in words for host in ([word] if "/" in word else word.split(",")) if host]


def _host_of(url: URL) -> str:
    return url.raw_host.decode("ascii").lower().removesuffix(".")


class WebSettings(SettingsModel):
    allowed_hosts: Annotated[tuple[str, ...], OneOrMany] = ()
    max_bytes: Annotated[int, Field(ge=1000, le=50_000_000)] = 5_000_000
    """Of one answer, once it is decompressed."""
    timeout_seconds: Annotated[float, Field(gt=0, le=100)] = 30
    """For one address, redirects included."""
    max_pages: Annotated[int, Field(ge=1, le=200)] = 10
    """Of JSON rows, where each page names the next in its `Link` header."""
    headers: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Secret headers, by host and by name. Each is checked alone."""

    _options: Options = PrivateAttr()

    @classmethod
    def of(cls, options: Options) -> Self:
        found = validated(cls, options.plugins.get("web", {}), "`plugins.web`")
        found._options = options
        return found

    def withheld(self, rule: HostRule) -> str | None:
        """Why the host may not be read, while it lacks consent on this machine."""
        return self._options.withheld("web", str(rule))

    @property
    def rules(self) -> list[HostRule]:
        """Those of `allowed_hosts` that are valid. `WebHosts` reports the others."""
        rules = []
        for typed in hosts_in(" ".join(self.allowed_hosts)):
            with suppress(Invalid):
                rules.append(host_rule(typed))
        return list(dict.fromkeys(rules))
