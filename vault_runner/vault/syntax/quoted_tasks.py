"""Tasks that are quoted in a report, and must not count as tasks a second time."""

import re

from vault_runner.vault.syntax.markdown import mask_code

_BOX = re.compile(r"^(?:>|[^\S\n])*+(?:(?:[-*+]|\d{1,9}[.)])[^\S\n]+)+(\[(.)\])(?=\s|$)", re.M)
_SHOWN_AS = {"x": "☑", "X": "☑", "-": "☒"}


def without_live_tasks(text: str) -> str:
    """`text` with a picture of a box for each checkbox, which no plugin takes for a task."""
    parts, end = [], 0
    for box in _BOX.finditer(mask_code(text)):
        parts += [text[end : box.start(1)], _SHOWN_AS.get(box[2], "☐")]
        end = box.end(1)
    return "".join([*parts, text[end:]])
