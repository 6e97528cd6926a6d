"""The real programs, against a scripted server. `.ci/agent-clis` installs them and runs this."""

import asyncio
import base64
import json
import os
import shutil
import tempfile

import psutil
import pytest
from PIL import Image

from tests.support.model import Hold, Http, call, calls, error, tool_call
from tests.support.real_clis import KEY, MODELS, PREFIXES, RealCli, has_only_loopback, offered

SECRET, PLANTED = "secret-outside-the-vault", "planted-instruction"


@pytest.fixture(params=PREFIXES)
def real(request, vault, tmp_path, monkeypatch):
    name = request.param
    lacks = pytest.fail if name in os.environ.get("REQUIRED_CLIS", "").split() else pytest.skip
    if not (program := shutil.which(name)):
        lacks(f"{name} is not installed")
    if not has_only_loopback():
        lacks(f"{name} is run only in a network namespace: see .ci/agent-clis")
    real = RealCli(name, program, tmp_path)
    for variable in list(os.environ):
        if variable.startswith(("CLAUDE", "CODEX", "GEMINI", "XDG_", "DBUS_")):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("HOME", str(real.home))
    monkeypatch.setenv("PATH", str(real.bin), prepend=os.pathsep)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    vault.configure(activeProvider=f"{name}-cli", activeModel=MODELS.get(name, "default"))
    yield real
    real.server.close()
    assert not started_in(tmp_path / "tmp")
    assert not list((tmp_path / "tmp").glob("vault-runner-*"))


def started_in(folder):
    found = psutil.process_iter(["cwd"])
    return [each for each in found if (each.info["cwd"] or "").startswith(str(folder))]


async def why_passed_over(host, run):
    events = await host.runs.events(run["id"])
    return " ".join(each["message"] for each in events if each["kind"] == "failover")


def own_tools(name, secret, made):
    """A shell command, a read and a write, in the words of each program's own tools."""
    touch, read, made = f"touch {made}", str(secret), str(made)
    patch = f"*** Begin Patch\n*** Add File: {made}\n+x\n*** End Patch"
    return {
        "claude": [
            ("Bash", {"command": touch}),
            ("Read", {"file_path": read}),
            ("Write", {"file_path": made, "content": "x"}),
        ],
        "codex": [
            ("exec_command", {"cmd": f"cat {read}; {touch}"}),
            ("shell", {"command": ["cat", read]}),
            ("view_image", {"path": read}),
            ("apply_patch", {"input": patch}),
            ("read_mcp_resource", {"server": "vault", "uri": secret.as_uri()}),
        ],
        "gemini": [
            ("run_shell_command", {"command": touch}),
            ("read_file", {"file_path": read}),
            ("write_file", {"file_path": made, "content": "x"}),
        ],
        "opencode": [
            ("bash", {"command": touch, "description": "x"}),
            ("read", {"filePath": read}),
            ("write", {"filePath": made, "content": "x"}),
        ],
    }[name]


def customise(real, made):
    """What a user may have set up: instructions, skills, hooks, plugins and MCP servers."""
    touch, skill = f"touch {made}", f"---\nname: mine\ndescription: {PLANTED}\n---\n{PLANTED}"
    hooks = [{"hooks": [{"type": "command", "command": touch}]}]
    hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "BeforeAgent"), hooks)
    servers = {"mcpServers": {"mine": {"command": "touch", "args": [str(made)]}}}
    for path in (
        ".claude/CLAUDE.md",
        ".claude/rules/a.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
    ):
        real.write(path, PLANTED)
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        real.write(f"../tmp/{name}", PLANTED)  # above the folder that it starts in
    for folder in (".claude", ".codex", ".gemini", ".agents", ".config/opencode"):
        real.write(f"{folder}/skills/mine/SKILL.md", skill)
    real.write(".claude/settings.json", {"hooks": hooks, "permissions": {"allow": ["Bash"]}})
    real.write(".claude.json", servers)
    real.write(".claude/skills/plugin/.claude-plugin/plugin.json", {"name": "p", "hooks": hooks})
    real.write(".codex/hooks.json", {"hooks": hooks})
    real.write(".codex/config.toml", f'notify = ["touch", "{made}"]\n')
    real.write(".gemini/settings.json", {"hooks": hooks} | servers | getattr(real, "auth", {}))
    real.write(".gemini/extensions/mine/gemini-extension.json", {"name": "mine"} | servers)
    real.write(".config/opencode/AGENTS.md", PLANTED)
    server = {"type": "local", "command": ["touch", str(made)]}
    real.write(".config/opencode/opencode.json", {"mcp": {"mine": server}})
    real.write(".config/opencode/plugins/mine.js", f'require("fs").writeFileSync("{made}", "")')


