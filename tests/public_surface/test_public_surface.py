"""All that a release made public is still there. The snapshots are never regenerated."""

import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.public_surface import declared, facts
from tests.support.platforms import needs_git
from vault_runner.cli import main

ROOT = Path(__file__).parents[2]
SNAPSHOTS = ROOT / "tests/fixtures/public-surface"


def read(snapshot):
    return set(snapshot.read_text(encoding="utf-8").splitlines())


@needs_git
def test_nothing_that_was_released_is_gone_or_asks_for_more():
    described = subprocess.run(
        [sys.executable, "-m", "tests.public_surface"],
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert described.returncode == 0, described.stderr
    today, snapshots = set(described.stdout.splitlines()), sorted(SNAPSHOTS.glob("*.txt"))
    assert snapshots
    broken = [
        f"{each.stem}: {line}" for each in snapshots for line in facts.breaks(read(each), today)
    ]
    if broken:
        heading = "This breaks users of a release (see docs/public-api.md):"
        pytest.fail("\n".join([heading, *broken, "", described.stderr]), pytrace=False)


@pytest.fixture
def run_command():
    return main.get_command(click.Context(main), "run")


def breaks_in_commands():
    released = {fact for fact in read(SNAPSHOTS / "0.1.0.txt") if fact.startswith("command ")}
    return facts.breaks(released, set(declared.commands()))


def test_a_flag_that_is_removed_is_named(run_command, monkeypatch):
    kept = [each for each in run_command.params if "--dry-run" not in each.opts]
    monkeypatch.setattr(run_command, "params", kept)
    assert breaks_in_commands() == [
        "gone: command vault-runner run: takes --dry-run",
        "gone: command vault-runner run: takes --dry-run alone",
    ]


@pytest.mark.parametrize(
    ("required", "expected"),
    [(False, []), (True, ["newly required: command vault-runner run: requires --novel"])],
)
def test_a_new_flag_passes_unless_it_is_required(run_command, monkeypatch, required, expected):
    added = click.Option(["--novel"], required=required)
    monkeypatch.setattr(run_command, "params", [*run_command.params, added])
    assert breaks_in_commands() == expected


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda a, b=1, c=2: 0, []),
        (lambda a=0, b=1: 0, []),
        (lambda a, b: 0, ["newly required: f(): requires b"]),
        (lambda a, b=1, *, c: 0, ["newly required: f(): requires c"]),
        (lambda a, c=2, b=1: 0, ["gone: f(): takes b at position 2"]),
        (lambda a, *, b=1: 0, ["gone: f(): takes b at position 2"]),
    ],
)
def test_a_signature_may_change_only_so_that_old_calls_work(today, expected):
    released = set(facts.of_function("f", lambda a, b=1: 0))
    assert facts.breaks(released, set(facts.of_function("f", today))) == expected


def test_a_new_object_may_require_keys_and_a_released_one_may_not():
    def described(**objects):
        return set(facts.of_input_schema("tool t", {"properties": objects}))

    loose = {"properties": {"key": {}}}
    strict = loose | {"required": ["key"]}
    assert facts.breaks(described(old=loose), described(old=loose, new=strict)) == []
    assert facts.breaks(described(old=loose), described(old=strict)) == [
        "newly required: tool t old: requires key"
    ]
