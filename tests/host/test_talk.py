"""Creating, changing and mending jobs in words. DRAFTS are the scripted agent's proposals."""

import pytest

from tests.support.model import Hold, call, error
from tests.support.processes import until
from vault_runner.errors import Refused
from vault_runner.host.talk.quick_commands import quick_command

ORDERS = "every weekday at 9:00, collect new orders from the spreadsheet and send me a summary"
REMINDER = "remind me in two days to renew the domain"
POLLER = "check this every ten minutes, tell me when it finishes, then stop"
TRIAGE = "every hour /triage the inbox, and never report the same thing twice"
DRAFTS = {
    ORDERS: {
        "name": "Orders",
        "when": "weekdays at 9:00",
        "prompt": "Sum up the new rows of Orders.csv.",
        "watch": ["Orders.csv"],
    },
    REMINDER: {"name": "Domain", "when": "in two days", "prompt": "Remind me to renew the domain."},
    POLLER: {
        "name": "Export",
        "when": "every ten minutes",
        "prompt": "Read [[Export]]. Once it says done, finish with stop_condition_met.",
        "quiet": True,
    },
    TRIAGE: {
        "name": "Triage",
        "when": "hourly",
        "prompt": "Use /triage on Inbox.",
        "context": "thread",
        "quiet": True,
    },
}


@pytest.fixture(autouse=True)
def notes(vault):
    vault.write("Orders.csv", "id,total\n1,20\n")
    vault.write("Export.md", "running")
    vault.write("AI/Skills/triage/SKILL.md", "Sort by urgency.")


def job(vault):
    [saved] = vault.settings["scheduledJobs"]
    return saved


@pytest.fixture
def create(cli, model):
    def create(words, *flags):
        model.script(call("propose_job", **DRAFTS[words]))
        return cli("new", words, *flags)

    return create


def test_a_draft_shows_our_fire_times_and_saves_nothing_without_yes(create, vault):
    printed = create(ORDERS)
    assert "At 09:00 on Monday through Friday (5 runs a week)" in printed
    assert printed.count(" 09:00\n") == 3
    assert "changes nothing" in printed
    assert "Nothing was saved" in printed
    assert "scheduledJobs" not in vault.settings


def test_the_orders_summary_is_created_then_managed(create, cli, vault, model):
    create(ORDERS, "--yes")
    assert job(vault)["schedule"] == {"kind": "cron", "expression": "0 9 * * 1-5"}
    model.script("One order, 20 in all.")
    assert "One order" in cli("tell", "orders", "run it")
    asked = len(model.requests)
    assert "One order" in cli("tell", "orders", "last result")
    assert "It waits" in cli("tell", "orders", "change this to weekdays at 8:30")
    assert job(vault)["schedule"]["expression"] == "0 9 * * 1-5"
    cli("approve", cli("approvals", "--json")[0]["id"])
    assert job(vault)["schedule"]["expression"] == "30 8 * * 1-5"
    cli("tell", "orders", "Pause this.")
    assert job(vault)["enabled"] is False
    cli("tell", "orders", "delete this schedule", "--yes")
    assert vault.settings["scheduledJobs"] == []
    assert len(model.requests) == asked


def test_the_reminder_is_created_then_moved(create, cli, vault):
    create(REMINDER, "--yes")
    first = job(vault)["schedule"]
    cli("tell", "domain", "move it to in three days", "--yes")
    assert first["kind"] == "one_shot"
    assert job(vault)["schedule"]["at"] > first["at"]


def test_the_poller_is_quiet_then_tells_and_stops(create, cli, vault, model):
    create(POLLER, "--yes")
    model.script(
        call("finish", outcome="nothing_new"),
        call("finish", outcome="stop_condition_met", summary="It is done."),
    )
    cli("tell", "export", "run")
    assert vault.run_notes() == []
    cli("tell", "export", "run")
    assert [note.content for note in vault.run_notes()] == ["It is done."]
    assert cli("jobs", "--json")[0]["state"] == "completed"


def test_the_triage_uses_its_skill_and_knows_what_it_reported(create, cli, model):
    create(TRIAGE, "--yes")
    model.script("The invoice is urgent.", "I will skip newsletters.")
    cli("run", "triage")
    cli("tell", "triage", "ignore newsletters from now on")
    cli("run", "triage")
    for text in ("Sort by urgency.", "The invoice is urgent.", "ignore newsletters"):
        assert text in model.requests[-1].text


def test_a_question_is_printed_and_nothing_is_saved_even_with_yes(cli, vault, model):
    model.script(call("ask_user", question="Which spreadsheet?", options=["Orders.csv"]))
    assert "Which spreadsheet?" in cli("new", ORDERS, "--yes", status=1)
    assert "scheduledJobs" not in vault.settings


