"""The package's modules can be told apart by name, and import one way."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

from tests.helpers import ROOT

FILES = [path for path in (ROOT / "ssl_mcs").rglob("*.py") if path.stem != "__init__"]


def imports(path):
    """Yield whatever a file imports, even inside a function or for the type checker alone."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_only_the_modules_of_base_classes_share_a_name():
    names = Counter(path.stem for path in FILES)
    assert [name for name, count in names.items() if count > 1] == ["base"]


def test_no_modules_import_each_other():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in FILES}
    graph = {name: set(imports(path)) & set(modules) for name, path in modules.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)
