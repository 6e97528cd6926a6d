"""More of the plugin API: describing a plugin's settings, reading secrets and files, and paging."""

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
from vault_runner.tools.read.pdf_pages import pdf_pages
from vault_runner.tools.read.shared import (
    PAGE_CHARACTERS,
    Paged,
    day_of,
    file_bytes,
    find_file,
    page,
    text_page,
    view_of,
)

__all__ = [
    "PAGE_CHARACTERS",
    "BlankIsUnset",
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
    "page",
    "pdf_pages",
    "read_secret",
    "text_page",
    "validated",
    "view_of",
]
