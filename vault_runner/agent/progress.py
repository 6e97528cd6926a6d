"""How code far below a run, such as the loading of a model, tells that run how far it is."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple


class Preparing(NamedTuple):
    doing: str
    """Such as "Downloading the model"."""
    done_bytes: int = 0
    total_bytes: int = 0


LISTENER = ContextVar[Callable[[Preparing | None], None] | None]("progress", default=None)


def report(preparing: Preparing | None) -> None:
    """None once that is over. Call it on the event loop. Outside a run it does nothing."""
    if listener := LISTENER.get():
        listener(preparing)
