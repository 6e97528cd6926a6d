"""Calling the vault's tools as a run would, on a small vault and a clock that is set by hand."""

import os
from zoneinfo import ZoneInfo

from tests.support.vaults import SetClock
from tests.vault.sample_files import save, vault_with
from vault_runner.tools.base import ToolContext
from vault_runner.tools.catalog import VAULT_TOOLS
from vault_runner.tools.toolbox import model_text
from vault_runner.vault.changes.staging import Staging, WriteRules
from vault_runner.vault.index import Index


class ToolCalls:
    """The files date from Monday 2026-10-12 at 08:00 in Berlin, where the clock starts."""

    def __init__(self, folder, files, **rules):
        self.clock, self.rules = SetClock(), WriteRules(**rules)
        self.vault = vault_with(folder, {})
        self.index = Index(self.vault, folder / "index.sqlite", self.clock)
        self.save(files)
        self.new_run()

    def new_run(self):
        self.staging = Staging(self.vault, self.rules, self.index.linking_to)

    def save(self, files):
        """None deletes a file."""
        for path, content in files.items():
            file = self.vault.root / path
            if content is None:
                file.unlink()
            else:
                save(self.vault, {path: content})
                os.utime(file, (self.clock().timestamp(),) * 2)

    @property
    def context(self):
        now = self.clock().astimezone(ZoneInfo("Europe/Berlin"))
        return ToolContext(self.vault, self.index, self.staging, now, run=None)

    async def call(self, name, /, **arguments):
        [tool] = [tool for tool in VAULT_TOOLS if tool.name == name]
        return model_text(await tool.call(arguments, self.context))

    async def lines(self, name, /, **arguments):
        """The result without its first line, which counts the others."""
        return (await self.call(name, **arguments)).split("\n")[1:]
