"""The text of a PDF, page by page."""

import re
from contextlib import closing
from typing import Any, NamedTuple

from vault_runner.errors import Refused
from vault_runner.formats.child import Child, ChildFailed

MAX_PDF_BYTES = 100 * 1024 * 1024
MAX_SECONDS = 20
MAX_CHARACTERS = 2_000_000
MAX_PAGE_CHARACTERS = 200_000

_DAMAGED = "is damaged, or is not a PDF document. Download or export it again."
_ENCRYPTED = "is encrypted, and needs a password. Save a copy without one."
_SCAN = "has no text, only pictures, as a scan does. Run it through text recognition (OCR)."
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# PDFium puts U+0002 or U+FFFE where it has joined a word that was split over two lines.
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\xad\ud800-\udfff\ufffe\uffff]")


class UnreadablePdf(Refused):
    """The message says what the file is: a scan, encrypted, damaged or past a limit."""


class PdfText(NamedTuple):
    pages: list[str | None]
    """From the first page that was asked for. None stands for a page that is damaged."""
    page_count: int


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def pdf_text(child: Child, name: str, data: bytes, first_page: int, characters: int) -> PdfText:
    """Whole pages from `first_page` on, until they hold `characters`. This blocks."""
    try:
        pages, count, fault = child.call(extract, data, first_page, characters, seconds=MAX_SECONDS)
    except ChildFailed as error:
        raise UnreadablePdf(
            f'Reading "{name}" {error}. It may be damaged: export it again, or split it.'
        ) from error
    if fault:
        raise UnreadablePdf(f'"{name}" {fault}')
    return PdfText(pages, count)


def extract(data: bytes, first_page: int, characters: int) -> tuple[list[str | None], int, str]:
    """The child's side of `pdf_text`: the pages, their number in all, and any fault."""
    import pypdfium2 as pdfium

    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
        return [], 0, _ENCRYPTED if locked else _DAMAGED
    with closing(document):
        pages: list[str | None] = []
        has_pictures = False
        for index in range(first_page - 1, len(document)):
            try:
                with closing(document[index]) as page:
                    pages.append(text := _page_text(page))
                    has_pictures |= not text and next(page.get_objects(), None) is not None
                characters -= len(text)
            except pdfium.PdfiumError:
                pages.append(None)
            if characters <= 0:
                break
        if first_page > 1 or any(pages):
            return pages, len(document), ""
        blank = "has no text: its pages are blank, or it is damaged."
        return [], 0, _SCAN if has_pictures else _DAMAGED if None in pages else blank


def _page_text(page: Any) -> str:
    with closing(page.get_textpage()) as text_page:
        count: int = text_page.count_chars()
        text = text_page.get_text_range(0, min(count, MAX_PAGE_CHARACTERS)) if count else ""
    lines = _NOT_TEXT.sub("", text.translate(_LIGATURES)).split("\n")
    cut = "\n(The rest of this page is left out.)" * (count > MAX_PAGE_CHARACTERS)
    return "\n".join(line.rstrip() for line in lines).strip() + cut
