"""The schema that each provider is sent for a form: only the words that it takes.

What is left out is put in the description, where the model still reads it. The answer is checked
against the whole schema by `agent/form_answer.py`, so no limit depends on the provider.
"""

import json
from collections.abc import Mapping
from typing import Any

from vault_runner.agent.models.providers import ModelRef

Schema = dict[str, Any]

_SHAPE = frozenset(
    ("type", "properties", "required", "additionalProperties", "items", "enum", "anyOf")
)
_RANGE = frozenset(("minimum", "maximum"))
_HOSTED = _SHAPE | _RANGE | {"format", "pattern", "minItems", "maxItems"}
_NOT_FOR_THE_MODEL = ("default", "description", "title")
_NOT_FOR_TOOLS = ("title", "$schema", "discriminator")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_INNER_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")


def sent_schema(ref: ModelRef, schema: Schema) -> Schema:
    return _cut_down(schema, _words_taken(ref))


def sent_parameters(schema: Any) -> Any:
    """A tool's schema for Chat Completions. An MCP server's may hold words that Gemini refuses."""
    if isinstance(schema, list):
        return list(map(sent_parameters, schema))
    if not isinstance(schema, Mapping):
        return schema
    sent = {word: value for word, value in schema.items() if word not in _NOT_FOR_TOOLS}
    for word, value in sent.items():
        if word in _INNER_SCHEMAS:
            sent[word] = sent_parameters(value)
        elif word in _SCHEMAS_BY_NAME and isinstance(value, Mapping):
            sent[word] = {name: sent_parameters(inner) for name, inner in value.items()}
    if sent.get("type") == "object":
        sent.setdefault("properties", {})  # OpenAI refuses an object that has none
    return sent


def alternatives(schema: Schema) -> list[Schema]:
    """The schemas of one type each that `schema` allows, however it spells the choice."""
    if "anyOf" in schema:
        return [each for branch in schema["anyOf"] for each in alternatives(branch)]
    kinds, choices = schema.get("type"), schema.get("enum")
    if kinds is None and choices:
        kinds = list(dict.fromkeys(map(_type_of, choices)))
    if not isinstance(kinds, list):
        return [schema]
    rest = {key: value for key, value in schema.items() if key not in _NOT_FOR_THE_MODEL}
    found = []
    for kind in kinds:
        fitting = [each for each in choices or () if _type_of(each) == _type_of_kind(kind)]
        if choices is None or fitting:
            one = rest | {"type": kind} | ({"enum": fitting} if fitting else {})
            found.append({"type": "null"} if kind == "null" else one)
    return found


def _words_taken(ref: ModelRef) -> frozenset[str]:
    """A gateway passes the schema on, so the model's name counts as well as the address."""
    vendor, name = ref.endpoint.vendor, ref.model.lower()
    if vendor == "anthropic" or "claude" in name:
        return _SHAPE | {"format"}
    if vendor == "gemini" or "gemini" in name:
        return _SHAPE | _RANGE  # it finds a list of choices with `maxItems` too complex
    # A local server makes a grammar of the limits, which keeps a small model from running on.
    return _HOSTED if vendor else _HOSTED | {"minLength", "maxLength"}


def _cut_down(schema: Schema, taken: frozenset[str]) -> Schema:
    # Anthropic, Gemini and LM Studio each refuse or mishandle a list of types, and take `anyOf`.
    first, *others = alternatives(schema)
    said = [schema.get("description", "")]
    if others:
        sent: Schema = {"anyOf": [_cut_down(each, taken) for each in (first, *others)]}
    else:
        sent = {word: value for word, value in first.items() if word in taken}
        said += [
            f"{word}: {json.dumps(value)}."
            for word, value in first.items()
            if word not in taken and word not in _NOT_FOR_THE_MODEL
        ]
        if "items" in sent:
            sent["items"] = _cut_down(sent["items"], taken)
        if "properties" in sent:
            sent["properties"] = {k: _cut_down(v, taken) for k, v in sent["properties"].items()}
    return sent | ({"description": text} if (text := " ".join(said).strip()) else {})


def _type_of(value: object) -> str:
    return {str: "string", bool: "boolean", type(None): "null"}.get(type(value), "number")


def _type_of_kind(kind: str) -> str:
    return "number" if kind == "integer" else kind
