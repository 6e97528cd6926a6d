"""Keeping links pointing at the same files when a note moves."""

import posixpath
import re
from collections.abc import Collection
from urllib.parse import quote

from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.links import Link, LinkResolver, find_links
from vault_runner.vault.syntax.markdown import body_start


class Move:
    """The move of `source` to `target`, in a vault that holds `paths` before it."""

    def __init__(self, paths: Collection[str], source: str, target: str) -> None:
        self._moved = {source: target}
        self._before = LinkResolver(paths)
        self._after = LinkResolver(self._moved.get(path, path) for path in paths)
        self.affected = [source, *self._before.namesakes(target)]
        """Files whose links may need repair: the new name can capture links to a namesake."""

    def repair(self, note: str, text: str) -> str:
        """The text of `note` (its path before the move), with the links that would break fixed."""
        home = self._moved.get(note, note)
        body = body_start(text)
        edits = []
        for link in find_links(text):
            meant = self._before.resolve(link.target, note)
            if meant is None:
                continue
            wanted = self._moved.get(meant, meant)
            # Obsidian would find a relative Markdown link by its name alone; other tools not.
            was_relative = link.form != "wiki" and _is_relative(link, note, meant)
            strays = self._after.resolve(link.target, home) != wanted
            if strays or (was_relative and not _is_relative(link, home, wanted)):
                written = _encoded(link, self._name(link, home, wanted, was_relative))
                if link.start < body and _in_single_quotes(text, link):
                    written = written.replace("'", "''")
                edits.append((link.start, link.end, written))
        return splice(text, edits)

    def _name(self, link: Link, home: str, wanted: str, was_relative: bool) -> str:
        """A target for `wanted`, in the style that the link had."""
        relative = posixpath.relpath("/" + wanted, "/" + posixpath.dirname(home))
        dotted = relative if relative.startswith("../") else "./" + relative
        if link.target.startswith(("./", "../")):
            styles = [dotted]
        elif was_relative:
            styles = [relative, dotted]
        elif link.target.startswith("/"):
            styles = []
        elif "/" not in link.target and len(self._after.namesakes(wanted)) == 1:
            styles = [posixpath.basename(wanted), wanted]
        else:
            styles = [wanted]
        if is_note(wanted) and not is_note(link.target):
            styles = [style[: -len(".md")] for style in styles]
        return next((s for s in styles if self._after.resolve(s, home) == wanted), "/" + wanted)


def _is_relative(link: Link, note: str, meant: str) -> bool:
    # From the vault's root, a relative path cannot be told from an absolute one.
    folder = posixpath.dirname(note)
    reached = posixpath.normpath(posixpath.join(folder, link.target))
    return bool(folder) and path_key(reached) == path_key(meant)


def _encoded(link: Link, name: str) -> str:
    if link.form == "wiki":
        return name
    return re.sub(r"[%\s()]" if link.form == "bare" else "%", lambda m: quote(m[0]), name)


def _in_single_quotes(text: str, link: Link) -> bool:
    return link.form == "wiki" and text.endswith(("'[[", "'![["), 0, link.start)
