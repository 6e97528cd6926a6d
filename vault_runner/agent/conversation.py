"""A conversation with a model, in no provider's format."""

from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, Literal

from vault_runner.tools.base import image_of

MAX_IMAGES = 8
"""In a prompt, or in one turn's results."""

Finish = Literal["done", "length", "filtered", "unusable"]
"""`unusable` is every ending that is not known to be one of the others."""


@dataclass(frozen=True)
class Attachment:
    """Content that is not text, such as an image."""

    data: bytes
    media_type: str


def images_in(texts: Iterable[str]) -> tuple[Attachment, ...]:
    """The images that come with these results or pieces of material."""
    return tuple(Attachment(jpeg, "image/jpeg") for text in texts if (jpeg := image_of(text)))


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any] | None
    """None when they were cut off or are not a JSON object."""


@dataclass(frozen=True)
class Tokens:
    input: int
    """All of it, `cached` and `cache_written` included."""
    output: int
    cached: int = 0
    cache_written: int = 0


@dataclass(frozen=True)
class ModelReply:
    text: str
    calls: tuple[ToolCall, ...] = ()
    finish: Finish = "done"
    finish_reason: str = ""
    """The provider's own word for it."""
    tokens: Tokens | None = None
    dollars: float | None = None
    """What the provider says that the call cost."""
    answer: dict[str, Any] = field(default_factory=dict)
    """If a schema was given: the object in the reply, which fits it."""
    reasoning: str = ""
    source: str = ""
    """The model that gave it, which alone is sent `original` back."""
    original: object = None
    """The reply with its reasoning and signatures. Only `agent/models` looks inside."""
    continues_turn: bool = False
    """Its calls belong to the last reply. An agent CLI hands them over one at a time."""
    counted_with: object = None
    """Shared by replies whose tokens the provider counts together, in the last one's `tokens`."""


@dataclass
class ToolResult:
    call: ToolCall
    text: str
    attachments: tuple[Attachment, ...] = ()


@dataclass
class Turn:
    """A reply of the model's, and what it was told next."""

    reply: ModelReply
    results: list[ToolResult] = field(default_factory=list)
    notice: str = ""
    """Our own words to the model, after any results."""


@dataclass
class Conversation:
    """`system` and `task` are never shortened. `turns` may be, to fit the model's context."""

    system: str
    task: str
    attachments: tuple[Attachment, ...] = ()
    turns: list[Turn] = field(default_factory=list)
    shared_chars: int = 0
    """How much of `task` the run's other conversations begin with too."""
    examples: Sequence[tuple[str, str]] = ()
    """Tasks and their right answers, sent as the turns before `task`. Not with `shared_chars`."""
    was_shortened: bool = False
    kept_open: AsyncExitStack = field(default_factory=AsyncExitStack, compare=False, repr=False)
    """What a provider keeps running between turns. Whoever offers tools must close it."""

    @property
    def has_images(self) -> bool:
        in_results = (result.attachments for turn in self.turns for result in turn.results)
        return bool(self.attachments) or any(in_results)
