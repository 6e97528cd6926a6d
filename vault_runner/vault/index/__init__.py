"""A disposable SQLite index of the vault, for search, links, tasks and run notes."""

from vault_runner.vault.index.index import STAGED_MTIME_NS, Index
from vault_runner.vault.index.records import Record, View
from vault_runner.vault.index.search import Hit

__all__ = ["STAGED_MTIME_NS", "Hit", "Index", "Record", "View"]
