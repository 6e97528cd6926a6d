"""The folder where this machine keeps what does not belong in any vault."""

import os
from pathlib import Path

from platformdirs import user_state_path


def home() -> Path:
    given = os.environ.get("VAULT_RUNNER_HOME")
    return Path(given).expanduser().absolute() if given else user_state_path("vault-runner", False)
