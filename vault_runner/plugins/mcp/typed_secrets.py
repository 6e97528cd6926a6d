"""Taking the secrets that were typed into an MCP server's headers or environment out of it."""

import re
from secrets import token_hex
from typing import Any

from vault_runner.plugins import Invalid
from vault_runner.plugins.kit import Saved, cleaned
from vault_runner.plugins.mcp.server import VARIABLE, as_object

_SECRET_NAME = re.compile(r"(auth|authorization|cookie|key|password|secret|token)$", re.IGNORECASE)
_SCHEME = re.compile(r"(bearer|basic|token) +", re.IGNORECASE)
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_GENERATED = re.compile(r"MCP_\w+_[0-9A-F]{8}")
PAIRS = ("env", "headers")


def tidy_pairs(typed: Saved, before: Saved) -> Saved:
    """`typed` with each new header or variable as a name and a value."""
    result = dict(typed)
    for key in PAIRS:
        if isinstance(given := as_object(typed.get(key)), dict):
            old = _pairs(before, key)
            result[key] = dict(
                (name, value) if value in (None, old.get(name)) else _pair(key, name, value)
                for name, value in given.items()
            )
    return result


def without_secrets(typed: Saved, before: Saved) -> tuple[Saved, dict[str, str]]:
    """`typed` with a `${VARIABLE}` for each new secret, and those secrets by variable.

    `before` is the server as it is saved. A secret that was put there by hand is left alone.
    """
    result, found = dict(typed), {}
    for key in PAIRS:
        old = _pairs(before, key)
        for name, value in _pairs(typed, key).items():
            if value != old.get(name) and _is_secret(name, value):
                # A new value under the same variable keeps the server's consent.
                kept = generated({key: {name: old.get(name)}})
                variable = kept.pop() if kept else _new_variable(name)
                scheme = match[0] if (match := _SCHEME.match(value)) else ""
                found[variable] = cleaned(value.removeprefix(scheme))
                result[key] = _pairs(result, key) | {name: f"{scheme}${{{variable}}}"}
    return result, found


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


def generated(server: Saved) -> set[str]:
    values = (str(value) for key in PAIRS for value in _pairs(server, key).values())
    return {name for value in values for name in VARIABLE.findall(value) if _GENERATED.match(name)}


def _pairs(server: Saved, key: str) -> dict[str, Any]:
    pairs = as_object(server.get(key))
    return pairs if isinstance(pairs, dict) else {}
