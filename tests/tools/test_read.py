import json
import os
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.vault.sample_files import run_note, vault_with
from vault_runner.errors import VaultRunnerError
from vault_runner.tools.base import ToolContext
from vault_runner.tools.catalog import READ_TOOLS
from vault_runner.tools.toolbox import model_text
from vault_runner.vault.changes.staging import Staging, WriteRules
from vault_runner.vault.index import Index

NOW = datetime(2026, 10, 12, 0, 30, tzinfo=ZoneInfo("Europe/Berlin"))
NOTES = {
    ".obsidian/daily-notes.json": '{"folder": "Daily", "template": "Templates/Day"}',
    "Daily/2026-10-12.md": "Kiln day. [[Plan#Next steps|next]] ![[kiln.png]] [[Secret]]\n",
    "Work/Plan.md": '---\nstatus: Open\nrank: 10\ndue: 2026-10-20T09:00\nkind: ["[[Projects]]"]\n'
    "aliases: [Roadmap]\ntags: [work/kiln]\n---\n## Next: steps\n"
    "- [ ] Later 📅 2026-10-20\n- [ ] Late [due:: 2026-10-11]\n- [x] Done ^done\n- [ ] Undated\n",
    "Work/Old.md": "---\nstatus: done\nrank: 9\n---\n#workshop [[Old]] `[[Code]]`\n"
    "[[Roadmap]] [[Plan#Gone]] [[Plan#^done]] [[Plan#^gone]] [[Secret#Gone]]\n",
    "Work/costs.csv": "kind;amount\nClay;1,5\nGlaze;2\nclay;3\n",
    "Workshop/Secret.md": "kiln [[Plan]]\n- [ ] Hush #private 📅 soon\n",
    "Workshop/kiln.png": b"\x89PNG\xff",
    "AI/Run.md": run_note("kiln [[Old]]\n- [ ] Quoted"),
}


@pytest.fixture
def run(tmp_path):
    def start(files=NOTES, scope=()):
        vault = vault_with(tmp_path, files)
        index = Index(vault, tmp_path / "index.sqlite")
        staging = Staging(vault, WriteRules(scope=scope), index.linking_to)
        return ToolContext(vault, index, staging, NOW, run=None)

    return start


async def call(context, name, **arguments):
    [tool] = [tool for tool in READ_TOOLS if tool.name == name]
    return model_text(await tool.call(arguments, context))


async def listed(context, name, **arguments):
    return (await call(context, name, **arguments)).split("\n")[1:]


def test_the_tools_only_read_and_have_plain_schemas():
    assert {(tool.tool_class, tool.risk) for tool in READ_TOOLS} == {("vault", "read")}
    assert "anyOf" not in json.dumps([tool.brief_parameters for tool in READ_TOOLS])


@pytest.mark.parametrize("name", ["Work/Plan.md", "work/plan", "Plan", "[[Plan#Top|the plan]]"])
async def test_a_note_is_read_by_path_or_name(run, name):
    assert await call(run(), "read_note", path=name) == NOTES["Work/Plan.md"]


