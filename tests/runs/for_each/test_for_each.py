"""`forEach`: a conversation for each note, in one run."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.model import Hold, call, error, say

CLIPPINGS = {"folder": "Clippings"}


def in_hand(request):
    return re.search(r'<note path="(.*?)">', request.text)[1]


def tag_it(request):
    if request.results:
        return "Tagged."
    return call("set_property", path=in_hand(request), name="topic", value="tea")


def tagged(vault, names="ABC"):
    return "".join(name for name in names if "topic: tea" in vault.read(f"Clippings/{name}.md"))


@pytest.fixture(autouse=True)
def clippings(vault, model):
    for name in "ABC":
        vault.write(f"Clippings/{name}.md", f"Text of {name}\n")
    vault.write("Other.md", "Elsewhere\n")
    model.otherwise = tag_it


async def test_each_note_has_its_own_conversation_and_turn_limit(vault, model, host):
    vault.add_job(prompt="Tag {{title}}.", forEach=CLIPPINGS, limits={"maxTurns": 2})
    run = await host.run_job("brief")
    assert (run["status"], tagged(vault), len(model.requests)) == ("ok", "ABC", 6)
    for request in model.requests:
        name = in_hand(request)[-4]
        assert re.findall(r"Text of (.)", request.text) == [name]
        assert (f"Tag {name}." in request.text, "finish" in request.tools) == (True, False)
    assert run["answer"].splitlines() == [f"- [[Clippings/{name}]]: Tagged." for name in "ABC"]
    assert len(list(vault.root.glob("AI/Scheduled/*.md"))) == 1
    await host.runs.undo(run["id"])
    assert tagged(vault) == ""


async def test_a_note_that_fails_is_named_and_leaves_no_half_edit(vault, model, host):
    model.otherwise = lambda request: (
        call("read_note", path="Other")
        if request.results and in_hand(request).endswith("B.md")
        else tag_it(request)
    )
    vault.add_job(forEach=CLIPPINGS, limits={"maxTurns": 3})
    run = await host.run_job("brief")
    assert (run["status"], tagged(vault)) == ("ok", "AC")
    assert run["answer"].startswith("Finished 2 of 3 notes. 1 failed.")
    assert "- [[Clippings/B]]: The run reached its limit of 3 turns" in run["answer"]


async def test_a_run_in_which_every_note_fails_is_an_error(vault, model, host):
    model.otherwise = lambda request: (
        "Done!" if request.results else call("edit_note", path="Gone", old="a", new="b")
    )
    vault.add_job(forEach=CLIPPINGS)
    run = await host.run_job("brief")
    assert run["status"] == "error"
    assert run["error"].startswith("All 3 notes that were tried failed.")


async def test_a_job_that_fails_on_every_note_gives_up_early(vault, model, host):
    for number in range(60):
        vault.write(f"Clippings/{number}.md", "Text")
    model.otherwise = "No JSON here."
    vault.add_job(forEach=CLIPPINGS, form={"properties": {"topic": ["tea"]}})
    assert (await host.run_job("brief"))["status"] == "error"
    assert len(model.requests) < 2 * 15  # an unreadable answer is asked for once more


async def test_at_a_cap_finished_notes_stay_and_the_next_run_takes_the_rest(vault, model, host):
    model.otherwise = say('{"topic": "tea"}')
    form = {"properties": {"topic": ["tea"]}}
    vault.add_job(forEach=CLIPPINGS, form=form, limits={"maxTokens": 2300})
    run = await host.run_job("brief")
    assert (run["status"], len(tagged(vault))) == ("ok", 2)
    assert "1 wait for the next run. The run reached its limit of 2,300 tokens" in run["answer"]
    await host.run_job("brief")
    assert (tagged(vault), len(model.requests)) == ("ABC", 3)
    await host.run_job("brief")  # every note has had its turn, so it starts again
    assert len(model.requests) == 5


async def test_a_filter_on_time_hands_on_what_it_did_not_reach(vault, model, host, clock):
    clock.now = datetime.now(UTC)
    model.otherwise = say('{"topic": "tea"}')
    recent, form = CLIPPINGS | {"changed_since": "1d"}, {"properties": {"topic": ["tea"]}}
    vault.add_job(forEach=recent, form=form, limits={"maxTokens": 2300})
    await host.run_job("brief")
    clock.advance(days=3)
    await host.run_job("brief")
    assert (tagged(vault), len(model.requests)) == ("ABC", 3)


async def test_the_time_limit_keeps_finished_notes_too(vault, model, host):
    slow = Hold()
    model.otherwise = lambda request: slow if "Text of C" in request.text else tag_it(request)
    vault.add_job(forEach=CLIPPINGS, limits={"maxDurationSeconds": 12})
    run = await host.run_job("brief")
    slow.release()
    assert (run["status"], tagged(vault)) == ("ok", "AB")
    assert "time limit of 12 seconds" in run["answer"]


async def test_an_outage_is_not_blamed_on_the_notes(vault, model, host):
    model.otherwise = error(401, "Bad key")
    vault.add_job(forEach=CLIPPINGS)
    run = await host.run_job("brief")
    assert (run["status"], "notes" in run["error"]) == ("error", False)


async def test_under_review_there_is_one_proposal_and_no_second_for_its_notes(vault, model, host):
    vault.add_job(forEach=CLIPPINGS, changes="review")
    await host.run_job("brief")
    again = await host.run_job("brief")
    [proposal] = await host.approvals.list()
    assert (tagged(vault), len(model.requests)) == ("", 6)
    assert again["answer"] == "There were no notes to work on."
    await host.approvals.approve(proposal["id"])
    assert tagged(vault) == "ABC"


async def test_true_means_the_notes_that_changed_and_run_now_no_others(vault, model, host, clock):
    vault.add_job(forEach=True, watch=["Clippings/**"], tools=[], changes="none")
    model.otherwise = "Read."
    await host.run_job("brief")
    vault.write("Clippings/B.md", "Text of B, again\n")
    await host.run_job("brief")
    await host.run_job("brief")
    asked = [in_hand(request)[-4] for request in model.requests]
    assert (sorted(asked[:3]), asked[3:]) == (list("ABC"), ["B"])


async def test_steps_for_each_note_need_no_model(vault, model, host):
    step = {"tool": "append_note", "arguments": {"path": "Other", "content": "- [[{{title}}]]"}}
    vault.add_job(prompt="", forEach=CLIPPINGS, steps=[step])
    assert (await host.run_job("brief"))["status"] == "ok"
    assert (re.findall(r"\[\[(.)", vault.read("Other.md")), model.requests) == (list("ABC"), [])


async def test_conversations_that_add_to_one_note_lose_nothing(vault, model, host):
    for number in range(30):
        vault.write(f"Clippings/N{number}.md", "Text")
    model.otherwise = lambda request: (
        "Listed."
        if request.results
        else call("append_note", path="Other", content=in_hand(request))
    )
    vault.add_job(forEach=CLIPPINGS)
    await host.run_job("brief")
    assert len(set(re.findall(r"Clippings/\S+", vault.read("Other.md")))) == 33


async def test_five_hundred_notes_take_tokens_in_proportion(vault, model, host):
    model.otherwise = '{"tags": ["tea"]}'
    sent, form = {}, {"properties": {"tags": ["tea", "travel"]}}
    for count in (500, 50):  # the 500 wait for approval, so neither run is shown examples
        for number in range(count):
            vault.write(f"Of {count:03}/{number:03}.md", f"Leaves, lot {number:03}\n")
        job, before = f"tag-{count}", len(model.requests)
        vault.add_job(job, forEach={"folder": f"Of {count:03}"}, form=form)
        assert (await host.run_job(job))["status"] == "ok"
        sent[count] = sum(len(request.text) for request in model.requests[before:])
    assert (len(model.requests), 9 < sent[500] / sent[50] < 12) == (550, True)
    [proposal] = await host.approvals.list()  # more notes than `maxChangedNotes`
    await host.approvals.approve(proposal["id"])
    assert all("tea" in vault.read(f"Of 500/{number:03}.md") for number in range(500))


async def test_a_folder_that_is_gone_fails_the_run(vault, host):
    vault.add_job(forEach={"folder": "Nowhere"})
    assert 'There is no folder "Nowhere"' in (await host.run_job("brief"))["error"]


@pytest.mark.parametrize(("columns", "sent"), [(["Order", "Total"], False), ([], True)])
async def test_an_item_is_shown_with_only_its_steps_columns(vault, model, host, columns, sent):
    vault.write("Orders.csv", "Order,Email,Total\nA-17,ann@example.org,12\n")
    step = {"tool": "read_table", "arguments": {"path": "Orders.csv"}, "as": "orders"}
    output = {"note": "Sent", "mode": "append", "template": "{{item.Email}}: {{answer}}"}
    vault.add_job(steps=[step | {"columns": columns}], forEach="orders", tools=[], output=output)
    model.script("Done.")
    await host.run_job("brief")
    [request] = model.requests
    assert ("A-17" in request.text, "ann@example.org" in request.text) == (True, sent)
    assert "ann@example.org: Done." in vault.read("Sent.md")
