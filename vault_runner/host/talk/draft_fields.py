"""The words of a request that name a property, a column, or a field or value of an API.

The vault may not have them yet, and an API is not called for a draft, so only their look tells.
"""

import re

_WORD = r"""["“'`]?([^\W\d][\w-]*)["”'`]?"""
_KIND = r"(?:(?:(?:check|tick) ?)?box|property|field|column|key|array|date)"
_PLAIN = (
    "a an and api are as by ci csv each has in is it its json my of one or rss said some that the "
    "their them they this to under url when which whose with"
)
_FIELD_IS = re.compile(
    r"""["“'`]?(stat(?:e|us)|result|\w+(?=["”'`]| field| ==? | says))["”'`]?(?: field)?"""
    r"(?:,? which)?(?::|(?: is)? set to| is| says| reads| shows| equals| becomes| ==?"
    rf"| (?:turn|change|flip|goe)s(?: to)?|(?= [\"“'`])) (?!at\b|https?){_WORD}"
)
_MARKED = re.compile(
    rf"\b{_KIND} (?:called|named|is) {_WORD}|\b([\w-]+)::|\b(\w+_\w+)\b"
    rf"""|(?<!\w){_WORD}(?= {_KIND}\b)|(?<!\w)["“'`](\w+)["”'`](?!\w)"""
    rf"|\b(?:identified|named|keyed) by (?:the |its |their )?{_WORD}",
    re.I,
)


def fields_with_values(text: str) -> list[tuple[str, str]]:
    """As in `when "phase" says "finished"`."""
    return [each for each in _FIELD_IS.findall(text) if _is_a_name(each[0]) and _is_a_name(each[1])]


def field_names(text: str) -> list[str]:
    """Such as `done_on`, `"runs"`, or the first word of "id column"."""
    found = ("".join(groups) for groups in _MARKED.findall(text))
    return list(dict.fromkeys(filter(_is_a_name, found)))


def with_status_in_general(text: str) -> str:
    return _FIELD_IS.sub(lambda found: f"its status is {found[2]}", text)


def _is_a_name(word: str) -> bool:
    return word.lower() not in _PLAIN.split() and not re.fullmatch(_KIND, word, re.I)
