"""The command that tries Vault Runner on a copy of the sample vault."""

import os
import re
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from vault_runner.cli.command import CliContext, GivenPath, local_command
from vault_runner.cli.providers import fetch_embedded_model
from vault_runner.cli.run import with_progress
from vault_runner.errors import Invalid, Refused

_WRITTEN_FOR = date(2026, 10, 12)
_SAVED_LATELY = ("Stock.md", "Waiting on.md")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@click.command()
@click.argument("folder", type=GivenPath(path_type=Path), required=False)
@click.option(
    "--provider",
    default="embedded",
    show_default=True,
    help="A preset, or an OpenAI-compatible address.",
)
@click.option("--model", help="For the embedded provider, a Hugging Face name or a path.")
@local_command
async def demo(cli: CliContext, folder: Path | None, provider: str, model: str | None) -> int:
    """Get a morning brief and an inbox proposal, in a copy of the sample vault.

    With no --provider it needs no account: it downloads a small open model and runs that.
    """

    out = cli.out
    # VAULT_RUNNER_VAULT names the user's own vault, which is no place for a demo.
    named = None if str(cli.vault) == os.environ.get("VAULT_RUNNER_VAULT") else cli.vault
    cli.vault = folder or named or Path(tempfile.mkdtemp(prefix="vault-runner-")) / "Sample vault"
    copy_sample_vault(cli.vault, datetime.now().astimezone())
    out.text(f"Copied the sample vault to {cli.vault}")
    async with cli.open() as host:
        await host.setup.init()
        if "://" in provider:
            provider = (await host.providers.save("custom", {"baseUrl": provider}))["id"]
        chosen = await host.providers.use(provider, model)
        if not (chosen["url"] or chosen["program"]):
            await fetch_embedded_model(host, out)
        job = await host.setup.miss_a_slot()
        out.text(
            f'"{job}" missed its last slot, so the scheduler catches it up, on {chosen["model"]}.'
        )
        [run] = await with_progress(host, out, host.tick())
        if not run["note"]:
            raise Refused(run["trouble"] or run["summary"])
        note, path = await host.read_note(run["note"]), host.vault.root / run["note"]
        out.text(f"\n{note}\nThis note is at {path}\n")
        out.text('Now "Inbox filing" looks for a folder for each note in Inbox.')
        started = await host.jobs.run("inbox-filing", old_notes=True)
        filing = await with_progress(host, out, host.runs.wait(started["id"]))
        waiting = [each["id"] for each in await host.approvals.list()]
    where = f'--vault "{host.vault.root}"'
    next_steps = [
        "Nothing has moved yet. Try these:",
        *(f"  vault-runner approve {id} {where}" for id in waiting),
        f"  vault-runner undo {filing['id']} {where}",
    ]
    out.result(
        {**run, "vault": str(host.vault.root), "path": str(path), "inbox_filing": filing},
        f"\n{filing['answer'] or filing['error']}\n",
        *(next_steps if waiting else ()),
        f"To see the page: vault-runner serve {where}",
    )
    return int(run["status"] != "ok")


def copy_sample_vault(target: Path, now: datetime | None = None) -> None:
    """With `now`, its dates move so that its last day is today, and two notes were just saved."""
    package = Path(__file__).parents[1]
    # It lies inside an installed package, and beside the package in a checkout.
    source = next(
        p for p in (package / "sample_vault", package.parent / "sample_vault") if p.is_dir()
    )
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise Invalid(f"{target} is in use. Give a folder that is new or empty.")
    shift = now.date() - _WRITTEN_FOR if now else timedelta()

    def moved(text: str) -> str:
        return _ISO_DAY.sub(lambda day: str(date.fromisoformat(day[0]) + shift), text)

    for file in filter(Path.is_file, source.rglob("*")):
        copy = target / moved(file.relative_to(source).as_posix())
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(moved(file.read_text("utf-8")).encode())
        if now:
            age = timedelta(minutes=5) if file.name in _SAVED_LATELY else timedelta(days=9)
            os.utime(copy, ((now - age).timestamp(),) * 2)
