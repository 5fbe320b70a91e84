"""Imports run one way, down the layout of docs/architecture.md."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support.blender import ROOT

PACKAGE = ROOT / "curved_screen_addon"
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if "presets" not in path.relative_to(PACKAGE).parts
}
TREES = {module: ast.parse(path.read_bytes()) for module, path in SOURCES.items()}
LINES = ("__init__", "core", "blender", "nodes", "screen mirror", "picture deform tilt", "viewer bake", "export",
         "add", "stage", "api")  # fmt: skip
DEPTH = {folder: depth for depth, line in enumerate(LINES) for folder in line.split()}
BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "imbuf", "idprop", "bpy_extras",
           "bl_operators", "bl_ui"}  # fmt: skip


def imports(module):
    """Our own modules by their full names, and the top-level names of others."""
    found = set()
    for node in ast.walk(TREES[module]):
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


def folder(module):
    return module.split(".")[1]


IMPORTS = {module: imports(module) for module in SOURCES}
EDGES = [(module, other) for module, others in IMPORTS.items() for other in others if other in SOURCES]


def test_imports_run_one_way():
    assert len(EDGES) > 100
    upward = [
        f"{module} imports {other}"
        for module, other in EDGES
        if folder(module) != folder(other) and DEPTH[folder(other)] >= DEPTH[folder(module)]
    ]
    assert upward == [], "\n".join(upward)
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(SOURCES)


def test_only_the_root_imports_by_string_and_nothing_imports_late():
    by_string = [module for module in SOURCES if IMPORTS[module] & {"importlib", "pkgutil"}]
    assert by_string == ["curved_screen_addon.__init__"]
    late = [
        f"{module}:{node.lineno}"
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if (isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset)
        or (isinstance(node, ast.Name) and node.id == "__import__")
    ]
    assert late == []


def test_only_blender_and_numpy_at_run_time():
    outside = set().union(*IMPORTS.values()) - set(SOURCES) - sys.stdlib_module_names
    assert outside - BLENDER == {"numpy"}


def test_core_needs_no_blender():
    core = [module for module in SOURCES if folder(module) == "core"]
    names = ", ".join(module.removesuffix(".__init__") for module in core)
    code = f"import sys; sys.modules.update(dict.fromkeys({BLENDER!r})); import {names}"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
    assert not BLENDER & set().union(*(IMPORTS[module] for module in core))


def test_few_lines_are_untyped():
    """Lines with `Any`, or with a name that stands for it."""
    texts = [path.read_text(encoding="utf-8") for path in SOURCES.values()]
    aliases = {name for text in texts for name in re.findall(r"^(\w+)(?:: TypeAlias)? = Any$", text, re.M)}
    untyped = re.compile(rf"\b({'|'.join(['Any', *aliases])})\b(?!\")")
    lines = [line for text in texts for line in text.splitlines()]
    assert sum(bool(untyped.search(line)) for line in lines) < 0.01 * len(lines)


def test_only_the_dispatcher_reacts_to_events():
    reacting = [
        module
        for module, path in SOURCES.items()
        if re.search(r"app\.(handlers|timers)|msgbus", path.read_text("utf-8"))
    ]
    assert reacting == ["curved_screen_addon.blender.handlers"]


def test_no_module_keeps_state():
    """Caches belong to `handlers.cache_of`. A name in capitals is a constant, or is filled while importing."""
    variables = [
        f"{module}.{target.id}"
        for module, tree in TREES.items()
        for node in tree.body
        if isinstance(node, ast.Assign | ast.AnnAssign)
        for target in getattr(node, "targets", None) or [node.target]
        if isinstance(target, ast.Name) and target.id.islower() and not target.id.startswith("__")
    ]
    assert [name for name in variables if ".blender." not in name] == []
    assert not [node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.Global)]


def test_no_class_name_is_used_twice():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
