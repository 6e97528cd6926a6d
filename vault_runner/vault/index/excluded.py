"""The files that answers leave out unless asked: Obsidian's excluded files, and templates."""

import json
import re
import sqlite3
from contextlib import suppress

from vault_runner.errors import VaultRunnerError
from vault_runner.vault.paths import path_key
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.templates.locations import template_paths
from vault_runner.vault.vault import Vault


class Exclusions:
    """As in Obsidian, a filter is the start of a path or a /regular expression/, without case."""

    def __init__(self, vault: Vault) -> None:
        self.problem = ""
        try:
            filters = read_settings(vault, "app.json").texts("userIgnoreFilters")
        except VaultRunnerError as error:
            filters, self.problem = [], f"Excluded files are not left out: {error}"
        starts = [f"{path}/" for path in template_paths(vault)]
        self._patterns = []
        for text in filter(None, map(str.strip, filters)):
            if len(text) > 2 and text[0] == text[-1] == "/":
                with suppress(re.error):  # Obsidian passes over it too
                    self._patterns.append(re.compile(text[1:-1], re.I))
            else:
                starts.append(text)
        self._starts = tuple(map(path_key, starts))

    def __bool__(self) -> bool:
        return bool(self._starts or self._patterns)

    def covers(self, path: str) -> bool:
        """Whether this file, or all of this folder, is left out."""
        return (path_key(path) + "/").startswith(self._starts) or any(
            pattern.search(path) for pattern in self._patterns
        )

    def is_asked_for(self, folder: str) -> bool:
        """Whether naming this folder asks for files that are left out."""
        return self.covers(folder) or self.covers(f"{folder}/")

    def mark(self, db: sqlite3.Connection) -> None:
        """Bring `files.excluded` up to date, for new files and after a change of settings."""
        if not self:
            return
        rules = json.dumps([self._starts, [pattern.pattern for pattern in self._patterns]])
        is_stale = db.execute("SELECT rules != ? FROM exclusions", (rules,)).fetchone()[0]
        if is_stale or db.execute("SELECT 1 FROM files WHERE excluded IS NULL").fetchone():
            db.create_function("covers", 1, self.covers)
            with db:
                db.execute("BEGIN IMMEDIATE")
                which = "" if is_stale else "WHERE excluded IS NULL"
                db.execute(f"UPDATE files SET excluded = covers(path) {which}")
                db.execute("UPDATE exclusions SET rules = ?", (rules,))
