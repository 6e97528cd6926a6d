"""The runner that all agent CLIs share, with a stand-in for Claude Code."""

import asyncio
import json
import shlex
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support import stand_in_cli
from tests.support.model import call as model_call
from tests.support.model import error
from vault_runner.errors import Invalid

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="agent CLIs are refused there")
USED = {"input_tokens": 5, "cache_read_input_tokens": 30, "cache_creation_input_tokens": 7}
FALLBACK = [{"providerId": "work", "modelId": "some-model"}]


def say(text, is_error=False):
    used = USED | {"output_tokens": 9}
    result = {"result": text, "is_error": is_error, "usage": used, "total_cost_usd": 0.5}
    return {"type": "result", "subtype": "success"} | result


def call(name, /, **arguments):
    return {"call": name, "arguments": arguments}


def turn(id):
    return {"type": "assistant", "message": {"id": f"msg_{id}"}}


CREATE = call("create_note", path="New.md", content="Once.")


class StandIn:
    def __init__(self, folder):
        self.folder, self.program = folder, folder / "claude"
        folder.mkdir()
        (folder / "log").touch()
        self.install("2.1.400 (Claude Code)")
        self.script([say("Done.")])

    def install(self, version):
        command = shlex.join([sys.executable, "-IS", stand_in_cli.__file__, str(self.folder)])
        (self.folder / "version").write_text(version)
        self.program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.program.chmod(0o755)

    def script(self, *starts):
        (self.folder / "script.json").write_text(json.dumps(starts))

    def logged(self, key):
        entries = map(json.loads, (self.folder / "log").read_text().splitlines())
        return [each[key] for each in entries if key in each]

    def left_behind(self):
        def is_alive(pid):
            return psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"

        def is_open(url):
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0

        return [
            *filter(is_alive, self.logged("pid") + self.logged("child")),
            *filter(is_open, filter(None, self.logged("url"))),
            *(each for each in self.logged("folder") if Path(each).parent.exists()),
        ]


@pytest.fixture
def claude(vault, tmp_path, monkeypatch):
    stand_in = StandIn(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(stand_in.folder))  # so that no real one can be reached
    vault.configure(activeProvider="claude-cli", activeModel=None)
    return stand_in


