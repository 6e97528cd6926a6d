"""Which notes are learnt from, and which of their folders, tags and values may be offered."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vault_runner.learning.features import body_of
from vault_runner.vault.index import Record
from vault_runner.vault.index.records import value_key, values_of
from vault_runner.vault.paths import is_note, name_key, note_title
from vault_runner.vault.periodic.moment import fits
from vault_runner.vault.query.conventions import common_values
from vault_runner.vault.syntax.markdown import is_tag

ROOT = "/"
"""The vault's top level, as a folder to choose."""

_NUMBERED = r"(?:^|/)[\W\d_]*(?:{})[\W\d_]*(?:/|$)"
_INBOX = re.compile(_NUMBERED.format("in-?box|unsorted|posteingang|收件箱|收集箱"), re.I)
_TEMPLATES = re.compile(_NUMBERED.format("templates?|vorlagen|plantillas|模板"), re.I)
_ATTACHMENTS = re.compile(_NUMBERED.format("attachments?|assets|anhänge|附件"), re.I)
_STATE_TAG = re.compile(
    r"(status|state|stage|todo|to-\w+|done|wip|draft|inbox|archived?|unread|stub|seedling|evergreen"
    r"|(to|un)?process(ed)?|publish(ed)?|private|template|clippings?"
    r"|excalidraw|moc|index|daily|weekly|flashcards?)(/.*)?"
    r"|(in|un)?completed?|unfinished|in-?progress|[\W\d_]*"
)
_FEWEST_TO_JUDGE = 10
_PERIOD = re.compile(
    r"(\d{4}([-_. ]?[wq]?\d\d?){1,2}|(\d\d?[-_.]){2}\d{4}|\d{4}年\d\d?月(\d\d?日)?)"
    r"([-_, ]+\(?(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\)?)?",
    re.I,
)
_TAG_FOLDER = re.compile(r"[\W\d_]*(tags?|tag pages|categor(y|ies)|mocs?|标签|タグ)", re.I)
_QUERY = re.compile(r"```(dataview|query|base)[^`]*```|!\[\[[^\[\]]*\.base[^\[\]]*\]\]")
_HEADING_OR_TAG = re.compile(r"#+ .*|#\S+")
_SHORT = 2_000
_FEW_LETTERS = 80
_FEW_PROPERTIES = 2


class Example(NamedTuple):
    note: Record
    values: list[str]
    """Its folder, or its values of the property."""


def is_set_aside(path: str) -> bool:
    """Whether a folder's name says that its notes are templates, or not yet filed."""
    return bool(_INBOX.search(path) or _TEMPLATES.search(path))


def holds_attachments(folder: str) -> bool:
    return bool(_ATTACHMENTS.search(folder))


def special_kind(note: Record, text: str, period_formats: Sequence[str]) -> str:
    """`periodic`, `tag page`, or "" for an ordinary note, which gets neither's folders or tags."""
    if not is_note(note.path):
        return ""
    title = note_title(note.path)
    if _PERIOD.fullmatch(title) or any(fits(title, pattern) for pattern in period_formats):
        return "periodic"
    if len(text) > _SHORT:
        return ""
    if _TAG_FOLDER.fullmatch(posixpath.basename(posixpath.dirname(note.path))):
        return "tag page"
    rest, queries = _QUERY.subn("", body_of(text))
    is_only_a_list = queries and sum(map(str.isalpha, _HEADING_OR_TAG.sub("", rest))) < _FEW_LETTERS
    return "tag page" if is_only_a_list and len(note.properties()) <= _FEW_PROPERTIES else ""


def folder_examples(files: Sequence[Record], of_notes: bool) -> list[Example]:
    """The notes, or else the attachments, that have been filed."""
    held = defaultdict(list)
    for file in files:
        if is_note(file.path) == of_notes and not file.unreadable:
            held[posixpath.dirname(file.path)].append(file)
    # What lies at the top level is yet to be filed, unless that is where most notes are kept.
    if 2 * len(held[""]) <= sum(map(len, held.values())):
        del held[""]
    return [
        Example(note, [folder or ROOT])
        for folder, notes in held.items()
        if not (is_set_aside(folder) or (of_notes and holds_attachments(folder)))
        for note in notes
    ]


def property_examples(files: Iterable[Record], name: str, given: Sequence[str]) -> list[Example]:
    """The notes that have a value for the property, each value in its commonest spelling.

    A value that is `given` keeps that spelling, and is never taken for a structural tag.
    """
    notes = [n for n in files if not (n.unreadable or is_set_aside(posixpath.dirname(n.path)))]
    spelling = {value_key(value): value for value, _ in common_values(notes, name)}
    held = [(note, {value_key(value) for value in values_of(note, name)}) for note in notes]
    if name_key(name) == "tags":
        for tag in _structural_tags([(note, tags) for note, tags in held if tags]):
            del spelling[tag]
    spelling |= {value_key(value): value for value in given}
    found = (Example(n, sorted(spelling[k] for k in keys if k in spelling)) for n, keys in held)
    return [example for example in found if example.values]


def _structural_tags(tagged: Sequence[tuple[Record, set[str]]]) -> set[str]:
    """Tags that are no topic: they tell a note's state, mark tasks, or are on nearly every note."""
    counts = Counter(tag for _, tags in tagged for tag in tags)
    on_tasks: Counter[str] = Counter()
    for note, tags in tagged:
        tasks = " ".join(task.text for task in note.tasks()).casefold() + " "
        on_tasks.update(tag for tag in tags if f"#{tag} " in tasks)
    return {
        tag
        for tag, count in counts.items()
        if _STATE_TAG.fullmatch(tag)
        or not is_tag(tag)
        or 2 * on_tasks[tag] > count
        or (len(tagged) >= _FEWEST_TO_JUDGE and count > 0.8 * len(tagged))
    }
