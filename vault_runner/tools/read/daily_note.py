"""The tool that reads a daily note."""

from pydantic import Field

from vault_runner.tools.base import Nothing, ToolContext, tool
from vault_runner.tools.read.shared import Paged, day_of, text_page
from vault_runner.vault.periodic.notes import PeriodicNotes


class DailyNote(Paged):
    date: str = Field("today", description="YYYY-MM-DD, or -1d")


@tool(DailyNote, "vault", "read")
def daily_note(given: DailyNote, context: ToolContext) -> str:
    """Read a daily note."""
    day = day_of(given.date, context)
    notes = PeriodicNotes(context.vault, "day", context.staging.staged())
    path = context.staging.locate(notes.path(day))
    if not notes.exists(path):
        template = notes.settings.template
        hint = f' New ones start from the template "{template}".' if template else ""
        return Nothing(f'There is no daily note for {day} yet. Its path would be "{path}".{hint}')
    text = text_page(context.staging.read_text(path), given.offset)
    return f'The daily note for {day} is "{path}":\n\n{text}'
