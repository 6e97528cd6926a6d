"""Making notes from the user's templates, and the tool that makes a periodic note."""

import posixpath
from dataclasses import replace

from vault_runner.errors import Invalid, NotFound
from vault_runner.tools.base import Arguments, Nothing, ToolContext, tool
from vault_runner.tools.read.shared import day_of, find_file
from vault_runner.vault.paths import path_key
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.periodic.periods import Period
from vault_runner.vault.periodic.settings import ADJECTIVES
from vault_runner.vault.plugin_settings import read_settings
from vault_runner.vault.privacy.rule import PRIVATE
from vault_runner.vault.syntax.links import LinkResolver
from vault_runner.vault.templates.filling import fill_template, with_content, without_the_name
from vault_runner.vault.templates.locations import templater_default, templates_in
from vault_runner.vault.templates.variables import NewNote

_NAMES_SHOWN = 30


class _Periodic(Arguments):
    period: Period = "day"
    date: str = "today"


@tool(_Periodic, "vault", "write")
def create_periodic_note(given: _Periodic, context: ToolContext) -> str:
    """Create the daily, weekly... note from its template."""
    notes = PeriodicNotes(context.vault, given.period, context.staging.staged())
    path, reply = _periodic_note(notes, given.date, context)
    return reply or Nothing(f'The {ADJECTIVES[given.period]} note "{path}" exists already.')


def todays_note(context: ToolContext, period: Period = "day") -> str:
    """The path of the period's note for today. If it is missing, it is staged from its template."""
    notes = PeriodicNotes(context.vault, period, context.staging.staged())
    return _periodic_note(notes, "today", context)[0]


def create_from_template(path: str, name: str, content: str, context: ToolContext) -> str:
    """Stage a note that starts from the template `name`. Returns the tool's reply."""
    note = _new_note(context.staging.locate_note(path), context)
    note = replace(note, locale=PeriodicNotes(context.vault, "day").locale)
    template, is_the_users = _read_template(name, context)
    text = fill_template(template, note)
    trusted = without_the_name(template, note) if is_the_users else ""
    created = context.staging.create(path, with_content(text, content), trusted)
    return _created(created, text, context)


def _periodic_note(notes: PeriodicNotes, when: str, context: ToolContext) -> tuple[str, str]:
    """Its path, and a reply if it had to be made."""
    day = day_of(when, context)
    try:
        path = context.staging.locate(notes.path(day))
    except (OverflowError, ValueError) as error:
        raise Invalid(f"{day} is too near the end of the calendar.") from error
    if notes.exists(path):
        return path, ""
    settings = notes.settings
    note = replace(_new_note(path, context), day=notes.start(day), locale=notes.locale)
    note = replace(note, name_format=settings.format)
    if not settings.core:
        note = replace(note, date_format=settings.format)
    name = settings.template or templater_default(context.vault, path)
    template, is_the_users = _read_template(name, context) if name else ("", False)
    text = fill_template(template, note)
    # A model chooses only the date, so all of the text is the template's.
    context.staging.apply("ensure_note", path, {}, text, text if is_the_users else "")
    return path, _created(path, text, context)


def _new_note(path: str, context: ToolContext) -> NewNote:
    saved = read_settings(context.vault, "templates.json")
    return NewNote(
        path,
        context.now,
        context.now.date(),
        date_format=saved.text("dateFormat") or NewNote.date_format,
        time_format=saved.text("timeFormat") or NewNote.time_format,
    )


def _read_template(name: str, context: ToolContext) -> tuple[str, bool]:
    """Its text, and whether it is a template that no run can have changed without approval."""
    name = name.strip().removeprefix("[[").removesuffix("]]")
    templates = templates_in(context.vault)
    resolver = LinkResolver(templates)
    if path := resolver.resolve(name, "") or resolver.resolve(f"{name} Template", ""):
        # Many exclude their templates to keep them out of searches, and still mean to use them.
        text, visibility = context.vault.read_text(path), context.staging.visibility
        if PRIVATE in visibility.privacy.labels_from(path):
            visibility.read(path, text)
        return text, True
    try:
        return context.staging.read_text(find_file(context, name)), False
    except NotFound as error:
        names = sorted({posixpath.basename(path)[:-3] for path in templates}, key=path_key)
        known = f" The templates are: {', '.join(names[:_NAMES_SHOWN])}." if names else ""
        raise NotFound(f'There is no template "{name}".{known}') from error


def _created(path: str, text: str, context: ToolContext) -> str:
    reply = context.staging.reply(f'create "{path}"', f'Created "{path}".')
    if tags := text.count("<%"):
        reply += f" Templater tags that were not run, and stay as they are: {tags}."
    return reply
