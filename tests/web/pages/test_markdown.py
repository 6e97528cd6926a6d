import pytest

from vault_runner.web.pages.safe_html import Renderer

render = Renderer("My vault")
NOTE = "obsidian://open?vault=My%20vault&amp;file="


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("<script>go()</script>", "&lt;script&gt;go()&lt;/script&gt;"),
        ("![chart](https://a.example/b.png)", '!<a href="https://a.example/b.png" rel="noopener'),
        ("[go](javascript:go())", "<p>[go](javascript:go())</p>"),
        ("[go](obsidian://new?file=x)", f'href="{NOTE}obsidian%3A%2F%2Fnew%3Ffile%3Dx"'),
        ("[go](/api/jobs)", f'href="{NOTE}%2Fapi%2Fjobs"'),
        ("[plan](My%20plan.md)", f'href="{NOTE}My%20plan"'),
        ("[[A/50%25 <b>|<i>]]", f'<a href="{NOTE}A%2F50%2525%20%3Cb%3E">&lt;i&gt;</a>'),
        ("`[[Plan]]`", "<code>[[Plan]]</code>"),
        ("|a|\n|-:|\n|1|", '<td class="right">1</td>'),
        ("<b>" * 40_000, "<pre>&lt;b&gt;"),
    ],
    ids=lambda text: text[:20],
)
def test_markdown_runs_nothing_and_links_only_to_the_web_and_notes(text, html):
    assert html in render(text)
