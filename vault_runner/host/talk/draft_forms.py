"""Drafting with a model that calls no tools: code does what it can, and asks two short questions.

Every question has the same opening, which a server keeps, and the request comes last.
"""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vault_runner.agent.instructions import skills_named
from vault_runner.host.recipes.plans import FilledRecipe, fill
from vault_runner.host.recipes.proposals import choices_for, table_of
from vault_runner.host.recipes.recipe import Recipe, RecipeInput, every_recipe
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_timing import timing_said, without_timing
from vault_runner.host.talk.draft_words import Wording, is_taken_from, nearest_recipes
from vault_runner.host.talk.job_fields import WHEN_FORMS, schedule_of
from vault_runner.settings.edits import SavedJson

ROLE = "You answer questions about a request for a chore in a notes app. You do not do the chore."
NO_RECIPE = "Something else"
_CHOOSING = "Which chore is requested? Choose one only if it does the same thing."
_CHECKING = (
    'Would this chore do what the request asks for?\nReply in JSON: {"does_it": true or false}'
)
_ASKING_WHEN = f"When should it run? {WHEN_FORMS}"
_NOT_SAID = "not said"
_OPTIONS = 6
_SOURCES: dict[str, SavedJson | None] = {
    "my tasks": {"tool": "list_tasks"},
    "what I wrote lately": {
        "tool": "list_changes",
        "arguments": {"since": "{{since}}", "by": "user"},
    },
    "my calendar": {"tool": "read_calendar"},
    "nothing": None,
}
_EACH_NOTE = "each note in the folder"
_ON_A_NOTE = re.compile(r"\b(?:when(?:ever)?|(?:each|every|any) ?time|as soon as)\b[^,]*", re.I)
_NO_REPEATS = re.compile(r"\b(never|not|don['’]t|without)\b.*\b(twice|repeat\w*|again)\b", re.I)
_REMIND_ME = re.compile(
    r"^.*?\b(?:(?:remind|nudge|ping|poke) me|let me forget|so (?:that )?I remember),? "
    r"(?:(?:to|that|about|of) )?",
    re.I,
)
_FAIR_MATCH = 5
_ASKS_FOR_WRITING = re.compile(
    r"\b(?:write (?:me )?an?|draft|translate|invent|compose|proofread|rewrite|quiz|flashcard|argue"
    r"|estimate|suggest|recommend|explain|brainstorm|critique|generate|come up with)s?\b",
    re.I,
)
_STOPS = re.compile(r"\b(then|and) stop\b|\buntil\b", re.I)

Ask = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]
"""Gives the model's answer to a question, in the shape of a schema."""


class NeedsAnswer(Exception):
    """The user must say something more."""

    def __init__(self, question: str, options: Sequence[str] = ()) -> None:
        self.question, self.options = question, list(options)


def question_for(kind: RecipeInput) -> str:
    return _ASKING_WHEN if kind.type == "time" else f"{kind.label}?"


