"""The fault runs at a small size. `python -m tests.faults` does them in full."""

import os

import pytest

from tests.faults import endurance, full_disk, kills, leaks, typist, vanishing, year
from tests.faults.report import Unavailable

posix = pytest.mark.skipif(os.name != "posix", reason="It forks, or moves a folder that is in use.")


@posix
def test_a_killed_host_keeps_its_promises():
    # A save in the instant of a replacement is a matter of luck, so only the full run tries it.
    report = kills.run(20, seed=1, during_landings=False)
    assert report.broken == []
    assert report.seen["partial approvals"]
    assert report.seen["kills before a run's commit"]


def test_the_schedule_agrees_with_the_oracle_as_summer_time_ends():
    report = year.run(10, seed=1)
    assert report.broken == []
    assert report.seen["catch-ups"]


def test_no_line_that_the_user_typed_is_lost():
    report = typist.run(5, seed=3)
    assert report.broken == []
    assert report.seen["old copies synced back"]
    assert report.seen["texts put back"]


def test_no_private_or_excluded_text_reaches_a_model_that_may_not_have_it():
    report = leaks.run(50, seed=1)
    assert report.broken == []
    assert report.seen["requests that rightly had zqprivate"]


def test_runs_leak_no_memory_threads_or_files():
    report = endurance.run(300, seed=1)
    assert report.broken == []
    assert report.seen["runs that edited"]


@posix
def test_a_vault_that_disappears_is_not_made_again_and_is_caught_up():
    report = vanishing.run(3, seed=1)
    assert report.broken == []
    assert report.seen["outages that stopped runs"] == 3


def test_a_full_disk_tears_nothing_and_work_goes_on_afterwards():
    try:
        report = full_disk.run(1, seed=1)
    except Unavailable as why:
        pytest.skip(str(why))
    assert report.broken == []
    assert report.seen["outages that stopped runs"]
