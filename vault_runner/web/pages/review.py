"""How the page arranges a proposal's items, so that a long one can be skimmed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vault_runner.runs.json_views import ApprovalView
from vault_runner.vault.changes.items import Item, choice_in_words, counted

_CLASHING, _UNSURE, _OTHER = "Clashing", "Unsure", "Others"
_MOST_ON_A_CARD = 5


class Group(NamedTuple):
    title: str
    items: list[Item]


class Waiting(NamedTuple):
    """What a job's card says of its approvals."""

    title: str
    lines: list[str]
    more: int


def grouped(items: Sequence[Item]) -> list[Group]:
    """What needs a look comes first, then the items that do the same, then the rest."""
    sizes = Counter(map(_title, items))
    groups: dict[str, list[Item]] = {_CLASHING: [], _UNSURE: []}
    groups |= {title: [] for title, size in sizes.most_common() if size > 1 and title != _OTHER}
    groups[_OTHER] = []
    for item in items:
        groups.get(_title(item), groups[_OTHER]).append(item)
    return [Group(*each) for each in groups.items() if each[1]]


def waiting_for(approvals: Iterable[ApprovalView], job_id: str) -> Waiting:
    own = [each for each in approvals if each["job_id"] == job_id]
    items = [item for each in own for item in each["items"] if item["state"] == "waiting"]
    requests = [each["summary"] for each in own if not each["items"]]
    lines = [*requests, *(("" if i["is_sure"] else "Unsure: ") + i["words"] for i in items)]
    counts = [counted(items)] if items else []
    counts += [f"{len(requests):,} request{'s' * (len(requests) > 1)}"] if requests else []
    title = f"{' and '.join(counts)} wait{'s' * (len(lines) == 1)} for your approval"
    return Waiting(title, lines[:_MOST_ON_A_CARD], len(lines[_MOST_ON_A_CARD:]))


def _title(item: Item) -> str:
    if item["clash"] or not item["is_sure"]:
        return _CLASHING if item["clash"] else _UNSURE
    moves = [choice for choice in item["choices"] if not choice["property"]]
    return next(map(choice_in_words, moves or item["choices"]), _OTHER)
