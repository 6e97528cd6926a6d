"""What a kind of connection declares, from which its commands, routes and forms are made."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

F = TypeVar("F", bound=Callable[..., Any])
Shape = Literal["text", "number", "switch", "lines", "pairs"]
_SHAPES: dict[Any, Shape] = {
    bool: "switch",
    int: "number",
    float: "number",
    dict: "pairs",
    **dict.fromkeys((tuple, list, Sequence), "lines"),
}


@dataclass(frozen=True)
class Input:
    """Put it in the `Annotated` of a field or a parameter that the user types."""

    label: str
    hint: str = ""
    secret: bool = False
    """It is kept outside the vault, typed at a hidden prompt, and never shown again."""
    variable: str = ""
    """For a secret, the input that names a variable to read it from. A field's is NAME_env."""
    argument: bool = False
    """The command takes it by position, and not by a flag."""
    flag: str = ""
    """If it is not the name, with dashes."""
    path: bool = False
    """The command makes it a full path."""

    # The rest is read from the field or the parameter.
    name: str = ""
    shape: Shape = "text"
    default: Any = None
    required: bool = False

    @property
    def key(self) -> str:
        """Its key in data.json."""
        return to_camel(self.name)


@dataclass(frozen=True)
class DeclaredAction:
    route: str = ""
    command: str | None = ""
    says: str | Callable[[Any], Iterable[str]] = ""
    status: int = 200
    fails_if: Callable[[Any], bool] | None = None
    name: str = ""

    def lines(self, result: Any, arguments: Mapping[str, Any]) -> Iterable[str]:
        if isinstance(self.says, str):
            return [self.says.format_map(arguments) or str(result or "Done.")]
        return self.says(result)


class Button(NamedTuple):
    """It calls an action. The inputs that `given` leaves open make a form."""

    label: str
    action: str
    given: Mapping[str, Any] = {}
    question: str = ""
    """Asked first."""


@dataclass(frozen=True)
class Panel:
    """Something more for the page to show."""

    lines: Sequence[str] = ()
    buttons: Sequence[Button] = ()


def action(
    route: str = "",
    command: str | None = "",
    says: str | Callable[[Any], Iterable[str]] = "",
    status: int = 200,
    fails_if: Callable[[Any], bool] | None = None,
) -> Callable[[F], F]:
    """Give an `async` method of a kind a route and a command. Its docstring is their help.

    `route`, such as "GET /things", is under /api. Else it is a POST to the method's name.
    `command` is the method's name unless it is given, and None for none. As "other --flag", it
    is what that flag of another command does.
    `says` is what the command prints: a text in which the arguments are filled in, or a function
    from the result to lines. Else it prints the result.
    `fails_if` is given the result too, and makes the exit status 1.
    """

    def mark(method: F) -> F:
        vars(method)["action"] = DeclaredAction(
            route, command, says, status, fails_if, method.__name__
        )
        return method

    return mark


def actions_of(kind: type) -> list[DeclaredAction]:
    members = (each for owner in reversed(kind.__mro__) for each in vars(owner).values())
    declared = (getattr(each, "action", None) for each in members)
    return [each for each in declared if isinstance(each, DeclaredAction)]


@cache
def inputs_of(declared: type[BaseModel] | Callable[..., Any]) -> list[Input]:
    """Those of a model's fields that are marked, or all of a method's parameters."""
    hints = get_type_hints(declared, include_extras=True)
    if not isinstance(declared, type):
        _, *parameters = inspect.signature(declared).parameters.values()
        return [
            _read(each.name, hints[each.name], each.default, each.default is each.empty)
            for each in parameters
        ]
    found = []
    for name, about in declared.model_fields.items():  # type: ignore[attr-defined]
        if not any(isinstance(each, Input) for each in about.metadata):
            continue
        own = _read(name, hints[name], about.default, about.is_required())
        if own.secret:
            own = replace(own, variable=own.variable or f"{name}_env")
            hint = "The name of an environment variable that holds it."
            found += [own, Input("Or its variable", hint, name=own.variable)]
        else:
            found.append(own)
    return found


def _read(name: str, hint: Any, default: Any, required: bool) -> Input:
    marks = (each for each in getattr(hint, "__metadata__", ()) if isinstance(each, Input))
    given = next(marks, Input(name.replace("_", " ").capitalize(), argument=required))
    while get_origin(hint) in (Annotated, Union, UnionType):
        hint = get_args(hint)[0]
    shape = _SHAPES.get(get_origin(hint) or hint, "text")
    default = default if isinstance(default, str | int | float) else None
    return replace(given, name=name, shape=shape, default=default, required=required)
