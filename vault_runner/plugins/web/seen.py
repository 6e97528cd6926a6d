"""What a job has not yet been shown of an address."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo

from vault_runner.plugins import Row, Rows, RunHandle, SourceItem
from vault_runner.plugins.kit import PAGE_CHARACTERS
from vault_runner.plugins.web.feeds import FIELDS, FeedItem, digest, line_of

PAGE_ITEMS = 50


def feed_rows(
    run: RunHandle, address: str, items: Sequence[FeedItem], zone: tzinfo | None, every: bool
) -> Rows:
    """The items that the job has not finished with, or `every` one. None is handed on. Blocks."""
    source, known = _source(address), dict[str, list[str]]()
    for key in sorted(run.memory.keys(source)):
        known.setdefault(key.partition(" ")[0], []).append(key)
    listed: dict[str, SourceItem] = {}
    for item in reversed(items):
        row = {**item.row, "date": item.row["date"] and item.row["date"].astimezone(zone)}
        key = _key(item, known.get(item.mark, ()), listed)
        listed[key] = SourceItem(source, key, label=row["title"] or "(No title)", row=row)
    found = list(reversed(listed.values()))
    found = found if every else run.memory.unfinished(source, found)
    by_row = {id(each.row): each for each in found}

    def item_of(row: Row) -> SourceItem:
        return by_row[id(row)]

    return Rows(
        [each.row for each in found],
        "items" if every else "new items",
        key=lambda row: item_of(row).key,
        line=line_of,
        fields=FIELDS,
        item=None if every else item_of,
    )


def page_for_a_model(run: RunHandle, rows: Rows, offset: int = 0) -> Rows:
    """Only the items on it are handed on. Blocks."""
    shown, room = [], PAGE_CHARACTERS
    for row in rows.rows[offset : offset + PAGE_ITEMS]:
        if (room := room - len(line_of(row, False))) < 0:
            break
        shown.append(row)
    if rows.item:
        run.memory.hand_on(map(rows.item, shown))
    end, later = offset + len(shown), " wait for the next run, or" if rows.item else ","
    more = f"({len(rows) - end} more{later} for read_feed with offset={end}.)"
    heading = f"{rows.noun.capitalize()}: {len(rows)}"
    return replace(rows, rows=shown, heading=heading, remarks=[more] * (end < len(rows)))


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
