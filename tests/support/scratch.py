"""What the benchmarks and fault runs need in place of pytest's fixtures."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

PROJECT = Path(__file__).parents[2]


@contextmanager
def scratch():
    """A folder for vaults. Ledgers go there too, and no real key or keyring is seen."""
    with tempfile.TemporaryDirectory(prefix="vault-runner-") as folder:
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("VAULT_RUNNER_", "OPENAI_")) and not name.endswith("_API_KEY")
        }
        own = {
            "VAULT_RUNNER_HOME": str(Path(folder, "home")),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        with mock.patch.dict(os.environ, kept | own, clear=True):
            yield Path(folder).resolve()


@contextmanager
def module_process(module, *arguments):
    """`python -m module`, with pipes, ended on leaving."""
    with subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=PROJECT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def instant_model():
    """The address of a model server that answers at once."""
    with module_process("tests.support.instant_model") as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
