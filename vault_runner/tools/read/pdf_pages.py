"""A PDF's text for a model: as many whole pages as fit, each under a line that cites it."""

from collections.abc import Callable
from functools import partial

from vault_runner.errors import Invalid
from vault_runner.formats.child import Child
from vault_runner.formats.pdf import MAX_CHARACTERS, MAX_PDF_BYTES, pdf_text
from vault_runner.rows.text import PAGE_CHARACTERS
from vault_runner.scheduling.describe import counted
from vault_runner.tools.base import ToolContext
from vault_runner.tools.read.shared import file_bytes

_MOST_PAGES = 100


def pdf_in_vault(context: ToolContext, path: str, page: int = 1, offset: int = 0) -> str:
    data = file_bytes(context, path, MAX_PDF_BYTES)
    return pdf_pages(path, data, page, offset, partial(_link, path))


def whole_pdf(
    path: str, data: bytes, first: int = 1, cite: Callable[[int], str] | None = None
) -> str:
    """For a caller that cannot ask for more."""
    cite = cite or partial(_link, path)
    with Child() as child:
        pages, count = pdf_text(child, path, data, first, MAX_CHARACTERS)
    parts = [f"{cite(number)}\n{_shown(text)}" for number, text in enumerate(pages, first)]
    last = first + len(pages) - 1
    rest = [f"(The pages after {last} are left out.)"] if last < count else []
    return "\n\n".join(parts + rest)


def pdf_pages(name: str, data: bytes, page: int, offset: int, cite: Callable[[int], str]) -> str:
    """From `offset` characters into `page`. This blocks, and raises UnreadablePdf."""
    with Child() as child:
        pages, count = pdf_text(child, name, data, page, offset + PAGE_CHARACTERS)
    if page > count:
        raise Invalid(f'"{name}" has no page {page}. Its last is page {count}.')
    if offset and offset >= len(pages[0] or ""):
        raise Invalid(f"Page {page} has no offset {offset}. Use `page` to move through a PDF.")
    parts, room = [f"PDF, {counted(count, 'page')}."], PAGE_CHARACTERS
    for number, whole in enumerate(pages, page):
        text = _shown(whole)
        if number == page:
            text = text[offset:]
        elif len(text) > room or number - page >= _MOST_PAGES:
            return _continued(parts, f"page={number}")
        parts.append(f"{cite(number)}\n{text[:room]}")
        if len(text) > room:
            return _continued(parts, f"page={page} and offset={offset + room}")
        room -= len(text)
    following = page + len(pages)
    return _continued(parts, f"page={following}") if following <= count else "\n\n".join(parts)


def _link(path: str, page: int) -> str:
    return f"[[{path}#page={page}]]"


def _shown(text: str | None) -> str:
    return "(This page is damaged.)" if text is None else text or "(No text on this page.)"


def _continued(parts: list[str], arguments: str) -> str:
    return "\n\n".join([*parts, f"(There is more: call again with {arguments}.)"])
