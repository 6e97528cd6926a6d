"""What code can read in a request for a job: its folders, notes, files, addresses and numbers.

A small model miscopies these, and would have to be shown the vault to know them. Blocking.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from vault_runner.host.recipes.filling import TOP_FOLDER
from vault_runner.host.recipes.proposals import choices_for
from vault_runner.host.recipes.recipe import Recipe, RecipeInput
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_fields import (
    field_names,
    fields_with_values,
    with_status_in_general,
)
from vault_runner.host.talk.draft_timing import without_timing
from vault_runner.runs.forms.quotes import is_quoted_from
from vault_runner.scheduling.phrase_words import DAY_NAMES, MONTH, with_digits
from vault_runner.vault.paths import note_title

_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:)?!]")
_LINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_TABLE = re.compile(r"[\w./-]+\.(?:csv|tsv|xlsx)\b", re.I)
_QUOTED = r"""(?<!\w)["“'‘`](.+?)["”'’`](?!\w)"""
_ENDS_A_NAME = (
    "a|after|again|all|an|and|any|are|as|at|automatically|because|before|but|by|can|current|daily"
    "|each|every|folder|for|fresh|from|has|have|hourly|how|i|if|in|instead|into|is|it|monthly|my"
    "|nightly|notes?|now|of|on|once|only|or|page|per|please|pls|should|so|than|thanks|that|the|then"
    "|to|today|tomorrow|too|under|up to|using|weekly|what|when|whenever|where|which|who|will|with"
    "|one|two|three|four|five|six|seven|eight|nine|ten"
    rf"|\w{{4,}}ed|\w+ing(?= (?:an?|the|my|all|every\w+|any\w+|what|who|them|it)\b)"
    rf"|(?:{'|'.join(DAY_NAMES)}|weekday|weekend)s?"
)
_MORE_WORDS = rf"(?:[ /](?!(?:{_ENDS_A_NAME})\b)[^\W\d][\w'-]*){{0,3}}"
_ON_A_DAY = rf"(?<=\bon )(?:{'|'.join(DAY_NAMES)})s?\b"
_NAMED = re.compile(
    rf"{_LINK.pattern}|{_QUOTED}|(\S+)\.md\b|(?:(?<=called )|(?<=named ))([\w-]+{_MORE_WORDS})"
    rf"|(?<![.!?:] )(?<= )(?!{_ON_A_DAY})((?-i:[A-Z])[\w-]+{_MORE_WORDS})",
    re.I,
)
"""A name is marked as one, or has a capital within a sentence and goes on to a plain word."""
_NO_NAME = re.compile(rf"(?:{'|'.join(DAY_NAMES)}|{MONTH}|obsidian|git\w+)s?|(?-i:[A-Z]+s?)", re.I)
_AS_A_PLACE = re.compile(
    r"(?:→|->|\b(?:in|into|to|under|inside|on|onto|as|called|named|update|keep|refresh|rebuild|maintain"
    r"|note|page|folder|destination|output))[:,]? (?:(?:a|an|the|my|our) )?$",
    re.I,
)
_PUT_THERE = re.compile(
    r"\b(?:put|write|save|add|log|keep|store|record|append|drop|post|goes|go|result)s? "
    r"(?:\w+ ){0,2}(?:in|into|to) (?:(?:the|my) )?$",
    re.I,
)
_ON_A_NOTE = re.compile(
    r"\b(?:when(?:ever)?|(?:each|every|any) ?time|as soon as|(?:each|every|any) new|after I"
    r"|new notes?(?= in\b))\b[^,;.>]*",
    re.I,
)
_FROM_THE_WEB = re.compile(
    r"\b(feed|rss|blog|news|site|web|url|address|api|ci|build|pipeline|issue|ticket|poll|export)",
    re.I,
)
_DELIVERY = re.compile(
    r"\b(?:sen[dt] |push(?:ed)? )?(?:it |them )?(?:on|to|via) (?:my |the )?phone", re.I
)
_DAILY_NOTE = re.compile(
    r"\b(?:in|into|to) (?:\w+ )?(?:today['’]s )?(?:daily|today['’]s) note\b", re.I
)
_NAME = re.compile(rf"\b(?:call|name) (?:it|the job|this job) (?:{_QUOTED}|([^,.;]+))", re.I)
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
_WANTS_A_MESSAGE = re.compile(
    r"\b(send|text|notify|ping|buzz|message|alert) me\b|\bmy phone\b", re.I
)
_FILLER = (
    "a all an and any are as at be by each every for from has have how in into is it me my of on "
    "or out that the their them there this to up when whenever with"
)


class Named(NamedTuple):
    name: str
    before: str
    """The request up to the name."""
    is_link: bool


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
        return kept

    @cached_property
    def event(self) -> dict[str, str]:
        """The schedule, if it asks to be started by a named note or by a folder's notes."""
        titles = {note_title(note.path).casefold(): note.path for note in self._survey.notes}
        for said in _ON_A_NOTE.findall(_ADDRESS.sub(" ", self.text)):
            clause = said
            is_edit = bool(re.search(r"chang|edit|updat|modif", clause, re.I))
            on = {"kind": "event", "on": "note_changed" if is_edit else "note_created"}
            if re.search(r"\b(it|them)\b", clause) and not any(_names_in(clause)):
                clause = self.text[: self.text.find(clause)]  # "proofread X whenever I edit it"
            for name, before, is_link in _names_in(clause):
                path, folder = titles.get(note_title(f"{name}.md").casefold()), self._folder(name)
                if path and (is_link or not folder):
                    return on | {"on": "note_changed", "path": path}
                if folder or re.search(r"\b(in|into|to|under) (the |my )?$", before):
                    return on | {"path": f"{folder or name}/**"}
            for title in self._titles_in(clause):
                return on | {
                    "on": "note_changed",
                    "path": titles[note_title(f"{title}.md").casefold()],
                }
            for folder in Wording(self._survey, clause).folders:
                return on | {"path": f"{folder}/**"}
        return {}

    def place(self, is_folder: bool, must_be_clear: bool = False) -> str:
        """The note or folder that the result should go in.

        `must_be_clear` if the job might read it instead, as in "the teas in [[Stock]]".
        """
        if not is_folder and _DAILY_NOTE.search(self._words):
            return "{{daily_note}}"
        found = []
        for each in _names_in(_TABLE.sub(" ", _ADDRESS.sub(" ", self.text))):
            name, before = each.name, each.before
            folder, is_put = self._folder(name), bool(_PUT_THERE.search(before))
            is_marked = bool(re.search(r"(note|page|called|named)[:,]? $", before, re.I))
            is_other = name in (self.name, *self._survey.channels) or (
                name.islower() and name in field_names(self._words)
            )
            is_other |= self.event.get("path", "").removesuffix("/**") == name
            is_other |= not is_folder and _has(self._words, f"{name} folder")
            if is_other or re.search(r"\b(translat|set )[^.;,]*\b(in)?to $", before, re.I):
                continue
            if must_be_clear and not is_put and (each.is_link or folder or self._is_a_note(name)):
                continue
            if folder and not is_folder and not (is_marked or each.is_link):
                continue
            is_sent = is_put or bool(re.search(r"to (the |my )?$|called $", before, re.I))
            if is_sent or each.is_link or _AS_A_PLACE.search(before) or self._is_a_note(name):
                found.append(
                    (not (folder and is_folder), is_sent, len(before), folder * is_folder or name)
                )
        return max(found)[-1] if found else ""

    def _folder(self, name: str) -> str:
        return next((each for each in self.folders if is_quoted_from(name, each)), "")

    def _is_a_note(self, name: str) -> bool:
        return any(name in (note_title(note.path), note.path[:-3]) for note in self._survey.notes)

    @cached_property
    def channels(self) -> list[str]:
        known = self._survey.channels
        named = [name for name in known if _has(self._words, name)]
        return named or known * bool(len(known) == 1 and _WANTS_A_MESSAGE.search(self._words))

    @cached_property
    def task(self) -> str:
        return without_timing(self.for_a_model(), self._survey.now)

    @cached_property
    def chore(self) -> str:
        """What is to be done, without when, or where the result goes."""
        text = _DELIVERY.sub(" ", without_timing(self.text, self._survey.now))
        if (place := self.place(False, must_be_clear=True)) and "{{" not in place:
            text = text.replace(place, " ")
        return in_general_words(text)

    def could_mean(self, recipe: Recipe) -> bool:
        """Whether the recipe has a use for the address or the note that is to be read."""
        types = {each.type for each in recipe.inputs.values()}
        own = recipe.job.get("schedule")
        if self.event and not (self.event["path"].endswith("*") and isinstance(own, dict)):
            return False
        if self.addresses:
            return "address" in types or recipe.name == "Reminder"
        if "address" in types and not _FROM_THE_WEB.search(self.text):
            return False
        return not self.links or bool(types & {"note", "text"})

    def without_span(self) -> str:
        """Or "not touched in 30 days" would be read as a timing."""
        return _SPAN.sub(" ", with_digits(self.text))

    def values_for(self, kind: RecipeInput, table: str) -> list[str]:
        """Those in the request that an input of this kind could have."""
        match kind.type:
            case "address":
                return self.addresses
            case "file" if "*" in kind.default:
                return self.tables or [f"{folder}/{kind.default}" for folder in self.folders]
            case "file":
                return self.tables
            case "folder" if kind.new:
                return list(filter(None, [self.place(is_folder=True)]))
            case "folder":
                return self.folders or [TOP_FOLDER] * bool(_AT_THE_TOP.search(self._words))
            case "channel":
                return self.channels
            case "note" if kind.new:
                has_own_note = kind.default and "{{" not in kind.default
                is_its_name = has_own_note and not _has(self._words, "job")
                return list(filter(None, [self.place(False) or self.name * bool(is_its_name)]))
            case "note":
                notes = self.links or self._titles_in(self._words)
                return notes[:1] if "template" in self.text.lower() else []
            case "text" | "property" if kind.type == "text" or kind.new:
                return self._free_values(kind)
            case "tag":
                return re.findall(r"(?<!\S)#([\w/-]+)", self._words)
            case "days":
                spans = _SPAN.findall(with_digits(self._words))
                return [str(int(count or 1) * _DAYS_IN[unit.lower()]) for count, unit in spans][:1]
            case "number":
                return _COUNT.findall(with_digits(self._words.replace("a couple", "2")))[:1]
            case "property" | "column" | "project" if not kind.new:
                return self._named(kind, choices_for(self._survey, kind, table))
        return []

    def _free_values(self, kind: RecipeInput) -> list[str]:
        if _has(kind.label, "question"):
            return [each[0].upper() + each[1:] for each in _QUESTION.findall(self._words)][-1:]
        if _has(kind.label, "search"):
            return _SEARCH_WORD.findall(self._words)[-1:]
        if not (kind.default or kind.optional):
            return []
        if not self.addresses:
            return re.findall(_QUOTED, self._words) * (kind.type == "text")
        pairs = fields_with_values(self._words)
        if pairs and kind.default in ("state", "status"):
            return [field for field, _ in pairs]
        if pairs and kind.default and kind.type == "text":
            return [value for _, value in pairs]
        return [name for name in field_names(self._words) if not any(name in p for p in pairs)]

    def _named(self, kind: RecipeInput, known: list[str]) -> list[str]:
        """A name that is a plain word, such as "status", counts only where little else could."""
        spelt = {name.casefold(): name for name in known}
        marked = [spelt.get(name.casefold(), name) for name in field_names(self._words)]
        if kind.type == "column":
            return [name for name in marked if name in known and (kind.optional or not kind.like)]
        if kind.type == "project" or kind.find == "boxes":
            own = _stems(self._words)
            said = (
                [n for n in names if _stems(n) and _stems(n) <= own] for names in (known, kind.like)
            )
            return next(filter(None, said), marked)
        return marked if kind.find else [name for name in marked if name in known]

    def with_links(self, task: str) -> str:
        """With a link for each note that it names plainly, so that a run is given the note."""
        output = self.place(False, must_be_clear=True)
        names = [each for each in self._titles_in(task) if each != output]
        known = "|".join(map(re.escape, names)) or "(?!)"
        named = rf"\[\[.*?\]\]|\S+://\S+|(?<=[^.!?] )({known})(?:\.md)?(?![\w/])"
        return re.sub(named, lambda found: f"[[{found[1]}]]" if found[1] else found[0], task)

    def _titles_in(self, text: str) -> list[str]:
        """The notes that it names, as it spells them, longest first. One word needs its capital."""
        lowered, found = text.lower(), set[str]()
        for note in self._survey.notes:
            for name in (note.path[:-3], note_title(note.path)):
                if (at := lowered.find(name.lower())) >= 0:
                    said = text[at : at + len(name)]
                    if _has(text, said) and (" " in name or said == name != name.lower()):
                        found.add(said)
        others = {*self._survey.folders, "daily note", "weekly note"}
        return sorted(found - others, key=len, reverse=True)

    def for_a_model(self) -> str:
        """A link or a skill would bring its whole note into the prompt, and an address is long."""
        text = _ADDRESS.sub(lambda found: found[0].partition("?")[0][:60], self.text)
        return re.sub(r"(?<!\S)/(?=\w)", "", _LINK.sub(r'the note "\1"', text))


def in_general_words(text: str) -> str:
    """With a word for the kind of each thing that it names."""

    def kind_of(address: re.Match[str]) -> str:
        return "the feed" if re.search("rss|atom|feed|xml", address[0], re.I) else "this address"

    if _ADDRESS.search(text):
        text = with_status_in_general(text)
    text = re.sub(r"[\w-]+::(?: true)?", "the ticked checkbox", text)
    text = _LINK.sub("this note", _ADDRESS.sub(kind_of, text))
    text = _TABLE.sub(lambda found: f"{note_title(found[0])} spreadsheet", text)
    return re.sub(_QUOTED, lambda found: "question" if "?" in found[0] else "saying", text)


def _names_in(text: str) -> Iterator[Named]:
    for found in _NAMED.finditer(text):
        name = _first_group(found)
        if not (_NO_NAME.fullmatch(name) or name.endswith("?")):
            yield Named(name, text[: found.start()], bool(found[1]))


def is_taken_from(answer: str, texts: Iterable[str], recipe: Recipe) -> bool:
    """Whether half of its words are the user's. "My interests" only says what the recipe does."""
    own = _stems(answer) - _stems(f"set {recipe.name} {recipe.description}")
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
        is_plain = name.lower() in ("notes", "daily", "tasks")
        is_a_note = re.match(" note" if is_plain else r" note\b", after)
        is_spelt = found[0] == name != name.lower() and before and not is_a_note
        is_a_place = re.search(r"\b(in|into|from|under|to) (my |the )?$", before)
        if is_marked or is_spelt or (is_a_place and not (is_plain or after.startswith(" note"))):
            return found
    return None


def _first_group(found: re.Match[str] | None) -> str:
    return next((each.strip() for each in found.groups() if each), "") if found else ""
