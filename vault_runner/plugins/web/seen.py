"""What a job's successful runs have been shown of each address."""

from collections.abc import Sequence
from typing import Any

from vault_runner.plugins import RunHandle
from vault_runner.plugins.kit import PAGE_CHARACTERS
from vault_runner.plugins.web.extract import FeedItem, digest

PAGE_ITEMS = 50
MAX_ADDRESSES = 200
MAX_GONE = 500
"""Items that are remembered after they have left their feed, in case they come back."""
_ADDRESSES = "web:addresses"


def new_items(
    run: RunHandle, address: str, items: Sequence[FeedItem], offset: int = 0
) -> str | None:
    """A page of the items that no earlier run saw. Only those on it are marked as seen."""
    memo = _recall(run, address)
    earlier, by_this_run = memo.get("earlier", []), memo.get("shown", [])
    if memo.get("run") != run.id:
        earlier, by_this_run = [*by_this_run, *earlier], []
    known = set(earlier)
    new = [item for item in items if item.mark not in known]
    if not new:
        return None
    shown, room = [], PAGE_CHARACTERS
    for item in new[offset : offset + PAGE_ITEMS]:
        if (room := room - len(item.text)) < 0:
            break
        shown.append(item)
    present = {item.mark for item in items}
    gone = [mark for mark in earlier if mark not in present][:MAX_GONE]
    memo |= {
        "run": run.id,
        "earlier": [*(mark for mark in earlier if mark in present), *gone],
        "shown": list(dict.fromkeys([*by_this_run, *(item.mark for item in shown)])),
    }
    _remember(run, address, memo)
    lines = [f"New items: {len(new)}", *(item.text for item in shown)]
    if (end := offset + len(shown)) < len(new):
        lines.append(
            f"({len(new) - end} more wait for the next run, or for read_feed with offset={end}.)"
        )
    return "\n".join(lines)


def has_changed(run: RunHandle, address: str, text: str) -> bool:
    memo = _recall(run, address)
    if changed := memo.get("text") != digest(text):
        _remember(run, address, memo | {"text": digest(text)})
    return changed


def _key(address: str) -> str:
    return f"web:{digest(address.strip())}"


def _recall(run: RunHandle, address: str) -> dict[str, Any]:
    return dict(run.recall(_key(address)) or {})


def _remember(run: RunHandle, address: str, memo: dict[str, Any]) -> None:
    keys = list(dict.fromkeys([_key(address), *(run.recall(_ADDRESSES) or ())]))
    for oldest in keys[MAX_ADDRESSES:]:
        run.remember(oldest, None)
    run.remember(_ADDRESSES, keys[:MAX_ADDRESSES])
    run.remember(_key(address), memo)
