"""Turning options into the JSON patches that the host takes."""

import json
import shlex
from collections.abc import Iterable
from functools import reduce
from typing import Any

import click

from vault_runner.cli.command import F

set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="KEY=VALUE",
    help="Any settings key, such as limits.maxTurns=6. The value null removes it.",
)

MODEL_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "--max-output": (
        "modelOptions.maxOutputTokens",
        {"type": int, "metavar": "TOKENS", "help": "For one reply, its reasoning included."},
    ),
    "--temperature": ("modelOptions.temperature", {"type": float}),
    "--effort": (
        "modelOptions.reasoningEffort",
        {"type": click.Choice(["none", "minimal", "low", "medium", "high", "xhigh"])},
    ),
    "--context-size": (
        "modelOptions.contextSize",
        {"type": int, "metavar": "TOKENS", "help": "The most that the model is given at once."},
    ),
}
"""Each flag's settings key, and its arguments for click."""


def model_flags(function: F) -> F:
    for flag, (_, settings) in reversed(MODEL_FLAGS.items()):
        function = click.option(flag, **settings)(function)
    return function


def model_values(options: dict[str, Any]) -> dict[str, Any]:
    """What was given for `model_flags`, by dotted settings key."""
    return {key: options[flag[2:].replace("-", "_")] for flag, (key, _) in MODEL_FLAGS.items()}


def value_of(text: str) -> Any:
    """`text` parsed as JSON, or unchanged if it is not valid JSON."""
    try:
        return json.loads(text, parse_constant=str)  # NaN is not JSON
    except (ValueError, RecursionError):
        return text


def pair(assignment: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not (key and equals):
        raise click.UsageError(f'"{assignment}" is not KEY=VALUE.')
    return key.strip(), value


def patch_of(values: dict[str, Any], assignments: Iterable[str] = ()) -> dict[str, Any]:
    """Build a nested patch from dotted keys, leaving out options that were not given."""
    given = {key: value for key, value in values.items() if value is not None and value != ()}
    given |= {key: value_of(text) for key, text in map(pair, assignments)}
    patch: dict[str, Any] = {}
    for dotted, value in given.items():
        *parents, last = dotted.split(".")
        holder = reduce(
            lambda level, key: level.setdefault(key, {}) if isinstance(level, dict) else None,
            parents,
            patch,
        )
        if not isinstance(holder, dict):
            raise click.UsageError(f'"{dotted}" is inside a value that is given too.')
        holder[last] = list(value) if isinstance(value, tuple) else value
    return patch


def model_choices(pairs: Iterable[str]) -> tuple[dict[str, str], ...]:
    """Turn each PROVIDER/MODEL into the object that the settings store."""
    split = [text.partition("/") for text in pairs]
    return tuple({"providerId": provider, "modelId": model} for provider, _, model in split)


def step_of(text: str) -> Any:
    """A job's step: as JSON, or as a tool's name, its arguments, and after a `|` its other keys."""
    if text.lstrip().startswith("{"):
        return _json(text)
    tool, _, rest = text.strip().partition(" ")
    if rest.lstrip().startswith("{"):
        return {"tool": tool, "arguments": _json(rest)}
    words = _words(rest)
    bar = words.index("|") if "|" in words else len(words)
    arguments = {"arguments": _pairs(words[:bar])} if words[:bar] else {}
    return {"tool": tool, **arguments, **_pairs(words[bar + 1 :])}


def filter_of(text: str) -> Any:
    """A job's `forEach`: true, step=NAME, a folder, or `list_notes`'s arguments."""
    if text.strip().lower() == "true":
        return True
    if text.startswith('{"'):
        return _json(text)
    given = _pairs(_words(text)) if "=" in text else {"folder": text}
    return given["step"] if list(given) == ["step"] else given


def fields_of(assignments: Iterable[str]) -> dict[str, Any] | None:
    """A form's `fields`, each from NAME=TYPE, NAME=ONE,OTHER or NAME=JSON."""
    kinds = ((name, value_of(text)) for name, text in map(pair, assignments))
    return {
        name: [*map(str.strip, kind.split(","))] if isinstance(kind, str) and "," in kind else kind
        for name, kind in kinds
    } or None


def names_of(text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [] if text.strip().lower() == "none" else text.replace(",", " ").split()


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise click.UsageError(f"{text} is not valid JSON: {error}.") from None


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.UsageError(f"{text} cannot be read: {str(error).lower()}.") from None


def _pairs(words: Iterable[str]) -> dict[str, Any]:
    """A key that is given more than once has a list, and so has `where`."""
    found: dict[str, list[Any]] = {}
    for key, text in map(pair, words):
        found.setdefault(key, []).append(value_of(text))
    return {
        key: values if values[1:] or (key == "where" and isinstance(values[0], str)) else values[0]
        for key, values in found.items()
    }
