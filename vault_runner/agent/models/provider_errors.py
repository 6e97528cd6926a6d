"""What a provider's error means, and what the user can do about it."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from vault_runner.agent.faults import (
    ContextOverflow,
    ProviderRefusal,
    RateLimited,
    RunFailed,
    UnusableReply,
)
from vault_runner.agent.models.answer_text import json_objects_in, whole_characters
from vault_runner.agent.models.credentials import key_advice, saving_a_key
from vault_runner.agent.models.providers import Endpoint
from vault_runner.agent.models.request import NARROW_THE_TASK
from vault_runner.errors import way_out

Redact = Callable[[str], str]

_OVERFLOW = re.compile(
    r"context.{0,3}(length|window|size|limit)|maximum context|(prompt|input) is too long"
    r"|too many (input )?tokens|exceeds the maximum number of tokens|prompt too long"
    r"|no user query found",  # Ollama, once it has dropped the task
    re.I,
)
_CONTEXT_SIZE = re.compile(
    r"(?:context (?:length|size|window)(?: is| of)?(?: only)? \(?|n_ctx\W+|tokens > "
    r"|tokens allowed \(|\+ \d+ > )(\d{3,8})",
    re.I,
)
_QUOTA = re.compile(
    r"insufficient.(quota|balance|credits)|credit balance|billing.hard.limit"
    r"|specified (workspace )?API usage limits|spend(ing)?.limit",
    re.I,
)
_PLAN_LIMIT = re.compile(r"rate.limit.exceeded|tokens per (minute|day)", re.I)
_BAD_OUTPUT = re.compile(
    r"tool_use_failed|output_parse_failed|(parse|parsing) tool call"
    r"|model produced output that does not match",  # llama.cpp
    re.I,
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid)|invalid.api.key|valid api key", re.I)
_NEEDS_RESPONSES = re.compile(r"v1/responses|responses api", re.I)
_NO_TOOLS = re.compile(
    r"not support (tool|function)|support tool use|--jinja|auto.tool.choice", re.I
)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d{1,9}(?:\.\d+)?)s")
_STATUS_OF_KIND = {
    "rate_limit": 429,
    "overloaded": 529,
    "server_error": 500,
    "api_error": 500,
    "timeout": 504,
}
_PROTOCOLS = {"chat": "Chat Completions", "responses": "Responses", "anthropic": "Messages"}


def unreachable(endpoint: Endpoint, error: BaseException, redact: Redact) -> RunFailed:
    while error.__cause__:
        error = error.__cause__
    return ProviderRefusal(
        f"Could not reach {endpoint}: {redact(str(error)).rstrip('.') or type(error).__name__}.",
        "Check the network, and that the server is running at that address.",
        "passing",
    ).about("address")


def not_sent(endpoint: Endpoint, why: str) -> RunFailed:
    return RunFailed(
        f"The request to {endpoint} could not be made: {why[:400].rstrip('.')}.",
        "Check the provider's settings and the `modelOptions`.",
    )


def too_long(endpoint: Endpoint, limit: str) -> RunFailed:
    return RunFailed(
        f"The reply from {endpoint} went past its limit of {limit}, and was not read.",
        "The server ignores the output limit. Check its address, or choose another.",
    )


def not_a_reply(endpoint: Endpoint, body: Any) -> RunFailed:
    what = "no answer that can be read" if isinstance(body, dict) else "something other than JSON"
    return ProviderRefusal(
        f"The reply from {endpoint} held {what}.", _address_advice(endpoint)
    ).about("address")


def refusal(
    endpoint: Endpoint,
    model: str,
    status: int,
    body: Any,
    redact: Redact,
    retry_after: float | None = None,
) -> RunFailed:
    status = _status_inside(body) if status == 200 else status
    whole, said = str(body)[:20_000], redact(message_in(body))[:400]
    cause = f"The request to {endpoint} failed with {status}" + (
        f": {said.rstrip('.')}." if said else "."
    )
    if _BAD_OUTPUT.search(whole):  # first, since it quotes what the model wrote
        advice = "The model's reply could not be read. Reword the task, or try another model."
        return UnusableReply(cause, advice)
    if status == 402 or _QUOTA.search(whole):
        advice = "Add credit or raise your limit at the provider, or list a fallback model."
        return RunFailed(cause, advice, "quota")
    if status == 413 and _PLAN_LIMIT.search(whole):
        advice = (
            "One request is more than your plan's limit of tokens a minute. Change the plan, list "
            f"a fallback model, lower `modelOptions.maxOutputTokens`, or {NARROW_THE_TASK}."
        )
        return RunFailed(cause, advice, "quota")
    if status == 413 or (status != 429 and _OVERFLOW.search(whole)):
        return overflow(model, whole)
    if status in (408, 429) or (status >= 500 and not _NO_TOOLS.search(whole)):
        kind = RateLimited if status == 429 or retry_after else RunFailed
        return kind(cause, "This usually passes by itself.", "passing", retry_after=retry_after)
    if status in (401, 403) or _BAD_KEY.search(whole):
        advice = f"The key is wrong or missing. {key_advice(endpoint)}"
        return ProviderRefusal(cause, advice).about("key").mended_by(saving_a_key(endpoint))
    if endpoint.api == "chat" and _NEEDS_RESPONSES.search(whole):
        command = f"providers add {endpoint.id} --api responses"
        way = way_out("Switch to Responses", command, "providers", endpoint.id)
        return ProviderRefusal(cause, way).about("tools")
    if _NO_TOOLS.search(whole):
        advice = 'Choose a model that calls tools, or set the provider\'s "tools" off.'
        return ProviderRefusal(cause, advice).about("tools")
    if not model or 300 <= status < 400 or (status in (404, 405) and "model" not in said.lower()):
        return ProviderRefusal(cause, _address_advice(endpoint)).about("address")
    way = way_out("List its models", f"providers models {endpoint.id}", "providers", endpoint.id)
    advice = f'Check the model name "{model}" and the baseUrl. {way["words"]}.'
    return ProviderRefusal(cause, advice).about("model").mended_by(way)


def overflow(model: str, said: str) -> ContextOverflow:
    size = int(found[1]) if (found := _CONTEXT_SIZE.search(said)) else None
    failure = ContextOverflow(
        f'The task does not fit in the context window of "{model}"'
        + (f", which holds {size:,} tokens." if size else "."),
        "Give the model a larger context at its server, choose another, or narrow the job: "
        f"{NARROW_THE_TASK}.",
    )
    failure.size = size
    return failure


def seconds_to_wait(headers: Mapping[str, str], body: Any, now: datetime) -> float | None:
    """What Retry-After asks for, as seconds or as a date, or else Gemini's `retryDelay`."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, (parsedate_to_datetime(value) - now).total_seconds())
    except (ValueError, TypeError):
        return float(delay[1]) if (delay := _RETRY_DELAY.search(str(body)[:20_000])) else None


