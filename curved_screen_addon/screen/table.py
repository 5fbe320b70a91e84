"""A screen's table, for what has no fixed length: further sections, single joints and missing cabinets.

They are the vertices of a hidden object that the modifier reads. Duplicates share it until one of them changes.
"""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..blender.checks import is_local, require_editable
from ..blender.hierarchy import HELPER, remove_helper
from ..blender.meshes import items_of, mesh_of, vectors, write_vectors
from ..blender.scratch import claim
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.tree import KNOWN
from .groups.profile import VALUES

# By (kind, first, second): a section's number, or a column and a row. Columns are named by `column_key`.
Rows = dict[tuple[int, int, int], tuple[float, ...]]
_TABLE = "table"


def read_table(inputs: Inputs) -> Rows:
    table = inputs["Table"]
    mesh = table.original.data if table else None
    if not isinstance(mesh, Mesh) or not all(name in mesh.attributes for name in VALUES):
        return {}
    keys = np.rint(vectors(mesh.vertices, "co")).astype(int).tolist()
    values = np.hstack([vectors(items_of(mesh, name), "vector") for name in VALUES])[:, :4].tolist()
    return dict(zip(map(tuple, keys), map(tuple, values), strict=True))


def write_table(inputs: Inputs, rows: Rows) -> None:
    screen, old = require_editable(inputs.object), inputs["Table"]
    if not (old or rows):
        return
    inputs.make_slots(["Table"])
    is_own = old and is_local(old)
    if is_own and old.users > 1:
        is_own = old.users <= 1 + sum(each["Table"] == old for each in _followers(screen))
    table = (old if is_own else _new_table(screen)) if rows else None
    if table:
        _fill(mesh_of(table), rows)
    if table != old:
        for reader in (inputs, *_followers(screen)):
            reader["Table"] = table
        if old and is_local(old) and not old.users:
            remove_helper(old)


def _followers(screen: Object) -> list[Inputs]:
    """Finds the modifiers that read the screen's shape."""
    trees = [tree for tree in KNOWN.values() if {"Screen", "Table"} <= tree.inputs_by_name.keys()]
    objects = [obj for obj in bpy.data.objects if obj.modifiers and not obj.library]
    found = (Inputs(obj, tree) for obj in objects for tree in trees if find_modifier(obj, tree))
    return [inputs for inputs in found if inputs["Screen"] == screen and inputs.slots(["Table"])[0]]


def _new_table(screen: Object) -> Object:
    name = f".{screen.name} Table"
    table = claim(bpy.data.objects.new(name, claim(bpy.data.meshes.new(name))))
    table[HELPER] = _TABLE
    table.hide_viewport = table.hide_render = table.hide_select = True
    return table


def _fill(mesh: Mesh, rows: Rows) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(len(rows))
    mesh.vertices.foreach_set("co", np.array(list(rows), np.float32).ravel())
    values = np.array([(*row, 0, 0, 0, 0, 0, 0)[:6] for row in rows.values()], np.float32)
    for name, part in zip(VALUES, (values[:, :3], values[:, 3:]), strict=True):
        write_vectors(mesh, name, part)
    mesh.update()
