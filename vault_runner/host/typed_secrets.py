"""Taking the secrets that were typed into an MCP server's headers or environment out of it."""

import re
from secrets import token_hex
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.plugins.mcp.server import VARIABLE, as_object, secret_account
from vault_runner.settings import secrets
from vault_runner.settings.edits import SavedJson

_SECRET_NAME = re.compile(r"(auth|authorization|cookie|key|password|secret|token)$", re.IGNORECASE)
_SCHEME = re.compile(r"(bearer|basic|token) +", re.IGNORECASE)
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_GENERATED = re.compile(r"MCP_\w+_[0-9A-F]{8}")
_PAIRS = ("env", "headers")


def without_secrets(typed: SavedJson, before: SavedJson) -> tuple[SavedJson, dict[str, str]]:
    """`typed` with a `${VARIABLE}` for each new secret, and those secrets by variable.

    `before` is the server as it is saved. A secret that was put there by hand is left alone.
    """
    result, found = dict(typed), {}
    for key in _PAIRS:
        given, old = as_object(typed.get(key)), _pairs(before, key)
        if not isinstance(given, dict):
            continue
        pairs = dict(
            (name, value) if value is None or old.get(name) == value else _pair(key, name, value)
            for name, value in given.items()
        )
        for name, value in pairs.items():
            if value != old.get(name) and _is_secret(name, value):
                # A new value under the same variable keeps the server's consent.
                kept = _generated({key: {name: old.get(name)}})
                variable = kept.pop() if kept else _new_variable(name)
                scheme = match[0] if (match := _SCHEME.match(value)) else ""
                found[variable] = secrets.cleaned(value.removeprefix(scheme))
                pairs[name] = f"{scheme}${{{variable}}}"
        if pairs != given:
            result[key] = pairs
    return result, found


def keep_secrets(found: dict[str, str]) -> None:
    for variable, secret in found.items():
        secrets.save_secret(secret_account(variable), secret)


def forget_unused_secrets(before: SavedJson, servers: list[SavedJson]) -> None:
    """Delete the secrets that were taken out of `before`, unless one of `servers` needs them."""
    for variable in _generated(before).difference(*map(_generated, servers)):
        secrets.delete_secret(secret_account(variable))


def _pair(key: str, name: str, value: Any) -> tuple[str, Any]:
    if value == "" and ":" in name:  # a whole line, as a service's manual prints it
        name, value = (part.strip() for part in name.split(":", 1))
    if not _NAME.fullmatch(name):  # it may hold the secret, so it is not repeated
        fault = 'should be written as "Name: value", one a line'
        raise Invalid(f"The MCP server's {key} {fault}.", {key: fault})
    return name, value


def _is_secret(name: str, value: Any) -> bool:
    is_literal = isinstance(value, str) and value.strip() and "${" not in value
    return bool(is_literal and (_SECRET_NAME.search(name) or _SCHEME.match(value)))


def _new_variable(name: str) -> str:
    """The keyring is shared by all vaults, so the name is made unique."""
    return "_".join(("MCP", *re.findall(r"[A-Za-z0-9]+", name), token_hex(4))).upper()


def _generated(server: SavedJson) -> set[str]:
    values = (str(value) for key in _PAIRS for value in _pairs(server, key).values())
    return {name for value in values for name in VARIABLE.findall(value) if _GENERATED.match(name)}


def _pairs(server: SavedJson, key: str) -> dict[str, Any]:
    pairs = as_object(server.get(key))
    return pairs if isinstance(pairs, dict) else {}
