"""An approval's checkboxes in its run note: their text, and what the ticks in them mean."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vault_runner.errors import Refused
from vault_runner.runs.ledger.approvals import Approval
from vault_runner.vault.changes.items import Correction, Item, ItemChoice
from vault_runner.vault.syntax.active_content import make_inert

Ticks = Mapping[str, bool]
"""By box: "3" is item 3, and "3.0.2" is the third candidate of its first choice."""


class Ticked(NamedTuple):
    only: list[int] | None
    """None if the items have no boxes."""
    corrections: list[Correction]


def decided_mark(approval: Approval) -> str:
    """What a ledger that is out of date learns the decision from."""
    state = "approved" if approval.state == "approved" else "denied"
    return f"%%vault-runner-decided {approval.token} {state}%%"


def checkboxes(approval: Approval, items: Sequence[Item], ticks: Ticks | None = None) -> str:
    """Approve and Deny. Where there is more to choose, a box for each item and candidate too."""
    waiting = [item for item in items if item["state"] == "waiting"]
    approve, deny = (f"- [ ] {_decision(approval, label)}" for label in ("Approve", "Deny"))
    lines = [line for item in waiting for line in _item_boxes(approval, item, ticks or {})]
    if len(lines) < 2 and all(item["is_sure"] for item in waiting):
        return f"{approve}\n{deny}"
    return "\n".join((*lines, f"{approve} the ticked items", f"{deny} all"))


def item_words(item: Item) -> str:
    return _inert(f"Item {item['number']}: {item['words']}")


def boxes_of(approval: Approval) -> re.Pattern[str]:
    # Only at the start of a line: whatever is added to a note later goes inside a callout.
    box = _decision(approval, "(?P<label>Approve|Deny)")
    item = _mark(approval, r"(?P<key>[0-9]{1,9}(?:\.[0-9]{1,9}){0,2})")
    indent = r"(?:[ \t]+(?=.*%%vault-runner-item ))?"  # of a candidate
    return re.compile(rf"^{indent}[-*+] \[(?P<mark>.)\] (?:{box}|.*{item}).*\n?", re.M)


def decisions(note: str, approval: Approval) -> set[str]:
    """Which of "Approve" and "Deny" are ticked."""
    boxes = boxes_of(approval).finditer(note)
    return {box["label"] for box in boxes if box["label"] and box["mark"] in "xX"}


def ticks_in(note: str, approval: Approval) -> Ticks:
    boxes = boxes_of(approval).finditer(note)
    return {box["key"]: box["mark"] in "xX" for box in boxes if box["key"]}


def ticked(waiting: Sequence[Item], ticks: Ticks) -> Ticked:
    """To tick a candidate is to take its item with that in place of what was proposed."""
    if not ticks:
        return Ticked(None, [])
    only = [item["number"] for item in waiting if ticks.get(str(item["number"]))]
    corrections = []
    for item in waiting:
        number = item["number"]
        for place, choice in enumerate(item["choices"]):
            boxes = list(_candidate_boxes(item, place, choice))
            values = [box.value for box in boxes if ticks.get(box.key, box.is_ticked)]
            if values == [box.value for box in boxes if box.is_ticked]:
                continue
            if values[1:] and not choice["is_list"]:
                raise Refused(f"Item {number} has {len(values)} candidates ticked. Tick one.")
            if number not in only and item["is_sure"] and set(values) <= set(choice["values"]):
                continue  # it is unticked, and nothing else is asked for
            correction = Correction(item=number, note=choice["note"])
            if choice["property"]:
                correction.update({"property": choice["property"], "value": [*values]})
            else:
                correction["folder"] = values[0] or "/"
            corrections.append(correction)
    return Ticked(only, corrections)


class _Box(NamedTuple):
    key: str
    value: str
    words: str
    is_ticked: bool
    """At first."""


def _candidate_boxes(item: Item, place: int, choice: ItemChoice) -> Iterator[_Box]:
    if len(choice["candidates"]) < 2:
        return
    for rank, candidate in enumerate(choice["candidates"]):
        value, name = candidate["value"], choice["property"]
        stands = item["is_sure"] and value in choice["values"]
        if stands and not choice["is_list"]:
            continue  # the item's own box is for that
        words = f"{name}: {value}" if name else value or "The top of the vault"
        words += " instead" * (item["is_sure"] and not choice["is_list"])
        words += f" ({candidate['reason']})" if candidate["reason"] and not item["is_sure"] else ""
        yield _Box(f"{item['number']}.{place}.{rank}", value, words, stands)


def _item_boxes(approval: Approval, item: Item, ticks: Ticks) -> Iterator[str]:
    def line(key: str, words: str, at_first: bool) -> str:
        return f"- [{'x' if ticks.get(key, at_first) else ' '}] {words} {_mark(approval, key)}"

    reasons = "; ".join(filter(None, dict.fromkeys(each["reason"] for each in item["choices"])))
    words = item_words(item)
    if not item["is_sure"]:
        words += " **Unsure**"
    elif reasons:
        words += f" ({_inert(reasons)})"
    words += " **Clashes**" if item["clash"] else ""
    yield line(str(item["number"]), words, item["is_sure"] and not ticks)
    for place, choice in enumerate(item["choices"]):
        for box in _candidate_boxes(item, place, choice):
            yield "\t" + line(box.key, _inert(box.words), box.is_ticked)


def _decision(approval: Approval, label: str) -> str:
    """A box's label, with a token that is made after the run, so no model can forge it."""
    return f"{label} %%vault-runner {approval.token}%%"


def _mark(approval: Approval, key: str) -> str:
    return f"%%vault-runner-item {approval.token} {key}%%"


def _inert(text: str) -> str:
    """A model chose the names in an item, so no mark there may act."""
    escaped = re.sub(r"[\\`*_\[\]#%$~=<]", r"\\\g<0>", text)
    return make_inert(" ".join(escaped.split())).strip()
