"""The tool that reads a daily note."""

from pydantic import Field

from vault_runner.rows.rows import Rows
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import Paged, day_of
from vault_runner.vault.periodic.notes import PeriodicNotes


class DailyNote(Paged):
    date: str = Field("today", description="YYYY-MM-DD, or -1d")


@tool(DailyNote, "vault", "read")
def daily_note(given: DailyNote, context: ToolContext) -> Rows:
    """Read a daily note."""
    day = day_of(given.date, context)
    notes = PeriodicNotes(context.vault, "day", context.staging.staged())
    path = context.staging.locate(notes.path(day))
    if not notes.exists(path):
        template = notes.settings.template
        hint = f' New ones start from the template "{template}".' if template else ""
        return Rows(
            [], empty=f'There is no daily note for {day} yet. Its path would be "{path}".{hint}'
        )
    heading = f'The daily note for {day} is "{path}":'
    return Rows.of_text(context.staging.read_text(path), heading=heading, offset=given.offset)