async def test_the_pages_of_a_long_note_join_up(run):
    text = "".join(f"line {n}\n" for n in range(1, 5000))
    context, parts, offset = run({"Long.txt": text, "Empty.md": ""}), [], 0
    while offset is not None:
        result = await call(context, "read_note", path="Long.txt", offset=offset)
        more = re.search(r"\n\(.*offset=(\d+)\.\)$", result)
        parts.append(result[: more.start()] if more else result)
        offset = int(more[1]) if more else None
    assert ("".join(parts), len(parts)) == (text, 4)
    assert await call(context, "read_note", path="Long.txt", line=4999) == "line 4999\n"
    assert await call(context, "read_note", path="Empty") == "(The note is empty.)"


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("read_note", {"path": "Nothing"}, 'no note "Nothing"'),
        ("read_note", {"path": "../Nothing"}, "outside the vault"),
        ("read_note", {"path": ".obsidian/daily-notes.json"}, "dot-folder"),
        ("read_note", {"path": "kiln.png"}, "is an image"),
        ("list_notes", {"folder": "Nowhere"}, "no folder"),
        ("list_notes", {"where": ["status"]}, "not a condition"),
        ("list_notes", {"changed_since": "lately"}, "not a time"),
        ("list_links", {"kind": "backlinks"}, "Give the path"),
        ("daily_note", {"date": "01/02/2026"}, "not a date"),
        ("read_table", {"path": "Plan"}, "not a table"),
    ],
)
async def test_bad_arguments_are_refused_by_cause(run, name, arguments, message):
    with pytest.raises(VaultRunnerError, match=message):
        await call(run(), name, **arguments)


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({"folder": "/work/"}, ["Work/Old.md", "Work/Plan.md"]),
        ({"folder": "Workshop", "attachments": True}, ["Workshop/kiln.png", "Workshop/Secret.md"]),
        ({"folder": "AI"}, []),
        ({"folder": "AI", "include_hidden": True}, ["AI/Run.md"]),
        ({"tag": "#Work"}, ["Work/Plan.md"]),
        ({"where": ["Status = open", "kind = Projects"]}, ["Work/Plan.md"]),
        ({"where": ["rank > 9"], "show": ["rank"]}, ["Work/Plan.md | rank: 10"]),
        ({"where": ["due <= 2026-10-20"]}, ["Work/Plan.md"]),
        ({"where": ["status !=", "status != open"]}, ["Work/Old.md"]),
    ],
)
async def test_notes_are_listed_by_folder_tag_and_property(run, arguments, names):
    assert await listed(run(), "list_notes", **arguments) == names


async def test_change_times_count_from_the_runs_own_time_and_zone(run):
    context = run({"New.md": "", "Old.md": ""})
    for name, age in (("New.md", 600), ("Old.md", 7200)):
        os.utime(context.vault.root / name, (NOW.timestamp() - age,) * 2)
    for since in ("today", "1h", "2026-10-12"):
        found, remark = await listed(context, "list_notes", changed_since=since)
        assert found == "New.md | changed 2026-10-12 00:20"
        assert remark.startswith("There is no history before")
    assert await listed(context, "list_notes", changed_before="1h") == [
        "Old.md | changed 2026-10-11 22:30"
    ]


async def test_long_results_are_counted_and_say_where_to_go_on(run):
    context = run({f"Many/{n:03}.md": "word" for n in range(130)})
    first = await call(context, "list_notes")
    assert first.startswith("Notes: 130\n")
    assert first.endswith("(30 more: call again with offset=100.)\nLargest folders: Many (130)")
    assert len(await listed(context, "list_notes", offset=100)) == 30
    assert (await call(context, "search_notes", query="word")).endswith("offset=20.)")
    assert "offset" not in await call(context, "search_notes", query="word", offset=110)


async def test_links(run):
    context = run()
    assert await listed(context, "list_links", kind="backlinks", path="Secret") == [
        "Daily/2026-10-12.md:1: [[Secret]]",
        "Work/Old.md:6: [[Secret#Gone]]",
    ]
    assert await listed(context, "list_links", kind="broken") == [
        "Work/Old.md:6: [[Roadmap]] (no such file; it is an alias of Work/Plan.md)",
        "Work/Old.md:6: [[Plan#Gone]] (no such heading)",
        "Work/Old.md:6: [[Plan#^gone]] (no such block)",
        "Work/Old.md:6: [[Secret#Gone]] (no such heading)",
        "Work/Plan.md:5: [[Projects]] (no such file)",
    ]
    orphans = await listed(context, "list_links", kind="orphans")
    assert orphans == ["Daily/2026-10-12.md", "Work/Old.md"]
    outgoing = await listed(context, "list_links", kind="outgoing", path="2026-10-12")
    assert outgoing[1] == "Daily/2026-10-12.md:1: ![[kiln.png]] (Workshop/kiln.png)"


