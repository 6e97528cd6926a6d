"""What is worked out from a tool's definition is worked out once, and not at every turn."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from vault_runner.tools.base import OfferedTool

T = TypeVar("T")


class ToolDefinitions(Generic[T]):
    """What `build` gives for each tool, kept while the tool stays the same."""

    def __init__(self, build: Callable[[OfferedTool], T]) -> None:
        self._build = build
        self._built: dict[str, tuple[OfferedTool, T]] = {}

    def of(self, tools: Sequence[OfferedTool]) -> list[T]:
        for tool in tools:
            if tool.name not in self._built or self._built[tool.name][0] != tool:
                self._built[tool.name] = (tool, self._build(tool))
        return [self._built[tool.name][1] for tool in tools]
