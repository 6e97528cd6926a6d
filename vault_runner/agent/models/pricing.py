"""What a model call costs: by the settings' prices, else the table bundled with genai-prices."""

from datetime import datetime
from typing import Any

from vault_runner.agent.conversation import Tokens
from vault_runner.agent.limits import Estimate
from vault_runner.agent.models.providers import ModelRef

_CACHE_WRITE_MARKUP = 1.25
_ROUTING_SUFFIXES = (":nitro", ":floor", ":exacto", ":online")


def cost_of(ref: ModelRef, tokens: Tokens, now: datetime) -> float | None:
    """Dollars, or None when the model has no known price."""
    if price := ref.endpoint.prices.get(ref.model):
        read = price.input if price.cached_input is None else price.cached_input
        write = price.cache_write
        return (
            (tokens.input - tokens.cached - tokens.cache_written) * price.input
            + tokens.cached * read
            + tokens.cache_written * (price.input * _CACHE_WRITE_MARKUP if write is None else write)
            + tokens.output * price.output
        ) / 1e6
    if ref.endpoint.is_embedded:
        return 0
    if (listed := _listed(ref)) is None:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_written,
    )
    provider, model = listed
    return float(model.calc_price(usage, provider, genai_request_timestamp=now).total_price)


def estimate(
    ref: ModelRef,
    tokens_in: int,
    tokens_out: int,
    now: datetime,
    last_charge: tuple[Tokens, float] | None = None,
) -> Estimate:
    """The most that a call costs: with nothing read from the cache, and all written to it."""
    writes_cache = ref.endpoint.api == "anthropic" or "anthropic/" in ref.model
    written = tokens_in if writes_cache else 0
    asking = cost_of(ref, Tokens(tokens_in, 0, 0, written), now) or 0
    whole = cost_of(ref, Tokens(tokens_in, tokens_out, 0, written), now) or 0
    rate = (whole - asking) / tokens_out
    if last_charge:
        # The provider's own charge shows a price that no table has, or that a table has too low.
        tokens, dollars = last_charge
        if expected := cost_of(ref, tokens, now):
            asking, rate = (each * max(1, dollars / expected) for each in (asking, rate))
        else:
            # Output costs between one and eight times as much as input. Each is taken at its most.
            fresh = tokens.input - 0.9 * tokens.cached
            asking = tokens_in * dollars / (fresh + tokens.output)
            rate = 8 * dollars / (fresh + 8 * tokens.output)
    return Estimate(tokens_in, tokens_out, asking, rate)


def has_price(ref: ModelRef, now: datetime) -> bool:
    """Whether its calls count toward caps on money. OpenRouter reports the cost of each."""
    return ref.endpoint.vendor == "openrouter" or cost_of(ref, Tokens(1, 1), now) is not None


def listed_context(ref: ModelRef) -> int | None:
    listed = _listed(ref)
    return listed[1].context_window if listed else None


def _listed(ref: ModelRef) -> tuple[Any, Any] | None:
    """The table's provider and model."""
    endpoint, name = ref.endpoint, ref.model.removeprefix("models/")
    if not (endpoint.price_list or endpoint.url.startswith("https://")):
        return None  # a model served on this network is not billed like its hosted namesake
    import genai_prices

    for suffix in _ROUTING_SUFFIXES:
        name = name.removesuffix(suffix)
    try:
        return genai_prices.data_snapshot.get_snapshot().find_provider_model(
            name, None, endpoint.price_list, None if endpoint.price_list else endpoint.url
        )
    except LookupError:
        return None
