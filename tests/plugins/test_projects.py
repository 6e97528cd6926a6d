import os
import shutil
import subprocess

import pytest

from tests.support.model import call, calls, tool_call
from tests.support.platforms import needs_git
from tests.support.vaults import MANUAL, consent_to_all

pytestmark = needs_git
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links or a shell")
HIDDEN = (".env", "src/.secrets/key.txt", "build/out.txt", "src/debug.log")


class Repository:
    def __init__(self, root):
        self.root = root
        self.write({".gitignore": "build/\n*.log\n", "src/app.py": "def total():\n    return 1\n"})
        self.write(dict.fromkeys(HIDDEN, "hush total\n"))
        self.git("init", "-q", "-b", "main")
        self.commit("Start", "2026-10-01T12:00:00+02:00")

    def write(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def commit(self, message, when="2026-10-12T15:00:00+02:00"):
        self.git("add", "--force", ".")  # what is ignored may be tracked all the same
        self.git("commit", "-qm", message, GIT_COMMITTER_DATE=when)

    def git(self, *arguments, **more):
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, **more}
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        subprocess.run(["git", *who, *arguments], cwd=self.root, env=env, check=True)


@pytest.fixture
def repo(tmp_path, vault):
    made = Repository(tmp_path / "my code")
    vault.configure(projects={"code": str(made.root)})
    return made


@pytest.fixture
def use(repo, vault, host, model):
    vault.add_job("Reader", schedule=MANUAL, projects=["code"])

    async def run(name, **arguments):
        model.script(call(name, **arguments))
        await host.run_job("Reader")
        return model.requests[-1].results[-1]

    return run


async def all_that_shows(use):
    return "\n".join(
        [
            await use("list_project_files"),
            await use("search_project", query="HUSH"),
            await use("git_log"),
            await use("git_diff"),
            await use("git_diff", commit="HEAD"),
            await use("git_diff", since="2020-01-01"),
        ]
    )


async def test_a_nightly_review_reads_the_days_commits(repo, vault, host, model, clock):
    def look(request):
        since = request.text.split("commits since ")[1][:16]
        return calls(*(tool_call(name, {"since": since}, name) for name in ("git_log", "git_diff")))

    night = {"kind": "daily", "time": "23:00"}
    vault.add_job(prompt="Review commits since {{since}}.", schedule=night, projects=["code"])
    await host.tick()
    repo.write({"src/app.py": "def total():\n    return 1 / 0\n"})
    repo.commit("Divide the total\n\nAs asked.")
    model.script(look, lambda request: f"Risky: {request.results[1].splitlines()[-1]}")
    clock.set("2026-10-12T23:00:00+02:00")
    await host.tick()
    log = model.requests[1].results[0]
    assert log.endswith("Test\n  Divide the total\n  As asked.\n  Files: M src/app.py")
    assert "Start" not in log
    (note,) = vault.run_notes()
    assert (note["status"], note.content.splitlines()[0]) == ("ok", "Risky: +    return 1 / 0")


async def test_files_are_listed_read_and_searched(use, repo):
    repo.write({"Größe 1.md": "\ufeffOne\r\nTotal\r\n", "logo.png": "\0total"})
    assert await use("list_project_files") == "Files: 3\nGröße 1.md\nlogo.png\nsrc/app.py"
    assert await use("read_project_file", path="Größe 1.md") == "1\tOne\n2\tTotal\n"
    assert await use("read_project_file", path="src\\app.py", line=2) == "2\t    return 1\n"
    assert "not UTF-8 text" in await use("read_project_file", path="logo.png")
    found = await use("search_project", query="total", project="code")
    assert found == "Matches: 2\nGröße 1.md:2: Total\nsrc/app.py:1: def total():"
    assert "one of: code" in await use("list_project_files", project="other")


async def test_a_long_file_is_paged(use, repo):
    repo.write({"long.txt": "a line\n" * 2000})
    first = await use("read_project_file", path="long.txt")
    offset = int(first.rsplit("=")[-1].strip(".)"))
    rest = await use("read_project_file", path="long.txt", offset=offset)
    assert (first + rest).count("\ta line\n") == 2000


