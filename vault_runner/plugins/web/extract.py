"""What was fetched, as clean text. Blocking."""

from vault_runner.formats.pdf import is_pdf
from vault_runner.plugins import RunFailed
from vault_runner.plugins.download import Fetched
from vault_runner.plugins.kit import pdf_pages, whole_pdf
from vault_runner.plugins.web.html import main_text


def pdf_text_of(file: Fetched, page: int = 1, offset: int | None = None) -> str:
    """With no `offset`, all of it from that page on."""
    address = file.url.partition("#")[0]

    def cite(number: int) -> str:
        return f"{address}#page={number}"

    if offset is None:
        return whole_pdf(address, file.body, page, cite)
    return pdf_pages(address, file.body, page, offset, cite)


def text_of(page: Fetched, max_bytes: int) -> str:
    if is_pdf(page.body):
        return pdf_text_of(page, offset=0)
    if "\0" in (text := page.text):
        raise RunFailed(
            f"{page.url} is not text ({page.content_type or 'of no stated type'}).",
            "Pages, feeds, PDFs, JSON and plain text can be read.",
        )
    if page.is_html:
        text = main_text(page, max_bytes)
    return text if text.strip() else "(The page has no text.)"
