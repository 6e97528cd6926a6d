"""The page, the API and /mcp as one application, behind the guard."""

import re
import sqlite3
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from vault_runner.errors import Invalid, VaultRunnerError, way_out_of
from vault_runner.host.host import Host
from vault_runner.web.api.endpoints import add_api
from vault_runner.web.api.responses import failure_reply, json_reply, status_of
from vault_runner.web.editor.routes import add_editor
from vault_runner.web.guard import Guard
from vault_runner.web.pages.fragments import add_fragments
from vault_runner.web.pages.recipes import add_recipe_pages
from vault_runner.web.pages.templating import Pages
from vault_runner.web.pages.views import add_views

MAX_BODY_BYTES = 1_000_000


def build_app(host: Host, token: str, names: Collection[str], mcp: ASGIApp) -> ASGIApp:
    """Build the ASGI app. `names` are the Host headers that it accepts besides loopback."""
    app = FastAPI(
        title="Vault Runner",
        version=version("vault-runner"),
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    pages = Pages(host)
    add_api(app, host)
    add_views(app, host, pages)
    add_fragments(app, host, pages)
    add_recipe_pages(app, host, pages)
    add_editor(app, host, pages)
    app.router.add_route("/mcp", mcp, include_in_schema=False)  # type: ignore[arg-type]
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    async def explain(request: Request, error: Exception) -> Response:
        status, message, fields = _failure(error)
        is_script = request.headers.get("content-type") == "application/json"
        if not (is_script or request.scope["path"].startswith("/api/")):
            return pages.failure(status, message)
        reply = failure_reply(status, message, fields)
        if view := request.headers.get("x-view"):  # the page's own script asks
            job_id = unquote(job[1]) if (job := re.match(r"/jobs/([^/]+)", view)) else None
            way = way_out_of(error)
            linked = {key: pages.advice(text, job_id, way) for key, text in fields.items()}
            shown = {
                "html": pages.advice(message, job_id, way, fields=fields),
                "fields_html": linked,
            }
            reply = json_reply({"error": message, "fields": fields} | shown, status)
        reply.headers.update(getattr(error, "headers", None) or {})
        return reply

    for kind in (
        VaultRunnerError,
        RequestValidationError,
        HTTPException,
        OSError,
        sqlite3.OperationalError,
    ):
        app.add_exception_handler(kind, explain)
    return Guard(app, token, host.paths.folder.name.rpartition("-")[2], names)


def _failure(error: Exception) -> tuple[int, str, dict[str, str]]:
    if isinstance(error, VaultRunnerError):
        return status_of(error), str(error), error.fields if isinstance(error, Invalid) else {}
    if isinstance(error, RequestValidationError):
        fields = {str(each["loc"][1]): each["msg"] for each in error.errors()}
        return 422, " ".join(f"{key}: {text}." for key, text in fields.items()), fields
    if isinstance(error, HTTPException):
        return error.status_code, f"{error.detail}.", {}
    if isinstance(error, OSError):
        return 409, f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.", {}
    return 503, f"The ledger cannot be used: {error}. Check that its disk has room.", {}
