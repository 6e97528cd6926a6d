"""Pieces of a view that its script asks for: previews, drafts and the results of tests."""

from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel

from vault_runner.host.host import Host
from vault_runner.host.talk.draft import Exchange
from vault_runner.settings.problems import validated
from vault_runner.web.api.endpoints import read_object
from vault_runner.web.pages.templating import Pages

_PLACEHOLDERS: dict[str, Any] = {"name": "New job", "prompt": "-"}


class _Drafting(BaseModel):
    words: str = ""
    earlier: list[Exchange] = []
    question: str | None = None
    """What `answer` replies to: the agent's question, or its draft."""
    answer: str = ""


def add_fragments(app: FastAPI, host: Host, pages: Pages) -> None:
    router = APIRouter(include_in_schema=False)

    @router.post("/preview")
    async def preview(request: Request, id: str = "") -> Response:
        """Preview the job in the editor, with placeholders for an empty name or task."""
        typed = await read_object(request)
        typed |= {k: typed.get(k) or v for k, v in _PLACEHOLDERS.items() if k in typed or not id}
        found = await (host.page.preview_change(id, typed) if id else host.jobs.preview(typed))
        return pages.fragment("preview", preview=found)

    @router.post("/draft")
    async def draft(request: Request) -> Response:
        said = validated(_Drafting, await read_object(request), "The request")
        if said.question is not None:
            said.earlier.append(Exchange(question=said.question, answer=said.answer))
        drafted = await host.talk.draft(said.words, said.earlier)
        return pages.fragment("draft", draft=drafted, words=said.words, earlier=said.earlier)

    @router.post("/draft/dry-run")
    async def dry_run(request: Request) -> Response:
        begun = await host.jobs.rehearse(await read_object(request))
        return pages.fragment("trial", run=await host.runs.wait(begun["id"]))

    @router.post("/providers/{id}/test")
    async def models(id: str) -> Response:
        return pages.fragment("models", models=await host.providers.models(unquote(id)))

    @router.post("/mcp-servers/{name}/test")
    async def tools(name: str) -> Response:
        return pages.fragment("tools", tools=await host.mcp_servers.test(unquote(name)))

    app.include_router(router)
