"""YAML without its surprises, within limits, and with the line of every key."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from ssl_mcs import limits
from ssl_mcs.errors import InputError

Keys = tuple[str | int, ...]
"""The way to a value through nested mappings and lists."""

_TAG = "tag:yaml.org,2002:"  # how the name of each standard type begins
# YAML 1.2's plain types: 1e-3 is a number, "no" and dates are text, and 010 is ten.
_PLAIN_TYPES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,100}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.inf",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(_TAG + name, re.compile(f"(?:{form})$")) for name, form in _PLAIN_TYPES.items()]
    }
    _depth = 0
    _n_values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if getattr(event, "tag", None):
            raise yaml.MarkedYAMLError(
                problem="tags are not allowed", problem_mark=event.start_mark
            )
        self._depth += 1
        self._n_values += 1
        limits.enforce(self._depth, limits.CONFIG_DEPTH, "levels of nesting")
        limits.enforce(self._n_values, limits.CONFIG_VALUES, "values in a config")
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def read_yaml(path: Path) -> tuple[Any, dict[Keys, int]]:
    """Return a file's content, in which every key is text, and the line of each key."""
    lines: dict[Keys, int] = {}
    try:
        limits.enforce(path.stat().st_size, limits.CONFIG_BYTES, "bytes in a config")
        loader = _Loader(path.read_bytes())
        root = loader.get_single_node()
        if root is None:
            raise InputError("is empty.")
        _walk(root, (), lines)
        return loader.construct_document(root), lines
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not UTF-8 text: {str(error).splitlines()[0]}.") from None
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"{path}: {error}") from None


def _walk(node: yaml.Node, keys: Keys, lines: dict[Keys, int]) -> None:
    """Visit every value as often as aliases repeat it, which the limits cut short."""
    lines.setdefault(keys, node.start_mark.line + 1)
    limits.enforce(len(keys), limits.CONFIG_DEPTH, "levels of nesting, with aliases expanded,")
    limits.enforce(len(lines), limits.CONFIG_VALUES, "values, with aliases expanded,")
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            _walk(item, (*keys, index), lines)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="a key must be a name", problem_mark=key.start_mark
                )
            inner = (*keys, key.value)
            if inner in lines:
                problem = f"the key {key.value!r} is given twice, first on line {lines[inner]}"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"
            lines[inner] = key.start_mark.line + 1
            _walk(value, inner, lines)
