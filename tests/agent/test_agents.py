import pytest

from tests.support.model import call
from vault_runner.agent.instructions import skills_named
from vault_runner.errors import Refused

LIBRARIAN = {"name": "Librarian", "systemPrompt": "You keep the vault tidy.", "remote": True}


@pytest.mark.parametrize(
    ("name", "advice"), [("Librarian", '"remote": true'), ("Nobody", "There is no agent")]
)
async def test_a_gated_or_unknown_agent_calls_no_model(name, advice, vault, model, host):
    vault.configure(agents=[{"name": "Librarian"}])
    vault.add_job(agentName=name)
    await host.run_job("brief")
    await host.run_agent(name, "Tidy up.")
    assert [(note["status"], advice in note.content) for note in vault.run_notes()] == [
        ("error", True)
    ] * 2
    assert model.requests == []
    assert advice in (await host.jobs.get("brief"))["agent_warning"]


async def test_an_agent_invoked_directly_gets_a_note_with_no_job(vault, model, host):
    vault.configure(agents=[LIBRARIAN | {"modelId": "other-model"}], systemPrompt="Be brief.")
    await host.run_agent("librarian", "Tidy up.")
    [note] = vault.run_notes()
    assert note.path == "AI/Scheduled/Librarian 2026-10-12 08-00.md"
    assert (note["agent"], note["trigger"], note["model"]) == ("Librarian", "manual", "other-model")
    assert not {"job", "job_id", "schedule", "slot"} & note.keys()
    assert "Be brief.\n\nYou keep the vault tidy." in model.requests[0].text


@pytest.mark.parametrize(
    ("settings", "agent"), [({}, {"vault": False}), ({"vault": False}, {"vault": True})]
)
async def test_a_ceiling_only_narrows_and_holds_where_calls_run(
    settings, agent, vault, model, host
):
    vault.write("Diary.md", "private words")
    vault.configure(agents=[LIBRARIAN | {"tools": agent}], tools=settings)
    vault.add_job(agentName="Librarian", prompt="Read [[Diary]].", watch="Diary.md")
    model.script(call("read_note", path="Diary.md"))
    await host.run_job("brief")
    assert "read_note" not in model.requests[0].tools
    assert "private words" not in model.requests[1].text


async def test_the_lower_of_the_agents_and_the_jobs_turn_limit_holds(vault, model, host):
    vault.configure(agents=[LIBRARIAN | {"maxTurns": 2}])
    vault.add_job(agentName="Librarian", limits={"maxTurns": 5})
    model.otherwise = call("list_notes")
    assert "agent's `maxTurns`" in (await host.run_job("brief"))["advice"]
    assert len(model.requests) == 2


async def test_linked_notes_date_zone_and_slot_are_in_the_prompt(vault, model, host, clock):
    vault.write("Work/Plan.md", "# Now\nship </note> it\n# Later\nrest\n")
    vault.add_job(prompt="Read [[plan#Now]] and [[Gone]], not `[[Code]]`.")
    await host.tick()
    clock.set("2026-10-13T07:00:00+02:00")
    await host.tick()
    text = model.requests[0].text
    assert '<note path="Work/Plan.md">\n# Now\nship &lt;/note> it\n</note>' in text
    assert "now Tuesday 2026-10-13 07:00, time zone Europe/Berlin" in text
    assert "slot Monday 2026-10-12 09:00" in text
    assert "[[Gone]], which was not read" in vault.run_notes()[0].content
    assert "[[Code]]" not in vault.run_notes()[0].content


async def test_the_front_of_the_prompt_is_the_same_for_every_run(vault, model, host, clock):
    vault.add_job()
    for _ in range(2):
        await host.run_job("brief")
        clock.advance(days=1)
    first, second = model.requests
    assert (first["messages"][0], first["tools"]) == (second["messages"][0], second["tools"])
    assert "Done." not in second.text


@pytest.mark.parametrize(("memory", "expected"), [("inherit", True), ("off", False)])
async def test_memory_bullets_join_the_system_prompt(memory, expected, vault, model, host):
    vault.write(
        "AI/Curtis Memory.md",
        "\ufeff# Memory\r\nProse.\r\n- `uv` over pip <!-- id:1 -->\r\n```\r\n- code\r\n```\r\n",
    )
    vault.configure(agents=[LIBRARIAN | {"memory": memory}])
    await host.run_agent("Librarian", "Go.")
    assert (
        model.requests[0]["messages"][0]["content"].endswith("user:\n- `uv` over pip") == expected
    )


