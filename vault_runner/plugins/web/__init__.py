"""Reading pages and feeds, on the hosts that the user allows."""

import asyncio

from pydantic import Field

from vault_runner.formats.pdf import is_pdf
from vault_runner.plugins import (
    Invalid,
    Nothing,
    Plugin,
    PluginApi,
    RunFailed,
    RunHandle,
    ToolContext,
    tool,
)
from vault_runner.plugins.kit import PAGE_CHARACTERS, Paged, text_page
from vault_runner.plugins.web.extract import items_of, pdf_text_of, text_of
from vault_runner.plugins.web.fetch import fetch
from vault_runner.plugins.web.hosts import WebSettings
from vault_runner.plugins.web.seen import has_changed, new_items


class Address(Paged):
    url: str


class PageAddress(Address):
    page: int = Field(1, ge=1, description="In a PDF")


class Web(Plugin):
    async def load(self, api: PluginApi) -> None:
        self._api = api
        api.add_tool(tool(PageAddress, "web", "read")(self.read_url))
        api.add_tool(tool(Address, "web", "read")(self.read_feed))
        api.add_feed_reader(self._news)

    async def check(self) -> list[str]:
        rules, problems = self._settings.rules_and_problems()[0], self._settings.problems()
        if self._api.vault_settings.options.tools.web and not rules:
            problems.append("The web is on, but no host is allowed. See `vault-runner web allow`.")
        return problems

    async def read_url(self, given: PageAddress, context: ToolContext) -> str:
        """Read a web page or PDF as clean text. JSON and plain text come as they are."""
        page = await fetch(given.url, self._settings)
        if is_pdf(page.body):
            return await asyncio.to_thread(pdf_text_of, page, given.page, given.offset)
        text = await asyncio.to_thread(text_of, page, self._settings.max_bytes)
        return text_page(text, given.offset)

    async def read_feed(self, given: Address, context: ToolContext) -> str:
        """Read the items of an RSS, Atom or JSON feed that no earlier run of this job has seen."""
        items = await asyncio.to_thread(items_of, await fetch(given.url, self._settings))
        if items is None:
            raise Invalid(
                f"{given.url} is not an RSS or Atom feed, nor a JSON Feed. read_url reads pages."
            )
        return new_items(context.run, given.url, items, given.offset) or Nothing("No new items.")

    @property
    def _settings(self) -> WebSettings:
        return WebSettings.of(self._api.vault_settings.options)

    async def _news(self, address: str, run: RunHandle) -> str | None:
        if not run.allows("web"):
            raise RunFailed(
                f"The job watches {address}, but may not use the web.",
                "Run `vault-runner web on`, and check that its agent's `tools.web` is not off.",
            )
        page = await fetch(address, self._settings)
        if (items := await asyncio.to_thread(items_of, page)) is not None:
            return new_items(run, address, items)
        text = await asyncio.to_thread(text_of, page, self._settings.max_bytes)
        if not has_changed(run, address, text):
            return None
        rest = f"\n(read_url with offset={PAGE_CHARACTERS} gives the rest.)"
        return text[:PAGE_CHARACTERS] + rest * (len(text) > PAGE_CHARACTERS)
