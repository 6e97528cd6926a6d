"""The results are those on the Tasks plugin's page "Recurring Tasks"."""

from datetime import date

import pytest

from vault_runner.errors import Refused
from vault_runner.vault.tasks.recurrence import next_day
from vault_runner.vault.tasks.settings import TaskSettings
from vault_runner.vault.tasks.updates import Checkbox, update_checkbox

MONDAY = date(2026, 10, 12)


def completed(text, today=MONDAY, **settings):
    saved = TaskSettings(plugin_on=True, **settings)
    return update_checkbox("a.md", Checkbox(" ", text), "DONE", {}, today, saved)


def test_the_task_is_stamped_and_its_next_line_is_open():
    update = completed("Bins 🔁 every Sunday 📅 2021-04-25", date(2021, 4, 24))
    assert update.task == ("x", "Bins 🔁 every Sunday 📅 2021-04-25 ✅ 2021-04-24")
    assert update.following == (" ", "Bins 🔁 every Sunday 📅 2021-05-02")


def test_the_next_line_has_a_created_date_if_that_is_switched_on():
    stamps = ("created", "completion")
    update = completed("Bins 🔁 every Sunday 📅 2021-04-25", date(2023, 3, 10), stamps=stamps)
    assert update.following.text == "Bins 🔁 every Sunday ➕ 2023-03-10 📅 2021-05-02"


@pytest.mark.parametrize(
    ("fields", "following"),
    [
        ("🔁 every week ⏳ 2021-02-06", "🔁 every week ⏳ 2021-02-13"),
        ("🔁 every week when done ⏳ 2021-02-06", "🔁 every week when done ⏳ 2022-02-20"),
        (
            "🔁 every 2 weeks ⏳ 2021-10-28 📅 2021-10-30",
            "🔁 every 2 weeks ⏳ 2021-11-11 📅 2021-11-13",
        ),
        (
            "🔁 every month 🛫 2022-01-29 ⏳ 2022-01-31",
            "🔁 every month 🛫 2022-02-26 ⏳ 2022-02-28",
        ),
        ("🔁 every day", "🔁 every day"),
        ("🆔 a1 ⛔ b2,c3 ⏫ 🔁 every day 📅 2022-01-01 ^id", "⏫ 🔁 every day 📅 2022-01-02"),
        ("🔁 every day ➕ 2021-01-01 📅 2022-01-01 #home", "🔁 every day 📅 2022-01-02 #home"),
        (
            " [repeat:: every week]  [id:: a]  [due:: 2022-01-01]",
            " [repeat:: every week]  [due:: 2022-01-08]",
        ),
        ("(repeat:: every year) (due:: 2020-02-29)", "(repeat:: every year) (due:: 2021-02-28)"),
    ],
)
def test_the_next_line(fields, following):
    assert completed(f"Mow {fields}", date(2022, 2, 13)).following.text == f"Mow {following}"


@pytest.mark.parametrize(
    ("rule", "days"),
    [
        ("every month on the last", "2022-01-31 2022-02-28 2022-03-31 2022-04-30 2022-05-31"),
        ("every month", "2021-10-31 2021-11-30 2021-12-30 2022-01-30 2022-02-28 2022-03-28"),
        ("every month on the 31st", "2022-01-31 2022-03-31 2022-05-31 2022-07-31 2022-08-31"),
        ("every 3 months", "2022-01-31 2022-04-30 2022-07-30"),
        # The page lists the rules below without dates. These were read off a calendar.
        ("every 3 days", "2026-10-12 2026-10-15"),
        ("every weekday", "2026-10-15 2026-10-16 2026-10-19"),
        ("every week on Sunday", "2026-10-12 2026-10-18 2026-10-25"),
        ("every week on Tuesday, Friday", "2026-10-12 2026-10-13 2026-10-16 2026-10-20"),
        ("every 2 weeks", "2026-10-12 2026-10-26"),
        ("every 3 weeks on Friday", "2026-10-12 2026-10-16 2026-11-06"),
        ("every 2 months", "2026-10-12 2026-12-12"),
        ("every month on the 1st", "2026-10-12 2026-11-01 2026-12-01"),
        ("every month on the last Friday", "2026-10-12 2026-10-30 2026-11-27"),
        ("every month on the 2nd last Friday", "2026-10-12 2026-10-23 2026-11-20"),
        ("every 6 months on the 2nd Wednesday", "2026-10-14 2027-04-14"),
        ("every January on the 15th", "2026-10-12 2027-01-15 2028-01-15"),
        ("every February on the last", "2026-10-12 2027-02-28 2028-02-29"),
        (
            "every April and December on the 1st and 24th",
            "2026-10-12 2026-12-01 2026-12-24 2027-04-01 2027-04-24",
        ),
        ("every year", "2026-10-12 2027-10-12"),
    ],
)
def test_completing_a_task_again_and_again(rule, days):
    first, *later = days.split()
    text = f"Do it 🔁 {rule} 📅 {first}"
    for day in later:
        text = completed(text).following.text
        assert text == f"Do it 🔁 {rule} 📅 {day}"


def test_when_done_counts_from_today():
    assert next_day("every 10 days when done", date(2020, 1, 1), MONDAY) == date(2026, 10, 22)


@pytest.mark.parametrize(
    "rule",
    [
        "every day for 3 times",
        "every week until January 1, 2027",
        "every February on the 30th",
        "every fortnight",
        "every month on the 6th Friday",
        "every 9999 years",
        "daily",
    ],
)
def test_a_rule_that_cannot_be_followed_is_named(rule):
    with pytest.raises(Refused, match=f'repeats "{rule}"'):
        completed(f"Do it 🔁 {rule} 📅 2026-10-12")


def test_a_date_that_does_not_exist_is_refused_and_the_rule_is_not_lost():
    with pytest.raises(Refused, match='"every year", but its due date is not a date'):
        completed("Do it 🔁 every year 🛫 2024-02-27 ⏳ 2024-02-28 📅 2024-02-30")


def test_the_scheduled_date_can_be_dropped_from_the_next_line():
    update = completed("a 🔁 every day ⏳ 2026-10-10 📅 2026-10-12", next_drops_scheduled=True)
    assert update.following.text == "a 🔁 every day 📅 2026-10-13"
