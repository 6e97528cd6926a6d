"""What a job has not yet been shown of an address."""

from collections.abc import Sequence

from vault_runner.plugins import RunHandle, SourceItem
from vault_runner.plugins.kit import PAGE_CHARACTERS
from vault_runner.plugins.web.extract import FeedItem, digest

PAGE_ITEMS = 50


def unseen(run: RunHandle, address: str, items: Sequence[FeedItem]) -> list[SourceItem]:
    """The feed's items that the job has not finished with, each as a `row`. None is handed on."""
    source, known = _source(address), dict[str, list[str]]()
    for key in sorted(run.memory.keys(source)):
        known.setdefault(key.partition(" ")[0], []).append(key)
    listed: dict[str, SourceItem] = {}
    for item in reversed(items):
        key = _key(item, known.get(item.mark, ()), listed)
        listed[key] = SourceItem(source, key, label=item.text[2:].partition("\n")[0], row=item)
    return run.memory.unfinished(source, list(reversed(listed.values())))


def new_items(
    run: RunHandle, address: str, items: Sequence[FeedItem], offset: int = 0
) -> str | None:
    """A page of the items that no earlier run saw. Only those on it are handed on."""
    if not (new := unseen(run, address, items)):
        return None
    shown, room = [], PAGE_CHARACTERS
    for item in new[offset : offset + PAGE_ITEMS]:
        if (room := room - len(item.row.text)) < 0:
            break
        shown.append(item)
    run.memory.hand_on(shown)
    lines = [f"New items: {len(new)}", *(item.row.text for item in shown)]
    if (end := offset + len(shown)) < len(new):
        lines.append(
            f"({len(new) - end} more wait for the next run, or for read_feed with offset={end}.)"
        )
    return "\n".join(lines)


def has_changed(run: RunHandle, address: str, text: str) -> bool:
    page = SourceItem(_source(address), "text", digest(text), "A page's text")
    run.memory.hand_on(changed := run.memory.unfinished(page.source, [page]))
    return bool(changed)


def _source(address: str) -> str:
    return f"web:{digest(address.strip())}"  # an address may hold a secret


def _key(item: FeedItem, known: Sequence[str], taken: dict[str, SourceItem]) -> str:
    """With no id, an entry is another one if both its date and its text are new."""
    if not item.issue:
        return item.mark
    date, text = item.issue
    own = f"{item.mark} {date} {text}"
    if own in known:
        return own
    for key in known:
        _, *issue = key.split(" ")
        is_alike = not issue or issue[0] == date or issue[1] == text
        if is_alike and key not in taken:
            return key
    return own
