"""What a summary adds up when nobody has said."""

import pytest

from vault_runner.vault.tables import Spelling, open_table
from vault_runner.vault.tables.guessing import likely_summary


def table(text, **options):
    return open_table("t.csv", text.encode(), Spelling(), **options)


def test_a_summary_adds_up_amounts_by_category():
    text = "id,date,kind,amount\n1,20260115,a,5\n2,20260116,a,6\n3,20260116,b,7\n"
    assert likely_summary(table(text)) == (["kind"], ["amount"])


def test_numbers_that_are_not_amounts_are_named_and_not_summed():
    found = table(
        "Konto;PLZ;customer;Rate %;Betrag\n4400;10115;17;19;12,50\n4410;80331;4;7;-3,20\n"
    )
    assert likely_summary(found) == ([], ["Betrag"])
    assert "may not be amounts: Konto, PLZ, customer, Rate % " in found.remarks[0]


@pytest.mark.parametrize(
    ("heading", "cell", "is_summed"),
    [
        ("Order total", "12", True),
        ("shippingCost", "12", True),
        ("Amount due", "12.50", True),
        ("Rechnungsbetrag", "12", True),
        ("Umsatz (EUR)", "12", True),
        ("Debit/Credit", "12", True),
        ("Rent", "$12", True),
        ("Rent €", "12", True),
        ("Hours", "7.5", True),
        ("Price", "12", True),
        ("Cost centre", "4711", False),
        ("Tax code", "12", False),
        ("Tax", "19%", False),
        ("Kontostand", "12.50 €", False),
        ("Running total", "12.50", False),
        ("Unit price", "$12.50", False),
        ("EUR/USD", "1.08", False),
        ("Height", "1.82", False),
        ("Latitude", "52.5200", False),
        ("Year", "2026", False),
    ],
)
def test_an_amount_is_known_by_its_heading_or_its_currency(heading, cell, is_summed):
    found = table(f"what;{heading}\na;{cell}\nb;{cell}\n", header_row=1)
    assert likely_summary(found)[1] == [heading] * is_summed


def test_a_price_beside_a_quantity_is_the_price_of_one():
    assert likely_summary(table("item,Qty,Price,Total\nmug,2,$4.50,$9.00\n"))[1] == ["Qty", "Total"]


def test_with_no_header_only_cents_make_an_amount():
    assert likely_summary(table("2026-01-15;4400;-5.00\n2026-01-16;4410;7.25\n"))[1] == ["column 3"]


def test_columns_that_are_given_are_not_second_guessed():
    found = table("kind,PLZ,amount\na,10115,1\na,80331,2\nb,80331,2\n")
    assert (likely_summary(found, [], ["PLZ"]), found.remarks) == ((["kind"], ["PLZ"]), [])
