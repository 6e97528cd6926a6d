"""The tool that reports on links between notes."""

from typing import Literal

from pydantic import Field

from vault_runner.errors import Invalid, NotFound
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import (
    Listing,
    every_path,
    find_file,
    in_view,
    page,
    unread,
    view_of,
)
from vault_runner.vault.index import View
from vault_runner.vault.paths import is_note
from vault_runner.vault.query.link_graph import Graph
from vault_runner.vault.syntax.links import Link
from vault_runner.vault.vault import Unreadable


class ListLinks(Listing):
    kind: Literal["backlinks", "outgoing", "broken", "orphans"]
    path: str = Field("", description="The note, for backlinks and outgoing")


@tool(ListLinks, "vault", "read")
def list_links(given: ListLinks, context: ToolContext) -> str:
    """List links to or from a note, broken links, or orphans (notes that nothing links to)."""
    if not given.path and given.kind in ("backlinks", "outgoing"):
        raise Invalid(f"Give the path of the note whose {given.kind} you want.")
    scope, view = view_of(context), view_of(context, given.folder, given.include_hidden)
    path = find_file(context, given.path) if given.path else ""
    if path and given.kind != "backlinks":
        view = View((path,), True, view.staged)
    notes = [note for note in context.index.files(view) if is_note(note.path)]

    def read(target: str) -> str | None:
        if target in view.staged:
            return view.staged[target]
        try:  # not through staging, which would keep every one of these notes
            return context.vault.read_text(target) if in_view(target, scope) else None
        except (NotFound, Unreadable):
            return None

    # A link from any folder keeps a note from being an orphan.
    everywhere = View((), given.include_hidden, view.staged)
    sources = context.index.files(everywhere) if given.kind == "orphans" else notes
    graph = Graph(every_path(context), sources, read)
    if given.kind == "backlinks":
        lines = [_line(source, link) for source, link in graph.backlinks(path)]
    elif given.kind == "broken":
        lines = [f"{_line(source, link)} ({fault})" for source, link, fault in graph.broken()]
    elif given.kind == "orphans":
        reached = graph.reached()
        lines = [note.path for note in notes if note.path not in reached]
    else:
        links = [link for note in notes for link in note.links()]
        lines = [f"{_line(path, link)} ({_end(graph, path, link, scope)})" for link in links]
    noun = given.kind + (" links" if given.kind in ("broken", "outgoing") else "")
    return page(lines, given.offset, noun) + unread(n for n in sources if in_view(n.path, scope))


def _line(source: str, link: Link) -> str:
    subpath = f"#{link.subpath}" if link.subpath else ""
    return f"{source}:{link.line}: {'!' * link.embed}[[{link.target}{subpath}]]"


def _end(graph: Graph, source: str, link: Link, scope: View) -> str:
    path = graph.resolve(link.target, source)
    if path and not in_view(path, scope):
        return "outside this job's folders"
    return graph.fault(source, link) or str(path)
