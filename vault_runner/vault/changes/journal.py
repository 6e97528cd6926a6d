"""Writing a change set to disk, so that any process can finish the work after a crash.

Each change has a draft in a hidden folder of the vault before the plan is recorded. The rename
that puts a draft in place also removes it, so a change is done exactly when its draft is gone.
A note's text could not tell that, since the user may have edited it after a crash.

An edited note then gets its own file back, so its creation time, owner and attributes stay.
"""

import hashlib
import json
import os
import posixpath
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from vault_runner.files import flush_files, move_file, replace_file
from vault_runner.vault.changes.actions import Change
from vault_runner.vault.changes.change_set import ChangeSet
from vault_runner.vault.changes.merge import merge
from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.file_links import holds_links
from vault_runner.vault.vault import Unreadable, Vault

TRASH = ".trash"
_MAX_STEM_BYTES = 200


class Journal:
    def __init__(self, vault: Vault, plan: str) -> None:
        data = json.loads(plan)
        self.plan = plan
        self._vault = vault
        self.changes = ChangeSet.loads(data["changes"])
        self._drafts: Path = vault.root / data["drafts"]
        self._mark: str = data["mark"]
        self._with_drafts = [(self._drafts / str(n), each) for n, each in enumerate(self.changes)]

    @classmethod
    def begin(cls, vault: Vault, changes: ChangeSet, name: str) -> "Journal":
        """Write the drafts. Beginning again under one `name` clears away an earlier attempt."""
        drafts = ".vault-runner-" + hashlib.sha256(name.encode()).hexdigest()[:16]
        plan = {"drafts": drafts, "mark": secrets.token_hex(3), "changes": changes.dumps()}
        journal = cls(vault, json.dumps(plan))
        journal.clear()
        try:
            # On Windows, that mode is an owner-only ACL, which new notes would inherit.
            journal._drafts.mkdir(mode=0o777 if os.name == "nt" else 0o700)
            for draft, change in journal._with_drafts:
                draft.write_bytes(change.after.encode())
            flush_files(draft for draft, _ in journal._with_drafts)
            _sync([journal._drafts, vault.root])
        except OSError:
            journal.clear()
            raise
        return journal

    def finish(self) -> ChangeSet:
        """Apply each change that is not done yet, and return what was really changed."""
        for draft, change in self._with_drafts:
            if not _exists(draft):
                continue
            if change.target:
                self._write(draft, change, change.target)
            else:
                self._discard(change)
                draft.unlink()
        self._sync_folders_of(self.changes.paths)
        for draft, change in self._with_drafts:
            self._recover_late_saves(str(draft), change.path, change.before, keep_as=_own(draft))
        self._put_own_files_back()
        self.clear()
        outcomes = tuple(filter(None, map(self._outcome, self.changes)))
        if outcomes == self.changes.changes:
            return self.changes
        item = self.changes.items[0]  # the actions no longer say what happened, so it is one item
        return ChangeSet.of(replace(action, item=item) for action in ChangeSet(outcomes).actions)

    def done_so_far(self) -> ChangeSet:
        """What a landing that cannot be finished has changed."""
        root, done = self._vault.root, []
        for draft, change in self._with_drafts:
            if not _exists(draft):
                done.append(self._outcome(change))
            elif change.verb == "moved" and not os.path.lexists(root / change.paths[0]):
                done.append(replace(change, after=change.before))
        return ChangeSet(tuple(filter(None, done)))

    def clear(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)

    def _sync_folders_of(self, paths: Iterable[str]) -> None:
        _sync([self._vault.root / folder for folder in set(map(posixpath.dirname, paths))])

    def _write(self, draft: Path, change: Change, target: str) -> None:
        root = self._vault.root
        if change.source and not holds_links(target):
            self._ensure_moved(change, change.source, target)
            draft.unlink()
            return
        if change.source is None:
            if change.trash and current_text(self._vault, change.trash) == change.after:
                move_file(root / change.trash, draft, replaces=True)
            if not self._is_taken(target):
                move_file(draft, self._vault.make_folder_for(target))
                return
        elif self._ensure_moved(change, change.source, target) and self._merge_in(
            draft, target, change.before, change.after, planned=change.before
        ):
            return
        replace_file(draft, change.after.encode())
        move_file(draft, self._vault.make_folder_for(self._copy_of(target)))

    def _merge_in(
        self, draft: Path, target: str, before: str, after: str, planned: str | None = None
    ) -> bool:
        """Merge an edit into the note at `target`. Returns False on a clash.

        The file that is replaced stays hard-linked beside the draft, as `.old`. What it held is
        noted as `.read`, unless it is `planned`: the text that the plan has for it.
        """
        file, kept = self._vault.root / target, f"{draft}.old"
        while True:
            _remove(kept)
            current = current_text(self._vault, target)
            merged = None if current is None else merge(before, after, current)
            if current is None or merged is None:
                return False
            if merged == current:
                draft.unlink()
                return True
            if merged.encode() != draft.read_bytes():
                replace_file(draft, merged.encode())
            shutil.copymode(file, draft)
            _note_as_read(draft, current, planned)
            with suppress(OSError):  # some file systems have no hard links
                os.link(file, kept)
            if current_text(self._vault, target) == current:
                move_file(draft, file, replaces=True)
                return True

    def _put_own_files_back(self) -> None:
        """Write each note's text into the file that held it before, and put that in place."""
        written: list[tuple[str, Change, str]] = []
        for draft, change in self._with_drafts:
            with suppress(OSError):  # the note is whole either way
                # With a second link, writing would change a file elsewhere too.
                if os.stat(own := _own(draft)).st_nlink > 1:
                    continue
                if (text := current_text(self._vault, change.path)) is not None:
                    with open(own, "r+b") as opened:
                        opened.write(text.encode())
                        opened.truncate()
                    written.append((own, change, text))
        try:
            flush_files(own for own, _, _ in written)
        except OSError:
            written = []
        for own, change, text in written:
            with suppress(OSError):
                file = f"{self._vault.root}/{change.path}"
                _remove(f"{own}.old")
                _note_as_read(own, text, change.after)
                os.link(file, f"{own}.old")
                if current_text(self._vault, change.path) == text:
                    move_file(own, file, replaces=True)
        self._sync_folders_of(change.path for _, change, _ in written)
        for draft, change in self._with_drafts:
            if not _exists(_own(draft)):
                self._recover_late_saves(_own(draft), change.path, change.after)

    def _recover_late_saves(
        self, name: str, target: str, planned: str, keep_as: str | None = None
    ) -> None:
        """Merge in what an editor saved to the old file while the note was being replaced.

        If that clashes, it is kept as a conflict copy. The old file then goes to `keep_as`.
        """
        while (is_kept := _exists(kept := f"{name}.old")) or _exists(f"{name}.read"):
            read, name = f"{name}.read", f"{name}+"
            base = _bytes_of(read) if _exists(read) else planned.encode()
            if is_kept and (typed := _bytes_of(kept)) != base:
                draft = Path(name)
                replace_file(Path(read), base)  # it leads a resumed landing on to the next draft
                replace_file(draft, typed)
                if not self._merge_in(draft, target, base.decode(), typed.decode(errors="replace")):
                    replace_file(draft, typed)
                    move_file(draft, self._vault.make_folder_for(self._copy_of(target, "yours")))
            if keep_as and is_kept:
                move_file(kept, keep_as, replaces=True)
            _remove(kept)
            keep_as = None

    def _ensure_moved(self, change: Change, source: str, target: str) -> bool:
        """Move the note unless that is done. Returns False if another note is at `target`."""
        if source == target or not _exists(self._vault.root / source):
            return True
        if self._is_taken(target):
            return current_text(self._vault, target) == change.before
        move_file(self._vault.root / source, self._vault.make_folder_for(target))
        return True

    def _discard(self, change: Change) -> None:
        if current_text(self._vault, change.path) == change.before:
            trash = change.trash
            if not trash or _exists(self._vault.root / trash):
                trash = free_trash_paths(self._vault, (c.trash for c in self.changes))(change.path)
            move_file(self._vault.root / change.path, self._vault.make_folder_for(trash))

    def _outcome(self, change: Change) -> Change | None:
        """What became of a change, read from the disk so that every resume gives one answer."""
        root = self._vault.root
        if change.target and not holds_links(change.target):
            return change if _exists(root / change.target) else None
        if change.target:
            copy = self._copy_of(change.target)
            return Change(None, copy, after=change.after) if _exists(f"{root}/{copy}") else change
        spared = _exists(root / change.path) and not _exists(root / str(change.trash))
        return None if spared else change

    def _is_taken(self, path: str) -> bool:
        return _exists(self._vault.root / path) or _exists(
            self._vault.root / self._vault.locate(path)
        )

    def _copy_of(self, path: str, whose: str = "Vault Runner") -> str:
        name = f"{_stem(path)} (Conflicted copy {whose} {self._mark}){posixpath.splitext(path)[1]}"
        return posixpath.join(posixpath.dirname(path), name)


