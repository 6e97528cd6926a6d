"""What a model call costs: by the settings' prices, else the table bundled with genai-prices."""

from datetime import datetime

from vault_runner.agent.models.chat_completions import Tokens
from vault_runner.agent.models.providers import ModelRef


def cost_of(ref: ModelRef, tokens: Tokens, now: datetime) -> float | None:
    """Dollars, or None when the model has no known price."""
    if price := ref.endpoint.prices.get(ref.model):
        cached_price = price.input if price.cached_input is None else price.cached_input
        fresh = tokens.input - tokens.cached
        return (
            fresh * price.input + tokens.cached * cached_price + tokens.output * price.output
        ) / 1e6
    if not ref.endpoint.url.startswith("https://"):
        return None  # a model served on this network is not billed like its hosted namesake
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=tokens.input, output_tokens=tokens.output, cache_read_tokens=tokens.cached
    )
    try:
        found = genai_prices.data_snapshot.get_snapshot().calc(
            usage,
            ref.model.removeprefix("models/"),
            ref.endpoint.price_list,
            None if ref.endpoint.price_list else ref.endpoint.url,
            now,
        )
    except LookupError:
        return None
    return float(found.total_price)


def has_price(ref: ModelRef, now: datetime) -> bool:
    return cost_of(ref, Tokens(1, 1), now) is not None
