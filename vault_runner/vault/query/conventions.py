"""How a set of notes is kept: its folders, tags and properties, with counts."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from vault_runner.vault.index import Record
from vault_runner.vault.index.records import texts_of, value_key, values_of
from vault_runner.vault.paths import name_key, path_key

Counts = list[tuple[str, int]]
"""Names with their numbers of notes, the commonest first."""

_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_DECLARED = {"multitext": "list", "aliases": "list", "tags": "list"}


class PropertyUse(NamedTuple):
    name: str
    type: str
    notes: int
    values: Counts
    is_inline: bool
    """Whether most notes have it as a `name:: value` field."""


class Filing(NamedTuple):
    """Notes like a given one, and the folders and tags that they have, each the likeliest first."""

    notes: list[Record]
    folders: Counts
    tags: Counts


def folder_counts(notes: Iterable[Record]) -> Counter[str]:
    """The number of notes under each folder, at any depth."""
    counts: Counter[str] = Counter()
    for folder, count in Counter(posixpath.dirname(note.path) for note in notes).items():
        while folder:
            counts[folder] += count
            folder = posixpath.dirname(folder)
    return counts


def common_values(notes: Iterable[Record], name: str) -> Counts:
    """The values of a property or inline field, or with `tags`, the tags."""
    return _tally((values_of(note, name) for note in notes), value_key)


def property_uses(notes: Iterable[Record], types: Mapping[str, Any]) -> list[PropertyUse]:
    """Each property but `tags`, the commonest first. `types` is what types.json declares."""
    uses = defaultdict(list)
    for note in notes:
        properties = note.all_properties()
        in_yaml = note.properties() if note.fields_json else properties
        for name, value in properties.items():
            uses[name_key(name)].append((name, value, name not in in_yaml))
    uses.pop("tags", None)
    declared = {name_key(name): str(kind) for name, kind in types.items()}
    found = []
    for key, used in uses.items():
        names, values, inline = zip(*used, strict=True)
        seen = Counter(_type_of(value) for value in values if value not in (None, ""))
        kind = declared.get(key) or max(seen, key=seen.__getitem__, default="text")
        counts = _tally((texts_of({key: value}, key) for value in values), value_key)
        name, is_inline = Counter(names).most_common(1)[0][0], 2 * sum(inline) > len(used)
        found.append(PropertyUse(name, _DECLARED.get(kind, kind), len(used), counts, is_inline))
    return sorted(found, key=lambda use: (-use.notes, use.name))


def filing_of(related: Sequence[Record]) -> Filing:
    """Rank the folders and tags of `related`. A note that is more alike has more say."""

    def ranked(of_each: list[list[str]]) -> Counts:
        say: dict[str, float] = defaultdict(float)
        for place, names in enumerate(of_each):
            for key in set(map(path_key, names)):
                say[key] += 1 / (place + 2)
        return sorted(_tally(of_each, path_key), key=lambda item: -say[path_key(item[0])])

    folders = [[posixpath.dirname(note.path)] for note in related]
    return Filing(list(related), ranked(folders), ranked([note.tags() for note in related]))


def _tally(of_each: Iterable[list[str]], key_of: Callable[[str], str]) -> Counts:
    """Count the notes that have each value. Spellings of one value go under the commonest."""
    spellings: Counter[str] = Counter()
    for values in of_each:
        spellings.update({key_of(v): v for v in values}.values() if len(values) > 1 else values)
    names: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for spelling, count in spellings.most_common():
        counts[names.setdefault(key_of(spelling), spelling)] += count
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _type_of(value: Any) -> str:
    match value:
        case bool():
            return "checkbox"
        case int() | float():
            return "number"
        case list():
            return "list"
        case str() if date := _DATE.fullmatch(value):
            return "datetime" if date[1] else "date"
    return "text"
