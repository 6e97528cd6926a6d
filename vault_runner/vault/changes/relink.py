"""Keeping links pointing at the same files when a file moves."""

import json
import posixpath
import re
from collections.abc import Collection
from urllib.parse import quote

from vault_runner.vault.paths import is_note, path_key
from vault_runner.vault.syntax.file_links import is_base, is_canvas, links_in
from vault_runner.vault.syntax.lines import splice
from vault_runner.vault.syntax.links import Link, LinkResolver
from vault_runner.vault.syntax.markdown import body_start

_OPEN_QUOTE = re.compile(r"(?:[:,-] +|\[)'(?:[^']|'')*+$")
_LONGEST_VALUE = 500


class Move:
    """The move of `source` to `target`, in a vault that holds `paths` before it."""

    def __init__(self, paths: Collection[str], source: str, target: str) -> None:
        self._moved = {source: target}
        self._before = LinkResolver(paths)
        self._after = LinkResolver(self._moved.get(path, path) for path in paths)
        self.affected = [source, *self._before.namesakes(target)]
        """Files whose links may need repair: the new name can capture links to a namesake."""

    def repair(self, note: str, text: str) -> str:
        """The text of a note, canvas or base, with the links that would break fixed.

        `note` is its path before the move. Every other byte stays.
        """
        return splice(text, self.edits(note, text))

    def edits(self, note: str, text: str) -> list[tuple[int, int, str]]:
        """The start, end and new target of each link that `repair` fixes."""
        body = body_start(text)
        names: dict[tuple[str, str], str | None] = {}
        edits = []
        for link in links_in(note, text):
            if (key := (link.target, link.form)) not in names:
                names[key] = self._new_target(link, note)
            if (written := names[key]) is None:
                continue
            if is_canvas(note):
                written = json.dumps(written, ensure_ascii=False)[1:-1]
            elif (link.start < body or is_base(note)) and _in_single_quotes(text, link, written):
                written = written.replace("'", "''")
            edits.append((link.start, link.end, written))
        return edits

    def _new_target(self, link: Link, note: str) -> str | None:
        """How the link's target has to be written after the move, or None if it can stay."""
        if link.form == "path":
            moved = (
                to for path, to in self._moved.items() if path_key(path) == path_key(link.target)
            )
            return next(moved, None)
        meant = self._before.resolve(link.target, note)
        if meant is None:
            return None
        home, wanted = self._moved.get(note, note), self._moved.get(meant, meant)
        # Obsidian would find a relative Markdown link by its name alone; other tools not.
        was_relative = link.form != "wiki" and _is_relative(link, note, meant)
        strays = self._after.resolve(link.target, home) != wanted
        if strays or (was_relative and not _is_relative(link, home, wanted)):
            return _encoded(link, self._name(link, home, wanted, was_relative))
        return None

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
    return re.sub(r"[%#\s()]" if link.form == "bare" else "[%#]", lambda m: quote(m[0]), name)


def _in_single_quotes(text: str, link: Link, name: str) -> bool:
    """Whether `name` has an apostrophe, and the link is in a YAML value that one would end."""
    if "'" not in name:
        return False
    before = text[max(0, link.start - _LONGEST_VALUE) : link.start].rpartition("\n")[2]
    return _OPEN_QUOTE.search(before) is not None
