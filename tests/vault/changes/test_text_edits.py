import pytest

from vault_runner.errors import Invalid
from vault_runner.vault.changes.text_edits import append, put_section, replace_once, replace_section
from vault_runner.vault.syntax.sections import linked_part

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
TABLE = "| a | b |\n|---|---|\n| 1 | 2 |\n"
WEEK = "## Mon\n### Notes\nm\n## Tue\n### Notes\nt\n"


@pytest.mark.parametrize(
    "trailing",
    [
        f"\n\n{SETTINGS}",
        "\n---\n\n## Plan\n",
        "\n***\n\n## Archive\n",
        "\n* * *\n",
        "\n[^1]: A source,\n    on two lines.\n\n    And more.\n",
        "\n[site]: https://example.org\n",
        "\n---\n[^1]: A source.\n\n<!-- checked -->\n",
        "\n%%\n# Never closed\n",
        "\n^log\n",
        "^log\n\n---\n",
    ],
)
def test_what_trails_a_section_stays_below_it(trailing):
    text = f"## Log\n- a\n{trailing}"
    assert append(text, "- b", "Log") == f"## Log\n- a\n- b\n{trailing}"
    assert replace_section(text, "Log", "- b") == f"## Log\n- b\n{trailing}"


def test_a_board_keeps_its_settings_last_and_its_done_lane_done():
    board = "---\nkanban-plugin: board\n---\n\n## Done\n\n**Complete**\n- [x] a\n\n\n" + SETTINGS
    assert append(board, "- [x] b") == board.replace("a\n\n\n", "a\n- [x] b\n\n\n")
    assert replace_section(board, "Done", "- [x] b") == board.replace("[x] a", "[x] b")


def test_what_trails_is_not_doubled_when_the_new_text_repeats_it():
    text = "## Log\n- a\n\n^log\n\n---\n## Plan\n"
    assert replace_section(text, "Log", "## Log\n- b\n\n^log\n\n---") == text.replace("- a", "- b")


def test_a_generated_part_is_not_split_from_its_closing_comment():
    text = "## Map\n%% Begin Waypoint %%\n- a\n%% End Waypoint %%\n"
    assert append(text, "- b", "Map") == text + "\n- b\n"
    assert replace_section(text, "Map", "- b") == "## Map\n- b\n"


@pytest.mark.parametrize(
    ("text", "content", "gap"),
    [
        (TABLE, "Next.", "\n"),
        (TABLE, "| 3 | 4 |", ""),
        (TABLE, TABLE.strip(), "\n"),
        ("a | b\n--|--\n1 | 2\n", "3 | 4", ""),
        ("a | b\n--|--\n1 | 2\n", "Next.", "\n"),
        ("> [!tip]\n> Dry it.\n", "Next.", "\n"),
        ("> [!tip]\n> Dry it.\n", "> Then fire it.", ""),
        ("> [!tip]\n> Dry it.\n", "> [!note]\n> Other.", "\n"),
        ("> Said.\n", "> Also said.", "\n"),
        ("Dry it. ^dry\n", "Next.", "\n"),
        ("- a\n\n^log\n", "Next.", "\n"),
        ("- a\n", "Next.", "\n"),
        ("- a ^one\n", "- b", ""),
        ("- a\n", "\t- b", ""),
        ("<div>a</div>\n", "- b", "\n"),
        ("One.\n", "Two.", ""),
        ("One.\n", "---", "\n"),
        ("One.\n", "===", "\n"),
        ("One.\n", TABLE.strip(), "\n"),
        ("One.\n", "2. b", "\n"),
        ("One.\n\n---\n", "Two.", "\n"),
        ("```\nnever closed\n", "Next.", "```\n\n"),
        ("---\na: 1\n---", "Next.", "\n"),
    ],
)
def test_an_append_joins_only_the_block_that_it_continues(text, content, gap):
    assert append(text, content) == f"{text}{gap}{content}\n"


def test_a_row_goes_into_its_table_above_the_id():
    assert append(TABLE + "\n^t\n", "\n| 3 | 4 |") == TABLE + "| 3 | 4 |\n\n^t\n"


@pytest.mark.parametrize(
    ("below", "content", "written"),
    [
        ("---\n", "Text", "Text\n\n"),
        ("Plan\n====\n", "Text", "Text\n\n"),
        ("## Plan\n", "<div>a</div>", "<div>a</div>\n\n"),
        ("## Plan\n", "~~~~py\na", "~~~~py\na\n~~~~\n"),
        ("## Plan\n", "%% a", "%% a\n%%\n"),
        ("## Plan\n%% b %%\n", "Up 5 %% a", "Up 5 \\%\\% a\n"),
        ("## Plan\n$$\nx\n$$\n", "$$ a", "\\$\\$ a\n"),
    ],
)
def test_new_text_does_not_swallow_what_follows(below, content, written):
    assert append(f"## Log\n{below}", content, "Log") == f"## Log\n{written}{below}"


