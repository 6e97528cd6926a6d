"""The secrets that go with a request to one provider. Nothing else reads them."""

import os
import re
from dataclasses import dataclass, field
from typing import Any

from vault_runner.agent.faults import ProviderRefusal
from vault_runner.agent.models.providers import Endpoint
from vault_runner.errors import WayOut, way_out
from vault_runner.settings.agents import VARIABLE

MESSAGES_VERSION = {"anthropic-version": "2023-06-01"}
"""The one that gateways and local servers speak too."""
_KEY_LIKE = re.compile(r"\b(sk|gsk)[-_][\w*-]{6,}|\bAIza[\w*-]{10,}")
_SHORTEST_SECRET = 4


@dataclass(frozen=True, repr=False)
class Credentials:
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()

    def redact(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]") if len(secret) >= _SHORTEST_SECRET else text
        return _KEY_LIKE.sub("[key]", text)


def key_advice(endpoint: Endpoint) -> str:
    variable = f", or set {endpoint.key_variable}" if endpoint.key_variable else ""
    return f"{saving_a_key(endpoint)['words']}{variable}."


def saving_a_key(endpoint: Endpoint) -> WayOut:
    return way_out("Save a key", f"keys set {endpoint.id}", "providers", endpoint.id)


def credentials_of(endpoint: Endpoint, key: str | None) -> Credentials:
    if key is None and endpoint.needs_key:
        raise _no_key(f"There is no key for {endpoint}.", key_advice(endpoint)).mended_by(
            saving_a_key(endpoint)
        )
    if key and not _fits_a_header(key):
        raise _no_key(
            f"The key for {endpoint} holds a character that no key has.", key_advice(endpoint)
        ).mended_by(saving_a_key(endpoint))
    secrets = [key] if key else []

    def value_of(variable: re.Match[str]) -> str:
        value = os.environ.get(variable[1], "").strip()
        if not value or not _fits_a_header(value):
            raise _no_key(
                f"The variable {variable[1]}, which {endpoint} is sent, "
                + ("is not one line of ASCII." if value else "is not set."),
                "Set it in the host's environment, or change the provider's `headers` or `body`.",
            )
        secrets.append(value)
        return value

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: filled(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [filled(inner) for inner in value]
        return VARIABLE.sub(value_of, value) if isinstance(value, str) else value

    own = {name.lower(): filled(value).strip() for name, value in endpoint.headers.items()}
    return Credentials(_key_headers(endpoint, key) | own, filled(endpoint.body), tuple(secrets))


def _no_key(cause: str, advice: str) -> ProviderRefusal:
    return ProviderRefusal(cause, advice).about("key")


def _key_headers(endpoint: Endpoint, key: str | None) -> dict[str, str]:
    bearer = {"authorization": f"Bearer {key}"} if key else {}
    if endpoint.api != "anthropic" and endpoint.vendor != "anthropic":
        return bearer
    headers = MESSAGES_VERSION | ({"x-api-key": key} if key else {})
    # Other servers that speak Messages take one header or the other.
    return headers if endpoint.vendor == endpoint.api else headers | bearer


def _fits_a_header(value: str) -> bool:
    return value.isascii() and value.isprintable()
