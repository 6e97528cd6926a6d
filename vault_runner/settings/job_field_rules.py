"""How each key of a job is treated when an agent, and not the user, writes a job."""

from typing import NamedTuple


class FieldRule(NamedTuple):
    harmless: bool
    """No value of it widens what the job can do or spend, so "always allow" covers it."""
    inherited: bool
    """A follow-up job that a run proposes gets the same value."""


_HARMLESS = FieldRule(harmless=True, inherited=False)
_LIMIT = FieldRule(harmless=False, inherited=True)
_NEITHER = FieldRule(harmless=False, inherited=False)

FIELD_RULES = {
    "id": _NEITHER,
    "name": _HARMLESS,
    "description": _HARMLESS,
    "prompt": _HARMLESS,
    "prompt_file": _NEITHER,
    "schedule": _HARMLESS,
    "enabled": _HARMLESS,
    "agent_name": _LIMIT,
    "timezone": FieldRule(harmless=True, inherited=True),
    "missed_fire_policy": _HARMLESS,
    "changes": _LIMIT,
    "limits": _LIMIT,
    "model_options": _LIMIT,
    "watch": _HARMLESS,
    "context": _HARMLESS,
    "goal": _NEITHER,
    "on_failure": _NEITHER,
    "output_folder": _LIMIT,
    "quiet": _HARMLESS,
    "ends_at": _HARMLESS,
    "projects": _LIMIT,
    "notify": _LIMIT,
    "agents": _NEITHER,
    "mcp_servers": _LIMIT,
    "steps": _NEITHER,
    "for_each": _NEITHER,
    "form": _NEITHER,
    "then": _NEITHER,
    "output": _NEITHER,
    "tools": _LIMIT,
    "created_at": _NEITHER,
    "last_fired_at": _NEITHER,
    "stopped_as": _HARMLESS,
    "stopped_reason": _HARMLESS,
}
"""It has a row for every field of `Job`, which a test checks."""
