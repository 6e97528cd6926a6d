"""CSV and Excel tables as people save them, with filters, groups and sums."""

from vault_runner.vault.tables.cells import Spelling
from vault_runner.vault.tables.queries import Summary, select, summarise
from vault_runner.vault.tables.table import Table, open_table

__all__ = ["Spelling", "Summary", "Table", "open_table", "select", "summarise"]
