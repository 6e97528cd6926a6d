"""The privacy rule at a tool call: what may go out with it, and what its result quotes."""

from collections.abc import Mapping
from typing import Any

from vault_runner.rows.rows import Rows
from vault_runner.tools.base import Tool, ToolContext
from vault_runner.vault.privacy.rule import Labels
from vault_runner.vault.privacy.visibility import Visibility, Withheld


def check_arguments_may_leave(tool: Tool, arguments: dict[str, Any], context: ToolContext) -> None:
    """Raise Withheld if the call could carry off the machine what has to stay on it. Blocks."""
    visibility, job = context.staging.visibility, context.run.job
    if tool.tool_class in ("vault", "job") and tool.risk in ("read", "write", "message"):
        return
    is_as_saved = job and any(s.tool == tool.name and s.arguments == arguments for s in job.steps)
    if not (is_as_saved or visibility.may_send(visibility.holds)):
        raise Withheld(
            f"{tool.name} was not called: this run has read private or excluded notes, and its "
            "arguments could carry them off this machine. Make such calls before reading them."
        )


def count_as_quoted(result: Rows, listed: Mapping[str, Labels], visibility: Visibility) -> None:
    """Of the labelled notes that a call has looked through, record those that its result is from.

    The key of a row from a note holds the note's path. Without keys, it may be from any of them.
    """
    if result.key is None and result:
        visibility.take(label for labels in listed.values() for label in labels)
    else:
        keys = map(result.key, result) if result.key else ()
        visibility.take_mentioned("\n".join([*keys, *result.remarks]), listed)
