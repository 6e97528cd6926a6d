"""What code can read in a request for a job: its folders, notes, files, addresses and numbers.

A small model miscopies these, and would have to be shown the vault to know them. Blocking.
"""

import math
import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from vault_runner.host.recipes.proposals import choices_for
from vault_runner.host.recipes.recipe import Recipe, RecipeInput
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_timing import without_timing
from vault_runner.scheduling.phrase_words import DAY_NAMES, with_digits
from vault_runner.vault.paths import note_title

OFFERED = 5
"""How many recipes a small model chooses among. Each costs it about 16 tokens."""

_CLEAR_MATCH = 12
_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:)?!]")
_LINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_TABLE = re.compile(r"[\w./-]+\.(?:csv|tsv|xlsx)\b", re.I)
_QUOTED = r"""["“'‘`]([^"”'’`]+)["”'’`]"""
_TITLE = r"((?-i:[A-Z][\w/-]*(?: [A-Z0-9][\w/-]*)*))"
_AFTER_A_NAME = (
    "and|as|at|but|by|daily|each|every|for|from|if|in|instead|monthly|nightly|notes?|now|of|on|once"
    "|only|or|please|pls|so|that|then|to|today|tomorrow|too|up to|updated|weekly|when|with|folder"
    f"|(?:{'|'.join(DAY_NAMES)}|weekday|weekend)s?"
)
# Only its first word has a capital, as in "Sales log", so the words that follow show its end.
_PLAIN_TITLE = (
    rf"((?-i:[A-Z][\w/-]*(?: (?!(?:{_AFTER_A_NAME})\b)[a-z][\w-]*){{1,2}}))"
    rf"(?=[,;!?]|\.(?!\w)|$| (?:{_AFTER_A_NAME})\b)"
)
_NOTE = re.compile(
    r"\b(?:note|page|file) (?:called|named) "
    rf"(?:{_QUOTED}|(.+?)(?=[,.;]| (?:every|each|at|on|with|and|that|up)\b|$))"
    rf"|\b(?:in|into|to|update|keep) (?:(?:a|the|my) )?(?:note )?"
    rf"(?:{_QUOTED}|{_PLAIN_TITLE}|{_TITLE}|(\S+\.md))"
    rf"|\b(?:my|the) {_TITLE} note\b",
    re.I,
)
_DAILY_NOTE = re.compile(
    r"\b(?:in|into|to) (?:\w+ )?(?:today['’]s )?(?:daily|today['’]s) note\b", re.I
)
_NEW_FOLDER = re.compile(
    rf"\bfolder (?:called |named )?(?:{_QUOTED}|{_TITLE})|(?:the|my) {_TITLE} folder"
)
_NAME = re.compile(rf"\b(?:call|name) (?:it|the job|this job) (?:{_QUOTED}|([^,.;]+))", re.I)
_SPAN = re.compile(
    r"(?<!every )(?<!each )(?<!once )\b(?:(\d{1,4})[ -]|(?<=for )an? |(?<=over )an? |(?<=in )an? "
    r"|(?<=than )an? |(?<=the next )|(?<=the coming ))"
    r"(day|week|fortnight|month|year)s?\b",
    re.I,
)
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_COUNT = re.compile(r"(?<![\d:])\b(\d{1,3}) (?:\w+ ){0,3}?notes?\b")
_WANTS_A_MESSAGE = re.compile(
    r"\b(send|text|notify|ping|buzz|message|alert) me\b|\bmy phone\b", re.I
)
_FILLER = (
    "a all an and any are as at be by each every for from has have how in into is it me my of on "
    "or out that the their them there this to up when whenever with"
)


