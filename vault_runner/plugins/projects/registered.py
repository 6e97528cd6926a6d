"""The outside folders that the settings register."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from vault_runner.plugins import (
    ConnectionKind,
    ConnectionSettings,
    Input,
    Invalid,
    Job,
    Refused,
    RunFailed,
)
from vault_runner.plugins.kit import Saved, Settings, Text, path_key
from vault_runner.plugins.projects.folder import project_root
from vault_runner.plugins.projects.git import Git

_FOLDER = Input("Folder", "Its full path on the host's machine.", argument=True, path=True)


class Project(ConnectionSettings):
    folder: Annotated[Text, _FOLDER]


class RegisteredProjects(ConnectionKind[Project]):
    """Folders outside the vault that a job may read, if it lists them in its `projects`."""

    id, tag, noun, title = "projects", "project", "project", "Outside projects"
    place, model, does = "projects", Project, "is a folder outside the vault"

    @classmethod
    def read(cls, settings: Settings) -> Mapping[str, Any]:
        return {name: {"folder": folder} for name, folder in settings.options.projects.items()}

    def write(self, file: Saved, name: str, saved: Saved | None) -> None:
        super().write(file, name, saved and saved["folder"])

    def merged(self, saved: Saved, patch: Saved) -> Saved:
        """Windows copies paths in quotes."""
        return {"folder": str((saved | patch).get("folder") or "").strip().strip('"')}

    def checked_name(self, name: str) -> str:
        if not name.strip(".") or "/" in name or "\\" in name:
            raise Invalid("A project's name is a word with no slash.", {"name": "is needed"})
        # A job that is confined to a vault folder of this name would be set free.
        if any(path_key(item.name) == path_key(name) for item in self.api.vault.root.iterdir()):
            raise Invalid(f'"{name}" is in the vault. Choose another name.', {"name": "is taken"})
        return name

    def before_saving(self, connection: Project) -> Saved:
        folder = connection.folder
        if project_root(connection.name, folder).is_relative_to(self.api.vault.root):
            raise Invalid(
                f"{folder} is in the vault. Name it in the job's `projects`, by its path there.",
                {"folder": "is in the vault"},
            )
        return {}

    def is_named_by(self, job: Job, name: str) -> bool:
        return name in job.projects

    def summary(self, connection: Project) -> str:
        return connection.folder

    def check(self, connection: Project) -> None:
        self.root(connection.name)

    def root(self, name: str) -> Path:
        """Raises RunFailed. It blocks."""
        try:
            folder = self.use(name).folder
        except Invalid as error:
            raise RunFailed(str(error)) from error
        try:
            root = project_root(name, folder)
            Git(root).is_in_a_repository()  # fails if git is missing, or distrusts the folder
        except Invalid as error:
            advice = f'Say where it is with `vault-runner projects add "{name}" FOLDER`.'
            raise RunFailed(str(error), advice) from error
        except Refused as error:
            raise RunFailed(f'Project "{name}" cannot be read.', str(error)) from error
        return root
