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
from ..blender.versions import all_curves, fcurves
from ..core.errors import CurvedScreenError
from ..screen.groups.screen_mesh import display_uv_map
from ..screen.model import is_screen
from .animation import TRANSFORMS, drop_curves, name_active_clip
from .clips import Frames, reel_of
from .copies import finish_results
from .motion import has_own_constraints, own_parent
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


def shown_copy(
    root: Object, matrix: Matrix, *, in_place: bool, is_still: bool = False, by_clip: bool = False
) -> ExportCopy:
    """Copies all that renders of the root and below it, under `matrix`. `is_still` takes this frame alone.

    `by_clip` samples each action alone, for glTF, and not the scene's timeline.
    """
    if not in_place:
        matrix = matrix @ placement(root, in_place=False)
    copy = _copy(shown_hierarchy(root), matrix, in_world=in_place, is_still=is_still, by_clip=by_clip)
    if not any(
        obj.is_instancer or (isinstance(obj.data, Mesh) and obj.data.vertices) for obj in copy.objects
    ):
        raise CurvedScreenError(f'"{root.name}" shows nothing to export')
    return copy


def export_copy(root: Object, matrix: Matrix, *, in_world: bool) -> list[Object]:
    """Copies the root, without its parent, and what renders of all that it shapes, mirrors or has attached.

    The copy stands at `matrix` or, `in_world`, moves under that as the root does in the world.
    """
    return _copy(
        hierarchy_of(root, for_export=True), matrix, in_world=in_world, is_still=False, by_clip=True
    ).objects


def _copy(
    hierarchy: Hierarchy, matrix: Matrix, *, in_world: bool, is_still: bool, by_clip: bool
) -> ExportCopy:
    root, now, sources = hierarchy.root, current().scene.frame_current, set(hierarchy.sources)
    # What is bent with the root may lie outside it.
    tops = [obj for obj in hierarchy.sources if sources.isdisjoint(ancestors(obj))]
    frames: Frames = range(now, now + 1) if is_still else frames_of([root, *hierarchy.sources])
    # An exporter sees only keyframes.
    steered = {obj: own_parent(obj) for obj in hierarchy.sources if obj not in tops and _is_steered(obj)}
    if by_clip:
        frames = reel_of(hierarchy.sources, frames_of(hierarchy.sources), by_track=False)
    taken = snapshot(
        hierarchy, frames, shape_keys=not is_still, as_tubes=True, followed=dict.fromkeys(tops) | steered
    )
    results = Results(taken, for_export=True)
    for obj in results.of.values():
        repoint((each for each in pointers(obj) if not each.reads_a_modifier), results.of)
    for top in tops:
        poses = taken.motion.followed[top].poses
        if not in_world:
            poses[:] = [Matrix() if top == root else taken.worlds[root].inverted_safe() @ taken.worlds[top]]
        poses[:] = [matrix @ pose for pose in poses]
    # A root that only its own keyframes move keeps them, with their clips.
    keeps_keys = in_world and matrix == Matrix() and not (root.parent or _is_steered(root))
    results.follow_all({top: None for top in tops if not (keeps_keys and top == root)} | steered)
    finish_results(results)
    lead = next((obj.animation_data.action.name for obj in hierarchy.sources if fcurves(obj)), None)  # type: ignore[union-attr]
    for obj in results.source_of:
        name_active_clip(obj, lead, f"{root.name} Curve")
    shown = {obj for obj, source in results.source_of.items() if source in hierarchy.shown}
    for obj in {each for one in shown for each in ancestors(one)} - shown:
        # It is there only to carry its children.
        if isinstance(obj.data, Mesh):
            obj.data = claim(bpy.data.meshes.new(obj.name))
            obj.modifiers.clear()
    needed = shown.union(*map(ancestors, shown))
    objects = always_shown([obj for obj in results.source_of if obj in needed])
    for obj in objects:
        if isinstance(obj.data, Mesh):
            _put_rendered_layers_first(obj.data, is_display=is_screen(results.source_of[obj]))
    for obj, source in results.source_of.items():
        # Exporters take either modifiers or shape keys, and a sketch that appears over time goes out whole.
        if source in taken.shapes and (key_of(obj) or taken.shapes[source].is_revealed):
            for modifier in list(obj.modifiers):
                remove_modifier(obj, modifier)
    blocks = [block for obj in objects for block in (obj, key_of(obj)) if block]
    moves = any(map(all_curves, blocks))
    return ExportCopy(objects, _notes(taken), moves)


def _is_steered(obj: Object) -> bool:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    is_driven = any(curve.data_path.startswith(TRANSFORMS) for curve in drivers)
    return bool(is_driven or has_own_constraints(obj) or obj.rigid_body or obj.parent_type == "BONE")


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


def always_shown(objects: list[Object]) -> list[Object]:
    for obj in objects:
        drop_curves(obj, lambda path: path in SWITCHES)
    for name in SWITCHES:
        set_switch(name, dict.fromkeys(objects, False))
    return objects
