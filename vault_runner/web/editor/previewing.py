"""Previewing a job that may not be finished: as much of it as is valid is tried."""

from dataclasses import dataclass, field

from vault_runner.errors import Invalid
from vault_runner.host.host import Host
from vault_runner.host.previews.types import Preview, RowsPreview, WorkPreview
from vault_runner.rows.column import inner_field
from vault_runner.settings.edits import SavedJson
from vault_runner.web.editor.edited_job import (
    EditedJob,
    gaps_in,
    job_of,
    patch_between,
    unfinished_in,
)
from vault_runner.web.editor.steps import KnownFields, Tools

_AFTER_THE_STEPS = ("forEach", "form", "then", "output")
_WORK = ("prompt", "promptFile", "steps", "form", "then")
_MOST_TRIES = 8


@dataclass
class Previewed:
    gaps: dict[str, str] = field(default_factory=dict)
    """What has yet to be filled in, by its key."""
    faults: dict[str, str] = field(default_factory=dict)
    summary: Preview | None = None
    work: WorkPreview | None = None
    job: SavedJson | None = None
    """What was tried, if that is all of the job's work."""
    has_schedule: bool = True
    stopped_at: int | None = None
    """The id of the step that failed, or that waits to fetch."""


async def previewed(host: Host, id: str, edited: EditedJob, tools: Tools, fetch: bool) -> Previewed:
    """It also tells `edited` which fields and values its rows have."""
    found = Previewed(gaps_in(edited, tools))
    try:
        whole = job_of(edited, tools)
    except Invalid as error:
        return Previewed(faults=error.fields)
    job = whole = whole | {"name": whole.get("name") or "New job"}
    for key in found.gaps:
        job = _without(job, key)
    for _ in range(_MOST_TRIES):
        try:
            found.summary = await _summary(host, id, edited.opened, job)
            break
        except Invalid as error:
            found.faults = (error.fields or {"": str(error)}) | found.faults
            before = job
            for key in error.fields:
                job = _without(job, key)
            if job == before:
                break
    lacking = [*found.gaps, *found.faults]
    found.has_schedule = not any(key.startswith("schedule") for key in lacking)
    found.gaps |= unfinished_in(edited)
    if not (found.summary and (has_work(job) or job.get("forEach") is not None)):
        return found
    if has_work(job) and not (found.gaps or found.faults):
        found.job = job
    own = job if has_work(job) else job | {"prompt": "-"}
    own = own | {"id": id or "~unsaved"}
    found.work = await host.previews.work(own, fetch, _tested_fields(edited))
    is_stopped = found.work["error"] or found.work["needs_fetch"]
    for cards, rows in ((edited.steps, found.work["steps"]), (edited.then, found.work["then"])):
        for card, each in zip(cards, rows, strict=False):
            card.known = _known(each) or card.known
            if is_stopped and found.stopped_at is None and not (each or card.only_if):
                found.stopped_at = card.id
    edited.forEach.known = _known(found.work["notes"]) or edited.forEach.known
    return found


async def _summary(host: Host, id: str, opened: SavedJson, job: SavedJson) -> Preview:
    """A job with nothing to do yet still has a schedule to show."""
    job = job if has_work(job) else job | {"steps": ["vault_overview"]}
    if id:
        return await host.previews.of_change(id, patch_between(opened, job))
    return await host.previews.of_new(job)


def has_work(job: SavedJson) -> bool:
    output = job.get("output")
    return any(map(job.get, _WORK)) or (isinstance(output, dict) and "template" in output)


def _without(job: SavedJson, key: str) -> SavedJson:
    """The job without the part that `key` is in, and without all that depends on it."""
    part, place, *_ = [*key.split("."), ""]
    if part == "schedule":
        return job | {"schedule": {"kind": "manual"}}
    kept = {name: value for name, value in job.items() if name != part}
    if part in ("steps", "then") and place.isdecimal() and isinstance(job.get(part), list):
        kept[part] = job[part][: int(place)]
    later = {"steps": _AFTER_THE_STEPS, "forEach": _AFTER_THE_STEPS, "changes": ()}.get(part)
    dropped = ("then", "output") if part in ("form", "prompt") else later or ()
    kept = {name: value for name, value in kept.items() if name not in dropped}
    had_model = part in ("form", "prompt", "promptFile") or (job.get("form") and "form" in dropped)
    # With a model it sees less of the vault, and the preview must not show more.
    return kept | {"prompt": "-"} if had_model else kept


def _tested_fields(edited: EditedJob) -> list[str]:
    cards = (*edited.steps, *edited.then)
    rows = (*edited.forEach.where, *(row for card in cards for row in card.conditions))
    return sorted({inner_field(row.field).removeprefix("item.") for row in rows})


def _known(rows: RowsPreview | None) -> KnownFields | None:
    if not (rows and rows["fields"]):
        return None
    return KnownFields(noun=rows["noun"], fields=rows["fields"], values=rows["values"])
