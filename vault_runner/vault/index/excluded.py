"""The files that answers leave out unless asked: Obsidian's excluded files, and templates."""

import json
import sqlite3

from vault_runner.vault.paths import is_inside
from vault_runner.vault.privacy.filters import ExcludedFiles
from vault_runner.vault.templates.locations import template_paths
from vault_runner.vault.vault import Vault


class Exclusions:
    """This keeps answers tidy. What a run may not see at all is up to its `Visibility`."""

    def __init__(self, vault: Vault) -> None:
        self._excluded = ExcludedFiles(vault)
        self._templates = template_paths(vault)

    def __bool__(self) -> bool:
        return bool(self._templates or self._excluded.filters)

    def covers(self, path: str) -> bool:
        """Whether this file, or all of this folder, is left out."""
        return is_inside(path, self._templates) or self._excluded.covers(path)

    def is_asked_for(self, folder: str) -> bool:
        """Whether naming this folder asks for files that are left out."""
        return self.covers(folder) or self.covers(f"{folder}/")

    def mark(self, db: sqlite3.Connection) -> None:
        """Bring `files.excluded` up to date, for new files and after a change of settings."""
        if not self:
            return
        rules = json.dumps([self._templates, self._excluded.filters])
        is_stale = db.execute("SELECT rules != ? FROM exclusions", (rules,)).fetchone()[0]
        if is_stale or db.execute("SELECT 1 FROM files WHERE excluded IS NULL").fetchone():
            db.create_function("covers", 1, self.covers)
            with db:
                db.execute("BEGIN IMMEDIATE")
                which = "" if is_stale else "WHERE excluded IS NULL"
                db.execute(f"UPDATE files SET excluded = covers(path) {which}")
                db.execute("UPDATE exclusions SET rules = ?", (rules,))
