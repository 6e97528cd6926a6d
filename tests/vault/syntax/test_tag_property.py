"""The tags that a note's properties are given are ones that Obsidian takes."""

import pytest

from vault_runner.errors import Invalid
from vault_runner.vault.syntax.properties import add_to_property, read_properties, set_property


def note(tags):
    return f"---\ntags: {tags}\n---\n"


@pytest.mark.parametrize(
    ("written", "had"),
    [
        ("clay wheel", ["clay", "wheel"]),
        ('"#clay, wheel  #art/pots"', ["clay", "wheel", "art/pots"]),
        ("[slip casting, 2024]", ["slip casting", 2024]),
        ("2024", [2024]),
        ("", []),
    ],
)
def test_adding_a_tag_keeps_those_that_the_note_has(written, had):
    added = add_to_property(note(written), "tags", "kiln", {})
    assert read_properties(added)["tags"] == [*had, "kiln"]


@pytest.mark.parametrize(
    ("value", "tags"),
    [
        ("slip casting", ["slip-casting"]),
        (["#slip\xa0casting", "陶芸", "🏺"], ["slip-casting", "陶芸", "🏺"]),
        ("clay wheel", ["clay", "wheel"]),
        (["clay wheel", "kiln"], ["clay", "wheel", "kiln"]),
    ],
)
def test_a_new_tag_has_no_space(value, tags):
    assert read_properties(set_property(note("clay wheel"), "Tags", value))["tags"] == tags


@pytest.mark.parametrize("value", ["c++", "1984", 1984, "[[Clay]]", "v1.2", [{"a": 1}], True])
def test_what_cannot_be_a_tag_is_refused(value):
    with pytest.raises(Invalid, match="cannot be a tag"):
        set_property(note("clay"), "tags", value)
