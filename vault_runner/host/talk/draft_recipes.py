"""Which recipe a request is like, learnt from the sample requests in each recipe's file. Blocking.

It is ridge regression on pieces of words, so "chek for brokn links" still finds its recipe.
Offered all the recipes at once, a small model chooses rightly far less often.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from vault_runner.host.recipes.recipe import Recipe
from vault_runner.host.talk.draft_inputs import could_mean
from vault_runner.host.talk.draft_words import Wording, in_general_words
from vault_runner.learning.tfidf import TermCounts, TfIdf

_OTHER_CHORES = files(__package__).joinpath("other_chores.txt").read_text("utf-8").splitlines()
"""Requests that no recipe does."""
_OTHER_WEIGHT = 0.7
"""They are many and varied, so any request is a little like them."""
_SHOWN = 2


class RankedRecipe(NamedTuple):
    recipe: Recipe | None
    """None stands for a job of its own."""
    score: float
    """About 1 for one of its own samples, and 0 for a request that has nothing to do with it."""
    samples: list[str]
    """Those that are most like the request."""


def ranked(recipes: Sequence[Recipe], wording: Wording) -> list[RankedRecipe]:
    """The likeliest first, without those that have no use for what the request names."""
    options = [None, *recipes]
    samples = [(None, text) for text in _OTHER_CHORES] + [
        (recipe, text)
        for recipe in recipes
        for text in (f"{recipe.name}. {recipe.description}", *(r.say for r in recipe.requests))
    ]
    vectors, inverse = _learnt_from(tuple(text for _, text in samples))
    likeness = vectors.likeness(vectors.vectors(TermCounts([_pieces(wording.chore)])))
    weights, found = inverse @ likeness, []
    for option in options:
        if option is None or could_mean(wording, option):
            own = [at for at, (recipe, _) in enumerate(samples) if recipe is option]
            score = weights[own].sum() * (1 if option else _OTHER_WEIGHT)
            nearest = sorted(own, key=lambda at: -likeness[at])[:_SHOWN]
            found.append(RankedRecipe(option, score, [samples[at][1] for at in nearest]))
    return sorted(found, key=lambda each: -each.score)


@lru_cache(maxsize=1)
def _learnt_from(samples: tuple[str, ...]) -> tuple[TfIdf, np.ndarray]:
    vectors = TfIdf(TermCounts(_pieces(in_general_words(text)) for text in samples))
    return vectors, np.linalg.inv(vectors.among(np.arange(len(samples))) + np.eye(len(samples)))


def _pieces(text: str) -> Counter[str]:
    words = [f" {word} " for word in re.findall(r"[^\W\d_]+", text.casefold())]
    return Counter(
        word[at : at + size]
        for word in words
        for size in (3, 4, 5)
        for at in range(len(word) - size + 1)
    )
