"""HTML as text: a page's main content, or a fragment without its tags. Blocking."""

import re
import warnings
from types import ModuleType
from typing import Any

from vault_runner.plugins.download import Fetched

_LINE_TAGS = ("br", "div", "p", "li")
_NUMBER_CLASSES = re.compile(r"gutter|line-?(num|no)|blob-num|hljs-ln-num|crayon-num", re.I)
_CODE_CLASSES = re.compile(r"\bcode\b|hljs-ln-code")


def main_text(page: Fetched, max_bytes: int) -> str:
    """As Markdown."""
    library = _trafilatura()
    # Given bytes, trafilatura finds the charset, and unpacks up to a limit of its own.
    tree = library.load_html(page.text if page.charset else page.body, max_bytes)
    if tree is None:
        return without_tags(page.text)
    for table in tree.xpath("//table[not(.//table)]"):
        if (code := _code_in(table)) is not None:
            _replace_with_code(table, code)
    main = library.extract(tree, url=page.url, output_format="markdown", include_links=True)
    return str(main or library.html2txt(tree))


def without_tags(fragment: str) -> str:
    return str(_trafilatura().html2txt(f"<html><body>{fragment}</body></html>"))


def _trafilatura() -> ModuleType:
    # Its downloader, which is not used here, tries an import that warns when PySocks is missing.
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")
    import trafilatura

    return trafilatura


def _code_in(table: Any) -> str | None:
    """The code of a table that only sets it beside its line numbers, as highlighters do."""
    rows = [row.xpath("td|th") for row in table.iter("tr")]
    if not rows or any(len(cells) != 2 for cells in rows):
        return None
    for numbers, code in rows:
        is_code = code.xpath(".//pre") or _CODE_CLASSES.search(code.get("class", ""))
        is_gutter = numbers.xpath(".//pre") or _NUMBER_CLASSES.search(numbers.get("class", ""))
        if not (is_code and is_gutter and re.fullmatch(r"[\d\s]*", numbers.text_content())):
            return None
    return "\n".join(_lines_of(code).strip("\n") for _, code in rows).replace("\xa0", " ")


def _lines_of(cell: Any) -> str:
    """Lines are set apart by line breaks, by <br> or by a block each."""
    for element in (holder := next(cell.iter("pre"), cell)).iter(*_LINE_TAGS):
        if len(element) and element[0].tag in _LINE_TAGS[1:]:
            element.text = element.tail = None  # it only holds the lines
        else:
            element.tail = "\n" + (element.tail or "").removeprefix("\n")
    return str(holder.text_content())


def _replace_with_code(table: Any, code: str) -> None:
    """Rouge puts the table itself inside <pre><code>, which is then replaced whole."""
    block = table
    while (parent := block.getparent()).tag in ("pre", "code") and len(parent) == 1:
        block = parent
    block.clear(keep_tail=True)
    block.tag = "pre"
    block.append(inner := block.makeelement("code"))
    inner.text = code
