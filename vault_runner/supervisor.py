"""Run as a script: `supervisor.py HOST_PID COMMAND...` ends the command's processes with the host.

A host that is killed can clean nothing up, and a server may ignore the end of its input. This
leads a process group of its own. Windows needs none of it: the SDK uses a job object there.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

_POLL_SECONDS = 0.2
_GRACE_SECONDS = 1


def main(host: int, command: list[str]) -> None:
    assert sys.platform != "win32"
    signal.signal(signal.SIGTERM, lambda *_: None)  # it is meant for the server
    server = subprocess.Popen(command)
    try:
        os.close(0)
        os.close(1)
        while server.poll() is None and os.getppid() == host:
            with suppress(subprocess.TimeoutExpired):
                server.wait(_POLL_SECONDS)
        os.killpg(os.getpid(), signal.SIGTERM)
        server.wait(_GRACE_SECONDS)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
