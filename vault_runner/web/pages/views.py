"""The page's views. Each reads from the host; what changes anything goes through the API."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any
from urllib.parse import unquote, urlencode

from fastapi import FastAPI, Response

from vault_runner.agent.models.embedded import DEFAULT_MODEL
from vault_runner.errors import Invalid
from vault_runner.host.host import Host
from vault_runner.host.talk.operations import ChatMessage
from vault_runner.web.api.endpoints import Whole
from vault_runner.web.editor.routes import editor_values
from vault_runner.web.pages.chart import chart_of
from vault_runner.web.pages.connections import section_of
from vault_runner.web.pages.recipes import chosen_in
from vault_runner.web.pages.templating import Pages

Values = dict[str, Any]
View = Callable[..., Awaitable[Values]]
_PAGE_OF_RUNS = 50
_PAGE_OF_DECISIONS = 200


def _query(**values: object) -> str:
    return urlencode({key: value for key, value in values.items() if value})


def _purpose(message: ChatMessage) -> str | None:
    return message["run"]["purpose"] if message["run"] else None


def add_views(app: FastAPI, host: Host, pages: Pages) -> None:
    def view(path: str, template: str) -> Callable[[View], None]:
        def add(read: View) -> None:
            @wraps(read)
            async def show(**given: Any) -> Response:
                given |= {"id": unquote(given["id"])} if "id" in given else {}
                return await pages.page(template, await pages.cursor(), **await read(**given))

            app.add_api_route(path, show, response_model=None, include_in_schema=False)

        return add

    @view("/", "jobs")
    async def jobs() -> Values:
        cards, settings = await host.jobs.list(), await host.config.get()
        is_embedded = settings["activeProvider"] == "embedded"
        return {
            "cards": cards,
            "approvals": await host.approvals.list(),
            "model": settings["activeProvider"]
            and f"{settings['activeProvider']}/{settings['activeModel']}",
            "download": await host.embedded.status() if is_embedded else None,
            "has_run": any(card["last_run"] for card in cards),
        }

    @view("/new", "editor")
    async def new_job(recipe: str = "", inputs: str = "") -> Values:
        plan = recipe and await host.recipes.plan(**chosen_in(recipe, inputs))
        return await editor_values(host, None, (plan and plan["job"]) or {})

    @view("/jobs/{id}/edit", "editor")
    async def edit_job(id: str) -> Values:
        return await editor_values(host, (await host.jobs.get(id))["id"], await host.jobs.saved(id))

    @view("/jobs/{id}", "job")
    async def job(id: str, messages: Whole = 50) -> Values:
        id = (found := await host.jobs.get(id))["id"]
        chat = await host.talk.chat(id, limit=messages or 1)
        # What was asked for in the chat is decided there. All else that waits stands at the top.
        turns = [each for each in chat["messages"] if _purpose(each) == "chat"]
        in_chat = {each["id"] for message in turns for each in message["approvals"]}
        waiting = [each for each in await host.approvals.list() if each["id"] not in in_chat]
        fixes = [each for each in chat["messages"][-1:] if _purpose(each) == "fix"]
        return {
            "chat": chat,
            "unmended": next((each["text"] for each in fixes if not each["approvals"]), None),
            "card": await host.page.card(id),
            "memory": None if found["state"] == "invalid" else await host.memory.get(id),
            "allowed_tools": found["allowed_tools"],
            "errors": await host.jobs.errors(id),
            "decisions": await host.runs.decisions(id, 8),
            "approvals": [each for each in waiting if each["job_id"] == id],
        }

    @view("/history", "history")
    async def history(
        job: str = "",
        agent: str = "",
        status: str = "",
        trigger: str = "",
        since: str = "",
        until: str = "",
        changed: str = "",
        before: Whole | None = None,
    ) -> Values:
        filters = {"job": job, "agent": agent, "status": status, "trigger": trigger}
        filters |= {"since": since, "until": until, "changed": changed}
        runs, problem = [], None
        try:
            runs = await host.runs.history(
                job, agent, status, trigger, since, until, before, _PAGE_OF_RUNS + 1, bool(changed)
            )
        except Invalid as error:  # such as a date that is half typed
            problem = str(error)
        runs, more = runs[:_PAGE_OF_RUNS], runs[_PAGE_OF_RUNS:]
        return {
            "runs": runs,
            "filters": filters,
            "problem": problem,
            "here": _query(**filters, before=before),
            "older": more and _query(**filters, before=runs[-1]["seq"]),
            "names": await host.page.job_names(deleted=True),
            "agents": await host.agents.list(),
        }

    @view("/decisions", "decisions")
    async def decisions(job: str = "", before: Whole | None = None) -> Values:
        found = await host.runs.decisions(job or None, _PAGE_OF_DECISIONS + 1, before)
        found, more = found[:_PAGE_OF_DECISIONS], found[_PAGE_OF_DECISIONS:]
        return {
            "decisions": found,
            "older": more and _query(job=job, before=found[-1]["seq"]),
            "filters": {"job": job},
            "names": await host.page.job_names(deleted=True),
        }

    @view("/runs/{id}", "run")
    async def run(id: str, back: str = "") -> Values:
        found = await host.runs.get(id)
        return {
            "run": found,
            "back": back,
            "events": await host.runs.events(id),
            "has_job": found["job_id"] in await host.page.job_names(),
        }

    @view("/approvals", "approvals")
    async def approvals() -> Values:
        return {
            "approvals": await host.approvals.list(),
            "questions": await host.approvals.questions(),
            "decided": await host.approvals.decided(),
            "names": await host.page.job_names(deleted=True),
        }

    @view("/costs", "costs")
    async def costs(days: Whole = 0, month: str = "this") -> Values:
        spent = await host.costs.get(days, None if days else month)
        chosen = f"days={days}" if days else f"month={month}"
        return {"costs": spent, "chart": chart_of(spent), "chosen": chosen}

    @view("/agents", "agents")
    async def agents() -> Values:
        return {"agents": await host.agents.list(), "providers": await host.providers.list()}

    @view("/providers", "providers")
    async def providers() -> Values:
        found = await host.providers.list()
        is_embedded = any(each["active"] and each["id"].lower() == "embedded" for each in found)
        return {
            "providers": found,
            "download": await host.embedded.status() if is_embedded else None,
            "default_model": DEFAULT_MODEL,
        }

    @view("/connections", "connections")
    async def connections() -> Values:
        consents = await host.consent.list()
        sections = [await section_of(kind) for kind in await host.runtime.connection_kinds()]
        return {"consents": consents, "sections": sections}

    @view("/settings", "settings")
    async def settings() -> Values:
        found = {"settings": await host.config.get(), "plugins": await host.config.plugins()}
        return found | {"privacy": await host.config.privacy()}

    @view("/doctor", "doctor")
    async def doctor() -> Values:
        return {"findings": await host.doctor.examine()}
