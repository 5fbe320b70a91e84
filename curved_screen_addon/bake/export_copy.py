"""Makes plain objects for an exporter: a copy of one hierarchy, or stand-ins for all that is live in a scene."""

import re
from contextlib import ExitStack
from typing import Literal, NamedTuple, cast

import bpy
import numpy as np
from bpy.types import ArmatureModifier, Mesh, Object
from mathutils import Matrix

from ..blender.baked import SWITCHES
from ..blender.checks import has
from ..blender.context import current, sure
from ..blender.evaluation import set_switch, showing
from ..blender.hierarchy import HELPER, Survey, ancestors
from ..blender.meshes import read
from ..blender.pointers import pointers, remove_modifier, reparent, repoint
from ..blender.scratch import change, claim
from ..blender.versions import all_curves, fcurves
from ..core.errors import CurvedScreenError
from ..deform.attachment.rigid import is_pinned
from ..mirror.settings import WELD, mirror_parent_of
from ..screen.groups.screen_mesh import display_uv_map
from ..screen.model import is_screen
from .animation import TRANSFORMS, drop_curves, name_active_clip
from .clips import Frames, reel_of
from .copies import finish_results
from .geometry import key_of
from .materials import is_converted_screen, is_turning
from .motion import has_own_constraints, is_on_helper, own_parent
from .results import Results
from .snapshot import Snapshot, snapshot
from .sources import Hierarchy, hierarchy_among, is_shaped, nearest_root
from .timeline import frames_of

# What a copy holds: this frame alone, the scene's timeline, or each action alone, as glTF does.
Span = Literal["STILL", "SCENE", "CLIPS"]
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


def export_copy(hierarchy: Hierarchy, scale: float, span: Span, *, in_place: bool) -> ExportCopy:
    """Copies what renders of a hierarchy, without its root's parent, at this scale."""
    root, sources = hierarchy.root, set(hierarchy.sources)
    matrix = Matrix.Scale(scale, 4) @ (Matrix() if in_place else placement(root, in_place=False))
    # What is bent with the root may lie outside it.
    tops = [obj for obj in hierarchy.sources if sources.isdisjoint(ancestors(obj))]
    frames: Frames = _this_frame() if span == "STILL" else frames_of([root, *hierarchy.sources])
    if span == "CLIPS":
        frames = reel_of(hierarchy.sources, frames_of(hierarchy.sources), by_track=False)
    # An exporter sees only keyframes.
    steered = {obj: own_parent(obj) for obj in hierarchy.sources if obj not in tops and _is_steered(obj)}
    followed = dict.fromkeys(tops) | steered
    taken = snapshot(hierarchy, frames, shape_keys=span != "STILL", for_export=True, followed=followed)
    results = Results(taken, for_export=True)
    for obj in results.of.values():
        repoint((each for each in pointers(obj) if not each.reads_a_modifier), results.of)
    for top in tops:
        poses = taken.motion.followed[top]
        if not in_place:
            poses[:] = [Matrix() if top == root else taken.worlds[root].inverted_safe() @ taken.worlds[top]]
        poses[:] = [matrix @ pose for pose in poses]
    # A root that only its own keyframes move keeps them, with their clips.
    keeps_keys = in_place and matrix == Matrix() and not (root.parent or _is_steered(root))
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
    _always_show(objects := [obj for obj in results.source_of if obj in needed])
    for obj in objects:
        if isinstance(obj.data, Mesh):
            _put_rendered_layers_first(obj.data, is_display=is_screen(results.source_of[obj]))
    for obj, source in results.source_of.items():
        # Exporters take either modifiers or shape keys, and a sketch that appears over time goes out whole.
        if source in taken.shapes and (key_of(obj) or taken.shapes[source].is_revealed):
            for modifier in list(obj.modifiers):
                remove_modifier(obj, modifier)
    moves = any(all_curves(block) for obj in objects for block in (obj, key_of(obj)) if block)
    return ExportCopy(objects, _notes(taken), moves)


def _this_frame() -> range:
    return range(current().scene.frame_current, current().scene.frame_current + 1)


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


def _always_show(objects: list[Object]) -> None:
    for obj in objects:
        drop_curves(obj, lambda path: path in SWITCHES)
    for name in SWITCHES:
        set_switch(name, dict.fromkeys(objects, False))


