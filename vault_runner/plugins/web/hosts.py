"""The plugin's settings, and which hosts they allow."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

from pydantic import Field, PrivateAttr

from vault_runner.plugins import Invalid, RunFailed
from vault_runner.plugins.kit import Model, OneOrMany, Options, validated
from vault_runner.plugins.web.headers import SecretHeader, is_header_name

if TYPE_CHECKING:
    from httpx2 import URL

_HOST = re.compile(r"[\w-]+(\.[\w-]+)*|[0-9a-f.]*:[0-9a-f:.]+")
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")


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


class HostHeader(NamedTuple):
    rule: HostRule
    name: str
    secret: SecretHeader

    @property
    def id(self) -> str:
        return f"{self.rule}:{self.name.lower()}"

    @property
    def account(self) -> str:
        return self.secret.account(str(self.rule), self.name)

    def may_go_to(self, url: URL) -> bool:
        """A model chooses the address, so it must not get a secret sent in the clear.

        Nor to another service on that machine. The user allows either by naming the port.
        """
        if self.rule.port not in (None, 443) or _LOOPBACK.fullmatch(self.rule.host):
            return True
        return url.scheme == "https" and url.port in (None, 443)


def host_header(host: str, name: str, saved: Any) -> HostHeader:
    rule, name = host_rule(host), name.strip()
    if rule.host[0] == "*":
        raise Invalid("A secret header is for one host, with no *.", {"host": "has no *"})
    if not is_header_name(name):  # it may hold the secret, so it is not repeated
        fault = "is a name such as Authorization, without its value"
        raise Invalid(f"A header for {rule} {fault}.", {"name": fault})
    return HostHeader(rule, name, validated(SecretHeader, saved, f"The {name} header for {rule}"))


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


class WebSettings(Model):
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

    def problems(self) -> list[str]:
        """This can block."""
        rules, problems = self.rules_and_problems()
        headers, faults = self.headers_and_problems()
        for header in headers:
            try:
                self._value_of(header)
            except RunFailed as error:
                faults.append(str(error))
        return [*problems, *filter(None, map(self.withheld, rules)), *faults]

    def headers_and_problems(self) -> tuple[list[HostHeader], list[str]]:
        headers, problems = [], []
        for host, named in self.headers.items():
            for name, saved in named.items():
                try:
                    headers.append(host_header(host, name, saved))
                except Invalid as error:
                    problems.append(f"`plugins.web.headers`: {error}")
        return headers, problems

    def headers_for(self, url: URL) -> dict[str, str]:
        """Raises RunFailed if one of the host's cannot be sent. This can block."""
        own = [each for each in self.headers_and_problems()[0] if each.rule.allows(url)]
        if own and not any(each.may_go_to(url) for each in own):
            raise RunFailed(
                f"{url} was not read: the headers of {own[0].rule} go only to its https address.",
                "Use that, or set the header for the host with its port.",
            )
        return {each.name: self._value_of(each) for each in own if each.may_go_to(url)}

    def _value_of(self, header: HostHeader) -> str:
        value = header.secret.read(str(header.rule), header.name)
        if refusal := self._options.withheld("header", header.id):
            raise RunFailed(refusal)
        return value

    def rules_and_problems(self) -> tuple[list[HostRule], list[str]]:
        """Parse `allowed_hosts`. Returns the rules, and a problem for each invalid entry."""
        rules, problems = [], []
        for typed in hosts_in(" ".join(self.allowed_hosts)):
            try:
                rules.append(host_rule(typed))
            except Invalid as error:
                problems.append(f"`plugins.web.allowedHosts`: {error}")
        return list(dict.fromkeys(rules)), problems
