"""What was fetched, as clean text or as a feed's items. Blocking."""

import hashlib
import io
import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

from vault_runner.formats.pdf import is_pdf
from vault_runner.plugins import RunFailed
from vault_runner.plugins.download import Fetched
from vault_runner.plugins.kit import pdf_pages

MAX_ITEMS = 2000
_SUMMARY_CHARACTERS = 600
_FIELD_CHARACTERS = 1000


class FeedItem(NamedTuple):
    mark: str
    """Identifies the item, and stays the same when it is edited."""
    text: str
    issue: tuple[str, str] | None = None
    """With no id: digests of its date and its text, which tell it from others of its `mark`."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def pdf_text_of(file: Fetched, page: int = 1, offset: int = 0) -> str:
    address = file.url.partition("#")[0]
    return pdf_pages(address, file.body, page, offset, lambda number: f"{address}#page={number}")


def text_of(page: Fetched, max_bytes: int) -> str:
    if is_pdf(page.body):
        return pdf_text_of(page)
    text = page.body.decode(page.charset or "utf-8", errors="replace").removeprefix("\ufeff")
    if "\0" in text:
        raise RunFailed(
            f"{page.url} is not text ({page.content_type or 'of no stated type'}).",
            "Pages, feeds, PDFs, JSON and plain text can be read.",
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


def items_of(page: Fetched) -> list[FeedItem] | None:
    """Parse a feed into its items, newest first. Returns None if the page is not a feed."""
    is_json = page.body.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
    entries = _json_entries(page) if is_json else _xml_entries(page)
    if entries is None:
        return None
    newest = sorted(entries, key=lambda entry: _time(entry) or (), reverse=True)
    items: dict[str, FeedItem] = {}
    ids = set()
    # Some feeds give one id to different items. The oldest keeps it, as it did when it was alone.
    for entry in reversed(newest[:MAX_ITEMS]):
        item, id_ = _item(entry), entry.get("id")
        if not id_:
            items[f"{item.mark} {item.issue}" if _time(entry) else item.mark] = item
            continue
        first = items.pop(key := f"{id_}\n{item.mark}", None)
        mark = first.mark if first else digest(id_) if id_ not in ids else item.mark
        items[key] = item._replace(mark=mark, issue=None)
        ids.add(id_)
    return list(reversed(items.values()))


def _xml_entries(page: Fetched) -> list[Any] | None:
    import feedparser

    # Even plain bytes would be tried as the name of a file to open.
    headers = {"content-type": page.content_type, "content-location": page.url}
    feed = feedparser.parse(io.BytesIO(page.body), response_headers=headers)
    if not feed.get("version") or (page.is_html and not feed.entries):
        return None
    return list(feed.entries)


def _json_entries(page: Fetched) -> list[Any] | None:
    """A JSON Feed's items, in the shape that feedparser gives to those of RSS and Atom."""
    try:
        feed = json.loads(page.body)
    except (ValueError, RecursionError):
        return None
    if "jsonfeed.org" not in str(feed.get("version")) or not isinstance(feed.get("items"), list):
        return None
    return [_json_entry(item, page.url) for item in feed["items"] if isinstance(item, dict)]


def _json_entry(item: dict[str, Any], base: str) -> dict[str, Any]:
    def first(*names: str) -> str:
        text = next((str(item[name]) for name in names if item.get(name) not in (None, "")), "")
        return text.encode(errors="replace").decode()

    words, link = first("summary", "content_text"), first("url", "external_url")
    entry: dict[str, Any] = {
        "id": first("id"),
        "title_detail": {"type": "text", "value": first("title")},
        "summary_detail": {
            "type": "text" if words else "html",
            "value": words or first("content_html"),
        },
    }
    with suppress(ValueError):
        entry["link"] = link and urljoin(base, link)
    with suppress(ValueError, OverflowError):
        when = datetime.fromisoformat(first("date_published", "date_modified"))
        entry["published_parsed"] = when.replace(tzinfo=when.tzinfo or UTC).utctimetuple()
    return entry


def _time(entry: Any) -> time.struct_time | None:
    found: time.struct_time | None = dict(entry).get("published_parsed")
    return found or dict(entry).get("updated_parsed")


def _item(entry: Any) -> FeedItem:
    title = _plain(entry.get("title_detail"))
    summary = _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
    link, when = " ".join(entry.get("link", "").split()), _time(entry)
    lines = (
        title[:_FIELD_CHARACTERS] or "(No title)",
        link[:_FIELD_CHARACTERS],
        when and time.strftime("%Y-%m-%d %H:%M UTC", when),
        summary[:_SUMMARY_CHARACTERS] + "…" * (len(summary) > _SUMMARY_CHARACTERS),
    )
    # What tells items apart without an id. A changelog's items all have one link.
    mark = f"{link}\n{title or summary}"
    text = "- " + "\n  ".join(line for line in lines if line)
    return FeedItem(digest(mark), text, (digest(lines[2] or ""), digest(summary)))


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    text = _without_tags(detail["value"]) if "html" in detail["type"] else detail["value"]
    return " ".join(text.split())


def _without_tags(fragment: str) -> str:
    from trafilatura import html2txt

    return html2txt(f"<html><body>{fragment}</body></html>")
