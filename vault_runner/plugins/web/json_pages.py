"""The rows of a JSON API, from each page that a `Link` header leads to."""

import asyncio
from dataclasses import replace
from typing import Any

from vault_runner.plugins import PluginApi, Row, Rows
from vault_runner.plugins.download import Fetched
from vault_runner.plugins.json_rows import json_in
from vault_runner.plugins.web.fetch import fetch
from vault_runner.plugins.web.hosts import WebSettings


async def json_rows(address: str, page: Fetched, nested: str, api: PluginApi) -> Rows | None:
    """`page` is what `address` gave. None if it is not JSON, and neither says nor needs to be."""
    is_needed = bool(nested) or "json" in page.content_type.partition(";")[0].lower()
    if (first := await asyncio.to_thread(_rows_on, page, nested, is_needed)) is None:
        return None
    settings = WebSettings.of(api.vault_settings.options)
    rows, asked = first, {address, page.url}
    for _ in range(settings.max_pages - 1):
        if not page.next_url or page.next_url in asked:
            break
        asked.add(page.next_url)
        page = await fetch(page.next_url, api, address)
        more = await asyncio.to_thread(_rows_on, page, nested, True)
        rows = Rows.of_json([*rows, *_not_among(rows, more or Rows([]))])
    if not page.next_url or page.next_url in asked:
        return rows
    remark = (
        f"Only the first {settings.max_pages} pages were read, and there are more. Narrow the "
        "address, or raise `plugins.web.maxPages`."
    )
    return replace(rows, remarks=[remark])


def _rows_on(page: Fetched, nested: str, is_needed: bool) -> Rows | None:
    if is_needed and not page.body.strip():  # as with 204 No Content
        return Rows([])
    data: Any = json_in(page.text, f"What {page.url} sent", is_needed)
    return None if data is None else Rows.of_json(data, nested)


def _not_among(earlier: Rows, more: Rows) -> list[Row]:
    """A row that is added between two requests pushes another on to the next page."""
    if not (earlier.key and more.key):
        return list(more)
    known = set(map(earlier.key, earlier))
    return [row for row in more if more.key(row) not in known]
