"""What the editor asks of the host. Each request carries the whole job as it stands there."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel

from vault_runner.errors import Invalid
from vault_runner.host.host import Host
from vault_runner.settings.edits import SavedJson
from vault_runner.settings.problems import validated
from vault_runner.web.api.endpoints import read_object
from vault_runner.web.api.responses import json_reply
from vault_runner.web.editor import choices, labels
from vault_runner.web.editor.changes import OTHER, after_press, others_in, with_typed
from vault_runner.web.editor.edited_job import (
    EditedJob,
    gaps_in,
    job_of,
    opened_job,
    patch_between,
    unfinished_in,
)
from vault_runner.web.editor.previewing import has_work, previewed
from vault_runner.web.editor.steps import Tools
from vault_runner.web.pages.templating import Pages

_A_PART = re.compile(r"(steps|then)(\.\d+)?|forEach|form|output|schedule")
_STAND_INS = {"name": "New", "prompt": "-", "schedule": {"kind": "manual"}}


class _Sent(BaseModel, extra="allow"):
    """Its other keys are the controls that were changed since `edited` was drawn."""

    edited: str
    action: str = ""
    typed_in: list[str] = []
    """The pick lists that are fields to type in, for now."""
    fetch: bool = False
    item: int = 0


class _Read(NamedTuple):
    edited: EditedJob
    sent: _Sent
    tools: Tools


async def editor_values(host: Host, id: str | None, job: SavedJson) -> dict[str, Any]:
    """For `editor.html`, opened on any job. `id` is that of a saved one."""
    tools = await _tools(host)
    return await _values(host, id or "", opened_job(job, tools), tools)


async def _tools(host: Host) -> Tools:
    return {tool["name"]: tool for tool in await host.previews.tools()}


async def _values(
    host: Host, id: str, edited: EditedJob, tools: Tools, typed_in: Collection[str] = ()
) -> dict[str, Any]:
    settings = await host.config.get()
    shown = await host.page.with_defaults(edited.plain | _STAND_INS)
    notifications = settings["plugins"].get("notifications")
    return {
        "id": id,
        "edited": edited,
        "job": shown | {key: edited.plain.get(key) for key in ("id", "name", "prompt")},
        "tools": tools,
        "typed_in": typed_in,
        "focus": "",
        "shown": None,
        "agents": await host.agents.list(),
        "names": await host.page.job_names(),
        "skills": await host.config.skills() if edited.judge == "text" else [],
        "channels": list(
            notifications.get("channels", ()) if isinstance(notifications, dict) else ()
        ),
        "projects": list(settings["projects"]),
        "timezone": host.settings.zone.key,
        "choices": choices,
        "labels": labels,
        "other": OTHER,
    }


def add_editor(app: FastAPI, host: Host, pages: Pages) -> None:
    router = APIRouter(prefix="/editor", include_in_schema=False)

    async def read(request: Request) -> _Read:
        sent, tools = (
            validated(_Sent, await read_object(request), "The request"),
            await _tools(host),
        )
        try:
            edited = validated(EditedJob, json.loads(sent.edited), "What the editor sent")
        except (ValueError, RecursionError):
            raise Invalid("What the editor sent is not JSON. Load the page again.") from None
        sent.typed_in += others_in(sent.model_extra)
        return _Read(with_typed(edited, sent.model_extra or {}, tools), sent, tools)

    def finished(edited: EditedJob, tools: Tools) -> SavedJson:
        if gaps := gaps_in(edited, tools) | unfinished_in(edited):
            raise Invalid(next(iter(gaps.values())), gaps)
        job = job_of(edited, tools)
        if edited.text is None and not has_work(job) and edited.schedule.kind != "heartbeat":
            raise Invalid("The job does nothing yet. Add a step, or give the model a task.")
        return job

    @router.post("/draw")
    async def draw(request: Request, id: str = "") -> Response:
        """The controls, after what was typed and pressed. It is quick, since no step is run."""
        edited, sent, tools = await read(request)
        focus = next(others_in(sent.model_extra), "")
        if sent.action:
            edited, focus = after_press(edited, sent.action, tools)
        values = await _values(host, id, edited, tools, () if sent.action else sent.typed_in)
        return pages.fragment("editor/builder", **values | {"focus": focus})

    @router.post("/preview")
    async def preview(request: Request, id: str = "") -> Response:
        """The same, with each step's rows and the job's edits."""
        edited, sent, tools = await read(request)
        shown = await previewed(host, id, edited, tools, sent.fetch)
        values = await _values(host, id, edited, tools, sent.typed_in)
        return pages.fragment("editor/builder", **values | {"shown": shown})

    @router.post("/one-item")
    async def one_item(request: Request, id: str = "") -> Response:
        edited, sent, tools = await read(request)
        job = finished(edited, tools)
        job |= {"name": job.get("name") or "New job"} | ({"id": id} if id else {})
        begun = await host.previews.one_item(job, sent.item)
        return pages.fragment("trial", run=await host.runs.wait(begun["id"]))

    @router.post("/save")
    async def save(request: Request, id: str = "") -> Response:
        edited, _, tools = await read(request)
        job = finished(edited, tools)
        saving = (
            host.jobs.change(id, patch_between(edited.opened, job)) if id else host.jobs.add(job)
        )
        try:
            return json_reply({"id": (await saving)["id"]})
        except Invalid as error:  # the fault of a whole step would be shown at one of its fields
            error.fields = {k: v for k, v in error.fields.items() if not _A_PART.fullmatch(k)}
            raise

    app.include_router(router)