def current_text(vault: Vault, path: str) -> str | None:
    """The file with its BOM and line ends. None if it is not there, or not readable as text."""
    try:
        data = vault.read_bytes(path)
        return None if data is None else data.decode()
    except (Unreadable, UnicodeDecodeError):
        return None


def free_trash_paths(vault: Vault, reserved: Iterable[str | None] = ()) -> Callable[[str], str]:
    """Gives unused paths in the trash. As in Obsidian, it is flat, and a taken name is numbered."""
    taken = {path_key(other) for other in reserved if other}

    def free(path: str) -> str:
        names = (f"{TRASH}/{_stem(path)}{f' {n}' if n > 1 else ''}.md" for n in count(1))
        unused = (name for name in names if path_key(name) not in taken)
        name = next(name for name in unused if not os.path.lexists(vault.root / name))
        taken.add(path_key(name))
        return name

    return free


# A landing handles a dozen names for each note, and building a Path costs more than the call.


def _own(draft: Path) -> str:
    return f"{draft}own"


def _note_as_read(draft: Path | str, text: str, planned: str | None) -> None:
    if text == planned:
        _remove(f"{draft}.read")
    else:
        replace_file(Path(f"{draft}.read"), text.encode())


def _remove(file: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(file)


def _bytes_of(file: str) -> bytes:
    with open(file, "rb", buffering=0) as opened:
        return opened.readall()


def _stem(path: str) -> str:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return os.fsencode(stem)[:_MAX_STEM_BYTES].decode(errors="ignore")


def _exists(path: Path | str) -> bool:
    # os.path.lexists takes a failing disk for a missing file, and so a draft for done.
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def _sync(folders: Collection[Path]) -> None:
    """Make the folders' entries outlast a power cut. Windows and some mounts cannot."""
    for folder in folders:
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
