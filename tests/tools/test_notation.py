"""Notes, tables and boards as people write them, through the tools of a real run."""

import json
import os

import pytest

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
BOARD = f"---\nkanban-plugin: board\n---\n\n## Log\n\n- [ ] a\n\n\n{SETTINGS}"
TABLE = "| a |\n|---|\n| 1 |\n"
HIDDEN = "## Log\n%%\n## Old\n- [ ] hidden\n%%\n- a\n"
WEEK = "## Mon\n### Notes\n- a\n## Tue\n### Notes\n- c\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    ("before", "heading", "content", "after"),
    [
        (BOARD, "Log", "- [ ] b", BOARD.replace("a\n\n\n", "a\n- [ ] b\n\n\n")),
        ("## Log\n- a\n\n---\n\n## Plan", "Log", "- b", "## Log\n- a\n- b\n\n---\n\n## Plan"),
        ("- a\n\n^log\n", None, "- b", "- a\n- b\n\n^log\n"),
        (TABLE, None, "Next.", f"{TABLE}\nNext.\n"),
        ("> [!tip]\n> Dry it.\n", None, "Next.", "> [!tip]\n> Dry it.\n\nNext.\n"),
        ("Dry it. ^dry\n", None, "Next.", "Dry it. ^dry\n\nNext.\n"),
        (HIDDEN, "Log", "- b", f"{HIDDEN}- b\n"),
        (WEEK, "Mon#Notes", "- b", WEEK.replace("- a", "- a\n- b")),
    ],
)
async def test_where_an_append_goes(vault, use, before, heading, content, after, end):
    vault.write("n.md", before.replace("\n", end))
    await use("append_note", path="n", heading=heading, content=content)
    assert vault.read("n.md") == after.replace("\n", end)


@pytest.mark.parametrize("text", [BOARD, "## Log\n- [ ] a\n\n---\n\n## Plan"])
async def test_a_replace_keeps_what_trails_the_section(vault, use, text):
    vault.write("n.md", text)
    await use("replace_section", path="n", heading="Log", content="- [ ] b")
    assert vault.read("n.md") == text.replace("[ ] a", "[ ] b")


async def test_comments_math_and_html_hold_no_task_link_or_tag(vault, use):
    text = f'{HIDDEN}\n$E[X](t)$ $R[[x]]$ <mark style="background: #FFB8EBA6;">a</mark> #real\n'
    vault.write("n.md", text)
    vault.write("x.md", "")
    assert await use("list_tasks") == "No open tasks."
    assert "n.md" not in await use("list_links", kind="broken")
    assert "n.md" in await use("list_notes", tag="real")
    assert "n.md" not in await use("list_notes", tag="FFB8EBA6")
    await use("move_note", path="x", to="y")
    assert (vault.read("n.md"), vault.read("y.md")) == (text, "")


async def test_a_move_repairs_links_with_brackets_and_in_canvases_and_bases(vault, use, host):
    name = "Talk [draft] v2"
    canvas = json.dumps({"nodes": [{"type": "file", "file": f"{name}.md", "x": 1.50}]}, indent="\t")
    before = {"n.md": f"[[{name}]]", "c.canvas": canvas, "b.base": f'filters: a == link("{name}")'}
    for path, text in (before | {f"{name}.md": ""}).items():
        vault.write(path, text)
    await use("move_note", path=name, to="Talk")
    assert {path: vault.read(path) for path in before} == {
        path: text.replace(name, "Talk") for path, text in before.items()
    }
    await host.runs.undo(use.run["id"])
    assert {path: vault.read(path) for path in before} == before


@pytest.mark.parametrize(
    ("name", "value", "line"),
    [
        ("tags", "a, b", "tags:\n  - a\n  - b"),
        ("tags", '["a", "b"]', "tags:\n  - a\n  - b"),
        ("aliases", "Kiln", "aliases:\n  - Kiln"),
        ("declared", "true", "declared: true"),
        ("had", "true", "had: true"),
    ],
)
async def test_a_property_keeps_its_type(vault, use, name, value, line):
    vault.write(".obsidian/types.json", '{"types": {"declared": "checkbox"}}')
    vault.write("n.md", "---\nhad: false\n---\n")
    await use("set_property", path="n", name=name, value=value)
    assert f"\n{line}\n" in vault.read("n.md")


