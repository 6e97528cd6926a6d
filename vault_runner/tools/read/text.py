"""Reading one file. `_READERS` chooses how, by its kind."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from pydantic import Field

from vault_runner.errors import Invalid
from vault_runner.formats.images import MAX_IMAGE_BYTES, scaled
from vault_runner.formats.pdf import MAX_PDF_BYTES
from vault_runner.rows.rows import KnownPath, Rows
from vault_runner.rows.text import for_prompt
from vault_runner.tools.base import ToolContext, tool, with_image
from vault_runner.tools.read.pdf_pages import pdf_in_vault, whole_pdf
from vault_runner.tools.read.shared import Paged, file_bytes, find_file
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.file_kinds import kind_of

_PAGE_IN_LINK = re.compile(r"(?<=\.pdf)#page=([1-9]\d{0,6})[^\]]*", re.I)


class ReadArguments(Paged):
    path: str
    line: int = Field(1, ge=1, description="To start at")
    page: int = Field(1, ge=1, description="In a PDF")
    rows: Unlisted[str] = Field("", description="In JSON, the array to take")


@tool(ReadArguments, "vault", "read")
def read_note(given: ReadArguments, context: ToolContext) -> Rows:
    """Read a note, PDF, image or text file."""
    if cited := _PAGE_IN_LINK.search(given.path):
        page = given.page if given.page > 1 else int(cited[1])
        given = given.model_copy(update={"path": _PAGE_IN_LINK.sub("", given.path), "page": page})
    return _read(find_file(context, given.path), given, context)


def start_of(path: str, context: ToolContext, room: int, page: int = 1) -> str:
    """A file that has been found already, for a prompt. The run is told what is cut. Blocking."""
    rows = _read(path, ReadArguments(path=path, page=page), replace(context, is_step=True))
    excerpt = for_prompt(rows, room)
    if excerpt.left_out:
        context.run.remark(f"The prompt lacked {excerpt.left_out} of {path}.")
    return with_image(excerpt.text, rows.image)


def _read(path: str, given: ReadArguments, context: ToolContext) -> Rows:
    kind = kind_of(path)
    return _READERS.get(kind.name if kind else "", _read_text)(path, given, context)


def _read_text(path: str, given: ReadArguments, context: ToolContext) -> Rows:
    text = context.staging.read_text(path)  # its error says what any other kind of file is
    if given.rows or (context.is_step and path.lower().endswith(".json")):
        try:
            return Rows.of_json(json.loads(text), given.rows, offset=given.offset)
        except (ValueError, RecursionError) as error:
            raise Invalid(f'"{path}" is not valid JSON: {error}.') from error
    if not text:
        return Rows([], empty="(The note is empty.)")
    above = text.split("\n")[: given.line - 1]
    start = given.offset or sum(len(line) + 1 for line in above)
    return Rows.of_text(text[start:]) if context.is_step else Rows.of_text(text, offset=start)


def _read_pdf(path: str, given: ReadArguments, context: ToolContext) -> Rows:
    if context.is_step:
        return Rows.of_text(whole_pdf(path, file_bytes(context, path, MAX_PDF_BYTES), given.page))
    return Rows.of_text(pdf_in_vault(context, path, given.page, given.offset), offset=None)


def _read_image(path: str, given: ReadArguments, context: ToolContext) -> Rows:
    if context.takes_images:
        jpeg, width, height = scaled(path, file_bytes(context, path, MAX_IMAGE_BYTES))
        said = f'"{path}" is an image of {width} by {height} pixels.'
    elif context.for_people:
        jpeg, said = None, ""
    else:
        return _read_text(path, given, context)
    return Rows(
        [{"path": KnownPath(path)}],
        "images",
        line=lambda _, for_people: f"![[{path}]]" if for_people else said,
        heading=None,
        image=jpeg,
    )


_READERS: dict[str, Callable[[str, ReadArguments, ToolContext], Rows]] = {
    "pdf": _read_pdf,
    "image": _read_image,
}
"""By the name of a kind in `vault/file_kinds.py`."""
