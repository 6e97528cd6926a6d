import gc
import json
import os
import tempfile

import keyring
import pytest
from click.testing import CliRunner

from tests.support.model import ScriptedModel
from tests.support.vaults import MemoryKeyring, SetClock, VaultOnDisk
from vault_runner.agent.models.client import ModelClient
from vault_runner.cli import main
from vault_runner.host.host import Host

# Else each of the many child processes compiles the whole source anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_configure(config):
    """With no core to spare, each worker keeps to one: waking a thread on another is slow."""
    if hasattr(config, "workerinput") and hasattr(os, "sched_setaffinity"):
        cores, worker = sorted(os.sched_getaffinity(0)), config.workerinput
        if len(cores) < worker["workercount"]:
            os.sched_setaffinity(0, [cores[int(worker["workerid"][2:]) % len(cores)]])


def pytest_collection_finish():
    """The garbage collector need not go through every library and test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """To number a new folder, pytest lists all of its others. So these are kept apart."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def secrets(homes, monkeypatch):
    """No test sees the real ledger, keyring or keys. Gives what the keyring holds."""
    for name in list(os.environ):
        if name.startswith(("VAULT_RUNNER_", "OPENAI_")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    home = tempfile.mkdtemp(dir=homes)
    monkeypatch.setenv("VAULT_RUNNER_HOME", home)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    keyring.set_keyring(in_memory := MemoryKeyring())
    return in_memory.secrets


@pytest.fixture
def model():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def clock():
    return SetClock()


@pytest.fixture
def vault(tmp_path, model):
    return VaultOnDisk(tmp_path / "My vault", model.url)


@pytest.fixture
def said():
    """The lines that the host has printed."""
    return []


@pytest.fixture
def open_host(vault, clock, said):
    """Each call stands for another process."""
    return lambda: Host(vault.root, clock=clock, say=said.append, models=ModelClient(clock, (0, 0)))


@pytest.fixture
async def host(open_host):
    async with open_host() as opened:
        yield opened


@pytest.fixture
def cli(vault):
    """Runs a command in this process, on the real clock. With --json, gives the parsed output."""

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(
            main, ["--vault", str(vault.root), *arguments], input=input, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run
