"""The part of a form that sets a property to one of a fixed set of values."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from vault_runner.agent.faults import RunFailed
from vault_runner.runs.forms.fields import NO_CHOICE, FormField, chosen, listed
from vault_runner.settings.job_work import Choices
from vault_runner.vault.changes.staging import Staging
from vault_runner.vault.index import Record
from vault_runner.vault.index.records import name_key
from vault_runner.vault.paths import note_title
from vault_runner.vault.query.conventions import common_values
from vault_runner.vault.query.filters import value_key, values_of
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.syntax.property_types import items_of, typed

_MOST_CHOICES = 30
_MOST_IN_A_LIST = 3
_NOTES_SHOWN = 2
_VALUES_SHOWN = 10


class PropertyChoices(NamedTuple):
    name: str
    values: Sequence[str]
    example: Any
    """The value that some note has, which shows the property's type."""
    are_given: bool
    holders: dict[str, list[str]]
    """The titles of a few notes that have each value, by its key."""


def property_choices(name: str, given: Choices, notes: Sequence[Record]) -> PropertyChoices:
    values = [value for value, _ in common_values(notes, name)] if given is True else given
    if not values:
        raise RunFailed(
            f'No note has a value for "{name}", so the form has none to offer.',
            f'List the choices in the job\'s `form`, as in {{"{name}": ["one", "other"]}}.',
        )
    found = (_value(note.properties(), name) for note in notes)
    example = [] if name_key(name) == "tags" else next(filter(None, found), None)
    return PropertyChoices(name, values, example, given is not True, _holders(name, notes))


def property_field(
    staging: Staging, path: str, known: PropertyChoices, related: Sequence[Record]
) -> FormField | None:
    """None if the note has every value already."""
    name = known.name
    current = _value(read_properties(staging.read_text(path)), name)
    is_list = isinstance(known.example, list) or isinstance(current, list)
    had = items_of(name, current) if is_list else []
    keys = {value_key(str(each)) for each in had}
    offered = [value for value in known.values if value_key(value) not in keys]
    if not offered:
        return None
    if not known.are_given and len(offered) > _MOST_CHOICES:
        spelling = {value_key(value): value for value in offered}
        nearby = (spelling.get(value_key(value)) for value, _ in common_values(related, name))
        offered = list(dict.fromkeys([*filter(None, nearby), *offered]))[:_MOST_CHOICES]

    def apply(answer: Any) -> str:
        answers = answer if is_list and isinstance(answer, list) else [answer]
        answers = [each for each in answers if value_key(str(each)) not in keys]
        values = list(dict.fromkeys(filter(None, (chosen(a, offered, name) for a in answers))))
        if not values:
            return f"no value for {name} fits"
        if not is_list:
            staging.set_property(path, name, typed(name, values[0], known.example, {}))
            return f"{name}: {values[0]}"
        staging.set_property(path, name, [*had, *values])
        return f"{name}: {', '.join(values)}"

    facts = _examples(name, offered, related, known.holders)
    if not is_list:
        schema: dict[str, Any] = {"type": "string", "enum": [*offered, NO_CHOICE]}
        question = f"the value that fits the note, one of {listed([*offered, NO_CHOICE])}"
        return FormField(name, schema, question, apply, facts)
    one = {"type": "string", "enum": offered}
    schema = {"type": "array", "items": one, "maxItems": _MOST_IN_A_LIST}
    question = f"a list with the one that fits that kind of note best, from {listed(offered)}"
    return FormField(name, schema, question, apply, facts)


def _holders(name: str, notes: Sequence[Record]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        for value in values_of(note, name):
            if len(titles := found[value_key(value)]) < _NOTES_SHOWN:
                titles.append(note_title(note.path))
    return found


def _examples(
    name: str, offered: Sequence[str], related: Sequence[Record], holders: dict[str, list[str]]
) -> str:
    """What each value is used for. Those of the related notes come first, with those notes."""
    titles, spelling = holders | _holders(name, related), {value_key(v): v for v in offered}
    keys = dict.fromkeys([*_holders(name, related), *spelling])
    shown = [key for key in keys if key in spelling and titles.get(key)][:_VALUES_SHOWN]
    return "\n".join(f"{spelling[key]}: {'; '.join(titles[key])}" for key in shown)


def _value(properties: dict[str, Any], name: str) -> Any:
    return next((v for key, v in properties.items() if name_key(key) == name_key(name)), None)