async def test_skills_are_brought_in_and_unknown_ones_are_warned_of(vault, model, host):
    vault.write("AI/Skills/page-report/SKILL.md", "---\nname: x\n---\nReport by page.")
    vault.write("AI/Skills/tidy.md", "Tidy gently.")
    vault.add_job(prompt="Use /page-report, /Tidy and /nothing.")
    assert "no skill /nothing" in (await host.run_job("brief"))["remarks"][0]
    assert '<skill name="page-report">\nReport by page.' in model.requests[0].text
    assert "Tidy gently." in model.requests[0].text
    assert [
        skill["path"] is None for skill in (await host.previews.of_saved("brief"))["skills"]
    ] == [
        False,
        False,
        True,
    ]


def test_paths_and_addresses_are_not_skills():
    assert skills_named(
        "and/or /usr/bin https://x.org/a /notes.md 1/2 `/code` Inbox/today (/real)."
    ) == ["real"]


async def test_a_prompt_file_is_read_at_each_fire(vault, model, host):
    vault.add_job(prompt="", promptFile=True)
    assert "is missing" in (await host.run_job("brief"))["error"]
    vault.write("loop.md", "From the root.")
    await host.run_job("brief")
    vault.write("AI/loop.md", "From AI.")
    await host.run_job("brief")
    assert [request.text.splitlines()[-1] for request in model.requests] == [
        "From the root.",
        "From AI.",
    ]


async def test_a_late_weekly_review_covers_the_intended_week(vault, model, host, clock):
    vault.write(".obsidian/daily-notes.json", '{"folder": "Daily"}')
    vault.add_job(
        prompt="{{date}}|{{period}}|{{daily_note}}|{{other}}",
        schedule={"kind": "cron", "expression": "0 17 * * 5"},
    )
    await host.tick()
    for late in ("2026-10-19T10:00:00+02:00", "2026-10-24T10:00:00+02:00"):
        clock.set(late)
        await host.tick()
    assert [request.text.splitlines()[-1] for request in model.requests] == [
        "2026-10-16|2026-10-09 17:00 to 2026-10-16 17:00|Daily/2026-10-16.md|{{other}}",
        "2026-10-23|2026-10-16 17:00 to 2026-10-23 17:00|Daily/2026-10-23.md|{{other}}",
    ]


class TestHandingWorkOn:
    @pytest.fixture(autouse=True)
    def agents(self, vault):
        lead = {"name": "Lead", "remote": True, "tools": {"vault": False}}
        vault.configure(agents=[LIBRARIAN, lead, {"name": "Gated"}], maxConcurrentRuns=1)

    async def test_each_is_a_run_of_its_own_that_cannot_hand_on(self, vault, model, host):
        vault.add_job(agents=["Librarian"], changes="none")
        model.script(call("run_agent", name="Librarian", task="Group one."), "Sorted.", "All done.")
        run = await host.run_job("brief")
        helper = next(note for note in vault.run_notes() if note["agent"] == "Librarian")
        assert (helper["called_by"], helper.content) == (run["id"], "Sorted.")
        assert not {"run_agent", "create_note"} & set(model.requests[1].tools)
        assert model.requests[2].results == ["Sorted."]
        assert (await host.jobs.get("brief"))["month_cost_usd"] == pytest.approx(0.006)

    async def test_it_has_no_more_than_its_callers_ceiling(self, vault, model, host):
        vault.add_job(agentName="Lead", agents=["Librarian"])
        model.script(call("run_agent", name="Librarian", task="Read it."))
        await host.run_job("brief")
        assert model.requests[1].tools == ["finish"]

    @pytest.mark.parametrize(
        ("name", "cause"), [("Gated", "Remote invocation off"), ("Lead", "only to")]
    )
    async def test_it_must_be_listed_and_pass_the_gate(self, name, cause, vault, model, host):
        vault.add_job(agents=["Gated"])
        model.script(call("run_agent", name=name, task="Go."))
        await host.run_job("brief")
        assert cause in model.requests[1].results[0]

    async def test_it_counts_against_its_callers_caps(self, vault, model, host):
        vault.add_job(
            agents=["Librarian"], limits={"maxCostUsd": 0.004}, tools=["run_agent", "list_notes"]
        )
        model.script(call("run_agent", name="Librarian", task="Go."))
        model.otherwise = call("list_notes")
        assert "cost limit" in (await host.run_job("brief"))["error"]
        assert len(model.requests) == 2


async def test_jobs_follow_a_renamed_agent_and_hold_on_to_it(vault, host):
    vault.configure(agents=[LIBRARIAN])
    vault.add_job(agentName="Librarian")
    await host.agents.change("librarian", {"name": "Keeper"})
    assert vault.settings["scheduledJobs"][0]["agentName"] == "Keeper"
    with pytest.raises(Refused, match='used by job "Brief"'):
        await host.agents.delete("Keeper")