def test_a_draft_whose_dry_run_fails_is_not_saved(cli, vault, model):
    model.script(call("propose_job", **DRAFTS[ORDERS]), error(404))
    assert cli("new", ORDERS, "--yes", "--dry-run", "--json", status=1)["saved"] is None
    assert "scheduledJobs" not in vault.settings


async def test_mistakes_in_a_draft_go_back_to_the_agent(host, model):
    good = DRAFTS[ORDERS]
    wrong = (
        {"when": "every morning"},
        {"channels": ["slack"]},
        {"prompt": "Use /nothing"},
        {"remote": True},
    )
    model.script(
        *(call("propose_job", **good | fields) for fields in wrong), call("propose_job", **good)
    )
    draft = await host.talk.draft(
        ORDERS, [{"question": "Which?", "answer": "Orders.csv"}], name="Mine"
    )
    results = model.requests[-1].results
    for word, result in zip(
        ("morning", 'no channel "slack"', "no skill", "remote"), results, strict=True
    ):
        assert word in result
    assert "The user replied: Orders.csv" in model.requests[0].text
    assert "create_note" not in model.requests[0].tools
    assert draft["job"]["name"] == "Mine"
    assert draft["preview"]["next_runs"][0] == "2026-10-12T09:00:00+02:00"


@pytest.mark.parametrize(
    ("step", "applies"),
    [
        (call("change_job", when="mondays 08:00", prompt="Be brief."), True),
        (call("change_job", changes="none"), True),
        (call("change_job", max_cost_usd=0.5), True),
        (call("change_job", changes="apply"), False),
        (call("change_job", max_cost_usd=5), False),
        (call("change_job", max_cost_usd=0), False),
        (call("change_job", agent="Librarian"), False),
        (call("delete_job"), False),
    ],
)
async def test_always_never_covers_wider_permissions_caps_or_deletion(
    step, applies, host, vault, model
):
    vault.configure(agents=[{"name": "Librarian", "remote": True}])
    saved = {
        "name": "Brief",
        "prompt": "Go.",
        "schedule": "daily at 09:00",
        "changes": "review",
        "limits": {"maxCostUsd": 1},
    }
    await host.talk.accept(saved, always=True)
    before = job(vault)
    model.script(step)
    [approval] = (await host.talk.tell("brief", "make it so"))["approvals"]
    assert approval["state"] == ("approved" if applies else "waiting")
    assert (job(vault) != before) == applies


async def test_a_name_changes_only_when_the_user_gives_it(host, vault, model):
    await host.talk.accept({"name": "Brief", "prompt": "Go.", "schedule": "hourly"}, always=True)
    model.script(call("change_job", name="Shorter brief", prompt="Be short."), "Done.")
    await host.talk.tell("brief", "keep it short")
    assert (job(vault)["name"], job(vault)["prompt"]) == ("Brief", "Be short.")
    model.script(call("change_job", name="Daybreak"))
    await host.talk.tell("brief", "call it Daybreak")
    assert job(vault)["name"] == "Daybreak"


async def test_a_change_is_refused_if_the_user_edited_that_key_meanwhile(host, vault, model):
    vault.add_job()
    model.script(call("change_job", prompt="Theirs."))
    [approval] = (await host.talk.tell("brief", "reword it"))["approvals"]
    vault.configure(scheduledJobs=[job(vault) | {"prompt": "Mine."}])
    with pytest.raises(Refused, match="edited since"):
        await host.approvals.approve(approval["id"])
    assert job(vault)["prompt"] == "Mine."


async def test_reports_are_unread_until_the_chat_is_opened(host, vault, model):
    vault.add_job()
    model.script(call("create_note", path="Plan.md", content="x"), "Planned.")
    await host.run_job("brief")
    assert (await host.jobs.get("brief"))["unread"]
    [report] = (await host.talk.chat("brief"))["messages"]
    assert (report["text"], report["files"][0]["path"]) == ("Planned.", "Plan.md")
    assert report["run"]["note_url"].startswith("obsidian://open?vault=My%20vault&file=AI%2F")
    assert not (await host.jobs.get("brief"))["unread"]


async def test_chat_sees_results_keeps_the_jobs_permissions_and_stays_out_of_fresh_runs(
    host, vault, model
):
    vault.add_job(changes="none")
    model.script("Three tasks are due.", "Because of Friday.")
    await host.run_job("brief")
    assert (await host.talk.tell("brief", "why three?"))["text"] == "Because of Friday."
    assert "Three tasks are due." in model.requests[1].text
    assert "create_note" not in model.requests[1].tools
    await host.run_job("brief")
    assert "why three?" not in model.requests[2].text
    assert len(vault.run_notes()) == 2


