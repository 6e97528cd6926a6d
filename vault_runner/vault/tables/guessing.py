"""Which columns a summary groups by and adds up, when nobody has said. Only amounts are added."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from vault_runner.vault.tables.cells import (
    Cell,
    Number,
    Spelling,
    show,
    text_key,
    to_date,
    to_number,
)
from vault_runner.vault.tables.table import Table

_ROWS_LOOKED_AT = 500
_ANY_SPELLING = Spelling(".", "dmy")  # what kind of cell it is does not depend on which
_CATEGORY = re.compile(r"[ck]ategor|kind|type|group", re.I)
_CURRENCY = r"eur|euros?|usd|gbp|chf|jpy|cny|cad|aud|nzd|inr|brl|pln|czk|huf|dkk|nok|sek|[dns]?kr"
_QUANTITY = re.compile(
    r"qty|quantity|units|pieces|pcs|count|hours|hrs|minutes|menge|anzahl|stück|stunden|quantité"
    r"|heures|cantidad|horas|quantità|quantidade|aantal|antal|数量|количество"
)
_PRICE = re.compile(r"price|preis|prix|precio|prezzo|preço|prijs|pris|цена")
_AMOUNT = re.compile(
    r"amounts?|amt|(sub)?totals?|sum|costs?|spen[td]|spending|paid|payments?|income|expenses?"
    r"|revenue|sales|profit|fees?|charges?|tax|vat|net|gross|debits?|credits?|deposits?"
    r"|withdrawals?|(in|out)flow|budget|\w*(betrag|kosten|umsatz|summe|gebühr)|netto|brutto"
    r"|soll|haben|einnahmen?|ausgaben?|gesamt|montant|débit|crédit|importe|monto|importo|totale"
    r"|bedrag|totaal|belopp|bel[øo]e?[bp]|kwota|tutar|сумма|\w*金[额額]|"
    + f"{_CURRENCY}|{_QUANTITY.pattern}|{_PRICE.pattern}"
)
_NEVER_ADDED = re.compile(
    r"id|no|nr|num|\w*(number|nummer)|ref|code|balance|\w*saldo|solde|\w*stand|running|cumulative"
    r"|ytd|rate|ratio|percent(age)?|pct|prozent|taux|kurs|per|pro|unit|unitaire|unitario|each"
    r"|einzel\w*|average|avg|mean|median|max|min|limit"
)


def likely_summary(
    table: Table, group_by: Sequence[str] = (), sums: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """`group_by` and `sums`, each guessed if it is empty. Numbers left unsummed are remarked on."""
    categories: list[tuple[bool, int, str]] = []
    amounts: list[str] = []
    others: list[str] = []
    has_quantity = any(_QUANTITY.fullmatch(w) for name in table.columns for w in _words(name))
    for column, name in enumerate(table.columns):
        cells = [r.cells[column] for r in table.rows[:_ROWS_LOOKED_AT] if r.cells[column] != ""]
        if not cells or 2 * sum(map(_is_date, cells)) > len(cells):
            continue
        numbers = [number for cell in cells if (number := to_number(cell, _ANY_SPELLING))]
        if 2 * len(numbers) > len(cells):
            (amounts if _is_amount(name, numbers, has_quantity) else others).append(name)
        elif 1 < (distinct := len(set(map(text_key, cells)))) < len(cells):
            categories.append((not _CATEGORY.search(name), distinct, name))
    if others and not sums:
        table.remarks.append(
            f"Not summed, since they may not be amounts: {', '.join(others)} (sum changes that)."
        )
    return [*group_by] or [name for *_, name in sorted(categories)[:1]], [*sums] or amounts


def _is_amount(heading: str, numbers: list[Number], has_quantity: bool) -> bool:
    words, units = _words(heading), {number.unit for number in numbers}
    is_ratio = "/" in heading and not re.search(r"(?i)(debit|credit|soll|haben) ?/", heading)
    if is_ratio or {"%", "#"} & {*units, *heading} or any(map(_NEVER_ADDED.fullmatch, words)):
        return False
    if has_quantity and words and _PRICE.fullmatch(words[-1]) and "total" not in words:
        return False  # the price of one
    if any(map(_is_currency, [*units, *heading])) or (words and _AMOUNT.fullmatch(words[-1])):
        return True
    # "Cost centre" and "Sales region" hold whole numbers, and "Amount due" has cents.
    has_cents = any(number.value.as_tuple().exponent == -2 for number in numbers)
    is_unnamed = words == ["column"]
    return has_cents and (is_unnamed or any(map(_AMOUNT.fullmatch, words)))


def _words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", spaced).lower())


def _is_currency(text: str) -> bool:
    is_sign = any(unicodedata.category(each) == "Sc" for each in text)
    return is_sign or bool(re.fullmatch(_CURRENCY, text.lower().rstrip(".")))


def _is_date(cell: Cell) -> bool:
    # Five digits are a date only to Excel.
    is_count = isinstance(cell, Decimal) or re.fullmatch(r"\d{5}([.,]\d+)?", show(cell))
    return not is_count and bool(to_date(cell, _ANY_SPELLING))
