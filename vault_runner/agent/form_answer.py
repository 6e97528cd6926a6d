"""The answer to a form: found in a reply, mended where it has one reading, and checked.

Providers ignore, weaken and misplace schemas, so every limit is held here.
"""

import json
import re
import unicodedata
from contextlib import suppress
from typing import Any, NamedTuple

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.models.answer_text import json_objects_in
from vault_runner.agent.models.sent_schema import Schema, alternatives

_BLANK = ("", "null", "n/a", "not stated")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d{1,18})?")
_DAY_AND_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d[\d:.+Z-]*")


class UnfitAnswer(ValueError):
    """A reply holds no valid answer. The message says why, to the model and to the user."""


class FormAnswer(NamedTuple):
    values: dict[str, Any]
    cuts: list[str]
    """A sentence for each list that was longer than its limit."""


def answer_in(reply: ModelReply, schema: Schema) -> FormAnswer:
    """The one object in `reply` that fits `schema`. Raises UnfitAnswer. Its first call blocks."""
    written = json_objects_in(reply.text)
    if not reply.text and reply.reasoning.rstrip("` \n").endswith("}"):
        # LM Studio holds a model's thinking to the schema, and leaves the answer empty.
        written = json_objects_in(reply.reasoning)[-1:]
    if not written:
        raise UnfitAnswer("it holds no JSON object" if reply.text else "it is empty")
    fitting, fault = [], ""
    for each in written:
        cuts: list[str] = []
        values = _mended(_unwrapped(each, schema), schema, "", cuts)
        if not (fault := _fault(values, schema)):
            fitting.append(FormAnswer(values, cuts))
    if not fitting:
        raise UnfitAnswer(fault)
    if any(each.values != fitting[0].values for each in fitting):
        raise UnfitAnswer("it holds several JSON objects that differ")
    return fitting[0]


def _fault(value: Any, schema: Schema) -> str:
    """What is wrong with `value`, or nothing."""
    import jsonschema

    kind = jsonschema.Draft202012Validator
    errors = kind(schema, format_checker=kind.FORMAT_CHECKER).iter_errors(value)
    if (error := jsonschema.exceptions.best_match(errors)) is None:
        return ""
    if error.validator == "required":
        missing = next(name for name in error.validator_value if name not in error.instance)
        return f'it has no "{".".join(map(str, [*error.absolute_path, missing]))}"'
    given = json.dumps(error.instance, ensure_ascii=False)
    rule = json.dumps({error.validator: error.validator_value}, ensure_ascii=False)[1:-1]
    why = "was not on offer" if error.validator == "enum" else "does not fit"
    place = ".".join(map(str, error.absolute_path))
    return f'{_short(given, 80)} for "{place}" {why} ({_short(rule, 300)})'


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _unwrapped(written: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """A model may put its answer under the schema's name."""
    names = {_loosely(name) for name in schema.get("properties", ())}
    match list(written.items()):
        case [(name, dict(inner))] if names and _loosely(name) not in names:
            return inner
    return written


def _mended(value: Any, schema: Schema, name: str, cuts: list[str]) -> Any:
    """`value` as `schema` would have it spelled, or as it is if that is in doubt."""
    allowed = alternatives(schema)
    kinds = [each.get("type") for each in allowed]
    choices = [choice for each in allowed for choice in each.get("enum", ())]
    if isinstance(value, str | int | float) and choices:
        for spell in (repr, str, _loosely):
            if len(same := [each for each in choices if spell(each) == spell(value)]) == 1:
                return same[0]
    is_text = isinstance(value, str)
    if value is None or (is_text and value.strip().lower() in _BLANK):
        if "null" in kinds:
            return None
        if "default" in schema or "array" in kinds:
            return schema.get("default", [])
    shapes = [each for each in allowed if each.get("type") != "null"]
    return _in_shape(value, shapes[0], name, cuts) if len(shapes) == 1 else value


def _in_shape(value: Any, schema: Schema, name: str, cuts: list[str]) -> Any:
    match schema.get("type"), value:
        case "object", dict() if "properties" in schema:
            return _with_known_keys(value, schema, cuts)
        case "array", _:
            return _within_limit(value if isinstance(value, list) else [value], schema, name, cuts)
        case _, [only]:
            return _mended(only, schema, name, cuts)
        case "boolean", str():
            return _TRUTH.get(value.strip().lower(), value)
        case "number" | "integer", str() if _NUMBER.fullmatch(value.strip()):
            return json.loads(value)
        case "string", int() | float() if not isinstance(value, bool):
            return str(value)
        case "string", str() if schema.get("format") == "date":
            return day[1] if (day := _DAY_AND_TIME.fullmatch(value)) else value.strip()
    return value


def _with_known_keys(given: dict[str, Any], schema: Schema, cuts: list[str]) -> dict[str, Any]:
    fields = schema["properties"]
    misspelt = {_loosely(key): value for key, value in given.items() if key not in fields}
    found = {} if schema.get("additionalProperties") is False else dict(given)
    for name, field in fields.items():
        if name in given or _loosely(name) in misspelt:
            found[name] = _mended(given.get(name, misspelt.get(_loosely(name))), field, name, cuts)
        elif "default" in field:
            found[name] = field["default"]
    return found


def _within_limit(given: list[Any], schema: Schema, name: str, cuts: list[str]) -> list[Any]:
    one = schema.get("items", {})
    items = [_mended(each, one, name, cuts) for each in given]
    if schema.get("uniqueItems") or "enum" in one:
        with suppress(TypeError):  # what is not a choice at all is refused later
            items = list(dict.fromkeys(items))
    if len(items) > (most := schema.get("maxItems", len(items))):
        cuts.append(f'The model gave {len(items)} for "{name}", and the first {most} were kept.')
    return items[:most]


def _loosely(value: object) -> str:
    """Without what a model adds or changes as it copies: case, `#`, brackets, `_` for a space."""
    text = unicodedata.normalize("NFC", str(value)).strip().strip("#/[]")
    return text.replace("_", " ").casefold()
