"""`python -m tests.reference` rewrites the files that are generated from the code."""

import json
from pathlib import Path

import click
from pydantic import Field
from pydantic_core import to_jsonable_python

from vault_runner.cli import main
from vault_runner.host.recipes.recipe import shipped
from vault_runner.settings.agents import Agent
from vault_runner.settings.jobs import Job
from vault_runner.settings.options import Options

ROOT = Path(__file__).parents[1]
SHARED_OPTIONS = {"vault", "config_dir", "json", "remote", "help"}
GENERATED = "Generated from the code by `python -m tests.reference`."
SETTINGS_OPENING = f"""# Settings

The keys of `<vault>/.obsidian/plugins/vault-runner/data.json`. Unknown keys survive a save, and
null means the default. The file may be 16 MB and 32 levels deep. Its JSON Schema is
[data.schema.json](../vault_runner/data.schema.json).
{GENERATED}"""
COMMANDS_OPENING = f"""# Commands

Every command takes `--vault PATH` (else `VAULT_RUNNER_VAULT`, else the nearest parent folder that
is a vault), `--config-dir NAME`, `--json` and `--remote URL`, and works whether or not a host is
serving. A JOB is an id or a name. Exit status: 0 done, 1 a run failed or was refused, 2 wrong usage
or settings. `--help` says more. {GENERATED}

| Command | Does | Options |
|---|---|---|"""


class DataJson(Options):
    """The settings of Vault Runner, in <vault>/.obsidian/plugins/vault-runner/data.json."""

    agents: list[Agent] = Field(default_factory=list)
    scheduled_jobs: list[Job] = Field(default_factory=list)


def schema():
    found = DataJson.model_json_schema()
    found["$defs"]["Job"]["required"].remove("id")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **found}


def settings_page():
    whole = schema()
    models = {"Top level": whole, **whole["$defs"]}
    order, lines = (
        ["Top level"],
        [SETTINGS_OPENING],
    )

    def kind(part):
        if "$ref" in part:
            name = part["$ref"].rpartition("/")[2]
            order.extend([name] if name not in order else [])
            return f"[{name}](#{name.lower()})"
        if choices := part.get("anyOf") or part.get("oneOf"):
            return " or ".join(kind(choice) for choice in choices if choice != {"type": "null"})
        if values := part.get("enum") or ([part["const"]] if "const" in part else None):
            return ", ".join(f"`{value}`" for value in values)
        if part["type"] == "array":
            return f"list of {kind(part['items'])}"
        if isinstance(part.get("additionalProperties"), dict):
            return f"{kind(part['additionalProperties'])} by name"
        if isinstance(part["type"], list):
            return "instant"
        bounded = "minimum" in part and part.get("maximum", 10**9) < 10**9
        return part["type"] + (f", {part['minimum']} to {part['maximum']}" if bounded else "")

    for name in order:
        model = models[name]
        about = [model["description"], ""] if "description" in model and name != order[0] else []
        lines += ["", f"## {name}", "", *about, "| Key | Value | Default | |", "|---|---|---|---|"]
        for key, part in model["properties"].items():
            default = to_jsonable_python(part.get("default"))
            shown = (
                "needed"
                if key in model.get("required", ())
                else ""
                if default in (None, "", [])
                else f"`{json.dumps(default)}`"
            )
            meaning = " ".join(part.get("description", "").split())
            lines.append(f"| `{key}` | {kind(part)} | {shown} | {meaning} |")
    return "\n".join(lines) + "\n"


def commands(group, words):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield [*words, name], command
        if isinstance(command, click.Group):
            yield from commands(command, [*words, name])


def cli_page():
    lines = [COMMANDS_OPENING]
    for words, command in commands(main, []):
        context = click.Context(command)
        arguments = [piece for each in command.params for piece in each.get_usage_pieces(context)]
        options = [
            each
            for each in command.params
            if isinstance(each, click.Option) and each.name not in SHARED_OPTIONS
        ]
        flags = " ".join(f"`{max(option.opts, key=len)}`" for option in options)
        usage = " ".join([*words, *arguments]).replace("|", "\\|")
        lines.append(f"| `{usage}` | {command.get_short_help_str(200)} | {flags} |")
    return "\n".join(lines) + "\n"


def recipes_page():
    """The page as it is written, but for the table at its end."""
    opening = (ROOT / "docs/recipes.md").read_text(encoding="utf-8").partition(GENERATED)[0]
    lines = [opening + GENERATED, "", "| Recipe | Does | Needs | Inputs |", "|---|---|---|---|"]
    for recipe in shipped():
        name = f"[{recipe.name}](../vault_runner/host/recipes/shipped/{recipe.id}.yaml)"
        inputs = " ".join(f"`{each}`" for each in recipe.inputs)
        lines.append(f"| {name} | {recipe.description} | {', '.join(recipe.needs)} | {inputs} |")
    return "\n".join(lines) + "\n"


FILES = {
    "docs/cli.md": cli_page,
    "docs/settings.md": settings_page,
    "docs/recipes.md": recipes_page,
    "vault_runner/data.schema.json": lambda: json.dumps(schema(), indent=2) + "\n",
}

if __name__ == "__main__":
    for path, generate in FILES.items():
        (ROOT / path).write_text(generate(), encoding="utf-8", newline="\n")
