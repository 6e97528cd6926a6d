"""Scheduled agent runs for an Obsidian vault."""
