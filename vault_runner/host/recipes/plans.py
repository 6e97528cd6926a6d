"""A recipe as it would be in this vault: its values, its job, what it lacks and what it finds."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from vault_runner.errors import Invalid
from vault_runner.host.jobs.check import concerns_of
from vault_runner.host.jobs.saving import with_schedule
from vault_runner.host.recipes.filling import checked_value, job_of, with_changes
from vault_runner.host.recipes.proposals import ProposedValue, choices_for, propose, table_of
from vault_runner.host.recipes.recipe import PLACEHOLDER, Recipe, RecipeInput, texts_in
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.runtime import Runtime
from vault_runner.settings.edits import SavedJson, job_from
from vault_runner.vault.paths import name_key

_TO_ADD = {
    "channel": "There is no channel yet. Add one with `vault-runner channels add`.",
    "project": "There is no project yet. Add one with `vault-runner projects add`.",
    "file": "The vault has no CSV or Excel file.",
}


@dataclass
class FilledRecipe:
    recipe: Recipe
    values: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    """Why code proposed a value, by the input's name."""
    missing: list[str] = field(default_factory=list)
    """The inputs that need a value, and have none."""
    not_there: list[str] = field(default_factory=list)
    """The inputs whose folder, property, tag or column the vault does not have."""
    lacks: list[str] = field(default_factory=list)
    """What the vault lacks for it. `all_it_lacks` adds what the settings do."""
    job: SavedJson | None = None
    """None while an input is missing."""


def fill(
    survey: Survey, recipe: Recipe, given: Mapping[str, str], changes: SavedJson | None = None
) -> FilledRecipe:
    """Code proposes the inputs that are not `given`. Raises Invalid for a wrong value. Blocks."""
    for name in given.keys() - recipe.inputs.keys():
        known = ", ".join(recipe.inputs) or "none"
        raise Invalid(f'Recipe "{recipe.name}" has no input "{name}". Its inputs: {known}.')
    made = FilledRecipe(recipe, lacks=[*survey.lacks(recipe.needs)])
    used = _still_used(recipe, changes or {})
    for name, kind in recipe.inputs.items():
        table = table_of(recipe, made.values)
        chosen = (
            ProposedValue(given[name]) if name in given else propose(survey, recipe, kind, table)
        )
        try:
            value = checked_value(kind, chosen.value)
        except Invalid as error:
            if name in given:
                raise Invalid(f"{kind.label} {error}.", {f"inputs.{name}": str(error)}) from None
            value = ""  # such as a folder with braces in its name
        made.values[name], made.reasons[name] = value, chosen.why * bool(value)
        if name not in used:
            continue
        if not (value or kind.optional):
            made.missing.append(name)
        if lacks := [*_not_there(survey, kind, value, table)]:
            made.not_there.append(name)
            made.lacks += lacks
    if not made.missing:
        job = with_changes(job_of(recipe, made.values, survey.now), changes or {})
        made.job = with_schedule(survey.settings, survey.now, job)
    return made


async def all_it_lacks(runtime: Runtime, made: FilledRecipe) -> list[str]:
    """With what the one check of jobs finds. Raises Invalid if its job is not valid at all."""
    unsaid = (made.recipe.inputs[name] for name in made.missing if name not in made.not_there)
    asked = [f'"{each.label}" is not filled in.' for each in unsaid]
    if made.job is None:
        return list(dict.fromkeys([*made.lacks, *asked]))
    concerns = await concerns_of(runtime, await asyncio.to_thread(job_from, made.job))
    found = [
        each.text
        for each in concerns
        if each.level != "notes" and not (each.missing and made.not_there)
    ]
    return list(dict.fromkeys([*made.lacks, *found]))


def _still_used(recipe: Recipe, changes: SavedJson) -> set[str]:
    """The inputs of the keys that `changes` leave."""
    texts = texts_in(with_changes(recipe.job, changes))
    return {name for text in texts for name in PLACEHOLDER.findall(text)}


def _not_there(survey: Survey, kind: RecipeInput, value: str, table: str) -> Iterator[str]:
    def hint(known: list[str]) -> str:
        close = get_close_matches(value, known[:2000], n=1, cutoff=0.75)
        return f' Did you mean "{close[0]}"?' if close else ""

    if not value:
        has_any = {"channel": survey.channels, "project": survey.settings.options.projects}
        if kind.type in _TO_ADD and not kind.optional and not has_any.get(kind.type, survey.tables):
            yield _TO_ADD[kind.type]
    elif kind.new:
        return
    elif kind.type == "folder" and not survey.exists(value):
        yield f'There is no folder "{value}".{hint([*survey.folders])}'
    elif kind.type == "property" and name_key(value) not in map(name_key, survey.properties):
        yield f'No note has the property "{value}".{hint([*survey.properties])}'
    elif kind.type == "tag" and not any(f"{t}/".startswith(f"{value}/") for t in survey.tags):
        yield f"No note has the tag #{value}.{hint([*survey.tags])}"
    elif kind.type == "column":
        columns = choices_for(survey, kind, table)
        if columns and name_key(value) not in map(name_key, columns):
            yield f'"{table}" has no column "{value}". Its columns: {", ".join(columns)}.'
