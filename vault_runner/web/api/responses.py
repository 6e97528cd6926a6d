"""JSON replies, and the status that each kind of error has."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import Response
from typing_extensions import TypedDict

from vault_runner.errors import Invalid, NotFound, VaultRunnerError


class Failure(TypedDict):
    error: str
    fields: dict[str, str]
    """What is wrong with each dotted key."""


def json_reply(data: Any, status: int = 200) -> Response:
    # As ASCII, since a file edited by hand may hold half of a surrogate pair.
    return Response(json.dumps(data, default=str), status, media_type="application/json")


def failure_reply(status: int, message: str, fields: Mapping[str, str] | None = None) -> Response:
    return json_reply(Failure(error=message, fields=dict(fields or {})), status)


def status_of(error: VaultRunnerError) -> int:
    return 404 if isinstance(error, NotFound) else 422 if isinstance(error, Invalid) else 409
