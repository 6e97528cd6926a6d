"""What changed in the vault's notes, and when, judged by their content."""

from vault_runner.vault.history.history import History
from vault_runner.vault.history.period import Line, NoteChange, Period

__all__ = ["History", "Line", "NoteChange", "Period"]
