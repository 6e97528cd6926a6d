"""The recipes: ready-made jobs, found by name or by what a request asks for."""

import json
import math
import re
from collections.abc import Iterable
from importlib.resources import files

from vault_runner.errors import NotFound
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.jobs import slug

_NEAREST = 3
_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;)]")
_FOLDER = re.compile(r"^[^*{:]+(?=/\*\*)")
_FILLER = {"and", "are", "each", "ever", "for", "from", "mode", "need", "that", "the", "you"}


def recipes() -> list[SavedJson]:
    return list(json.loads(files("vault_runner.host").joinpath("recipes.json").read_bytes()))


def recipe_named(name: str) -> SavedJson:
    every = recipes()
    for recipe in every:
        if slug(recipe["name"]) == slug(name):
            return recipe
    known = ", ".join(recipe["name"] for recipe in every)
    raise NotFound(f'There is no recipe "{name}". The recipes: {known}.')


def nearest_recipes(request: str) -> list[SavedJson]:
    """The few that share most words with `request`. Rare words and names count for more."""
    asked = _stems(request)
    described = [(each, _stems(f"{each['name']} {each['description']}")) for each in recipes()]
    weight = {
        stem: math.log(len(described) / count)
        for stem in asked
        if (count := sum(stem in stems for _, stems in described))
    }
    scored = [
        (sum(weight[stem] * (1 + (stem in _stems(each["name"]))) for stem in asked & stems), each)
        for each, stems in described
    ]
    scored.sort(key=lambda pair: -pair[0])
    return [each for score, each in scored[:_NEAREST] if score > max(2, scored[0][0] / 2)]


def fitted(recipe: SavedJson, request: str, folders: Iterable[str]) -> SavedJson:
    """`recipe`, with the folder or the feed that `request` names in the place of its own."""
    if "://" in "".join(recipe.get("watch", ())) and (addresses := _ADDRESS.findall(request)):
        return recipe | {"watch": addresses}
    path = recipe["schedule"].get("path", "")
    named = sorted(
        (found.start(), -len(folder), folder)
        for folder in folders
        if (found := re.search(rf"(?<![\w/]){re.escape(folder)}(?!\w)", request, re.I))
    )
    if not (named and (own := _FOLDER.match(path))) or own[0] in (each[2] for each in named):
        return recipe
    return recipe | {"schedule": recipe["schedule"] | {"path": named[0][2] + path[own.end() :]}}


def _stems(text: str) -> set[str]:
    """The first four letters of each word, so that "files" meets "file", and "tags" meets "tag"."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    return {word.removesuffix("s")[:4] if word[3:] else word for word in words} - _FILLER
