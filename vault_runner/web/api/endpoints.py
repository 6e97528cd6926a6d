"""The HTTP API: each row of the table as a FastAPI route, and the schema of them all."""

import inspect
import json
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import models_json_schema
from pydantic_core import from_json
from starlette.types import Receive, Scope, Send

from vault_runner.errors import Invalid
from vault_runner.host.host import Host
from vault_runner.runs.json_views import RunResult
from vault_runner.settings.agents import Agent, Provider
from vault_runner.settings.jobs import Job
from vault_runner.settings.problems import validated
from vault_runner.settings.store import parse_json_object
from vault_runner.web.api.responses import Failure, json_reply
from vault_runner.web.api.routes import LARGEST, ROUTES, Route, routes_of

Whole = Annotated[int, Field(ge=0, le=LARGEST)]
_LOOKED_AGAIN = "vault_runner.looked_again"
_PAIRS = Mapping[str, str] | None
_IN_A_QUERY: dict[Any, Any] = {
    int: Whole,
    int | None: Whole | None,
    _PAIRS: list[Annotated[str, Field(pattern="^[^=]+=", description="KEY=VALUE")]] | None,
}
_SAVED_AS: dict[str | None, type[BaseModel]] = {
    "job": Job,
    "agent": Agent,
    "provider": Provider,
}


