"""Printing. Text from notes and models stays text: it is never markup or a terminal escape."""

from __future__ import annotations

import json
import logging
import re
import shutil
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MARK_COLOURS = {"✓": "green", "✗": "red", "!": "yellow"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

COLOURS = {
    **dict.fromkeys(("ok", "healthy", "completed"), "green"),
    **dict.fromkeys(
        ("error", "errors", "blocked", "failed", "invalid", "aborted", "problem"), "red"
    ),
    **dict.fromkeys(("paused", "archived", "retrying", "warning", "needs_you"), "yellow"),
    "running": "cyan",
}
Cell = str | tuple[str, str | None] | None
"""Text, or text and its colour."""


def plain(text: str) -> str:
    """`text` without control characters, and limited to what standard output can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROL.sub("", text).encode(encoding, errors="replace").decode(encoding)


def when(iso: str | None) -> str:
    try:
        return f"{datetime.fromisoformat(str(iso)):%a %Y-%m-%d %H:%M}"
    except ValueError:
        return ""


def dollars(amount: float | None) -> str:
    return "" if amount is None else f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


class Output:
    def __init__(self, as_json: bool = False) -> None:
        self.as_json = as_json
        self._held: list[str] | None = None
        self.host_is_local = True
        """Whether the host's status lines are printed here. A remote host prints its own."""

    def result(self, data: Any, *lines: str) -> None:
        """Print `data` as JSON under --json, and otherwise print `lines`."""
        if self.as_json:
            click.echo(json.dumps(data, indent=2))
        for line in lines:
            self.text(line)

    def text(self, text: str = "", colour: str | None = None) -> None:
        if not self.as_json:
            click.secho(plain(text), fg=colour)

    def say(self, line: str) -> None:
        """Log one of the host's status lines, and print it."""
        logging.getLogger("vault_runner").info("%s", line)
        if self._held is None:
            self.text(line, _MARK_COLOURS.get(line[:1]))
        else:
            self._held.append(line)

    @contextmanager
    def holding_lines(self) -> Iterator[None]:
        """Delay what `say` prints until the block ends, so that it does not garble a spinner."""
        held: list[str] = []
        self._held = held
        try:
            yield
        finally:
            self._held = None
            for line in held:
                self.text(line, _MARK_COLOURS.get(line[:1]))

    def warn(self, message: str) -> None:
        click.secho(plain(f"Warning: {message}"), fg="yellow", err=True)

    def fail(self, message: str) -> None:
        self.result({"error": message})
        click.secho(plain(f"Error: {message}"), fg="red", err=True)

    def diff(self, diff: str) -> None:
        """In a terminal, changed words are in reverse video."""
        from vault_runner.vault.changes.diffs import marked_words

        for parts in [] if self.as_json else marked_words(diff):
            colour = _DIFF_COLOURS.get(parts[0][0][:1])
            styled = (
                click.style(plain(text), colour, reverse=mark or None) for text, mark in parts
            )
            click.echo("".join(styled))

    def table(
        self, data: Any, headers: Sequence[str], rows: Iterable[Sequence[Cell]], empty: str
    ) -> None:
        if self.as_json:
            return self.result(data)
        cells = [
            [cell if isinstance(cell, tuple) else (cell or "", None) for cell in row]
            for row in rows
        ]
        if not cells:
            return self.text(empty)
        from rich.cells import cell_len

        titles: list[tuple[str, str | None]] = [(header, None) for header in headers]
        lines = [[(plain(text), colour) for text, colour in row] for row in [titles, *cells]]
        widths = [
            max(cell_len(text) for text, _ in column) + 2 for column in zip(*lines, strict=True)
        ]
        if sys.stdout.isatty() and sum(widths) > shutil.get_terminal_size().columns:
            return _print_wrapped(lines)
        for number, line in enumerate(lines):
            padding = [
                width - cell_len(text) for width, (text, _) in zip(widths, line, strict=True)
            ]
            styled = (
                click.style(text, fg=colour, bold=not number) + " " * pad
                for (text, colour), pad in zip(line, padding, strict=True)
            )
            click.echo("".join(styled).rstrip())
        return None

    @contextmanager
    def asking(self) -> Iterator[None]:
        """Let Ctrl-C interrupt a prompt, which blocks the event loop that normally handles it."""
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    @contextmanager
    def progress(self, label: str, in_bytes: bool = False) -> Iterator[Callable[[int, int], None]]:
        """Show a progress bar, once the yielded function is first called with (done, total)."""
        from rich import progress
        from rich.console import Console

        count = progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn()
        bar = progress.Progress(
            label,
            progress.BarColumn(),
            count,
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            disable=self.as_json or not sys.stderr.isatty(),
        )
        task = bar.add_task(label, visible=False)
        with bar:
            yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)


def _print_wrapped(lines: list[list[tuple[str, str | None]]]) -> None:
    """Print a table with wrapped cells, for a terminal that is too narrow.

    Other tables avoid this layout, which takes a quarter of the time of `jobs`.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for header, _ in lines[0]:
        table.add_column(header, overflow="fold")
    for line in lines[1:]:
        table.add_row(*(Text(text, colour or "") for text, colour in line))
    Console().print(table)
