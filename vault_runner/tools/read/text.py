"""Reading one file. `_READERS` chooses how, by its kind."""

import re
from collections.abc import Callable

from pydantic import Field

from vault_runner.formats.images import MAX_IMAGE_BYTES, scaled
from vault_runner.tools.base import ToolContext, tool, with_image
from vault_runner.tools.read.pdf_pages import pdf_in_vault
from vault_runner.tools.read.shared import Paged, file_bytes, find_file, text_page
from vault_runner.vault.file_kinds import kind_of

_PAGE_IN_LINK = re.compile(r"(?<=\.pdf)#page=([1-9]\d{0,6})[^\]]*", re.I)


class ReadArguments(Paged):
    path: str
    line: int = Field(1, ge=1, description="To start at")
    page: int = Field(1, ge=1, description="In a PDF")


@tool(ReadArguments, "vault", "read")
def read_note(given: ReadArguments, context: ToolContext) -> str:
    """Read a note, PDF, image or text file."""
    if cited := _PAGE_IN_LINK.search(given.path):
        page = given.page if given.page > 1 else int(cited[1])
        given = given.model_copy(update={"path": _PAGE_IN_LINK.sub("", given.path), "page": page})
    return _read(find_file(context, given.path), given, context)


def start_of(path: str, context: ToolContext, page: int = 1) -> str:
    """What `read_note` gives for a file that has been found already. Blocking."""
    return _read(path, ReadArguments(path=path, page=page), context)


def _read(path: str, given: ReadArguments, context: ToolContext) -> str:
    kind = kind_of(path)
    return _READERS.get(kind.name if kind else "", _read_text)(path, given, context)


def _read_text(path: str, given: ReadArguments, context: ToolContext) -> str:
    text = context.staging.read_text(path)  # its error says what any other kind of file is
    if not text:
        return "(The note is empty.)"
    above = text.split("\n")[: given.line - 1]
    return text_page(text, given.offset or sum(len(line) + 1 for line in above))


def _read_pdf(path: str, given: ReadArguments, context: ToolContext) -> str:
    return pdf_in_vault(context, path, given.page, given.offset)


def _read_image(path: str, given: ReadArguments, context: ToolContext) -> str:
    if context.for_people:
        return f"![[{path}]]"
    if not context.takes_images:
        return _read_text(path, given, context)
    jpeg, width, height = scaled(path, file_bytes(context, path, MAX_IMAGE_BYTES))
    return with_image(f'"{path}" is an image of {width} by {height} pixels.', jpeg)


_READERS: dict[str, Callable[[str, ReadArguments, ToolContext], str]] = {
    "pdf": _read_pdf,
    "image": _read_image,
}
"""By the name of a kind in `vault/file_kinds.py`."""
