from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.vaults import SetClock
from tests.vault.sample_files import workbook
from vault_runner.errors import VaultRunnerError
from vault_runner.rows.conditions import where
from vault_runner.rows.dates import Dates
from vault_runner.rows.rows import text_of
from vault_runner.rows.shaping import grouped
from vault_runner.tools.read.tables import table_rows
from vault_runner.vault.tables import Spelling, open_table
from vault_runner.vault.tables.cells import to_date, to_number

DATES = Dates(SetClock()())
CLEAN = (
    "date,kind,amount\n2026-01-15,Travel,1234.50\n2026-01-03,Food,12.25\n2026-02-20,Travel,-80\n"
)
ROWS = [
    ["date", "kind", "amount"],
    [date(2026, 1, 15), "Travel", 1234.5],
    [date(2026, 1, 3), "Food", 12.25],
    [date(2026, 2, 20), "Travel", -80],
]


def table(content, decimal="", dates="", **options):
    name, data = ("t.xlsx", content) if isinstance(content, bytes) else ("t.csv", content.encode())
    return open_table(name, data, Spelling(decimal, dates), **options)


def select(found, conditions):
    return where(table_rows(found), conditions, DATES)


def summarise(rows, by, sums):
    groups = grouped(rows, by, sums, DATES)
    return [[text_of(group[name]) for name in (*by, "count", *sums)] for group in groups]


def total(found, *conditions):
    return summarise(select(found, conditions), [], ["amount"])[0]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Costs, 2026\n\nExported:,2026-03-01\n" + CLEAN + ",,\nTotal,,1166.75\n",
        "Date ;Kind;Amount;\n15.01.2026;Travel;1.234,50;\n03.01.26;Food;12,25;\n"
        "20.02.2026; travel ;80-;\n",
        'date,kind,amount\n1/15/2026,Travel,"1,234.5"\n1/3/2026,Food,12.25\n2/20/2026,Travel,(80)',
        "date;kind;amount\n46037;Travel;1\xa0234,5\n3 Jan 2026;Food;12,25\nFeb 20, 2026;Travel;−80",
        workbook({"Costs": ROWS}),
        workbook({"Empty": [], "Costs": [["Costs"], [], *ROWS, ["Total", "", 1166.75]]}),
    ],
    ids=range(10),
)
def test_a_table_gives_the_same_sums_however_it_was_saved(content):
    found = table(content)
    groups = summarise(select(found, ["date >= 2026-01-10"]), ["kind"], ["amount"])
    assert [(*group[:2], float(group[2])) for group in groups] == [("Travel", "2", 1154.5)]
    months = summarise(table_rows(found), ["month(date)"], ["amount"])
    assert [(month, float(amount)) for month, _, amount in months] == [
        ("2026-01", 1246.75),
        ("2026-02", -80),
    ]


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ("kind = TRAVEL", 2),
        ("kind != 'travel'", 1),
        ("kind ~ oo", 1),
        ("amount == 1234.5", 1),
        ("amount<0", 1),
        ("month(date) <= 2026-01", 2),
        ("year(date) = 2026", 3),
    ],
)
def test_conditions(where, count):
    assert len(select(table(CLEAN), [where])) == count


@pytest.mark.parametrize(
    ("text", "value"),
    [("$1,234.50", "1234.5"), ("-€5", "-5"), ("1'234.5", "1234.5"), ("1,23,456", "123456")],
)
def test_numbers(text, value):
    assert to_number(text, Spelling()).value == Decimal(value)


@pytest.mark.parametrize("text", ["<5", "1.2.3", "15.01.2026", "1-2", "NaN", "12 34", "about 5"])
def test_what_is_not_a_number(text):
    assert to_number(text, Spelling()) is None


def test_an_ambiguous_number_is_named_until_an_option_or_its_column_settles_it():
    text = "kind;amount\na;1.234\nb;5\n"
    with pytest.raises(VaultRunnerError, match=r'row 2, amount: "1\.234" could be.*Set decimal'):
        total(table(text))
    assert total(table(text, decimal=",")) == ["2", "1239"]
    assert total(table(text + "c;0,5\n")) == ["3", "1239.5"]


def test_an_ambiguous_date_is_named_until_an_option_settles_it():
    text = "date,amount\n01/02/2026,5\n"
    with pytest.raises(VaultRunnerError, match=r'row 2, date: "01/02/2026" could be'):
        total(table(text), "date < 2026-01-31")
    assert total(table(text, dates="mdy"), "date < 2026-01-31") == ["1", "5"]


def test_sums_are_exact_keep_currencies_apart_and_name_what_they_leave_out():
    found = table("kind,amount\na,$0.1\nb,$0.2\nc,5 €\nd,n/a\n")
    assert total(found) == ["4", "0.3 $ + 5 €"]
    remarks = grouped(table_rows(found), [], ["amount"], DATES).remarks
    assert remarks == ('Left out: 1 with no number in amount (row 5 "n/a").',)


def test_a_shop_called_total_is_data():
    assert total(table("date,shop,amount\n2026-01-03,Total,50\n")) == ["1", "50"]


def test_headers_with_an_empty_corner_years_or_repeats():
    assert table(",2025,2026\nRent,1,2\n").columns == ["column 1", "2025", "2026"]
    assert table("a,A,\n1,2,\n").columns == ["a", "A 2"]
    assert table("Names\nx\ny\n").columns == ["Names"]
    assert table("1,2\n3,4\n", header_row=1).columns == ["1", "2"]


