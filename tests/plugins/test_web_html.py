"""Code that a highlighter sets in a table, beside its line numbers."""

import subprocess
import sys

import pytest

from vault_runner.plugins.download import Fetched
from vault_runner.plugins.web.html import main_text

PROSE = "<p>The kiln reached its heat before dawn, and the glaze came out well. " * 8 + "</p>"
A, B = "if hot:", "    fire(12)"
TABLES = {
    "rouge": '<pre><code><table><tr><td class="rouge-gutter"><pre>1\n2\n</pre></td>'
    f'<td class="rouge-code"><pre><span>{A}</span>\n{B}\n</pre></td></tr></table></code></pre>',
    "hexo": '<table><tr><td class="gutter"><pre><span>1</span><br><span>2</span></pre></td>'
    f'<td class="code"><pre><span>{A}</span><br><span>{B}</span><br></pre></td></tr></table>',
    "chroma": '<table><tr><td class="lntd"><pre><code> 1\n 2\n</code></pre></td>'
    f'<td class="lntd">\n<pre><code>{A}\n{B}\n</code></pre></td></tr></table>',
    "a block a line": '<table><tr><td class="gutter"><div>1</div><div>2</div></td>'
    f'<td class="code"><div>\n<div><code>{A}</code></div>\n<div>{"&nbsp;" * 4}fire(12)</div></div>'
    "</td></tr></table>",
    "a row a line": '<table><tr><td class="blob-num"></td><td class="blob-code">'
    f'{A}</td></tr><tr><td class="blob-num"></td><td class="blob-code">{B}</td></tr></table>',
}


def text_with(table):
    html = f"<html><body><article><h1>Kiln</h1>{PROSE}{table}<p>That is all.</p></article></body>"
    return main_text(Fetched("http://a.test/", "text/html", "utf-8", html.encode()), 10**6)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_code_keeps_its_lines_and_loses_its_numbers(table):
    after_prose = text_with(table).rpartition("well.")[2]
    assert after_prose == f"\n\n```\n{A}\n{B}\n```\nThat is all."


def test_a_table_of_numbers_and_words_stays_a_table():
    rows = "<tr><td>1</td><td><code>bisque</code></td></tr><tr><td>2</td><td>glaze</td></tr>"
    assert "| 2 | glaze |" in text_with(f"<table>{rows}</table>")


def test_nothing_is_printed_on_the_first_use():
    script = "from vault_runner.plugins.web.html import without_tags; without_tags('<b>a</b>')"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
