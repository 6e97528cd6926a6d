"""`update_task`, on Monday 2026-10-12."""

import pytest

TASKS = "obsidian-tasks-plugin"
DONE = {"status": "done"}
WEEKLY = "🔁 every week 📅 2026-10-12"
NEXT = "🔁 every week 📅 2026-10-19"


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize(
    ("before", "arguments", "after"),
    [
        ("- [ ] a", DONE, "- [x] a"),
        ("- [ ] a 📅 2026-10-01 ^id", DONE, "- [x] a 📅 2026-10-01 ✅ 2026-10-12 ^id"),
        ("> 1) [/]  a ⏫  ", {"status": "cancelled"}, "> 1) [-]  a ⏫ ❌ 2026-10-12  "),
        ("* [x] a ✅ 2026-10-01", {"status": "open"}, "* [ ] a"),
        ("- [ ] a [due:: 2026-10-01]", {"due": "+1d"}, "- [ ] a [due:: 2026-10-13]"),
        ("- [ ] a @{2026-10-01} #b", {"due": "today"}, "- [ ] a @{2026-10-12} #b"),
        ("- [ ] a (@2026-10-01 09:00)", {"due": "today"}, "- [ ] a (@2026-10-12 09:00)"),
        ("- [ ] a 📅 2026-10-01", {"due": "none", "start": "today"}, "- [ ] a 🛫 2026-10-12"),
        (f"> - [ ] a {WEEKLY}", DONE, f"> - [ ] a {NEXT}\n> - [x] a {WEEKLY} ✅ 2026-10-12"),
        (f"- [ ] a 🏁 delete {WEEKLY}", DONE, f"- [ ] a 🏁 delete {NEXT}"),
    ],
)
async def test_the_line_keeps_its_spelling(vault, use, before, arguments, after, end):
    vault.write("n.md", f"\ufeff# N\n{before}\n".replace("\n", end))
    await use("update_task", path="[[n]]", line=2, **arguments)
    assert vault.read("n.md") == f"\ufeff# N\n{after}\n".replace("\n", end)


@pytest.mark.parametrize(
    ("text", "arguments", "added"),
    [
        ("Race 🏁 delete (old photos)", DONE, " ✅ 2026-10-12"),
        ("Race 🏁 delete `old photos`", DONE, " ✅ 2026-10-12"),
        ("Race 🏁 delete [[Old photos]]", DONE, " ✅ 2026-10-12"),
        ("Race 🏁 delete [who:: me]", DONE, " ✅ 2026-10-12"),
        ("Race [onCompletion:: delete] later", DONE, " ✅ 2026-10-12"),
        ("Buy ✅ 2025-12-01 receipts folder", DONE, " ✅ 2026-10-12"),
        ("Buy [completion:: 2025-12-01] receipts", DONE, " ✅ 2026-10-12"),
        ("Ask ❌ 2025-12-01 why", DONE, " ✅ 2026-10-12"),
        ("Say 🔁 every week (or so)", DONE, " ✅ 2026-10-12"),
        ("Move the 📅 2026-01-05 meeting", {"due": "today"}, " 📅 2026-10-12"),
        ("Move the 📅 2026-01-05 meeting", {"due": "none"}, ""),
        ("Plan ✅ 2025-12-01 party", {"start": "today"}, " 🛫 2026-10-12"),
    ],
)
async def test_what_is_in_mid_sentence_is_never_acted_on(vault, use, text, arguments, added):
    use.switch_on(TASKS)
    vault.write("n.md", f"- [ ] {text}\n")
    await use("update_task", path="n", line=1, **arguments)
    assert vault.read("n.md") == f"- [{'x' if arguments == DONE else ' '}] {text}{added}\n"


@pytest.mark.parametrize("after", [" #home ^id", " @{2026-10-12} @@{09:00}", " [a:: [[B]]] %%c%%"])
async def test_tags_and_other_plugins_fields_may_follow(vault, use, after):
    vault.write("n.md", f"- [ ] a {WEEKLY}{after}\n")
    await use("update_task", path="n", line=1, **DONE)
    assert vault.read("n.md").startswith(f"- [ ] a {NEXT}")


async def test_a_task_with_lines_nested_in_it_is_ticked_and_not_deleted(vault, use):
    vault.write("n.md", "- [ ] a 🏁 delete\n    - [ ] b\n")
    await use("update_task", path="n", line=1, **DONE)
    assert vault.read("n.md") == "- [x] a 🏁 delete ✅ 2026-10-12\n    - [ ] b\n"


