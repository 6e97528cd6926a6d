"""Telling periodic notes and tag pages, whose folders and tags are not for ordinary notes."""

import posixpath
import re
from collections.abc import Sequence

from vault_runner.learning.features import body_of
from vault_runner.vault.index import Record
from vault_runner.vault.paths import is_note, note_title
from vault_runner.vault.periodic.moment import fits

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


def special_kind(note: Record, text: str, period_formats: Sequence[str]) -> str:
    """`periodic`, `tag page`, or "" for an ordinary note."""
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