class Wording:
    def __init__(self, survey: Survey, text: str) -> None:
        self._survey, self.text = survey, text
        self.addresses: list[str] = _ADDRESS.findall(text)
        self.links: list[str] = _LINK.findall(text)
        self._words = _LINK.sub(" ", _ADDRESS.sub(" ", text))

    @cached_property
    def name(self) -> str:
        return _first_group(_NAME.search(self._words))

    @cached_property
    def tables(self) -> list[str]:
        """A name with its ending need not exist. One without counts beside a word like sheet."""
        known = self._survey.tables
        by_name = {posixpath.basename(path).casefold(): path for path in reversed(known)}
        if typed := _TABLE.findall(self._words):
            whole = (p for p in known if " " in p and posixpath.basename(p) in self._words)
            return [*whole] or [by_name.get(each.casefold(), each) for each in typed]
        if not re.search(r"sheet|table|csv|excel", self._words, re.I):
            return []
        return [path for path in known if _has(self._words, note_title(path))]

    @cached_property
    def folders(self) -> list[str]:
        """In the order of the request. A plain word such as "notes" must be marked as a folder."""
        words, found = _TABLE.sub(" ", self._words), list[tuple[int, int, str]]()
        lowered = words.casefold()
        for folder in self._survey.folders:
            last = posixpath.basename(folder)
            for name in dict.fromkeys((folder, last, re.sub(r"^[\W\d_]+", "", last))):
                if name and name.casefold() in lowered and (at := _as_folder(words, name)):
                    found.append((at.start(), -len(at[0]), folder))
                    break
        kept, end = [], 0
        for start, length, folder in sorted(
            found, key=lambda each: (*each[:2], each[2].count("/"))
        ):
            if start >= end:
                kept.append(folder)
                end = start - length
        typed = _first_group(_NEW_FOLDER.search(words))
        return kept + [typed] * bool(typed and not any(_has(each, typed) for each in kept))

    @cached_property
    def note(self) -> str:
        """Where the result should go."""
        if _DAILY_NOTE.search(self._words):
            return "{{daily_note}}"
        others = [*self.folders, *self._survey.channels, *DAY_NAMES, "obsidian", "github"]
        for found in _NOTE.finditer(_TABLE.sub(" ", self._words)):
            name = _first_group(found).removesuffix(".md")
            if re.search(r"\btranslat[^.;]*$", found.string[: found.start()], re.I):
                others.append(name)  # "into French"
            is_marked = "note" in found[0].lower() or found.string[found.end() :][:5] == " note"
            if is_marked or not any(_has(other, name) or _has(name, other) for other in others):
                return name
        linked = re.search(rf"\b(?:in|into|to|update|keep) {_LINK.pattern}", self.text, re.I)
        return linked[1] if linked else ""

    @cached_property
    def channels(self) -> list[str]:
        known = self._survey.channels
        named = [name for name in known if _has(self._words, name)]
        return named or known * bool(len(known) == 1 and _WANTS_A_MESSAGE.search(self._words))

    @cached_property
    def task(self) -> str:
        return without_timing(self.for_a_model(), self._survey.now)

    def note_in(self, words: str) -> str:
        """The path of the note whose name is among `words`, as it is spelt."""
        titles = ((note_title(note.path), note.path) for note in self._survey.notes)
        named = [(len(name), path) for name, path in titles if name in words and _has(words, name)]
        return max(named, default=(0, ""))[1]

    def without_span(self) -> str:
        """Or "not touched in 30 days" would be read as a timing."""
        return _SPAN.sub(" ", with_digits(self.text))

    def values_for(self, kind: RecipeInput, table: str) -> list[str]:
        """Those in the request that an input of this kind could have."""
        match kind.type:
            case "address":
                return self.addresses
            case "file":
                return self.tables
            case "folder":
                return self.folders
            case "channel":
                return self.channels
            case "note" if kind.new:
                return [self.note] if self.note else self.links[:1]
            case "note":
                return self.links if _has(self._words, "template") else []
            case "tag":
                return re.findall(r"(?<!\S)#([\w/-]+)", self._words)
            case "days":
                spans = _SPAN.findall(with_digits(self._words))
                return [str(int(count or 1) * _DAYS_IN[unit.lower()]) for count, unit in spans][:1]
            case "number":
                return _COUNT.findall(with_digits(self._words))[:1]
            case "property" | "column" | "project" if not kind.new:
                return self._named(kind, choices_for(self._survey, kind, table))
        return []

    def _named(self, kind: RecipeInput, known: list[str]) -> list[str]:
        """A name that is a plain word, such as "status", counts only where little else could."""
        names = "|".join(map(re.escape, known)) or "(?!)"
        word = "(?:property|field|column)"
        marked = rf"\b({names})\b[`\"']? {word}|{word} [`\"']?({names})\b"
        if found := re.search(marked, self._words, re.I):
            said = [name for name in known if name.casefold() == _first_group(found).casefold()]
            return said if not kind.like or kind.find or kind.optional else []
        if kind.type == "project" or kind.find == "boxes":
            return [name for name in known if _stems(name) and _stems(name) <= _stems(self._words)]
        return [name for name in known if kind.find and "_" in name and _has(self._words, name)]

    def for_a_model(self) -> str:
        """A link or a skill would bring its whole note into the prompt, and an address is long."""
        text = _ADDRESS.sub(lambda found: found[0].partition("?")[0][:60], self.text)
        return re.sub(r"(?<!\S)/(?=\w)", "", _LINK.sub(r'the note "\1"', text))


