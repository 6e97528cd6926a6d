"""`python -m tests.evaluation`: how many of the recipes' cases a real model gets right.

It uses the embedded default model unless it is given a server. The cases are model-labelled.
"""

import asyncio
import os
import tempfile
from pathlib import Path
from statistics import median

import click

from tests.evaluation.cases import cases_in, load
from tests.evaluation.running import run_case
from vault_runner.agent.models.embedded.running import MAX_ANSWER_TOKENS

SETS = ("tuning", "held_out")


async def score(name, only, folder, settings):
    results = []
    for number, case in enumerate(cases_in(name)):
        if only.casefold() in f"{case.recipe} {case.name}".casefold():
            results.append(result := await run_case(case, folder / f"{name}{number}", settings))
            show(case, result)
    for label, some in (
        ("all cases", results),
        ("those that call the model", [each for each in results if each.tokens_in]),
    ):
        click.echo(f"{name}, {label}: {sum(not each.faults for each in some)} of {len(some)} right")


async def compare(only, folder, settings):
    """Each recipe's first case, as it is and as one prompt with tools."""
    ratios = []
    settings |= {"modelOptions": {"maxOutputTokens": MAX_ANSWER_TOKENS}}  # on any server
    for number, recipe in enumerate(load("tool_driven")):
        if only.casefold() in recipe.casefold():
            case = next(each for each in cases_in("tuning") if each.recipe == recipe)
            show(case, ours := await run_case(case, folder / f"a{number}", settings))
            show(case, other := await run_case(case, folder / f"b{number}", settings, True))
            ratios.append((ours.tokens_in / other.tokens_in, ours.seconds / other.seconds))
    tokens, seconds = map(median, zip(*ratios, strict=True))
    click.echo(f"The median recipe took {tokens:.2f} of the tokens and {seconds:.2f} of the time.")


def show(case, result):
    verdict, cost = "WRONG" if result.faults else "right", f"{result.tokens_in} tokens in"
    click.echo(f"{verdict}  {case.recipe}: {case.name} ({cost}, {result.seconds:.1f} s)")
    for line in (*result.faults, repr(result.answer)) if result.faults else ():
        click.echo(f"       {line}")


@click.command(help=__doc__)
@click.option("--set", "sets", type=click.Choice(SETS), multiple=True, default=SETS)
@click.option("--only", default="", help="Words in a recipe's or a case's name.")
@click.option("--against-tools", is_flag=True, help="Compare tokens and time instead.")
@click.option("--url", help="An OpenAI-compatible server. Its key, if any, is in EVALUATION_KEY.")
@click.option("--model")
def main(sets, only, against_tools, url, model):
    settings = {"activeProvider": "embedded", "activeModel": model}
    if url:
        server = {"baseUrl": url, "apiKeyEnv": "EVALUATION_KEY"}
        settings |= {"activeProvider": "server", "providers": {"server": server}}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VAULT_RUNNER_HOME"] = folder
        if against_tools:
            asyncio.run(compare(only, Path(folder), settings))
        for name in () if against_tools else sets:
            asyncio.run(score(name, only, Path(folder), settings))


if __name__ == "__main__":
    main()
