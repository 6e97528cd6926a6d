"""The tool that reports on links between notes."""

from typing import Literal

from vault_runner.errors import Invalid, NotFound
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import (
    PAGE_ITEMS,
    Listing,
    every_path,
    find_file,
    in_view,
    link_to,
    page,
    unread,
    view_of,
    with_remarks,
)
from vault_runner.vault.index import View
from vault_runner.vault.paths import is_note
from vault_runner.vault.query.link_graph import Graph
from vault_runner.vault.syntax.file_links import holds_links
from vault_runner.vault.syntax.links import Link
from vault_runner.vault.vault import Unreadable


class ListLinks(Listing):
    kind: Literal["backlinks", "outgoing", "broken", "orphans"]
    path: str = ""


@tool(ListLinks, "vault", "read")
def list_links(given: ListLinks, context: ToolContext) -> str:
    """List a note's links, broken links, or orphans."""
    if not given.path and given.kind in ("backlinks", "outgoing"):
        raise Invalid(f"Give the path of the note whose {given.kind} you want.")
    scope, view = view_of(context), view_of(context, given.folder, given.include_hidden)
    path = find_file(context, given.path) if given.path else ""
    if path and given.kind != "backlinks":
        view = View((path,), True, view.staged)
    notes = [file for file in context.index.files(view) if holds_links(file.path)]

    def read(target: str) -> str | None:
        if target in view.staged:
            return view.staged[target]
        try:  # not through staging, which would keep every one of these notes
            return context.vault.read_text(target) if in_view(target, scope) else None
        except (NotFound, Unreadable):
            return None

    # A link from any folder, excluded or not, keeps a note from being an orphan.
    everywhere = View((), given.include_hidden, view.staged, excluded=True)
    sources = context.index.files(everywhere) if given.kind == "orphans" else notes
    graph = Graph(every_path(context), sources, read, lambda: context.index.files(scope))
    line = _line_for_people if context.for_people else _line_for_model
    shown = range(given.offset, given.offset + PAGE_ITEMS)
    if given.kind == "backlinks":
        lines = [line(source, link) for source, link in graph.backlinks(path)]
    elif given.kind == "broken":
        lines = [
            f"{line(source, link)} ({fault}{_hint(graph, source, link) if at in shown else ''})"
            for at, (source, link, fault) in enumerate(graph.broken())
        ]
    elif given.kind == "orphans":
        reached = graph.reached()
        lines = [note.path for note in notes if is_note(note.path) and note.path not in reached]
        lines = [f"- {link_to(each)}" for each in lines] if context.for_people else lines
    else:
        links = [link for note in notes for link in note.links()]
        lines = [f"{line(path, link)} ({_end(graph, path, link, scope)})" for link in links]
    noun = given.kind + (" links" if given.kind in ("broken", "outgoing") else "")
    unchecked = unread(note for note in sources if in_view(note.path, scope))
    return with_remarks(page(lines, given.offset, noun), unchecked)


def _line_for_model(source: str, link: Link) -> str:
    subpath = f"#{link.subpath}" if link.subpath else ""
    return f"{source}:{link.line}: {'!' * link.embed}[[{link.target}{subpath}]]"


def _line_for_people(source: str, link: Link) -> str:
    """The link is shown as code, or the report would hold a broken link of its own."""
    target = link.target + (f"#{link.subpath}" if link.subpath else "")
    return f"- `{target.replace('`', '')}` in {link_to(source)}"


def _hint(graph: Graph, source: str, link: Link) -> str:
    likely = " or ".join(f"[[{target}]]" for target in graph.likely_targets(source, link))
    return f"; perhaps {likely}" if likely else ""


def _end(graph: Graph, source: str, link: Link, scope: View) -> str:
    path = graph.resolve(link.target, source)
    if path and not in_view(path, scope):
        return "outside this job's folders"
    return graph.fault(source, link) or str(path)
