"""What a provider's error means, and what the user can do about it."""

import re
from collections.abc import Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from vault_runner.agent.faults import ContextOverflow, RunFailed
from vault_runner.agent.models.chat_completions import whole_characters
from vault_runner.agent.models.providers import Endpoint

_OVERFLOW = re.compile(
    r"context.{0,3}(length|window|size|limit)|maximum context|(prompt|input) is too long"
    r"|too many (input )?tokens|exceeds the maximum number of tokens|prompt too long",
    re.I,
)
_QUOTA = re.compile(r"insufficient.(quota|balance|credits)|credit balance|billing.hard.limit", re.I)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid)|invalid.api.key|valid api key", re.I)
_NO_TOOLS = re.compile(r"not support (tool|function)|support tool use", re.I)
_KEY_LIKE = re.compile(r"\b(sk|gsk)[-_][\w*-]{6,}|\bAIza[\w*-]{10,}")


def key_advice(endpoint: Endpoint) -> str:
    variable = f", or set {endpoint.key_variable}" if endpoint.key_variable else ""
    return f"Save a key with `vault-runner keys set {endpoint.id}`{variable}."


def unreachable(endpoint: Endpoint, error: BaseException) -> RunFailed:
    while error.__cause__:
        error = error.__cause__
    return RunFailed(
        f"Could not reach {endpoint}: {str(error) or type(error).__name__}.",
        "Check the network, and that the server is running at that address.",
        "passing",
    )


def not_a_completion(endpoint: Endpoint, body: Any) -> RunFailed:
    what = "no choices" if isinstance(body, dict) else "something other than JSON"
    return RunFailed(
        f"The reply from {endpoint} held {what}.",
        "Check that its baseUrl is an OpenAI-compatible API, which usually ends in /v1.",
    )


def refusal(
    endpoint: Endpoint,
    model: str,
    status: int,
    body: Any,
    key: str | None,
    retry_after: float | None = None,
) -> RunFailed:
    whole = str(body)[:20_000]
    said = _KEY_LIKE.sub("[key]", _message(body).replace(key or "\0", "[key]"))[:400]
    cause = f"The request to {endpoint} failed with {status}" + (
        f": {said.rstrip('.')}." if said else "."
    )
    if status == 402 or _QUOTA.search(whole):
        return RunFailed(cause, "Add credit at the provider, or list a fallback model.", "quota")
    if status == 413 or (status != 429 and _OVERFLOW.search(whole)):
        return overflow(model)
    if status in (408, 429) or status >= 500:
        advice = "This usually passes by itself."
        return RunFailed(cause, advice, "passing", retry_after=retry_after)
    if status in (401, 403) or _BAD_KEY.search(whole):
        return RunFailed(cause, f"The key is wrong or missing. {key_advice(endpoint)}")
    if _NO_TOOLS.search(whole):
        return RunFailed(
            cause, 'Choose a model that calls tools, or set the provider\'s "tools" off.'
        )
    listing = f"`vault-runner providers models {endpoint.id}` lists its models."
    return RunFailed(cause, f'Check the model name "{model}" and the baseUrl. {listing}')


def overflow(model: str) -> ContextOverflow:
    return ContextOverflow(
        f'The task does not fit in the context window of "{model}".',
        "Link fewer or shorter notes, narrow the task, or choose a model with a larger context.",
    )


def seconds_to_wait(headers: Mapping[str, str], now: datetime) -> float | None:
    """What Retry-After asks for, as seconds or as a date."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - now).total_seconds())
    except (ValueError, TypeError):
        return None


def _message(body: Any) -> str:
    match body:
        case [inner, *_] | {"error": inner} | {"message": inner} | {"detail": inner}:
            return _message(inner)
        case str() if not body.lstrip().startswith("<"):
            return whole_characters(" ".join(body.split()))
    return ""
