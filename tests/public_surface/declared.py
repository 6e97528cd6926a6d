"""What can be read with no vault: the public modules, the commands and the settings' schema."""

import inspect
import json
from importlib import import_module, resources

import click

import vault_runner
from tests.public_surface import facts
from vault_runner import errors, plugins
from vault_runner.cli import main

BUILT_BY_PLUGINS = ("Tool",)
"""The host makes the other records, so their constructors are not public."""


def modules():
    yield from facts.of_function("python open_vault", vault_runner.open_vault)
    for name in facts.public(errors):
        if _is_error(value := getattr(errors, name)):
            yield from _error(f"python errors.{name}", value)
    for module_name in ("plugins", "plugins.kit"):
        module = import_module(f"vault_runner.{module_name}")
        for name in module.__all__:
            yield from _export(f"python {module_name}.{name}", getattr(module, name))


def _is_error(value):
    return isinstance(value, type) and issubclass(value, Exception)


def _error(subject, error):
    yield subject
    for module in (errors, plugins):
        for name in facts.public(module):
            if _is_error(base := getattr(module, name)) and base in error.__mro__[1:]:
                yield f"{subject}: is a {name}"
    yield f"{subject}: is an Exception"
    yield from (f"{subject}: has {name}" for name in vars(error("A message.")) if name[0] != "_")
    if inspect.isfunction(error.__init__):
        yield from facts.of_parameters(f"{subject}()", error.__init__)


def _export(subject, value):
    if inspect.isfunction(value):
        yield from facts.of_function(subject, value)
        return
    yield subject
    if _is_error(value):
        yield from _error(subject, value)
    elif value is plugins.ToolContext:
        return  # described from a real call
    elif facts.is_record(value):
        yield from facts.of_fields(subject, value)
        if value.__name__ in BUILT_BY_PLUGINS:
            yield from facts.of_parameters(f"{subject}()", value)
    elif isinstance(value, type):
        yield from facts.of_members(subject, value, facts.public(value))


def commands(command=main, subject="command vault-runner", parent=None):
    context = click.Context(command, parent, **command.context_settings)
    yield subject
    position = 0
    for each in command.get_params(context):
        if isinstance(each, click.Argument):  # a caller never types its name
            position += 1
            names = [f"argument {position}"]
        else:
            names = [*each.opts, *each.secondary_opts]
        for name in names:
            yield from facts.of_input(subject, name, each.required)
            if isinstance(each, click.Option):
                yield f"{subject}: takes {name} {'alone' if each.is_flag else 'with a value'}"
            if each.multiple or each.nargs == -1:
                yield f"{subject}: takes {name} many times"
            for choice in getattr(each.type, "choices", ()):
                yield f"{subject}: takes {name} = {each.type.normalize_choice(choice, context)}"
    if isinstance(command, click.Group):
        if command.invoke_without_command:
            yield f"{subject}: runs with no subcommand"
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{subject} {name}", context)


def settings():
    schema = json.loads((resources.files("vault_runner") / "data.schema.json").read_bytes())
    yield from facts.of_input_schema("settings", schema)
