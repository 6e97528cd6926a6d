"""The base of every settings model, and the kinds of value that they share."""

import ast
import inspect
import re
import textwrap
from datetime import UTC, datetime
from functools import cache
from itertools import pairwise, takewhile
from pathlib import PureWindowsPath
from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
    model_validator,
)
from pydantic.alias_generators import to_camel


class SettingsModel(BaseModel):
    """Keys are camelCase, null means "not set", and unknown keys are kept."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="allow",
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return data

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> dict[str, Any]:
        """Describe each field by the docstring under it.

        pydantic's `use_attribute_docstrings` reads them on import, a seventh of a quick command.
        """
        schema: dict[str, Any] = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for model in cls.__mro__[: cls.__mro__.index(SettingsModel)]:
            for name, text in _field_docstrings(model):
                if (key := cls.model_fields[name].alias or name) in properties:
                    properties[key].setdefault("description", text)
        return schema

    def saved(self) -> dict[str, Any]:
        """The keys that were set, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True)


@cache
def _field_docstrings(model: type[SettingsModel]) -> list[tuple[str, str]]:
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    found = []
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found.append((name, inspect.cleandoc(text)))
    return [(name, text) for name, text in found if name in model.model_fields]


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _blank_is_unset(value: Any) -> Any:
    return (value.strip() or None) if isinstance(value, str) else value


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return known
        raise ValueError(f'"{name}" is not a time zone. Use a name such as Europe/Berlin') from None


def _instant(value: Any) -> Any:
    """Epoch milliseconds or ISO 8601. With no offset, it is read in the job's zone later."""
    try:
        if isinstance(value, str) and not re.fullmatch(r"\s*\d{9,}\s*", value):
            value = datetime.fromisoformat(value.strip())
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            value = datetime.fromtimestamp(float(value) / 1000, UTC)
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f'"{value}" is not a time. Write it as 2026-10-12T09:00, with an offset if you like'
        ) from None
    if isinstance(value, datetime) and not 1970 <= value.year < 3000:
        raise ValueError(f"the year {value.year} is out of range")
    return value


def _vault_path(path: str) -> str:
    parts = [part for part in path.strip().replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or PureWindowsPath(path.strip()).anchor or path.startswith("~"):
        raise ValueError(f'"{path}" is outside the vault. Give a path from the vault\'s root')
    if any(part.startswith(".") for part in parts):
        raise ValueError(f'"{path}" is in a dot-folder, which Obsidian does not show')
    if not parts or "\0" in path:
        raise ValueError("name a file or folder inside the vault")
    return "/".join(parts)


def _with_md(path: str) -> str:
    return path if path.lower().endswith(".md") else f"{path}.md"


def fixed_part(run_folder: str) -> str:
    """The folder above the first `{{variable}}`. All that is under it counts as run notes."""
    return "/".join(takewhile(lambda part: "{{" not in part, run_folder.split("/")))


def _run_folder(path: str) -> str:
    if "{{" in re.sub(r"\{\{\s*(year|month)\s*\}\}", "", path):
        raise ValueError(f'"{path}" has an unknown variable. Use {{{{year}}}} and {{{{month}}}}')
    if not fixed_part(path):
        raise ValueError(f'"{path}" should start with a fixed folder, such as AI/Scheduled')
    return path


def _glob(pattern: str) -> str:
    if "{" in pattern:
        from wcmatch import glob

        try:
            glob.translate(pattern, flags=glob.BRACE)
        except Exception:  # wcmatch does not export the class
            raise ValueError(f'"{pattern}" has over 1,000 alternatives. Use * instead') from None
    return pattern


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or parts.port == 0
        or not url.isprintable()
    ):
        raise ValueError(f'"{url}" is not a web address. It starts with http:// or https://')
    if parts.password:
        raise ValueError("the address holds a password, which does not belong in the vault")
    return url


AnyCase = BeforeValidator(lowered)
OneOrMany = BeforeValidator(_listed)
IsGlob = AfterValidator(_glob)
BlankIsUnset = BeforeValidator(_blank_is_unset)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[Text, StringConstraints(max_length=200), AfterValidator(_one_line)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Dollars = Annotated[float, Field(ge=0)]
ZoneName = Annotated[Text, AfterValidator(_zone)]
Instant = Annotated[
    datetime, BeforeValidator(_instant), WithJsonSchema({"type": ["string", "number"]})
]
VaultPath = Annotated[str, AfterValidator(_vault_path)]
NotePath = Annotated[VaultPath, AfterValidator(_with_md)]
RunFolder = Annotated[VaultPath, AfterValidator(_run_folder)]
WebAddress = Annotated[Text, AfterValidator(_web_address)]
Names = Annotated[tuple[Text, ...], OneOrMany]
