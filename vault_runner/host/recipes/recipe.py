"""The recipe format, and the files that hold recipes."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from vault_runner.errors import Invalid, NotFound, VaultRunnerError
from vault_runner.settings.fields import AnyCase, Name, Names, SettingsModel
from vault_runner.settings.job_work import JobStep
from vault_runner.settings.jobs import Job, slug
from vault_runner.settings.problems import validated
from vault_runner.vault.syntax import yaml_values
from vault_runner.vault.vault import Vault

FORMAT_VERSION = 1
MAX_CHARACTERS = 300_000
PLACEHOLDER = re.compile(r"\$\$\{|\$\{(\w+)\}")
"""`${name}` stands for an input, and `$${` for a plain `${`."""
OF_ONE_VAULT = ("id", "enabled", "createdAt", "lastFiredAt", "stoppedAs", "stoppedReason")
"""The keys of a job that no recipe has."""

InputType = Literal[
    "folder", "note", "tag", "property", "file", "column", "address", "channel", "project",
    "time", "days", "number", "text", "list",
]  # fmt: skip
Need = Literal[
    "model", "speech model", "web", "calendar", "weekly notes",
    "tasks", "tags", "folders", "tables", "recordings",
]  # fmt: skip
_InputName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
_Typed = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, int | float) else v)]


class _Part(SettingsModel):
    model_config = ConfigDict(extra="forbid")


class RecipeInput(_Part):
    type: Annotated[InputType, AnyCase]
    label: Name
    hint: str = ""
    default: _Typed = ""
    """The value if code finds none in the vault."""
    optional: bool = False
    """Left blank, it takes each key that uses it out of the job."""
    new: bool = False
    """The folder, note or property need not exist yet."""
    like: Names = ()
    """Words in the name of the folder, file, tag, property or column to propose, the best first."""
    find: Literal["inbox", "clippings", "meetings", "dates", "boxes", "key"] | None = None
    """What to look for if no name is `like` those. See `proposals`."""


class Suggest(_Part):
    """What the recipe would find in the vault today."""

    say: Name
    """Such as "{count} {task is|tasks are} overdue"."""
    step: JobStep | None = None
    """Whose rows are counted. Unset, it is the files that start the job, or else its first step."""
    rank: int = 50
    """Lower ones are suggested first."""


class SampleRequest(_Part):
    """A text alone may stand for it."""

    say: Annotated[str, StringConstraints(min_length=1, max_length=300)]
    inputs: dict[str, _Typed] = Field(default_factory=dict)
    """The `text` and `list` inputs that it gives, which show a model what to copy."""

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, request: Any) -> Any:
        return {"say": request} if isinstance(request, str) else request


class Recipe(_Part):
    version: int = FORMAT_VERSION
    name: Name
    description: str = ""
    does: str = ""
    """The task in a few words, for a model that chooses among recipes."""
    requests: Annotated[tuple[SampleRequest, ...], Field(max_length=30)] = ()
    """How people ask for it. Drafts learn from these."""
    needs: tuple[Need, ...] = ()
    inputs: Annotated[dict[_InputName, RecipeInput], Field(max_length=30)] = Field(
        default_factory=dict
    )
    suggest: Suggest | None = None
    job: dict[str, Any]

    @property
    def id(self) -> str:
        return slug(self.name)

    @field_validator("inputs")
    @classmethod
    def _table_first(cls, inputs: dict[str, RecipeInput]) -> dict[str, RecipeInput]:
        """A column is looked for in the table, so that must be known by then."""
        return dict(sorted(inputs.items(), key=lambda item: item[1].type != "file"))

    @model_validator(mode="after")
    def _job_fits(self) -> Self:
        keys = {field.alias or name for name, field in Job.model_fields.items()}
        for key in self.job.keys() - (keys - set(OF_ONE_VAULT)):
            raise ValueError(f'job: "{key}" is not a key that a recipe can set')
        used = {name for text in texts_in(self.job) for name in PLACEHOLDER.findall(text) if name}
        for name in used - self.inputs.keys():
            raise ValueError(f"job: ${{{name}}} is not among the `inputs`")
        return self


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif isinstance(value, str):
        yield value


def read_recipe(text: str, subject: str = "The recipe") -> Recipe:
    """From YAML or JSON. Raises Invalid."""
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"{subject} is over the limit of {MAX_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        if text.lstrip().startswith('{"') or re.match(r'\s*\{\s*\n\s*"', text):
            text = json.dumps(json.loads(text), ensure_ascii=False)  # YAML refuses JSON's tabs
        saved = yaml_values.parse(text).value
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise Invalid(f"{subject} cannot be read: {cause}") from None
    if not isinstance(saved, dict) or "job" not in saved:
        raise Invalid(f"{subject} is not a recipe: it has no `job`.")
    if isinstance(version := saved.get("version"), int) and version > FORMAT_VERSION:
        raise Invalid(f"{subject} has format version {version}. Upgrade Vault Runner to use it.")
    return validated(Recipe, saved, subject)


@cache
def shipped() -> tuple[Recipe, ...]:
    found = files(__package__).joinpath("shipped").iterdir()
    recipes = (read_recipe(file.read_text("utf-8"), file.name) for file in found)
    return tuple(sorted(recipes, key=lambda recipe: recipe.name))


def own_folder(vault: Vault) -> str:
    return f"{vault.config_dir}/plugins/vault-runner/recipes"


def own_recipes(vault: Vault) -> tuple[dict[str, Recipe], list[str]]:
    """The user's, by their paths, and what is wrong with each file that is left out. Blocks."""
    found, problems, taken = {}, [], {recipe.id for recipe in shipped()}
    for file in sorted((vault.root / own_folder(vault)).glob("*.yaml")):
        path = f"{own_folder(vault)}/{file.name}"
        try:
            recipe = read_recipe(vault.read_text(path), f'"{path}"')
            if recipe.id in taken:
                raise Invalid(f'"{path}" is left out: another recipe is named "{recipe.name}".')
        except VaultRunnerError as error:
            problems.append(str(error))
        else:
            found[path] = recipe
            taken.add(recipe.id)
    return found, problems


def every_recipe(vault: Vault) -> list[Recipe]:
    return [*own_recipes(vault)[0].values(), *shipped()]


def recipe_named(vault: Vault, name: str) -> Recipe:
    recipes = {recipe.id: recipe for recipe in every_recipe(vault)}
    if slug(name) in recipes:
        return recipes[slug(name)]
    close = get_close_matches(slug(name), recipes, n=1)
    hint = f'Did you mean "{recipes[close[0]].name}"? ' if close else ""
    raise NotFound(f'There is no recipe "{name}". {hint}`vault-runner recipes` lists them.')
