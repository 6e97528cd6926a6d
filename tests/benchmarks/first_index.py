"""The first index of 50,000 notes, against that of release 0.1.0, which held less.

The release is taken from this repository's history. Each side builds in a new process, in turns,
three times, on the vault that `search` generates. Medians.
"""

import io
import statistics
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.benchmarks.common import at_most, require
from tests.benchmarks.search import NOTES, generate
from tests.support.scratch import scratch

RELEASE = "6aa6c31"
ROOT = Path(__file__).parents[2]
TURNS = 3
BUILD = """
import pathlib, sys, time
from vault_runner.vault.index import Index
from vault_runner.vault.vault import Vault

index = Index(Vault(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]))
start = time.perf_counter()
index.refresh()
print(time.perf_counter() - start, len(index.paths()))
"""


def measure():
    with scratch() as folder:
        archive = ["git", "archive", "--format=zip", RELEASE, "vault_runner"]
        with zipfile.ZipFile(io.BytesIO(subprocess.check_output(archive, cwd=ROOT))) as files:
            files.extractall(folder / "release")
        generate(folder / "vault", NOTES)
        turns = [[build(code, folder) for code in (ROOT, folder / "release")] for _ in range(TURNS)]
    times = map(statistics.median, zip(*turns, strict=True))
    return [at_most(0.5, f"First index of {NOTES:,} notes, against 0.1.0", *times, unit="s")]


def build(code, folder):
    """Seconds for the package in the folder `code`, where `python -c` looks first."""
    command = [sys.executable, "-c", BUILD, folder / "vault", folder / "index.sqlite"]
    seconds, count = subprocess.check_output(command, cwd=code).split()
    require(int(count) == NOTES, "notes are missing from the index")
    for file in folder.glob("index.sqlite*"):
        file.unlink()
    return float(seconds)