async def test_plain_characters_find_typographic_ones_and_leave_them(vault, use):
    vault.write("n.md", "It’s 5\xa0kg of “clay” – wet.\n")
    await use("edit_note", path="n", old='It\'s 5 kg of "clay"', new='It\'s 6 kg of "clay"')
    assert vault.read("n.md") == "It’s 6\xa0kg of “clay” – wet.\n"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("search_notes", {"query": "kiln"}),
        ("list_tasks", {}),
        ("list_links", {"kind": "orphans"}),
        ("list_links", {"kind": "broken"}),
    ],
)
@pytest.mark.parametrize(
    ("file", "saved"),
    [("app.json", {"userIgnoreFilters": ["Forms/"]}), ("templates.json", {"folder": "Forms"})],
)
async def test_excluded_files_are_left_out_unless_asked(vault, use, tool, arguments, file, saved):
    vault.write(f".obsidian/{file}", json.dumps(saved))
    vault.write("Forms/Blank.md", "- [ ] kiln [[Gone]]\n")
    assert "Blank" not in await use(tool, **arguments)
    assert ("Blank" in await use(tool, **arguments, folder="Forms")) == (file != "app.json")
    vault.configure(scheduledJobs=[])
    vault.add_job("Chore", prompt="Look in Forms/.")
    assert "Blank" not in await use(tool, **arguments)
    assert "Blank" in await use(tool, **arguments, folder="Forms")


async def test_an_inline_field_is_a_property(vault, use):
    vault.write("Long.md", "distance:: 8\n")
    vault.write("Short.md", "Ran [distance:: 3] km.\n")
    result = await use("list_notes", where=["distance > 5"])
    assert ("Long" in result, "Short" in result) == (True, False)


async def test_a_touched_note_has_not_changed(vault, use, clock):
    for name in ("Touched.md", "Edited.md"):
        vault.write(name, "Old.\n")
        os.utime(vault.root / name, (1e9, 1e9))
    await use("list_changes", since="today")
    clock.advance(days=1)
    vault.write("Edited.md", "New.\n")
    for name in ("Touched.md", "Edited.md"):
        os.utime(vault.root / name, (clock.now.timestamp() - 60,) * 2)
    for result in await use.in_turn(
        ("list_changes", {"since": "today"}), ("list_notes", {"changed_since": "today"})
    ):
        assert ("Edited" in result, "Touched" in result) == (True, False)


@pytest.mark.parametrize(
    ("data", "total"),
    [
        ("Payee;Amount\nCafé;1,50\nBäcker;2,25\n".encode("cp1252"), "3.75"),
        ("Payee\tAmount\nCafé\t1.50\nBäcker\t2.25\n".encode("utf-16"), "3.75"),
        (b'Payee,Amount\n"Transfer for "rent" ref 7",1.50\nShop,2.25\n', "3.75"),
        (b"Payee,Amount\n,EUR\nShop,1.50\nShop,2.25\n", "3.75"),
        (b"```csv\nPayee,Amount\nShop,1.50\nShop,2.25\n```\n", "3.75"),
        (b"Payee,Amount\nShop,$ (60.00)\nShop,$2.25\n", "-57.75"),
        (b"Payee;Amount\nShop;kr 12,50\nShop;kr 1,25\n", "13.75"),
    ],
)
async def test_a_bank_export_adds_up(vault, use, data, total):
    (vault.root / "bank.csv").write_bytes(data)
    assert total in await use("read_table", path="bank.csv", sum=["Amount"])


async def test_a_table_without_a_header_keeps_its_first_row(vault, use):
    vault.write("bank.csv", "2026-01-15,Café,1.50\n2026-01-16,Shop,2.25\n")
    result = await use("read_table", path="bank.csv")
    assert ("Café" in result, "Shop" in result, "Rows: 2" in result) == (True, True, True)


@pytest.mark.parametrize(
    ("day", "told"), [("20260315", "2026-03"), ("15. März 2026", "2026-03"), ("26-03-15", "Error")]
)
async def test_a_date_is_read_or_named(vault, use, day, told):
    vault.write("bank.csv", f"Date;Amount\n{day};1\n")
    assert told in await use("read_table", path="bank.csv", group_by=["month(Date)"])


async def test_other_files_are_named_for_what_they_are(vault, use):
    assert "a base" in await use("create_note", path="X.base", content="views: []")
    assert (vault.read("X.base"), vault.read("X.base.md")) == (None, None)
    (vault.root / "kiln.png").write_bytes(b"\x89PNG\r\n\x1a\n\xff")
    assert "is an image" in await use("read_note", path="kiln.png")


@pytest.mark.parametrize(
    ("pattern", "friday", "monday"),
    [
        ("YYYY-MM-DD dddd", "2026-10-09 Freitag", "2026-10-12 Montag"),
        ("YYYY/MMMM/D MMMM", "2026/octobre/9 octobre", "2026/octobre/12 octobre"),
        ("YYYY-MM-DD", "Old/2026-10-09", "2026-10-12"),
    ],
)
async def test_daily_notes_are_found_and_named_like_the_users(vault, use, pattern, friday, monday):
    use.switch_on("periodic-notes", daily={"enabled": True, "folder": "Days", "format": pattern})
    vault.write(f"Days/{friday}.md", "Fired the kiln.\n")
    assert "Fired the kiln." in await use("daily_note", date="-3d")
    await use("create_periodic_note")
    assert vault.read(f"Days/{monday}.md") == ""
