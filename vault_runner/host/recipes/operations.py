"""Operations on recipes."""

import asyncio
import builtins

from typing_extensions import TypedDict

from vault_runner.agent.gate import needs_model
from vault_runner.errors import Invalid, Refused
from vault_runner.host.jobs.operations import JobOperations
from vault_runner.host.previews.operations import PreviewOperations
from vault_runner.host.previews.types import Preview
from vault_runner.host.recipes.effects import Effects, effects_of
from vault_runner.host.recipes.plans import FilledRecipe, all_it_lacks, fill
from vault_runner.host.recipes.proposals import choices_for, table_of
from vault_runner.host.recipes.recipe import (
    Recipe,
    every_recipe,
    own_folder,
    own_recipes,
    read_recipe,
    recipe_named,
    shipped,
)
from vault_runner.host.recipes.results import Finder, Found
from vault_runner.host.recipes.sharing import as_recipe
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.runtime import Operations
from vault_runner.process import collecting_no_garbage
from vault_runner.settings.edits import SavedJson, job_from, saved_job
from vault_runner.settings.jobs import slug

Inputs = dict[str, str | None]
"""By name. Code proposes those that are left out, and None leaves one blank."""
_SUGGESTED = 5
_CHOICES = 500


class RecipeView(TypedDict):
    id: str
    name: str
    description: str
    needs: list[str]
    file: str | None
    """Its path, if it is one of the user's own."""


class RecipeList(TypedDict):
    recipes: list[RecipeView]
    problems: list[str]
    """What is wrong with each of the user's files that is left out."""


class InputView(TypedDict):
    name: str
    type: str
    label: str
    hint: str
    optional: bool
    value: str
    why: str
    """Why code proposed the value, if it did."""
    choices: list[str]


class RecipePlan(TypedDict):
    recipe: RecipeView
    inputs: list[InputView]
    lacks: list[str]
    """Why it would fail or stay idle here. `add` refuses it then, unless it is told `anyway`."""
    job: SavedJson | None
    """Not saved. While an input is missing, it is None, like the rest."""
    found: Found | None
    effects: Effects | None
    preview: Preview | None


class RecipeSuggestion(TypedDict):
    recipe: RecipeView
    inputs: dict[str, str]
    job: SavedJson
    found: Found
    old_notes: bool
    """Pass it to `add`. What was found is there before the job, which only new notes start."""


class SavedRecipe(TypedDict):
    recipe: RecipeView
    text: str
    left_out: list[str]


