"""What typing in the editor, and pressing its buttons, do to the job that is being edited."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from vault_runner.errors import Invalid
from vault_runner.settings.edits import with_its_notes
from vault_runner.settings.job_work import MAX_STEPS
from vault_runner.settings.problems import validated
from vault_runner.web.editor.edited_job import EditedJob, as_text, filled_from, job_of
from vault_runner.web.editor.labels import tool_labels
from vault_runner.web.editor.steps import Tools

OTHER = "…"
"""The value of a pick list's last choice, which turns it into a field to type in."""
_OWN = ("text", "schedule", "steps", "forEach", "form", "then", "output")


def with_typed(edited: EditedJob, typed: Mapping[str, Any], tools: Tools) -> EditedJob:
    """`typed` has the controls that were changed, nested by the dots in their names."""
    own = {key: value for key, value in typed.items() if key in _OWN}
    plain = {key: value for key, value in typed.items() if key not in _OWN}
    if "text" in own:
        own["text"] = own["text"] or ""
    after = _valid(_merged(edited.model_dump(mode="json"), own | {"plain": plain}))
    for card, before in zip(
        (*after.steps, *after.then), (*edited.steps, *edited.then), strict=False
    ):
        if before.arguments_json is not None:
            card.arguments_json = card.arguments_json or ""
        project = card.arguments.get("project")
        if project and project != before.arguments.get("project"):
            projects = after.plain.get("projects")
            named = projects if isinstance(projects, list) else [projects] * bool(projects)
            after.plain["projects"] = [*(each for each in named if each != project), project]
    for card in (*after.steps, *after.then):
        card.sort = [by for by in card.sort if by.field]
    if after.plain.get("watch") == []:
        del after.plain["watch"]
    if isinstance(goal := plain.get("goal"), dict) and goal.get("condition", ...) is None:
        del after.plain["goal"]
    if after.schedule.kind != edited.schedule.kind and after.text is None:
        kept = with_its_notes(job_of(edited, tools), job_of(after, tools))
        after.plain = _merged(after.plain, {"watch": kept.get("watch")})
    if after.form.moves > edited.form.moves or (after.form.tasks and not edited.form.tasks):
        _go_through_items(after)
    return after


def others_in(typed: Any, key: str = "") -> Iterator[str]:
    """The names of the pick lists in which the user asked to type a value."""
    if typed == OTHER:
        yield key[1:]
    for name, value in typed.items() if isinstance(typed, dict) else ():
        yield from others_in(value, f"{key}.{name}")


def after_press(edited: EditedJob, action: str, tools: Tools) -> tuple[EditedJob, str]:
    """`action` is a verb, a key and perhaps a word. Also gives the key of what gets the focus."""
    verb, key, word = [*action.split(" ", 2), "", ""][:3]
    if verb == "view":
        job = job_of(edited, tools)
        if key == "json":
            return edited.model_copy(update={"text": as_text(job)}), "text"
        return (edited if edited.text is None else filled_from(job, edited.opened, tools)), ""
    if verb == "add" and key in ("steps", "then"):
        return _with_step(edited, key, word, tools)
    state = edited.model_dump(mode="json")
    try:
        focus = _press(state, verb, key, word)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Invalid(f'The editor has no "{action}". Load the page again.') from None
    after = _valid(state)
    if after.forEach.kind.isdecimal() and not after.item_step:
        after.forEach.kind = ""
    if (verb, key) == ("add", "form.properties"):
        _go_through_items(after)
    if (verb, key) == ("add", "output"):
        _let_it_edit(after)
    return after, focus


def _press(state: dict[str, Any], verb: str, key: str, word: str) -> str:
    *above, last = key.split(".")
    holder: Any = state
    for name in above:
        holder = holder[int(name) if isinstance(holder, list) else name]
    place: Any = int(last) if isinstance(holder, list) else last
    if verb == "set":
        holder[place] = word
    elif verb == "add" and isinstance(holder[place], list):
        holder[place].append({"field": word} if word else {})
        return f"{key}.{len(holder[place]) - 1}"
    elif verb == "add":
        holder[place] = {}
    elif verb == "remove":
        del holder[place]
        return f"add {'.'.join(above) or key}"
    else:
        to = min(max(place + {"up": -1, "down": 1}[verb], 0), len(holder) - 1)
        holder.insert(to, holder.pop(place))
        return f"{verb} {above[0]}.{to}"
    return "" if key == "judge" else key


def _with_step(edited: EditedJob, part: str, tool: str, tools: Tools) -> tuple[EditedJob, str]:
    if len(getattr(edited, part)) >= MAX_STEPS:
        raise Invalid(f"There may be at most {MAX_STEPS} steps here.")
    labels = tool_labels(tool)
    card: dict[str, Any] = {"tool": tool, "arguments": dict(labels.starts_with)}
    card["id"] = max((each.id for each in (*edited.steps, *edited.then)), default=-1) + 1
    if tool not in tools:
        card["arguments_json"] = ""
    elif tools[tool]["risk"] == "write":
        _let_it_edit(edited)
    if labels.for_an_item and part == "then" and _go_through_items(edited):
        card["arguments"] |= labels.for_an_item
    state = edited.model_dump(mode="json")
    state[part].append(card)
    (after := _valid(state)).name_steps()
    return after, f"{part}.{len(state[part]) - 1}"


def _go_through_items(edited: EditedJob) -> bool:
    """For work on one note: take the notes that the job has, one by one. False if it has none."""
    if not edited.forEach.kind:
        with_notes = [card for card in edited.steps if tool_labels(card.tool).has_notes]
        if with_notes:
            edited.forEach.kind = str(with_notes[-1].id)
        elif edited.schedule.is_about_notes:
            edited.forEach.kind = "started"
    step = edited.item_step
    return tool_labels(step.tool).has_notes if step else bool(edited.forEach.kind)


def _let_it_edit(edited: EditedJob) -> None:
    if edited.plain.get("changes") == "none":
        edited.plain["changes"] = "review"


def _valid(state: Any) -> EditedJob:
    return validated(EditedJob, state, "What the editor sent")


def _merged(old: Any, typed: Any) -> Any:
    """As a merge patch, in which an object with numbers for keys reaches into a list."""
    if not isinstance(typed, dict):
        return typed
    if isinstance(old, list) or (old is None and typed and all(map(str.isdecimal, typed))):
        places = _merged({str(place): each for place, each in enumerate(old or ())}, typed)
        return list(places.values())
    merged = dict(old) if isinstance(old, dict) else {}
    if "field" in typed and "test" in merged and typed["field"] != merged["field"]:
        merged |= {"value": "", "test": "="}  # they were chosen for the condition's old field
    for key, value in typed.items():
        if value is None or value == OTHER:
            with suppress(KeyError):
                del merged[key]
        else:
            merged[key] = _merged(merged.get(key), value)
    return merged
