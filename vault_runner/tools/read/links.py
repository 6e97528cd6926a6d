"""The tool that reports on links between notes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from vault_runner.errors import Invalid, NotFound
from vault_runner.rows.rows import KnownPath, LazyRow, Row, Rows
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.note_rows import note_rows
from vault_runner.tools.read.shared import (
    Listing,
    every_path,
    examples_view,
    find_file,
    in_view,
    link_to,
    unread,
    view_of,
)
from vault_runner.vault.index import View
from vault_runner.vault.paths import is_note
from vault_runner.vault.privacy.visibility import Withheld
from vault_runner.vault.query.link_graph import Graph
from vault_runner.vault.syntax.file_links import holds_links
from vault_runner.vault.syntax.links import Link
from vault_runner.vault.vault import Unreadable


class ListLinks(Listing):
    kind: Literal["backlinks", "outgoing", "broken", "orphans"]
    path: str = ""


@tool(ListLinks, "vault", "read")
def list_links(given: ListLinks, context: ToolContext) -> Rows:
    """List a note's links, broken links, or orphans."""
    if not given.path and given.kind in ("backlinks", "outgoing"):
        raise Invalid(f"Give the path of the note whose {given.kind} you want.")
    scope, view = view_of(context), view_of(context, given.folder, given.include_hidden)
    path = find_file(context, given.path) if given.path else ""
    if path and given.kind != "backlinks":
        view = replace(view, folders=(path,), hidden=True)
    notes = [file for file in context.index.files(view) if holds_links(file.path)]

    def read(target: str) -> str | None:
        if not in_view(target, scope):
            return None
        try:  # not through staging, which would keep every one of these notes
            text = view.staged[target] if target in view.staged else context.vault.read_text(target)
            context.staging.count_as_read(target, text)
        except (NotFound, Unreadable, Withheld):
            return None
        return text

    # A link from any folder, excluded or not, keeps a note from being an orphan.
    everywhere = View((), given.include_hidden, view.staged, excluded=True)
    sources = context.index.files(everywhere) if given.kind == "orphans" else notes
    graph = Graph(
        every_path(context), sources, read, lambda: context.index.files(examples_view(context))
    )
    if given.kind == "orphans":
        reached = graph.reached()
        orphans = (note for note in notes if is_note(note.path) and note.path not in reached)
        rows = note_rows(orphans, context)
    elif given.kind == "backlinks":
        rows = _rows([_Link(graph, *found) for found in graph.backlinks(path)])
    elif given.kind == "broken":
        rows = _rows([_Link(graph, *found, is_broken=True) for found in graph.broken()])
    else:
        links = (link for note in notes for link in note.links())
        rows = _rows([_Link(graph, path, link, _end(graph, path, link, scope)) for link in links])
    noun = given.kind + (" links" if given.kind in ("broken", "outgoing") else "")
    unreadable = (note for note in sources if note.unreadable and in_view(note.path, scope))
    unchecked = unread(note for note in unreadable if context.staging.visibility.may_see(note.path))
    return replace(rows.keeping(rows.rows, unchecked), noun=noun, offset=given.offset)


class _Link(NamedTuple):
    graph: Graph
    source: str
    link: Link
    end: str = ""
    """Where it leads, or why it leads nowhere."""
    is_broken: bool = False

    def target(self) -> str:
        return self.link.target + (f"#{self.link.subpath}" if self.link.subpath else "")

    def likely(self) -> list[str]:
        targets = self.graph.likely_targets(self.source, self.link) if self.is_broken else []
        return [f"[[{target}]]" for target in targets]


_FIELDS: dict[str, Callable[[_Link], Any]] = {
    "path": lambda each: KnownPath(each.source),
    "link": lambda each: link_to(each.source),
    "line": lambda each: each.link.line,
    "target": _Link.target,
    "embed": lambda each: each.link.embed,
    "end": lambda each: each.end,
    "likely": _Link.likely,
}


def _rows(links: list[_Link]) -> Rows:
    return Rows(
        [LazyRow(each, _FIELDS) for each in links],
        key=lambda row: f"{row['path']}\n{row['target']}",
        label=lambda row: f"{row['link']} line {row['line']}",
        line=_line,
        fields=list(_FIELDS),
    )


def _line(row: Row, for_people: bool) -> str:
    """For people the link is shown as code, or the report would hold a broken link of its own."""
    perhaps = f"; perhaps {' or '.join(likely)}" if (likely := row["likely"]) else ""
    end = f" ({row['end']}{perhaps})" if row["end"] else ""
    if for_people:
        return f"- `{row['target'].replace('`', '')}` in {row['link']}{end}"
    return f"{row['path']}:{row['line']}: {'!' * row['embed']}[[{row['target']}]]{end}"


def _end(graph: Graph, source: str, link: Link, scope: View) -> str:
    path = graph.resolve(link.target, source)
    if path and not in_view(path, scope):
        return "outside this job's folders"
    if path and scope.visibility and not scope.visibility.may_see(path):
        return "private or excluded"
    return graph.fault(source, link) or str(path)
