"""Imports run one way: panels and operators, then scene logic, then nodes, then core."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from .support import ROOT

PACKAGE = ROOT / "curved_screen_addon"
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if "presets" not in path.relative_to(PACKAGE).parts
}
INTERFACE = {"__init__", "ui", "operators", "panels", "properties", "gizmos", "overlay"}
BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "bpy_extras", "bl_operators", "bl_ui"}


def imports(module):
    """Our own modules by their full names, and the top-level names of others."""
    found = set()
    for node in ast.walk(ast.parse(SOURCES[module].read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                choices = (f"{base}.{alias.name}", f"{base}.{alias.name}.__init__", base, f"{base}.__init__")
                found.add(next(name for name in choices if name in SOURCES))
    return found


def layer(module):
    _, first, *rest = module.split(".")
    if first in ("core", "compat", "nodes"):
        return ("core", "compat", "nodes").index(first)
    return 4 if [first, *rest][-1].split("_")[-1] in INTERFACE or module.endswith("__init__") else 3


IMPORTS = {module: imports(module) for module in SOURCES}
EDGES = [(module, other) for module, others in IMPORTS.items() for other in others if other in SOURCES]


def test_imports_run_one_way():
    assert len(EDGES) > 100
    assert [(module, other) for module, other in EDGES if layer(other) > layer(module)] == []
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(SOURCES)


def test_screen_and_sketch_keep_apart():
    crossing = [edge for edge in EDGES if {name.split(".")[1] for name in edge} == {"screen", "sketch"}]
    assert crossing == []


def test_only_blender_and_numpy_at_run_time():
    outside = set().union(*IMPORTS.values()) - set(SOURCES) - sys.stdlib_module_names
    assert outside - BLENDER == {"numpy"}


def test_core_needs_no_blender():
    core = [module.removesuffix(".__init__") for module in SOURCES if layer(module) == 0]
    code = f"import sys; sys.modules.update(dict.fromkeys({BLENDER!r})); import {', '.join(core)}"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
    assert not BLENDER & set().union(*(IMPORTS[module] for module in SOURCES if layer(module) == 0))