@dataclass
class FormDrafter:
    survey: Survey
    ask: Ask
    texts: Sequence[str]
    """The request, and each later wish to have the draft changed."""
    answers: Mapping[str, str]
    """By the question that the user was asked."""

    def __post_init__(self) -> None:
        self._wordings = [Wording(self.survey, text) for text in self.texts]
        self._whole = Wording(self.survey, "\n".join(self.texts))

    async def draft(self) -> FilledRecipe | SavedJson:
        """Raises NeedsAnswer."""
        recipe = await self._chosen_recipe()
        return await (self._from_recipe(recipe) if recipe else self._own_job())

    async def _asked(self, question: str, fields: dict[str, Any]) -> dict[str, Any]:
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        shape = json.dumps(dict.fromkeys(fields, "..."))
        task = f"{question}\nReply in JSON: {shape}\n\nRequest: {self._whole.for_a_model()}"
        return await self.ask(task, schema | {"additionalProperties": False})

    async def _chosen_recipe(self) -> Recipe | None:
        if skills_named(self._whole.text):  # no recipe uses one
            return None
        near = await asyncio.to_thread(
            lambda: nearest_recipes(every_recipe(self.survey.vault), self._whole)
        )
        if not near:
            return None
        if self._is_plainly(near[0][0]):
            return near[0][0]
        lines = [f"{each.name}: {each.does or each.description}" for each, _ in near]
        question = "\n- ".join([_CHOOSING, *lines, f"{NO_RECIPE}: any other chore"])
        names = [*(each.name for each, _ in near), NO_RECIPE]
        chosen = (await self._asked(question, {"chore": _one_of(names)})).get("chore")
        for recipe, score in near:
            if recipe.name == chosen and await self._does_it(recipe, score):
                return recipe
        return None

    def _is_plainly(self, recipe: Recipe) -> bool:
        """Whether the request's words alone show that this recipe is meant."""
        return recipe.name == "Reminder" and bool(_REMIND_ME.search(self._whole.task))

    async def _does_it(self, recipe: Recipe, score: float) -> bool:
        """A small model hardly ever chooses none, and asked about one recipe it says no too often.

        So it is asked only where the request's words leave a doubt.
        """
        if self._is_plainly(recipe):
            return True
        is_match, wants_writing = score >= _FAIR_MATCH, _ASKS_FOR_WRITING.search(self._whole.task)
        if is_match and not wants_writing:
            return True
        if wants_writing and not is_match:
            return False
        task = (
            f"{_CHECKING}\n\nChore: {recipe.does or recipe.description}\n\n"
            f"Request: {self._whole.task}"
        )
        schema = {"type": "object", "properties": {"does_it": {"type": "boolean"}}}
        answer = await self.ask(
            task, schema | {"required": ["does_it"], "additionalProperties": False}
        )
        return bool(answer.get("does_it"))

    async def _from_recipe(self, recipe: Recipe) -> FilledRecipe:
        given, unsure = await asyncio.to_thread(self._read_inputs, recipe)
        usual = next((each for each in recipe.inputs.items() if each[1].type == "time"), None)
        has_span = any(each.type == "days" for each in recipe.inputs.values())
        timing = await self._timing(usual[1].default if usual else "every day at 09:00", has_span)
        changes: SavedJson = {"name": self._whole.name} if self._whole.name else {}
        if timing and usual and isinstance(schedule_of(timing), str):
            given[usual[0]] = timing
        elif timing:
            changes["schedule"] = schedule_of(timing)
        if unsure:
            given |= await self._asked_inputs(recipe, unsure)
        made = await asyncio.to_thread(fill, self.survey, recipe, given, changes)
        for name in [*made.missing, *(name for name in made.not_there if name not in given)]:
            kind, table = recipe.inputs[name], table_of(recipe, made.values)
            options = await asyncio.to_thread(choices_for, self.survey, kind, table)
            raise NeedsAnswer(question_for(kind), options[:_OPTIONS])
        return made

    def _read_inputs(self, recipe: Recipe) -> tuple[dict[str, str], dict[str, list[str]]]:
        """The values that code is sure of, and for the rest those that the model may choose."""
        given, unsure = dict[str, str](), dict[str, list[str]]()
        for name, kind in recipe.inputs.items():
            if kind.type == "time":
                continue
            table = table_of(recipe, given) or next(iter(self.survey.tables), "")
            said = (each.values_for(kind, table) for each in reversed(self._wordings))
            found = next(filter(None, said), [])
            rivals = sum((e.type, e.new) == (kind.type, kind.new) for e in recipe.inputs.values())
            if kind.type == "folder":
                found = self._folders_for(recipe, kind, found)
            if answer := self.answers.get(question_for(kind)):
                given[name] = answer
            elif len(found) == 1 and (rivals == 1 or kind.type == "folder"):
                given[name] = found[0]
            elif found or (kind.type == "text" and not (kind.default or kind.optional)):
                unsure[name] = found
        return given, unsure

    def _folders_for(self, recipe: Recipe, kind: RecipeInput, named: list[str]) -> list[str]:
        """Where a recipe has a source and a destination, "to" marks the destination."""
        has_no_note = not any(each.type == "note" and each.new for each in recipe.inputs.values())
        if kind.new and has_no_note and self._whole.note:  # a place that does not exist yet
            return [self._whole.note] if "{{" not in self._whole.note else []
        if sum(each.type == "folder" for each in recipe.inputs.values()) == 1:
            return named

        def is_destination(folder: str) -> bool:
            last = re.escape(re.sub(r"^[\W\d_]+", "", folder.rpartition("/")[2]))
            return bool(re.search(rf"\b(in)?to (\S+ ){{0,2}}?\S*{last}", self._whole.text, re.I))

        return [folder for folder in named if is_destination(folder) == kind.new]

    async def _asked_inputs(self, recipe: Recipe, unsure: dict[str, list[str]]) -> dict[str, str]:
        lines = [
            f"{name}: {recipe.inputs[name].label}"
            + f" ({'; '.join([*found, _NOT_SAID])})" * bool(found)
            for name, found in unsure.items()
        ]
        question = "\n- ".join(
            ["Fill these in, with words from the request and no timing.", *lines]
        )
        fields = {
            name: _one_of([*found, _NOT_SAID]) if found else {"type": "string", "maxLength": 200}
            for name, found in unsure.items()
        }
        written = await self._asked(question, fields)
        answers = {name: str(written.get(name) or "").strip() for name in unsure}
        for name, answer in answers.items():
            if _REMIND_ME.match(answer):  # a small model often copies the whole request
                answers[name] = _REMIND_ME.sub("", without_timing(answer, self.survey.now))
        return {
            name: answer
            for name, answer in answers.items()
            if (answer in unsure[name] if unsure[name] else is_taken_from(answer, self.texts))
        }

    async def _timing(self, usual: str, has_span: bool = False) -> str:
        texts = [each.without_span() if has_span else each.text for each in self._wordings]
        texts += [self.answers[_ASKING_WHEN]] if _ASKING_WHEN in self.answers else []
        timing = await asyncio.to_thread(timing_said, texts, self.survey.now, usual)
        if timing is None:
            raise NeedsAnswer(_ASKING_WHEN)
        return timing

    def _watched(self, event: str, folders: Sequence[str]) -> str:
        return f"{folders[0]}/**" if folders else self._whole.note_in(event)

    async def _own_job(self) -> SavedJson:
        """The task is in the user's own words. The model says only what it needs to be shown."""
        whole = self._whole
        folders, event = (
            await asyncio.to_thread(lambda: whole.folders),
            _ON_A_NOTE.search(whole.text),
        )
        job: SavedJson = {"changes": "none"}
        if timing := await self._timing(""):
            job["schedule"] = schedule_of(timing)
        elif event and (path := await asyncio.to_thread(self._watched, event[0], folders)):
            is_edit = re.search(r"chang|edit|updat|modif", event[0], re.I)
            on = "note_changed" if is_edit else "note_created"
            job["schedule"] = {"kind": "event", "on": on, "path": path}
            job["forEach"] = True
        else:
            raise NeedsAnswer(_ASKING_WHEN)
        tasks = [without_timing(text, self.survey.now) for text in self.texts]
        job["prompt"] = "\n\n".join(filter(None, tasks))
        steps = [{"tool": "read_url", "arguments": {"url": url}} for url in whole.addresses]
        steps += [{"tool": "read_table", "arguments": {"path": path}} for path in whole.tables]
        reads_links = [link for link in whole.links if link != whole.note]
        is_open = not (steps or reads_links or "forEach" in job or skills_named(whole.text))
        question = "- name: a title for the chore, of two to four words"
        fields: dict[str, Any] = {"name": {"type": "string", "maxLength": 40}}
        if is_open:
            sources = [*([_EACH_NOTE] if folders else []), *_SOURCES]
            question += f"\n- reads: what it must read ({'; '.join(sources)})"
            fields["reads"] = _one_of(sources)
        written = await self._asked(f"Fill these in.\n{question}", fields)
        if written.get("reads") == _EACH_NOTE and folders:
            job["forEach"] = {"folder": folders[0]}
        elif step := _SOURCES.get(str(written.get("reads"))):
            narrowed = {"folder": folders[0]} if folders and step["tool"] != "read_calendar" else {}
            steps.append(step | {"arguments": step.get("arguments", {}) | narrowed})
        job |= {"steps": steps, "tools": []} if steps else {}
        job |= {"output": {"note": whole.note}, "changes": "apply"} if whole.note else {}
        job |= {"notify": {"channels": whole.channels}} if whole.channels else {}
        job |= {"context": "thread"} if _NO_REPEATS.search(whole.text) else {}
        job |= {"goal": {"condition": job["prompt"]}} if _STOPS.search(job["prompt"]) else {}
        return {"name": whole.name or str(written.get("name") or "").strip() or "New job"} | job


def _one_of(choices: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}