class StandIns(NamedTuple):
    # Each object that was made, with its source.
    source_of: dict[Object, Object]
    # The object that stands where its source does. The others are copies, instances, and empties that carry it.
    twins: dict[Object, Object]
    # The sources that the exporter would get wrong. The twins of the others only lead to copies.
    replaced: set[Object]
    notes: list[str]


def is_live(obj: Object) -> bool:
    return _needs_stand_in(obj) or bool(mirror_parent_of(obj.parent))


def _needs_stand_in(obj: Object) -> bool:
    return obj.type != "GREASEPENCIL" and (_has_our_shape(obj) or _is_carried(obj) or is_turning(obj))


def _has_our_shape(obj: Object) -> bool:
    return obj.type != "GREASEPENCIL" and (is_shaped(obj) or has(obj, WELD) or is_converted_screen(obj))


def _is_carried(obj: Object) -> bool:
    """Whether our helpers move it, which an exporter doesn't see."""
    return is_pinned(obj) or (obj.parent_type == "VERTEX_3" and is_on_helper(obj))


def _rigs(obj: Object) -> list[ArmatureModifier]:
    return [each for each in obj.modifiers if isinstance(each, ArmatureModifier) and each.object]


def stand_ins(exported: list[Object], mode: str | None) -> StandIns:
    """`mode` is the exporter's Animation Mode, or None if it writes no animation."""
    everyone = {each for obj in exported for each in (obj, *ancestors(obj)) if not has(each, HELPER)}
    ordered = sorted(everyone, key=lambda obj: (len(ancestors(obj)), obj.name_full))
    hierarchy = hierarchy_among(Survey(), ordered, set(exported))
    members = {obj for mirror in hierarchy.mirrors.values() for obj in mirror.members}
    replaced = set(filter(_needs_stand_in, exported))
    if not (sources := [obj for obj in hierarchy.sources if obj in members or obj in replaced]):
        return StandIns({}, {}, set(), [])
    # A skin has no mirror image, and glTF can't bend after it. There the rig's motion becomes shape keys.
    shaped = {obj for obj in sources if _has_our_shape(obj) or (obj in members and _rigs(obj))}
    skins = {obj: rig for obj in shaped - members for rig in _rigs(obj) if rig == obj.modifiers[-1]}
    followed = {
        obj: own_parent(obj)
        for obj in sources
        if _is_carried(obj) or (obj in members and obj.parent_type != "OBJECT" and obj not in replaced)
    }
    with ExitStack() as undo:
        for rig in skins.values():
            change(undo, rig, show_render=False)
        hierarchy = hierarchy._replace(root=sources[0], sources=sources)
        frames = _frames(sources, [*shaped, *followed], mode)
        taken = snapshot(hierarchy, frames, for_export=True, shaped=shaped, followed=followed)
    results = Results(taken, for_export=True)
    for obj in results.of.values():
        if obj.parent in results.of:
            reparent(obj, results.of[obj.parent])
    results.follow_all(followed)
    for source, rig in skins.items():
        cast(ArmatureModifier, results.of[source].modifiers.new(rig.name, "ARMATURE")).object = rig.object
    finish_results(results, fixed={results.of[obj] for obj in {*sources} - {*shaped, *followed}})
    leads = {source: _lead(source) for source in sources}
    for obj, source in results.source_of.items():
        name_active_clip(obj, leads[source], f"{nearest_root(source).name} Curve")
    _always_show(list(results.source_of))
    return StandIns(results.source_of, results.of, replaced, _notes(taken))


def _frames(sources: list[Object], sampled: list[Object], mode: str | None) -> Frames:
    if not mode:
        return _this_frame()
    owners = list(dict.fromkeys(each for obj in sampled for each in (obj, *_movers(obj))))
    frames = frames_of([*sources, *owners])
    if mode in ("SCENE", "ACTIVE_ACTIONS"):
        return frames
    return reel_of(owners, frames, by_track=mode == "NLA_TRACKS")


def _movers(obj: Object) -> list[Object]:
    """Lists the other objects whose keyframes may change its shape, or its place in its parent."""
    return [nearest_root(obj), *ancestors(obj), *(cast(Object, rig.object) for rig in _rigs(obj))]


def _lead(source: Object) -> str | None:
    """Names the action that curves the source or poses it. Its own motion is part of that clip."""
    for obj in _movers(source):
        paths = (curve.data_path for curve in fcurves(obj))
        if any(path.startswith(("modifiers[", "pose.")) for path in paths):
            return str(obj.animation_data.action.name)  # type: ignore[union-attr]
    return None
