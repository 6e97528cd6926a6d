"""JSON from outside as rows, for the built-ins that read addresses, files and servers."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic import Field

from vault_runner.plugins import Invalid

NESTED = Field("", description="For JSON: the array to list, such as data.items")
_HALF_A_PAIR = re.compile(r"\\u[dD][89a-fA-F]")


def parsed_json(text: str, subject: str) -> Any:
    """An array or an object, or the lines of JSON Lines. Raises Invalid. Blocks."""
    text = text.removeprefix("\ufeff").strip()
    if not text.startswith(("[", "{")):
        raise Invalid(f"{subject} is not a JSON array or object, so it has no rows.")
    try:
        data = _values(text)
        if _HALF_A_PAIR.search(text):  # an emoji that was cut in half fits in no file
            data = json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{subject} is not valid JSON: {error}.") from None
    return data


def json_in(text: str, subject: str, is_needed: bool) -> Any:
    """As `parsed_json`. Unless it `is_needed`, text that is not JSON gives None."""
    with suppress(*() if is_needed else (Invalid,)):
        return parsed_json(text, subject)
    return None


def _values(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        with suppress(ValueError):
            return [json.loads(line) for line in text.split("\n") if line.strip()]
        raise
