"""The `quotes` label that a change must leave on its note, so that private text stays private."""

from typing import Any

from vault_runner.errors import Refused
from vault_runner.vault.changes.actions import Change
from vault_runner.vault.paths import is_note, note_title
from vault_runner.vault.privacy import QUOTES
from vault_runner.vault.privacy.rule import EXCLUDED, NONE, PRIVATE, Labels
from vault_runner.vault.privacy.visibility import Visibility
from vault_runner.vault.syntax import properties
from vault_runner.vault.syntax.lines import difference, plain, restyle


def labelling_for(change: Change, visibility: Visibility) -> tuple[dict[str, Any], Change] | None:
    """The arguments and the effect of the `add_to_property` that must follow `change`, if any."""
    if not (note := change.target) or not (missing := _missing(change, note, visibility)):
        return None
    if not is_note(note):
        raise Refused(f'"{change.source}" stays on this machine, and at "{note}" it would not.')
    arguments = {"name": QUOTES, "value": sorted(missing), "types": {}}
    try:
        text = properties.add_to_property(plain(change.after), QUOTES, sorted(missing), {})
    except properties.BrokenProperties as error:
        raise Refused(
            f'"{note}" would quote private or excluded notes, and cannot be labelled so. {error}'
        ) from error
    return arguments, Change(note, note, change.after, restyle(change.after, text))


def _missing(change: Change, note: str, visibility: Visibility) -> Labels:
    """No run makes a private note public, by a move or by taking a tag or a label away."""
    privacy, source = visibility.privacy, change.source
    had = privacy.labels(source, change.before) if source else NONE
    wanted = (had & {PRIVATE}) | privacy.quoted_in(plain(change.before))
    if source in (None, note):
        _, old, new = difference(change.before, change.after)
        adds_text = not set(new.splitlines()) <= set(old.splitlines())
    else:
        adds_text = is_note(note) and note_title(source or "") != note_title(note)
    if adds_text or source is None:
        wanted |= visibility.holds
    if not wanted:
        return NONE
    has = privacy.labels(note, change.after)
    # A note inside an excluded folder needs no label for that folder.
    covered = {EXCLUDED + each for each in privacy.excluded.covering(note)[:1]}
    return wanted - has - covered
