"""What a model is asked, how much it can take, and how far a call has got."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from vault_runner.agent.conversation import Conversation
from vault_runner.agent.faults import ContextOverflow
from vault_runner.agent.models.providers import ModelRef
from vault_runner.settings.agents import ModelOptions
from vault_runner.tools.base import OfferedTool

DEFAULT_OUTPUT_TOKENS = 8192
HIGH_EFFORT_OUTPUT_TOKENS = 32_000
NARROW_THE_TASK = "link fewer or shorter notes, or name only the tools that it needs in its `tools`"


@dataclass(frozen=True)
class ModelRequest:
    conversation: Conversation
    tools: Sequence[OfferedTool] = ()
    schema: dict[str, Any] | None = None
    options: ModelOptions = field(default_factory=ModelOptions)
    max_tokens: int | None = None
    """The output limit once the context and the caps have lowered it."""
    served_as: str | None = None
    """The model's name at the provider, where that is not the name that the user chose."""

    @property
    def output_limit(self) -> int:
        thinks_long = self.options.reasoning_effort in ("high", "xhigh")
        default = HIGH_EFFORT_OUTPUT_TOKENS if thinks_long else DEFAULT_OUTPUT_TOKENS
        return self.max_tokens or self.options.max_output_tokens or default


@dataclass(frozen=True)
class ContextWindow:
    size: int | None = None
    """In tokens, the answer included. None if it is not known."""
    is_firm: bool = False
    """Whether more must not be sent. Otherwise the provider is left to refuse it."""
    is_asked_for: bool = False
    """Whether the server itself was asked."""
    served: int | None = None
    """What the server gives the model under the name that the user chose."""
    served_as: str | None = None
    usual_answer: int | None = None
    """The output limit, where none is set, of a model too slow for the default."""
    advice: str = f"Choose a model with a larger context, or narrow the job: {NARROW_THE_TASK}."

    def too_small(self, ref: ModelRef, needed: int) -> ContextOverflow:
        return ContextOverflow(
            f'The task does not fit in the context window of "{ref.model}": it needs about '
            f"{needed:,} tokens and room for an answer, and the window holds {self.size:,}.",
            self.advice,
        )


@dataclass
class CallProgress:
    """Filled in while a call is under way, so that one that ends early can still be booked."""

    on_progress: Callable[[int], None] = lambda tokens: None
    may_be_billed: bool = False
    """The request went out, and the provider has not refused it."""
    tokens_so_far: int = 0
