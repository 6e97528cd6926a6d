"""The shapes of previews, apart from the code that makes them, which is slow to import."""

from typing import Any, Literal

from typing_extensions import TypedDict

from vault_runner.errors import WayOut

MOST_ITEMS = 20
"""Of a `forEach`, a preview takes only so many."""


class SkillChip(TypedDict):
    name: str
    path: str | None
    """None when there is no such skill."""


class Forecast(TypedDict):
    """How the choice of a folder or a property's value went, in tests on the vault's own notes."""

    property: str
    """Its name, or "" for the folder."""
    examples: int
    tested: int
    sure: int
    right: int
    """Of those that it was sure of."""
    text: str


class Preview(TypedDict):
    schedule: dict[str, Any]
    schedule_text: str
    next_runs: list[str]
    runs_per_day: float | None
    frequency: str | None
    """The same in words."""
    permissions: list[str]
    skills: list[SkillChip]
    warnings: list[str]
    ways_out: list[WayOut]


FieldKind = Literal["text", "number", "date", "rank"]


class RowsPreview(TypedDict):
    noun: str
    found: int
    """How many rows the tool gave."""
    kept: int
    """How many rows, or groups, the step's keys left."""
    is_grouped: bool
    text: str
    """What stands in place of the table, for a step that gives one text or nothing."""
    columns: list[str]
    cells: list[list[str]]
    """The first few rows."""
    fields: dict[str, FieldKind]
    values: dict[str, list[tuple[str, int]]]
    """For each field that was asked about, its commonest values and how many rows have each."""
    remarks: list[str]


class WorkPreview(TypedDict):
    steps: list[RowsPreview | None]
    """None for a step that did not run. One that runs for each item is shown for the first."""
    then: list[RowsPreview | None]
    notes: RowsPreview | None
    """The notes that a `forEach` with no step picks from."""
    items: list[str]
    """The names of the first items. The edits are of these alone."""
    item_count: int
    diff: str
    messages: list[str]
    """Those that its steps would send."""
    remarks: list[str]
    error: str
    needs_fetch: bool
    needs_model: bool
    """What the job would change cannot be known without its model's answer."""


class ToolView(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema of its arguments."""
    risk: str


class VaultNames(TypedDict):
    """Notes and tables come newest first, and the rest commonest first."""

    folders: list[str]
    notes: list[str]
    tables: list[str]
    tags: list[str]
    properties: list[str]
