"""Pieces of a view that its script asks for: forecasts and the results of tests."""

from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel

from vault_runner.host.host import Host
from vault_runner.settings.problems import validated
from vault_runner.web.api.endpoints import read_json, read_object
from vault_runner.web.pages.templating import Pages

_NAME = {"name": "New job"}


class _ProviderForms(BaseModel):
    key: dict[str, str] = {}
    choice: dict[str, str] = {}
    settings: dict[str, Any] = {}


class _ConnectionForm(BaseModel):
    typed: dict[str, Any] = {}


def add_fragments(app: FastAPI, host: Host, pages: Pages) -> None:
    router = APIRouter(include_in_schema=False)

    @router.post("/forecast")
    async def forecast(request: Request) -> Response:
        job = await read_object(request)
        return pages.fragment("forecast", forecasts=await host.previews.forecast(job | _NAME))

    @router.post("/providers/{id}/test")
    async def models(request: Request, id: str) -> Response:
        """Test a provider as its forms stand, saved or not."""
        typed = validated(_ProviderForms, await read_json(request) or {}, "The request")
        model, key = typed.choice.get("model"), typed.key.get("key")
        report = await host.providers.test(unquote(id), model, typed.settings, key)
        return pages.fragment("models", report=report)

    @router.post("/connections/{kind}/test")
    async def tested(request: Request, kind: str, name: str) -> Response:
        """Test a connection as its form stands, saved or not."""
        own = host.runtime.connections(kind)
        typed = validated(_ConnectionForm, await read_json(request) or {}, "The request").typed
        result = await own.test(name or str(typed.pop("name", None) or "New"), typed)
        return pages.fragment("tested", lines=[*own.tried(result)])

    app.include_router(router)
