"""The tools that read a job's outside folders."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from operator import itemgetter
from pathlib import Path

from pydantic import Field

from vault_runner.plugins import Invalid, Refused, Row, Rows, Tool, ToolContext, tool
from vault_runner.plugins.json_rows import NESTED, json_in
from vault_runner.plugins.kit import Paged, day_of
from vault_runner.plugins.markup import without_markup
from vault_runner.plugins.projects import history
from vault_runner.plugins.projects.diff_rows import diff_rows
from vault_runner.plugins.projects.folder import Folder, NotText
from vault_runner.plugins.projects.git import git_in

MAX_MATCHES = 1000
_EXCERPT_CHARACTERS = 240
_NAMED_FILES = 30
_JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
_COMMIT_FIELDS = ("id", "short_id", "date", "author", "subject", "message", "files", "changes")


class InProject(Paged):
    project: str = Field("", description="Needed when there are several")
    path: str = Field("", description="A file or folder in it")


class ReadFile(InProject):
    path: str
    line: int = Field(1, ge=1, description="Start at this line")
    rows: str = NESTED


class Search(InProject):
    query: str = Field(min_length=1, description="Plain text, in any case")


class Log(InProject):
    commit: str = Field("", description="An id, branch or tag")
    since: str = Field("", description="An ISO date or time, or days from today like -1d")
    before: str = Field("", description="Likewise")


class Diff(Log):
    base: str = Field("", description="An earlier commit to compare with")


class ProjectTools:
    def __init__(self, roots: Mapping[str, Path]) -> None:
        self._roots = roots

    def all(self) -> list[Tool]:
        tools = (
            tool(InProject, "job", "read")(self.list_project_files),
            tool(ReadFile, "job", "read")(self.read_project_file),
            tool(Search, "job", "read")(self.search_project),
            tool(Log, "job", "read")(self.git_log),
            tool(Diff, "job", "read")(self.git_diff),
        )
        names = f" Projects: {', '.join(self._roots)}."
        return [replace(each, description=each.description + names) for each in tools]

    def list_project_files(self, given: InProject, context: ToolContext) -> Rows:
        """List the files of a project, which is a read-only folder outside the vault."""
        with self._open(given) as folder:
            rows = [{"path": path} for path in folder.files(folder.locate(given.path))]
        path, line = itemgetter("path"), partial(_listed, "{path}")
        return Rows(rows, "files", path, path, line, fields=["path"], offset=given.offset)

    def read_project_file(self, given: ReadFile, context: ToolContext) -> Rows:
        """Read a project's text file, with line numbers."""
        with self._open(given) as folder:
            text = folder.text(path := folder.locate(given.path))
        if given.rows or (context.is_step and path.lower().endswith(_JSON_ENDINGS)):
            data = json_in(text, f'"{path}"', is_needed=True) if text.strip() else []
            return Rows.of_json(data, given.rows, offset=given.offset)
        if not text:
            return Rows([], empty="(The file is empty.)")
        lines = [f"{number}\t{line}\n" for number, line in _numbered(text)]
        if context.is_step:
            return Rows.of_text("".join(lines[given.line - 1 :]))
        start = given.offset or sum(map(len, lines[: given.line - 1]))
        return Rows.of_text("".join(lines), offset=start)

    def search_project(self, given: Search, context: ToolContext) -> Rows:
        """Find the lines of a project's files that hold some text."""
        query, found, notes = given.query.lower(), list[Row](), []
        with self._open(given) as folder:
            for path in folder.files(folder.locate(given.path)):
                try:
                    found += _matches(path, folder.text(path), query)
                except NotText:
                    continue
                except Refused as error:
                    notes.append(f"Not searched: {error}")
                if len(found) > MAX_MATCHES:
                    notes.insert(0, f"The search stopped at {MAX_MATCHES} matches. Narrow it.")
                    break
        return Rows(
            found[:MAX_MATCHES],
            "matches",
            key="{path} {text}".format_map,
            line=partial(_listed, "{path}:{line}: {text}"),
            fields=("path", "line", "text"),
            remarks=notes[:5],
            offset=given.offset,
        )

    def git_log(self, given: Log, context: ToolContext) -> Rows:
        """List a project's commits and their files, newest first, without merges."""
        with self._open(given) as folder:
            path, span = folder.locate(given.path, must_exist=False), _span(given, context)
            commits, has_more = history.log(folder, given.commit or "HEAD", span, path)
        return Rows(
            [{**each, "date": each["date"].astimezone(context.now.tzinfo)} for each in commits],
            "commits",
            key=itemgetter("id"),
            label="{short_id} {subject:.80}".format_map,
            line=_commit_line,
            fields=_COMMIT_FIELDS,
            remarks=[f"Only the latest {history.MAX_COMMITS} commits were read."] * has_more,
            offset=given.offset,
        )

    def git_diff(self, given: Diff, context: ToolContext) -> Rows:
        """Show what one commit changed, or all that was committed after `base` or `since`. With
        none of the three, show the changes that are not committed yet."""
        with self._open(given) as folder:
            path, span = folder.locate(given.path, must_exist=False), _span(given, context)
            if given.commit or given.base or any(span):
                patch = history.committed(folder, given.commit or "HEAD", given.base, span, path)
                return diff_rows(patch, empty="No changes.", offset=given.offset)
            patch, new = history.uncommitted(folder, path)
        remarks = [f"Not yet tracked: {_some_of(new)}"] if new else []
        empty = "No uncommitted changes" + " to tracked files" * bool(new)
        return diff_rows(patch, empty=f"{empty}.", remarks=remarks, offset=given.offset)

    @contextmanager
    def _open(self, given: InProject) -> Iterator[Folder]:
        only = next(iter(self._roots)) if len(self._roots) == 1 else ""
        if (root := self._roots.get(given.project.strip() or only)) is None:
            raise Invalid(f"`project` should be one of: {', '.join(self._roots)}.")
        with git_in(root) as git:
            yield Folder(root, git)


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(text.removesuffix("\n").split("\n"), 1)


