"""Which files have a label, and what a job's words name."""

import json

import pytest

from vault_runner.errors import StorageFault
from vault_runner.vault.privacy.naming import NamedFiles
from vault_runner.vault.privacy.rule import Privacy
from vault_runner.vault.vault import Vault


@pytest.mark.parametrize(
    ("entry", "path", "text", "is_private"),
    [
        ("Journal", "journal/2026/a.md", "", True),
        ("/Journal/", "Journal/a.pdf", "", True),
        ("Journal", "Work/Journal/a.md", "", True),
        ("Journal/", "Work/Journal/a.md", "", False),
        ("Journal", "Journals/a.md", "", False),
        ("Work\\Pay", "Work/Pay/a.md", "", True),
        ("Work/*", "Work/deep/a.md", "", True),
        ("*.pdf", "Scans/a.PDF", "", True),
        ("Diary [2026]", "Diary [2026]/a.md", "", True),
        ("Cafe\u0301", "Caf\xe9/a.md", "", True),
        ("[[Pay]]", "Work/Pay.md", "", True),
        ("Work/Pay", "Work/Pay (Conflicted copy phone 202610120900).md", "", True),
        ("Work/Pay.md", "Work/Pay.sync-conflict-20261012-090000-ABCDEFG.md", "", True),
        ("#health", "a.md", "A visit #Health/teeth", True),
        ("#health", "a.md", "\ufeff---\r\ntags: clay, health\r\n---\r\n", True),
        ("#health", "a.md", "---\ntag: ['#health']\n---\n", True),
        ("#health", "a.md", "---\ntags: [health]\nday: {{date\n---\n", True),
        ("#health", "a.md", "My health, `#health` and #healthy.", False),
        ("#health", "a.md", "---\ntopic: health\n---\n", False),
        ("Journal", "a.md", "---\nvault_runner_quotes: [private]\n---\n", True),
        ("Journal", "a.md", "---\nvault_runner_quotes:\n  - private\nx: {{\n---\n", True),
    ],
)
def test_what_is_private(vault, entry, path, text, is_private):
    assert ("private" in Privacy(Vault(vault.root), [entry]).labels(path, text)) == is_private


def test_a_label_lapses_with_its_setting(vault):
    text = "---\nvault_runner_quotes: [private, excluded Old, excluded Gone]\n---\n"
    assert Privacy(Vault(vault.root)).labels("a.md", text) == {"excluded Old"}


@pytest.mark.parametrize(
    ("saved", "is_known"),
    [
        ('{"userIgnoreFilters": ["Old/"', False),
        ("", False),
        ('{"userIgnoreFilters": "Old/"}', False),
        (json.dumps({"userIgnoreFilters": ["/\\p{L}/"]}), False),
        (json.dumps({"userIgnoreFilters": ["/(?<name>Old)/", "/(/"]}), True),
        ('\ufeff{"userIgnoreFilters": ["old/"]}', True),
    ],
)
def test_exclusions_that_cannot_be_read_open_nothing(vault, saved, is_known):
    vault.write(".obsidian/app.json", saved)
    privacy = Privacy(Vault(vault.root))
    if is_known:
        assert privacy.labels("Old/Letter.md")
    else:
        with pytest.raises(StorageFault, match="not known which are excluded"):
            privacy.labels("Plan.md")


@pytest.mark.parametrize(
    ("prose", "paths", "named"),
    [
        ("Sum up Old/.", [], ["Old"]),
        ("Sum up old/*.md", [], ["Old"]),
        ("Read the notes in Old, please.", [], ["Old"]),
        ('Read "Old".', [], ["Old"]),
        ("Read the Old folder.", [], ["Old"]),
        ("Read Old/{{title}}", [], ["Old"]),
        ("Read Old/Letter.md.", [], ["Old/Letter.md"]),
        ("Read [[Letter]].", [], ["Old/Letter.md"]),
        ("Old letters are in old boxes, in Old Town, and in Work/Old/.", [], []),
        ("", ["old/**/*.md"], ["Old"]),
        ("", ["Letter"], ["Old/Letter.md"]),
        ("", ["**/*.md", "/", "", "O*/*"], []),
    ],
)
def test_what_a_job_names(vault, prose, paths, named):
    names = NamedFiles(Vault(vault.root), paths, prose)
    assert [path for path in ("Old", "Old/Letter.md") if path in names] == named