def nearest_recipes(recipes: Sequence[Recipe], wording: Wording) -> list[tuple[Recipe, float]]:
    """Those that share most words with the request, with their scores.

    Rare words count for more, and names too. A word that only one recipe has scores about 3.5.
    """
    asked = _stems(wording.task)
    own = [(_stems(r.name), _stems(r.does or r.description), _stems(r.words)) for r in recipes]
    weight = {
        stem: math.log((len(own) + 1) / count)
        for stem in asked
        if (count := sum(any(stem in part for part in parts) for parts in own))
    }
    scored = []
    for recipe, (name, does, words) in zip(recipes, own, strict=True):
        types = {each.type for each in recipe.inputs.values()}
        if wording.addresses and not types & {"address", "text"}:
            continue
        if wording.links and not wording.addresses and "address" in types:
            continue
        score = sum(
            weight[stem] * (1 + 0.5 * (stem in name)) for stem in asked & (name | does | words)
        )
        score += 3 * (bool(wording.addresses) and "address" in types)
        score += 3 * (bool(wording.tables) and "file" in types)
        scored.append((score, recipe))
    scored.sort(key=lambda pair: -pair[0])
    best = scored[0][0] if scored else 0
    least = max(1, best * (0.7 if best >= _CLEAR_MATCH and not wording.addresses else 1 / 3))
    return [(each, score) for score, each in scored[:OFFERED] if score > least]


def is_taken_from(answer: str, texts: Iterable[str]) -> bool:
    """Whether at least half of the answer's words are the user's."""
    own = _stems(answer)
    return bool(own) and 2 * len(own & _stems(" ".join(texts))) >= len(own)


def _stems(text: str) -> set[str]:
    """Roughly, so that "files" meets "filing", and "tags" meets "tagged"."""
    words = set(re.findall(r"[^\W_]{2,}", text.lower())) - set(_FILLER.split())
    bare = (re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", word) for word in words)
    return {re.sub(r"(\w)\1$", r"\1", word)[:6] for word in bare}


def _has(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I))


def _as_folder(text: str, name: str) -> re.Match[str] | None:
    for found in re.finditer(rf"(?<![\w/]){re.escape(name)}(?![\w]|/\w)", text, re.I):
        before, after = text[: found.start()].lower(), text[found.end() :].lower()
        is_marked = (
            "/" in name or re.match(r"/|[\"'”]? folder", after) or before.endswith("folder ")
        )
        is_spelt = found[0] == name != name.lower() and before and not after.startswith(" note")
        is_a_place = re.search(r"\b(in|into|from|under|to) (my |the )?$", before)
        is_plain = name.lower() in ("notes", "daily", "tasks") or after.startswith(" note")
        if is_marked or is_spelt or (is_a_place and not is_plain):
            return found
    return None


def _first_group(found: re.Match[str] | None) -> str:
    return next((each.strip() for each in found.groups() if each), "") if found else ""
