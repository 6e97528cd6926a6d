"""Normalising text for search, and parsing a query into terms."""

import re
import unicodedata
from typing import NamedTuple

from vault_runner.errors import Invalid

MAX_QUERY_LENGTH = 1000

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and what is not seen at all.
_DROPPED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u065f\u0670"
    "\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff\ud800-\udfff]"
)
_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul do not set their words apart.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\U00020000-\U0003ffff]+"
)
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0dff](?<![\u0964\u0965]))+")  # with Indic vowel signs
_ASCII_SPACED = {code: " " for code in range(128) if not chr(code).isalnum()}
_TERM = re.compile(r'["“”„]([^"“”„]*)["“”]|(\S+)')
_SENTENCE_MARKS = ".,;:!?'\"“”„‘«»()[]{}*`、。「」¿¡ "


class Term(NamedTuple):
    text: str
    """As `fold` returns it."""
    has_words: bool
    literal: bool
    """Whether to look for the exact text too: FTS5 sees `c++` as `c`, and `->` as nothing."""
    quoted: bool

    def phrase(self, prefix: bool = False) -> str:
        """The term in FTS5's syntax, where nothing inside quotes is an operator."""
        can_grow = prefix and not self.quoted and len(self.text.rpartition(" ")[2]) >= 3
        return '"' + self.text.replace('"', '""') + ('"*' if can_grow else '"')


def fold(text: str) -> str:
    """`text` without case or accents, and with each character of an unspaced script a word."""
    text = text.replace("\0", " ")
    if text.isascii():
        return text.lower()
    return "\n".join([x.lower() if x.isascii() else _fold_line(x) for x in text.split("\n")])


def _fold_line(text: str) -> str:
    text = _DROPPED.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _UNACCENTED.items():
        text = text.replace(letter, plain)
    return UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFC", text))


def words_of(folded: str) -> list[str]:
    return folded.translate(_ASCII_SPACED).split() if folded.isascii() else _WORD.findall(folded)


def parse_query(query: str) -> list[Term]:
    """Words and "quoted phrases", all of which a note must have."""
    if len(query) > MAX_QUERY_LENGTH:
        raise Invalid(f"The query is over {MAX_QUERY_LENGTH} characters. Search for fewer words.")
    terms = []
    for quoted, bare in _TERM.findall(query):
        text = fold(quoted or bare).strip()
        if has_words := any(map(_is_word_character, text)):
            text = text.strip(_SENTENCE_MARKS)
        if text:
            literal = not (_is_word_character(text[0]) and _is_word_character(text[-1]))
            terms.append(Term(text, has_words, literal, bool(quoted)))
    # Beside words, a lone dash or question mark is just how people write.
    meant = [t for t in terms if t.quoted or t.text.strip(_SENTENCE_MARKS + "-–—&/")]
    return list(dict.fromkeys(meant or terms))


def _is_word_character(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM"
