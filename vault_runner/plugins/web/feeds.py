"""The items of an RSS, Atom or JSON feed. Blocking."""

import hashlib
import io
import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

from vault_runner.plugins import Row
from vault_runner.plugins.download import Fetched
from vault_runner.plugins.markup import without_markup
from vault_runner.plugins.web.html import without_tags

MAX_ITEMS = 2000
FIELDS = ("title", "link", "date", "author", "summary", "enclosure")
_SUMMARY_CHARACTERS = 5000
_LISTED_SUMMARY_CHARACTERS = 600
_FIELD_CHARACTERS = 1000
_LONGEST_ADDRESS = 4000


class FeedItem(NamedTuple):
    mark: str
    """Identifies the item, and stays the same when it is edited."""
    row: Row
    issue: tuple[str, str] | None = None
    """With no id: digests of its date and its text, which tell it from others of its `mark`."""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def line_of(row: Row, for_people: bool) -> str:
    title, summary = row["title"] or "(No title)", _cut(row["summary"], _LISTED_SUMMARY_CHARACTERS)
    if for_people:
        day = f"{row['date']:%Y-%m-%d}" if row["date"] else ""
        file = row["enclosure"] and _linked("Enclosure", row["enclosure"])
        head = ", ".join(filter(None, [_linked(title, row["link"]), day, file]))
        return f"- {head}: {without_markup(summary)}" if summary else f"- {head}"
    lines = (
        title,
        row["link"],
        row["date"] and f"{row['date'].astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        row["author"] and f"By {row['author']}",
        summary,
        row["enclosure"] and f"Enclosure: {row['enclosure']}",
    )
    return "- " + "\n  ".join(filter(None, lines))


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
        item, id_ = _item(entry, page.url), entry.get("id")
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
    authors = item.get("authors") or [item.get("author")]
    entry["author"] = ", ".join(_texts_under("name", authors))
    entry["links"] = [
        {"rel": "enclosure", "href": url} for url in _texts_under("url", item.get("attachments"))
    ]
    with suppress(ValueError):
        entry["link"] = link and urljoin(base, link)
    with suppress(ValueError, OverflowError):
        when = datetime.fromisoformat(first("date_published", "date_modified"))
        entry["published_parsed"] = when.replace(tzinfo=when.tzinfo or UTC).utctimetuple()
    return entry


def _texts_under(name: str, objects: Any) -> list[str]:
    listed = objects if isinstance(objects, list) else ()
    found = (each.get(name) for each in listed if isinstance(each, dict))
    return [text.encode(errors="replace").decode() for text in found if isinstance(text, str)]


def _time(entry: Any) -> time.struct_time | None:
    found: time.struct_time | None = dict(entry).get("published_parsed")
    return found or dict(entry).get("updated_parsed")


def _item(entry: Any, base: str) -> FeedItem:
    title = _plain(entry.get("title_detail"))
    summary = _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None))
    link, when = " ".join(entry.get("link", "").split()), _time(entry)
    author = entry.get("author_detail", {}).get("name") or entry.get("author", "")
    row = {
        "title": title[:_FIELD_CHARACTERS],
        "link": link[:_FIELD_CHARACTERS],
        "date": datetime(*when[:5], tzinfo=UTC) if when and 1 < when.tm_year < 9999 else None,
        "author": " ".join(author.split())[:_FIELD_CHARACTERS],
        "summary": _cut(summary, _SUMMARY_CHARACTERS),
        "enclosure": _enclosure(entry, base),
    }
    # What tells items apart without an id. A changelog's items all have one link.
    mark = f"{link}\n{title or summary}"
    stamp = time.strftime("%Y-%m-%d %H:%M UTC", when) if when else ""
    return FeedItem(digest(mark), row, (digest(stamp), digest(summary)))


def _enclosure(entry: Any, base: str) -> str:
    """The first one. feedparser lists those of RSS and of Atom among the links."""
    found = [each.get("href") for each in entry.get("links", ()) if each.get("rel") == "enclosure"]
    found += [each.get("url") for each in entry.get("media_content", ())]
    for address in filter(None, found):
        with suppress(ValueError):
            return "%20".join(urljoin(base, address.strip()).split())[:_LONGEST_ADDRESS]
    return ""


def _linked(words: str, address: str) -> str:
    if not address.lower().startswith(("http://", "https://")):
        return without_markup(words)
    return f"[{without_markup(words)}]({quote(address, safe=':/?#@!&*+,;=%')})"


def _cut(text: str, length: int) -> str:
    return text[:length] + "…" * (len(text) > length)


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    text = without_tags(detail["value"]) if "html" in detail["type"] else detail["value"]
    return " ".join(text.split())
