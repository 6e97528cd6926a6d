import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from vault_runner.vault.syntax.active_content import active_content, fenced, make_inert

ACTIVE = [
    "![a](https://x.test/a.png)",
    "![a](//x.test/a.png)",
    "![a](https&#58;//x.test)",
    "![[a]](https://x.test)",
    "![a][r]\n\n[r]: https://x.test",
    "![r]\n\n[r]:\n  https://x.test",
    "<IMG\nsrc=https://x.test>",
    "<iframe src='https://x.test'></iframe>",
    '<p style="background:url(https://x.test)">',
    '<a href="javascript:go()">a</a>',
    "<div>\n`<img src=https://x.test>`\n</div>",
    "```\n<% tp.go() %>\n```",
    "&lt;%+ tp.go() %>",
    "> [!note]\n> - ~~~ dataviewjs\n>   go()",
    "`$= go()`",
    "```\n$= go()\n```",
]
ORDINARY = [
    "# Title\n\n- [ ] a [link](https://x.test), <https://x.test> and a < b\n",
    "![[photo.png]] ![a](Files/photo.png) ![a](<my photo.png>)",
    "```html\n<script src='https://x.test'></script> ![a](https://x.test) <!--\n```",
    'Use `<img src=x>`, List<String>, <b>bold</b><br> and <span style="color:red">red</span>.',
    "```dataview\nLIST\n```\n$$a<b$$ %%note%% <!-- note -->",
]
PIECES = [
    *ACTIVE,
    *"\n\n`<>![]()\\|%$= \t",
    *("\n\n", "```", "~~~", "> ", "- ", "    ", "<div>", "<!--", "-->", "<pre>", "<?", "---\n"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=400, database=None)


def render(text):
    return MarkdownIt("commonmark").enable("table").render(text)


def assert_nothing_runs(text):
    html = render(text)
    loads = r'<img(?! src="[^":/]*")\s|<iframe|<p style|<a href="javascript|language-dataviewjs'
    assert not re.search(loads + r"|<code[^>]*>\s*\$=|(<|&lt;)%", html, re.I)


@pytest.mark.parametrize("text", ACTIVE)
def test_active_content_is_found_and_made_inert(text):
    assert active_content(text)
    assert_nothing_runs(make_inert(text))


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_markdown_stays(text):
    assert active_content(text) == []
    assert make_inert(text) == text


def test_a_remote_image_becomes_a_link():
    assert make_inert("![chart](https://x.test/c.png)") == "[chart](https://x.test/c.png)"


@pytest.mark.parametrize("mark", ["%%", "$$", "<!--"])
def test_an_unclosed_comment_is_broken_up(mark):
    assert mark not in make_inert(f"a {mark} b")


@pytest.mark.parametrize(
    "text",
    [
        '<%* a("<img src=x>"); OLD %>',
        "> ```dataviewjs\n> a()\n>\n> OLD\n> ```",
        "`$= OLD`",
        '<img alt=">" src=OLD>',
        "![r]\n\n[r]: https://x.test/OLD",
    ],
)
def test_a_changed_script_is_new_but_text_after_it_is_not(text):
    assert active_content(text.replace("OLD", "NEW")) != active_content(text)
    assert active_content(text + "\n\nMore.\n") == active_content(text)


@seeded
@given(texts)
def test_inert_text_runs_nothing_and_swallows_nothing(text):
    inert = make_inert(text)
    assert active_content(inert) == []
    assert_nothing_runs(inert)
    assert render(inert + "\n\n# Ours").endswith("<h1>Ours</h1>\n")


@seeded
@given(texts)
def test_nothing_breaks_out_of_a_fence(text):
    block = fenced(text, "diff")
    assert [token.type for token in MarkdownIt().parse(block + "\n\n---")] == ["fence", "hr"]
    assert_nothing_runs(block)