@pytest.mark.parametrize(
    ("before", "status", "after"),
    [("!", "done", "!X"), ("X", "open", "!"), ("!", "cancelled", "-"), (" ", "done", " x")],
)
async def test_a_custom_status_leads_where_a_click_would(vault, use, before, status, after):
    core = [{"symbol": "x", "nextStatusSymbol": " ", "type": "DONE"}]
    core += [{"symbol": " ", "nextStatusSymbol": "x", "type": "TODO"}]
    own = [{"symbol": "!", "nextStatusSymbol": "X", "type": "TODO"}]
    own += [{"symbol": "X", "nextStatusSymbol": "!", "type": "DONE"}]
    use.switch_on(TASKS, statusSettings={"coreStatuses": core, "customStatuses": own})
    vault.write("n.md", f"- [{before}] Rent 🔁 every month 📅 2026-01-01\n")
    await use("update_task", path="n", line=1, status=status)
    assert "".join(line[3] for line in vault.read("n.md").splitlines()) == after


@pytest.mark.parametrize("space", "\xa0\u202f")
@pytest.mark.parametrize("line", ["-_[ ] a", "- [_] a", "- [ ]_a", "_-_[_]_a"])
async def test_a_no_break_space_is_a_space(vault, use, line, space):
    vault.write("n.md", f"{line}_🔁_every_week_📅_2026-10-12\n".replace("_", space))
    assert "line 1: a (open, due 2026-10-12, repeats every week)" in await use("list_tasks")
    await use("update_task", path="n", line=1, **DONE)
    assert " ".join(vault.read("n.md").split()) == f"- [ ] a {NEXT} - [x] a {WEEKLY} ✅ 2026-10-12"


async def test_the_plugins_settings_say_what_is_written_and_where(vault, use):
    use.switch_on(TASKS, taskFormat="dataview", recurrenceOnNextLine=True)
    vault.write("n.md", "- [ ] a  [repeat:: every day]\n")
    result = await use("update_task", path="n", line=1, **DONE)
    done, following = vault.read("n.md").splitlines()
    assert done == "- [x] a  [repeat:: every day]  [completion:: 2026-10-12]"
    assert following == "- [ ] a  [repeat:: every day]"
    assert f"Now: {done}\nNext: {following}" in result


@pytest.mark.parametrize("first", [[], [("list_tasks", {})]], ids=["counted", "listed"])
async def test_line_numbers_hold_when_an_update_adds_or_removes_a_line(vault, use, first):
    vault.write("n.md", f"- [ ] a {WEEKLY}\n- [ ] b 🏁 delete\n- [ ] c\n- [ ] c\n")
    updates = [("update_task", {"path": "n", "line": line, **DONE}) for line in (1, 1, 2, 4, 2)]
    results = await use.in_turn(*first, *updates)
    assert vault.read("n.md") == (
        f"- [ ] a {NEXT}\n- [x] a {WEEKLY} ✅ 2026-10-12\n- [ ] c\n- [x] c\n"
    )
    assert "already" in results[-4]
    assert "has changed or gone" in results[-1]


async def test_a_listed_task_is_found_after_the_user_has_typed_above_it(vault, use):
    vault.write("n.md", "- [ ] a\n- [ ] b\n")
    use.between(lambda: vault.write("n.md", "- [ ] new\n- [ ] a\n- [ ] b\n"), after=1)
    await use.in_turn(("list_tasks", {}), ("update_task", {"path": "n", "line": 2, **DONE}))
    assert vault.read("n.md") == "- [ ] new\n- [ ] a\n- [x] b\n"


async def test_an_update_lands_beside_what_the_user_typed_meanwhile(vault, use):
    vault.write("n.md", "- [ ] a\n- [ ] b\n")
    use.between(lambda: vault.write("n.md", "- [ ] new\n- [ ] a!\n- [ ] b\n"), after=1)
    await use("update_task", path="n", line=2, **DONE)
    assert vault.read("n.md") == "- [ ] new\n- [ ] a!\n- [x] b\n"


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"line": 1, **DONE}, "not a task.\nLine 5: a"),
        ({"line": 3, **DONE}, "not a task"),
        ({"line": -1, **DONE}, "not a task"),
        ({"line": 5}, "Give a status"),
        ({"line": 5, "due": "soon"}, '"soon" is not a date'),
        ({"line": 5, **DONE}, '"every day for 3 times"'),
    ],
)
async def test_what_cannot_be_done_is_named_and_changes_nothing(vault, use, arguments, told):
    text = "# N\n```\n- [ ] code\n```\n- [ ] a 🔁 every day for 3 times 📅 2026-10-12\n"
    vault.write("n.md", text)
    assert told in await use("update_task", path="n", **arguments)
    assert vault.read("n.md") == text
