"""More of the plugin API: describing a plugin's settings, reading secrets and files, and paging."""

from vault_runner.errors import way_out
from vault_runner.plugins.connections import ConnectionView
from vault_runner.plugins.saved_connections import Saved, SavedConnection, SecretSource
from vault_runner.rows.text import PAGE_CHARACTERS, for_model, for_note
from vault_runner.runs.json_views import iso
from vault_runner.settings.consent import OutsideAccess, definition_of, origin_of
from vault_runner.settings.fields import (
    BlankIsUnset,
    Name,
    Names,
    OneOrMany,
    SettingsModel,
    Text,
    WebAddress,
)
from vault_runner.settings.options import Options
from vault_runner.settings.problems import validated
from vault_runner.settings.secrets import (
    cleaned,
    delete_secret,
    place_of,
    read_secret,
    save_secret,
    where_kept,
)
from vault_runner.settings.settings import Settings
from vault_runner.tools.read.pdf_pages import pdf_pages, whole_pdf
from vault_runner.tools.read.shared import (
    Paged,
    day_of,
    file_bytes,
    find_file,
    view_of,
)
from vault_runner.vault.changes.actions import Message
from vault_runner.vault.paths import path_key

__all__ = [
    "PAGE_CHARACTERS",
    "BlankIsUnset",
    "ConnectionView",
    "Message",
    "Name",
    "Names",
    "OneOrMany",
    "Options",
    "OutsideAccess",
    "Paged",
    "Saved",
    "SavedConnection",
    "SecretSource",
    "Settings",
    "SettingsModel",
    "Text",
    "WebAddress",
    "cleaned",
    "day_of",
    "definition_of",
    "delete_secret",
    "file_bytes",
    "find_file",
    "for_model",
    "for_note",
    "iso",
    "origin_of",
    "path_key",
    "pdf_pages",
    "place_of",
    "read_secret",
    "save_secret",
    "validated",
    "view_of",
    "way_out",
    "where_kept",
    "whole_pdf",
]
