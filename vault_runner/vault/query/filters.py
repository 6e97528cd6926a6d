"""A note's tags and the values of its properties, compared as Obsidian would."""

import re
from collections.abc import Iterable

from vault_runner.vault.index import Record
from vault_runner.vault.index.records import link_name, name_key, texts_of
from vault_runner.vault.paths import path_key

_WIKILINK = re.compile(r"\[\[([^#|\]]*)[^\]]*+\]\]")


def has_tag(found: Iterable[str], wanted: str) -> bool:
    """Whether `found` has the tag, or one nested under it: `work` matches `work/clients`."""
    key = path_key(wanted.strip().lstrip("#")) + "/"
    return any((path_key(tag) + "/").startswith(key) for tag in found)


def values_of(note: Record, name: str) -> list[str]:
    """The values of a property or inline field. `tags` are all the note's tags, without `#`."""
    return note.tags() if name_key(name) == "tags" else texts_of(note.all_properties(), name)


def value_key(value: str) -> str:
    """`value` normalised for comparison, so that `[[Books]]` equals `Books`."""
    link = _WIKILINK.fullmatch(value.strip())
    return link_name(link[1].strip()) if link else path_key(value.strip())