async def test_its_calls_are_the_runs_own_and_are_staged_counted_and_undone(
    claude, vault, host, run_job, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-presets-key")
    wrong_token = call("create_note", path="Stranger.md", content="x") | {"token": "wrong"}
    claude.script([call("read_note", path="a.md"), wrong_token, CREATE, say("Made it ✓")])
    run = await run_job(tools=["read_note", "create_note"])

    assert (run["status"], run["answer"], run["model"]) == ("ok", "Made it ✓", "default")
    assert (run["tokens_in"], run["tokens_out"], run["cost_usd"]) == (42, 9, None)
    read, refused, _ = claude.logged("result")
    assert (read["content"][0]["text"], refused) == ("alpha", 401)
    assert {"read_note", "create_note"} <= set(claude.logged("tools")[0])
    assert "delete_note" not in claude.logged("tools")[0]
    [environment] = claude.logged("environment")
    assert "the-presets-key" not in str(environment)
    assert environment["VAULT_RUNNER_RUN_TOKEN"] not in str(claude.logged("arguments"))
    assert (claude.logged("files"), claude.left_behind()) == ([[]], [])
    assert (vault.read("New.md").strip(), vault.read("Stranger.md")) == ("Once.", None)
    await host.runs.undo(run["id"])
    assert vault.read("New.md") is None


async def test_a_tool_that_ends_the_run_ends_the_program_and_no_count_is_made_up(claude, run_job):
    claude.script([call("finish", outcome="nothing_new"), "hang"])
    run = await run_job()
    assert (run["status"], run["tokens_in"], claude.left_behind()) == ("ok", None, [])


@pytest.mark.parametrize(
    ("limits", "cause"), [({"maxTurns": 3}, "3 turns"), ({"maxTokens": 12_000}, "12,000 tokens")]
)
async def test_the_runs_limits_hold(claude, vault, run_job, limits, cause):
    turns = [step for id in range(50) for step in (turn(id), call("read_note", path="a.md"))]
    claude.script([CREATE, *turns, say("Done.")])
    run = await run_job(limits=limits)
    assert cause in run["error"]
    assert len(claude.logged("result")) < 20
    assert (vault.read("New.md"), claude.left_behind()) == (None, [])
    assert ("your last turn" in str(claude.logged("result"))) == ("maxTurns" in limits)


@pytest.mark.parametrize(("count", "status"), [(10, "ok"), (60, "error")])
async def test_calls_asked_for_together_are_one_turn_up_to_a_bound(claude, run_job, count, status):
    claude.script([turn(1), *[call("read_note", path="a.md")] * count, say("Done.")])
    assert (await run_job(limits={"maxTurns": 3, "maxTokens": 30_000}))["status"] == status


async def test_stop_ends_a_tree_that_ignores_the_signal(claude, vault, host):
    claude.script([CREATE, "hang"])
    vault.add_job()
    running = asyncio.create_task(host.run_job("brief"))
    while not (claude.logged("child") or running.done()):
        await asyncio.sleep(0.05)
    await host.jobs.stop("brief")
    assert (await running)["aftermath"] == "stopped"
    async with asyncio.timeout(30):  # the ledger hears of it first
        while claude.left_behind():
            await asyncio.sleep(0.05)
    assert vault.read("New.md") is None


async def test_the_time_limit_holds(claude, run_job):
    claude.script(["hang"])
    assert "time limit" in (await run_job(limits={"maxDurationSeconds": 2}))["error"]
    assert claude.left_behind() == []


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (say("Not logged in · Please run /login", True), "Sign in with `claude auth login`"),
        (say("You've hit your session limit · resets 3pm", True), "is out of quota"),
        ({"type": "system", "subtype": "init", "tools": ["Bash"]}, "tools of its own (Bash)"),
        ({"type": "system", "subtype": "hook_started", "hook_name": "Stop"}, "ran a hook"),
        ({"crash": "error: unknown option '--tools'"}, "unknown option '--tools'"),
        ('{"type": "resu', "printed cannot be read"),
    ],
)
async def test_a_failure_names_its_cause(claude, run_job, step, cause):
    claude.script([step, "hang"])
    run = await run_job()
    assert cause in f"{run['error']} {run['advice']}"
    assert claude.left_behind() == []


async def test_a_model_that_insists_on_tools_it_lacks_is_stopped(claude, run_job):
    refused = {"type": "tool_result", "is_error": True, "content": "No such tool: Bash"}
    claude.script([*[{"type": "user", "message": {"content": [refused]}}] * 21, say("Done.")])
    assert "No such tool: Bash" in (await run_job())["error"]


async def test_a_fallback_carries_on_and_the_first_is_tried_again_later(
    claude, vault, host, model, run_job
):
    vault.configure(fallbacks=FALLBACK)
    claude.script([CREATE, say("You've hit your limit", True)], [say("Back.")])
    assert (await run_job())["model"] == "some-model"
    assert "New.md" in model.requests[0].results[0]
    assert vault.read("New.md").strip() == "Once."
    assert (await host.run_job("brief"))["model"] == "some-model"
    await host.jobs.retry_first_model()
    assert (await host.run_job("brief"))["answer"] == "Back."


async def test_as_a_fallback_it_is_told_what_was_done(claude, vault, model, run_job):
    fallbacks = [{"providerId": "claude-cli", "modelId": "--bad"}]
    vault.configure(activeProvider="work", activeModel="some-model", fallbacks=fallbacks)
    model.script(model_call("read_note", path="a.md"), error(402))
    assert (await run_job())["status"] == "ok"
    assert '"result": "alpha"' in claude.logged("prompt")[0]
    assert "--model=--bad" in claude.logged("arguments")[0]


