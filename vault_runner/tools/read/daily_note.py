"""The tool that reads a daily note."""

from pydantic import Field

from vault_runner.errors import NotFound
from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import Paged, day_of, text_page
from vault_runner.vault.daily_notes import daily_note_path, daily_note_template


class DailyNote(Paged):
    date: str = Field("today", description="YYYY-MM-DD, or days from today like -1d")


@tool(DailyNote, "vault", "read")
def daily_note(given: DailyNote, context: ToolContext) -> str:
    """Get the path and text of the daily note for a date."""
    day = day_of(given.date, context)
    path = context.staging.locate(daily_note_path(context.vault, day))
    try:
        text = context.staging.read_text(path)
    except NotFound:
        template = daily_note_template(context.vault)
        hint = f' New ones start from the template "{template}".' if template else ""
        return f'There is no daily note for {day} yet. Its path would be "{path}".{hint}'
    return f'The daily note for {day} is "{path}":\n\n{text_page(text, given.offset)}'
