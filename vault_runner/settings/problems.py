"""Saying what is wrong with settings, in the keys that the user typed."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from vault_runner.errors import Invalid
from vault_runner.settings.schedules import KINDS

M = TypeVar("M", bound=BaseModel)

_KINDS = f"{', '.join(KINDS[:-1])} or {KINDS[-1]}"
_WORDING = {
    "missing": "is needed",
    "extra_forbidden": "is not a key here",
    "string_too_short": "is needed",
    "model_type": "should be an object, in { }",
    "model_attributes_type": "should be an object, in { }",
    "dict_type": "should be an object, in { }",
    "tuple_type": "should be a list, in [ ]",
    "union_tag_invalid": f'"kind" should be {_KINDS}',
    "union_tag_not_found": f'needs a "kind": {_KINDS}',
}


def validated(model: type[M], saved: Any, subject: str) -> M:
    """`saved` as a `model`, or Invalid with each fault under its dotted key."""
    try:
        return model.model_validate(saved)
    except ValidationError as error:
        fields = dict(map(_fault, reversed(error.errors())))
        faults = "; ".join(f"{key}: {text}".lstrip(": ") for key, text in reversed(fields.items()))
        raise Invalid(f"{subject} is not valid. {faults}.", fields) from None


def _fault(error: ErrorDetails) -> tuple[str, str]:
    keys = [str(key) for key in error["loc"] if "[" not in str(key) and key not in ("bool", "str")]
    if keys[:1] == ["schedule"]:
        del keys[1:2]  # pydantic puts the schedule's kind here
    text = _WORDING.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    if not keys and (named := re.fullmatch(r"(\w+): (.+)", text)):  # a rule about several keys
        return named[1], named[2]
    return ".".join(keys), text.removeprefix("Input ")


def misspelt_keys(value: Any, where: str, also_known: tuple[str, ...] = ()) -> Iterator[str]:
    """A warning for each unknown key that is close to a known one. Others may be Curtis's."""
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        for key in value.model_extra or ():
            known = [field.alias or name for name, field in fields.items()] + list(also_known)
            spellings = {name.lower(): name for name in known}
            close = get_close_matches(key.lower(), spellings, n=1, cutoff=0.75)
            if close and key not in known:
                yield f'{where}: "{key}" is ignored. Did you mean "{spellings[close[0]]}"?'
        for name in value.model_fields_set & fields.keys():
            yield from misspelt_keys(getattr(value, name), where)
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from misspelt_keys(item, where)
