"""The cases in which filing asks a model, each run as a job with the model and without it."""

import asyncio
import json
import time
from collections import Counter
from pathlib import Path

import click

from tests.support.scratch import scratch
from tests.support.vaults import VaultOnDisk
from vault_runner.host.host import Host
from vault_runner.settings.store import settings_file

FOLDERS = 4
EXAMPLES_IF_FEW = 3
MODEL_KEYS = ("activeProvider", "activeModel", "providers", "modelOptions")


def report_on_model(vault, examples, model_of, count):
    """A new vault is made of the fullest folders: with three notes of each, and then with all."""
    saved = json.loads(settings_file(model_of / ".obsidian").read_bytes())
    if not saved.get("activeProvider"):
        raise click.UsageError(f"{model_of} is set to no provider.")
    sizes = Counter(folder for _, [folder] in examples if folder != "/")
    folders = [folder for folder, _ in sizes.most_common(FOLDERS)]
    inside = [[each for each in examples if each.values == [folder]] for folder in folders]
    held = [each[turn] for turn in range(count) for each in inside if len(each) > turn + 2][:count]
    rest = [[each for each in some if each not in held] for some in inside]
    cases = {
        "Few examples": ([each for some in rest for each in some[:EXAMPLES_IF_FEW]], True),
        "The user's list": ([each for some in rest for each in some], folders),
    }
    click.echo(f"| Case | Model | Notes | Right | Sure | Sure and right | Seconds |\n{'|---' * 7}|")
    for case, (known, offered) in cases.items():
        for model in ({"activeProvider": None}, {k: saved[k] for k in MODEL_KEYS if k in saved}):
            start = time.perf_counter()
            with scratch() as folder:
                small = VaultOnDisk(Path(folder, "vault"), "http://127.0.0.1/v1")
                for note, _ in known:
                    small.write(note.path, vault.read_text(note.path))
                own = {f"Inbox/{Path(note.path).name}": (note, at) for note, [at] in held}
                for path, (note, _) in own.items():
                    small.write(path, vault.read_text(note.path))
                job = {"forEach": {"folder": "Inbox"}, "form": {"folder": offered}}
                small.configure(**model)
                small.add_job(
                    prompt="", changes="review", limits={"maxDurationSeconds": 3600}, **job
                )
                moves = asyncio.run(proposed(small.root))
            found = [(to == own[path][1], is_sure) for path, to, is_sure in moves]
            counts = (sum(r for r, _ in found), sum(s for _, s in found), found.count((True, True)))
            cells = (case, model.get("activeProvider") or "none", len(own), *counts)
            click.echo(f"| {' | '.join(map(str, cells))} | {time.perf_counter() - start:.0f} |")


async def proposed(root):
    async with Host(root) as host:
        if (run := await host.run_job("brief"))["status"] != "ok":
            raise SystemExit(f"The benchmark is void: {run['error']}")
        if "## Failed" in run["answer"]:
            raise SystemExit(f"The benchmark is void: {run['answer']}")
        return [
            (choice["note"], choice["values"][0], item["is_sure"])
            for approval in await host.approvals.list()
            for item in approval["items"]
            for choice in item["choices"]
        ]
