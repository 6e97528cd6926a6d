"""Finding a form's answer in a reply, and holding it to the whole schema."""

import json

import pytest

from vault_runner.agent.conversation import ModelReply
from vault_runner.agent.form_answer import UnfitAnswer, answer_in

DAY = {"type": ["string", "null"], "format": "date"}
KIND = {"type": ["string", "null"], "enum": ["bug", "big idea", None]}
TAGS = {"type": "array", "items": {"type": "string", "enum": [*"abcde"]}, "maxItems": 3}


def form(**fields):
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def read(field, value):
    return answer_in(ModelReply(json.dumps({"x": value})), form(x=field))


@pytest.mark.parametrize(
    "text",
    [
        '{"kind": "bug"}',
        'Sure {name}!\n```json\n{"kind": "bug"}\n```\nUse {braces} as you like.',
        'The schema is {"type": "object"}, so: {"kind": "bug"}',
        '{"answer": {"kind": "bug"}}',
        '[{"Kind": "bug", "why": "two\nlines"}]',
        '{"kind": "bug"} {"kind": "Bug"}',
    ],
)
def test_the_answer_is_found_however_it_is_wrapped(text):
    assert answer_in(ModelReply(text), form(kind=KIND)).values == {"kind": "bug"}


@pytest.mark.parametrize(
    ("text", "reasoning", "fault"),
    [
        ("bug", "", "no JSON object"),
        ("{}", "", 'has no "kind"'),
        ('{"kind": "bug"} or {"kind": "big idea"}', "", "several"),
        ('{"was": {"kind": "bug"}, "kind": ', "", "no JSON object"),
        ('{"kind": NaN}', "", "no JSON object"),
        ('{"kind": "\\ud83d"}', "", "no JSON object"),
        ('{"a":' * 100_000, "", "no JSON object"),
        ("", 'Perhaps {"kind": "bug"}. But no, since', "empty"),
        ("I cannot say.", '{"kind": "bug"}', "no JSON object"),
    ],
    ids=range(9),
)
def test_what_is_not_one_whole_answer_is_refused(text, reasoning, fault):
    with pytest.raises(UnfitAnswer, match=fault):
        answer_in(ModelReply(text, reasoning=reasoning), form(kind=KIND))


@pytest.mark.parametrize(
    ("field", "given", "meant"),
    [
        (KIND, "#Big_Idea", "big idea"),
        (KIND, ["bug"], "bug"),
        (KIND, "not stated", None),
        ({"enum": ["n/a", None]}, "N/A", "n/a"),
        ({"enum": ["None", None]}, "None", "None"),
        ({"enum": [1, 2]}, "2", 2),
        (DAY, "2026-10-12T09:00:00Z", "2026-10-12"),
        (DAY, "", None),
        ({"anyOf": [{"type": "number"}, {"type": "null"}]}, "12.5", 12.5),
        ({"type": ["boolean", "null"]}, "No", False),
        ({"type": ["number", "null"]}, 0, 0),
        ({"type": "string"}, 1984, "1984"),
        ({"type": "string", "default": "-"}, None, "-"),
        (TAGS, "A", ["a"]),
        (TAGS, None, []),
        (TAGS, ["a", "#a", "b", "c"], ["a", "b", "c"]),
    ],
)
def test_what_has_one_reading_is_mended(field, given, meant):
    assert read(field, given) == ({"x": meant}, [])


@pytest.mark.parametrize(
    ("field", "given"),
    [
        (KIND, "feature"),
        (KIND, "none of the above"),
        (KIND, ["bug", "big idea"]),
        ({"enum": ["Bug", "BUG"]}, "bug"),
        (DAY, "2026-02-30"),
        (DAY, "Friday"),
        ({"type": "number"}, "1,234"),
        ({"type": "number"}, True),
        ({"type": "integer"}, 1.5),
        ({"type": "number", "maximum": 5}, 6),
        ({"type": "boolean"}, None),
        ({"type": "string", "maxLength": 3}, "four"),
        (TAGS, ["a", "z"]),
        (TAGS, [{"a": 1}]),
        (TAGS | {"minItems": 1}, []),
    ],
)
def test_every_limit_is_held_and_the_field_is_named(field, given):
    with pytest.raises(UnfitAnswer, match='for "x'):
        read(field, given)


def test_a_list_is_cut_to_its_limit_and_that_is_said():
    values, [cut] = read(TAGS, [*"edcba"])
    assert (values, "gave 5" in cut) == ({"x": [*"edc"]}, True)
