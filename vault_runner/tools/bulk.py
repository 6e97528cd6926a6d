"""The tool that sets one property on every note that matches a filter."""

from pydantic import Field

from vault_runner.errors import Invalid, NotFound, Refused
from vault_runner.rows.rows import Rows
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.read.lists import ListArguments, select_notes
from vault_runner.tools.read.note_rows import path_of
from vault_runner.tools.read.shared import Conditions, with_remarks
from vault_runner.tools.schemas import Unlisted
from vault_runner.vault.paths import is_inside
from vault_runner.vault.plugin_settings import read_settings

Scalar = str | bool | int | float
_FILTERS = {"folder", "tag", "where", "changed_since", "changed_before"}
_MOST_NOTES = 10_000
_FAULTS_SHOWN = 5


class _OnAll(Arguments):
    name: str
    value: Scalar | list[Scalar] | None
    add: bool = Field(False, description="To its list")
    folder: str = ""
    tag: str = ""
    where: Conditions = Field([])
    changed_since: Unlisted[str] = ""
    changed_before: Unlisted[str] = ""


@tool(_OnAll, "vault", "write")
def set_property_on_all(given: _OnAll, context: ToolContext) -> Rows:
    """Set a property on all notes that match."""
    filters = given.model_dump(include=_FILTERS)
    if not any(filters.values()):
        raise Invalid('Say which notes, by folder, tag or where. The folder "/" is all of them.')
    found, staging = select_notes(ListArguments(**filters), context), context.staging
    paths = [path for path in map(path_of, found) if not is_inside(path, staging.rules.run_folders)]
    if len(paths) > _MOST_NOTES:
        raise Invalid(f"{len(paths):,} notes match, and the limit is {_MOST_NOTES:,}. Narrow it.")
    declared = read_settings(context.vault, "types.json").part("types").values
    types = {k: kind for k, kind in declared.items() if k.lower() == given.name.strip().lower()}
    edit = "add_to_property" if given.add else "set_property"
    arguments = {"name": given.name, "value": given.value, "types": types}
    changed, faults = 0, dict[str, Exception]()
    for path in paths:
        try:
            before = staging.read_text(path)
            changed += staging.read_text(staging.apply(edit, path, arguments)) != before
        except (Invalid, NotFound, Refused) as error:
            faults[path] = error
    if paths and len(faults) == len(paths) and isinstance(faults[paths[0]], Invalid):
        raise faults[paths[0]]  # the fault is in the name or the value
    same = len(paths) - changed - len(faults)
    remarks = [f"{_notes(same)} had it already." if same else "", _left(faults), *found.remarks]
    if not changed:
        result = "No note was changed." if paths else "No note matches."
        return with_remarks(result if faults else Nothing(result), *remarks)
    what = f"{given.name.strip()} in {_notes(changed)}"
    words, done = ("add to", "Added to") if given.add else ("set", "Set")
    return with_remarks(staging.reply(f"{words} {what}", f"{done} {what}."), *remarks)


def _left(faults: dict[str, Exception]) -> str:
    lines = [f'- "{path}": {error}' for path, error in faults.items()][:_FAULTS_SHOWN]
    return "\n".join([f"{_notes(len(faults))} could not be changed:", *lines]) if faults else ""


def _notes(count: int) -> str:
    return f"{count:,} note{'s' * (count != 1)}"