async def test_hidden_files_show_nowhere(use, repo):
    repo.write(dict.fromkeys(HIDDEN, "hush again\n"))
    repo.commit("Only hush")
    repo.write(dict.fromkeys([*HIDDEN, "new.log", ".new"], "hush more\n"))
    shown = await all_that_shows(use)
    assert "+def total():" in shown
    assert not [word for word in ("hush", ".env", "key.txt", "build", ".log") if word in shown]
    for path in (*HIDDEN, ".git/config", "../My vault", "src/../.env", "build"):
        for name in ("read_project_file", "git_log"):
            assert "The project has no" in await use(name, path=path)


async def test_a_file_that_became_a_folder_shows_nothing_hidden(use, repo):
    repo.write({"conf": "old\n"})
    repo.commit("A file")
    (repo.root / "conf").unlink()
    repo.write({"conf/.env": "hush\n", "conf/a.txt": "new\n"})
    repo.commit("A folder")
    diff = await use("git_diff", commit="main")
    assert ("-old" in diff, "+new" in diff, "hush" in diff) == (True, True, False)


@posix_only
async def test_links_lead_neither_out_nor_to_what_is_hidden(use, repo, tmp_path):
    (tmp_path / "outside.txt").write_text("hush")
    links = {"leak": tmp_path / "outside.txt", "leak-dir": tmp_path, "leak-env": ".env"}
    for name, target in (links | {"main.py": "src/app.py", "loop": "."}).items():
        (repo.root / name).symlink_to(target)
    repo.commit("Links")
    shown = await all_that_shows(use)
    assert shown.startswith("Files: 2\nmain.py\nsrc/app.py\nNo matches.")
    assert "leak" not in shown
    for path in ("leak", "leak-dir/outside.txt", "leak-env"):
        assert "The project has no" in await use("read_project_file", path=path)


@posix_only
async def test_names_that_look_like_patterns_are_only_names(use, repo):
    repo.write({"*": "star\n", ":(top)x": "colon\n", "--output=y": "dash\n", ".env": "hush 2\n"})
    repo.commit("Odd names")
    diff = await use("git_diff", base="HEAD~1")
    assert all(word in diff for word in ("+star", "+colon", "+dash"))
    assert "hush" not in diff + await use("git_diff", base="HEAD~1", path="*")


async def test_a_revision_is_never_an_option_or_a_file(use, tmp_path):
    for revision in (f"--output={tmp_path / 'made'}", "HEAD:.env", "HEAD^{tree}", "nope"):
        assert "There is no commit" in await use("git_log", commit=revision)
        assert "There is no commit" in await use("git_diff", base=revision)
    assert "is not a date" in await use("git_log", since="--all")
    assert not (tmp_path / "made").exists()


@posix_only
async def test_nothing_that_the_repository_names_is_run(use, repo, tmp_path):
    script, mark = tmp_path / "hook.sh", tmp_path / "ran"
    script.write_text(f'#!/bin/sh\ntouch "{mark}"\n')
    script.chmod(0o755)
    repo.write({".gitattributes": "*.py diff=x filter=x\n*.md filter=y\n", "a.md": "One\n"})
    repo.commit("Attributes")
    shutil.copy(script, repo.root / ".git/hooks/post-index-change")
    keys = ("diff.external", "diff.x.textconv", "diff.x.command", "filter.x.clean", "core.pager")
    for key in (*keys, "filter.y.process", "core.fsmonitor", "pager.log"):
        repo.git("config", key, str(script))
    repo.git("config", "filter.x.required", "true")
    repo.write({"src/app.py": "changed\n", "a.md": "Two\n", "new.py": ""})
    before = {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()}
    shown = await all_that_shows(use)
    assert all(text in shown for text in ("+changed", "+Two", "Not yet tracked: new.py"))
    assert not mark.exists()
    assert {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file()} == before
    repo.git("-c", "filter.x.required=false", "hash-object", "src/app.py")
    assert mark.exists()  # plain git does run them


