from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_runner.errors import Refused
from vault_runner.vault.syntax.links import LinkResolver, find_links
from vault_runner.vault.syntax.markdown import headings, mask_code, tags
from vault_runner.vault.syntax.properties import (
    BrokenProperties,
    body_of,
    is_run_note,
    read_properties,
    remove_property,
    set_property,
)
from vault_runner.vault.syntax.property_types import typed

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
PIECES = [
    *"\n\n\n\r\t `~#>-*[]()|:!&{}'\"\\=aé\ufeff\x00",
    "---\n",
    "```",
    "[[",
    "]]",
    "    ",
    "a: ",
]
notes = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "`X`",
        "`` a ` X ``",
        "a `b\nX` c",
        "```\nX",
        "~~~\n```\nX\n~~~",
        "````\n```\nX\n````",
        "a\n\n    X",
        "\tX",
        "> [!note]\n> ```\n> X\n> ```",
        "- a\n\t```\n\tX\n\t```",
        "1. ```\n   X\n   ```",
        "```\r\nX\r\n```\r\n",
    ],
)
def test_code_is_masked(text):
    assert "X" not in mask_code(text)


@pytest.mark.parametrize(
    "text",
    [
        "\\`X`",
        "a ` X",
        "`a\n\nX`",
        "- `a\n- X`",
        "```a``` X\nX",
        "a\n    X",
        "- a\n\n    X",
        "- a\n\t- b\n\n\t\t- X",
        "> ```\n> a\n\nX",
        "```\r\na\r\n```\r\nX",
        "---\na:\n\n    - X\n---\n",
    ],
)
def test_prose_is_not_masked(text):
    assert mask_code(text).count("X") == text.count("X")


def test_headings_are_found_outside_code_and_properties():
    text = "---\n# no\n---\n# One `x` ##\n```\n# no\n```\n#tag\n\nTwo\n---\n- item\n---\n### C#\n"
    assert headings(text) == [(1, "One `x`", 4), (2, "Two", 10), (3, "C#", 14)]


def test_tags_are_words_after_a_space():
    text = "#a, #b/c-d #1984 #y1984 a#no `#no` [[x #no]] http://x/#no #日本語 #a\n# Heading"
    assert tags(text) == ["a", "b/c-d", "y1984", "日本語"]


def test_links_of_every_form_are_found():
    text = (
        '---\nup: "[[Home]]"\n---\n![[p.png|20]] [[a#^b\\|c]] [[#Here]] `[[code]]`\n'
        '[t](My%20note.md#Why "title") [u](<a b.md>) [w](https://x.org/a.md) [v](a(1).md)'
    )
    assert [link[:4] for link in find_links(text)] == [
        ("Home", "", False, 2),
        ("p.png", "", True, 4),
        ("a", "^b", False, 4),
        ("", "Here", False, 4),
        ("My note.md", "Why", False, 5),
        ("a b.md", "", False, 5),
        ("a(1).md", "", False, 5),
    ]


@pytest.mark.parametrize(
    ("target", "source", "meant"),
    [
        ("CAFÉ", "x.md", "Cafe\u0301.md"),
        ("n", "B/C/x.md", "B/C/n.md"),
        ("n", "x.md", "A/n.md"),
        ("C/n", "x.md", "B/C/n.md"),
        ("../A/n.md", "B/x.md", "A/n.md"),
        ("./n", "x.md", None),
        ("/n", "A/x.md", None),
        ("p.png", "x.md", "A/p.png"),
        ("p", "x.md", None),
        ("v1.2", "x.md", "v1.2.md"),
        ("", "x.md", "x.md"),
    ],
)
def test_a_link_resolves(target, source, meant):
    paths = ["Cafe\u0301.md", "A/n.md", "B/C/n.md", "A/p.png", "v1.2.md"]
    assert LinkResolver(paths).resolve(target, source) == meant


def test_properties_are_not_read_as_yaml_1_1():
    text = "\ufeff---\r\na: 17:30\r\nb: no\r\nc: 2026-02-30\r\nd: {{date}}\r\non: [010, 1.5, true, ~, '1']\r\n---\r\nB"  # noqa: E501
    assert read_properties(text) == {
        "a": "17:30",
        "b": "no",
        "c": "2026-02-30",
        "d": "{{date}}",
        "on": [10, 1.5, True, None, "1"],
    }
    assert body_of(text) == "B"


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    "source",
    ["a: [\n", "- a\n", "a: 1\na: 2\n", "a: &x [*x]\n", "a: " + "[" * 100_000 + "\n", BOMB],
    ids=["open", "list", "twice", "loop", "deep", "bomb"],
)
def test_broken_properties_are_refused(source):
    with pytest.raises(BrokenProperties):
        read_properties(f"---\n{source}---\n")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("---\ncurtis: scheduled-run\nbroken: [\n---\n", True),
        ('---\n{"\\x63urtis": scheduled-run}\n---\n', True),
        ("---\ncurtis: a friend\n---\n", False),
        ("curtis: scheduled-run\n", False),
    ],
)
def test_run_notes_are_known_by_their_marker(text, marked):
    assert is_run_note(text) is marked


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("é😀: 1\nk:   old  # why\n", "new", "é😀: 1\nk:   new  # why\n"),
        ("K:\nz: 1\n", "[[A]]", 'K: "[[A]]"\nz: 1\n'),
        ("k: |\n  a\n  b\n\n# z\nz: 1\n", "a\nb", 'k: "a\\nb"\n\n# z\nz: 1\n'),
        ("k: [a]\n", ["a", "b, c"], 'k: [a, "b, c"]\n'),
        ("k:\n- 'a' # one\n- b\n# z\n", ["a", "c"], "k:\n- 'a' # one\n- c\n# z\n"),
        ("k: # why\n  - a\n", None, "k: # why\n"),
        ("k: 'same'\n", "same", "k: 'same'\n"),
        ("k: 1\n", True, "k: true\n"),
        ("# only\n", "2026-10-12", "# only\nk: 2026-10-12\n"),
    ],
)
def test_setting_a_property_changes_nothing_else(before, value, after):
    assert set_property(f"---\n{before}---\nB", "k", value) == f"---\n{after}---\nB"


def test_a_property_that_others_refer_to_is_not_changed():
    with pytest.raises(Refused, match="other properties"):
        set_property("---\na: &x 1\nb: *x\n---\n", "a", 2)


scalars = st.text() | st.booleans() | st.integers(-(10**9), 10**9) | notes


@seeded
@given(scalars | st.lists(scalars, max_size=3), st.sampled_from(["a", "b", "c", "new: #"]))
def test_any_value_reads_back(value, name):
    text = "---\r\na: 1\r\nb:\r\n  - x\r\nc: [y]\r\n---\r\nBody\n"
    changed = set_property(text, name, value)
    value = typed(name, value, read_properties(text).get(name), {})
    assert read_properties(changed) == {**read_properties(text), name: value}
    assert remove_property(changed, name) == (text if "#" in name else remove_property(text, name))


@seeded
@given(notes, notes)
def test_parsers_take_any_text(source, body):
    for text in (body, f"---\n{source}\n---\n{body}", f"---\na: {source}\n---\n"):
        assert [len(x) for x in mask_code(text).split("\n")] == [len(x) for x in text.split("\n")]
        assert all(
            found.line <= text.count("\n") + 1 for found in headings(text) + find_links(text)
        )
        assert all(f"#{tag}" in text for tag in tags(text))
        assert not is_run_note(text)
        with suppress(Refused):
            assert read_properties(set_property(text, "a", ["x"]))["a"] == ["x"]
