"""Whether the user's own words name a file or a folder."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from vault_runner.vault.paths import path_key
from vault_runner.vault.plugin_settings import vault_path
from vault_runner.vault.syntax.links import LinkResolver, wikilinks
from vault_runner.vault.vault import Vault

_STARTS = r"(?<![\w/.-])"
_ENDS = r"(?![\w/-]|\.\w)"
_QUOTE = "[\"'`“”‘’]"


class NamedFiles:
    """`paths` are a job's fields that hold a path or a glob, and `prose` is its task."""

    def __init__(self, vault: Vault, paths: Iterable[str] = (), prose: str = "") -> None:
        self._vault, self._prose = vault, unicodedata.normalize("NFC", prose)
        self._paths = [each.strip() for each in paths]

    def __contains__(self, path: str) -> bool:
        return path_key(path) in self._exact or self._is_in_prose(path)

    @cached_property
    def _exact(self) -> set[str]:
        """A glob names the folder that it starts with. A link names the file that it leads to."""
        links = [link.target for link in wikilinks("\n\n".join([self._prose, *self._paths]))]
        found = set()
        for path in map(vault_path, self._paths):
            parts = path.split("/")
            fixed = "/".join(takewhile(lambda part: not re.search(r"[*?{]", part), parts))
            found |= {fixed, f"{path}.md"}
            if fixed == path and not (self._vault.root / path).exists():
                links.append(path)
        if links := list(filter(None, links)):
            resolver = LinkResolver(entry.path for entry in self._vault.walk())
            found |= {resolver.resolve(target, "") or "" for target in links}
        return {path_key(each) for each in found if each}

    def _is_in_prose(self, path: str) -> bool:
        """It must be written as a path: "keep this private" does not name the folder Private."""
        path = unicodedata.normalize("NFC", path)
        if path_key(path.removesuffix(".md")) not in self._folded:
            return False
        name = re.escape(path)
        as_paths = [rf"{name}/(?=\.?(?:\s|$)|[*{{,;:)]|{_QUOTE})"]
        if "/" in path:
            as_paths += [re.escape(path.removesuffix(".md")) + _ENDS]
        if "." in path:
            as_paths += [name + _ENDS]
        as_words = [
            rf"{_QUOTE}{name}{_QUOTE}",
            rf"{_STARTS}(?:folder {name}{_ENDS}|{name} folder)",
        ]
        if path != path.lower():
            as_words += [rf"\b(?:in|from|under) {name}{_ENDS}(?! [A-Z])"]
        return bool(
            re.search(f"{_STARTS}(?:{'|'.join(as_paths)})", self._prose, re.I)
            or re.search("|".join(as_words), self._prose)
        )

    @cached_property
    def _folded(self) -> str:
        return path_key(self._prose)
