"""A new note's text, from a template."""

import json
import re
from dataclasses import replace

from vault_runner.vault.changes import text_edits
from vault_runner.vault.syntax import properties
from vault_runner.vault.syntax.markdown import properties_block
from vault_runner.vault.templates.templater import fill_templater
from vault_runner.vault.templates.variables import NewNote, fill_variables

_PROPERTY_LINE = re.compile(r"^([ \t]*(?:-|[^\s:#][^:\n]*:)[ \t]+)(.+)$", re.M)


def fill_template(template: str, note: NewNote) -> str:
    text = fill_templater(fill_variables(template, note), note)
    block = properties_block(text)
    if not block:
        return text
    yaml = _PROPERTY_LINE.sub(
        lambda line: line[1] + _quoted_if_needed(line[2], note.title), text[block.start : block.end]
    )
    return text[: block.start] + yaml + text[block.end :]


def without_the_name(template: str, note: NewNote) -> str:
    """The template with its dates filled in, but nothing that a model chose.

    Code in the new note is the user's own only as far as it is also in this text.
    """
    return fill_template(template, replace(note, path="Folder/Untitled.md"))


def with_content(text: str, content: str) -> str:
    """`content` below a filled template. Its properties replace those of the same name."""
    for name, value in properties.read_properties(content).items():
        text = properties.set_property(text, name, value)
    body = properties.body_of(content)
    return text_edits.append(text, body) if body.strip() else text


def _quoted_if_needed(value: str, title: str) -> str:
    """A title such as `@home` or `'Tis` means something else in YAML."""
    if title not in value or "<%" in value:
        return value
    try:
        read = properties.read_properties(f"---\nvalue: {value}\n---\n")["value"]
        is_kept = isinstance(read, list) or title in str(read)
    except properties.BrokenProperties:
        is_kept = False
    if is_kept:
        return value
    is_quoted = value != title and value[0] == value[-1] == "'"
    return json.dumps(value[1:-1] if is_quoted else value, ensure_ascii=False)
