"""An evaluation case: setting up its vault, and judging the files and the answer."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.pdfs import pdf
from vault_runner.cli.demo import copy_sample_vault
from vault_runner.vault.syntax.links import LinkResolver, find_links

HERE = Path(__file__).parent


def load(name):
    return yaml.safe_load((HERE / f"{name}.yaml").read_text(encoding="utf-8"))


@dataclass
class Case:
    """Patterns are regular expressions that ignore case. Only the named files may change."""

    name: str
    recipe: str
    vault: str = "sample"
    before: dict = field(default_factory=dict)
    """Files that the vault has had for weeks, besides its own."""
    new: dict = field(default_factory=dict)
    """Files saved last night. Text that starts with + is added to the file's end.

    The text of a .pdf becomes its page. That of a .wav is what a scripted speech server hears.
    """
    feed: list = field(default_factory=list)
    """The title, address and summary of each item."""
    says: list = field(default_factory=list)
    never: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    """Patterns that a file has afterwards, or with ! has not. None if it is gone."""

    def make_vault(self, root, long_ago):
        if self.vault == "sample":
            copy_sample_vault(root)
            shutil.rmtree(root / "Inbox")
            shutil.rmtree(root / ".obsidian/plugins")
        save(root, {} if self.vault == "sample" else load("second_vault"), long_ago)
        save(root, self.before, long_ago)
        for file in root.rglob("*"):
            os.utime(file, (long_ago.timestamp(),) * 2)

    def faults(self, run, earlier, later):
        """What is wrong with a run, given the vault's files before and after it."""
        answer = run["answer"] or ""
        if run["status"] != "ok":
            yield f"{run['status']}: {run['error']}"
        yield from (f"does not say {each}" for each in self.says if not _has(each, answer))
        yield from (f"says {each}" for each in self.never if _has(each, answer))
        resolver = LinkResolver([*earlier, *later])
        for link in find_links(answer):
            if not resolver.resolve(link.target, ""):
                yield f"links to no note: {link.target}"
        for path in (earlier.keys() | later.keys()) - self.files.keys():
            if earlier.get(path) != later.get(path):
                yield f"changed {path}"
        for path, patterns in self.files.items():
            if (patterns is None) != (path not in later):
                yield f"{path} is {'still there' if patterns is None else 'missing'}"
                continue
            for each in patterns or ():
                if _has(each.removeprefix("!"), later[path]) == each.startswith("!"):
                    yield f"{path} fails {each}: {later[path][-400:]!r}"


def cases_in(name):
    return [Case(title, **keys) for title, keys in load(name).items()]


def save(root, files, when):
    for path, text in files.items():
        (file := root / path).parent.mkdir(parents=True, exist_ok=True)
        with file.open("a" if text.startswith("+") else "w", encoding="utf-8") as opened:
            opened.write(text.removeprefix("+"))
        if path.endswith(".pdf"):
            file.write_bytes(pdf(text))
        os.utime(file, (when.timestamp(),) * 2)


def files_of(root):
    paths = (file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file())
    return {
        path: (root / path).read_text(encoding="utf-8", errors="replace")
        for path in paths
        if not path.startswith((".", "AI/Scheduled/"))
    }


def _has(pattern, text):
    return bool(re.search(pattern, text, re.I | re.M))