def test_sheets_are_listed_and_a_merged_label_covers_its_rows():
    rows = [["kind", "amount"], ["Travel", 1], ["", 2]]
    book = workbook({"Cover": [["Report"]], "Costs": rows}, merged="A2:A3")
    with pytest.raises(VaultRunnerError, match='Sheets: "Cover", "Costs"'):
        total(table(book))
    assert total(table(book, sheet="costs"), "kind = Travel") == ["2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,1.5\nb,2.5\n", "They have: column 1, column 2"),
        ("kind,amount\na,1,x\nb,1,y\nc,2\n", "row 2, has more cells"),
        ('kind,amount\n"a,1\nb,2\n', "unclosed quote in row 2"),
        ("kind,cost\na,1\n", "They have: kind, cost"),
        ("a,b\n" * 1_100_000, "limit of 2,000,000 cells"),
        (b"not a workbook", "not an Excel file"),
        (workbook({"S": {"A1": "amount", "Z100000": 1}}), "limit of 2,000,000 cells"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_refused_by_cause(content, message):
    with pytest.raises(VaultRunnerError, match=message):
        total(table(content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize("word", ["Bäckerei Müller", "é", "5 € – “ok”"])
def test_a_bank_s_encoding_is_read(encoding, word):
    found = open_table("t.csv", f"who;amount\r\n{word};1,5\r\n".encode(encoding), Spelling())
    assert found.rows[0].cells == [word, "1,5"]


@pytest.mark.parametrize("row", ["2026-01-15;Rent;-5.00", "15 Jan 2026;Rent;kr 5,00"])
def test_with_no_header_the_first_row_is_data(row):
    found = table(f"{row}\n{row}\n")
    assert (len(found.rows), found.columns[2]) == (2, "column 3")
    assert "No row looks like a header" in found.remarks[0]


def test_quotes_inside_a_quoted_cell_are_text():
    found = table('memo,amount\n"Transfer for "rent" ref 7",5\n"a ""b"", c",1\n"to "Al"",2\n')
    memos = ['Transfer for "rent" ref 7', 'a "b", c', 'to "Al"']
    assert [row.cells[0] for row in found.rows] == memos


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        (CLEAN.replace("amount\n", "amount\n,,EUR\n"), "units: row 2"),
        (CLEAN.replace("amount\n", "amount\nYYYY-MM-DD,-,(€)\n"), "units: row 2"),
        (f"Here it is:\n```csv\n{CLEAN}```\nDone.\n", "Markdown fence"),
        (CLEAN.replace(",", "|").replace("amount\n", "amount\n---|---|---\n"), "dividers: row 2"),
    ],
)
def test_rows_that_are_not_data_are_left_out_and_named(content, remark):
    found = table(content)
    assert total(found) == ["3", "1166.75"]
    assert remark in found.remarks[0]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [("$ (60.00)", "-60", "$"), ("kr 12,50", "12.5", "kr"), ("(5,00) €", "-5", "€")],
)
def test_amounts(text, value, unit):
    assert to_number(text, Spelling()) == (Decimal(value), unit)


@pytest.mark.parametrize(
    "text",
    ["20260315", "15. März 2026", "15 de marzo de 2026", "Sun, 15 Mar 2026", "2026年3月15日"],
)
def test_dates(text):
    assert to_date(text, Spelling()) == date(2026, 3, 15)


@pytest.mark.parametrize(
    "day",
    ["15OCT2026", "15oct26", "Oct152026", "2026Oct15", "2026-Oct-15", "Oct 15th, 2026", "15.10.26"],
)
@pytest.mark.parametrize(
    "time", ["", " at 3:04 PM", ", at 3 pm", " um 15.04 Uhr", " à 15h04", " - 15:04", ":15:04:00"]
)
def test_dates_as_banks_write_them(day, time):
    assert to_date(day + time, Spelling()) == date(2026, 10, 15)


@pytest.mark.parametrize("text", ["Oct2026", "Oct 2026", "15ABC2026", "15 Oct 2026 at home"])
def test_what_is_not_a_date(text):
    assert to_date(text, Spelling()) is None


@pytest.mark.parametrize("at", [1, 3, 4])
def test_a_row_with_a_cell_too_many_is_named_and_the_others_count(at):
    lines = CLEAN.splitlines()
    found = table("\n".join([*lines[:at], "2026-01-09,Food, drink,7", *lines[at:]]))
    assert total(found) == ["3", "1166.75"]
    assert f"1 with more cells than the header (row {at + 1})" in found.remarks[0]


def test_a_short_year_that_may_come_first_is_named():
    text = "date,amount\n26-01-15,5\n"
    with pytest.raises(VaultRunnerError, match="2015-01-26 or 2026-01-15"):
        total(table(text), "date > 2026-01-01")
    assert total(table(text, dates="ymd"), "date = 2026-01-15") == ["1", "5"]


PIECES = [*'",;\n\n,,.-/e( )$²٣', "1", "234", "2026", "Total", "Jan", "a"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_counted_in_full_or_refused(text):
    with suppress(VaultRunnerError):
        found = table("a;b\n" + text)
        groups = summarise(table_rows(found), ["day(a)"], ["a"])
        assert sum(int(group[1]) for group in groups) == len(found.rows)
