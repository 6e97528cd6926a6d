"""What was fetched, as clean text or as a feed's items. Blocking, and with no I/O."""

import hashlib
import io
import time
from typing import Any, NamedTuple

from vault_runner.plugins import RunFailed
from vault_runner.plugins.web.fetch import Fetched

MAX_ITEMS = 2000
_SUMMARY_CHARACTERS = 600
_FIELD_CHARACTERS = 1000


class Item(NamedTuple):
    mark: str
    """Identifies the item, and stays the same when it is edited."""
    text: str


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def text_of(page: Fetched, max_bytes: int) -> str:
    text = page.body.decode(page.charset or "utf-8", errors="replace").removeprefix("\ufeff")
    if "\0" in text or text.startswith("%PDF-"):
        raise RunFailed(
            f"{page.url} is not text ({page.content_type or 'of no stated type'}).",
            "Pages, feeds, JSON and plain text can be read.",
        )
    if page.is_html:
        from trafilatura import extract, html2txt, load_html

        # Given bytes, trafilatura finds the charset, and unpacks up to a limit of its own.
        tree = load_html(text if page.charset else page.body, max_bytes)
        if tree is None:
            text = _without_tags(text)
        else:
            main = extract(tree, url=page.url, output_format="markdown", include_links=True)
            text = main or html2txt(tree)
    return text if text.strip() else "(The page has no text.)"


def items_of(page: Fetched) -> list[Item] | None:
    """Parse a feed into its items, newest first. Returns None if the page is not a feed."""
    import feedparser

    # Even plain bytes would be tried as the name of a file to open.
    headers = {"content-type": page.content_type, "content-location": page.url}
    feed = feedparser.parse(io.BytesIO(page.body), response_headers=headers)
    if not feed.get("version") or (page.is_html and not feed.entries):
        return None
    newest = sorted(feed.entries, key=lambda entry: _time(entry) or (), reverse=True)
    items: dict[str, Item] = {}
    for item in map(_item, newest[:MAX_ITEMS]):
        items.setdefault(item.mark, item)
    return list(items.values())


def _time(entry: Any) -> time.struct_time | None:
    found: time.struct_time | None = dict(entry).get("published_parsed")
    return found or dict(entry).get("updated_parsed")


def _item(entry: Any) -> Item:
    title = _plain(entry.get("title_detail"))
    summary = _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
    link, when = " ".join(entry.get("link", "").split()), _time(entry)
    lines = (
        title[:_FIELD_CHARACTERS] or "(No title)",
        link[:_FIELD_CHARACTERS],
        when and time.strftime("%Y-%m-%d %H:%M UTC", when),
        summary[:_SUMMARY_CHARACTERS] + "…" * (len(summary) > _SUMMARY_CHARACTERS),
    )
    # With no id, the link is not enough: a changelog's items all lead to one page.
    mark = entry.get("id") or (f"{link}\n{title}" if title else f"{link}\n{summary}")
    return Item(digest(mark), "- " + "\n  ".join(line for line in lines if line))


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    text = _without_tags(detail["value"]) if "html" in detail["type"] else detail["value"]
    return " ".join(text.split())


def _without_tags(fragment: str) -> str:
    from trafilatura import html2txt

    return html2txt(f"<html><body>{fragment}</body></html>")
