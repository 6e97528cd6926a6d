"""Doing a run's work. Nothing here writes to the vault."""