def _matches(path: str, text: str, query: str) -> Iterator[Row]:
    if query in text.lower():
        for number, line in _numbered(text):
            if (at := line.lower().find(query)) >= 0:
                start = max(0, at - _EXCERPT_CHARACTERS // 2)
                excerpt = line[start : start + _EXCERPT_CHARACTERS].strip()
                yield {"path": path, "line": number, "text": excerpt}


def _listed(layout: str, row: Row, for_people: bool) -> str:
    text = layout.format_map(row)
    return f"- {without_markup(' '.join(text.split()))}" if for_people else text


def _commit_line(commit: Row, for_people: bool) -> str:
    if for_people:
        return _listed("{short_id} {subject} ({author}, {date:%Y-%m-%d %H:%M})", commit, True)
    heading = f"{commit['short_id']} {commit['date'].isoformat()} {commit['author']}"
    message = filter(None, commit["message"][:2000].splitlines())
    return "\n  ".join([heading, *message, f"Files: {_some_of(commit['changes'])}"])


def _some_of(files: list[str]) -> str:
    more = f", and {len(files) - _NAMED_FILES} more" * (len(files) > _NAMED_FILES)
    return ", ".join(files[:_NAMED_FILES]) + more


def _span(given: Log, context: ToolContext) -> history.CommitTimes:
    return history.CommitTimes(_instant(given.since, context), _instant(given.before, context))


def _instant(words: str, context: ToolContext) -> datetime | None:
    if not (words := words.strip()):
        return None
    try:
        instant = datetime.fromisoformat(words)
    except ValueError:
        span = context.dates.span(words)  # `day_of` says why there is none
        instant = datetime.fromisoformat(span.first if span else str(day_of(words, context)))
    if not 1971 <= instant.year < 2100:  # git misreads other years without a word
        raise Invalid(f"The year {instant.year} is out of range. Leave it out for all commits.")
    return instant if instant.tzinfo else instant.replace(tzinfo=context.now.tzinfo)