def error_in(body: Any) -> Any:
    """The error that a reply or an event of a stream holds, if any."""
    match body:
        case {"error": error} | {"response": {"error": error}} | [{"error": error}, *_] if error:
            return error
        case {"type": "error"}:
            return body
    return None


def message_in(body: Any) -> str:
    match error_in(body) or body:
        case {"metadata": {"raw": raw}} if raw:  # OpenRouter's own says only that there was one
            inner = next(iter(json_objects_in(raw)), raw) if isinstance(raw, str) else raw
            return message_in(inner) or whole_characters(" ".join(str(raw).split()))
        case {"message": inner} | {"detail": inner} | {"error": inner}:
            return message_in(inner) if isinstance(inner, str) else whole_characters(str(inner))
        case str(text) if not text.lstrip().startswith("<"):
            return whole_characters(" ".join(text.split()))
    return ""


def _status_inside(body: Any) -> int:
    """A gateway or a stream answers 200, and then passes an error on."""
    match error := error_in(body):
        case {"code": int(code)} | {"status_code": int(code)} if 400 <= code < 600:
            return code
        case dict():
            kinds = f"{error.get('type')} {error.get('code')} {error.get('error')}"
            return next((code for kind, code in _STATUS_OF_KIND.items() if kind in kinds), 200)
    return 200


def _address_advice(endpoint: Endpoint) -> str:
    return (
        f"Check its baseUrl, which usually ends in /v1, and that it speaks "
        f"{_PROTOCOLS[endpoint.api]}; the provider's `api` chooses another protocol."
    )
