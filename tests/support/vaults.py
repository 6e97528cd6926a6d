"""A vault on disk, a clock that is set by hand, and a keyring in memory."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import frontmatter
from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError

from vault_runner.errors import Invalid
from vault_runner.files import home
from vault_runner.host.outside_access import accesses_in
from vault_runner.host.plugin_list import InstalledPlugins
from vault_runner.host.vault_record import VaultRecord
from vault_runner.settings.consent import Consents
from vault_runner.settings.settings import read_settings

DAILY = {"kind": "daily", "time": "09:00"}
MANUAL = {"kind": "manual"}


class SetClock:
    """It starts on Monday 2026-10-12 at 08:00 in Berlin, the test vault's zone."""

    def __init__(self):
        self.set("2026-10-12T08:00:00+02:00")

    def __call__(self):
        return self.now

    def set(self, iso):
        self.now = datetime.fromisoformat(iso).astimezone(UTC)

    def advance(self, **span):
        self.now += timedelta(**span)


class VaultOnDisk:
    """A call to `some-model` costs $0.002: 1,000 tokens in and 100 out."""

    def __init__(self, root, model_url):
        self.root = root
        self.file = root / ".obsidian/plugins/vault-runner/data.json"
        self.file.parent.mkdir(parents=True)
        prices = {"some-model": {"input": 1, "output": 10}}
        self.save(
            {
                "version": 1,
                "timezone": "Europe/Berlin",
                "activeProvider": "work",
                "activeModel": "some-model",
                "providers": {"work": {"baseUrl": model_url, "prices": prices}},
            }
        )

    def move_to(self, root):
        self.file = root / self.file.relative_to(self.root)
        self.root = self.root.rename(root)

    @property
    def settings(self):
        return json.loads(self.file.read_text(encoding="utf-8"))

    def save(self, settings):
        """As a user who edits the file, and consents on this machine to what they changed."""
        for file in home().glob("vaults/*/consent.json"):
            if (place := VaultRecord.read(file.parent)) and place.path == str(self.root.resolve()):
                with suppress(Invalid, ValueError, OSError, AttributeError):  # broken on purpose
                    consents = Consents(file, partial(accesses_in, InstalledPlugins()), dict)
                    after = read_settings(settings)
                    wanted = consents.accesses(after).values()
                    before = consents.accesses(read_settings(self.settings)).values()
                    new = [r.id for r in wanted if r not in before]
                    if new:
                        consents.allow(after, new)
        self._replace(settings)

    def sync(self, **keys):
        """As a change that arrives from another machine, with no consent on this one."""
        self._replace(self.settings | keys)

    def _replace(self, settings):
        draft = self.file.with_suffix(".tmp")
        draft.write_text(json.dumps(settings), encoding="utf-8")
        draft.replace(self.file)

    def configure(self, **keys):
        self.save(self.settings | keys)

    def add_job(self, name="Brief", **keys):
        job = {"name": name, "prompt": "Do the chore.", "schedule": DAILY} | keys
        self.configure(scheduledJobs=[*self.settings.get("scheduledJobs", []), job])

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def read(self, path):
        file = self.root / path
        return file.read_bytes().decode() if file.exists() else None

    def run_notes(self, folder="AI/Scheduled"):
        """Oldest first. Each has its properties as items, `.content` and `.path`."""
        notes = []
        for file in (self.root / folder).glob("*.md"):
            note = frontmatter.loads(file.read_text(encoding="utf-8"))
            note.path = file.relative_to(self.root).as_posix()
            notes.append(note)
        return sorted(notes, key=lambda note: (note["ran_at"], len(note.path), note.path))

    def snapshot(self):
        return {file: file.read_bytes() for file in self.root.rglob("*") if file.is_file()}


class MemoryKeyring(KeyringBackend):
    priority = -1

    def __init__(self):
        super().__init__()
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        if self.secrets.pop((service, username), None) is None:
            raise PasswordDeleteError


async def consent_to_all(host):
    """As a user does after editing data.json by hand, while a host has it open."""
    for each in await host.consent.list():
        await host.consent.give(each["id"], each["fingerprint"])