async def test_a_runs_question_is_announced_and_its_answer_reaches_the_next_run_only(
    host, vault, model, said
):
    vault.add_job()
    model.script(call("ask_user", question="Archive old drafts?", options=["Yes", "No"]))
    await host.run_job("brief")
    await host.runtime.idle()
    assert "Question: Archive old drafts?" in said[-1]
    assert (await host.talk.chat("brief"))["question"]["options"] == ["Yes", "No"]
    await host.talk.tell("brief", "yes")
    assert (await host.talk.chat("brief"))["question"] is None
    await host.run_job("brief")
    await host.run_job("brief")
    assert ["The user answered: yes" in request.text for request in model.requests] == [
        False,
        True,
        False,
    ]


async def test_a_run_can_only_propose_one_single_follow_up(host, vault, model, clock):
    vault.add_job(changes="review")
    model.script(
        call("change_job", prompt="Mine now."),
        call("propose_follow_up", when="hourly", task="Again."),
        call("propose_follow_up", when="in two days", task="Chase the reply."),
        call("propose_follow_up", when="in three days", task="And again."),
    )
    [approval] = (await host.run_job("brief"))["approvals"]
    assert [result.startswith("Error") for result in model.requests[-1].results] == [
        True,
        True,
        False,
        True,
    ]
    assert job(vault)["prompt"] == "Do the chore."
    await host.approvals.approve(approval["id"])
    follow_up = vault.settings["scheduledJobs"][1]
    assert (follow_up["prompt"], follow_up["changes"]) == ("Chase the reply.", "review")


def reads_its_note(request):
    if "There is no such note" in request.text:
        return call("finish", outcome="failed", summary="The note Plan is missing.")
    return "Read it."


MEND = call("propose_fix", explanation="Plan is now Roadmap.", prompt="Sum up [[Roadmap]].")


@pytest.fixture
def broken(vault, model):
    vault.write("Roadmap.md", "Ship it.")
    model.otherwise = reads_its_note
    return lambda **keys: vault.add_job(prompt="Sum up [[Plan]].", **keys)


def test_fix_proves_a_repair_applies_it_when_allowed_and_reverts_it(broken, cli, vault, model):
    broken()
    cli("run", "brief", status=1)
    model.script(MEND)
    assert "passed" in cli("fix", "brief", "--yes")
    assert "The note Plan is missing" in model.requests[1].text
    assert "Ship it." in model.requests[2].text
    cli("run", "brief")
    cli("fix", "brief", "--revert")
    assert job(vault)["prompt"] == "Sum up [[Plan]]."


async def test_auto_fix_mends_a_renamed_note(broken, host, vault, model, clock, said):
    broken(onFailure={"autoFix": True})
    await host.tick()
    model.script(reads_its_note, MEND)
    clock.advance(hours=1)
    await host.tick()
    await host.runtime.idle()
    assert job(vault)["prompt"] == "Sum up [[Roadmap]]."
    assert (await host.talk.chat("brief"))["fix"]["before"] == {"prompt": "Sum up [[Plan]]."}
    assert "Auto-fix changed its prompt" in said[-1]
    clock.advance(days=1)
    assert [run["status"] for run in await host.tick()] == ["ok"]


async def days(host, clock, count):
    await host.tick()
    for _ in range(count):
        clock.advance(days=1)
        await host.tick()
    await host.runtime.idle()


async def test_what_cannot_be_mended_is_tried_and_announced_once(
    broken, host, vault, model, clock, said
):
    broken(onFailure={"autoFix": True})
    model.script(
        reads_its_note, call("propose_fix", explanation="A guess.", prompt="Sum up [[Plans]].")
    )
    await days(host, clock, 3)
    assert sum("could not be mended" in line for line in said) == 1
    assert sum("propose_fix" in request.tools for request in model.requests) == 1
    assert all(run.outcome.repeated for run in host.runtime.services.ledger.runs.ended("brief", 9))
    assert job(vault)["prompt"] == "Sum up [[Plan]]."


async def test_a_fix_that_does_not_hold_is_announced(broken, host, model, clock, said):
    broken(onFailure={"autoFix": True})
    model.script(reads_its_note, MEND, "Proved.", error(404))
    await days(host, clock, 2)
    assert "still fails after its fix" in said[-1]
    assert len(model.requests) == 4


async def test_auto_fix_leaves_anything_but_the_prompt_to_the_user(host, vault, model, clock):
    vault.write("New.md", "Do it.")
    vault.add_job(promptFile="Old.md", onFailure={"autoFix": True})
    model.script(call("propose_fix", explanation="It was renamed.", prompt_file="New.md"))
    await days(host, clock, 1)
    assert job(vault)["promptFile"] == "Old.md"
    assert "Task from a note" in (await host.approvals.list())[0]["summary"]


