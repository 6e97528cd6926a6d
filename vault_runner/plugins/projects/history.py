"""A project's commits and diffs, less its hidden files. Blocking.

No text from a model reaches git as it is: a revision becomes a commit's id, a time is written
afresh, and a path is literal and stands after `--`.
"""

import os
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import NamedTuple

from vault_runner.plugins import NotFound, Refused, Row
from vault_runner.plugins.projects.folder import Folder
from vault_runner.plugins.projects.git import MAX_OUTPUT_BYTES, TOO_MUCH

MAX_COMMITS = 500
MAX_DIFF_FILES = 20_000
_PATHS_A_CALL = 100
_REVISION = re.compile(r"\w[\w./~^@+-]{0,200}")
_COMPARING = (
    "--relative",
    "--no-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=all",
)
_LOG = ("log", "--no-show-signature", "--no-merges", "--root", "--encoding=UTF-8", "--raw", "-z")


class GitChange(NamedTuple):
    status: str
    path: str
    is_link: bool


class CommitTimes(NamedTuple):
    """Of commit times. Either end may be open."""

    since: datetime | None
    before: datetime | None


def log(folder: Folder, revision: str, span: CommitTimes, path: str) -> tuple[list[Row], bool]:
    """The latest commits, and whether there may be more."""
    if not (head := _head(folder, revision, span.before)):
        return [], False
    limits = [f"--max-count={MAX_COMMITS}"]
    limits += [f"--since={_time(span.since)}"] if span.since else []
    layout = "--format=%H %h %cI %an%n%B"
    command = (*_LOG, *_COMPARING, layout, *limits, head, "--", _literal(path))
    commits = _parsed(folder.git.fields("-c", "log.follow=false", *command))
    shown = _shown(folder, (change for _, changes in commits for change in changes))
    rows = [
        _commit_row(heading, files)
        for heading, changes in commits
        if (files := [change for change in changes if change in shown])
    ]
    return rows, len(commits) == MAX_COMMITS


def _commit_row(heading: str, changes: list[GitChange]) -> Row:
    facts, _, message = _readable(heading).partition("\n")
    commit, short, date, author = facts.split(" ", 3)
    return {
        "id": commit,
        "short_id": short,
        "date": datetime.fromisoformat(date),
        "author": author,
        "subject": message.strip().partition("\n")[0],
        "message": message.strip(),
        "files": [_readable(change.path) for change in changes],
        "changes": [f"{change.status} {_readable(change.path)}" for change in changes],
    }


def committed(folder: Folder, revision: str, base: str, span: CommitTimes, path: str) -> str:
    """The patch up to `revision`, or to where it stood at the span's end.

    It starts from `base`, or from where the branch stood at the span's start, or else from the
    commit's parent.
    """
    git = folder.git
    if not (head := _head(folder, revision, span.before)):
        return ""
    if base:
        start = _commit(folder, base)
    elif span.since:
        start = _head(folder, head, span.since)
    else:
        start = git.line("rev-list", "--first-parent", "--max-count=1", "--skip=1", head, "--")
    if not start and git.line("rev-parse", "--is-shallow-repository") == "true":
        raise Refused("This is a shallow clone, and its history does not reach back that far.")
    start = start or git.line("hash-object", "-t", "tree", "--stdin")  # the empty tree
    return _diff(folder, ("diff-tree", "-r", *_COMPARING, start, head), path)


def uncommitted(folder: Folder, path: str) -> tuple[str, list[str]]:
    """The patch, and the files that git does not track yet."""
    git, head = folder.git, _commit(folder, "HEAD")
    git.switch_off_filters()
    # Unlike `git diff`, this never writes the index.
    diff = _diff(folder, ("diff-index", *_COMPARING, head), path)
    others = git.fields("ls-files", "-z", "--others", "--exclude-standard", "--", _literal(path))
    new = sorted(each for each in folder.visible(others) if not os.path.islink(folder.root / each))
    return diff, list(map(_readable, new))


def _diff(folder: Folder, command: tuple[str, ...], path: str) -> str:
    fields = folder.git.fields(*command, "--raw", "-z", "--", _literal(path))
    changes = [change for _, found in _parsed(["", *fields]) for change in found]
    shown = {change.path for change in _shown(folder, changes)}
    if len(shown) > MAX_DIFF_FILES:
        raise Refused(
            f"{len(shown):,} files differ, and the limit is {MAX_DIFF_FILES:,}. Name a path, or a "
            "shorter span."
        )
    # Where a file has become a folder, its name would also bring in what is hidden there.
    unwanted = [
        f":(literal,exclude){change.path}"
        for change in changes
        if change.path not in shown
        and not shown.isdisjoint(map(str, PurePosixPath(change.path).parents))
    ]
    paths, diff = [_literal(each) for each in sorted(shown)], bytearray()
    for at in range(0, len(paths), _PATHS_A_CALL):
        some = paths[at : at + _PATHS_A_CALL]
        diff += folder.git.run(*command, "--patch", "--", *some, *unwanted)
        if len(diff) > MAX_OUTPUT_BYTES:
            raise Refused(TOO_MUCH)
    return diff.decode(errors="replace")


def _parsed(fields: list[str]) -> list[tuple[str, list[GitChange]]]:
    """Parse git's `--raw -z` output into commit headings, each with its changes.

    A heading is followed by pairs of fields: `:mode mode id id status`, and a path.
    """
    found: list[tuple[str, list[GitChange]]] = []
    rest = iter(fields)
    for field in rest:
        if field.lstrip().startswith(":"):
            before, after, *_, status = field.lstrip()[1:].split()
            found[-1][1].append(GitChange(status, next(rest), "120000" in (before, after)))
        else:
            found.append((field, []))
    return found


def _shown(folder: Folder, changes: Iterable[GitChange]) -> set[GitChange]:
    files = {change for change in changes if not change.is_link}
    visible = folder.visible({change.path for change in files})
    return {change for change in files if change.path in visible}


def _head(folder: Folder, revision: str, before: datetime | None) -> str:
    """Where `revision` stood just before that time. Empty if it had no commit yet."""
    head = _commit(folder, revision)
    if before is None:
        return head
    last = f"--before={_time(before - timedelta(seconds=1))}"
    return folder.git.line("rev-list", "--first-parent", "--max-count=1", last, head, "--")


def _readable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _commit(folder: Folder, revision: str) -> str:
    if not folder.git.has_history:
        raise Refused("The project is not in a git repository, so it has no history.")
    command = ("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    if found := _REVISION.fullmatch(revision) and folder.git.line(*command, fine=(0, 1)):
        return found
    raise NotFound(f'There is no commit "{revision}". Give one id, branch or tag, or HEAD~2.')


def _literal(path: str) -> str:
    return f":(literal){path}" if path else "."


def _time(instant: datetime) -> str:
    return instant.isoformat(timespec="seconds")
