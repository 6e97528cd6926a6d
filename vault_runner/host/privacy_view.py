"""What stays on this machine, for the page, the command line and `doctor`."""

from collections.abc import Iterator

from typing_extensions import TypedDict

from vault_runner.agent.models.providers import EMBEDDED, PRESETS
from vault_runner.errors import StorageFault
from vault_runner.runs.services import Services
from vault_runner.runs.visibility import privacy_of
from vault_runner.vault.privacy.rule import PRIVATE, Privacy
from vault_runner.vault.privacy.visibility import Visibility

_LISTED = 200


class PrivateEntry(TypedDict):
    entry: str
    files: int


class PrivacyView(TypedDict):
    entries: list[PrivateEntry]
    """Those of the setting `private`, each with the number of files that it matches."""
    private: list[str]
    """The first 200 private files, run notes aside."""
    private_count: int
    quoting: list[str]
    """The first 200 notes that are kept from models because a run put such text in them."""
    excluded: list[str]
    """Obsidian's filters."""
    local_providers: list[str]
    problems: list[str]


def privacy_view(services: Services) -> PrivacyView:
    """Blocks."""
    options, privacy = services.settings.options, privacy_of(services)
    marked = filter(options.is_marked_local, dict.fromkeys([*options.providers, *PRESETS]))
    view = PrivacyView(
        entries=[],
        private=[],
        private_count=0,
        quoting=[],
        excluded=[],
        local_providers=[EMBEDDED, *marked],
        problems=[],
    )
    try:
        view["excluded"] = privacy.excluded.filters
    except StorageFault as fault:
        view["problems"] = [str(fault)]
        return view
    if privacy.is_in_use:
        from vault_runner.vault.index import View  # a command that only lists jobs does without it

        visibility = Visibility(privacy, has_model=False)
        files = services.index.files(View(excluded=True, visibility=visibility))
        labelled = [file for file in files if file.path in visibility.listed]
        own = {file.path: privacy.labels_from(file.path, file.tags()) for file in labelled}
        private = [file for file in labelled if PRIVATE in visibility.listed[file.path]]
        view["private"] = [file.path for file in private[:_LISTED]]
        view["private_count"] = len(private)
        quoting = (
            f.path for f in labelled if not f.broken and visibility.listed[f.path] - own[f.path]
        )
        view["quoting"] = list(quoting)[:_LISTED]
        for entry in options.private:
            alone = Privacy(services.vault, [entry])
            count = sum(PRIVATE in alone.labels_from(file.path, file.tags()) for file in private)
            view["entries"].append(PrivateEntry(entry=entry, files=count))
    view["problems"] = list(_unmatched(view["entries"]))
    return view


def _unmatched(entries: list[PrivateEntry]) -> Iterator[str]:
    for each in entries:
        if not each["files"]:
            yield (
                f'"{each["entry"]}" in `private` matches no file. Check its spelling: a tag starts '
                "with #."
            )
