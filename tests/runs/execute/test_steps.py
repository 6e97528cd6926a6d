"""A job's `steps` and `tools`."""

import pytest

from tests.support.model import call

PLAN = "- [ ] Order tea 📅 2026-10-12\n- [ ] Paint the shop 📅 2026-12-01\n"
DUE = {"tool": "list_tasks", "arguments": {"due_by": "{{date}}"}, "title": "Due"}
LOG = {"tool": "append_note", "arguments": {"path": "Plan", "content": "Seen on {{date}}"}}


@pytest.fixture(autouse=True)
def plan(vault):
    vault.write("Plan.md", PLAN)


async def test_the_model_is_given_what_the_steps_found(vault, model, host):
    vault.add_job(steps=[DUE], tools=[])
    run = await host.run_job("brief")
    [request] = model.requests
    assert (run["status"], request.tools) == ("ok", [])
    assert '<data about="Due">' in request.text
    assert ("Order tea" in request.text, "Paint" in request.text) == (True, False)
    logged = (await host.runs.events(run["id"]))[1]
    assert logged["message"] == 'Step 1: list_tasks {"due_by": "2026-10-12"} (rows in: 1, out: 1)'


async def test_with_no_prompt_the_steps_need_no_provider(vault, model, host):
    vault.configure(activeProvider=None, activeModel=None, providers={})
    vault.add_job(prompt="", steps=[DUE, LOG])
    assert (await host.previews.of_saved("brief"))["warnings"] == []
    rehearsed = await host.run_job("brief", dry_run=True)
    assert ("+Seen on 2026-10-12" in rehearsed["diff"], vault.read("Plan.md")) == (True, PLAN)
    run = await host.run_job("brief")
    assert (run["status"], run["cost_usd"], model.requests) == ("ok", None, [])
    assert run["answer"].startswith("## Due\n")
    assert vault.read("Plan.md").endswith("Seen on 2026-10-12\n")
    await host.runs.undo(run["id"])
    assert vault.read("Plan.md") == PLAN


async def test_a_step_that_fails_fails_the_run_and_lands_nothing(vault, model, host):
    vault.add_job(steps=[LOG, {"tool": "read_note", "arguments": {"path": "Gone"}}])
    run = await host.run_job("brief")
    assert run["error"].startswith('Step 2 (read_note) failed: There is no note "Gone"')
    assert (vault.read("Plan.md"), model.requests) == (PLAN, [])


async def test_a_note_that_reads_like_an_error_is_no_failure(vault, host):
    vault.write("Log.md", "Error: out of paper\n")
    vault.add_job(prompt="", steps=[{"tool": "read_note", "arguments": {"path": "Log"}}])
    assert (await host.run_job("brief"))["status"] == "ok"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"changes": "none"}, 'no tool "append_note"'),
        ({"agentName": "Blind"}, "the vault tools are switched off"),
        ({"agentName": "Shut"}, "Remote invocation off"),
        ({"projects": ["Other"]}, "outside this job's folders"),
    ],
)
async def test_steps_have_no_more_rights_than_a_model(vault, host, keys, cause):
    vault.write("Other/Note.md", "")
    blind = {"name": "Blind", "remote": True, "tools": {"vault": False}}
    vault.configure(agents=[blind, {"name": "Shut"}])
    vault.add_job(prompt="", steps=[LOG], **keys)
    assert cause in (await host.run_job("brief"))["error"]
    assert vault.read("Plan.md") == PLAN


async def test_steps_wait_for_review(vault, host):
    vault.add_job(prompt="", steps=[LOG], changes="review")
    run = await host.run_job("brief")
    assert (len(run["approvals"]), vault.read("Plan.md")) == (1, PLAN)


async def test_tools_narrows_what_is_offered_and_what_is_run(vault, model, host):
    vault.add_job(tools=["read_note", "read_url"], steps=[DUE])
    model.script(call("append_note", path="Plan", content="x"))
    await host.run_job("brief")
    assert model.requests[0].tools == ["read_note"]  # the web is off, and `tools` adds nothing
    assert 'no tool "append_note"' in model.requests[1].results[0]
    assert vault.read("Plan.md") == PLAN


async def test_a_run_whose_edits_all_failed_is_an_error(vault, model, host):
    vault.add_job()
    wrong = call("edit_note", path="Plan", old="coffee", new="tea")
    model.script(wrong, "I changed it.", wrong, call("append_note", path="Plan", content="x"))
    failed, recovered = await host.run_job("brief"), await host.run_job("brief")
    assert failed["error"].startswith("Every edit that the model tried failed.")
    assert recovered["status"] == "ok"


async def test_no_model_is_called_when_only_shown_steps_found_something(vault, model, host):
    vault.write("Plan.md", "- [ ] Order tins\n")
    steps = [{"tool": "list_tasks", "show": True}, {"tool": "read_calendar"}]
    vault.add_job(steps=steps, tools=[])
    assert "Order tins" in (await host.run_job("brief"))["answer"]
    assert model.requests == []


async def test_a_link_that_the_model_made_up_is_pointed_out(vault, model, host):
    vault.write("Plan.md", "")
    vault.add_job(steps=[{"tool": "list_notes"}], tools=[])
    model.script("See [[Plan]] and [[Budget]].")
    [remark] = (await host.run_job("brief"))["remarks"]
    assert "Budget" in remark
    assert "Plan" not in remark


async def test_a_template_lays_out_tasks_by_their_project(vault, host):
    vault.write("Work/Kiln.md", "- [ ] Fire\n- [x] Build\n")
    vault.write("Call.md", '---\nproject: "[[Kiln]]"\n---\n- [/] Ask [[Ines]]\n')
    vault.write("2026-10-12.md", "- [ ] Sweep the [[Shop]]\n")
    layout = "{% for each in left %}{{each.count}} in {{each.rows.text|join('+')}};{% endfor %}"
    step = {"tool": "list_tasks", "arguments": {"status": "all"}, "where": ["open = true"]}
    vault.add_job(
        prompt="", steps=[step | {"groupBy": ["project"], "as": "left", "template": layout}]
    )
    answer = (await host.run_job("brief"))["answer"]
    assert answer == "2 in Ask [[Ines]]+Fire;2 in Order tea+Paint the shop;1 in Sweep the [[Shop]];"
