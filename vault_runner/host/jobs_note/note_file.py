"""The jobs note as a file: whose it is, its copies, and replacing it. All of it blocks."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from vault_runner.errors import Refused
from vault_runner.runs.services import Services
from vault_runner.settings.swap import replace_if_unchanged
from vault_runner.vault.paths import is_conflict_copy
from vault_runner.vault.syntax.markdown import body_start
from vault_runner.vault.syntax.properties import JOBS_MARKER, marker_of
from vault_runner.vault.vault import note_text

_WRITER = re.compile(r"%%machine (\w+)%%")
_END = re.compile(r"(?:%%lines (\w*)%%\s*)?%%machine \w+%%\n?")
"""The note itself says which lines are the host's, so any copy of it can be read."""
_BOX = re.compile(r" ?%%box \w+%%")
_TICK = re.compile(r"^\W*\[.\]|(?:[✅❌]|\[(?:completion|cancelled)::) *[\d-]+")
_MARK_CHARS = 6


class JobsNoteFile:
    """The note as it was at one moment. Raises Refused if this host may not keep it."""

    def __init__(self, services: Services, setting: str) -> None:
        self._services = services
        self._machine = hashlib.sha256(services.machine.casefold().encode()).hexdigest()[:8]
        self.path = services.vault.locate(setting)
        self._data = services.vault.read_bytes(self.path)
        self.text = note_text(self.path, self._data or b"")
        if self._data is not None and marker_of(self.text) != JOBS_MARKER:
            raise Refused(
                f'"{self.path}" is a note of your own, so it is left alone. Move it, or give '
                "`jobsNote` another path."
            )
        writer = _WRITER.search(self.text)
        if writer and writer[1] != self._machine and not services.settings.options.owner:
            raise Refused(
                f'Another machine keeps "{self.path}", and none owns the schedule. '
                "`vault-runner take-over` names this one."
            )

    def conflict_copies(self) -> Iterator[str]:
        """Their texts. A tick ends up in one if it was made while the note was rewritten."""
        vault, (folder, name) = self._services.vault, posixpath.split(self.path)
        for file in (vault.root / folder).glob("*[Cc]onflict*.md"):
            if file.name.startswith(name[:-3]) and is_conflict_copy(file.name):
                with suppress(Refused):
                    text = vault.read_text(posixpath.join(folder, file.name))
                    if marker_of(text) == JOBS_MARKER:
                        yield text

    def write(self, body: str) -> bool:
        """Give it this body, unless it has changed since it was read. Returns whether it has it.

        Properties and spacing that plugins change are left as they are, or there would be no end.
        What the user has typed stays, below the body.
        """
        start = body_start(self.text)
        marks = "".join(dict.fromkeys(map(_mark, body.split("\n"))))
        body = (
            f"{body}\n\n%%lines {marks}%% %%machine {self._machine}%%\n{_typed(self.text[start:])}"
        )
        if self.text[start:].split() == body.split():
            return True
        properties = self.text[:start].rstrip("\n") or f"---\ncurtis: {JOBS_MARKER}\n---"
        data = f"{properties}\n{body}".encode(errors="replace")
        file = self._services.vault.make_folder_for(self.path)
        with self._services.landing_lock:
            return replace_if_unchanged(file, self._data, data)


def _typed(body: str) -> str:
    """The lines that the host did not write, and all that is below its own."""
    if not (end := _END.search(body)):
        return ""
    marks = set(re.findall("." * _MARK_CHARS, end[1] or ""))
    above = body[: end.start()].split("\n") if marks else []
    moved = [_BOX.sub("", line) for line in above if _mark(line) not in marks]
    parts = (body[end.end() :].strip("\n"), "\n".join(moved))
    return "".join(f"\n{part}\n" for part in parts if part.strip())


def _mark(line: str) -> str:
    """It is the same for a line that is ticked, or that a plugin has spaced or styled anew."""
    words = re.findall(r"[^\W_]+", _TICK.sub("", line).casefold())
    return hashlib.sha256(" ".join(words).encode(errors="replace")).hexdigest()[:_MARK_CHARS]