async def test_a_passing_fault_is_never_handed_to_fix(host, vault, model):
    vault.add_job(onFailure={"autoFix": True})
    model.otherwise = error(503)
    await host.run_job("brief")
    await host.tick()
    with pytest.raises(Refused, match="nothing to mend"):
        await host.talk.fix("brief")
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    "words",
    ["run the numbers again", "pause on weekends", "delete the old rows", "why did it pause?"],
)
def test_other_words_are_no_quick_command(words):
    assert quick_command(words) is None


async def test_auto_fix_never_overwrites_a_prompt_that_was_edited_meanwhile(
    broken, host, vault, model, clock
):
    def edit_during_the_dry_run(_):
        vault.configure(scheduledJobs=[job(vault) | {"prompt": "Mine."}])
        return "Proved."

    broken(onFailure={"autoFix": True})
    model.script(reads_its_note, MEND, edit_during_the_dry_run)
    await days(host, clock, 1)
    assert job(vault)["prompt"] == "Mine."


async def test_always_does_not_renew_a_goals_caps(host, vault, model):
    goal = {"condition": "Never.", "maxRuns": 1}
    await host.talk.accept(
        {"name": "Brief", "prompt": "Go.", "schedule": "hourly", "goal": goal}, always=True
    )
    await host.run_job("brief")
    model.script(call("change_job", enabled=True))
    assert (await host.talk.tell("brief", "carry on"))["approvals"][0]["state"] == "waiting"


async def test_an_answer_given_during_a_run_is_not_lost(host, vault, model):
    vault.add_job()
    model.script(
        call("ask_user", question="First?"), hold := Hold(call("ask_user", question="Second?"))
    )
    await host.run_job("brief")
    run = await host.jobs.run("brief")
    await until(hold.reached.is_set)
    await host.talk.answer("brief", "one")
    hold.release()
    await host.runs.wait(run["id"])
    await host.talk.answer("brief", "two")
    await host.run_job("brief")
    assert model.requests[-1].text.count("The user answered") == 2


@pytest.mark.parametrize("way", ["command", "chat"])
@pytest.mark.parametrize("dry_run", [False, True])
async def test_deleting_a_job_stops_its_run_before_it_writes(vault, model, host, way, dry_run):
    vault.add_job()
    model.script(held := Hold(call("create_note", path="Late.md", content="x")), "Done.")
    started = await host.jobs.run("brief", dry_run)
    await until(held.reached.is_set)
    if way == "chat":
        [approval] = (await host.talk.tell("brief", "delete it"))["approvals"]
        assert (await host.approvals.approve(approval["id"]))["state"] == "approved"
    else:
        await host.jobs.delete("brief")
    held.release()
    ended = await host.runs.wait(started["id"])
    assert (ended["status"], ended["error"]) == ("error", "Its job was deleted.")
    assert (vault.read("Late.md"), await host.jobs.list()) == (None, [])


async def test_a_draft_starts_from_the_nearest_recipe(host, vault, model):
    vault.write("Web/Saved/Article.md", "Text")
    model.script(
        call(
            "propose_job",
            recipe="Tag new clippings",
            when="daily at 20:00",
            inputs={"clippings": "Web/Saved"},
        )
    )
    job = (await host.talk.draft("tag what I clip into web/saved, each evening"))["job"]
    assert '"clippings": "Clippings folder (folder): Clippings"' in model.requests[0].text
    assert (job["watch"], job["forEach"]) == (["Web/Saved/**"], True)
    assert job["schedule"] == {"kind": "daily", "time": "20:00"}


async def test_a_draft_may_have_steps_and_an_output(host, model):
    keys = {"steps": [{"tool": "list_tasks"}], "tools": [], "output": {"note": "Home"}}
    model.script(call("propose_job", name="Tasks", when="hourly", **keys))
    job = (await host.talk.draft("put my tasks on Home every hour"))["job"]
    assert ({key: job[key] for key in keys}, job["changes"]) == (keys, "review")


async def test_no_recipe_takes_the_place_of_a_skill(host, vault, model):
    vault.configure(providers={"work": {"baseUrl": model.url, "tools": False}})
    model.script("Triage")
    assert "/triage" in (await host.talk.draft(TRIAGE))["job"]["prompt"]
    assert "Inbox filing" not in model.requests[0].text


def test_a_draft_with_steps_and_no_prompt_is_shown_and_saved(cli, vault, model):
    model.script(call("propose_job", recipe="Vault health"))
    assert "From the recipe Vault health" in cli("new", "find my broken links", "--yes")
    assert (len(job(vault)["steps"]), "prompt" in job(vault)) == (2, False)
