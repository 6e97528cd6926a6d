"""What the paired chat is shown, and what its buttons and messages do."""

import json

import pytest

from tests.support.model import call
from tests.support.platforms import not_on_wine
from tests.support.processes import until
from tests.support.suggestions import folder, run_suggesting
from tests.support.telegram import Fault
from tests.support.vaults import MANUAL
from vault_runner.plugins import Event, Refused
from vault_runner.plugins.telegram import wording
from vault_runner.plugins.telegram.chat import STALE

pytestmark = pytest.mark.usefixtures("paired")


def add_chore(vault, *steps, name="Tidy", **keys):
    steps = [{"tool": tool, "arguments": arguments} for tool, arguments in steps]
    vault.add_job(name, prompt="", steps=steps, schedule=MANUAL, **keys)


def appending(path, text="More"):
    return "append_note", {"path": path, "content": text}


@pytest.fixture
async def proposal(vault, host, phone, paired):
    for name in "AB":
        vault.write(f"{name}.md", "Old\n")
    add_chore(vault, appending("A", "<b>new</b> *x*"), appending("B"), changes="review")
    await host.run_job("tidy")
    return await phone.gets("Tidy asks for your approval")


async def test_a_proposal_shows_its_items_and_is_approved_once(proposal, vault, phone, host):
    assert ("1. " in proposal["text"], "+<b>new</b> *x*" in proposal["text"]) == (True, True)
    assert list(proposal["buttons"]) == ["Approve", "Deny"]
    assert proposal["request"].keys() == {"link_preview_options"}
    assert json.loads(proposal["request"]["link_preview_options"]) == {"is_disabled": True}
    for label in ("Approve", "Approve", "Deny"):
        phone.press(proposal, label)
    await phone.settle(host)
    assert (phone.answers, proposal["has_buttons"]) == (["", STALE, STALE], False)
    assert (vault.read("B.md").count("More"), phone.texts[2:-1]) == (1, ["Tidy: Approved."])


async def test_a_proposal_is_denied(proposal, vault, phone, host):
    phone.press(proposal, "Deny")
    await phone.gets("Tidy: Denied.")
    assert (vault.read("A.md"), await host.approvals.list()) == ("Old\n", [])


async def test_a_button_is_for_the_proposal_as_it_was_shown(proposal, vault, phone, host):
    [waiting] = await host.approvals.list()
    (vault.root / "B.md").unlink()
    with pytest.raises(Refused, match="still waits"):
        await host.approvals.approve(waiting["id"])
    vault.write("B.md", "Old\n")
    phone.faults["answerCallbackQuery"] = [Fault(400, "Bad Request: query is too old")]
    phone.press(proposal, "Approve")
    await phone.gets(STALE)
    rest = await phone.gets("asks for your approval")
    assert ("A.md" in rest["text"], vault.read("B.md")) == (False, "Old\n")
    await host.approvals.deny(waiting["id"])
    host.runtime.plugins.emit(Event("tick"))
    await until(lambda: not rest["has_buttons"])


async def test_a_clash_is_told_without_its_lines_and_offered_again(vault, host, phone):
    vault.write("A.md", "## Plan\nOld\n")
    replacing = {"path": "A", "heading": "Plan", "content": "New"}
    add_chore(vault, ("replace_section", replacing), changes="review")
    await host.run_job("tidy")
    first = await phone.gets("asks for your approval")
    vault.write("A.md", "## Plan\nTyped since\n")
    phone.press(first, "Approve")
    await phone.gets("Tidy: ")
    assert (await phone.gets("asks for your approval"))["buttons"] != first["buttons"]
    assert ("Typed since" in str(phone.texts), "New" in vault.read("A.md")) == (False, False)


@pytest.mark.parametrize(("notes", "buttons"), [(40, ["Approve", "Deny"]), (160, ["Deny"])])
async def test_only_what_was_shown_whole_can_be_approved(vault, host, model, phone, notes, buttons):
    paths = [f"{'🍵' * 60} {number}.md" for number in range(notes)]
    for path in paths:
        vault.write(path, "Old\n")
    vault.add_job(changes="review")
    [approval] = (await run_suggesting(host, model, *(folder(p, "To") for p in paths)))["approvals"]
    await until(lambda: phone.sent[-1]["buttons"])
    assert (len(approval["items"]), list(phone.sent[-1]["buttons"])) == (notes, buttons)
    is_whole = all(each["words"] in "".join(phone.texts) for each in approval["items"])
    assert (is_whole, phone.refused) == ("Approve" in buttons, [])


async def test_unsure_items_are_marked_and_need_their_own_button(vault, host, model, phone):
    for name in "AB":
        vault.write(f"{name}.md", "Old\n")
    vault.add_job(changes="review")
    await run_suggesting(host, model, folder("A.md", "To"), folder("B.md", "To", is_sure=False))
    both = await phone.gets("B.md to To (unsure)")
    assert list(both["buttons"]) == ["Approve the 1 sure", "Approve all 2", "Deny"]
    phone.press(both, "Approve the 1 sure")
    rest = await phone.gets("B.md to To (unsure)")
    assert (vault.read("To/A.md"), vault.read("To/B.md")) == ("Old\n", None)
    phone.press(rest, "Approve all 1")
    await phone.gets("Brief: Approved.")
    assert vault.read("To/B.md") == "Old\n"