class RecipeOperations(Operations):
    """A recipe is given by its `name`, or as the `text` of a file."""

    async def list(self) -> RecipeList:
        own, problems = await asyncio.to_thread(own_recipes, self._services.vault)
        views = [*(_view(each, path) for path, each in own.items()), *map(_view, shipped())]
        return RecipeList(recipes=views, problems=problems)

    async def suggestions(self) -> builtins.list[RecipeSuggestion]:
        """The few that would do something in this vault today. No model is asked."""
        await self._runtime.refresh()
        with collecting_no_garbage():
            return await self._suggestions()

    async def _suggestions(self) -> builtins.list[RecipeSuggestion]:
        survey, found = Survey(self._services), builtins.list[RecipeSuggestion]()
        finder, taken = Finder(survey), {slug(job.name) for job in survey.settings.entries.values()}
        recipes = await asyncio.to_thread(every_recipe, survey.vault)
        for _, _, recipe in sorted((r.suggest.rank, r.id, r) for r in recipes if r.suggest):
            if recipe.id in taken or len(found) == _SUGGESTED:
                continue
            try:
                made = await asyncio.to_thread(fill, survey, recipe, {})
                if made.job is None or made.lacks:
                    continue
                job = job_from(made.job)
            except Invalid:  # its own page says why
                continue
            result = await finder.found(recipe, made.values, job)
            if result and result["count"] and not await all_it_lacks(self._runtime, made):
                old_notes = job.schedule.kind == "event" and not needs_model(job)
                found.append(
                    RecipeSuggestion(
                        recipe=_view(recipe),
                        inputs=made.values,
                        job=made.job,
                        found=result,
                        old_notes=old_notes,
                    )
                )
        return found

    async def plan(
        self,
        name: str = "",
        inputs: Inputs | None = None,
        changes: SavedJson | None = None,
        text: str | None = None,
    ) -> RecipePlan:
        """What it would be and do here. `changes` is a patch to its job. Nothing is saved."""
        survey, made = await self._filled(name, inputs, changes, text)
        plan = RecipePlan(
            recipe=_view(made.recipe),
            inputs=await asyncio.to_thread(_inputs, survey, made),
            lacks=await all_it_lacks(self._runtime, made),
            job=made.job,
            found=None,
            effects=None,
            preview=None,
        )
        if made.job:
            job = job_from(made.job)
            plan["effects"] = await effects_of(self._runtime, job)
            if not plan["lacks"]:
                plan["found"] = await Finder(survey).found(made.recipe, made.values, job)
                plan["preview"] = await PreviewOperations(self._runtime).of_new(made.job)
        return plan

    async def add(
        self,
        name: str = "",
        inputs: Inputs | None = None,
        changes: SavedJson | None = None,
        text: str | None = None,
        anyway: bool = False,
        old_notes: bool = False,
    ) -> SavedJson:
        """Save its job. It changes no other setting, and gives no consent.

        With `old_notes`, a run starts for the notes that are there already, and its edits wait.
        """
        _, made = await self._filled(name, inputs, changes, text)
        lacks = await all_it_lacks(self._runtime, made)
        if made.job is None or (lacks and not anyway):
            fields = {f"inputs.{each}": "is needed" for each in made.missing}
            raise Invalid(f'"{made.recipe.name}" was not added. {" ".join(lacks)}', fields)
        added = await (jobs := JobOperations(self._runtime)).add(made.job)
        if old_notes:
            await jobs.run(added["id"], old_notes=True)
        return added

    async def save(self, id: str, name: str = "", replace: bool = False) -> SavedRecipe:
        """Keep a job as one of the vault's own recipes, in a file that can be passed on."""
        settings, vault = await self._runtime.refresh(), self._services.vault
        name = name.strip() or settings.job(id).name
        if slug(name) in (recipe.id for recipe in shipped()):
            said = f'"{name}" is the name of a shipped recipe. Give yours another.'
            raise Invalid(said, {"name": "is taken"})
        now = self._services.clock().astimezone(settings.zone)
        text, left_out = as_recipe(saved_job(settings, id), name, now)
        recipe, path = read_recipe(text), f"{own_folder(vault)}/{slug(name)}.yaml"
        if (vault.root / path).exists() and not replace:
            raise Refused(f'There is a recipe "{name}" already. Give another name, or replace it.')
        await asyncio.to_thread(vault.make_folder_for, path)
        await asyncio.to_thread(vault.replace, path, text.encode())
        return SavedRecipe(recipe=_view(recipe, path), text=text, left_out=left_out)

    async def _filled(
        self, name: str, inputs: Inputs | None, changes: SavedJson | None, text: str | None
    ) -> tuple[Survey, FilledRecipe]:
        await self._runtime.refresh()
        survey = Survey(self._services)

        def work() -> FilledRecipe:
            recipe = recipe_named(survey.vault, name) if text is None else read_recipe(text)
            given = {key: value or "" for key, value in (inputs or {}).items()}
            return fill(survey, recipe, given, changes)

        return survey, await asyncio.to_thread(work)


def _view(recipe: Recipe, file: str | None = None) -> RecipeView:
    name, description, needs = recipe.name, recipe.description, list[str](recipe.needs)
    return RecipeView(id=recipe.id, name=name, description=description, needs=needs, file=file)


def _inputs(survey: Survey, made: FilledRecipe) -> list[InputView]:
    table = table_of(made.recipe, made.values)
    return [
        InputView(
            name=name,
            type=kind.type,
            label=kind.label,
            hint=kind.hint,
            optional=kind.optional,
            value=made.values[name],
            why=made.reasons[name],
            choices=choices_for(survey, kind, table)[:_CHOICES],
        )
        for name, kind in made.recipe.inputs.items()
    ]
