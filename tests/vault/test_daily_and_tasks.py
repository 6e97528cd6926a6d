import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vault.sample_files import vault_with
from vault_runner.errors import Invalid
from vault_runner.vault.periodic.moment import format_moment
from vault_runner.vault.periodic.notes import PeriodicNotes
from vault_runner.vault.syntax.tasks import Task, find_tasks

SETTINGS = ".obsidian/daily-notes.json"


@pytest.mark.parametrize(
    ("saved", "path"),
    [
        (None, "2026-03-04.md"),
        ({"folder": None, "format": ""}, "2026-03-04.md"),
        ({"folder": "/Log/ ", "format": "YYYY/MM-MMMM/DD ddd"}, "Log/2026/03-March/04 Wed.md"),
    ],
)
def test_the_daily_note_follows_the_vaults_settings(tmp_path, saved, path):
    vault = vault_with(tmp_path, {SETTINGS: "\ufeff" + json.dumps(saved)} if saved else {})
    assert PeriodicNotes(vault, "day").path(date(2026, 3, 4)) == path


@pytest.mark.parametrize("text", ["{", "", "[]", "[" * 100_000], ids=len)
def test_broken_daily_settings_are_named_not_guessed(tmp_path, text):
    with pytest.raises(Invalid, match=r"daily-notes\.json"):
        PeriodicNotes(vault_with(tmp_path, {SETTINGS: text}), "day").path(date(2026, 3, 4))


@pytest.mark.parametrize(
    ("day", "pattern", "text"),
    [
        ("2026-03-22", "dddd, MMMM Do YY", "Sunday, March 22nd 26"),
        ("2026-03-11", "[Day] DDDD \\Q Qo Do d E", "Day 070 Q 1st 11th 3 3"),
        ("2027-01-01", "GGGG-[W]WW gggg-[w]ww", "2026-W53 2027-w01"),
        ("2026-12-27", "gggg w YYYYMMDD", "2027 1 20261227"),
        ("2026-03-04", "YYYY年M月D日 LL", "2026年3月4日 March 4, 2026"),
    ],
)
def test_moment_tokens(day, pattern, text):
    assert format_moment(date.fromisoformat(day), pattern) == text


@pytest.mark.parametrize(
    ("line", "status", "due"),
    [
        ("- [ ] a 📅 2026-01-15 ⏳ 2026-01-02", "open", "2026-01-15"),
        ("* [x] a ✅ 2026-01-01 🗓️2026-1-5", "done", "2026-01-05"),
        ("1. [-] a [due:: 2026-01-15]", "cancelled", "2026-01-15"),
        ("> - [/] a (Due::[[2026-01-15]])", "open", "2026-01-15"),
        ("- [ ] a due:: 2026-01-15T09:00", "open", "2026-01-15"),
        ("- [ ] a 📅 2026-02-30", "open", ""),
        ("- [ ] a [due:: friday]", "open", ""),
        ("- [ ] a `📅 2026-01-15` [overdue:: 2026-01-15]", "open", None),
    ],
)
def test_status_and_due_date(line, status, due):
    [task] = find_tasks(line)
    assert (task.status, task.due) == (status, due)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_code_properties_links_and_empty_boxes_are_not_tasks(end):
    text = "---\na:\n- [x] b\n---\n```\n- [ ] c\n```\n- [x](url)\n- [ ] \n- d\n\t- [ ] `real`\n"
    assert find_tasks(text.replace("\n", end)) == [Task(11, "open", "`real`", None, parent="d")]


PIECES = [
    "- [ ] ",
    "- [x] ",
    "> ",
    "\n",
    "```",
    "`",
    "📅 ",
    "due::",
    "2026-13-01",
    "2026-1-1",
    "---",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_tasks_that_are_on_their_lines(text):
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for task in find_tasks(text):
        assert task.text in lines[task.line - 1]
        assert not task.due or date.fromisoformat(task.due)