@pytest.mark.parametrize("version", ["2.0.9", "3.0.0"])
async def test_a_version_not_known_to_be_confined_is_refused(claude, host, run_job, version):
    claude.install(version)
    assert "is refused" in (await run_job())["error"]
    assert claude.logged("pid") == []
    problems = [each for each in await host.doctor.examine() if each["level"] == "problem"]
    assert any("is refused" in each["message"] and not each["job_id"] for each in problems)


async def test_one_that_is_not_installed_hands_over(claude, vault, host, run_job):
    claude.program.unlink()
    vault.configure(fallbacks=FALLBACK)
    assert (await run_job())["model"] == "some-model"
    assert "is not installed" in str((await host.jobs.get("brief"))["warnings"])


async def test_a_synced_choice_starts_nothing_without_consent(claude, vault, host):
    await host.providers.use("work", "some-model")
    vault.add_job()
    vault.sync(activeProvider="claude-cli", activeModel="opus")
    assert "starts `claude`" in (await host.run_job("brief"))["error"]
    await host.doctor.examine()
    assert not (await host.providers.test("claude-cli"))["ok"]
    assert (claude.folder / "log").read_text() == ""
    await host.providers.use("claude-cli")
    assert (await host.run_job("brief"))["status"] == "ok"


async def test_it_is_never_local_and_is_sent_no_private_note(claude, vault, host, run_job):
    vault.configure(private=["Diary"])
    vault.write("Diary/Day.md", "SECRET")
    with pytest.raises(Invalid, match="cannot be marked as local"):
        await host.providers.mark_local("claude-cli")
    reads = [call("read_note", path="Diary/Day.md"), call("search_notes", query="secret")]
    claude.script([*reads, say("Done.")])
    await run_job()
    assert len(claude.logged("result")) == 2
    assert "SECRET" not in str(claude.logged("result") + claude.logged("prompt"))


async def test_a_form_is_checked_and_asked_again(claude, vault, run_job):
    claude.script([say("It is twelve.")], [say('```json\n{"total": 12}\n```')])
    vault.write("Inbox/b.md", "Paid twelve.")
    then = [{"tool": "create_note", "arguments": {"path": "Sum", "content": "{{answer.total}}"}}]
    await run_job(forEach={"folder": "Inbox"}, form={"fields": {"total": "number"}}, then=then)
    assert vault.read("Sum.md").strip() == "12"
    assert claude.logged("url") == [None, None]
    assert '"total"' in claude.logged("system")[0]
    assert "cannot be used" in claude.logged("prompt")[1]


async def test_chat(claude, host, run_job):
    claude.script([say("Three are due.")], [say("Because of Friday.")])
    await run_job()
    assert (await host.talk.tell("brief", "why three?"))["text"] == "Because of Friday."
    assert "Three are due." in claude.logged("system")[1] + claude.logged("prompt")[1]


def test_commands_list_test_and_examine_it(claude, cli):
    listed = {each["id"]: each["program"] for each in cli("providers", "--json")}
    assert (listed["claude-cli"]["path"], listed["codex-cli"]["path"]) == (
        str(claude.program),
        None,
    )
    assert claude.logged("asked") == []
    claude.script([call("ping", word="hello")])
    assert "called a tool" in cli("providers", "test", "claude-cli")
    assert claude.left_behind() == []
    assert "Claude Code 2.1.400" in cli("doctor")
    assert "npm install -g @openai/codex" in cli("providers", "use", "codex-cli")
    assert "`opencode models`" in cli("providers", "use", "opencode-cli", status=2)


async def test_one_that_answers_without_the_runs_tools_is_refused(claude, run_job):
    claude.program.write_text(f"#!/bin/sh\necho 2.1.400\necho '{json.dumps(say('Done.'))}'\n")
    assert "without connecting to the run's tools" in (await run_job())["error"]
