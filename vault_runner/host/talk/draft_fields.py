"""A drafted job: the keys that an agent wrote, on top of any recipe that it chose."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from vault_runner.host.jobs.recipes import fitted, recipe_named
from vault_runner.host.talk.job_fields import JobFields, patch_from
from vault_runner.runs.services import Services
from vault_runner.runs.sight import privacy_of
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.store import merge_patch
from vault_runner.vault.index import View
from vault_runner.vault.privacy.sight import Sight
from vault_runner.vault.query.conventions import folder_counts

NO_RECIPE = "none of these"


class DraftFields(JobFields):
    recipe: str = Field("", description="Start from this recipe, and give only what differs.")


def names_a_recipe(choice: object) -> bool:
    """A model declines the recipes by choosing NO_RECIPE, or by giving nothing."""
    return bool(choice) and choice != NO_RECIPE


def drafted(services: Services, fields: DraftFields, request: str) -> SavedJson:
    """The job that `fields` describe, as it would be saved. Blocks."""
    patch = patch_from(services, fields)
    base: SavedJson = {
        "changes": "review" if fields.form or fields.output or fields.then else "none"
    }
    if names_a_recipe(fields.recipe):
        folders = folder_counts(services.index.files(View(sight=Sight(privacy_of(services)))))
        base = fitted(recipe_named(fields.recipe), request, folders)
        _give_up_event(base, patch)
    job = merge_patch(base, patch) | (
        {"schedule": patch["schedule"]} if "schedule" in patch else {}
    )
    return {key: value for key, value in job.items() if value not in ({}, [], "") or key == "tools"}


def short_form(recipes: Sequence[SavedJson]) -> dict[str, Any]:
    """The schema of a draft by a model that calls no tools. Code finds the timing."""
    fields: dict[str, Any] = {key: {"type": "string"} for key in ("name", "prompt")}
    if recipes:
        names = [*(recipe["name"] for recipe in recipes), NO_RECIPE]
        fields["recipe"] = {"type": "string", "enum": names, "default": NO_RECIPE}
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def from_short_form(written: dict[str, Any]) -> DraftFields:
    """With a recipe, the task is the recipe's, and the user's words only add to its prompt."""
    known = {key: value for key, value in written.items() if key in DraftFields.model_fields}
    if names_a_recipe(name := known.get("recipe")):
        own, wish = recipe_named(str(name)).get("prompt"), known.pop("prompt", "")
        known |= {"prompt": f"{own}\n\nThe user asked for: {wish}"} if own and wish else {}
    return DraftFields.model_validate(known)


def _give_up_event(recipe: SavedJson, patch: SavedJson) -> None:
    """A recipe that notes start, if it is put on a timetable, watches the same notes instead."""
    path = recipe["schedule"].get("path")
    if path and patch.get("schedule", {}).get("kind") not in (None, "event"):
        recipe["watch"] = [path]
