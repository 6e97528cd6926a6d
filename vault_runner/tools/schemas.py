"""A tool's arguments as JSON Schema: whole for the job editor, and brief for a model."""

from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel

Schema = dict[str, Any]
T = TypeVar("T")

_UNLISTED = "unlisted"
Unlisted = Annotated[T, _UNLISTED]
"""An optional argument that works, and is in the job editor, but that a model is not told of."""

# A call that is out of bounds gets an error that states it.
_UNSAID = ("default", "minimum", "maximum", "minLength", "maxLength", "maxItems")


@lru_cache(256)
def whole_schema(arguments: type[BaseModel]) -> Schema:
    """Callers share it, so none may change it."""
    schema = arguments.model_json_schema()
    schema.pop("description", None)  # the class's docstring is for us
    for model in (schema, *schema.get("$defs", {}).values()):
        for part in (model, *model.get("properties", {}).values()):
            part.pop("title", None)  # it repeats the name
    return schema


def brief_schema(whole: Schema, arguments: type[BaseModel]) -> Schema:
    """`whole` without what a model need not be told, since every model call pays for it.

    A call is still checked against all of it.
    """
    fields = arguments.model_fields.items()
    unlisted = {field.alias or name for name, field in fields if _UNLISTED in field.metadata}
    listed = {name: of for name, of in whole.get("properties", {}).items() if name not in unlisted}
    return _brief(whole | {"properties": listed})


def _brief(schema: Schema) -> Schema:
    brief = {k: v for k, v in schema.items() if k not in _UNSAID}
    if brief.get("additionalProperties") is False:
        del brief["additionalProperties"]
    if "properties" in brief:
        brief["properties"] = {name: _brief(of) for name, of in brief["properties"].items()}
    if isinstance(brief.get("items"), dict):
        brief["items"] = _brief(brief["items"])
    if choices := brief.get("anyOf"):
        needless = [{"type": "integer"}] * ({"type": "number"} in choices)
        needless += [{"type": "null"}] * (schema.get("default", "required") is None)
        brief["anyOf"] = [_brief(choice) for choice in choices if choice not in needless]
        if len(brief["anyOf"]) == 1:
            brief = brief.pop("anyOf")[0] | brief
    return brief
