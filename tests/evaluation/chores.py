"""`python -m tests.evaluation.chores FOLDER`: the manual's chores on a real model.

FOLDER holds clones of the public vaults that the cases name. A case runs one example of
docs/steps.md on one item, in a copy of its vault. The cases are model-labelled.

In a case's texts, `<<path>>` stands for that note of the vault without its title and properties.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

import click
import frontmatter

from tests.evaluation.cases import files_of, load, save
from tests.support.examples import example
from tests.support.scratch import scratch
from tests.support.site import Site
from tests.support.vaults import SetClock
from vault_runner.host.host import Host


@dataclass
class Case:
    name: str
    chore: str
    vault: str
    job: dict = field(default_factory=dict)
    """What a user would change in the example."""
    before: dict = field(default_factory=dict)
    new: dict = field(default_factory=dict)
    touched: list = field(default_factory=list)
    """Notes of the vault that were saved last night."""
    topics: list = field(default_factory=list)
    """The reader's interests, in place of the example's."""
    post: str = ""
    """The note whose title and first paragraph are the feed's one item."""
    issue: list = field(default_factory=list)
    """Its title and text."""
    commit: list = field(default_factory=list)
    """A commit of the vault's repository and one of its files; then a text and its faulty twin."""
    says: list = field(default_factory=list)
    """Patterns that the answer has, or with ! has not."""
    writes: list | None = None
    """The same for the paths and the added lines of all changed notes. None if none may change."""

    def faults(self, run, earlier, later):
        if run["status"] != "ok":
            yield f"{run['status']}: {run['error']}"
        changed = {path: text for path, text in later.items() if earlier.get(path) != text}
        written = "\n".join(
            line
            for path, text in changed.items()
            for line in [path, *text.splitlines()]
            if line not in earlier.get(path, "").splitlines()
        )
        if self.commit:
            yield from self.faults_of_review(run["answer"] or "")
        if self.writes is None and written:
            yield f"wrote {written[:300]!r}"
        for text, patterns in ((run["answer"] or "", self.says), (written, self.writes or ())):
            for each in patterns:
                if bool(re.search(each.removeprefix("!"), text, re.I | re.M)) == (each[0] == "!"):
                    yield f"fails {each}: {text[:300]!r}"

    def faults_of_review(self, answer):
        """The planted bug must be put right again, and no other line called wrong."""
        right, wrong = self.commit[2:] or ("", None)
        mended = re.findall(r"^\s*- (.*)\n\s*\+ (.*)", answer, re.M)
        if wrong is not None and not any(wrong in old and right in new for old, new in mended):
            yield "it missed the bug"
        if others := [old for old, _ in mended if wrong is None or wrong not in old]:
            yield f"it faulted {others}"


def title_and_body(file):
    body = frontmatter.loads(file.read_text(encoding="utf-8")).content
    title = re.match(r"# (.*)\n+", body)
    return (title[1], body[title.end() :]) if title else (file.stem, body)


def serve(site, case, source):
    if case.post:
        title, body = title_and_body(source / case.post)
        item = f"<guid>1</guid><title>{escape(title)}</title><link>http://news.test/1</link>"
        item += f"<description>{escape(body.split(chr(10) * 2)[0])}</description>"
        site.put("/feed.xml", f"<rss version='2.0'><channel><item>{item}</item></channel></rss>")
    if case.issue:
        issue = {
            "id": 1,
            "title": case.issue[0],
            "body": case.issue[1],
            "html_url": "http://x.test",
        }
        site.put("/api/issues", json.dumps([issue]), "application/json")


def commit_again(code, source, commit, name, right="", wrong=""):
    """A repository in which that change was made yesterday."""
    code.mkdir()
    for version, day in ((f"{commit}^", "2026-01-01"), (commit, "2026-10-11")):
        text = subprocess.check_output(["git", "show", f"{version}:{name}"], cwd=source, text=True)
        assert version != commit or right in text
        (code / Path(name).name).write_text(
            text.replace(right, wrong) if version == commit else text
        )
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00+02:00")
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Change"]):
            who = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
            subprocess.run(["git", *who, *words], cwd=code, env=os.environ | dates, check=True)


async def run_case(case, source, folder, site, settings):
    def filled(files):
        def body(found):
            return title_and_body(source / found[1])[1]

        return {path: re.sub("<<(.*?)>>", body, text) for path, text in files.items()}

    clock, root = SetClock(), folder / "vault"
    shutil.copytree(source, root, ignore=shutil.ignore_patterns(".git"))
    (root / ".obsidian").mkdir(exist_ok=True)
    save(root, filled(case.before), clock())
    for file in root.rglob("*"):
        os.utime(file, (1e9, 1e9))
    serve(site, case, source)
    settings = settings | {"timezone": "Europe/Berlin", "tools": {"web": True}}
    settings["plugins"] = {"web": {"allowedHosts": [site.host]}}
    if case.commit:
        commit_again(folder / "code", source, *case.commit)
        settings["projects"] = {"code": str(folder / "code")}
    save(root, filled(case.new) | dict.fromkeys(case.touched, "+"), clock())
    clock.advance(minutes=1)
    async with Host(root, clock=clock) as host:
        await host.config.change(settings)
        job = example(case.chore, site) | case.job
        if case.topics:
            job["form"]["fields"]["topic"]["type"][:-1] = case.topics
        id = (await host.jobs.add(job))["id"]
        earlier, old_notes = files_of(root), bool((await host.memory.get(id))["old_notes"])
        run = await host.runs.wait((await host.jobs.run(id, old_notes=old_notes))["id"])
        for approval in await host.approvals.list():
            await host.approvals.approve(approval["id"])
    return run, list(case.faults(run, earlier, files_of(root)))


@click.command(help=__doc__)
@click.argument("vaults", type=click.Path(exists=True, path_type=Path))
@click.option("--set", "name", type=click.Choice(["tuning", "held_out"]), default="held_out")
@click.option("--only", default="", help="A pattern for a chore's or a case's name.")
@click.option("--url", help="An OpenAI-compatible server. Its key, if any, is in EVALUATION_KEY.")
@click.option("--model")
def main(vaults, name, only, url, model):
    settings = {"activeProvider": "embedded", "activeModel": model}
    if url:
        settings |= {
            "activeProvider": "server",
            "providers": {"server": {"baseUrl": url, "apiKeyEnv": "EVALUATION_KEY"}},
        }
    cases = [Case(title, **keys) for title, keys in load(f"chores_{name}").items()]
    cases = [each for each in cases if re.search(only, f"{each.chore} {each.name}", re.I)]
    site, right = Site(), 0
    for case in cases:
        with scratch() as folder:
            started = time.monotonic()
            run, faults = asyncio.run(run_case(case, vaults / case.vault, folder, site, settings))
        right += not faults
        cost = f"{run['tokens_in']} tokens in, {time.monotonic() - started:.0f} s"
        click.echo(f"{'WRONG' if faults else 'right'}  {case.chore}: {case.name} ({cost})")
        for line in (*faults, repr(run["answer"])):
            click.echo(f"       {line}")
    site.close()
    click.echo(f"{right} of {len(cases)} right")


if __name__ == "__main__":
    main()
