"""Scheduled agent runs for an Obsidian vault."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from os import PathLike

    from vault_runner.host.host import Host

__all__ = ["open_vault"]


def open_vault(path: str | PathLike[str], config_dir: str = ".obsidian") -> Host:
    """The vault at `path`, for `async with`. It works beside a serving host."""
    from pathlib import Path

    from vault_runner.host.host import Host

    return Host(Path(path), config_dir)
