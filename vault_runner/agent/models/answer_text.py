"""What a model wrote, made usable: its answer without the thinking, and the JSON in it."""

import json
import re
from typing import Any

from vault_runner.vault.syntax.markdown import mask_code

_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>")
_OBJECT_OPENING = re.compile(r'\{\s*["}]')
_MOST_OBJECTS = 50


def without_thinking(text: str) -> str:
    """The answer alone. Some chat templates open the thinking themselves, so only its end shows."""
    text = text.strip()
    if (opening := _THINK_TAG.match(text)) and not opening[1]:
        # Thinking is often careless with backticks, which could hide where it ends.
        tags = [*_THINK_TAG.finditer(mask_code(text)), *_THINK_TAG.finditer(text)]
        text = next((text[tag.end() :].lstrip() for tag in tags if tag[1]), "")
    kept: list[str] = []
    position, opened = 0, None
    for tag in _THINK_TAG.finditer(mask_code(text)) if "think" in text else ():
        if not tag[1]:
            opened = tag.start() if opened is None else opened
            continue
        kept = [] if opened is None else [*kept, text[position:opened]]
        position, opened = tag.end(), None
    return "".join([*kept, text[position:]]).strip()


def json_objects_in(text: str) -> list[dict[str, Any]]:
    """The outermost JSON objects in an answer, which models like to wrap in fences or prose."""
    decoder, found, position = json.JSONDecoder(strict=False), [], 0
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OBJECT_OPENING.search(text, position)):
            break
        try:
            parsed, position = decoder.raw_decode(text, opening.start())
            found.append(json_object(json.dumps(parsed)))
        except json.JSONDecodeError as error:
            position = max(error.pos, opening.end())  # so a part is not taken for the whole
        except (ValueError, RecursionError):
            break
    return [each for each in found if each is not None]


def json_in(text: str) -> dict[str, Any] | None:
    """The last JSON object in an answer for which no schema was given."""
    return next(reversed(json_objects_in(text)), None)


def json_object(raw: str) -> dict[str, Any] | None:
    try:
        parsed = json.loads(raw)
        json.dumps(parsed, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def whole_characters(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file or database will take."""
    return text.encode(errors="replace").decode()
