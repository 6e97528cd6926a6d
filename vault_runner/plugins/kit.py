"""More of the plugin API: describing a plugin's settings, reading secrets and files, and paging."""

from vault_runner.rows.rows import Rows
from vault_runner.rows.text import PAGE_CHARACTERS, for_model
from vault_runner.settings.fields import (
    BlankIsUnset,
    Model,
    Name,
    Names,
    OneOrMany,
    Text,
    WebAddress,
)
from vault_runner.settings.options import Options
from vault_runner.settings.problems import validated
from vault_runner.settings.secrets import read_secret
from vault_runner.tools.read.pdf_pages import pdf_pages, whole_pdf
from vault_runner.tools.read.shared import (
    Paged,
    day_of,
    file_bytes,
    find_file,
    view_of,
)
from vault_runner.vault.changes.actions import Message

__all__ = [
    "PAGE_CHARACTERS",
    "BlankIsUnset",
    "Message",
    "Model",
    "Name",
    "Names",
    "OneOrMany",
    "Options",
    "Paged",
    "Text",
    "WebAddress",
    "day_of",
    "file_bytes",
    "find_file",
    "for_model",
    "page",
    "pdf_pages",
    "read_secret",
    "text_page",
    "validated",
    "view_of",
    "whole_pdf",
]


def page(lines: list[str], offset: int, noun: str) -> str:
    """One page of `lines`, for a tool that returns text and not `Rows`."""
    rows = [{"text": line} for line in lines]
    return for_model(Rows(rows, noun, line=lambda row, _: str(row["text"]), offset=offset))


def text_page(text: str, offset: int) -> str:
    """One page of `text`, likewise."""
    return for_model(Rows.of_text(text, offset=offset))
