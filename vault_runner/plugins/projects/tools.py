"""The tools that read a job's outside folders."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from pydantic import Field

from vault_runner.plugins import Invalid, Refused, Tool, ToolContext, tool
from vault_runner.plugins.kit import Paged, day_of, page, text_page
from vault_runner.plugins.projects import history
from vault_runner.plugins.projects.folder import Folder, NotText
from vault_runner.plugins.projects.git import git_in

MAX_MATCHES = 1000
_EXCERPT_CHARACTERS = 240


class InProject(Paged):
    project: str = Field("", description="Needed when there are several")
    path: str = Field("", description="A file or folder in it")


class ReadFile(InProject):
    path: str
    line: int = Field(1, ge=1, description="Start at this line")


class Search(InProject):
    query: str = Field(min_length=1, description="Plain text, in any case")


class Log(InProject):
    commit: str = Field("", description="An id, branch or tag")
    since: str = Field("", description="An ISO date or time, or days from today like -1d")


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

    def list_project_files(self, given: InProject, context: ToolContext) -> str:
        """List the files of a project, which is a read-only folder outside the vault."""
        with self._open(given) as folder:
            return page(folder.files(folder.locate(given.path)), given.offset, "files")

    def read_project_file(self, given: ReadFile, context: ToolContext) -> str:
        """Read a project's text file, with line numbers."""
        with self._open(given) as folder:
            text = folder.text(folder.locate(given.path))
        lines = [f"{number}\t{line}\n" for number, line in _numbered(text)]
        start = given.offset or sum(map(len, lines[: given.line - 1]))
        return text_page("".join(lines), start) if text else "(The file is empty.)"

    def search_project(self, given: Search, context: ToolContext) -> str:
        """Find the lines of a project's files that hold some text."""
        query, found, notes = given.query.lower(), list[str](), []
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
        return "\n".join([page(found[:MAX_MATCHES], given.offset, "matches"), *notes[:5]])

    def git_log(self, given: Log, context: ToolContext) -> str:
        """List a project's commits and their files, newest first, without merges."""
        with self._open(given) as folder:
            path, since = folder.locate(given.path, must_exist=False), _since(given, context)
            return text_page(history.log(folder, given.commit or "HEAD", since, path), given.offset)

    def git_diff(self, given: Diff, context: ToolContext) -> str:
        """Show what one commit changed, or all that was committed after `base` or `since`. With
        none of the three, show the changes that are not committed yet."""
        with self._open(given) as folder:
            path, since = folder.locate(given.path, must_exist=False), _since(given, context)
            if given.commit or given.base or since:
                diff = history.committed(folder, given.commit or "HEAD", given.base, since, path)
            else:
                diff = history.uncommitted(folder, path)
        return text_page(diff, given.offset)

    @contextmanager
    def _open(self, given: InProject) -> Iterator[Folder]:
        only = next(iter(self._roots)) if len(self._roots) == 1 else ""
        if (root := self._roots.get(given.project.strip() or only)) is None:
            raise Invalid(f"`project` should be one of: {', '.join(self._roots)}.")
        with git_in(root) as git:
            yield Folder(root, git)


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    return enumerate(text.removesuffix("\n").split("\n"), 1)


def _matches(path: str, text: str, query: str) -> Iterator[str]:
    if query in text.lower():
        for number, line in _numbered(text):
            if (at := line.lower().find(query)) >= 0:
                start = max(0, at - _EXCERPT_CHARACTERS // 2)
                yield f"{path}:{number}: {line[start : start + _EXCERPT_CHARACTERS].strip()}"


def _since(given: Log, context: ToolContext) -> datetime | None:
    if not given.since.strip():
        return None
    try:
        instant = datetime.fromisoformat(given.since.strip())
    except ValueError:
        instant = datetime.combine(day_of(given.since, context), time())
    if not 1971 <= instant.year < 2100:  # git misreads other years without a word
        raise Invalid(f"The year {instant.year} is out of range. Leave `since` out for all.")
    return instant if instant.tzinfo else instant.replace(tzinfo=context.now.tzinfo)