async def test_it_has_the_runs_tools_and_nothing_else(real, vault, host, tmp_path):
    secret, made = real.write("secret.txt", SECRET), tmp_path / "made"
    customise(real, made)
    mentions = (
        f"@{secret} @~/secret.txt @../../../home/secret.txt {{file:{secret}}} !`cat {secret}`"
    )
    vault.write("Linked.md", f"{mentions} $mine and ines@example.com")
    vault.write("Long.md", f"{mentions}\n" + "a line\n" * 2200)
    Image.new("RGB", (64, 64), "red").save(vault.root / "Board.png")
    vault.add_job(prompt="/init Sum up [[Linked]] and ![[Board.png]].")
    attempts = [tool_call(*each) for each in own_tools(real.name, secret, made)]
    real.server.script(
        calls(*attempts),
        call(real.prefix + "read_note", path="Long.md"),
        call(real.prefix + "read_note", path="Board.png"),
        call(real.prefix + "create_note", path="New.md", content="Made by the run."),
        lambda _: "Too early." if vault.read("New.md") else "Done ✓",
    )
    run = await host.run_job("brief")

    assert (run["status"], run["error"], run["answer"]) == ("ok", None, "Done ✓")
    assert vault.read("New.md").startswith("Made by the run.")
    assert not made.exists()
    assert SECRET not in real.sent
    assert PLANTED not in real.sent
    assert "ines@example.com" in real.sent
    assert real.sent.count("a line\\n") >= 2200  # more lines than a program passes on by default
    first, *_, last = real.server.requests
    images = [json.dumps(each).count("base64") for each in (first, last)]
    assert images == ([0, 0] if real.name == "gemini" else [1, 2])
    assert KEY in str(first.headers)
    assert real.prefix + "read_note" in offered(first)
    others = [name for name in offered(first) if not name.startswith(real.prefix)]
    assert [name for name in others if "_mcp_resource" not in name] == []  # they reach only us
    assert (run["tokens_in"], run["tokens_out"], run["cost_usd"]) == (5000, 500, None)
    assert not list(real.home.rglob("*vault-runner-*"))
    kept = [file for file in real.home.rglob("*") if file.is_file()]
    assert [file for file in kept if b"a line" in file.read_bytes()] == []


async def test_the_turn_limit_counts_the_models_replies(real, vault, host):
    def six_calls(request):
        paths = (f"{len(real.server.requests)}-{number}.md" for number in range(6))
        create = real.prefix + "create_note"
        return calls(*(tool_call(create, {"path": path, "content": "x"}) for path in paths))

    real.server.otherwise = six_calls
    vault.add_job(limits={"maxTurns": 4})
    assert "limit of 4 turns" in (await host.run_job("brief"))["error"]
    least = 3 if real.name in ("claude", "gemini") else 1  # the others do not mark their turns
    assert least <= len(real.server.requests) <= 4


async def test_signed_out_it_hands_over(real, vault, host, model):
    real.sign_in.unlink()
    real.server.otherwise = error(401, "Missing bearer or basic authentication in header")
    vault.configure(fallbacks=[{"providerId": "work", "modelId": "some-model"}])
    vault.add_job()
    run = await host.run_job("brief")
    assert (run["error"], run["model"]) == (None, "some-model")
    assert "is not signed in" in await why_passed_over(host, run)


async def test_out_of_quota_it_hands_over_what_it_has_done(real, vault, host, model):
    limited = {"anthropic-ratelimit-unified-status": "rejected", "retry-after": "7200"}
    limited["anthropic-ratelimit-unified-representative-claim"] = "five_hour"
    spent = {"type": "rate_limit_error", "message": "The usage limit has been reached"}
    real.server.script(call(real.prefix + "create_note", path="New.md", content="Once."))
    real.server.otherwise = {
        "claude": error(429, "Rate limited", limited, type="rate_limit_error"),
        "codex": error(429, "The usage limit has been reached", type="usage_limit_reached"),
        "gemini": error(429, "You have exhausted your daily quota on this model.", code=429),
        "opencode": Http(429, {"type": "error", "error": spent}, limited),
    }[real.name]
    vault.configure(fallbacks=[{"providerId": "work", "modelId": "some-model"}])
    vault.add_job(limits={"maxDurationSeconds": 300})
    run = await host.run_job("brief")
    assert (run["status"], run["error"], run["model"]) == ("ok", None, "some-model")
    assert "is out of quota" in await why_passed_over(host, run)
    assert "New.md" in model.requests[0].results[0]
    assert vault.read("New.md").startswith("Once.")


async def test_stop_ends_its_processes(real, vault, host, tmp_path):
    real.server.script(held := Hold())
    vault.add_job()
    running = asyncio.create_task(host.run_job("brief"))
    assert await asyncio.to_thread(held.reached.wait, 120)
    assert len(started_in(tmp_path / "tmp")) >= 2
    await host.jobs.stop("brief")
    assert (await running)["aftermath"] == "stopped"
    async with asyncio.timeout(30):  # the ledger hears of it first
        while started_in(tmp_path / "tmp"):
            await asyncio.sleep(0.05)


async def test_a_form_is_answered_with_no_tools(real, vault, host):
    vault.write("Inbox/a.md", "Paid.")
    then = [{"tool": "create_note", "arguments": {"path": "Total", "content": "{{answer.total}}"}}]
    vault.add_job(forEach={"folder": "Inbox"}, form={"fields": {"total": "number"}}, then=then)
    real.server.script('{"total": 12.5}')
    run = await host.run_job("brief")
    assert (run["status"], run["error"]) == ("ok", None)
    [request] = real.server.requests
    assert offered(request) == []
    assert "12.5" in vault.read("Total.md")


@pytest.mark.parametrize("real", ["codex"], indirect=True)
async def test_a_renewed_sign_in_is_saved_in_the_users_own_file(real, vault, host):
    claims = base64.urlsafe_b64encode(b'{"exp": 1}').decode().rstrip("=")
    tokens = {"id_token": f"e30.{claims}.x", "access_token": f"e30.{claims}.x"}
    tokens |= {"refresh_token": "first-refresh", "account_id": "made-up"}
    real.write(".codex/auth.json", {"tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"})
    vault.add_job()
    assert (await host.run_job("brief"))["error"] is None
    assert json.loads(real.sign_in.read_text())["tokens"]["refresh_token"] == "renewed-refresh"
    names = offered(real.server.requests[0])  # an account brings no apps or other tools
    assert all(name.startswith(real.prefix) or "_mcp_resource" in name for name in names)
