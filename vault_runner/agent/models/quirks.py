"""Where servers differ within a protocol. A preset's ways are known, and a refusal teaches more."""

import re
from dataclasses import dataclass, replace

from vault_runner.agent.faults import ProviderRefusal, RunFailed
from vault_runner.agent.models.providers import Endpoint
from vault_runner.agent.models.request import ModelRequest

_LIMIT_FIELD = re.compile(r"max.?(completion.?|output.?|new.?)?tokens", re.I)
_TOO_LARGE = re.compile(
    r"too large|at most|less than|maximum|range|exceed|> ?\d|<=|greater than", re.I
)
_SCHEMA_FIELD = (
    r"response.?format|json.?schema|text\.format|output.?(config|format)|structured.?out"
)
_ONE_SCHEMA = r"\.schema|invalid (json )?schema|grammar|propert|keyword|complex|validat|generat"
_NUMBER = re.compile(r"(?<![\w.-])\d{3,7}(?![\w-])")


@dataclass(frozen=True)
class Quirks:
    streams: bool = True
    holds_to_schema: bool = True
    """False if it takes no schema at all. The refusal of one schema says nothing of the next."""
    takes_temperature: bool = True
    takes_effort: bool = True
    takes_images: bool = True
    says_max_completion_tokens: bool = False
    """The output limit's newer name, which many servers would ignore."""
    longest_output: int | None = None
    needs_signatures: bool = False
    """Gemini refuses tool calls that carry no signature."""
    needs_reasoning: bool = False
    """DeepSeek refuses tool calls that come back without `reasoning_content`."""
    takes_reasoning: bool = True
    encrypts_reasoning: bool = True

    def output_limit(self, request: ModelRequest) -> int:
        return min(request.output_limit, self.longest_output or request.output_limit)


def quirks_of(endpoint: Endpoint) -> Quirks:
    return Quirks(
        streams=endpoint.streams,
        takes_images=endpoint.takes_images,
        says_max_completion_tokens=endpoint.vendor == "openai",
        needs_signatures=endpoint.vendor == "gemini",
        needs_reasoning=endpoint.vendor == "deepseek",
    )


def after_refusal(quirks: Quirks, request: ModelRequest, status: int | None, said: str) -> Quirks:
    """What to do differently, by the words of a refusal. The same quirks if nothing would help."""
    if status not in (400, 404, 422, 500, 501):
        return quirks
    changed = _changed_by(said, quirks, request)
    # Local servers answer 500 when asked for a stream or an image that they cannot handle.
    is_plainer = (changed.streams, changed.takes_images) < (quirks.streams, quirks.takes_images)
    return changed if status != 500 or is_plainer else quirks


def _changed_by(said: str, quirks: Quirks, request: ModelRequest) -> Quirks:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, said, re.I))

    limit = quirks.output_limit(request)
    if says(r"max_tokens.*max_completion_tokens.{0,3}instead"):
        return replace(quirks, says_max_completion_tokens=True)
    if _LIMIT_FIELD.search(said) and _TOO_LARGE.search(said) and not says("context|budget"):
        allowed = [number for number in map(int, _NUMBER.findall(said)) if 256 <= number < limit]
        return replace(quirks, longest_output=max(allowed)) if allowed else quirks
    if request.conversation.has_images and says(r"image|vision|multi.?modal"):
        return replace(quirks, takes_images=False)
    if says(r"thought.?signature"):
        return replace(quirks, needs_signatures=True)
    if says(r"reasoning_content.*(passed back|missing|required)|missing.*reasoning_content"):
        return replace(quirks, needs_reasoning=True)
    if says(r"encrypted.content.*not supported"):
        return replace(quirks, encrypts_reasoning=False)
    if request.options.temperature is not None and says(r"temperature"):
        return replace(quirks, takes_temperature=False)
    if request.options.reasoning_effort and says(r"reasoning.effort|thinking|effort"):
        return replace(quirks, takes_effort=False)
    if says(r"reasoning(_content|_details)?\b.*(unsupported|not (permitted|allowed|supported))"):
        return replace(quirks, takes_reasoning=False, needs_reasoning=False)
    if quirks.streams and says(r"\bstream(ing|_options)?\b"):
        return replace(quirks, streams=False)
    if request.schema and says(_SCHEMA_FIELD) and not says(_ONE_SCHEMA):
        return replace(quirks, holds_to_schema=False)
    return quirks


def may_be_the_schema(failure: RunFailed, status: int | None) -> bool:
    """Whether a request that had a schema is worth one try without it.

    Many refusals do not say what was refused: Gemini's is "invalid argument".
    """
    if isinstance(failure, ProviderRefusal):
        return failure.part == "model" or (failure.part, status) == ("address", 404)
    names_it = re.search(f"{_SCHEMA_FIELD}|schema|grammar", failure.cause, re.I)
    return status in (500, 501) and bool(names_it)
