"""Stand-ins for the system's own programs, which record how they are called."""

import json
import sys

_SCRIPT = """\
#!{python} -IS
import json, sys
with open({log!r}, "a") as log:
    print(json.dumps([{name!r}, *sys.argv[1:]]), file=log)
if {fails_on!r} in sys.argv:
    sys.exit({name!r} + " says no")
print({prints!r})
"""


class Programs:
    """They are all that is on PATH, so no real one can be reached."""

    def __init__(self, folder, monkeypatch):
        self._folder = folder
        self._log = folder / "calls"
        folder.mkdir()
        self._log.touch()
        monkeypatch.setenv("PATH", str(folder))

    def add(self, name, prints="", fails_on=None):
        file = self._folder / name
        details = {"name": name, "prints": prints, "fails_on": fails_on}
        file.write_text(_SCRIPT.format(python=sys.executable, log=str(self._log), **details))
        file.chmod(0o755)

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]
