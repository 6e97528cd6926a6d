"""The commands of every kind of connection, made from what its plugin declares."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from vault_runner.cli.command import Command, host_command
from vault_runner.cli.consent import ask_consent
from vault_runner.cli.output import Output
from vault_runner.cli.patches import pair, patch_of, set_option
from vault_runner.cli.providers import read_secret
from vault_runner.errors import Invalid
from vault_runner.host.plugin_list import InstalledPlugins, Kind
from vault_runner.plugins.connections import ConnectionView
from vault_runner.plugins.inputs import DeclaredAction, Input, actions_of, inputs_of
from vault_runner.plugins.saved_connections import in_a_sentence
from vault_runner.settings.secrets import where_kept

_COLOURS = {"ready": "green", "off": None, "needs_consent": "yellow"}
_NAME = Input("Name", argument=True, name="name", required=True)


def commands_called(name: str) -> click.Group | None:
    kinds = [each for each in InstalledPlugins().kinds_called(name) if _command_of(each) == name]
    if not kinds:
        return None
    group = click.Group(name, invoke_without_command=True, help=inspect.getdoc(kinds[0]))
    for kind in kinds:
        for command in (*([] if kind.command else _shared_commands(kind)), *_own_commands(kind)):
            if command.name == name:  # what the group does when it is called alone
                group.callback, group.params = command.callback, command.params
            else:
                group.add_command(command)
    return group


def _command_of(kind: Kind) -> str:
    return kind.command or kind.id


def _command(
    kind: Kind, name: str, about: str, inputs: Iterable[Input], work: Command
) -> click.Command:
    """`work` is given the kind on the open vault, the output, and the inputs by name."""
    inputs = list(inputs)

    async def run(host: Any, out: Output, /, **typed: Any) -> int | None:
        for each in inputs:
            if not each.secret:
                typed[each.name] = _value(each, typed[each.name])
        return await work(getattr(host, kind.id.replace("-", "_")), out, **typed)

    run.__dict__.update(work.__dict__)  # the options that `work` has of its own
    parameters = [_parameter(each, each in kind.inputs()) for each in inputs if not each.secret]
    return click.command(name, help=about, params=parameters)(host_command(run))


def _parameter(input: Input, is_setting: bool) -> click.Parameter:
    is_many = input.shape in ("lines", "pairs")
    if input.argument:
        return click.Argument([input.name], nargs=-1 if is_many else 1, required=input.required)
    flag = input.flag or f"--{input.name.replace('_', '-')}"
    about = input.hint or input.label
    if input.shape == "switch":
        flags = f"{flag}/--no-{flag[2:]}" if is_setting else flag
        return click.Option([flags, input.name], is_flag=True, default=None, help=about)
    kind = float if input.shape == "number" else str
    return click.Option([flag, input.name], type=kind, multiple=is_many, help=about)


def _value(input: Input, typed: Any) -> Any:
    if typed in (None, ()):
        return None
    if input.shape == "pairs":
        return dict(map(_pair, typed))
    if input.path and not typed.startswith("~"):
        return os.path.abspath(typed)
    return list(typed) if input.shape == "lines" else typed


def _pair(line: str) -> tuple[str, str]:
    """NAME=VALUE, or `Name: value`, as manuals print a header."""
    name, colon, value = line.partition(":")
    return (name.strip(), value.strip()) if colon and "=" not in name else pair(line)


def _given(out: Output, inputs: list[Input], typed: dict[str, Any], asks: bool) -> dict[str, Any]:
    """The inputs that were given. With `asks`, a secret that has no variable is asked for."""
    given = {each.name: typed[each.name] for each in inputs if typed.get(each.name) is not None}
    for each in inputs:
        if each.secret and asks and each.variable not in given:
            given[each.name] = read_secret(out, each.label)
    return given


def _report(out: Output, result: Any, *lines: str) -> None:
    out.result(result, *lines)
    if isinstance(result, dict):
        for problem in filter(None, (result.get("problem"), *result.get("problems", ()))):
            if problem not in lines:
                out.warn(problem)


def _shared_commands(kind: Kind) -> Iterable[click.Command]:
    noun, secrets = kind.noun, [each for each in kind.inputs() if each.secret]

    async def list_all(own: Any, out: Output) -> None:
        found: list[ConnectionView] = await own.list()
        rows = [
            (
                each["name"],
                (each["state"].replace("_", " "), _COLOURS.get(each["state"], "red")),
                each["summary"],
                ", ".join(each["jobs"]),
                each["secret"],
            )
            for each in found
        ]
        headers = ("Name", "State", "About", "Jobs", "Secret in")[: 4 + bool(secrets)]
        empty = f"There is no {noun} yet. `vault-runner {kind.id} add` adds one."
        out.table(found, headers, [row[: len(headers)] for row in rows], empty)
        for problem in filter(None, (each["problem"] for each in found)):
            out.text(problem, "yellow")

    async def add(own: Any, out: Output, /, name: str, **typed: Any) -> None:
        plain = _given(out, kind.inputs(), typed, asks=False)
        asks = kind.model.model_construct(name=name, **plain).needs_secrets
        given = _given(out, kind.inputs(), typed, asks)
        saved = await own.save(name, **given, new=not kind.add_replaces)
        if saved["state"] == "needs_consent" and not kind.add_replaces:  # all of it was typed
            saved = await own.consent(saved["name"], saved["fingerprint"]) | {"replaced": []}
        lines = [f'Saved {noun} "{saved["name"]}".', *saved["replaced"]]
        if secrets and secrets[0].name in given:
            kept = where_kept(saved["secret"], saved["secret_file"])
            lines.append(f"Its {in_a_sentence(secrets[0])} {kept}")
        if kind.has_test():
            lines.append(f'`vault-runner {kind.id} test "{saved["name"]}"` tries it.')
        _report(out, saved, *lines)

    @set_option
    async def edit(own: Any, out: Output, name: str, assignments: tuple[str, ...]) -> None:
        _report(out, await own.change(name, patch_of({}, assignments)), f'Saved "{name}".')

    async def test(own: Any, out: Output, name: str) -> None:
        result = await own.test(name)
        _report(out, result, *kind.tried(result))

    @click.option("--yes", is_flag=True, help="Do not ask.")
    async def consent(own: Any, out: Output, name: str, yes: bool) -> None:
        shown = await own.get(name)
        if shown["state"] == "invalid":
            raise Invalid(shown["problem"])
        ask_consent(out, shown["definition"], "Allow this on this machine?", yes)
        given = await own.consent(name, shown["fingerprint"])
        _report(out, given, f'"{name}" is allowed on this machine, until its definition changes.')

    async def delete(own: Any, out: Output, name: str) -> None:
        jobs = (await own.get(name))["jobs"]
        await own.delete(name)
        out.result({"deleted": name}, f'Removed {noun} "{name}".')
        if jobs:
            out.warn(f"It was used by {', '.join(jobs)}.")

    adds = "Add one" + ", or change one" * kind.add_replaces + "."
    adds += "".join(f" Its {in_a_sentence(each)} is typed or piped in." for each in secrets[:1])
    yield _command(kind, kind.id, "", (), list_all)
    yield _command(kind, "add", adds, (_NAME, *kind.inputs()), add)
    yield _command(kind, "edit", "Change some of its keys.", [_NAME], edit)
    if kind.has_test():
        yield _command(kind, "test", "Connect, and say what came of it.", [_NAME], test)
    yield _command(kind, "consent", "Review it, and allow it on this machine.", [_NAME], consent)
    yield _command(kind, "delete", "Remove it, and its secrets on this machine.", [_NAME], delete)


def _own_commands(kind: Kind) -> Iterable[click.Command]:
    by_name: dict[str, dict[str, DeclaredAction]] = {}
    for action in actions_of(kind):
        if action.command is not None:
            name, _, flag = (action.command or action.name.replace("_", "-")).partition(" --")
            by_name.setdefault(name, {})[flag] = action
    for name, by_flag in by_name.items():
        method = getattr(kind, by_flag[""].name)
        yield _command(kind, name, method.__doc__, inputs_of(method), _acting(kind, by_flag))


def _acting(kind: Kind, by_flag: dict[str, DeclaredAction]) -> Command:
    async def act(own: Any, out: Output, /, **typed: Any) -> int:
        flagged = [each for flag, each in by_flag.items() if typed.get(flag)]
        for action in flagged or [by_flag[""]]:
            given = _given(out, inputs_of(getattr(kind, action.name)), typed, asks=True)
            result = await getattr(own, action.name)(**given)
        _report(out, result, *action.lines(result, given))
        return int(bool(action.fails_if and action.fails_if(result)))

    with_flags: Callable[..., Any] = act
    for flag in filter(None, by_flag):
        about = getattr(kind, by_flag[flag].name).__doc__
        with_flags = click.option(f"--{flag}", is_flag=True, help=about)(with_flags)
    return with_flags
