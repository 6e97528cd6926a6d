"""A shipped recipe as a plain job, with its defaults and no look at a vault."""

from datetime import UTC, datetime

from vault_runner.host.recipes.filling import job_of
from vault_runner.host.recipes.recipe import shipped


def recipe_job(name, **inputs):
    [recipe] = [each for each in shipped() if each.name == name]
    values = {key: each.default for key, each in recipe.inputs.items()} | inputs
    return job_of(recipe, values, datetime.now(UTC))
