"""The manual is the promise: its commands, jobs and scripts are run as it shows them."""

import ast
import contextlib
import inspect
import json
import re
import shlex
import socket
import subprocess
import sys
import textwrap
from urllib.parse import urlsplit

import jsonschema
import pytest

from tests import reference
from tests.support.model import call
from tests.support.platforms import needs_git
from tests.support.site import Site
from tests.support.vaults import MANUAL
from vault_runner.cli import main
from vault_runner.host.groups import group_class

PAGES = [reference.ROOT / "README.md", *sorted((reference.ROOT / "docs").glob("*.md"))]
NO_EVENTS = "BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n"
# These never end, change the machine, or need a program or an account. Their options are checked.
ONLY_CHECKED = re.compile(
    r"serve|open|new |import |service (?!.*--print)|(mcp-servers|channels) test"
    r"|providers (download|models|(use|test) (?!work))"
)


@pytest.mark.parametrize("path", reference.FILES)
def test_generated_files_are_current(path):
    current = (reference.ROOT / path).read_text(encoding="utf-8") == reference.FILES[path]()
    assert current, "run `python -m tests.reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_options_exist(page):
    text = page.read_text(encoding="utf-8")
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.S)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / link).exists(), link
    known = {" ".join(words): command for words, command in reference.commands(main, [])}
    for line in re.findall(r"(?:^|`|bin/)vault-runner ([a-z][^`\n|]*)", text, re.M):
        words = shlex.split(line.rstrip("\\ ").partition(" -- ")[0], comments=True)
        command = known.get(" ".join(words[:2])) or known[words[0]]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        if "--recipe" in words:
            continue  # its inputs are options too, which running the page's commands checks
        assert {word for word in words if word.startswith("--")} <= {*flags, "--help"}, line


def test_the_schema_takes_the_sample_and_refuses_a_wrong_job():
    validator = jsonschema.Draft202012Validator(reference.schema())
    sample = reference.ROOT / "sample_vault/.obsidian/plugins/vault-runner/data.json"
    validator.validate(json.loads(sample.read_bytes()))
    job = {"name": "Job", "prompt": "Go.", "createdAt": 1790000000000}
    for minutes, is_valid in ((5, True), (4, False)):
        schedule = {"kind": "interval", "minutes": minutes}
        assert validator.is_valid({"scheduledJobs": [job | {"schedule": schedule}]}) == is_valid


def blocks(page, *languages):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.S | re.M)
    return [textwrap.dedent(text) for language, text in found if language in languages]


def commands_of(page):
    text = "".join(blocks(page, "sh", "")).replace("\\\n", "")
    return re.findall(r"^vault-runner (.*)", text, re.M)


def jobs_of(page):
    """Its whole jobs, and a job around each step that it shows alone."""
    for text in blocks(page, "json"):
        value = json.loads(text if text.startswith(("{", "[")) else f"{{{text}}}")
        if "tool" in value and "{{item" not in text:
            yield {"name": value["tool"], "schedule": MANUAL, "steps": [value]}
        elif "name" in value and "schedule" in value:
            yield value


