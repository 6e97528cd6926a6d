"""A message that is staged beside a run's edits, and counts only if they do."""

from typing import NamedTuple


class Message(NamedTuple):
    text: str
    channels: tuple[str, ...]
    link: str = ""
