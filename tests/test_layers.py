"""Imports run downward only and never in a circle, and a type's name means one thing."""

import ast
import re
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "src" / "hyperlife"
# From the top. Parts on one line may use each other.
LAYERS = """
    __init__ __main__
    _cli
    _view _teaching _challenge
    _search
    _analysis
    _api
    _formats
    _drawing
    _document
    _text
    _engines
    _stencils
    _compiler
    _cells
    _rules
    _space
    _base
"""
DEPTH = {part: depth for depth, line in enumerate(LAYERS.splitlines()) for part in line.split()}


@cache
def modules():
    """Each file's syntax tree, by its path inside the package."""
    return {
        file.relative_to(PACKAGE).with_suffix("").parts: ast.parse(file.read_bytes())
        for file in PACKAGE.rglob("*.py")
    }


def imports():
    """Each file's path inside the package, and the path of something that it imports."""
    for own, tree in modules().items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = (*own[: -node.level], *filter(None, (node.module or "").split(".")))
                yield from ((own, (*module, name.name)) for name in node.names)


def test_no_import_runs_upward():
    assert {(own, other) for own, other in imports() if DEPTH[other[0]] < DEPTH[own[0]]} == set()


def module_of(path):
    """The file that defines an imported name."""
    while not PACKAGE.joinpath(*path).is_dir():
        if PACKAGE.joinpath(*path).with_suffix(".py").is_file():
            return ".".join(path)
        path = path[:-1]
    return ".".join((*path, "__init__"))


def test_no_modules_import_each_other_even_lazily():
    used = defaultdict(set)
    for own, other in imports():
        used[".".join(own)].add(module_of(other))
    TopologicalSorter(used).prepare()  # raises an error that names the cycle


def test_a_types_name_is_defined_once():
    homes = defaultdict(list)
    for own, tree in modules().items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef | ast.Assign):
                line = node.name if isinstance(node, ast.ClassDef) else ast.unparse(node)
                if found := re.match(r"_?([A-Z][a-z]\w*)(?:$| = (?!TypeVar|ParamSpec))", line):
                    homes[found[1]].append(".".join(own))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}


def test_the_compiler_knows_no_life():
    assert {other[0] for own, other in imports() if own[0] == "_compiler"} == {"_base", "_compiler"}


def test_no_engine_knows_a_notation_or_a_family_but_counts():
    used = {other[1] for own, other in imports() if own[0] == "_engines" and other[0] == "_rules"}
    assert used.isdisjoint({"notations", "lookup", "marked"})
