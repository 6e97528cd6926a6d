import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.vault.sample_files import run_note, vault_with
from vault_runner.errors import Invalid
from vault_runner.vault.index import Hit, Index, View

NOTES = {
    "Budget.md": "---\nowner: Ottoline\n---\n\nNumbers for the year.\n",
    "Talk.md": "budget budget budget\n",
    "Aside.md": "One word of the budget among many other words here.\n",
    "Spending.md": "---\naliases: [Ledger]\ntags: [money]\n---\nx\n",
    "Travel.md": "\ufeffIntro\r\nA cafe\u0301 in Łódź, on Hauptstraße.\r\n",
    "Code.md": "Plain c and money.\n```\nuse foo-bar in C++ -> done\n```\nShip 🚀 #wip\n",
    "Letter.md": "Vitamin c, bar foo, wip. Rock AND roll; don't stop.\n",
    "Asia.md": "我们明天去北京开会\n東京タワーのガイド\n"
    "วันนี้อากาศดีมาก\n서울에서 만나요\nहिन्दी भाषा\n",
    "Other.md": "京北 カイト हन्दी\n",
    "Meetings.md": "x\n",
    "Long.md": "é字 " * 400 + "haystack " + "word " * 400,
    "Latin.md": b"caf\xe9 budget",
    "Broken.md": "---\na: [\n---\nsurvivor\n",
    "AI/Run.md": run_note("budget"),
    "Talk.sync-conflict-20261012-090000-ABCDEFG.md": "budget",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    index = Index(vault_with(folder, NOTES), folder / "index.sqlite")
    index.keep_current()
    return index


def test_titles_come_first_and_run_notes_and_conflict_copies_only_when_asked_for(index):
    assert index.search("budget")[:2] == [
        Hit("Budget.md", 5, "Numbers for the year."),
        Hit("Talk.md", 1, "budget budget budget"),
    ]
    assert len(index.search("budget", limit=10**30)) == 3
    assert len(index.search("budget", view=View(hidden=True))) == 5


def test_pages_join_up(index):
    pages = [hit for offset in range(4) for hit in index.search("budget", 1, offset)]
    assert pages == index.search("budget")


@pytest.mark.parametrize(
    ("query", "path", "line"),
    [
        ("ottoline", "Budget.md", 2),
        ("ledger", "Spending.md", 2),
        ("#money", "Spending.md", 5),
        ("CAFÉ lodz", "Travel.md", 2),
        ("hauptstrasse?", "Travel.md", 2),
        ("foo-bar", "Code.md", 3),
        ("c++", "Code.md", 3),
        ("->", "Code.md", 3),
        ("🚀", "Code.md", 5),
        ("#wip", "Code.md", 5),
        ('"bar foo"', "Letter.md", 1),
        ("rock AND - don’t", "Letter.md", 1),
        ('"vitamin', "Letter.md", 1),
        ("北京", "Asia.md", 1),
        ("ガイド", "Asia.md", 2),
        ("อากาศ", "Asia.md", 3),
        ("서울", "Asia.md", 4),
        ("हिन्दी", "Asia.md", 5),
        ("meet", "Meetings.md", 1),
        ("latin", "Latin.md", 1),
        ("survivor", "Broken.md", 4),
    ],
)
def test_a_query_finds_its_one_note_and_line(index, query, path, line):
    assert [hit[:2] for hit in index.search(query)] == [(path, line)]


def test_an_excerpt_of_a_long_line_is_cut_around_the_match(index):
    [hit] = index.search("haystack")
    assert "字 haystack word" in hit.excerpt
    assert len(hit.excerpt) <= 202


def test_every_word_must_be_there(index):
    assert index.search("budget zebra") == index.search("") == index.search('"meet"') == []


def test_a_very_long_query_is_refused(index):
    with pytest.raises(Invalid, match="fewer words"):
        index.search("word " * 1000)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text(st.characters() | st.sampled_from("\"'*^:()-+{} \0\ud800AND字é\n"), max_size=30))
def test_any_query_is_answered_with_real_lines(index, query):
    for hit in index.search(query):
        text = NOTES[hit.path]
        assert isinstance(text, bytes) or hit.excerpt.strip("…") in text.split("\n")[hit.line - 1]