async def test_a_question_is_answered_by_a_button_or_a_reply(vault, host, model, phone):
    vault.add_job()
    long = "Keep " + "é" * 70
    model.script(call("ask_user", question="Which one?", options=["Delete", long]))
    await host.run_job("brief")
    asked = await phone.gets("Which one?")
    assert long in asked["text"]
    phone.press(asked, list(asked["buttons"])[1])
    phone.press(asked, "Delete")
    await phone.gets("next run gets your answer")
    model.script(call("ask_user", question="And when?"))
    await host.run_job("brief")
    phone.say("pause", reply_to=await phone.gets("And when?"))
    await phone.gets("next run gets your answer")
    model.script("Fine.")
    await host.run_job("brief")
    assert (long in model.requests[1].text, "pause" in model.requests[2].text) == (True, True)
    assert (phone.answers, (await host.jobs.get("brief"))["enabled"]) == (["", STALE], True)


async def test_a_reply_goes_to_the_chat_of_the_messages_job(vault, host, model, phone):
    vault.add_job()
    vault.add_job("Other")
    model.script("Tea is low. /undo @someone https://a.example", "Done too.", "Two tins.")
    await host.run_job("brief")
    await host.run_job("other")
    result = await phone.gets("Brief is done")
    assert result["text"].endswith("/\u200bundo @\u200bsomeone https:\u200b//a.example")
    phone.say("How much is left?", reply_to=result)
    await phone.gets("Brief: Two tins.")
    said = [each["text"] for each in (await host.talk.chat("brief"))["messages"]]
    assert said[-2:] == ["How much is left?", "Two tins."]


async def test_the_commands(vault, host, phone):
    vault.write("A.md", "Old\n")
    add_chore(vault, appending("A"), name="Add more", notify={"when": "never"})
    phone.say("/jobs")
    await phone.gets("Add more: ")
    phone.say("/run nothing")
    await phone.gets('There is no job "nothing"')
    phone.say("/run@vault_bot add more")
    done = await phone.gets("Add more is done")
    assert "More" in vault.read("A.md")

    phone.say("/undo")
    asked = await phone.gets("Undo them?")
    assert ("A.md" in asked["text"], "More" in vault.read("A.md")) == (True, True)
    phone.press(asked, "Undo")
    await phone.gets("Undone, in 1 note.")
    assert vault.read("A.md") == "Old\n"
    phone.say("/undo", reply_to=done)
    await phone.gets("nothing to undo")

    phone.say("/pause")
    phone.press(await phone.gets("Pause which job?"), "Add more")
    await phone.gets("Add more is paused.")
    assert (await host.jobs.get("add-more"))["state"] == "paused"
    phone.say("/resume", reply_to=done)
    await phone.gets("Add more is resumed.")
    assert len(await host.runs.history()) == 1


@not_on_wine("reports no changes in subfolders")
async def test_nothing_of_a_private_note_is_sent(vault, host, model, phone):
    vault.configure(private=["Journal", "#health"])
    await host.providers.mark_local(vault.settings["activeProvider"])
    vault.write("Journal/SECRET day.md", "- [ ] SECRET task\n")
    vault.write("SECRET pills.md", "#health\n")
    read = call("read_note", path="Journal/SECRET day")
    add_chore(vault, ("list_tasks", {}), name="Board", output="Board")
    add_chore(vault, appending("SECRET pills"), changes="review")
    vault.add_job()
    model.script(read, call("ask_user", question="SECRET?", options=["SECRET a"]), read, "SECRET b")
    for job in ("board", "tidy", "brief"):
        await host.run_job(job)
    board = await phone.gets("Board is done")
    assert list((await phone.gets("Tidy asks"))["buttons"]) == ["Deny"]
    assert (await phone.gets("Brief asks"))["buttons"] == {}
    for words in ("last result", "What is in my journal?"):
        phone.say(words, reply_to=board)
        await phone.gets(f"Board: {wording.STAYS_HERE}")
    phone.say("/undo")
    await phone.gets("Undo them?")
    phone.say("/jobs")
    await phone.settle(host)
    assert "SECRET b" in str(await host.talk.chat("board"))
    assert "SECRET" not in str(phone.sent)


async def test_a_note_that_has_become_private_is_no_longer_approved_here(proposal, vault, phone):
    vault.configure(private=["B"])
    phone.press(proposal, "Approve")
    assert list((await phone.gets(wording.STAYS_HERE))["buttons"]) == ["Deny"]
    assert (phone.answers, vault.read("B.md")) == ([STALE], "Old\n")
