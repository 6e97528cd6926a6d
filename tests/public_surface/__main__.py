"""Print the public surface of whichever `vault_runner` is imported, one fact a line.

It changes the environment and the current folder, so it runs as a process of its own.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import vault_runner
from tests.public_surface import declared, probe, served, used
from tests.support.model import ScriptedModel
from tests.support.vaults import VaultOnDisk


def isolate(folder):
    """Keep away from the real ledger, keyring, keys and repository."""
    for name in list(os.environ):
        if name.startswith(("VAULT_RUNNER_", "OPENAI_", "GIT_")) or name.endswith("_API_KEY"):
            del os.environ[name]
    os.environ.update(
        VAULT_RUNNER_HOME=str(folder / "home"),
        VAULT_RUNNER_VAULT=str(folder / "used"),
        VAULT_RUNNER_MACHINE="this-machine",
        PYTHON_KEYRING_BACKEND="keyring.backends.fail.Keyring",
    )
    probe.install(folder / "site")
    sys.path.append(str(folder / "site"))


def describe(folder, model):
    with (
        ThreadPoolExecutor() as pool,
        served.serving(VaultOnDisk(folder / "served", model.url)) as host,
    ):
        over_http = pool.submit(served.describe, host)
        yield from used.describe(VaultOnDisk(folder / "used", model.url), model)
        yield from (*declared.modules(), *declared.commands(), *declared.settings())
        url, found = over_http.result(60)
        yield from found
        remote = {"VAULT_RUNNER_REMOTE": url, "VAULT_RUNNER_TOKEN": served.TOKEN}
        for variable, env, job in (("VAULT", {}, "everything"), ("REMOTE", remote, "served")):
            if job in [each["id"] for each in used.Commands()("jobs", env) or ()]:
                yield f"environment VAULT_RUNNER_{variable}"
    if any((folder / "home").glob("*")):
        yield "environment VAULT_RUNNER_HOME"


if __name__ == "__main__":
    print(f"Describing {Path(vault_runner.__file__).parent}", file=sys.stderr)
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        chdir(scratch),
        closing(ScriptedModel()) as model,
    ):
        isolate(Path(scratch))
        lines = sorted(set(describe(Path(scratch), model)))
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
