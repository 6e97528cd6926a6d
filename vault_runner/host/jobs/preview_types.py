"""The shape of a job's preview, apart from the code that makes one, which is slow to import."""

from typing import Any

from typing_extensions import TypedDict

from vault_runner.errors import WayOut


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