def add_api(app: FastAPI, host: Host) -> None:
    """Routes are slow to build, so those under each `/api/NAME` wait for their first request."""
    added: set[str] = set()
    described: set[str] = set()
    not_found = app.router.default

    def known() -> dict[str, Route]:
        kinds = host.runtime.plugins.installed.kinds(host.settings.options)
        of_kinds = (route for kind in kinds for route in routes_of(kind).values())
        return {route.operation: route for route in (*ROUTES.values(), *of_kinds)}

    def add_beside(path: str) -> bool:
        """Whether there were any new ones."""
        start, before = path.split("/")[:3], len(added)
        for operation, route in known().items():
            if operation not in added and route.path.split("/")[:3] == start:
                added.add(operation)
                _add_route(app.router, route, host)
        return len(added) > before

    async def look_again(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get(_LOOKED_AGAIN):
            await not_found(scope, receive, send)
            return
        scope[_LOOKED_AGAIN] = True
        if not add_beside(scope["path"]):  # a plugin may be switched on while the host serves
            await host.runtime.refresh()
            add_beside(scope["path"])
        await app.router(scope, receive, send)

    app.router.default = look_again

    @app.get("/api/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        if (routes := known()).keys() - described:
            app.openapi_schema = _schema(app, host, routes.values())
            described.update(routes)
        return json_reply(app.openapi_schema)


def _add_route(router: APIRouter, route: Route, host: Host, **described: Any) -> None:
    router.add_api_route(
        # The id of a model's consent holds a slash.
        route.path.replace("/consents/{id}", "/consents/{id:path}"),
        _endpoint(route, host),
        methods=[route.method],
        status_code=route.status,
        **described,
    )


def _description(route: Route) -> dict[str, Any]:
    """Only the schema needs it, and its models take a second to build."""
    responses: dict[int | str, dict[str, Any]] = {"4XX": {"model": Failure}}
    if route.status == 202:
        responses[200] = {"model": RunResult, "description": "With `wait`, the result."}
    if route.status != 204:
        responses[route.status] = {"model": route.signature.return_annotation}
    return {
        "responses": responses,
        "operation_id": route.operation,
        "summary": route.operation,
        "description": inspect.getdoc(route.function),
        "tags": [route.group or "signals"],
    }


async def read_json(request: Request) -> Any:
    """Parse the body as JSON, whatever its Content-Type says. None if it is empty."""
    data = await request.body()
    if not data.strip():
        return None
    try:
        # This parser refuses half of a surrogate pair, and the dump a number that overflows.
        text = json.dumps({"": from_json(data.removeprefix(b"\xef\xbb\xbf"))}, allow_nan=False)
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None
    return parse_json_object(text.encode(), "The body")[""]


async def read_object(request: Request) -> dict[str, Any]:
    if not isinstance(body := await read_json(request), dict):
        raise Invalid("The body should be one JSON object, in { }.")
    return body


def _endpoint(route: Route, host: Host) -> Callable[..., Awaitable[Response]]:
    own = route.signature.parameters
    parameters = [
        parameter.replace(
            kind=parameter.KEYWORD_ONLY,
            default=route.defaults.get(name, parameter.default),
            annotation=str
            if route.places[name] == "path"
            else Annotated[_IN_A_QUERY.get(parameter.annotation, parameter.annotation), Query()],
        )
        for name, parameter in own.items()
        if route.places[name] in ("path", "query")
    ]
    keyword = inspect.Parameter.KEYWORD_ONLY
    if route.status == 202:
        parameters.append(inspect.Parameter("wait", keyword, default=False, annotation=bool))
    in_query = [each.name for each in parameters if route.places.get(each.name) != "path"]

    async def endpoint(request: Request, wait: bool = False, **given: Any) -> Response:
        # A misspelt `dry_run` must not start a real run.
        if unknown := sorted(request.query_params.keys() - set(in_query)):
            known = ", ".join(in_query) or "none"
            raise Invalid(f'There is no parameter "{unknown[0]}" here. This route takes: {known}.')
        for name, value in given.items():
            if route.places[name] == "path":
                given[name] = unquote(value)
            elif value and own[name].annotation == _PAIRS:
                given[name] = dict(pair.split("=", 1) for pair in value)
        result = await route.on(host)(**given, **await _from_body(route, request))
        if wait:
            return json_reply(await host.runs.wait(result["id"]))
        return (
            Response(status_code=204) if route.status == 204 else json_reply(result, route.status)
        )

    parameters.append(inspect.Parameter("request", keyword, annotation=Request))
    endpoint.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


async def _from_body(route: Route, request: Request) -> dict[str, Any]:
    if route.body:
        is_any = route.signature.parameters[route.body].annotation is Any
        return {route.body: await (read_json if is_any else read_object)(request)}
    body = await read_json(request)
    if body is None and "key" not in route.places.values():
        return {}
    return dict(validated(_keys_of(route), {} if body is None else body, "The body"))


def _keys_of(route: Route) -> type[BaseModel]:
    keys: dict[str, Any] = {
        name: (each.annotation, ... if each.default is each.empty else each.default)
        for name, each in route.signature.parameters.items()
        if route.places[name] == "key"
    }
    title = "".join(word.title() for word in route.operation.replace(".", "_").split("_"))
    return create_model(title, __config__=ConfigDict(extra="forbid"), **keys)


def _schema(app: FastAPI, host: Host, routes: Collection[Route]) -> dict[str, Any]:
    """Build the OpenAPI schema.

    Request bodies are added here: the host checks them, so FastAPI does not know them.
    """
    described = APIRouter()
    for route in routes:
        _add_route(described, route, host, **_description(route))
    schema = get_openapi(title=app.title, version=app.version, routes=described.routes)
    models = {
        route.operation: _SAVED_AS.get(route.body) or _keys_of(route)
        for route in routes
        if route.body in _SAVED_AS or "key" in route.places.values()
    }
    references, definitions = models_json_schema(
        [(model, "validation") for model in models.values()],
        ref_template="#/components/schemas/{model}",
    )
    for route in routes:
        if model := models.get(route.operation):
            body = references[model, "validation"]
        elif route.body == "patch":
            body = {"type": "object", "description": "The keys to change. Null removes one."}
        elif route.body == "connection":
            body = {"type": "object", "description": "Its name, settings and secrets."}
        elif route.body:
            body = {}
        else:
            continue
        schema["paths"][route.path][route.method.lower()]["requestBody"] = {
            "required": bool(body) and route.function.__name__ != "test",
            "content": {"application/json": {"schema": body}},
        }
    job = definitions["$defs"]["Job"]
    job["required"].remove("id")
    words = {"type": "string", "description": 'Timing in words, such as "weekdays at 8:30".'}
    job["properties"]["schedule"] = {"anyOf": [job["properties"]["schedule"], words]}
    schema["components"]["schemas"] |= definitions["$defs"]
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return schema | {"security": [{"token": []}]}
