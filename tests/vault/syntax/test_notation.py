import json

import pytest

from vault_runner.errors import Invalid
from vault_runner.vault.changes.relink import Move
from vault_runner.vault.file_kinds import check_names_a_note, why_not_text
from vault_runner.vault.syntax.file_links import canvas_text
from vault_runner.vault.syntax.links import find_links
from vault_runner.vault.syntax.markdown import Reading
from vault_runner.vault.syntax.properties import read_properties, set_property


def moved(text, source="x.md", target="y.md", file="n.md"):
    return Move([source, file], source, target).repair(file, text)


@pytest.mark.parametrize("text", ["$E[X](t)$", "$R[[x]]$", "$$\n[[x]]\n\n$$", "a $$[[x]]$$"])
def test_a_formula_holds_no_link(text):
    assert (find_links(text), moved(text)) == ([], text)


@pytest.mark.parametrize("text", ["$5 for [[x]] or $6", "`$` [[x]] `$`", "A $$\n\n[[x]] $$"])
def test_a_price_is_no_formula(text):
    assert moved(text) == text.replace("[[x]]", "[[y]]")


def test_a_link_in_a_comment_is_hidden_but_repaired():
    assert [link.hidden for link in find_links("%% [[x]] %% [[x]]")] == [True, False]
    assert moved("%%\n[[x]] `[[x]]`\n%%") == "%%\n[[y]] `[[x]]`\n%%"


def test_html_comments_and_math_hold_no_tag():
    assert Reading('<mark style="background: #FFB8EBA6;">a #b</mark> %% #c %% $a #d$').tags == ["b"]


@pytest.mark.parametrize("name", ["Talk [draft] v2", "Talk [draft]", "[draft] Talk"])
def test_a_link_with_brackets_is_repaired(name):
    assert moved(f"[[{name}]] ![[{name}#A|b]]", f"{name}.md") == "[[y]] ![[y#A|b]]"


def test_a_canvas_is_repaired_and_keeps_its_other_bytes():
    nodes = [{"type": "file", "file": "x.md"}, {"text": '"é" 😀\n[[x|a]]', "label": "x.md"}]
    canvas = json.dumps({"nodes": nodes}, indent="\t")
    wanted = canvas.replace('"file": "x.md"', '"file": "A/y.md"').replace("[[x", "[[y")
    assert moved(canvas, target="A/y.md", file="c.canvas") == wanted
    assert canvas_text(canvas).split() == ["x.md", '"é"', "😀", "[[x|a]]", "x.md"]


def test_a_base_is_repaired():
    base = 'filters:\n  and:\n    - a.contains(link("{}"))\n    - \'!file.hasLink("{}")\'\n'
    assert moved(base.format("x", "x"), target="Al's.md", file="b.base") == base.format(
        "Al's", "Al''s"
    )


@pytest.mark.parametrize(
    ("name", "given", "stored"),
    [
        ("tags", "a, b", ["a", "b"]),
        ("Tags", '["a", "b"]', ["a", "b"]),
        ("tags", "#a #b", ["a", "b"]),
        ("aliases", "The kiln", ["The kiln"]),
        ("cssclasses", "wide cards", ["wide", "cards"]),
        ("done", "true", True),
        ("was", "false", False),
        ("rating", "4.5", 4.5),
        ("people", "[[Doe, J]], [[Al]]", ["[[Doe, J]]", "[[Al]]"]),
        ("code", 7, "7"),
        ("new", "true", "true"),
    ],
)
def test_a_property_keeps_its_type(name, given, stored):
    types = {"Done": "checkbox", "people": "multitext", "code": "text"}
    text = set_property("---\nwas: true\nrating: 3\ncode: 1\n---\n", name, given, types)
    assert json.dumps(read_properties(text)[name]) == json.dumps(stored)


@pytest.mark.parametrize("kind", ["checkbox", "number", "date"])
def test_a_value_that_does_not_fit_a_declared_type_is_refused(kind):
    with pytest.raises(Invalid, match=f"is a {kind}"):
        set_property("", "a", "soon", {"a": kind})


def test_other_files_are_named_for_what_they_are():
    assert "is an image" in why_not_text("a.PNG")
    with pytest.raises(Invalid, match="would be a base"):
        check_names_a_note("X.base")
