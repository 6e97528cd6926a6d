"""An append to a long note, made through a short one, is the append to the whole."""

import random

from vault_runner.errors import Invalid
from vault_runner.vault.changes.text_edits import _appended, append
from vault_runner.vault.syntax.abridged import added_in_short

ODD = [
    *("```", "~~~", "%%", "$$", "<!--", "-->", "<div>", "<pre>", "</pre>", "a %% b", "", "", "---"),
    *(
        "## Log",
        "## Other",
        "Title\n===",
        "| a |\n|---|",
        "> [!note]",
        "  - deep",
        "^id",
        "[^1]: f",
    ),
]
PLAIN = ["- an item\n", "- [ ] task\n  - sub\n", "A paragraph.\n\n", "| row |\n", "[^1]: note\n"]


def outcome(edit, *arguments):
    try:
        return edit(*arguments)
    except Invalid as error:
        return str(error)


def test_random_long_notes_get_the_same_append():
    chance = random.Random(1)
    for _ in range(150):
        parts = [chance.choice(["", "---\na: 1\n---\n"]), "## Log\n" * (chance.random() < 0.8)]
        for _ in range(chance.randrange(1, 7)):
            plain = "".join(chance.choices(PLAIN, k=chance.choice([1, 1, 2]))) * 60
            parts.append(plain if chance.random() < 0.45 else chance.choice(ODD) + "\n")
        text = "".join(parts).removesuffix(chance.choice(["", "\n"]))
        given = chance.choice(["- an item", "New", "| row |", "50%%"]), chance.choice([None, "Log"])
        assert outcome(append, text, *given) == outcome(_appended, text, *given)


def test_little_of_a_long_log_is_read():
    text, read = "# Log\n\n" + "- A line of the log.\n" * 10_000, []
    assert added_in_short(text, lambda short: read.append(short) or short + "x", True) == text + "x"
    assert len(read[0]) < 2_000
