"""Text that a run has taken from a private or excluded note stays as private as the note."""

import json
from contextlib import closing

import pytest

from tests.support.model import call
from tests.support.receivers import Webhook
from tests.support.runs import create, move, run_with
from tests.support.site import Site
from tests.support.vaults import MANUAL
from vault_runner.errors import Refused
from vault_runner.web.mcp.tools import VaultTools

READ = ("read_note", {"path": "Journal/Day"})
LABEL = "vault_runner_quotes"


def add_board(vault, tool="list_tasks", **arguments):
    steps = [{"tool": tool, "arguments": arguments}]
    vault.add_job("Board", prompt="", steps=steps, output="Board", schedule=MANUAL)


@pytest.mark.parametrize(("folder", "label"), [("", "private"), ("Old", "excluded Old")])
async def test_an_output_and_a_run_note_that_quote_them_are_withheld(
    vault, host, model, sent, folder, label
):
    add_board(vault, folder=folder)
    board = await host.run_job("board")
    assert "SECRET task" in vault.read("Board.md")
    assert vault.run_notes()[0][LABEL] == [label]
    (vault.root / "Board.md").rename(vault.root / "Renamed.md")
    vault.add_job(prompt="Read [[Renamed]].")
    everywhere = ("search_notes", {"query": "task", "include_hidden": True})
    await run_with(host, model, ("read_note", {"path": board["note"]}), everywhere)
    assert "SECRET" not in sent()


async def test_an_output_that_quotes_none_of_them_gets_no_label(vault, host):
    vault.write("Plan.md", "- [ ] Order clay 📅 2026-10-20\n")
    add_board(vault, due_from="today")
    await host.run_job("board")
    assert "Order clay" in vault.read("Board.md")
    assert LABEL not in vault.read("Board.md")
    assert LABEL not in vault.run_notes()[0].metadata


async def test_a_local_model_cannot_make_a_private_note_public(vault, host, near):
    vault.write("Journal/Scan.pdf", "")
    vault.add_job(agentName="Near")
    untag = ("edit_note", {"path": "Visit", "old": " #health", "new": ""})
    unlabel = ("set_property", {"path": "Visit", "name": LABEL, "value": None, "remove": True})
    moves = move("Journal/Day", "Day"), move("Journal/Scan.pdf", "Scans/")
    result = await run_with(host, near, create("Before", "Open."), untag, unlabel, *moves)
    assert "stays on this machine" in near.requests[-1].results[-1]
    assert (await host.config.privacy())["private"] == ["Day.md", "Journal/Scan.pdf", "Visit.md"]
    await host.runs.undo(result["id"])
    assert vault.read("Visit.md") == "SECRET kiln visit #health\n"


async def test_one_private_item_does_not_label_the_others(vault, host, near):
    vault.add_job(agentName="Near", forEach={"folder": "/"}, output="About/{{title}}", tools=[])
    await host.run_job("brief")
    labelled = [LABEL in vault.read(f"About/{name}.md") for name in ("Day", "Plan", "Visit")]
    assert labelled == [True, False, True]


async def test_a_hosted_job_writes_in_a_private_note_unseen(vault, host, model, sent):
    vault.write("Visit.md", "SECRET [[Plan]] #health\n")
    vault.add_job(output="Journal/Day", goal={"condition": "It is done."})
    result = await run_with(host, model, move("Plan", "Scheme"))
    assert vault.read("Visit.md") == "SECRET [[Scheme]] #health\n"
    assert "Done." in vault.read("Journal/Day.md")
    await run_with(host, model, ("read_note", {"path": result["note"]}))
    assert "SECRET" not in sent()


async def test_a_chain_a_thread_and_a_chat_pass_nothing_on(vault, host, near, model, sent):
    vault.add_job(agentName="Near", context="thread", schedule=MANUAL)
    vault.add_job("Next", schedule={"kind": "event", "on": "run_finished", "job": "Brief"})
    near.script(call("read_note", path="Day"), call("keep_in_mind", text="SECRET"), "SECRET")
    near.otherwise = "It was SECRET."
    await host.run_job("brief")
    await host.talk.tell("brief", "What was it?")
    assert "SECRET" in near.requests[-1].text
    await host.tick()
    assert "Left out: it quotes private" in sent()
    await host.jobs.change("brief", {"agentName": "Far"})
    await host.talk.tell("brief", "last result")
    await host.talk.tell("brief", "And now?")
    assert "what earlier runs passed on" in (await host.run_job("brief"))["remarks"][0]
    await host.run_job("brief")
    assert "you: Done." in model.requests[-1].text
    assert "SECRET" not in sent()


