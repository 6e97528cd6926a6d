"""Words from outside, such as an invitation's or a feed's, as they may stand in a note."""

import re

_MARKUP = re.compile(r"[\\\[\]<`$]|(?<=%)%|%(?=%)|(?<!\S)#(?=\S)")


def without_markup(text: str) -> str:
    """Anyone can write such words, so they make no link, tag, task or code."""
    return _MARKUP.sub(r"\\\g<0>", text)
