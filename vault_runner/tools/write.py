"""Tools that change notes. Each call is staged, and lands only if the run succeeds."""

from pydantic import Field

from vault_runner.errors import Invalid, NotFound
from vault_runner.tools.base import Arguments, Nothing, Tool, ToolContext, tool
from vault_runner.tools.bulk import Scalar, set_property_on_all
from vault_runner.tools.new_notes import create_from_template, create_periodic_note
from vault_runner.tools.roll_over import roll_over_tasks
from vault_runner.tools.task_updates import update_task

_NAMES_SHOWN = 10


class _Note(Arguments):
    path: str


class _Content(_Note):
    content: str


class _Create(Arguments):
    path: str = Field(description="Such as Projects/Plan.md")
    content: str | None = None
    template: str | None = None


class _Append(_Content):
    heading: str | None = None


class _Edit(_Note):
    old: str = Field(description="Exact text, found once")
    new: str


class _Section(_Content):
    heading: str


class _Property(_Note):
    name: str
    value: Scalar | list[Scalar] | None
    remove: bool = False


class _Move(_Note):
    to: str = Field(description="New path, or folder/")


@tool(_Create, "vault", "write")
def create_note(given: _Create, context: ToolContext) -> str:
    """Create a new note."""
    if context.is_step and _is_made_already(given, context):  # a step runs again and again
        return Nothing(f'"{given.path}" exists already.')
    if given.template:
        return create_from_template(given.path, given.template, given.content or "", context)
    if given.content is None:
        raise Invalid("Wrong arguments. content: Field required, unless a template is named")
    note = context.staging.create(given.path, given.content)
    return context.staging.reply(f'create "{note}"', done=f'Created "{note}".')


def _is_made_already(given: _Create, context: ToolContext) -> bool:
    try:
        text = context.staging.read_text(context.staging.locate_note(given.path))
    except NotFound:
        return False
    return (given.content or "").strip() in text


@tool(_Append, "vault", "write")
def append_note(given: _Append, context: ToolContext) -> str:
    """Add lines at the end of a note or section."""
    note = context.staging.append(given.path, given.content, given.heading, context.is_step)
    return context.staging.reply(f'add to "{note}"', done=f'Added to "{note}".')


@tool(_Edit, "vault", "write")
def edit_note(given: _Edit, context: ToolContext) -> str:
    """Replace one passage of a note."""
    note = context.staging.edit(given.path, given.old, given.new)
    return context.staging.reply(f'edit "{note}"', done=f'Edited "{note}".')


@tool(_Section, "vault", "write")
def replace_section(given: _Section, context: ToolContext) -> str:
    """Replace all that is under a heading, subsections too."""
    note = context.staging.replace_section(given.path, given.heading, given.content)
    what = f'the section in "{note}"'
    return context.staging.reply(f"replace {what}", done=f"Replaced {what}.")


@tool(_Property, "vault", "write")
def set_property(given: _Property, context: ToolContext) -> str:
    """Set a frontmatter property. A list is replaced whole."""
    if given.remove:
        note = context.staging.remove_property(given.path, given.name)
        what = f'{given.name} from "{note}"'
        return context.staging.reply(f"remove {what}", done=f"Removed {what}.")
    note = context.staging.set_property(given.path, given.name, given.value)
    what = f'{given.name} in "{note}"'
    return context.staging.reply(f"set {what}", done=f"Set {what}.")


@tool(_Move, "vault", "write")
def move_note(given: _Move, context: ToolContext) -> str:
    """Move or rename a file, and repair links."""
    target, repaired, left = context.staging.move(given.path, given.to)
    words, done = f'move to "{target}"', f'Moved to "{target}".'
    if repaired:
        words += f", and repair links in: {_some(repaired)}"
        done += f" Links repaired in: {_some(repaired)}."
    reply = context.staging.reply(words, done)
    if left:
        reply += f" Links not repaired, in run notes or unreadable notes: {_some(left)}."
    return reply


@tool(_Note, "vault", "write")
def delete_note(given: _Note, context: ToolContext) -> str:
    """Trash a note, if the user approves."""
    return f'"{context.staging.delete(given.path)}" goes to the trash if the user approves.'


def _some(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMES_SHOWN} more" if len(paths) > _NAMES_SHOWN else ""
    return ", ".join(paths[:_NAMES_SHOWN]) + more


WRITE_TOOLS: tuple[Tool, ...] = (
    create_note,
    append_note,
    edit_note,
    replace_section,
    set_property,
    set_property_on_all,
    move_note,
    delete_note,
    update_task,
    roll_over_tasks,
    create_periodic_note,
)
