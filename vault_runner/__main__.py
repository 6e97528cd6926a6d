import os
import sys

if __name__ == "__main__":
    # `python -m` puts the current folder first, and no code is ever loaded from a vault.
    sys.path[:] = [folder for folder in sys.path if folder not in ("", os.getcwd())]
    from vault_runner.cli import main

    main(prog_name="vault-runner")