async def test_a_subfolder_of_a_repository_shows_only_itself(use, repo, vault, host):
    repo.write({"top.txt": "hush\n", "src/app.py": "second\n"})
    repo.commit("Both")
    repo.write({"top.txt": "hush 2\n", "src/app.py": "third\n"})
    vault.configure(projects={"code": str(repo.root / "src")})
    await consent_to_all(host)
    shown = await all_that_shows(use)
    assert shown.startswith("Files: 1\napp.py\n")
    assert all(
        text in shown for text in ("Files: M app.py", "+second", "+third", "app.py: modified")
    )
    assert not [word for word in ("hush", "top.txt", "debug") if word in shown]


@pytest.mark.parametrize("ignored_from_above", [False, True])
async def test_a_folder_that_is_no_repository_works(
    use, tmp_path, repo, vault, host, ignored_from_above
):
    folder = repo.root / "build" / "copy" if ignored_from_above else tmp_path / "copy"
    shutil.copytree(repo.root, folder, ignore=shutil.ignore_patterns(".git", "copy"))
    vault.configure(projects={"code": str(folder)})
    await consent_to_all(host)
    assert await use("list_project_files") == "Files: 1\nsrc/app.py"
    assert "has no history" in await use("git_log")


async def test_a_missing_folder_fails_the_run_before_any_model_call(vault, host, model, tmp_path):
    vault.configure(projects={"code": str(tmp_path / "gone")})
    await consent_to_all(host)
    vault.add_job(projects=["code"])
    await host.run_job("Brief")
    assert "is not a folder on this machine" in vault.run_notes()[0].content
    assert model.requests == []


async def test_only_a_job_that_names_a_project_and_may_read_gets_it(repo, vault, host, model):
    vault.configure(agents=[{"name": "Blind", "remote": True, "tools": {"vault": False}}])
    vault.add_job("Other")
    vault.add_job("Blind", projects=["code"], agentName="Blind")
    vault.add_job("Named", projects=["code"])
    for name in ("Other", "Blind", "Named"):
        await host.run_job(name)
    assert ["git_log" in request.tools for request in model.requests] == [False, False, True]


async def test_a_job_is_confined_to_its_vault_folders(repo, vault, host, model):
    vault.write("Work/Plan.md", "The kiln plan")
    vault.write("Diary/Today.md", "The kiln is hush")
    vault.add_job(projects=["Work", "code"])
    model.script(
        call("search_notes", query="kiln"),
        call("list_notes"),
        call("read_note", path="Diary/Today.md"),
        call("create_note", path="Diary/New.md", content="No"),
        call("create_note", path="Work/New.md", content="Yes"),
    )
    await host.run_job("Brief")
    found, listed, read, written, _ = model.requests[-1].results
    assert "Work/Plan" in found
    assert "Diary" not in found + listed
    assert (read[:6], written[:6]) == ("Error:", "Error:")
    assert (vault.read("Diary/New.md"), vault.read("Work/New.md").strip()) == (None, "Yes")


def test_commands_register_and_remove_projects(cli, vault, tmp_path, monkeypatch):
    (tmp_path / "code").mkdir()
    vault.write("Work/Plan.md", "")
    monkeypatch.chdir(tmp_path)
    cli("projects", "add", "code", "code")
    assert vault.settings["projects"] == {"code": str(tmp_path / "code")}
    assert "not a folder" in cli("projects", "add", "x", "gone", status=2)
    assert "Choose another name" in cli("projects", "add", "work", "code", status=2)
    assert "is in the vault" in cli("projects", "add", "x", str(vault.root / "Work"), status=2)
    vault.add_job(projects="code")
    assert cli("projects", "--json")[0]["jobs"] == ["Brief"]
    assert "is used by Brief" in cli("projects", "delete", "code", status=1)
    vault.configure(scheduledJobs=[])
    cli("projects", "delete", "code")
    assert cli("projects", "--json") == []