async def test_tasks_come_soonest_first_and_a_bad_date_is_reported(run):
    context = run()
    assert await listed(context, "list_tasks", due_by="+8d") == [
        "- [[Work/Plan]] line 11: Late (overdue, due 2026-10-11)",
        "- [[Work/Plan]] line 10: Later (open, due 2026-10-20)",
        'Left out: 1 with no date in due ([[Workshop/Secret]] line 2 "not a date").',
    ]
    assert len(await listed(context, "list_tasks")) == 4
    assert len(await listed(context, "list_tasks", tag="private")) == 1
    assert len(await listed(context, "list_tasks", tag="work", status="all")) == 4


async def test_the_daily_note_is_that_of_the_runs_day(run):
    context = run()
    assert "Kiln day." in await call(context, "daily_note")
    missing = await call(context, "daily_note", date="yesterday")
    assert '"Daily/2026-10-11.md"' in missing
    assert "Templates/Day" in missing


async def test_a_table_is_listed_or_summed(run):
    context = run()
    assert await call(context, "read_table", path="costs.csv", where=["amount < 2"]) == (
        "Columns: kind | amount\nRows: 1\nClay | 1,5"
    )
    summed = await call(context, "read_table", path="costs.csv", group_by=["kind"], sum=["amount"])
    assert summed.endswith("Clay | 2 | 4.5\nGlaze | 1 | 2\nIn all: count = 3, amount = 6.5")


async def test_every_tool_sees_the_runs_staged_writes(run):
    context = run()
    context.staging.create("Fresh/Kiln.md", "#new [[Old]]\n- [ ] Fire it\n")
    context.staging.create("Daily/2026-10-13.md", "Tomorrow.")
    context.staging.delete("Workshop/Secret.md")
    hits = await call(context, "search_notes", query="kiln")
    assert hits.startswith("Fresh/Kiln.md:1:")
    assert "Secret.md" not in hits
    assert "Fire it" in await call(context, "read_note", path="kiln")
    assert await listed(context, "list_notes", folder="fresh", tag="new") == ["Fresh/Kiln.md"]
    assert "Hush" not in await call(context, "list_tasks")
    assert "[[Fresh/Kiln]] line 2" in await call(context, "list_tasks")
    assert "Old.md" not in await call(context, "list_links", kind="orphans")
    assert "[[Secret]] (no such file)" in await call(context, "list_links", kind="broken")
    assert "Tomorrow." in await call(context, "daily_note", date="+1d")
    with pytest.raises(VaultRunnerError, match="no note"):
        await call(context, "read_note", path="Workshop/Secret.md")


async def test_a_scope_hides_other_folders_from_every_tool(run):
    context = run(NOTES | {"Workshop/Bad.md": b"\xff"}, scope=("Work",))
    for name, arguments in [
        ("search_notes", {"query": "kiln"}),
        ("list_notes", {}),
        ("list_tasks", {}),
        ("list_links", {"kind": "backlinks", "path": "Plan"}),
        ("list_links", {"kind": "outgoing", "path": "Old"}),
        ("list_links", {"kind": "broken"}),
        ("list_links", {"kind": "orphans"}),
    ]:
        result = await call(context, name, **arguments)
        assert "Work/" in result
        assert not re.search(r"Workshop/|Daily/|Secret#Gone]] \(no", result)
    for name, arguments in [
        ("read_note", {"path": "Workshop/Secret.md"}),
        ("read_note", {"path": "Secret"}),
        ("list_notes", {"folder": "Workshop"}),
        ("daily_note", {}),
    ]:
        with pytest.raises(VaultRunnerError, match="outside this job's folders"):
            await call(context, name, **arguments)


async def test_notes_that_cannot_be_read_are_named_and_never_taken_for_empty(run):
    context = run({"Latin.md": b"caf\xe9", "Broken.md": "---\na: [\n---\n", "Fine.md": ""})
    for name, arguments in [
        ("search_notes", {"query": "cafe"}),
        ("list_tasks", {}),
        ("list_links", {"kind": "broken"}),
    ]:
        assert '"Latin.md" is not UTF-8' in await call(context, name, **arguments)
    fine, warning = await listed(context, "list_notes", where=["status ="])
    assert fine == "Fine.md"
    assert '"Broken.md" has properties that are not valid YAML' in warning
