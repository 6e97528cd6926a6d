"""Turning signatures, JSON and schemas into facts, and comparing two sets of facts.

A fact is one line: a subject alone, which says that it exists, or `subject: statement`.
Every fact of a release must stay true, except `subject: requires x`. That one may go, and may not
be added to a subject that the release had.
"""

import dataclasses
import inspect
import sys
import typing
from functools import cached_property

from pydantic import BaseModel
from typing_extensions import is_typeddict

REQUIRES = ": requires "


def breaks(released, today):
    """What code written for the release would trip over, as sorted lines."""
    gone = {f"gone: {fact}" for fact in released - today if REQUIRES not in fact}
    demanded = {
        f"newly required: {fact}"
        for fact in today - released
        if REQUIRES in fact and fact.partition(REQUIRES)[0] in released
    }
    return sorted(gone | demanded)


def of_input(subject, name, required):
    yield f"{subject}: takes {name}"
    if required:
        yield f"{subject}{REQUIRES}{name}"


def of_parameters(subject, function):
    yield subject
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{subject}: takes {'*args' if each.kind == each.VAR_POSITIONAL else '**kwargs'}"
            continue
        yield from of_input(subject, each.name, each.default is each.empty)
        if each.kind != each.KEYWORD_ONLY:
            yield f"{subject}: takes {each.name} at position {position}"


def of_function(name, function):
    subject = f"{name}()"
    yield from of_parameters(subject, function)
    yield f"{subject}: is {'async' if inspect.iscoroutinefunction(function) else 'not async'}"
    for key in keys_of_type(_hints(function).get("return"), is_typeddict):
        yield f"{subject}: gives {key}"


def of_members(name, owner, members):
    for member in members:
        value = getattr(owner, member, None)
        if inspect.isroutine(value) and value is not getattr(str, member, None):
            yield from of_function(f"{name}.{member}", value)
        elif hasattr(owner, member):
            yield f"{name}.{member}"


def of_fields(name, record):
    """The fields of a class of records, at any depth, and its own properties."""
    yield from (f"{name}: has {key}" for key in keys_of_type(record, is_record))
    for member in public(record):
        is_property = isinstance(inspect.getattr_static(record, member), property | cached_property)
        if is_property and not hasattr(BaseModel, member):
            yield f"{name}: has {member}"


def public(owner):
    return [name for name in dir(owner) if not name.startswith("_")]


def is_record(kind):
    return isinstance(kind, type) and (
        is_typeddict(kind) or dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel)
    )


def keys_of_type(kind, opens, inside=()):
    """Dotted keys of each class that `opens` accepts, through lists, mappings and unions."""
    if not opens(kind):
        for argument in typing.get_args(kind):
            yield from keys_of_type(argument, opens, inside)
    elif kind not in inside:
        if issubclass(kind, BaseModel):
            fields = {name: field.annotation for name, field in kind.model_fields.items()}
        else:
            fields = _hints(kind)
        for name, field in fields.items():
            if not name.startswith("_"):
                yield name
                yield from (f"{name}.{key}" for key in keys_of_type(field, opens, (*inside, kind)))


def _hints(owner):
    """Names that are imported only for the type checker are looked for in the loaded package."""
    found = {}
    while True:
        try:
            return typing.get_type_hints(owner, localns=found or None)
        except NameError as error:
            if error.name in found:
                raise
            modules = [m for name, m in list(sys.modules.items()) if name[:12] == "vault_runner"]
            named = (vars(module)[error.name] for module in modules if error.name in vars(module))
            found[error.name] = next(named, _Unknown)


class _Unknown:
    def __class_getitem__(cls, _):
        return cls


def keys_of_json(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from keys_of_json(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield (inner := f"{path}.{key}".removeprefix("."))
            yield from keys_of_json(item, inner)


def of_input_schema(subject, schema, root=None):
    """Each nested object is a subject, so a new one may require keys of its own."""
    yield subject
    for path, part in _parts(schema, root or schema):
        inner = f"{subject} {path}".rstrip()
        for name in part.get("properties", ()):
            yield inner
            yield from of_input(inner, name, name in part.get("required", ()))
        yield from (f"{inner}: accepts {choice}" for choice in part.get("enum", ()))


def keys_of_schema(schema, root):
    for path, part in _parts(schema, root):
        yield from (f"{path}.{name}".removeprefix(".") for name in part.get("properties", ()))


def _parts(schema, root, path="", inside=()):
    """Each part of a JSON Schema, with the path of the value that it describes."""
    if not isinstance(schema, dict):
        return
    if reference := schema.get("$ref"):
        if reference not in inside:
            target = root
            for step in reference.split("/")[1:]:
                target = target[step]
            yield from _parts(target, root, path, (*inside, reference))
        return
    properties = schema.get("properties", {})
    if kind := properties.get("kind", {}).get("const"):
        path = f"{path}({kind})"
    yield path, schema
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from _parts(choice, root, path, inside)
    yield from _parts(schema.get("items"), root, f"{path}[]", inside)
    for name, part in (*properties.items(), ("*", schema.get("additionalProperties"))):
        yield from _parts(part, root, f"{path}.{name}".removeprefix("."), inside)
