import json
import re
import shlex
from datetime import datetime

import pytest
import yaml
from click.testing import CliRunner

from tests.support.model import call, error
from vault_runner.cli import main
from vault_runner.cli.demo import copy_sample_vault
from vault_runner.host.host import Host


def invoke(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_from_an_empty_folder_to_a_note_with_no_json_edited(tmp_path, model, monkeypatch, secrets):
    monkeypatch.chdir(tmp_path)
    for command in (
        ["init"],
        [
            "providers",
            "add",
            "work",
            "--url",
            f"{model.url}/chat/completions",
            "--price",
            "m",
            "1",
            "10",
        ],
        ["providers", "use", "work", "m"],
        ["keys", "set", "work"],
        ["agents", "add", "Librarian", "--tools", "vault", "--remote-invocation"],
        ["add", "Brief", "--prompt", "Go.", "--every", "1h30m", "--agent", "Librarian"],
        ["run", "Brief"],
    ):
        result = invoke(*command, input="the-key\n")
        assert result.exit_code == 0, result.output
    monkeypatch.chdir(tmp_path / "AI")
    [note] = json.loads(invoke("runs", "--where", "agent=librarian", "--json").stdout)
    assert (note["schedule"], note["cost_usd"]) == ("Every 90 minutes", 0.002)
    assert list(secrets.values()) == ["the-key"]
    assert "the-key" not in invoke("providers", "--json").output
    assert invoke("providers", "models", "work").output.split() == ["other-model", "some-model"]


def test_init_adds_a_base_and_overwrites_nothing(cli, vault):
    settings = vault.settings
    cli("init")
    base = yaml.safe_load(vault.read("AI/Scheduled/Runs.base"))
    assert base["filters"] == {"and": ['curtis == "scheduled-run"']}
    assert [view["groupBy"]["property"] for view in base["views"] if "groupBy" in view] == [
        "job",
        "status",
    ]
    vault.write("AI/Scheduled/Runs.base", "mine")
    cli("init")
    assert (vault.read("AI/Scheduled/Runs.base"), vault.settings) == ("mine", settings)


def test_a_renamed_config_folder_and_the_vault_variable(vault):
    vault.add_job()
    (vault.root / ".obsidian").rename(vault.root / ".mobile")
    environment = {"VAULT_RUNNER_VAULT": str(vault.root)}
    assert invoke("jobs", env=environment).exit_code == 2
    assert "Brief" in invoke("jobs", "--config-dir", ".mobile", env=environment).output


def test_add_prints_three_fire_times_and_edit_changes_only_what_is_given(cli, vault):
    assert cli("add", "Brief", "Go.", "--daily", "9:00", "--max-turns", "3").count(" 09:00\n") == 3
    cli("edit", "brief", "--cron", "@weekly", "--set", "limits.maxCostUsd=0.5", "--quiet")
    [job] = vault.settings["scheduledJobs"]
    assert job["schedule"] == {"kind": "cron", "expression": "@weekly"}
    assert (job["prompt"], job["limits"], job["quiet"]) == (
        "Go.",
        {"maxTurns": 3, "maxCostUsd": 0.5},
        True,
    )
    assert "At 00:00 on Sunday" in cli("show", "brief")
    cli("pause", "brief")
    assert cli("jobs", "--json")[0]["next_run"] is None
    cli("delete", "Brief")
    assert cli("jobs", "--json") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "breif"], 'Did you mean "brief"'),
        (["add", "Brief", "Go.", "--manual"], "already"),
        (["add", "New", "Go."], "Say when it runs"),
        (["add", "New", "Go.", "--daily", "9", "--manual"], "one schedule"),
        (["add", "New", "Go.", "--every", "-5m"], "not a span"),
        (["add", "New", "Go.", "--when", "at 8"], "8"),
        (["add", "New", "--daily", "09:00"], "prompt: is needed"),
        (["edit", "brief", "--set", "id=other"], "cannot change"),
        (["runs", "--since", "lately"], "not a span"),
        (["runs", "--where", "status"], "KEY=VALUE"),
        (["log", "nope"], "no run"),
        (["config", "set", "budget.daily", "5"], 'Did you mean "dailyUsd"'),
        (["add", "New", "Go.", "--on-created", "{1..40}-{1..40}.md"], "1,000 alternatives"),
        (["approve", "nope"], "no approval"),
        (["providers", "use", "nope", "m"], "no provider"),
        (["config", "set", "budget.dailyUsd", "lots"], "budget.dailyUsd"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_changes_nothing(arguments, cause, cli, vault):
    vault.add_job()
    before = vault.snapshot()
    assert cause in cli(*arguments, status=2)
    assert vault.snapshot() == before


def test_a_run_prints_one_completion_line_and_its_log_has_the_turns(cli, vault, model):
    vault.write("a.md", "alpha")
    vault.add_job()
    model.script(call("read_note", path="a.md"), "[bold]Done\x1b]0;title\x07")
    printed = cli("run", "brief")
    assert printed.count("✓ Brief: ok") == 1
    assert "[bold]Done]0;title" in printed
    log = cli("log", cli("history", "--json")[0]["id"])
    for line in (
        "Turn 1: called read_note (1,000 in, 100 out)",
        'read_note {"path": "a.md"}',
        "alpha",
        "Turn 2: answered",
    ):
        assert line in log
    assert "$0.0040" in cli("costs")


def test_the_job_that_init_suggests_can_be_added_and_tried(cli, vault):
    vault.write("Kiln.md", "- [ ] Fire 📅 2020-01-01\n")
    suggested = next(line for line in cli("init").splitlines() if "vault-runner add" in line)
    cli(*shlex.split(suggested)[1:])
    assert "Fire (overdue" in cli("run", "Task sweep", "--dry-run")


def test_a_dry_run_that_calls_no_model_costs_nothing(cli):
    cli("add", "--recipe", "Vault health")
    assert "Cost: nothing" in cli("run", "Vault health", "--dry-run")


def test_dry_run_review_approve_and_undo(cli, vault, model):
    vault.add_job(changes="review")
    model.otherwise = lambda request: (
        "Done." if request.results else call("create_note", path="n.md", content="new")
    )
    rehearsed = cli("run", "brief", "--dry-run")
    for part in ("Done.", "+new", "Would wait for approval", "Cost: $0.0040"):
        assert part in rehearsed
    run = cli("run", "brief", "--json")
    assert "+new" in cli("approvals")
    cli("approve", run["approvals"][0]["id"])
    assert cli("search", "new", "--json") == [{"path": "n.md", "line": 1, "excerpt": "new"}]
    cli("undo", run["id"])
    assert vault.read("n.md") is None
    assert "undone already" in cli("undo", run["id"], status=1)


def test_a_failed_or_gated_run_exits_1(cli, vault, model):
    vault.configure(agents=[{"name": "Librarian"}])
    vault.add_job()
    model.script(error(401))
    assert cli("run", "brief", "--json", status=1)["status"] == "error"
    assert "Remote invocation off" in cli("agent", "Librarian", "Go.", status=1)


def test_a_signal_runs_here_when_no_host_is_serving(cli, model):
    cli("add", "Deploy", "Go.", "--on-signal", "deploy")
    assert "✓ Deploy" in cli("signal", "deploy", '{"version": 7}')
    assert '"payload": {"version": 7}' in model.requests[0].text


@pytest.mark.parametrize(
    ("settings", "job", "cause"),
    [
        ({"agents": [{"name": "A"}]}, {"agentName": "A"}, "Remote invocation off"),
        ({"budget": {"dailyUsd": 0}}, {}, "daily budget of $0 is spent"),
        ({"owner": "elsewhere"}, {}, 'runs on "elsewhere"'),
        ({"activeProvider": "openai"}, {}, "no key"),
        ({}, {"promptFile": "Gone.md"}, "is missing"),
        ({}, {"schedule": {"kind": "daily", "time": "25:00"}}, "not a time of day"),
    ],
)
def test_doctor_says_why_a_job_does_not_fire(settings, job, cause, cli, vault):
    cli("tick")
    vault.configure(**settings)
    vault.add_job(**job)
    problems = [
        each["message"] for each in cli("doctor", "--json", status=1) if each["level"] == "problem"
    ]
    assert cause in " ".join(problems)


def test_doctor_wants_a_host_or_a_tick(cli, vault):
    vault.add_job()
    assert "No host is running" in cli("doctor", status=1)
    cli("tick")
    assert "Waiting for first run" in cli("doctor")


def test_the_demo_briefs_on_today_and_its_proposal_can_be_approved_and_undone(tmp_path, model):
    model.script("- [[Stock]]: Green tea is low.")
    model.otherwise = '{"folder": "Resources"}'
    result = invoke("demo", tmp_path / "demo", "--provider", model.url, "--model", "some-model")
    assert result.exit_code == 0, result.output
    [note] = (tmp_path / "demo/AI/Scheduled").glob("*Morning brief*.md")
    assert note.read_text(encoding="utf-8") in result.output
    assert str(note) in result.output
    assert "trigger: schedule" in result.output
    assert "[[Stock]]" in model.requests[0].text
    assert "Order green tea" in result.output
    for command, inbox_notes in (("approve", 2), ("undo", 3)):  # two choices are unsure
        id = re.search(rf"vault-runner {command} (\S+)", result.output.split("Try these")[1])[1]
        assert invoke(command, id, "--vault", tmp_path / "demo").exit_code == 0
        assert len(list((tmp_path / "demo/Inbox").glob("*.md"))) == inbox_notes
    assert "is in use" in invoke("demo", tmp_path / "demo").output


@pytest.mark.parametrize("hour", [0, 3, 7, 23])
async def test_the_demo_misses_a_slot_of_today_at_any_hour(tmp_path, model, hour):
    now = datetime(2026, 12, 29, hour, 10).astimezone()
    copy_sample_vault(tmp_path / "demo", now)
    async with Host(tmp_path / "demo", clock=lambda: now) as host:
        await host.providers.save("custom", {"baseUrl": model.url})
        await host.providers.use("custom", "some-model")
        await host.setup.miss_a_slot()
        [run] = await host.tick()
        assert "Order green tea" in await host.read_note(run["note"])


def test_the_shell_completes_commands_and_job_ids(vault):
    def complete(words):
        environment = {
            "_VAULT_RUNNER_COMPLETE": "bash_complete",
            "COMP_WORDS": f"vault-runner {words}",
            "COMP_CWORD": str(len(words.split())),
            "VAULT_RUNNER_VAULT": str(vault.root),
        }
        return invoke(env=environment).output.split()

    vault.add_job()
    assert "_VAULT_RUNNER_COMPLETE" in invoke("completion", "bash").output
    assert complete("res") == ["plain,resume"]
    assert complete("run b") == ["plain,brief"]


def test_add_warns_of_what_a_run_would_not_find(cli):
    printed = cli("add", "New", "Read [[Nope]] for {{dat}}.", "--manual", "--watch", "Inbxo")
    for warning in ("no note [[Nope]]", "{{dat}} is left as it is", "matches `watch` Inbxo"):
        assert warning in printed


def test_doctor_tells_a_job_that_paused_itself_from_one_paused_by_hand(cli, vault, model):
    vault.add_job("Failing", onFailure={"pauseAfter": 1})
    vault.add_job("Resting", enabled=False)
    model.script(error(401))
    cli("run", "failing", status=1)
    assert "vault-runner resume failing" in cli("doctor", "failing", status=1)
    assert "vault-runner resume resting" in cli("doctor", "resting")
