"""YAML as Obsidian reads it (the 1.2 core schema), with the place of each value in the text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 40
_MAX_WEIGHT = 4 * MAX_CHARACTERS
_WORDS = {
    spelling: value
    for word, value in (("true", True), ("false", False), ("null", None), ("~", None), ("", None))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_BASED = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]{1,30}|[0-9]{1,30}(?:\.[0-9]{0,30})?)(?:[eE][-+]?[0-9]{1,2})?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


@dataclass(slots=True)
class Node:
    value: Any
    start: int
    end: int
    children: list["Node"] = field(default_factory=list)
    """A list's items, or a mapping's keys and values in turn."""
    is_block: bool = False
    weight: int = 1
    """Its size with aliases written out."""
    depth: int = 0


def parse(source: str) -> Node:
    """The document in `source`. Raises yaml.YAMLError if it is broken or past the limits."""
    import yaml

    if len(source) > MAX_CHARACTERS:
        raise yaml.YAMLError(f"they are longer than {MAX_CHARACTERS:,} characters")
    # Built from events: PyYAML's C composer recurses, and deep nesting crashes the process.
    stack: list[tuple[Any, list[Node]]] = [(None, [])]
    anchors: dict[str, Node] = {}
    event: Any
    for event in yaml.parse(source, Loader=yaml.CBaseLoader):
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event.value) if event.implicit[0] else event.value
            node = Node(value, start, end, weight=len(event.value) + 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append((event, []))
            _check_size(len(stack), 0)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            event, children = stack.pop()
            node = _collection(source, event, children, end)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise yaml.YAMLError(f"*{event.anchor} names no anchor")
            named = anchors[event.anchor]
            node = Node(named.value, start, end, weight=named.weight, depth=named.depth)
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = node
        stack[-1][1].append(node)
    documents = stack[0][1]
    if len(documents) > 1:
        raise yaml.YAMLError("they hold more than one YAML document")
    return documents[0] if documents else Node(None, 0, 0)


def spell(value: Any, in_flow: bool = False) -> str:
    """`value` on one line, quoted only where some reader would otherwise take it differently."""
    if isinstance(value, list):
        return "[" + ", ".join(spell(item, in_flow=True) for item in value) + "]"
    if isinstance(value, str) and _is_plain(value, in_flow):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _is_plain(text: str, in_flow: bool) -> bool:
    import yaml

    if _DATE.fullmatch(text):
        return True
    if not text.isprintable() or not text[:1].isalnum() or _scalar(text) != text:
        return False
    try:
        return bool(yaml.load(f"[{text}]" if in_flow else f"- {text}", yaml.SafeLoader) == [text])
    except (yaml.YAMLError, ValueError, RecursionError):
        return False


def _scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _BASED.fullmatch(text):
        return int(text, 0)
    return float(text) if _FLOAT.fullmatch(text) else text


def _collection(source: str, opening: Any, children: list[Node], end: int) -> Node:
    import yaml

    start, is_block = opening.start_mark.index, not opening.flow_style
    weight = 1 + sum(child.weight for child in children)
    depth = 1 + max((child.depth for child in children), default=0)
    _check_size(depth, weight)
    value: Any
    if isinstance(opening, yaml.SequenceStartEvent):
        value = [child.value for child in children]
    elif not is_block and source.startswith("{{", start):  # a template's placeholder
        return Node(source[start:end], start, end, weight=end - start)
    else:
        value = {}
        for key, item in zip(children[::2], children[1::2], strict=True):
            name = key.value if isinstance(key.value, str) else source[key.start : key.end]
            if name in value:
                raise yaml.YAMLError(f'"{name}" is there twice')
            value[name] = item.value
    # A block ends where the next thing starts, past any comments that are not its own.
    return Node(
        value, start, children[-1].end if is_block else end, children, is_block, weight, depth
    )


def _check_size(depth: int, weight: int) -> None:
    import yaml

    if depth > MAX_DEPTH:
        raise yaml.YAMLError(f"they are nested more than {MAX_DEPTH} deep")
    if weight > _MAX_WEIGHT:
        raise yaml.YAMLError("their aliases expand beyond the size limit")
