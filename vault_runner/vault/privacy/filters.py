"""Obsidian's excluded files."""

import re

from vault_runner.errors import VaultRunnerError
from vault_runner.vault.paths import path_key
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.vault import Vault

_KEY = "userIgnoreFilters"
_NAMED_GROUP = re.compile(r"\(\?<(?![=!])")
_WRONG_IN_JAVASCRIPT_TOO = ("missing )", "unbalanced", "unterminated char", "nothing to repeat")


class ExcludedFiles:
    """As in Obsidian, a filter is the start of a path or a /regular expression/, without case."""

    def __init__(self, vault: Vault) -> None:
        self.problem = ""
        """Why the filters are not all known, if they are not."""
        self.filters = [each for each in map(str.strip, self._saved(vault)) if each]
        self._patterns: list[re.Pattern[str]] = []
        starts = []
        for text in self.filters:
            if len(text) > 2 and text[0] == text[-1] == "/":
                self._add_pattern(text)
            else:
                starts.append(path_key(text))
        self._starts = tuple(starts)

    def covers(self, path: str) -> bool:
        """Whether this file, or all of this folder, is excluded."""
        key = path_key(path)
        return (key + "/").startswith(self._starts) or any(
            pattern.search(path) or pattern.search(key) for pattern in self._patterns
        )

    def covering(self, path: str) -> list[str]:
        """Those of `path` and the folders above it that are excluded, the outermost first."""
        parts = path.split("/")
        above = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return [each for each in above if self.covers(each) or self.covers(f"{each}/")]

    def _saved(self, vault: Vault) -> list[str]:
        try:
            saved = read_settings(vault, "app.json")
        except VaultRunnerError as error:
            self.problem = str(error)
            return []
        if (saved.values.get(_KEY) or []) != saved.texts(_KEY):
            self.problem = (
                f'`{_KEY}` in "{vault.config_dir}/app.json" is not a list of texts. Set the '
                "excluded files again in Obsidian."
            )
        return saved.texts(_KEY)

    def _add_pattern(self, text: str) -> None:
        try:
            self._patterns.append(re.compile(_NAMED_GROUP.sub("(?P<", text[1:-1]), re.I))
        except re.error as error:
            if not error.msg.startswith(_WRONG_IN_JAVASCRIPT_TOO):  # Obsidian passes over those
                self.problem = (
                    f"The filter {text} cannot be read here: {error.msg}. Write it more simply, "
                    "under Excluded files in Obsidian."
                )
