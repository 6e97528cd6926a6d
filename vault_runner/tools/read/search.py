"""The tool that finds notes by their words, each with the passages that hold them."""

import re
from dataclasses import replace
from itertools import zip_longest

from pydantic import Field

from vault_runner.errors import Invalid, VaultRunnerError
from vault_runner.rows.rows import Row, Rows
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.lists import ListArguments, select_notes
from vault_runner.tools.read.note_rows import note_rows, path_of, records_of
from vault_runner.tools.read.shared import Conditions, Listing, link_to, unread, view_of
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.index import Hit, View
from vault_runner.vault.index.query import fold, parse_query
from vault_runner.vault.paths import is_note
from vault_runner.vault.syntax.markdown import body_start

MAX_HITS = 1_000
_PAGE_HITS = 100
_MOST_CHOICES = 20
_PASSAGE_CHARACTERS = 1_500
_MOST_PASSAGE_CHARACTERS = 4_500
_SHARED_CHARACTERS = 15_000
"""Fewer than ten hits share the room of ten."""
_LEADS_IN = re.compile(r"^#+ |[:：]\s*$")
_OR = re.compile(r'\sOR\s(?=(?:[^"]*"[^"]*")*[^"]*$)')


class SearchArguments(Listing):
    query: str
    limit: int = Field(20, ge=1)
    changed_since: Unlisted[str] = ""
    changed_before: Unlisted[str] = ""
    where: Unlisted[Conditions] = Field([])


@tool(SearchArguments, "vault", "read")
def search_notes(given: SearchArguments, context: ToolContext) -> Rows:
    """Find notes and PDFs with all the words."""
    view, remarks, among = view_of(context, given.folder, given.include_hidden), list[str](), None
    if given.changed_since or given.changed_before or given.where:
        filters = given.model_dump(exclude={"query", "limit", "offset"})
        notes = select_notes(ListArguments(**filters, attachments=True), context)
        among, remarks = set(map(path_of, notes)), [*notes.remarks]
    is_open_ended = context.is_step and "limit" not in given.model_fields_set
    most = (
        MAX_HITS if is_open_ended else min(given.limit, MAX_HITS if context.is_step else _PAGE_HITS)
    )
    end = given.offset + most
    found = _hits(given.query, end + 1, view, among, context)
    hits = {hit.path: hit for hit in found[given.offset : end]}
    if is_open_ended and found[end:]:
        remarks.append(f"Left out: all but the best {MAX_HITS:,} notes. Narrow the search.")

    def line(row: Row, for_people: bool) -> str:
        hit = hits[path_of(row)]
        cited = f"[[{hit.path}#page={hit.page}]]" if hit.page else None
        if context.is_step:
            return f"- {cited or link_to(hit.path)}: {' '.join(row['passage'].split())}"
        return f"{cited or f'{hit.path}:{hit.line}'}: {hit.excerpt}"

    rows = note_rows(records_of(hits, view, context), context, line=line)
    unreadable = context.index.files(view, only_unreadable=True)
    remarks.append(unread(unreadable, others=context.index.unsearched_pdfs(view)))
    share = _SHARED_CHARACTERS // max(len(hits), 1)
    room = min(max(share, _PASSAGE_CHARACTERS), _MOST_PASSAGE_CHARACTERS)
    for row in rows if context.is_step else ():
        assert isinstance(row, dict)
        row["passage"] = _passage(hits[path_of(row)], given.query, room, context)
    return replace(
        rows.keeping(rows.rows, *remarks),
        empty="No more notes." if given.offset else "No note has all of these words.",
        heading=None,
        offset=0,
        next_offset=end if found[end:] else None,
    )


def _hits(
    query: str, count: int, view: View, among: set[str] | None, context: ToolContext
) -> list[Hit]:
    """With `OR`, the best of each choice come first, then the second best, and so on."""
    if len(choices := _OR.split(query[:2000])) > _MOST_CHOICES:
        raise Invalid(f"The query has more than {_MOST_CHOICES} parts joined by OR.")
    ranked = [context.index.search(choice, count, 0, view, among) for choice in choices]
    merged: dict[str, Hit] = {}
    for hits in zip_longest(*ranked):
        for hit in filter(None, hits):
            merged.setdefault(hit.path, hit)
    return list(merged.values())


def _passage(hit: Hit, query: str, room: int, context: ToolContext) -> str:
    """The note's paragraphs that have the words, in their order. Those with the most are kept.

    A heading, or a line that ends with a colon, is one paragraph with what follows it.
    """
    try:
        text = context.staging.read_text(hit.path) if is_note(hit.path) else ""
    except VaultRunnerError:
        text = ""
    words = {term.text for choice in _OR.split(query) for term in parse_query(choice)}
    paragraphs = list[str]()
    for paragraph in re.split(r"\n\s*\n", text[body_start(text) :].strip()):
        if paragraphs and _LEADS_IN.search(paragraphs[-1].rpartition("\n")[2]):
            paragraphs[-1] += f"\n{paragraph}"
        else:
            paragraphs.append(paragraph)
    parts = [
        part
        for whole in paragraphs
        for part in (whole.split("\n") if len(whole) > room else [whole])
    ]
    scores = [sum(word in fold(part) for word in words) for part in parts]
    kept = list[int]()
    for at in sorted(range(len(parts)), key=lambda at: -scores[at]):
        is_new = not any(parts[at] in parts[other] for other in kept)
        if (scores[at] or not any(scores)) and is_new and len(parts[at]) <= room:
            kept.append(at)
            room -= len(parts[at])
    return "\n\n".join(parts[at] for at in sorted(kept)) or hit.excerpt
