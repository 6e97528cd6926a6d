"""Commands that list, suggest, show and save recipes, and the part of `add` that takes one."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vault_runner.cli.command import GivenPath, host_command
from vault_runner.cli.shell_completion import job_argument
from vault_runner.errors import Invalid

if TYPE_CHECKING:
    from vault_runner.cli.output import Output
    from vault_runner.host.host import Host
    from vault_runner.host.recipes.operations import RecipePlan

_INPUTS = "vault_runner.inputs"
_FILE_ENDINGS = (".yaml", ".yml", ".json")


class TakesInputs(click.Command):
    """With --recipe, an option that the command does not know is an input of that recipe."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not any(each.partition("=")[0] == "--recipe" for each in args):
            return super().parse_args(ctx, args)
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        known = {flag: each for each in options for flag in (*each.opts, *each.secondary_opts)}
        rest, kept, inputs = iter(args), [], ctx.meta.setdefault(_INPUTS, {})
        for word in rest:
            flag, has_value, value = word.partition("=")
            if flag in known:
                takes_next = not (known[flag].is_flag or has_value)
                kept += [word, *(each for _, each in zip(range(takes_next), rest, strict=False))]
            elif not flag.startswith("--") or word == "--":
                kept += [word, *(rest if word == "--" else ())]
            elif has_value or (value := next(rest, "--"))[:2] != "--":
                inputs[flag[2:].replace("-", "_")] = value
            else:
                raise click.UsageError(f"Option '{flag}' requires an argument.", ctx)
        return super().parse_args(ctx, kept)


def _chosen(recipe: str) -> dict[str, Any]:
    if not recipe.lower().endswith(_FILE_ENDINGS):
        return {"name": recipe}
    try:
        return {"text": Path(recipe).expanduser().read_text("utf-8-sig")}
    except UnicodeDecodeError:
        raise Invalid(f"{recipe} is not UTF-8 text. Save it as that.") from None


async def inputs_given(host: Host, recipe: str, options: dict[str, Any]) -> dict[str, str]:
    """An option that has the name of an input, such as --when, is taken out of `options`."""
    inputs: dict[str, str] = click.get_current_context().meta.get(_INPUTS, {})
    for each in (await host.recipes.plan(**_chosen(recipe)))["inputs"]:
        if given := options.get(each["name"]):
            inputs[each["name"]] = str(given[0] if isinstance(given, tuple) else given)
            options[each["name"]] = () if isinstance(given, tuple) else None
    return inputs


async def add_recipe(
    host: Host,
    out: Output,
    recipe: str,
    inputs: dict[str, str],
    changes: dict[str, Any],
    anyway: bool,
    yes: bool,
) -> dict[str, Any]:
    chosen: dict[str, Any] = _chosen(recipe) | {"inputs": inputs, "changes": changes}
    plan = await host.recipes.plan(**chosen)
    await _print_plan(host, out, plan, "text" in chosen)
    subject, lacks = f'"{plan["recipe"]["name"]}" was not added.', " ".join(plan["lacks"])
    if plan["job"] is None:
        missing = [each for each in plan["inputs"] if not (each["value"] or each["optional"])]
        raise Invalid(f"{subject} {lacks} Give {', '.join(_flag(e['name']) for e in missing)}.")
    doubts = [f"{lacks} Give other inputs, or --anyway."] if lacks and not anyway else []
    doubts += ["It is from a file: read the above, and give --yes."] * (
        "text" in chosen and not yes
    )
    if doubts and (out.as_json or not sys.stdin.isatty()):
        raise Invalid(" ".join([subject, *doubts]))
    for lack in plan["lacks"] if doubts else ():
        out.warn(lack)
    if doubts:
        with out.asking():
            click.confirm("Add it all the same?" if lacks else "Add it?", abort=True)
    return await host.recipes.add(**chosen, anyway=True)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


