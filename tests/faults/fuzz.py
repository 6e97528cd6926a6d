"""The suite's property tests, with 20 times the examples and another seed.

They cover the parsers: properties, links, tasks, timing phrases, tables and active content. This
module is also the pytest plugin that picks them out and enlarges them.
"""

import re
import subprocess
import sys

from hypothesis import HealthCheck, is_hypothesis_test, settings

from tests.faults.report import Report
from tests.support.scratch import PROJECT

FULL_SIZE = 20  # times the examples


def run(size, seed):
    options = ["-p", __name__, f"--times={size}", f"--hypothesis-seed={seed}", "--tb=short"]
    command = [sys.executable, "-m", "pytest", "--hypothesis-show-statistics", "-q", *options]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    report, examples = Report(), re.findall(r"(\d+) passing", done.stdout)
    report.seen.update(
        {"properties": done.stdout.count("- Stopped because"), "examples": sum(map(int, examples))}
    )
    report.expect(
        done.returncode == 0, done.stdout.partition("Hypothesis Statistics")[0] + done.stderr
    )
    return report


def pytest_addoption(parser):
    parser.addoption("--times", type=int)


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if is_hypothesis_test(item.obj)]
    for test in {item.obj for item in items}:
        own = test._hypothesis_internal_use_settings  # a profile does not override these
        test._hypothesis_internal_use_settings = settings(
            own,
            max_examples=own.max_examples * config.option.times,
            derandomize=False,
            suppress_health_check=[*own.suppress_health_check, HealthCheck.too_slow],
        )
