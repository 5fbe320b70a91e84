"""Makes plain objects for an exporter, in no collection. The sources stay as they are."""

import re
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ..blender.baked import SWITCHES
from ..blender.context import current, sure
from ..blender.evaluation import set_switch, showing
from ..blender.hierarchy import ancestors
from ..blender.meshes import read
from ..blender.pointers import pointers, remove_modifier, repoint
from ..blender.scratch import claim
from ..blender.versions import all_curves
from ..core.errors import CurvedScreenError
from ..screen.groups.screen_mesh import display_uv_map
from ..screen.model import is_screen
from .animation import drop_curves
from .copies import finish_results
from .materials import assign_stroke_materials
from .motion import is_on_helper
from .results import Results
from .shapes import key_of
from .snapshot import Snapshot, snapshot
from .sources import Hierarchy, hierarchy_of, shown_hierarchy
from .timeline import frames_of

_BAKED = re.compile(r" Baked(\.\d+)?$")


class ExportCopy(NamedTuple):
    objects: list[Object]
    # Names what no format holds.
    notes: list[str]
    moves: bool


def source_name(name: str) -> str:
    """Returns the name of what a copy was made of."""
    return _BAKED.sub("", name)


def placement(obj: Object, in_place: bool) -> Matrix:
    """Returns its matrix in the world or, without its place and rotation, only its scale and shear."""
    with showing([obj]) as depsgraph:
        world = np.array(obj.evaluated_get(depsgraph).matrix_world)
    if np.linalg.matrix_rank(world[:3, :3]) < 3:
        raise CurvedScreenError(f'"{obj.name}" is scaled to nothing')
    if in_place:
        return Matrix(world.tolist())
    upper, frame = np.linalg.qr(world[:3, :3])[1], np.identity(4)
    frame[:3, :3] = upper * np.where(np.diag(upper) < 0, -1, 1)[:, None]
    frame[0] *= np.sign(np.linalg.det(world[:3, :3]))
    return Matrix(frame.tolist())


def shown_copy(root: Object, matrix: Matrix, *, in_place: bool, is_still: bool = False) -> ExportCopy:
    """Copies all that renders of the root and below it, under `matrix`. `is_still` takes this frame alone."""
    if not in_place:
        matrix = matrix @ placement(root, in_place=False)
    copy = _copy(shown_hierarchy(root), matrix, in_world=in_place, is_still=is_still)
    if not any(
        obj.is_instancer or (isinstance(obj.data, Mesh) and obj.data.vertices) for obj in copy.objects
    ):
        raise CurvedScreenError(f'"{root.name}" shows nothing to export')
    return copy


def export_copy(root: Object, matrix: Matrix, *, in_world: bool) -> list[Object]:
    """Copies the root, without its parent, and what renders of all that it shapes, mirrors or has attached.

    The copy stands at `matrix` or, `in_world`, moves under that as the root does in the world.
    """
    return _copy(hierarchy_of(root, for_export=True), matrix, in_world=in_world, is_still=False).objects


def _copy(hierarchy: Hierarchy, matrix: Matrix, *, in_world: bool, is_still: bool) -> ExportCopy:
    root, now, sources = hierarchy.root, current().scene.frame_current, set(hierarchy.sources)
    # What is bent with the root may lie outside it.
    tops = [obj for obj in hierarchy.sources if sources.isdisjoint(ancestors(obj))]
    frames = range(now, now + 1) if is_still else frames_of([root, *hierarchy.sources])
    taken = snapshot(hierarchy, frames, shape_keys=not is_still, as_tubes=True, in_world=tops)
    results = Results(taken)
    for obj in results.of.values():
        repoint((each for each in pointers(obj) if not each.reads_a_modifier), results.of)
    start = matrix if in_world else matrix @ taken.worlds[root].inverted_safe()
    for top in tops:
        poses = taken.motion.worlds[top].poses if in_world else [taken.worlds[top]]
        obj = results.of[top]
        obj.parent, obj.matrix_parent_inverse = None, Matrix()
        results.follow(obj, [start @ pose for pose in poses] if in_world or top != root else [matrix])
    finish_results(results)
    shown = {obj for obj, source in results.source_of.items() if source in hierarchy.shown}
    for obj in {each for one in shown for each in ancestors(one)} - shown:
        # It is there only to carry its children.
        if isinstance(obj.data, Mesh):
            obj.data = claim(bpy.data.meshes.new(obj.name))
            obj.modifiers.clear()
    needed = shown.union(*map(ancestors, shown))
    objects = _shown([obj for obj in results.source_of if obj in needed])
    for obj in objects:
        if isinstance(obj.data, Mesh):
            _put_rendered_layers_first(obj.data, is_display=is_screen(results.source_of[obj]))
    for obj, source in results.source_of.items():
        # Exporters take either modifiers or shape keys, and a sketch that appears over time goes out whole.
        if source in taken.shapes and (key_of(obj) or taken.shapes[source].is_revealed):
            for modifier in list(obj.modifiers):
                remove_modifier(obj, modifier)
    blocks = [block for obj in objects for block in (obj, key_of(obj)) if block]
    moves = any(map(all_curves, blocks)) or any(obj.constraints or obj.rigid_body for obj in objects)
    return ExportCopy(objects, _notes(taken), moves)


def _put_rendered_layers_first(mesh: Mesh, *, is_display: bool) -> None:
    """Exporters take the active UV map and colours, and other programs show the first map."""
    if colors := mesh.color_attributes.default_color_name:
        mesh.color_attributes.active_color_name = colors
    maps = mesh.uv_layers
    index = next((index for index, each in enumerate(maps) if each.active_render), 0)
    if is_display:
        index = max(maps.find(display_uv_map(mesh)), 0)
    if index:
        layers = [(each.name, read(each.uv, "vector", 2)) for each in maps]
        layers.insert(0, layers.pop(index))
        while maps:
            maps.remove(maps[0])
        for name, values in layers:
            sure(maps.new(name=name, do_init=False)).uv.foreach_set("vector", values.ravel())
    if maps:
        maps.active_index, maps[0].active_render = 0, True


def _notes(taken: Snapshot) -> list[str]:
    notes = []
    for source, shape in taken.shapes.items():
        if shape.is_revealed:
            notes.append(f'"{source.name}" is written whole: no format holds its Reveal')
        elif shape.frame_meshes and not shape.morph:
            notes.append(f'"{source.name}" is written as on this frame: its vertices change in number')
    return [*notes[:3], f"and {len(notes) - 3:,} more"] if len(notes) > 3 else notes


def stand_ins(sources: list[Object]) -> dict[Object, Object]:
    """Makes for each source one plain object that moves as it does."""
    # An exporter doesn't see that our helpers move these.
    carried = list(filter(is_on_helper, sources))
    hierarchy = Hierarchy(sources[0], sources, {}, [], set(sources))
    taken = snapshot(hierarchy, frames_of(sources), with_pivots=False, in_world=carried)
    results = Results(taken)
    for source, track in taken.motion.worlds.items():
        obj = results.of[source]
        obj.parent, obj.parent_type = None, "OBJECT"
        results.follow(obj, track.poses)
    results.write_keys(sources[0].name)
    assign_stroke_materials(_shown(list(results.of.values())))
    return results.of


def _shown(objects: list[Object]) -> list[Object]:
    for obj in objects:
        drop_curves(obj, lambda path: path in SWITCHES)
    for name in SWITCHES:
        set_switch(name, dict.fromkeys(objects, False))
    return objects
