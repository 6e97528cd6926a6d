"""The one language of conditions, on Wednesday 2026-10-14 at 09:00 in Berlin."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from vault_runner.errors import Invalid
from vault_runner.rows.conditions import check_conditions, where
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import Rows, text_of
from vault_runner.rows.shaping import grouped, keys_of, sorted_by
from vault_runner.vault.periodic.locales import ENGLISH

NOW = datetime(2026, 10, 14, 9, tzinfo=ZoneInfo("Europe/Berlin"))
DATES = Dates(NOW)


def holds(value, condition, dates=DATES):
    return bool(where(Rows([{"x": value}]), [condition], dates))


@pytest.mark.parametrize(
    ("condition", "met_by", "not_by"),
    [
        ("x = open", ["Open", ["a", "OPEN"], "[[Lists/Open|o]]"], ["opened", None]),
        ("X != open", ["done", ["a", "b"]], ["open", ["a", "open"], None, "", []]),
        ("x =", [None, "", []], [0, False, "a"]),
        ("x !=", [0, False, "a"], [None, "", [None]]),
        ("x ~ KILN", ["my kiln", ["a", "kilns"]], ["kil", None]),
        ("x !~ kiln", ["oven"], ["kilns", None]),
        ("x = true", [True, "True"], [False, 1, None]),
        ("x >= 4", [4, 10, "10", 4.5, "$5", [1, 7]], [3, "many", None, True]),
        ("x != 4", [5], [4, 4.0, "four"]),
        ("x = 007", ["007"], [7]),
        ('x = "4.0"', ["4.0"], [4, "4"]),
        ("x < 07:30", ["6:45"], ["10:00", "07:30", "early"]),
        (
            "x < -30d",
            ["2026-09-13", date(2020, 1, 1), "[[2026-01-01]]"],
            ["2026-09-14", "2026-10-13"],
        ),
        ("x >= -7d", ["2026-10-07", "14 Oct 2026"], ["2026-10-06", "soon", 46310]),
        ("x = -1m", ["2026-09-14"], ["2026-10-14"]),
        ("x <= today", ["2026-10-14T23:59"], ["2026-10-14T22:30:00Z"]),
        ("x > -12h", ["2026-10-13 21:01"], ["2026-10-13 20:59"]),
        ("x >= 2026-10-13 08:00", ["2026-10-13", "2026-10-13T06:00Z"], ["2026-10-13 07:59"]),
        ("x = friday", ["2026-10-16", "Friday"], ["2026-10-09"]),
        ("x = wednesday", ["2026-10-14"], ["2026-10-21"]),
        ("x = last wednesday", ["2026-10-07"], ["2026-10-14"]),
        ("x != today", ["someday", "2026-10-13"], ["today", "2026-10-14"]),
        ("x in this week", ["2026-10-12", "2026-10-18 23:00"], ["2026-10-11", "2026-10-19"]),
        ("x in last month", ["2026-09-01", "2026-09-30", "2026-09"], ["2026-10-01"]),
        ("x < this quarter", ["2026-09-30"], ["2026-10-01"]),
        ("x > this year", ["2027-01-01"], ["2026-12-31"]),
        ("x in 2025", ["2025-12-31"], ["2026-01-01"]),
        ("x in -2d to today", ["2026-10-12", "2026-10-14"], ["2026-10-15"]),
        ("year(x) = 2026", ["2026-01-01"], ["2025-12-31", "n/a"]),
        ("anniversary(x) <= +7d", ["1990-10-14", "1990-10-21"], ["1990-10-13", "1990-10-22"]),
        ("x.y.z = 1", [{"y": {"z": 1}}, {"Y": [{"z": 2}, {"z": 1}]}], [{"y": 1}, 1]),
        ({"any": ["x = a", "x ="]}, ["a", None], ["b"]),
    ],
    ids=str,
)
def test_what_meets_a_condition(condition, met_by, not_by):
    assert [value for value in (*met_by, *not_by) if holds(value, condition)] == met_by


def test_weeks_start_where_the_vaults_do():
    assert holds("2026-10-11", "x in this week", Dates(NOW, lambda: ENGLISH))


def test_29_february_returns_in_every_year():
    assert holds("2000-02-29", "anniversary(x) = 2027-02-28")


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("status", "not a condition"),
        ("= open", "not a condition"),
        ("rating => 4", "two signs"),
        ("due < soon", "not a number like 1234.5, or a date"),
        ("due <", "not a number"),
        ("due = 2026-02-30", "not a date"),
        ("due = -3 dys", "not a date"),
        ("due in spring", "not a date"),
        ({"all": ["a = b"]}, 'For "or"'),
    ],
    ids=str,
)
def test_what_cannot_be_read_is_refused(condition, cause):
    with pytest.raises(Invalid, match=cause):
        check_conditions([condition], DATES)


def test_an_unreadable_value_and_an_unknown_field_are_named():
    rows = Rows([{"name": "A", "completed": "soon"}, {"name": "B", "completed": "2020-01-01"}])
    kept = where(rows, ["completed < today"], DATES)
    assert (len(kept), *kept.remarks) == (1, 'Left out: 1 with no date in completed (A "soon").')
    [remark] = where(rows, ["complted ="], DATES).remarks
    assert remark == 'None of the rows has "complted". Did you mean "completed"?'


@pytest.mark.parametrize(
    ("field", "ordered"),
    [
        ("x", [2, "9", 10, "n/a", None]),
        ("-x", [10, "9", 2, "n/a", None]),
        ("x", ["3 Jan 2026", "2026-01-04", "2026-02-01 10:00", None]),
        ("x", ["apple", ["Banana", "zebra"], "cherry"]),
    ],
)
def test_sorting_goes_by_worth_with_blanks_last(field, ordered):
    rows = Rows([{"x": value} for value in reversed(ordered)])
    assert [row["x"] for row in sorted_by(rows, [field], DATES)] == ordered


def test_a_row_with_a_list_is_in_each_of_its_groups():
    rows = Rows([{"t": ["b", "a", "A"], "n": 0.1}, {"t": "a", "n": 0.2}, {"n": 5}])
    groups = [
        (g["group"].lower(), g["count"], text_of(g["n"]))
        for g in grouped(rows, ["t"], ["n"], DATES)
    ]
    assert groups == [("a", 2, "0.3"), ("b", 1, "0.1"), ("(empty)", 1, "5")]


def test_rows_that_lack_their_key_are_not_taken_for_one():
    rows = Rows([{"id": 1, "x": "a"}, {"x": "b"}, {"x": "c"}])
    assert len(set(keys_of(rows, ["id"]))) == 3
    with pytest.raises(Invalid, match='has "number"'):
        keys_of(rows, ["number"])
