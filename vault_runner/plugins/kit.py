"""More of the plugin API: describing a plugin's settings, reading secrets, and paging results."""

from vault_runner.settings.fields import (
    BlankIsUnset,
    Model,
    Name,
    Names,
    OneOrMany,
    Text,
    WebAddress,
)
from vault_runner.settings.problems import validated
from vault_runner.settings.secrets import read_secret
from vault_runner.tools.read.shared import PAGE_CHARACTERS, Paged, day_of, page, text_page

__all__ = [
    "PAGE_CHARACTERS",
    "BlankIsUnset",
    "Model",
    "Name",
    "Names",
    "OneOrMany",
    "Paged",
    "Text",
    "WebAddress",
    "day_of",
    "page",
    "read_secret",
    "text_page",
    "validated",
]
