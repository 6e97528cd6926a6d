"""The labels of a file: whether it is private or excluded, or quotes a note that is."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from vault_runner.errors import Invalid, StorageFault, VaultRunnerError
from vault_runner.vault.globs import matcher_for
from vault_runner.vault.paths import is_note, original_of, path_key
from vault_runner.vault.privacy import QUOTES
from vault_runner.vault.privacy.filters import ExcludedFiles
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.properties import (
    JOBS_MARKER,
    BrokenProperties,
    body_of,
    marker_of,
    read_properties,
)
from vault_runner.vault.vault import Vault

Labels = frozenset[str]
"""Each is PRIVATE, RESULTS, or EXCLUDED followed by the path of a file or folder."""
NONE: Labels = frozenset()
PRIVATE = "private"
EXCLUDED = "excluded "
RESULTS = "results"
"""The label of the jobs note, which no model is shown while any note is private or excluded."""

_WORD = re.compile(r"[\w/-]+")


class Privacy:
    """The rule, with Obsidian's settings as they are when it is first asked. Methods block."""

    def __init__(self, vault: Vault, private: Sequence[str] = ()) -> None:
        self.vault, self._private = vault, tuple(private)
        self._tags = tuple(f"{path_key(e[1:]).strip('/')}/" for e in private if e.startswith("#"))

    @cached_property
    def excluded(self) -> ExcludedFiles:
        """Raises StorageFault while it is not known which files are excluded."""
        found = ExcludedFiles(self.vault)
        if found.problem:
            raise StorageFault(
                f"No note is read while it is not known which are excluded. {found.problem}"
            )
        return found

    @property
    def is_in_use(self) -> bool:
        return bool(self.excluded.filters or self._private)

    @property
    def may_have_labelled(self) -> bool:
        """Whether any label can have come from it so far. It does not block."""
        return bool(self._private) or ("excluded" in vars(self) and self.is_in_use)

    @property
    def identity(self) -> str:
        """It changes whenever a file's labels may."""
        return json.dumps([self.excluded.filters, self._private])

    def labels(self, path: str, text: str | None = None) -> Labels:
        """`text` is the note's, if it is at hand."""
        if not self.is_in_use:
            return NONE
        if not is_note(path):
            return self.labels_from(path)
        if text is None:
            text = ""
            with suppress(VaultRunnerError):  # what cannot be read cannot be sent either
                text = self.vault.read_text(path)
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        found = self.labels_from(path, self._tags_in(text)) | self.quoted_in(text)
        return found | {RESULTS} if marker_of(text) == JOBS_MARKER else found

    def quoted_in(self, text: str) -> Labels:
        """Those that a run has given the note."""
        return self.in_force(_quoted_in(text))

    def labels_from(self, path: str, tags: Iterable[str] = ()) -> Labels:
        """Those that a file has by its place and its tags."""
        original, found = original_of(path), set[str]()
        if self.excluded.covers(path) or self.excluded.covers(original):
            found.add(EXCLUDED + (path if self.excluded.covers(path) else original))
        if self._is_in_private_place(original) or any(
            f"{path_key(tag)}/".startswith(self._tags) for tag in tags
        ):
            found.add(PRIVATE)
        return frozenset(found)

    def in_force(self, labels: Iterable[str]) -> Labels:
        """Labels that were given earlier, less those whose setting is gone."""
        return frozenset(
            label
            for label in labels
            if (label == PRIVATE and self._private)
            or (label == RESULTS and self.is_in_use)
            or (label.startswith(EXCLUDED) and self.excluded.covering(label[len(EXCLUDED) :]))
        )

    def _is_in_private_place(self, path: str) -> bool:
        return any(matches(path) for matches in self._places)

    @cached_property
    def _places(self) -> list[Callable[[str], bool]]:
        """A folder's subfolders are private too. A bare name is matched in every folder."""
        patterns = []
        for entry in (each for each in self._private if not each.startswith("#")):
            name = entry.removeprefix("[[").removesuffix("]]").partition("|")[0].replace("\\", "/")
            place = name.removeprefix("./").strip("/ ") or "**"
            patterns += [place if "/" in name else f"**/{place}", place]
            with suppress(Invalid):
                patterns.append(self.vault.locate(place) or place)  # it may be a symbolic link
        return [matcher_for(each, with_contents=True) for each in dict.fromkeys(patterns)]

    def _tags_in(self, text: str) -> list[str]:
        """Where the properties cannot be read, any word in them may be a tag."""
        folded = path_key(text) if self._tags else ""
        if not any(tag[:-1] in folded for tag in self._tags):
            return []
        try:
            listed = [v for k, v in read_properties(text).items() if k.lower() in ("tags", "tag")]
            words = json.dumps(listed, ensure_ascii=False, default=str)
        except BrokenProperties:
            words = text.removesuffix(body_of(text))
        return [*_WORD.findall(words), *re.findall(r'[^\s,#"\[\]]+', words), *Reading(text).tags]


def _quoted_in(text: str) -> list[str]:
    if QUOTES not in text:
        return []
    try:
        value = read_properties(text).get(QUOTES, [])
    except BrokenProperties:
        head = text.removesuffix(body_of(text)).partition(QUOTES)[2]
        return re.findall(rf"{PRIVATE}|{RESULTS}|{EXCLUDED}[^\n,\]\"']+", head)
    return [str(each) for each in (value if isinstance(value, list) else [value])]
