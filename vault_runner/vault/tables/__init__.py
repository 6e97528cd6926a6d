"""CSV and Excel tables as people save them."""

from vault_runner.vault.tables.cells import Spelling
from vault_runner.vault.tables.table import Table, open_table

__all__ = ["Spelling", "Table", "open_table"]
