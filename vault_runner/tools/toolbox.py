"""The tools of one run. What it may not use is refused here, where calls are executed."""

import asyncio
import logging
from collections.abc import Awaitable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from vault_runner.errors import NotFound, StorageFault, VaultRunnerError
from vault_runner.rows.rows import Rows
from vault_runner.rows.text import MAX_RESULT_CHARS, for_model
from vault_runner.tools.base import (
    OfferedTool,
    Tool,
    ToolClass,
    ToolContext,
    as_rows,
    image_of,
    with_image,
)
from vault_runner.vault.privacy.rule import Labels
from vault_runner.vault.privacy.visibility import Visibility, Withheld

_log = logging.getLogger(__name__)


class Told(NamedTuple):
    """A call's end, as a model or the user is told of it."""

    text: str
    failed: bool = False


class SideEffectGuard(Protocol):
    """Stands between a run and whatever cannot be undone."""

    def intercept(self, tool: Tool, arguments: dict[str, Any]) -> str | None:
        """What to tell the model instead of making this call, or None to go ahead."""


class Toolbox:
    def __init__(
        self,
        tools: Iterable[Tool],
        classes: Collection[ToolClass],
        may_write: bool,
        context: ToolContext,
        outside: SideEffectGuard,
    ) -> None:
        self._context = context
        self._outside = outside
        self.has_edited = False
        self.edit_errors: list[str] = []
        self._tools: dict[str, Tool] = {}
        self._switched_off: dict[str, ToolClass] = {}
        for tool in tools:
            if tool.tool_class not in classes:
                self._switched_off[tool.name] = tool.tool_class
            elif may_write or tool.risk != "write":
                self._tools.setdefault(tool.name, tool)
        self.offered = [
            OfferedTool(tool.name, tool.description, tool.brief_parameters or tool.parameters)
            for tool in self._tools.values()
        ]

    async def leave_out_unneeded(self) -> None:
        """Offer no tool that the run has no use for, unless its job names it. It still works."""
        job = self._context.run.job
        named = (job and job.tools) or ()
        if doubtful := [t for t in self._tools.values() if t.needs and t.name not in named]:
            if not (endings := self._context.index.endings).are_known:
                await asyncio.to_thread(endings.look)
            unneeded = _unneeded(doubtful, self._context)
            self.offered = [tool for tool in self.offered if tool.name not in unneeded]

    def only_reads(self, name: str) -> bool:
        return name in self._tools and self._tools[name].risk == "read"

    async def call(self, name: str, arguments: dict[str, Any]) -> Told:
        """The result for a model, which is told of a failure so that it can try again."""
        return await _told(name, self.run(name, arguments))

    async def run(self, name: str, arguments: dict[str, Any]) -> Rows:
        """The tool's own result. A failure is raised."""
        tool = self._tools.get(name)
        if tool is None and self._context.is_step and name in self._switched_off:
            raise NotFound(f"the {self._switched_off[name]} tools are switched off for this job.")
        if tool is None:
            known = ", ".join(self._tools) or "none"
            raise NotFound(f'this run has no tool "{name}". Its tools: {known}.')
        visibility = self._context.staging.visibility
        if visibility.holds:
            await asyncio.to_thread(_check_arguments_may_leave, tool, arguments, self._context)
        if tool.risk in ("outside", "approval") and (
            instead := self._outside.intercept(tool, arguments)
        ):
            return Rows.of_text(instead, is_chatter=True)
        # With the vault gone every note looks missing, and the model would carry on regardless.
        self._context.vault.check_present()
        try:
            with visibility.listing() as listing:
                result = as_rows(await tool.call(arguments, self._context))
        except Exception as error:
            visibility.take(label for labels in listing.shown.values() for label in labels)
            if tool.risk == "write":
                self.edit_errors.append(str(error))
            raise
        finally:
            self._context.vault.check_present()
        if listing.shown:
            await asyncio.to_thread(_count_as_quoted, result, listing.shown, visibility)
        if listing.has_withheld and not result.is_text:
            result = result.keeping(result.rows, "Private and excluded notes are left out.")
        self.has_edited |= tool.risk == "write"
        if tool.risk == "write" or (tool.tool_class == "job" and tool.risk != "read"):
            return replace(result, is_chatter=True)
        return result


def _check_arguments_may_leave(tool: Tool, arguments: dict[str, Any], context: ToolContext) -> None:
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


def _count_as_quoted(result: Rows, listed: Mapping[str, Labels], visibility: Visibility) -> None:
    """Of the labelled notes that a call has looked through, record those that its result is from.

    The key of a row from a note holds the note's path. Without keys, it may be from any of them.
    """
    if result.key is None and result:
        visibility.take(label for labels in listed.values() for label in labels)
    else:
        keys = map(result.key, result) if result.key else ()
        visibility.take_mentioned("\n".join([*keys, *result.remarks]), listed)


def _unneeded(tools: Iterable[Tool], context: ToolContext) -> set[str]:
    names = set()
    for tool in tools:
        with suppress(VaultRunnerError):  # the tool reports it, if it is called
            if tool.needs and not tool.needs(context):
                names.add(tool.name)
    return names


async def call_tool(tool: Tool, arguments: dict[str, Any], context: ToolContext) -> Told:
    return await _told(tool.name, tool.call(arguments, context))


async def _told(name: str, call: Awaitable[Rows | str]) -> Told:
    """Only a StorageFault is raised."""
    try:
        return Told(bounded(model_text(as_rows(await call))))
    except StorageFault:
        raise  # no model can mend it, and one that carried on would land part of its chore
    except VaultRunnerError as error:
        return Told(bounded(str(error)), failed=True)
    except Exception as error:
        _log.exception("Tool %s failed", name)
        return Told(bounded(f"{name} failed: {type(error).__name__}: {error}"), failed=True)


def model_text(rows: Rows) -> str:
    """One page of a result, with its image."""
    return with_image(for_model(rows), rows.image)


def bounded(result: str) -> str:
    """`result`, cut to the size limit, and with no half of a surrogate pair."""
    jpeg = image_of(result)
    if len(result) > MAX_RESULT_CHARS:
        result = f"{result[:MAX_RESULT_CHARS]}\n[Cut off after {MAX_RESULT_CHARS:,} characters.]"
    return with_image(result.encode(errors="replace").decode(), jpeg)
