"""What shows only in use: a small vault is set up, its jobs are run, and the results are listed."""

import asyncio
import inspect
import json
import shlex
import subprocess
import sys
from datetime import date

from click.testing import CliRunner

import vault_runner
from tests.public_surface import facts, probe
from tests.support.model import call
from tests.support.vaults import MANUAL
from vault_runner import plugins
from vault_runner.cli import main

INTERNAL_ON_HOST = {"core", "places", "runtime", "paths"}
LISTINGS = (
    "jobs",
    "show everything",
    "runs",
    "history",
    "history --decisions",
    "log {run}",
    "costs",
    "search kiln",
    "approvals",
    "agents",
    "providers",
    "providers models work",
    "channels",
    "mcp-servers",
    "web",
    "projects",
    "config",
    "plugins",
    "doctor",
)
CHANGES = (
    "approve {approval}",
    "undo {run}",
    "add Extra Chore --daily 09:00",
    "edit extra --daily 10:00",
    "pause extra",
    "resume extra",
    "delete extra --yes",
    "signal nothing",
    "agents add Extra",
    "agents delete Extra",
)


class Commands:
    """Runs commands with --json, and gathers the keys of what they print."""

    def __init__(self):
        self.found = []

    def __call__(self, line, env=None, **values):
        words = [word.format(**values) for word in shlex.split(line)]
        result = CliRunner().invoke(main, ["--json", *words], env=env, catch_exceptions=False)
        if result.exit_code > 1 or not result.stdout:
            print(f"`vault-runner {line}` failed: {result.output}", file=sys.stderr)
            return None
        printed = json.loads(result.stdout)
        self.found.append(f"json {line}")
        self.found += (f"json {line}: gives {key}" for key in facts.keys_of_json(printed))
        return printed


def describe(vault, model):
    """The vault is the one that VAULT_RUNNER_VAULT names."""
    run = Commands()
    _set_up(vault, model, run)
    done = _run_jobs(model, run)
    for line in (*LISTINGS, *CHANGES):
        run(line, **done)
    yield from run.found
    yield from asyncio.run(_opened(vault))
    yield from _handed_to_plugins()
    yield from _tools(model.requests)
    for note in vault.run_notes():
        yield from (f"run note: has {name}" for name in note.metadata)
        yield f"run note: has curtis = {note['curtis']}"
    for key in facts.keys_of_json(vault.settings["plugins"]):
        if key.startswith("web"):  # the rest was not written by a command
            yield f"settings plugins: keeps {key}"
    for provider in run("providers"):
        if variable := provider["key_variable"]:
            yield f"environment {variable}: holds the key of {provider['id']}"
    yield from (f"plugin {each['id']}" for each in run("plugins") if each["id"] != "probe")


def _set_up(vault, model, run):
    """Give the vault a use for every built-in tool."""
    vault.write("Plan.md", "# Plan\n\nFire the kiln. [[Old]]\n\n- [ ] Glaze 📅 2026-10-20\n")
    vault.write("Old.md", "---\nstatus: open\n---\n[[Plan]] [[Missing]] #clay\n")
    vault.write("Costs.csv", "item,amount\nclay,12\n")
    vault.write("Work.ics", "")
    vault.write(".obsidian/daily-notes.json", '{"folder": "Daily"}')
    vault.write(f"Daily/{date.today()}.md", "- [ ] Sweep\n")  # noqa: DTZ011
    vault.write("AI/Curtis Memory.md", "- Likes clay.\n")
    vault.write("AI/Skills/tidy/SKILL.md", "Tidy up.\n")
    project = vault.root.parent / "project"
    project.mkdir()
    (project / "README.md").write_text("A project.\n")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)
    vault.configure(
        agents=[{"name": "Helper", "remote": True}],
        mcpServers=[{"name": "off", "url": model.url, "enabled": False}],
        plugins={
            "probe": {"enabled": True},
            "notifications": {"channels": {"phone": {"urlEnv": "VAULT_RUNNER_UNSET_URL"}}},
        },
    )
    run("projects add code {folder}", folder=project)
    run("web allow {host}", host=model.url.split("/")[2])
    run("web on")
    vault.add_job(
        "Everything",
        schedule=MANUAL,
        context="thread",
        agents=["Helper"],
        projects=["code"],
        notify={"channels": ["phone"], "when": "never"},
    )
    past = {"kind": "one_shot", "at": "2020-01-02T09:00:00"}
    vault.add_job("Missed", schedule=past, createdAt="2020-01-01T00:00:00Z")
    vault.add_job("Failing", schedule=MANUAL)


def _run_jobs(model, run):
    """Make each kind of run that is offered tools of its own."""
    run("tick")
    model.script(
        call("probe"),
        call("run_agent", name="Helper", task="Help."),
        "Helped.",
        call("create_note", path="New.md", content="New."),
        call("delete_note", path="Old.md"),
        call("ask_user", question="Which glaze?", options=["Blue"]),
    )
    finished = run("run everything")
    assert finished["approvals"], f"No approval waits after this run: {finished}"
    run("tell everything Hello")
    run("agent Helper Help")
    model.script(call("finish", outcome="failed", summary="It cannot be done."))
    run("run failing")
    run("fix failing")
    model.script(call("propose_job", name="Digest", when="daily at 9:00", prompt="Sum up."))
    run("new Digest")
    return {"run": finished["id"], "approval": finished["approvals"][0]["id"]}


async def _opened(vault):
    name, found = "python open_vault()", []
    async with vault_runner.open_vault(vault.root) as host:
        for member in set(facts.public(host)) - INTERNAL_ON_HOST:
            found += facts.of_members(name, host, [member])
            if not inspect.isroutine(group := getattr(host, member)):
                members = set(facts.public(group)) - INTERNAL_ON_HOST
                found += facts.of_members(
                    f"{name}.{member}", group, members if member == "vault" else _methods(group)
                )
        if hasattr(host.page, "tools"):  # with the arguments that work but are not offered
            for tool in await host.page.tools():
                if tool["name"] != "probe":
                    found += facts.of_input_schema(f"tool {tool['name']}", tool["parameters"])
        if "this-machine" in (await host.config.status()).values():
            found.append("environment VAULT_RUNNER_MACHINE")
    return found


def _methods(owner):
    kind = type(owner)
    return [name for name in facts.public(kind) if inspect.isfunction(getattr(kind, name))]


def _handed_to_plugins():
    handed = probe.handed
    assert "api" in handed, f"A plugin under {probe.ENTRY_POINT_GROUP} was not loaded"
    yield f"entry point group {probe.ENTRY_POINT_GROUP}"
    yield from (f"plugin event {kind}" for kind in handed.keys() - {"api", "context"})
    api, context = handed["api"], handed["context"]
    yield from facts.of_members("plugin api", api, facts.public(api))
    yield from facts.of_members("plugin api.host", api.host, facts.public(plugins.HostApi))
    yield from facts.of_fields("plugin api.vault_settings", type(api.vault_settings))
    yield from facts.of_fields("plugin event.outcome", type(handed["run_finished"].outcome))
    yield from facts.of_members("plugin context", context, facts.public(context))
    for name, members in (
        ("vault", facts.public(context.vault)),
        ("index", _methods(context.index)),
        ("staging", _methods(context.staging)),
        ("run", facts.public(plugins.RunHandle)),
    ):
        yield from facts.of_members(f"plugin context.{name}", getattr(context, name), members)


def _tools(requests):
    for request in requests:
        for offered in request.get("tools", ()):
            if (tool := offered["function"])["name"] != "probe":
                yield from facts.of_input_schema(f"tool {tool['name']}", tool["parameters"])
