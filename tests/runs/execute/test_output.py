"""`output`, and the steps whose results are shown."""

from tests.support.model import call

HOME = "---\nkind: home\n---\n# Home\n\n## Brief\n\nOld\n\n## Mine\n\nKeep this\n"
BRIEF = {"note": "[[Home]]", "heading": "Brief"}


async def test_the_answer_replaces_the_one_before_and_can_be_undone(vault, model, host):
    vault.write("Home.md", HOME)
    vault.add_job(output=BRIEF)
    model.script("# Today\n\n- [ ] Order tea\n\n![](https://example.com/a.png)", "Second")
    await host.run_job("brief")
    first = vault.read("Home.md")
    assert "## Brief\n\nOld\n\n### Today\n\n- ☐ Order tea" in first
    assert "![](https" not in first.replace("\\!", "")
    second = await host.run_job("brief")
    assert vault.read("Home.md") == HOME.replace("Old", "Old\n\nSecond")
    await host.runs.undo(second["id"])
    assert vault.read("Home.md") == first


async def test_under_review_the_note_is_as_it_was(vault, host):
    vault.write("Home.md", HOME)
    vault.add_job(output=BRIEF, changes="review")
    await host.run_job("brief")
    assert (vault.read("Home.md"), len(await host.approvals.list())) == (HOME, 1)


async def test_nothing_new_leaves_the_section(vault, model, host):
    vault.write("Home.md", HOME)
    vault.add_job(output=BRIEF, quiet=True)
    model.script(call("finish", outcome="nothing_new", summary="Nothing."))
    assert (await host.run_job("brief"))["status"] == "ok"
    assert vault.read("Home.md") == HOME


async def test_a_missing_daily_note_starts_from_its_template(vault, host):
    vault.write(".obsidian/daily-notes.json", '{"folder": "Days", "template": "Day"}')
    vault.write("Day.md", "# {{date}}\n\n## Brief\n\n## Log\n")
    vault.add_job(output={"note": "{{daily_note}}", "heading": "Brief"})
    await host.run_job("brief")
    assert vault.read("Days/2026-10-12.md") == "# 2026-10-12\n\n## Brief\nDone.\n\n## Log\n"


async def test_an_answer_with_no_place_is_kept_in_the_run_note(vault, model, host):
    vault.add_job(output="Elsewhere/Note", projects=["Mine"])
    vault.write("Mine/A.md", "")
    model.script("A costly answer")
    run = await host.run_job("brief")
    assert (run["status"], "A costly answer" in vault.read(run["note"])) == ("error", True)


async def test_each_note_may_have_an_output_of_its_own(vault, model, host):
    vault.write("In/Log.txt", "Plain words")
    each = {"folder": "In", "attachments": True}
    vault.add_job(forEach=each, output="Summaries/{{title}}", tools=[])
    model.script("In short")
    await host.run_job("brief")
    assert "Plain words" in model.requests[0].text
    assert vault.read("Summaries/Log.md") == "![[In/Log.txt]]\n\nIn short\n"


async def test_shown_steps_stand_above_the_answer_as_markdown(vault, host):
    vault.write("Plan.md", "- [ ] Order tea 📅 2026-10-12\n\n[[Gone]]\n")
    vault.write("Sales.csv", "kind,sum\ntea,2\ntea,3\n")
    table = {"path": "Sales.csv", "group_by": ["kind"], "sum": ["sum"]}
    steps = [
        {"tool": "list_tasks", "title": "Due", "show": True},
        {"tool": "list_links", "arguments": {"kind": "broken"}, "show": True},
        {"tool": "read_table", "arguments": table, "show": True},
        {"tool": "vault_overview"},
    ]
    vault.add_job(steps=steps)
    answer = (await host.run_job("brief"))["answer"]
    assert answer.startswith("## Due\n\n- Order tea (due 2026-10-12, [[Plan]])\n")
    assert "- `Gone` in [[Plan]] (no such file)" in answer
    assert "|\n| --- | --- | --- |\n| tea | 2 | 5 |" in answer
    assert (answer.endswith("\n\n---\n\nDone."), "Notes:" in answer) == (True, False)
