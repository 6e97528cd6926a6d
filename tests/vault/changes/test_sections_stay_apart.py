"""Seeded: whatever is written into one section, markdown-it renders the others as before."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from vault_runner.vault.changes.text_edits import append, put_section, replace_section

seeded = settings(derandomize=True, deadline=None, max_examples=250, database=None)
BLOCKS = [
    "Text.",
    "Two\nlines. ^id",
    "- a\n- b",
    "- a\n\t- b\n\n^list",
    "1. a\n   ```\n   ## x\n   ```",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "> [!tip]\n> Dry it.",
    "> ## Quoted",
    "```\n## x\n```",
    "%%\n## x\n\n- [ ] y\n%%",
    "<!--\n## x\n-->",
    "$$\nx\n$$",
    "<div>\na\n</div>",
    "***",
    "#### Deep",
    "[^1]: A source.",
]
LOOSE_ENDS = ["```", "~~~\na", "%% a", "<!-- a", "<pre>", "$$", "<div>", "- ```", "    a", "| 3 |"]
HEADINGS = ["# One", "## Two", "Three\n===", "---", "=", "###### Six"]
TITLES = ["## S{}\n", "## S{}\n\n", "\nS{}\n--\n"]


def texts(pieces, gaps, least):
    parts = st.tuples(st.sampled_from(pieces), st.sampled_from(gaps)).map("".join)
    return st.lists(parts, min_size=least, max_size=3).map("".join)


sections = st.tuples(st.sampled_from(TITLES), texts(BLOCKS, ["\n\n"], 0), st.booleans())
contents = texts(BLOCKS + LOOSE_ENDS, ["\n", "\n\n"], 1)
answers = texts(BLOCKS + LOOSE_ENDS + HEADINGS, ["\n", "\n\n"], 1)


@st.composite
def notes(draw):
    text = ""
    for number in range(3):
        title, body, tight = draw(sections)
        can_be_tight = tight and not body.endswith("</div>\n\n")
        text += title.format(number) + (body[:-1] if can_be_tight else body)
    return text


def obsidian_block(state, start, end, silent):
    """Obsidian's comments and formulas, as a block rule for markdown-it."""
    opening = state.bMarks[start] + state.tShift[start]
    mark = state.src[opening : opening + 2]
    if mark not in ("%%", "$$") or state.is_code_block(start):
        return False
    closing = state.src.find(mark, opening + 2)
    if closing < 0 and mark == "$$":
        return False
    if not silent:
        state.line = end if closing < 0 else start + state.src.count("\n", opening, closing) + 1
        state.push("code_block", "code", 0).content = state.src[opening:closing]
    return True


RENDERER = MarkdownIt("commonmark").enable("table").disable("reference")
RENDERER.block.ruler.before(
    "fence", "obsidian", obsidian_block, {"alt": ["paragraph", "blockquote", "list"]}
)


def others(text, edited):
    parts = re.split(r"<h2>S\d</h2>\n", RENDERER.render(text))
    assert len(parts) == 4
    return parts[: edited + 1] + parts[edited + 2 :]


@seeded
@given(notes(), st.integers(0, 2), contents, st.sampled_from([append, replace_section]))
def test_an_edit_leaves_the_other_sections_as_they_were(text, number, content, edit):
    edited = edit(text, heading=f"S{number}", content=content)
    assert others(edited, number) == others(text, number)


@seeded
@given(notes(), st.integers(0, 2), contents)
def test_an_append_removes_no_line(text, number, content):
    remaining = iter(append(text, content, f"S{number}").split("\n"))
    assert all(line in remaining for line in text.split("\n"))


@seeded
@given(notes(), st.integers(0, 2), answers)
def test_the_next_answer_replaces_all_of_the_last(text, number, answer):
    once = put_section(text, f"S{number}", answer)
    assert others(once, number) == others(text, number)
    again, direct = (put_section(note, f"S{number}", "New.") for note in (once, text))
    assert again.split() == direct.split()
