"""Every built-in tool that works on the vault."""

from vault_runner.tools.base import Tool
from vault_runner.tools.read.changes import list_changes
from vault_runner.tools.read.conventions import related_notes, vault_overview
from vault_runner.tools.read.daily_note import daily_note
from vault_runner.tools.read.links import list_links
from vault_runner.tools.read.lists import list_notes
from vault_runner.tools.read.search import search_notes
from vault_runner.tools.read.tables import read_table
from vault_runner.tools.read.tasks import list_tasks
from vault_runner.tools.read.text import read_note
from vault_runner.tools.write import WRITE_TOOLS

READ_TOOLS: tuple[Tool, ...] = (
    read_note,
    search_notes,
    list_notes,
    list_links,
    list_changes,
    vault_overview,
    related_notes,
    list_tasks,
    daily_note,
    read_table,
)
"""They count in code, so that the model need not guess."""
VAULT_TOOLS: tuple[Tool, ...] = (*READ_TOOLS, *WRITE_TOOLS)
