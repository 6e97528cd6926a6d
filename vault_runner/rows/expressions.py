"""Evaluating `{{…}}` and templates in Jinja's sandbox: on plain data, in bounded time and size."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, lru_cache, wraps
from typing import Any

from jinja2 import (
    Template,
    TemplateError,
    TemplateSyntaxError,
    Undefined,
    meta,
    nodes,
    pass_context,
)
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from vault_runner.errors import Invalid
from vault_runner.rows.escaping import check_size
from vault_runner.rows.filters import FILTERS, Filtering, as_number, within_size
from vault_runner.rows.rows import Rows, field_of

MAX_SECONDS = 5
MAX_SOURCE = 20_000
_VALUE = "\0"
_WORK = "the work"  # no template can spell this name
_LOOP = ("index", "index0", "first", "last", "length")
_TESTS = ("none", "number", "string", "odd", "even", "true", "false")
_ALLOWED = (
    *(nodes.Template, nodes.Output, nodes.For, nodes.If, nodes.Assign, nodes.Literal, nodes.Name),
    *(
        nodes.Getattr,
        nodes.Getitem,
        nodes.Slice,
        nodes.Filter,
        nodes.Test,
        nodes.Keyword,
        nodes.Pair,
    ),
    *(nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.Concat, nodes.BinExpr, nodes.UnaryExpr),
)


@dataclass
class _Work:
    filtering: Filtering
    deadline: float
    values: list[Any] = field(default_factory=list)

    def check_time(self) -> None:
        if time.thread_time() > self.deadline:
            raise Invalid(f"The template took more than its limit of {MAX_SECONDS} seconds.")


class _Sandbox(ImmutableSandboxedEnvironment):
    """A dot reaches only the fields of rows, nothing is called, and only numbers are computed."""

    intercepted_binops = frozenset(("+", "-", "*", "/", "//", "%", "**"))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, LoopContext):
            return getattr(obj, attribute) if attribute in _LOOP else None
        return field_of(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(argument, str):
            return self.getattr(obj, argument)
        try:
            return (obj.rows if isinstance(obj, Rows) else obj)[argument]
        except (LookupError, TypeError):
            return None

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if left is None or right is None:
            return None
        filtering = context[_WORK].filtering
        first, second = as_number(left, filtering), as_number(right, filtering)
        if operator == "**" or (not second and operator in ("/", "//", "%")):
            raise Invalid("A template cannot raise to a power, or divide by zero.")
        result: Decimal = self.binop_table[operator](first, second)
        return result


class _Bounded(NodeTransformer):
    """Makes every loop watch the time, and `~` the size."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = nodes.Filter(node.iter, "each in time", [], [], None, None, lineno=node.lineno)
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        parts = nodes.List(node.nodes)
        return nodes.Filter(parts, "join", [nodes.Const("")], [], None, None).set_lineno(
            node.lineno
        )


@pass_context
def _each_in_time(context: Context, values: Any) -> Iterator[Any]:
    is_many = isinstance(values, list | tuple | Rows)
    for value in values if is_many else () if values in (None, "") else (values,):
        context[_WORK].check_time()
        yield value


def _bounded(function: Callable[..., Any]) -> Callable[..., Any]:
    @pass_context
    @wraps(function)
    def call(context: Context, value: Any, *arguments: Any, **named: Any) -> Any:
        context[_WORK].check_time()
        return within_size(function(_defined(value), context[_WORK].filtering, *arguments, **named))

    return call


@pass_context
def _set_aside(context: Context, value: Any) -> str:
    """A value is not written out here, as how it must be written depends on where it lands."""
    context[_WORK].values.append(within_size(_defined(value)))
    return _VALUE


def _defined(value: Any) -> Any:
    return None if isinstance(value, Undefined) else value


@cache
def _sandbox() -> _Sandbox:
    sandbox = _Sandbox(finalize=_set_aside, trim_blocks=True, lstrip_blocks=True, optimized=False)
    sandbox.globals.clear()
    sandbox.filters = {name: _bounded(each) for name, each in FILTERS.items()}
    sandbox.filters["each in time"] = _each_in_time
    sandbox.tests = {name: sandbox.tests[name] for name in _TESTS}
    return sandbox


@contextmanager
def _faults_named(source: str) -> Iterator[None]:
    shown = f'"{source}"' if len(source) < 80 and "\n" not in source else "The template"
    try:
        yield
    except TemplateSyntaxError as error:
        line = f" in line {error.lineno}" * ("\n" in source)
        raise Invalid(
            f"{shown} cannot be read{line}: {(error.message or '').rstrip('.')}."
        ) from None
    except (RecursionError, SyntaxError):
        raise Invalid(f"{shown} is nested too deeply.") from None
    except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
        raise Invalid(f"{shown} cannot be worked out: {error}.") from None


@lru_cache(512)
def _compiled(source: str) -> tuple[Template, frozenset[str]]:
    if len(source) > MAX_SOURCE or _VALUE in source:
        raise Invalid(f"A template is text of at most {MAX_SOURCE:,} characters.")
    with _faults_named(source):
        tree = _sandbox().parse(source)
        for node in tree.find_all(nodes.Node):
            if not isinstance(node, _ALLOWED) or getattr(node, "recursive", False):
                raise TemplateSyntaxError(
                    "it may use values, filters, if, for and set", node.lineno
                )
            if isinstance(node, nodes.Filter) and node.name not in FILTERS:
                known = ", ".join(FILTERS)
                raise TemplateSyntaxError(
                    f'"{node.name}" is none of the filters {known}', node.lineno
                )
        roots = meta.find_undeclared_variables(tree)
        fields = (
            f"{node.node.name}.{node.attr}"
            for node in tree.find_all(nodes.Getattr)
            if isinstance(node.node, nodes.Name) and node.node.name in roots
        )
        names = frozenset((*roots, *fields))
        return _sandbox().from_string(_Bounded().visit(tree).set_environment(_sandbox())), names


def names_used(source: str) -> frozenset[str]:
    """Such as `item` and `item.title`. Raises Invalid if `source` cannot be read."""
    return _compiled(source)[1]


def evaluate(
    source: str, names: Mapping[str, Any], filtering: Filtering
) -> tuple[list[str], list[Any]]:
    """The template's own texts, and the values that stand between them."""
    template, used = _compiled(source)
    work = _Work(filtering, time.thread_time() + MAX_SECONDS)
    given = {name: names[name] for name in used if "." not in name}
    with _faults_named(source):
        text = "".join(_up_to_the_limit(template.generate(given | {_WORK: work})))
    return text.split(_VALUE), work.values


def _up_to_the_limit(parts: Iterable[str]) -> Iterator[str]:
    size = 0
    for part in parts:
        check_size(size := size + len(part))
        yield part
