"""Reading pages and feeds, on the hosts that the user allows."""

import asyncio
from dataclasses import replace
from datetime import UTC

from pydantic import Field

from vault_runner.formats.pdf import is_pdf
from vault_runner.plugins import (
    Invalid,
    Plugin,
    PluginApi,
    Rows,
    RunFailed,
    RunHandle,
    ToolContext,
    tool,
)
from vault_runner.plugins.json_rows import NESTED
from vault_runner.plugins.kit import PAGE_CHARACTERS, Paged, for_model
from vault_runner.plugins.web.allowed import WebHeaders, WebHosts
from vault_runner.plugins.web.extract import pdf_text_of, text_of
from vault_runner.plugins.web.feeds import items_of
from vault_runner.plugins.web.fetch import fetch
from vault_runner.plugins.web.hosts import WebSettings
from vault_runner.plugins.web.json_pages import json_rows
from vault_runner.plugins.web.seen import feed_rows, has_changed, page_for_a_model


class Address(Paged):
    url: str


class PageAddress(Address):
    page: int = Field(1, ge=1, description="In a PDF")
    rows: str = NESTED


class FeedAddress(Address):
    all: bool = Field(False, description="Also those seen before")


class Web(Plugin):
    connections = (WebHosts, WebHeaders)

    async def load(self, api: PluginApi) -> None:
        self._api = api
        api.add_tool(tool(PageAddress, "web", "read")(self.read_url))
        api.add_tool(tool(FeedAddress, "web", "read")(self.read_feed))
        api.add_feed_reader(self._news)

    async def read_url(self, given: PageAddress, context: ToolContext) -> Rows:
        """Read a web page or PDF as clean text. JSON and plain text come as they are."""
        settings, offset = self._settings, None if context.is_step else given.offset
        page = await fetch(given.url, self._api)
        if given.rows or context.is_step:
            rows = await json_rows(given.url, page, given.rows, self._api)
            if rows is not None:
                return replace(rows, offset=offset)
        if is_pdf(page.body):
            return Rows.of_text(await asyncio.to_thread(pdf_text_of, page, given.page, offset))
        text = await asyncio.to_thread(text_of, page, settings.max_bytes)
        more = [f"(The next page is {page.next_url})"] if page.next_url and offset == 0 else []
        return Rows.of_text(text, offset=offset, remarks=more)

    async def read_feed(self, given: FeedAddress, context: ToolContext) -> Rows:
        """Read the items of an RSS, Atom or JSON feed that no earlier run of this job has seen."""
        items = await asyncio.to_thread(items_of, await fetch(given.url, self._api))
        if items is None:
            raise Invalid(
                f"{given.url} is not an RSS or Atom feed, nor a JSON Feed. read_url reads pages."
            )
        run, zone = context.run, context.now.tzinfo
        rows = await asyncio.to_thread(feed_rows, run, given.url, items, zone, given.all)
        if context.is_step:
            return rows
        return await asyncio.to_thread(page_for_a_model, run, rows, given.offset)

    @property
    def _settings(self) -> WebSettings:
        return WebSettings.of(self._api.vault_settings.options)

    async def _news(self, address: str, run: RunHandle) -> str | None:
        if not run.allows("web"):
            raise RunFailed(
                f"The job watches {address}, but may not use the web.",
                "Switch on `tools.web`, for the vault and for the job's agent.",
            )
        page = await fetch(address, self._api)
        if (items := await asyncio.to_thread(items_of, page)) is not None:
            rows = await asyncio.to_thread(feed_rows, run, address, items, UTC, False)
            return for_model(await asyncio.to_thread(page_for_a_model, run, rows)) if rows else None
        text = await asyncio.to_thread(text_of, page, self._settings.max_bytes)
        if not await asyncio.to_thread(has_changed, run, address, text):
            return None
        rest = f"\n(read_url with offset={PAGE_CHARACTERS} gives the rest.)"
        return text[:PAGE_CHARACTERS] + rest * (len(text) > PAGE_CHARACTERS)