@pytest.fixture
def site(model, monkeypatch):
    """It stands in for every address in the manual. Only it and the model can be reached."""
    site = Site()
    ours, look_up = {site.host, urlsplit(model.url).netloc}, socket.getaddrinfo
    connect = socket.socket.connect

    def look_up_ours(host, *rest, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return look_up(host, *rest, **options)

    def connect_to_ours(self, address):
        assert "{}:{}".format(*address) in ours, address
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_ours)
    if sys.platform != "win32":  # where asyncio connects to itself
        monkeypatch.setattr(socket.socket, "connect", connect_to_ours)
    yield site
    site.close()


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    author = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], [*author, "commit", "-qm", "Begin", "--allow-empty"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("page", [*filter(commands_of, PAGES)], ids=lambda page: page.name)
@needs_git
def test_the_commands_of_a_page_work_in_its_order(page, vault, model, cli, site, project):
    vault.write("Inbox/Tea.md", "A test firing of the kiln.\n")
    for name in ("Inbox filing", "Weekly review", "Morning brief", "Brief"):
        if not any(f'--recipe "{name}"' in line for line in commands_of(page)):
            vault.add_job(name)
    model.otherwise = lambda asked: call("ping", word="hello") if "ping" in asked.tools else "Done."
    steps = [
        {"tool": "append_note", "arguments": {"path": path, "content": "Seen."}}
        for path in ("Inbox/Tea.md", "Log.md")
    ]
    for path in ("Log.md", "Books/Clay.md", "Projects/Kiln/Plan.md", "Clippings/Glaze.md"):
        vault.write(path, "---\ntags: [clay]\n---\nSome text.\n")
    if page.stem == "filing":  # it corrects items 3 and 4, and picks the fifth
        tags = {"path": "Books/Clay.md", "name": "tags", "value": ["pots"]}
        steps += [
            {"tool": "move_note", "arguments": {"path": "Inbox/Pot.md", "to": "Books/"}},
            {"tool": "set_property", "arguments": tags},
            {"tool": "create_note", "arguments": {"path": "New.md", "content": "New."}},
        ]
    vault.add_job("Tidy inbox", prompt="", steps=steps, changes="review")
    calendar = site.put("/work.ics", NO_EVENTS)
    stand_ins = {
        "MODEL": "some-model",
        "http://127.0.0.1:8080/v1": model.url,
        "~/code/shop": str(project),
    }
    typed = {"calendars": calendar, "channels": f"json://{site.host}"}
    for line in commands_of(page):
        words = [stand_ins.get(word, word) for word in shlex.split(line, comments=True)]
        if ONLY_CHECKED.match(line):
            continue
        if "ID" in words or "RUN_ID" in words:
            vault.write("Inbox/Pot.md", line)
            (vault.root / "New.md").unlink(missing_ok=True)
            run = cli("run", "Tidy inbox", "--json")
            stand_in = {"ID": run["approvals"][0]["id"], "RUN_ID": run["id"]}
            if "RUN_ID" in words:
                cli("approve", stand_in["ID"])
            words = [stand_in.get(word, word) for word in words]
        cli(*words, input=typed.get(words[0], "made-up") + "\n")


@pytest.mark.parametrize(
    "page",
    # Those of recipes.md are tried above, and those of steps.md in tests/chores.
    [page for page in PAGES if page.stem not in ("recipes", "steps") and any(jobs_of(page))],
    ids=lambda page: page.name,
)
@needs_git
def test_the_jobs_of_a_page_run(page, vault, cli, site, project):
    site.put("/api/builds", '{"builds": [{"id": 1, "status": "failed"}]}', "application/json")
    item = "<item><title>News</title><guid>1</guid></item>"
    site.put("/feed.xml", f"<rss><channel>{item}</channel></rss>", "application/rss+xml")
    vault.write("Reviews/Old.md", "")
    cli("web", "on")
    cli("web", "allow", site.host)
    cli("projects", "add", "shop", str(project))
    cli("calendars", "add", "Work", input=site.put("/work.ics", NO_EVENTS))
    for job in jobs_of(page):
        text = re.sub(r"https://[\w.]+", f"http://{site.host}", json.dumps(job))
        vault.add_job(**{"prompt": ""} | json.loads(text))
        assert cli("run", job["name"], "--json")["status"] == "ok"


async def test_the_script_of_the_public_interface_runs(vault, model, capsys):
    vault.add_job("Weekly review", output={"note": "Review.md"})
    model.script("A quiet week.")
    [script] = blocks(reference.ROOT / "docs/public-api.md", "python")
    code = compile(script, "public-api.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    with contextlib.chdir(vault.root.parent):
        vault.move_to(vault.root.with_name("Notes"))
        await eval(code, {})
    assert "+A quiet week." in capsys.readouterr().out
    assert vault.read("Review.md") is None


def test_the_public_operations_exist():
    page = (reference.ROOT / "docs/public-api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)\|$", page, re.M)
    assert rows
    for group, methods in rows:
        for method in re.findall(r"`(\w+)", methods):
            assert inspect.iscoroutinefunction(getattr(group_class(group), method))
