"""The jobs note's checkboxes. Each carries a token that works once.

The ledger holds the token of every box that is on offer. Using a box, or withdrawing it, forgets
its token, so no copy of the note can make it act again.
"""

import json
import re
from collections.abc import Iterable
from secrets import token_hex
from typing import Literal, NamedTuple

from vault_runner.runs.ledger import Ledger
from vault_runner.runs.value_keys import NOTE_BOXES

# The last token on a line is the box's own. Plugins may add a date after it.
_TICKED = re.compile(r"^[ \t]*[-*+] \[[xX]\] .*%%box (\w+)%%", re.M)


class Box(NamedTuple):
    job_id: str
    action: Literal["answer", "pause", "resume", "run"]
    label: str
    """For an answer, the option that it gives."""
    question: str = ""
    """The id of the question that it answers."""

    @property
    def key(self) -> str:
        return json.dumps(self[1:])


def box_line(label: str, token: str) -> str:
    return f"- [ ] {label} %%box {token}%%"


def ticked_tokens(text: str) -> set[str]:
    return set(_TICKED.findall(text))


def offer(ledger: Ledger, job_id: str, boxes: Iterable[Box]) -> dict[Box, str]:
    """Make these the job's only boxes, and give their tokens. One that stays keeps its token."""
    where, keys = NOTE_BOXES.of(job_id), {box.key: box for box in boxes}
    tokens = ledger.values.get(where) or {}
    if tokens.keys() != keys.keys():
        with ledger.transaction():
            kept = ledger.values.get(where) or {}
            tokens = {key: kept.get(key) or token_hex(4) for key in keys}
            ledger.values.set(where, tokens or None)
    return {box: tokens[key] for key, box in keys.items()}


def use_up(ledger: Ledger, job_ids: Iterable[str], ticked: set[str]) -> dict[str, Box]:
    """Forget the tokens in `ticked`, and give the boxes of those that were still on offer."""
    used = {}
    for job_id in job_ids:
        tokens = ledger.values.get(NOTE_BOXES.of(job_id)) or {}
        for key, token in tokens.items():
            if token in ticked:
                used[token] = Box(job_id, *json.loads(key))
        left = {key: token for key, token in tokens.items() if token not in ticked}
        ledger.values.set_if_new(NOTE_BOXES.of(job_id), left or None)
    return used
