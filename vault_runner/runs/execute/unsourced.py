"""Marking the lines of a model's answer that name a note, date or number that it was not given."""

import calendar
import re
from collections.abc import Callable
from functools import lru_cache

from vault_runner.vault.paths import path_key
from vault_runner.vault.syntax.links import find_links
from vault_runner.vault.syntax.markdown import mask_code

_FIGURE = re.compile(r"(?<![A-Za-z\d])(\d{4}-\d\d-\d\d|\d+(?:[.,:]\d+)*)")
_NOT_A_FIGURE = re.compile(r"^[\s>#*_-]*\d+[.)](?!\d)|\[\[.*?\]\]|\[\^\w+\]|%20")
_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_WORDS.split())}


def marked(
    answer: str, sources: str, is_known: Callable[[str], bool], checks_figures: bool
) -> tuple[str, list[str]]:
    """The answer with its marks, and what they are for. `is_known` excuses a link."""
    lines, all_odd, folded = [], list[str](), path_key(sources)
    for line, masked in zip(answer.split("\n"), mask_code(answer).split("\n"), strict=True):
        targets = (link.target for link in find_links(masked) if link.target)
        odd = [each for each in targets if not (_is_named_in(each, folded) or is_known(each))]
        odd += unsourced_figures(masked, sources) if checks_figures else []
        if odd:
            mark = f" ⚠ *Not in its sources: {', '.join(dict.fromkeys(odd))}*"
            text = line.rstrip()
            line = f"{text[:-1].rstrip()}{mark} |" if text.endswith("|") else text + mark
        lines.append(line)
        all_odd += odd
    return "\n".join(lines), list(dict.fromkeys(all_odd))


def unsourced_figures(text: str, sources: str) -> list[str]:
    figures = _FIGURE.findall(_NOT_A_FIGURE.sub(" ", text))
    return [figure for figure in figures if not _is_in(figure, sources)]


def _is_named_in(target: str, folded_sources: str) -> bool:
    """As a link, a path or a quoted name. The same word in a sentence is not the note."""
    name = re.escape(path_key(target).removesuffix(".md"))
    named = rf"(?<!\w){name}\.md|(?:\[\[|[/\"]){name}(?:\]\]|[#\"]|\\?\|)"
    is_a_file = "." in target and path_key(target) in folded_sources
    return is_a_file or bool(re.search(named, folded_sources))


def _is_in(figure: str, sources: str) -> bool:
    if not (day := re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-0?(\d\d?)", figure)):
        return _plain(figure) in _figures_in(sources)
    month, number = int(day[1]), f"0?{day[2]}"
    name = calendar.month_abbr[month]
    spelt = rf"\b{number}\w*\.? (of )?{name}|{name}\w*\.? {number}(?!\d)"
    spelt += rf"|\b{number}[./]0?{month}\b|\b0?{month}/{number}\b"
    return figure in sources or bool(re.search(spelt, sources, re.I))


@lru_cache(4)
def _figures_in(sources: str) -> frozenset[str]:
    whole = re.findall(r"\d+(?:[.,:]\d+)*", sources)
    words = (_NUMBERS.get(word, "0") for word in re.findall(r"[a-z]+", sources.lower()))
    parts = (part for each in whole for part in re.split(r"[.,:]", each))
    return frozenset(map(_plain, (*whole, *parts, *words)))


def _plain(figure: str) -> str:
    """`1,200.50` is `1200.5`, and `09:00` is `9`."""
    figure = re.sub(r",(?=\d{3}\b)", "", figure)
    return re.sub(r"[.:]0+$|(?<=\.\d)0+$", "", figure).lstrip("0") or "0"