async def _print_plan(host: Host, out: Output, plan: RecipePlan, is_a_file: bool) -> None:
    recipe = plan["recipe"]
    out.text(recipe["name"], "cyan")
    out.text(f"  {recipe['description']}")
    out.text(f"  Needs: {', '.join(recipe['needs']) or 'nothing more, and no model'}")
    for each in plan["inputs"]:
        value = f'"{each["value"]}"' if each["value"] else each["type"].upper()
        said = (f"{each['label']}{', if you like' * each['optional']}.", each["hint"], each["why"])
        out.text(f"  {_flag(each['name'])} {value}  {' '.join(filter(None, said))}")
    if is_a_file and plan["job"]:
        out.text(f"  Job: {json.dumps(plan['job'], ensure_ascii=False)}")
    if effects := plan["effects"]:
        for verb in ("reads", "writes", "contacts"):
            out.text(f"  {verb.capitalize()}: {'; '.join(effects[verb]) or 'nothing'}")
    if found := plan["found"]:
        out.text(f"  Today: {found['text']}", "green")
    if plan["job"] and not plan["lacks"] and not out.as_json:
        await print_forecast(host, out, plan["job"])


async def print_forecast(host: Host, out: Output, job: dict[str, Any]) -> None:
    for each in await host.previews.forecast(job) if job.get("form") else ():
        out.text(f"  {each['text']}")


async def print_suggestions(host: Host, out: Output) -> Any:
    found = await host.recipes.suggestions()
    out.text("What a job could do here today:" if found else "No recipe would find work today.")
    for each in found:
        examples = ", ".join(each["found"]["examples"])
        out.text(f"  {each['found']['text']}" + f" ({examples})" * bool(examples), "green")
        out.text(f'    vault-runner add --recipe "{each["recipe"]["name"]}"')
        if each["old_notes"]:
            out.text(f'    vault-runner run "{each["recipe"]["name"]}" --old-notes')
    return found


@click.group(invoke_without_command=True)
@host_command
async def recipes(host: Host, out: Output) -> None:
    """List, suggest and save the jobs that `add --recipe` takes."""
    found = await host.recipes.list()
    rows = [(r["name"], ", ".join(r["needs"]), r["description"]) for r in found["recipes"]]
    out.table(found["recipes"], ("Recipe", "Needs", "What it does"), rows, "")
    for problem in found["problems"]:
        out.warn(problem)


@recipes.command()
@host_command
async def suggest(host: Host, out: Output) -> None:
    """Show the few that would do something in this vault today."""
    out.result(await print_suggestions(host, out))


@recipes.command()
@click.argument("recipe", metavar="NAME_OR_FILE")
@host_command
async def show(host: Host, out: Output, recipe: str) -> None:
    """Show its options with the values proposed here, what it would do, and what it lacks."""
    plan = await host.recipes.plan(**_chosen(recipe))
    out.result(plan)
    await _print_plan(host, out, plan, recipe.lower().endswith(_FILE_ENDINGS))
    for lack in plan["lacks"]:
        out.text(f"  ! {lack}", "yellow")


@recipes.command()
@job_argument()
@click.option("--name", default="", help="The recipe's name, if not the job's.")
@click.option("--replace", is_flag=True, help="Write over your recipe of that name.")
@click.option("--to", type=GivenPath(path_type=Path, dir_okay=False), help="Also copy it here.")
@host_command
async def save(
    host: Host, out: Output, job: str, name: str, replace: bool, to: Path | None
) -> None:
    """Save a job as a recipe, with no secret in it."""
    if to and to.exists() and not replace:
        raise Invalid(f"{to} is there already. Give another name, or --replace.")
    saved = await host.recipes.save(job, name, replace)
    if to:
        to.write_text(saved["text"], "utf-8")
    places = " and ".join(str(place) for place in (saved["recipe"]["file"], to) if place)
    out.result(saved, f'Saved "{saved["recipe"]["name"]}" in {places}.', *saved["left_out"])
