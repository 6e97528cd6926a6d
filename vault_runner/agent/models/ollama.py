"""Ollama drops what does not fit its context and says nothing, so its size is asked for first."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

from vault_runner.agent.faults import RunFailed
from vault_runner.agent.models.providers import Endpoint, ModelRef
from vault_runner.agent.models.request import NARROW_THE_TASK, ContextWindow

Fetch = Callable[[str, object], Awaitable[Any]]
"""From an address, and a body to post or None, to the JSON that is answered."""

_PORT = 11434
_USUAL_CONTEXT = 4096
_ADVICE = (
    "Raise `modelOptions.contextSize` or the provider's `contextSize`, which Ollama is then asked "
    f"for, up to what the model can take. Or narrow the job: {NARROW_THE_TASK}."
)


def looks_like_ollama(endpoint: Endpoint) -> bool:
    return "ollama" in endpoint.id.lower() or urlsplit(endpoint.url).port == _PORT


async def context_window(ref: ModelRef, wanted: int | None, fetch: Fetch) -> ContextWindow | None:
    """The context that the model is loaded with. None if the server does not say."""
    root, name = ref.endpoint.url.removesuffix("/v1"), ref.model
    try:
        if not isinstance(_loaded(await fetch(f"{root}/api/ps", None)), list):
            return None
        if wanted:
            name = await _copy_with_context(root, ref.model, wanted, fetch)
        # With no prompt this only loads the model, as the call that follows would.
        await fetch(f"{root}/api/generate", {"model": name, "stream": False})
        loaded = _loaded(await fetch(f"{root}/api/ps", None)) or []
    except RunFailed as failure:
        if failure.fault == "passing":
            raise
        return None  # the call itself will say what is wrong, such as a model that is not there
    for model in loaded:
        if _tagged(str(model.get("name"))) == _tagged(name):
            given = model.get("context_length")  # older versions leave it out
            size = given if isinstance(given, int) and given > 0 else wanted or _USUAL_CONTEXT
            return ContextWindow(
                min(size, wanted or size),
                is_firm=True,
                served=size if name == ref.model else 0,
                served_as=name,
                advice=_ADVICE,
            )
    return None


async def _copy_with_context(root: str, model: str, size: int, fetch: Fetch) -> str:
    """Only a model's own definition sets its context on /v1. The copy shares its weights."""
    copy = f"vault-runner/{re.sub(r'[^a-z0-9_.]+', '-', model.lower()).strip('-')[-70:]}:{size}"
    definition = {"model": copy, "from": model, "parameters": {"num_ctx": size}, "stream": False}
    try:
        await fetch(f"{root}/api/create", definition)
    except RunFailed as failure:
        if failure.fault == "passing":
            raise
        return model
    return copy


def _loaded(answer: Any) -> list[dict[str, Any]] | None:
    models = answer.get("models") if isinstance(answer, dict) else None
    return [each for each in models if isinstance(each, dict)] if isinstance(models, list) else None


def _tagged(name: str) -> str:
    return name.lower() if ":" in name.rpartition("/")[2] else f"{name.lower()}:latest"
