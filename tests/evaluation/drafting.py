"""`python -m tests.evaluation.drafting [FILE]`: how many requests a model drafts rightly.

FILE is a YAML list of requests; drafting.yaml, the default, shows the format. Each is drafted
once, in a copy of the sample vault, on Monday 2026-10-12 at 08:00 in Berlin. It uses the embedded
model unless it is given another. The expectations are model-labelled.
"""

import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import click
import yaml

from tests.support.vaults import SetClock
from vault_runner.cli.demo import copy_sample_vault
from vault_runner.errors import VaultRunnerError
from vault_runner.host.host import Host
from vault_runner.host.recipes.recipe import shipped
from vault_runner.host.recipes.survey import Survey
from vault_runner.host.talk.draft_recipes import ranked
from vault_runner.host.talk.draft_words import Wording

KEYS = {"say", "recipe", "inputs", "next", "on", "has", "asks", "answers"}
MORE_FILES = {
    "Clippings/On water.md": "---\nsource: https://example.org/water\n---\nSoft water suits tea.\n",
    "People/Ada.md": "---\nbirthday: 1990-10-15\nlast_contact: 2026-03-01\n---\n",
    "Projects/Old shop.md": "---\nstatus: done\ncompleted: 2026-02-01\n---\n",
    "Daily/2026-10-05.md": "exercise:: true\nreading:: false\n",
    "Data/bank.csv": "date,category,amount\n2026-10-06,Tea,12.50\n2026-09-30,Rent,900\n",
}


def read_cases(file):
    cases = yaml.load(file.read_text("utf-8-sig"), yaml.BaseLoader)  # every value is text
    names = {"none", *(recipe.name for recipe in shipped())}
    for case in cases:
        if wrong := (case.keys() - KEYS) | (set(listed(case.get("recipe", []))) - names):
            raise click.UsageError(f"Not known: {', '.join(wrong)}, in {case}")
        if not ("say" in case and ("recipe" in case or "asks" in case)):
            raise click.UsageError(f"It needs `say`, and `recipe` or `asks`: {case}")
    return cases


def add_files(vault):
    for path, text in MORE_FILES.items():
        (vault / path).parent.mkdir(exist_ok=True)
        (vault / path).write_text(text, "utf-8")


def listed(value):
    return value if isinstance(value, list) else [value]


def faults(case, draft):
    if "asks" in case:
        is_asked = case["asks"].lower() in (draft["question"] or "").lower()
        return [] if draft["question"] and is_asked else [f"it should ask about {case['asks']}"]
    if not (job := draft["job"]):
        return ["it asked a question"]
    recipe = draft["recipe"] or {"name": "none", "inputs": {}}
    found = [f"recipe {recipe['name']}"] * (recipe["name"] not in listed(case["recipe"]))
    for name, wanted in case.get("inputs", {}).items():
        got = recipe["inputs"].get(name, "").lower()
        if not (wanted[1:].lower() in got if wanted[:1] == "~" else got == wanted.lower()):
            found.append(f"{name} is {got!r}")
    runs = [slot[5:16].replace("T", " ") for slot in draft["preview"]["next_runs"]]
    wanted = listed(case.get("next", []))
    if len(runs) < len(wanted) or not all(map(str.startswith, runs, wanted)):
        found.append(f"it runs {runs}")
    if "on" in case and job["schedule"].get("on") != case["on"]:
        found.append(f"its schedule is {job['schedule']}")
    text = json.dumps(job, ensure_ascii=False).lower()
    return found + [
        f"no {word!r}" for word in listed(case.get("has", [])) if word.lower() not in text
    ]


async def prepare(host, provider, model):
    """The channel and the host are only named: drafting contacts neither."""
    plugins = {
        "notifications": {"channels": {"phone": {"urlEnv": "PHONE_URL"}}},
        "web": {"allowedHosts": ["example.org"]},
    }
    await host.config.change(
        {"timezone": "Europe/Berlin", "tools": {"web": True}, "plugins": plugins}
    )
    for job in await host.jobs.list():
        await host.jobs.delete(job["id"])
    if "://" in provider:
        saved = await host.providers.save("custom", {"baseUrl": provider, "tools": False})
        provider = saved["id"]
    await host.providers.use(provider, model)


async def drafted(host, case):
    earlier, draft = [], await host.talk.draft(case["say"])
    for answer in [] if "asks" in case else listed(case.get("answers", [])):
        if draft["question"]:
            earlier.append({"question": draft["question"], "answer": answer})
            draft = await host.talk.draft(case["say"], earlier)
    return draft


async def evaluate(vault, cases, provider, model):
    right, seconds = 0, []
    async with Host(vault, clock=SetClock()) as host:
        await prepare(host, provider, model)
        survey = Survey(host.runtime.services)
        for case in cases:
            near = ranked(shipped(), Wording(survey, case["say"]))[:3]
            offered = [f"{r.name if r else 'none'} {score:.2f}" for r, score, _ in near]
            began, got = time.monotonic(), ""
            try:
                draft = await drafted(host, case)
                wrong, recipe = faults(case, draft), draft["recipe"]
                got = draft["question"] or (recipe and (recipe["name"], recipe["inputs"]))
                got = got or draft["job"]
            except VaultRunnerError as error:
                wrong = [str(error)]
            seconds.append(time.monotonic() - began)
            right += not wrong
            click.echo(f"{'WRONG' if wrong else 'right'} {seconds[-1]:4.0f} s  {case['say']}")
            for label, said in (("nearest", ", ".join(offered)), ("got", got), ("faults", wrong)):
                click.echo(f"    {label}: {said}\n" if said else "", nl=False)
    median = statistics.median(seconds)
    click.echo(f"{right} of {len(cases)} right. A request took {median:.0f} s (the median).")
    return right


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--provider", default="embedded", help="A preset, or an OpenAI-compatible address.")
@click.option("--model")
@click.option("--only", default="", help="Only the requests that have this text.")
def main(file, provider, model, only):
    cases = read_cases(file or Path(__file__).with_suffix(".yaml"))
    cases = [case for case in cases if only.lower() in case["say"].lower()]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VAULT_RUNNER_HOME"] = folder
        os.environ["PHONE_URL"] = "json://127.0.0.1:9/"
        copy_sample_vault(vault := Path(folder, "vault"))
        add_files(vault)
        asyncio.run(evaluate(vault, cases, provider, model))


if __name__ == "__main__":
    main()
