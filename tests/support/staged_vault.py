"""A vault on disk to stage and land changes in, for the tests of both."""

from tests.support.landing import land
from vault_runner.vault.changes.staging import Staging, WriteRules
from vault_runner.vault.vault import Vault


class StagedVault:
    def __init__(self, root, files=None, **rules):
        (root / ".obsidian").mkdir(parents=True)
        self.root, self.vault, self.plans = root, Vault(root), []
        self.save(files or {})
        self.rules = WriteRules(**{"run_folders": ("AI/Scheduled",), **rules})
        self.staging = Staging(self.vault, self.rules, self.linking_to)

    def linking_to(self, path):
        return list(self.notes())

    def save(self, files):
        for path, text in files.items():
            target = self.root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                target.unlink()
            else:
                target.write_bytes(text.encode(errors="surrogateescape"))

    def files(self):
        return {
            path.relative_to(self.root).as_posix(): path.read_bytes().decode(
                errors="surrogateescape"
            )
            for path in self.root.rglob("*")
            if path.is_file()
        }

    def notes(self):
        return {path: text for path, text in self.files().items() if not path.startswith(".trash/")}

    def land(self, changes=None):
        changes = self.staging.changes() if changes is None else changes
        return land(self.vault, changes, self.plans.append, self.linking_to)
