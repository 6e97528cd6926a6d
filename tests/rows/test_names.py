"""`{{…}}` and templates: what they give, and that a value stays a value."""

from datetime import UTC, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vault_runner.errors import Invalid
from vault_runner.rows import expressions
from vault_runner.rows.conditions import parse_condition
from vault_runner.rows.dates import Dates
from vault_runner.rows.filters import Filtering
from vault_runner.rows.names import Names
from vault_runner.rows.rows import KnownPath, Rows
from vault_runner.vault.syntax.active_content import active_content
from vault_runner.vault.syntax.inline_fields import find_fields
from vault_runner.vault.syntax.properties import read_properties

ROWS = Rows([{"who": "Ines", "n": "$2.50"}, {"who": "Bo", "n": "$10"}])


def names(**values):
    filtering = Filtering(Dates(datetime(2026, 10, 14, tzinfo=UTC)), print)
    return Names({}, filtering).adding(date="2026-10-14", rows=ROWS, **values)


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{{ date|date('MMM Do') }}", "Oct 14th"),
        ("{{date-30d}} {{date|date_modify('+1 month')}}", "2026-09-14 2026-11-14"),
        ("{{rows.count}}: {{rows.who|join(' & ')}}", "2: Ines & Bo"),
        ("{{rows|total('n')}}, {{(rows|total('n') / 3)|round(2)}}", "12.50 $, 4.17"),
        ("{{(rows|sort('-n')|first).who|upper}}", "BO"),
        ("{{rows|where('n > 5')|table('who')}}", "| who |\n| --- |\n| Bo |"),
        ("{{item['Full name']}} {{item.gone|default('none')}}", "A B none"),
        ("{{ '{{' }}title}} {% raw %}", "{{title}} {% raw %}"),
    ],
)
def test_names_and_filters(text, filled):
    assert names(item={"Full name": "A B"}).text(text) == filled


def test_in_a_prompt_unknown_braces_stay_and_a_value_is_not_filled_again():
    asked = names(x="{{date}}").prompt("{{x}} {{nope}} {{a b}} {{date}}")
    assert asked == "{{date}} {{nope}} {{a b}} 2026-10-14"


def test_only_a_path_that_code_found_names_folders():
    known = names(x="../a/b", y=KnownPath("A/B"), z=None)
    assert (known.path("In/{{x}}"), known.path("{{y}}/c")) == ("In/a b", "A/B/c")
    with pytest.raises(Invalid, match="has no value"):
        known.path("Archive/{{z}}/")


def test_a_value_adds_nothing_to_an_address():
    assert names(x="a&b=/c").address("http://h/?q={{x}}") == "http://h/?q=a%26b%3D%2Fc"


PIECES = [*"|\n\"'[]#:/\\=<>`- ", "---\n", "a: b", "k:: v", "<% x %>", "![](http://x.test/i)"]
PIECES += ["```dataviewjs\n", "<script>", "..", "{{date}}"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
@example("---\nk:: v\n---\n")
@example("<script>\nk:: v")
def test_a_value_stays_a_value(value):
    known = names(x=value)
    note = known.markdown('---\none: {{x}}\ntwo: "a {{x}}"\nlist: [{{x}}]\n---\n{{x}}')
    assert set(read_properties(note)) == {"one", "two", "list"}
    assert "<%" in value or read_properties(note)["one"] == value
    alone = known.markdown("{{x}}")
    assert (read_properties(alone), find_fields(alone), active_content(alone)) == ({}, {}, [])
    row = known.template("| a | {{x}} |")
    assert (row.replace("\\|", "").count("|"), "\n" in row) == (3, False)
    assert known.path("In/{{x}}").count("/") == 1
    [condition] = known.conditions(["title ={{x}}"])
    assert parse_condition(condition)[:3] == ("title", "=", value.strip())


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ nope }}", "is not a name here"),
        ("{{ rows|attr('x') }}", "none of the filters"),
        ("{{ date.upper() }}", "may use values, filters, if, for and set"),
        ("{% include 'x' %}", "may use values"),
        ("a\n{% if %}", "cannot be read in line 2"),
        ("{{ 9 ** 9 ** 9 }}", "power"),
        ("{{ 'a' * 999999999 }}", "is not a number"),
        ("{% set a = date %}" + "{% set a = a ~ a %}" * 40, "over the limit"),
        ("{{ date" + "|replace('', date)" * 9 + " }}", "over the limit"),
        ("{{ " + "(" * 2000 + "1" + ")" * 2000 + " }}", "nested too deeply"),
        ("x" * 20_001, "at most 20,000"),
    ],
    ids=lambda text: text[:24],
)
def test_what_a_template_may_not_do(template, cause):
    with pytest.raises(Invalid, match=cause):
        names().template(template)


def test_a_dot_reaches_fields_and_nothing_of_python():
    assert names().template("{{date.__class__}}{{rows.key}}{{rows['label']}}") == ""


def test_a_template_is_stopped_at_its_time_limit(monkeypatch):
    monkeypatch.setattr(expressions, "MAX_SECONDS", -1)
    with pytest.raises(Invalid, match="more than its limit"):
        names().template("{% for a in rows %}{% endfor %}")
