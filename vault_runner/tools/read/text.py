"""Tools that read one note."""

from pydantic import Field

from vault_runner.tools.base import ToolContext, tool
from vault_runner.tools.read.shared import Paged, find_file, text_page


class ReadArguments(Paged):
    path: str
    line: int = Field(1, ge=1, description="Start at this line")


@tool(ReadArguments, "vault", "read")
def read_note(given: ReadArguments, context: ToolContext) -> str:
    """Read a note or other text file, by path or name."""
    text = context.staging.read_text(find_file(context, given.path))
    if not text:
        return "(The note is empty.)"
    above = text.split("\n")[: given.line - 1]
    return text_page(text, given.offset or sum(len(line) + 1 for line in above))
