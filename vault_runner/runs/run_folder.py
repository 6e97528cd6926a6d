"""Whether run notes can be written where the settings say."""

from vault_runner.errors import Invalid
from vault_runner.settings.fields import fixed_part
from vault_runner.vault.vault import Vault


def folder_problem(vault: Vault, folder: str) -> str | None:
    """A sentence that says why no run note can go in `folder`, or None."""
    try:
        file = vault.file_in_the_way(vault.locate(fixed_part(folder)))
    except Invalid as error:
        return f'Run notes cannot go in "{folder}": {error}'
    return file and (
        f'Run notes cannot go in "{folder}": "{file}" is a file, not a folder. Move that file, or '
        "name a folder in `scheduledOutputFolder` or the job's `outputFolder`."
    )
