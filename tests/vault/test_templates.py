from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from vault_runner.vault.periodic.locales import DateLocale
from vault_runner.vault.syntax.properties import read_properties
from vault_runner.vault.templates.filling import fill_template, with_content
from vault_runner.vault.templates.variables import NewNote

NOW = datetime(2026, 10, 12, 8, 5, tzinfo=ZoneInfo("Europe/Berlin"))
NOTE = NewNote("Log/Days/2026-10-14.md", NOW, date(2026, 10, 14))


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{title}} {{ DATE }} {{time}}", "2026-10-14 2026-10-14 08:05"),
        ("{{date:dddd, MMMM Do}} {{time:h:mm A}}", "Wednesday, October 14th 8:05 AM"),
        ("[[{{yesterday}}]] [[{{tomorrow}}]]", "[[2026-10-13]] [[2026-10-15]]"),
        ("{{date+3d:MM-DD}} {{date-1M:MM-DD}} {{date+1y}}", "10-17 09-14 2027-10-14"),
        ("{{sunday:MM-DD}} {{saturday:MM-DD}}", "10-11 10-17"),
        ("<% tp.file.title %> <% tp.file.folder() %>", "2026-10-14 Days"),
        ("<% tp.file.folder(true) %><% tp.file.cursor(1) %>", "Log/Days"),
        ("<% tp.date.now() %> <% tp.file.creation_date() %>", "2026-10-12 2026-10-12 08:05"),
        ("<% tp.date.now('Do MMMM', 7) %> <%tp.date.now('MM', 'P-1M')%>", "19th October 09"),
        ('<% tp.date.now("YYYY-MM-DD", -1, tp.file.title, "YYYY-MM-DD") %>', "2026-10-13"),
        ('<% tp.date.yesterday("DD") %> <% tp.date.tomorrow() %>', "11 2026-10-13"),
        ('<% tp.date.weekday("DD", 1) %>', "12"),
        ("<% moment(tp.file.title, 'YYYY-MM-DD').add(1, 'd').format('ddd') %>", "Thu"),
        ("<% moment(tp.file.title).endOf('month').format('DD') %>", "31"),
        ("<% moment(tp.file.title).startOf('isoWeek').format('DD') %>", "12"),
        ("a\n<%- tp.file.title -%>\nb \n <%_ 'c' + 'd' _%> \n e", "a2026-10-14bcde"),
    ],
)
def test_what_is_filled_in(template, text):
    assert fill_template(template, NOTE) == text


@pytest.mark.parametrize(
    "template",
    [
        "{{author}} {{title:x}} {{date+9999y}}",
        "<%* await tp.file.move('x') %>",
        "<%+ tp.file.last_modified_date() %>",
        "<% tp.web.daily_quote() %> <% tp.user.weather() %> <% tp.system.prompt('Mood') %>",
        "<% __import__('os').getcwd() %> <% tp.date.now(1, 2, 3, 4, 5) %> <% tp.date.now(1) %>",
        "<% moment().format(3) %> <% moment(5).format('DD') %> <% moment().add(1, 2) %>",
        "<% tp.date.now('DD', 99999999999) %> <% moment().weekday('a').format('DD') %>",
        "<% day = tp.date.now() %> <%* tR += day %>",
        "<% never closed",
    ],
)
def test_scripts_and_unknown_variables_stay_as_they_are(template):
    assert fill_template(template, NOTE) == template


def test_names_and_weeks_follow_the_vaults_language():
    note = replace(NOTE, locale=DateLocale.named("de"))
    assert fill_template("{{date:dddd}} {{sunday:DD}}", note) == "Mittwoch 18"


@pytest.mark.parametrize("title", ["@home", "'Tis", "Al's", "& more", "{a}", "- a", "true", "007"])
@pytest.mark.parametrize("value", ["{{title}}", '"{{title}}"', "'<% tp.file.title %>'"])
def test_a_title_stays_text_in_a_property(title, value):
    text = fill_template(f"---\nname: {value}\n---\n", replace(NOTE, path=f"{title}.md"))
    assert read_properties(text) == {"name": title}


def test_a_title_is_not_filled_in_again():
    note = replace(NOTE, path="{{date}}.md")
    assert fill_template("{{title}} <% tp.file.title %>", note) == "{{date}} {{date}}"


def test_content_goes_below_the_template_and_its_properties_win():
    text = with_content("---\na: 1\nb:\n---\n# Book\n", "---\nb: 2\n---\nGood.")
    assert text == "---\na: 1\nb: 2\n---\n# Book\nGood.\n"
