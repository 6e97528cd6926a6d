"""Matching what a request says to a recipe's inputs. Blocking."""

import re
from collections.abc import Iterable

from vault_runner.host.recipes.filling import TOP_FOLDER
from vault_runner.host.recipes.proposals import choices_for
from vault_runner.host.recipes.recipe import Recipe, RecipeInput
from vault_runner.host.talk.draft_fields import field_names, fields_with_values
from vault_runner.host.talk.draft_words import QUOTED, Wording, has_words
from vault_runner.scheduling.phrase_words import with_digits

_FROM_THE_WEB = re.compile(
    r"\b(feed|rss|blog|news|site|web|url|address|api|ci|build|pipeline|issue|ticket|poll|export)",
    re.I,
)
_SPAN = re.compile(
    r"(?<!every )(?<!each )(?<!once )\b(?:(\d{1,4})\+?[ -]|an? (?=\w+ (?:later|after|ago))"
    r"|(?<=for )an? |(?<=over )an? |(?<=in )an? |(?<=than )an? |(?<=the next )|(?<=the coming ))"
    r"(day|week|fortnight|month|year)s?\b",
    re.I,
)
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_COUNT = re.compile(
    r"(?<![\d:.])(?<!at )\b(\d{1,3}) (?!(?:day|week|month|year|[ap]m)s?\b)"
    r"(?:[\w,-]+ ){0,5}?(?:notes?|of|per)\b"
)
_AT_THE_TOP = re.compile(r"\b(root|top[ -]level|top of (my|the) vault)\b", re.I)
_QUESTION = re.compile(
    r"""(?:^|[.:;,"“'] ?| [-–—] )((?:wh\w+|how|is|are|was|were|did|do|does|has|have|am)\b"""
    r"""[^.:;?"“]{8,200}\?)""",
    re.I,
)
_SEARCH_WORD = re.compile(
    r"""\b(?:mention(?:s|ing)?|contain(?:s|ing)?|search(?:ing)?(?: [\w']+){0,4}?(?: for| on|:)|"""
    r"""(?:key|search |the )(?:word|term):?)(?: the word| the| is)? ["“'`]?([\w-]+)""",
    re.I,
)
_FILLER = (
    "a all an and any are as at be by each every for from has have how in into is it me my of on "
    "or out that the their them there this to up when whenever with"
)


def could_mean(request: Wording, recipe: Recipe) -> bool:
    """Whether the recipe has a use for the address or the note that is to be read."""
    types = {each.type for each in recipe.inputs.values()}
    own = recipe.job.get("schedule")
    if request.event and not (request.event["path"].endswith("*") and isinstance(own, dict)):
        return False
    if request.addresses:
        return "address" in types or recipe.name == "Reminder"
    if "address" in types and not _FROM_THE_WEB.search(request.text):
        return False
    return not request.links or bool(types & {"note", "text"})


def without_span(text: str) -> str:
    """Or "not touched in 30 days" would be read as a timing."""
    return _SPAN.sub(" ", with_digits(text))


def values_for(request: Wording, kind: RecipeInput, table: str) -> list[str]:
    """Those in the request that an input of this kind could have."""
    match kind.type:
        case "address":
            return request.addresses
        case "file" if "*" in kind.default:
            return request.tables or [f"{folder}/{kind.default}" for folder in request.folders]
        case "file":
            return request.tables
        case "folder" if kind.new:
            return list(filter(None, [request.place(is_folder=True)]))
        case "folder":
            return request.folders or [TOP_FOLDER] * bool(_AT_THE_TOP.search(request.words))
        case "channel":
            return request.channels
        case "note" if kind.new:
            has_own_note = kind.default and "{{" not in kind.default
            is_its_name = has_own_note and not has_words(request.words, "job")
            return list(filter(None, [request.place(False) or request.name * bool(is_its_name)]))
        case "note":
            notes = request.links or request.titles_in(request.words)
            return notes[:1] if "template" in request.text.lower() else []
        case "text" | "property" if kind.type == "text" or kind.new:
            return _free_values(request, kind)
        case "tag":
            return re.findall(r"(?<!\S)#([\w/-]+)", request.words)
        case "days":
            spans = _SPAN.findall(with_digits(request.words))
            return [str(int(count or 1) * _DAYS_IN[unit.lower()]) for count, unit in spans][:1]
        case "number":
            return _COUNT.findall(with_digits(request.words.replace("a couple", "2")))[:1]
        case "property" | "column" | "project" if not kind.new:
            return _named(request, kind, choices_for(request.survey, kind, table))
    return []


def _free_values(request: Wording, kind: RecipeInput) -> list[str]:
    if has_words(kind.label, "question"):
        return [each[0].upper() + each[1:] for each in _QUESTION.findall(request.words)][-1:]
    if has_words(kind.label, "search"):
        return _SEARCH_WORD.findall(request.words)[-1:]
    if not (kind.default or kind.optional):
        return []
    if not request.addresses:
        return re.findall(QUOTED, request.words) * (kind.type == "text")
    pairs = fields_with_values(request.words)
    if pairs and kind.default in ("state", "status"):
        return [field for field, _ in pairs]
    if pairs and kind.default and kind.type == "text":
        return [value for _, value in pairs]
    return [name for name in field_names(request.words) if not any(name in p for p in pairs)]


def _named(request: Wording, kind: RecipeInput, known: list[str]) -> list[str]:
    """A name that is a plain word, such as "status", counts only where little else could."""
    spelt = {name.casefold(): name for name in known}
    marked = [spelt.get(name.casefold(), name) for name in field_names(request.words)]
    if kind.type == "column":
        return [name for name in marked if name in known and (kind.optional or not kind.like)]
    if kind.type == "project" or kind.find == "boxes":
        own = _stems(request.words)
        said = (
            [n for n in names if _stems(n) and _stems(n) <= own] for names in (known, kind.like)
        )
        return next(filter(None, said), marked)
    return marked if kind.find else [name for name in marked if name in known]


def is_taken_from(answer: str, texts: Iterable[str], recipe: Recipe) -> bool:
    """Whether half of its words are the user's. "My interests" only says what the recipe does."""
    own = _stems(answer) - _stems(f"set {recipe.name} {recipe.description}")
    return bool(own) and 2 * len(own & _stems(" ".join(texts))) >= len(own)


def _stems(text: str) -> set[str]:
    """Roughly, so that "files" meets "filing", and "tags" meets "tagged"."""
    words = set(re.findall(r"[^\W_]{2,}", text.lower())) - set(_FILLER.split())
    bare = (re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in words)
    return {re.sub(r"(\w)\1$", r"\1", word)[:6] for word in bare}