def test_an_edit_that_would_hide_other_text_is_refused():
    with pytest.raises(Invalid, match="without its pair"):
        append("Up 5 %% today\n\n## Log\n", "%% why %%", "Log")


@pytest.mark.parametrize("hidden", ["%%\n## Old\n%%", "<!--\n\n## Old\n-->", "$$\n# x\n$$"])
def test_a_heading_that_is_not_markdown_ends_no_section(hidden):
    text = f"## Log\n{hidden}\n- a\n"
    assert append(text + "## Plan\n", "- b", "Log") == text + "- b\n## Plan\n"


@pytest.mark.parametrize("name", ["Mon#Notes", "mon#notes", "## Mon#Notes", "Mon > Notes"])
def test_a_repeated_subheading_is_named_by_its_parent(name):
    assert replace_section(WEEK, name, "x") == WEEK.replace("\nm\n", "\nx\n")


def test_a_name_that_means_several_headings_gets_their_paths():
    with pytest.raises(Invalid, match='"Mon#Notes", "Tue#Notes"'):
        append("# Week\n" + WEEK, "x", "Notes")
    with pytest.raises(Invalid, match="no heading"):
        append(WEEK, "x", "Wed#Notes")


@pytest.mark.parametrize(
    ("title", "name"),
    [("C#", "C#"), ("Today’s\xa0plan", "today's plan"), ("✅ **Tasks**:", "Tasks"), ("#a", "#a")],
)
def test_a_heading_is_found_as_it_looks(title, name):
    assert append(f"## {title}\n## C\n", "x", name) == f"## {title}\nx\n## C\n"


@pytest.mark.parametrize(
    ("subpath", "part"),
    [
        ("Tue#Notes", "### Notes\nt\n"),
        ("notes", "### Notes\nm\n"),
        ("Why not", "## Why: not?\nOne\ntwo ^p\n\n- a ^i\n- b\n\n^List\n"),
        ("^p", "One\ntwo ^p\n"),
        ("^i", "- a ^i\n"),
        ("^list", "- a ^i\n- b\n"),
        ("Notes#Mon", None),
        ("^gone", None),
    ],
)
def test_a_link_leads_to_its_section_or_block(subpath, part):
    text = WEEK + "## Why: not?\nOne\ntwo ^p\n\n- a ^i\n- b\n\n^List\n\n---\n"
    assert linked_part(text, subpath) == part


@pytest.mark.parametrize(
    ("text", "old", "new", "result"),
    [
        ("It’s 5\xa0km — far…", "It's 5 km - far...", "It's 6 km - far...", "It’s 6\xa0km — far…"),
        ("„Ja“, sagte er", '"Ja", sagte', '"Nein", sagte', "„Nein“, sagte er"),
        ("it's here", "it’s here", "it’s there", "it's there"),
        ("cafe\u0301 au lait", "café au", "café sans", "cafe\u0301 sans lait"),
        ("☑\ufe0f kiln\u200b hot", "☑ kiln hot", "☑ kiln cold", "☑\ufe0f kiln\u200b cold"),
        ("a’b and a'b", "a'b", "c", "a’b and c"),
        ("x it’s y", "it's ", "", "x y"),
    ],
)
def test_plain_characters_match_typographic_ones_which_stay(text, old, new, result):
    assert replace_once(text, old, new) == result


@pytest.mark.parametrize(
    ("text", "old", "cause"),
    [("a’b a‘b", "a'b", "more than once"), ("café", "cafe", "not in"), ("a", "\u200b", "not in")],
)
def test_a_look_alike_must_be_whole_and_alone(text, old, cause):
    with pytest.raises(Invalid, match=cause):
        replace_once(text, old, "x")


@pytest.mark.parametrize(
    ("text", "heading", "result"),
    [
        ("", "Brief", "## Brief\nx\n"),
        ("# Day\ntext\n\n[^1]: a\n", "Brief", "# Day\ntext\n\n## Brief\nx\n\n[^1]: a\n"),
        ("# A\n# B\n", "Brief", "# A\n# B\n\n# Brief\nx\n"),
        ("a", "### C# news", "a\n\n### C# news\nx\n"),
        ("## Mon\nm\n## Tue\n", "Mon#Notes", "## Mon\nm\n\n### Notes\nx\n## Tue\n"),
        ("", "Wed#Notes", "## Wed\n\n### Notes\nx\n"),
        ("---\na: 1\n---\nold\n", None, "---\na: 1\n---\nx\n"),
    ],
)
def test_an_answer_gets_its_heading_where_it_belongs(text, heading, result):
    assert put_section(text, heading, "x") == result
    assert put_section(result, heading, "x") == result


def test_an_answer_stays_inside_its_section():
    text = "## Brief\nold\n\n## Mine\nSee[^1].\n\n[^1]: mine\n"
    answer = "# Brief\n# News\nA[^1]\n\nMore\n---\n[^1]: theirs\n\n---"
    inside = "### News\nA[^1-2]\n\n#### More\n[^1-2]: theirs\n\n%% end %%"
    assert put_section(text, "Brief", answer) == text.replace("old", inside)