async def test_delegation_passes_nothing_on_either_way(vault, host, near, model, sent):
    vault.add_job(agentName="Near", agents=["Far"])
    await run_with(host, near, READ, ("run_agent", {"name": "Far", "task": "SECRET"}))
    assert "written from a note that is private" in near.requests[-1].results[-1]
    vault.add_job("Boss", agents=["Near"])
    near.script(call("read_note", path="Day"), call("read_note", path="Letter"), "SECRET")
    await run_with(host, model, ("run_agent", {"name": "Near", "task": "Read Old/."}), job="boss")
    assert "is private or excluded" in near.requests[-1].results[-1]
    assert "SECRET" not in sent()


async def test_a_repair_cannot_name_an_excluded_folder(vault, host, model, sent):
    vault.add_job()
    model.script(call("finish", outcome="failed", summary="No."))
    await host.run_job("brief")
    model.script(call("propose_fix", explanation="It is there.", prompt="Read [[Letter]]."))
    assert not (await host.talk.fix("brief"))["approval"]
    assert "only the user may do" in sent()
    assert "SECRET" not in sent()


async def test_always_allow_does_not_cover_naming_an_excluded_folder(vault, host, model):
    vault.add_job()
    await host.talk.allow_always("brief", True)
    for prompt in ("Read Plan.", "Read Old/."):
        model.script(call("change_job", prompt=prompt), "Proposed.")
        await host.talk.tell("brief", "Make it better.")
        assert vault.settings["scheduledJobs"][0]["prompt"] == "Read Plan."


async def test_no_notice_and_no_address_carries_them(vault, host, near):
    with Webhook() as hook, closing(Site()) as site:
        await host.channels.save("phone", hook.url)
        plugins = vault.settings["plugins"] | {"web": {"allowedHosts": [site.host]}}
        vault.configure(tools={"web": True}, plugins=plugins)
        vault.add_job(agentName="Near", notify="phone")
        near.script(
            call("read_url", url=site.put("/before")),
            call("read_note", path="Day"),
            call("read_url", url=site.put("/SECRET")),
            call("send_notification", message="SECRET"),
            "SECRET",
        )
        await host.run_job("brief")
        await host.runtime.idle()
    assert site.asked == ["/before"]
    assert "Open its run note" in hook.messages[-1]
    assert "SECRET" not in json.dumps(hook.posts)


async def test_a_steps_message_about_a_private_note_only_points_to_the_run_note(vault, host):
    with Webhook() as hook:
        await host.channels.save("phone", hook.url)
        read = {"tool": "read_note", "arguments": {"path": "Day"}, "as": "day"}
        tell = {"tool": "send_notification", "arguments": {"message": "{{day.text}}"}}
        notify = {"channels": ["phone"], "when": "never"}
        vault.add_job(prompt="", steps=[read], then=[tell], notify=notify)
        run = await host.run_job("brief")
        await host.runtime.idle()
    assert hook.messages == [
        "Left out: it quotes private or excluded notes. The run's note has it."
    ]
    assert "SECRET" in vault.read(run["note"])


async def test_an_mcp_client_gets_none_of_it(vault, host, near):
    vault.configure(serveMcp={"writes": True})
    add_board(vault)
    board, tools = await host.run_job("board"), VaultTools(host)
    near.script(call("read_note", path="Day"), call("read_note", path="Letter"))
    answers = [
        await tools.call(name, arguments)
        for name, arguments in (
            ("list_notes", {}),
            ("search_notes", {"query": "kiln"}),
            ("run_agent", {"name": "Near", "task": "Read [[Letter]]."}),
            ("get_run", {"id": board["id"]}),
            ("list_runs", {}),
            ("list_jobs", {}),
        )
    ]
    assert answers[0]["paths"] == ["Plan.md"]
    assert "SECRET" not in json.dumps([answers, near.requests])
    for path in ("Journal/Day", "Old/Letter", "Board", board["note"]):
        with pytest.raises(Refused, match=r"is private|is excluded"):
            await tools.call("read_note", {"path": path})
    assert "SECRET" in await host.read_note("Journal/Day")
