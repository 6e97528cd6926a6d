"""What code can read in a request for a job: its folders, notes, files and addresses.

A small model miscopies these, and would have to be shown the vault to know them. Blocking.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_fields import (
    field_names,
    with_status_in_general,
)
from vault_runner.host.talk.draft_timing import without_timing
from vault_runner.runs.forms.quotes import is_quoted_from
from vault_runner.scheduling.phrase_words import DAY_NAMES, MONTH
from vault_runner.vault.paths import note_title

_ADDRESS = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:)?!]")
_LINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_TABLE = re.compile(r"[\w./-]+\.(?:csv|tsv|xlsx)\b", re.I)
QUOTED = r"""(?<!\w)["“'‘`](.+?)["”'’`](?!\w)"""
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
    rf"{_LINK.pattern}|{QUOTED}|(\S+)\.md\b|(?:(?<=called )|(?<=named ))([\w-]+{_MORE_WORDS})"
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
_DELIVERY = re.compile(
    r"\b(?:sen[dt] |push(?:ed)? )?(?:it |them )?(?:on|to|via) (?:my |the )?phone", re.I
)
_DAILY_NOTE = re.compile(
    r"\b(?:in|into|to) (?:\w+ )?(?:today['’]s )?(?:daily|today['’]s) note\b", re.I
)
_NAME = re.compile(rf"\b(?:call|name) (?:it|the job|this job) (?:{QUOTED}|([^,.;]+))", re.I)
_WANTS_A_MESSAGE = re.compile(
    r"\b(send|text|notify|ping|buzz|message|alert) me\b|\bmy phone\b", re.I
)


class Named(NamedTuple):
    name: str
    before: str
    """The request up to the name."""
    is_link: bool


class Wording:
    def __init__(self, survey: Survey, text: str) -> None:
        self.survey, self.text = survey, text
        self.addresses: list[str] = _ADDRESS.findall(text)
        self.links: list[str] = _LINK.findall(text)
        self.words = _LINK.sub(" ", _ADDRESS.sub(" ", text))
        """The text without those."""

    @cached_property
    def name(self) -> str:
        return _first_group(_NAME.search(self.words))

    @cached_property
    def tables(self) -> list[str]:
        """A name with its ending need not exist. One without counts beside a word like sheet."""
        known = self.survey.tables
        by_name = {posixpath.basename(path).casefold(): path for path in reversed(known)}
        if typed := _TABLE.findall(self.words):
            whole = (p for p in known if " " in p and posixpath.basename(p) in self.words)
            return [*whole] or [by_name.get(each.casefold(), each) for each in typed]
        if not re.search(r"sheet|table|csv|excel", self.words, re.I):
            return []
        return [path for path in known if has_words(self.words, note_title(path))]

    @cached_property
    def folders(self) -> list[str]:
        """In the order of the request. A plain word such as "notes" must be marked as a folder."""
        words, found = _TABLE.sub(" ", self.words), list[tuple[int, int, str]]()
        lowered = words.casefold()
        for folder in self.survey.folders:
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
        titles = {note_title(note.path).casefold(): note.path for note in self.survey.notes}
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
            for title in self.titles_in(clause):
                return on | {
                    "on": "note_changed",
                    "path": titles[note_title(f"{title}.md").casefold()],
                }
            for folder in Wording(self.survey, clause).folders:
                return on | {"path": f"{folder}/**"}
        return {}

    def place(self, is_folder: bool, must_be_clear: bool = False) -> str:
        """The note or folder that the result should go in.

        `must_be_clear` if the job might read it instead, as in "the teas in [[Stock]]".
        """
        if not is_folder and _DAILY_NOTE.search(self.words):
            return "{{daily_note}}"
        found = []
        for each in _names_in(_TABLE.sub(" ", _ADDRESS.sub(" ", self.text))):
            name, before = each.name, each.before
            folder, is_put = self._folder(name), bool(_PUT_THERE.search(before))
            is_marked = bool(re.search(r"(note|page|called|named)[:,]? $", before, re.I))
            is_other = name in (self.name, *self.survey.channels) or (
                name.islower() and name in field_names(self.words)
            )
            is_other |= self.event.get("path", "").removesuffix("/**") == name
            is_other |= not is_folder and has_words(self.words, f"{name} folder")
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
        return any(name in (note_title(note.path), note.path[:-3]) for note in self.survey.notes)

    @cached_property
    def channels(self) -> list[str]:
        known = self.survey.channels
        named = [name for name in known if has_words(self.words, name)]
        return named or known * bool(len(known) == 1 and _WANTS_A_MESSAGE.search(self.words))

    @cached_property
    def task(self) -> str:
        return without_timing(self.for_a_model(), self.survey.now)

    @cached_property
    def chore(self) -> str:
        """What is to be done, without when, or where the result goes."""
        text = _DELIVERY.sub(" ", without_timing(self.text, self.survey.now))
        if (place := self.place(False, must_be_clear=True)) and "{{" not in place:
            text = text.replace(place, " ")
        return in_general_words(text)

    def with_links(self, task: str) -> str:
        """With a link for each note that it names plainly, so that a run is given the note."""
        output = self.place(False, must_be_clear=True)
        names = [each for each in self.titles_in(task) if each != output]
        known = "|".join(map(re.escape, names)) or "(?!)"
        named = rf"\[\[.*?\]\]|\S+://\S+|(?<=[^.!?] )({known})(?:\.md)?(?![\w/])"
        return re.sub(named, lambda found: f"[[{found[1]}]]" if found[1] else found[0], task)

    def titles_in(self, text: str) -> list[str]:
        """The notes that it names, as it spells them, longest first. One word needs its capital."""
        lowered, found = text.lower(), set[str]()
        for note in self.survey.notes:
            for name in (note.path[:-3], note_title(note.path)):
                if (at := lowered.find(name.lower())) >= 0:
                    said = text[at : at + len(name)]
                    if has_words(text, said) and (" " in name or said == name != name.lower()):
                        found.add(said)
        others = {*self.survey.folders, "daily note", "weekly note"}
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
    return re.sub(QUOTED, lambda found: "question" if "?" in found[0] else "saying", text)


def _names_in(text: str) -> Iterator[Named]:
    for found in _NAMED.finditer(text):
        name = _first_group(found)
        if not (_NO_NAME.fullmatch(name) or name.endswith("?")):
            yield Named(name, text[: found.start()], bool(found[1]))


def has_words(text: str, name: str) -> bool:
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
