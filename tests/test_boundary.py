"""Imports point one way, and chapters use only what the API pages document."""

import ast
import builtins
import doctest
import importlib
import inspect
import json
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path

import pytest

import discreg

ROOT = Path(__file__).parents[1]
PAGES = "".join(path.read_text("utf-8") for path in ROOT.glob("chapters/api*.md"))
CHAPTERS = sorted(ROOT.glob("chapters/*.ipynb"))


def imported(source):
    """The dotted names that some code imports from the package, or reads off it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "discreg":
            yield ast.unparse(node)


def documented():
    """Each object that the API pages show, with the modules that they show whole."""
    module = None
    for kind, name in re.findall(r"^\.\. (\w+):: (\S+)", PAGES, re.M):
        if kind == "currentmodule":
            module = name
        elif kind == "automodule":
            whole = importlib.import_module(name)
            yield whole
            own = [
                key
                for key, value in vars(whole).items()
                if getattr(value, "__module__", None) == name and value.__doc__
            ]
            # A constant is shown if a string follows it.
            source = Path(whole.__file__).read_text(encoding="utf-8")
            body = ast.parse(source).body
            own += [
                target.id
                for node, after in pairwise(body)
                if isinstance(node, ast.Assign | ast.AnnAssign)
                and isinstance(after, ast.Expr)
                for target in ast.walk(getattr(node, "target", None) or node.targets[0])
                if isinstance(target, ast.Name)
            ]
            names = getattr(whole, "__all__", own)
            yield from (getattr(whole, key) for key in names if key[0] != "_")
        else:
            yield resolve(name if "." in name else f"{module}.{name}")


def test_no_two_parts_of_the_package_import_each_other():
    needs = {}
    for path in ROOT.glob("discreg/**/*.py"):
        part = path.relative_to(ROOT).with_suffix("").parts[1]
        names = (name.split(".") for name in imported(path.read_text(encoding="utf-8")))
        found = {name[1] for name in names if name[0] == "discreg" and len(name) > 1}
        needs.setdefault(part, set()).update(found - {part})
    # MDP.from_table is a shortcut up to the reader of tables, imported when called.
    needs["mdp"].discard("mdp_table")
    TopologicalSorter(needs).prepare()
    assert "methods" in needs["experiments"]


def test_the_package_and_a_comparison_need_only_numpy():
    code = """
import sys, discreg
assert "joblib" not in sys.modules
discreg.reproduce("5b", datasets=5).difference("discount", "oracle")
assert not {"scipy", "pandas", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def resolve(name):
    parent, _, last = name.rpartition(".")
    found = getattr(importlib.import_module(parent), last, None)
    return importlib.import_module(name) if found is None else found


def undocumented(names):
    shown = {id(thing) for thing in documented()}
    return {name for name in names if id(resolve(name)) not in shown}


def test_every_exported_name_is_documented():
    assert not undocumented(f"discreg.{name}" for name in discreg.__all__)
    assert undocumented(["discreg.validation.require"])


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_imports_only_documented_names(chapter):
    cells = json.loads(chapter.read_text(encoding="utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    names = {name for source in code for name in imported(source)}
    assert not undocumented(name for name in names if name.startswith("discreg."))


def missing_imports():
    """pytest runs examples among their module's names; a reader has none of those."""
    missing = {}
    for thing in map(inspect.unwrap, documented()):
        if not (inspect.isfunction(thing) or inspect.isclass(thing)):
            continue
        place = f"{thing.__module__}.{thing.__name__}"
        for test in doctest.DocTestFinder().find(thing, place, globs={}):
            tree = ast.parse("".join(example.source for example in test.examples))
            used, bound = set(), set(dir(builtins))
            for node in ast.walk(tree):
                if isinstance(node, ast.Name):
                    (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
                elif isinstance(node, ast.alias):
                    bound.add(node.asname or node.name.split(".")[0])
                elif isinstance(node, ast.FunctionDef | ast.arg):
                    bound.add(getattr(node, "name", None) or node.arg)
            if used - bound:
                missing[test.name] = used - bound
    return missing


def test_examples_import_what_they_use():
    assert not missing_imports()
