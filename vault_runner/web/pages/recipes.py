"""The views and fragments for recipes, and for drafts in words."""

import asyncio
import json
from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel

from vault_runner.errors import Invalid
from vault_runner.host.host import Host
from vault_runner.host.talk.draft import Draft, Exchange
from vault_runner.settings.problems import validated
from vault_runner.web.api.endpoints import read_object
from vault_runner.web.pages.templating import Pages

_DRAFTS_KEPT = 8


class _Chosen(BaseModel):
    name: str = ""
    text: str | None = None
    inputs: dict[str, str | None] = {}
    changes: dict[str, Any] = {}


class _Saving(BaseModel):
    name: str = ""
    replace: bool = False


class _Drafting(BaseModel):
    words: str = ""
    earlier: list[Exchange] = []
    question: str | None = None
    """What `answer` replies to: the agent's question, or its draft."""
    answer: str = ""


def chosen_in(name: str, inputs: str) -> dict[str, Any]:
    """A recipe and its inputs, from the query of an address."""
    try:
        given = json.loads(inputs or "{}")
    except (ValueError, RecursionError):
        raise Invalid("`inputs` should be a JSON object.") from None
    return validated(_Chosen, {"name": name, "inputs": given}, "The address").model_dump()


def add_recipe_pages(app: FastAPI, host: Host, pages: Pages) -> None:
    router = APIRouter(include_in_schema=False)
    drafts: dict[str, asyncio.Future[Draft]] = {}

    async def chosen_by(request: Request) -> dict[str, Any]:
        return validated(_Chosen, await read_object(request), "The request").model_dump()

    @router.get("/recipes")
    async def gallery() -> Response:
        return await pages.page("recipes", await pages.cursor(), **await host.recipes.list())

    @router.get("/recipes/{name}")
    async def form(name: str, inputs: str = "") -> Response:
        cursor, plan = (
            await pages.cursor(),
            await host.recipes.plan(**chosen_in(unquote(name), inputs)),
        )
        return await pages.page("recipe", cursor, plan=plan, text=None, still=True)

    @router.post("/recipe/suggestions")
    async def suggestions() -> Response:
        return pages.fragment("suggestions", suggestions=await host.recipes.suggestions())

    @router.post("/recipe/form")
    async def from_a_file(request: Request) -> Response:
        chosen = await chosen_by(request)
        return pages.fragment(
            "recipe_form", plan=await host.recipes.plan(**chosen), text=chosen["text"]
        )

    @router.post("/recipe/plan")
    async def plan(request: Request) -> Response:
        chosen = await chosen_by(request)
        return pages.fragment(
            "recipe_plan", plan=await host.recipes.plan(**chosen), text=chosen["text"]
        )

    @router.get("/jobs/{id}/recipe")
    async def saving(id: str) -> Response:
        card = await host.jobs.get(unquote(id))
        return await pages.page("recipe_save", await pages.cursor(), card=card)

    @router.post("/jobs/{id}/recipe")
    async def save(request: Request, id: str) -> Response:
        typed = validated(_Saving, await read_object(request), "The request")
        saved = await host.recipes.save(unquote(id), typed.name, typed.replace)
        return pages.fragment("recipe_saved", saved=saved)

    @router.post("/draft")
    async def draft(request: Request) -> Response:
        """A draft goes on when its tab leaves the view, and waits for the same request again."""
        said = validated(_Drafting, await read_object(request), "The request")
        if said.question is not None:
            said.earlier.append(Exchange(question=said.question, answer=said.answer))
        if (key := said.model_dump_json()) not in drafts:
            drafts[key] = asyncio.ensure_future(host.talk.draft(said.words, said.earlier))
            for old in list(drafts)[:-_DRAFTS_KEPT]:
                del drafts[old]
        try:
            drafted = await asyncio.shield(drafts[key])
        finally:
            if not await request.is_disconnected():
                drafts.pop(key, None)
        return pages.fragment("draft", draft=drafted, words=said.words, earlier=said.earlier)

    @router.post("/draft/dry-run")
    async def dry_run(request: Request) -> Response:
        begun = await host.previews.dry_run(await read_object(request))
        return pages.fragment("trial", run=await host.runs.wait(begun["id"]))

    app.include_router(router)
