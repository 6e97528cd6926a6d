"""A model's Markdown as HTML that runs nothing and loads nothing."""

import re
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from vault_runner.runs.json_views import obsidian_url

_MAX_CHARS = 100_000
_WIKILINK = re.compile(r"!?\[\[([^\[\]|\n]{1,300})(?:\|([^\[\]\n]{1,300}))?\]\]")
_HIGHLIGHT = re.compile(r"==(?=\S)([^\n]{1,500}?)(?<=\S)==")
_BOX = re.compile(r"\[(.)\] ")
_CALLOUT = re.compile(r"\[!([\w-]+)\][+-]? *")
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


class Renderer:
    """Renders Markdown. Links lead only to the web or a note, and an image becomes a link."""

    def __init__(self, vault_name: str) -> None:
        self._vault_name = vault_name
        self._parser = MarkdownIt("js-default", {"breaks": True}).disable("image")
        self._parser.inline.ruler.before("link", "wikilink", _wikilink)
        self._parser.inline.ruler.before("link", "highlight", _highlight)

    def __call__(self, text: str) -> Markup:
        if len(text) > _MAX_CHARS:
            return Markup("<pre>{}</pre>").format(text)
        tokens = self._parser.parse(text)
        for outer, inner, line in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if inner.type == "paragraph_open" and line.children:
                _show_marker(outer, line.children[0])
        for block in tokens:
            for token in (block, *(block.children or ())):
                self._make_safe(token)
        return Markup(self._parser.renderer.render(tokens, self._parser.options, {}))

    def _make_safe(self, token: Token) -> None:
        if token.type == "link_open":
            target = str(token.attrs["href"])
            if _WEB.match(target):
                token.attrs |= {"rel": "noopener noreferrer", "target": "_blank"}
            else:
                token.attrs["href"] = obsidian_url(self._vault_name, unquote(target))
        elif style := token.attrs.pop("style", None):  # a column's alignment, which the CSP forbids
            token.attrs["class"] = str(style).removeprefix("text-align:")
        elif token.type in ("heading_open", "heading_close"):  # below the page's own headings
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs["href"] = match[1].strip().replace("%", "%25")
        state.push("text", "", 0).content = match[2] or match[1]
        state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    match = _HIGHLIGHT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        end = state.posMax
        state.push("mark_open", "mark", 1)
        state.pos, state.posMax = match.span(1)
        state.md.inline.tokenize(state)
        state.push("mark_close", "mark", -1)
        state.posMax = end
    state.pos = match.end()
    return True


def _show_marker(block: Token, first: Token) -> None:
    """Draw the box that opens a task, and the title that opens a callout."""
    if first.type != "text":
        return
    if block.type == "list_item_open" and (box := _BOX.match(first.content)):
        block.attrs["class"] = "task"
        first.content = f"{'☐' if box[1] in ' /' else '☑'} {first.content[box.end() :]}"
    elif block.type == "blockquote_open" and (callout := _CALLOUT.match(first.content)):
        block.attrs["class"] = "titled"
        first.content = first.content[callout.end() :] or callout[1].capitalize()
