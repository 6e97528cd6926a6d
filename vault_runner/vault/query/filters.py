"""Whether a note or a task has a tag or a property, as Obsidian would judge it."""

import re
from collections.abc import Iterable

from vault_runner.vault.index import Record
from vault_runner.vault.index.records import link_name, name_key, texts_of
from vault_runner.vault.paths import path_key
from vault_runner.vault.query.conditions import Condition
from vault_runner.vault.syntax.markdown import tags
from vault_runner.vault.syntax.tasks import Task

_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")
_WIKILINK = re.compile(r"\[\[([^#|\]]*)[^\]]*+\]\]")


def has_tag(found: Iterable[str], wanted: str) -> bool:
    """Whether `found` has the tag, or one nested under it: `work` matches `work/clients`."""
    key = path_key(wanted.strip().lstrip("#")) + "/"
    return any((path_key(tag) + "/").startswith(key) for tag in found)


def tagged(note: Record, task: Task, wanted: str) -> bool:
    """Whether the task has the tag, on its own line or in its note's properties."""
    listed = [tag.lstrip("#") for tag in texts_of(note.properties(), "tags")]
    return has_tag(tags(task.text) + listed, wanted)


def values_of(note: Record, name: str) -> list[str]:
    """The values of a property or inline field. `tags` are all the note's tags, without `#`."""
    return note.tags() if name_key(name) == "tags" else texts_of(note.all_properties(), name)


def has_property(note: Record, condition: Condition) -> bool:
    """Whether the note's properties meet `condition`.

    One item of a list is enough. A missing property counts as empty. A note whose properties cannot
    be read is never taken to lack one.
    """
    values = values_of(note, condition.name)
    if not values and (note.unreadable or note.broken):
        return False
    values = values or [""]
    if name_key(condition.name) == "tags":
        condition = condition._replace(value=condition.value.lstrip("#"))
    if condition.sign == "!=":
        return not any(_meets(value, condition._replace(sign="=")) for value in values)
    return any(_meets(value, condition) for value in values)


def _meets(value: str, condition: Condition) -> bool:
    if condition.sign == "~":
        return path_key(condition.value) in path_key(value)
    found, wanted = value_key(value), value_key(condition.value)
    if _NUMBER.fullmatch(wanted) and _NUMBER.fullmatch(found):
        return condition.compare(float(found), float(wanted))
    if _DATE.fullmatch(wanted):  # a time of day is on its date, and a date in its month
        return bool(_DATE.match(found)) and condition.compare(found[: len(wanted)], wanted)
    if condition.sign != "=" and (not found or _NUMBER.fullmatch(wanted)):
        return False
    return condition.compare(found, wanted)


def value_key(value: str) -> str:
    """`value` normalised for comparison, so that `[[Books]]` equals `Books`."""
    link = _WIKILINK.fullmatch(value.strip())
    return link_name(link[1].strip()) if link else path_key(value.strip())
