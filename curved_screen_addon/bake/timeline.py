"""Plays the frames of a hierarchy, as a render would show them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, cast

import bpy
from bpy.types import Depsgraph, Modifier, Object

from ..blender.context import current, sure
from ..blender.evaluation import showing
from ..blender.handlers import watching_frames
from ..blender.meshes import mesh_of
from ..blender.scratch import Scratch, change, claim
from ..blender.versions import all_curves, played, players
from ..deform.groups.inputs import AS_RENDERED
from ..nodes.tracer import Graph, Socket
from .clips import Frames, Reel
from .geometry import has_generated, key_of

# How far past the scene's range keyframes are followed.
_MOST_EXTRA_FRAMES = 1000
_RENDER_TWINS = {"show_viewport": "show_render", "levels": "render_levels", "steps": "render_steps"}


def frames_of(objects: list[Object]) -> range:
    """Returns the frames of each scene that shows the first object, and those on which any has a modifier keyed."""
    scenes = [each for each in bpy.data.scenes if each.objects.get(objects[0].name) == objects[0]]
    ends = [end for each in scenes or [current().scene] for end in (each.frame_start, each.frame_end)]
    low, high = min(ends) - _MOST_EXTRA_FRAMES, max(ends) + _MOST_EXTRA_FRAMES
    for curve in (curve for obj in objects for player in players(obj) for curve in played(player)):
        if curve.data_path.startswith("modifiers["):
            ends += [min(max(round(end), low), high) for end in curve.range()[:]]
    return range(min(ends), max(ends) + 1)


def play(frames: Frames | None, objects: Iterable[Object], *, shapes: bool = False) -> Iterator[set[Object]]:
    """Steps through the frames, or stays on this one, and yields those of the objects that were evaluated anew.

    It stops early if none of them depends on time. With `shapes`, only a change of geometry counts.
    """
    if not (watched := set(objects)):
        return
    if frames is None:
        yield watched
        return
    scene, changed = current().scene, set[object]()

    def note(depsgraph: Depsgraph) -> None:
        updates = (each for each in depsgraph.updates if each.is_updated_geometry or not shapes)
        changed.update(sure(each.id).original for each in updates)

    cues = frames.cues if isinstance(frames, Reel) else {}
    with ExitStack() as back, watching_frames(note), ExitStack() as clip:
        back.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        for row, frame in enumerate(frames):
            if row in cues:
                clip.close()
                cues[row](clip)
            changed.clear()
            scene.frame_set(frame)
            if row and not cues and not changed & watched:
                return
            yield watched.intersection(changed) if row else watched


def time_dependent(objects: Iterable[Object], *, shapes: bool = False) -> set[Object]:
    now = current().scene.frame_current
    steps = list(play(range(now, now + 2), objects, shapes=shapes))
    return {obj for step in steps[1:] for obj in step}


@contextmanager
def in_sight(objects: list[Object]) -> Iterator[Depsgraph]:
    """Shows the objects on every frame, also where their visibility is keyed."""
    with ExitStack() as undo:
        for curve in (curve for obj in objects for curve in all_curves(obj)):
            if curve.data_path == "hide_viewport":
                change(undo, curve, mute=True)
        yield undo.enter_context(showing(objects))


def use_render_settings(undo: ExitStack, obj: Object) -> None:
    """Makes the viewport evaluate the object as a render would, until `undo` unwinds."""
    for modifier in obj.modifiers:
        twins = {name: twin for name, twin in _RENDER_TWINS.items() if hasattr(modifier, twin)}
        paths = {modifier.path_from_id(twin): modifier.path_from_id(name) for name, twin in twins.items()}
        for curve in all_curves(obj):
            if curve.data_path in paths.values():
                change(undo, curve, mute=True)
            elif curve.data_path in paths:
                for name in twins:
                    undo.callback(setattr, modifier, name, getattr(modifier, name))
                change(undo, curve, data_path=paths[curve.data_path])
        change(undo, modifier, **{name: getattr(modifier, twin) for name, twin in twins.items()})
    render = sure(current().scene.render)
    if render.use_simplify:
        change(undo, render, simplify_subdivision=render.simplify_subdivision_render)
    for axis in "uv":
        if fine := getattr(obj.data, f"render_resolution_{axis}", 0):
            change(undo, obj.data, **{f"resolution_{axis}": fine})
    if (obj.modifiers or key_of(obj)) and has_generated(obj):
        _ask_for_generated(undo, obj)


def add_nodes(undo: ExitStack, places: dict[Object, int], build: Callable[[Graph, Socket], Socket]) -> None:
    """Gives each object a modifier at that place in its stack, until `undo` unwinds."""
    if not places:
        return
    tree = undo.enter_context(Scratch()).add(sure(bpy.data.node_groups.new("Bake", "GeometryNodeTree")))
    for direction in ("INPUT", "OUTPUT"):
        sure(tree.interface).new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")  # type: ignore[arg-type]
    graph = Graph(tree)
    graph.node("NodeGroupOutput", {0: build(graph, graph.add("NodeGroupInput"))})
    for obj, place in places.items():
        _add_modifier(undo, obj, "NODES", place).node_group = tree


def _ask_for_generated(undo: ExitStack, obj: Object) -> None:
    """Makes Blender work out Generated coordinates. Outside a render, only a particle system asks for them."""
    undo.callback(setattr, obj.particle_systems, "active_index", obj.particle_systems.active_index or 0)
    claim(_add_modifier(undo, obj, "PARTICLE_SYSTEM", len(obj.modifiers)).particle_system.settings).count = 0
    if AS_RENDERED not in (attributes := mesh_of(obj).attributes):
        attributes.new(AS_RENDERED, "BOOLEAN", "FACE")
        undo.callback(lambda: attributes.remove(attributes[AS_RENDERED]))


def _add_modifier(undo: ExitStack, obj: Object, kind: Literal["NODES", "PARTICLE_SYSTEM"], place: int) -> Any:
    undo.callback(setattr, obj.modifiers, "active", obj.modifiers.active)
    is_pinned = any(each.use_pin_to_last for each in obj.modifiers[:place])
    modifier = cast(Modifier, obj.modifiers.new("Bake", kind))
    undo.callback(obj.modifiers.remove, modifier)
    if is_pinned:
        modifier.use_pin_to_last = True
    obj.modifiers.move(obj.modifiers.find(modifier.name), place)
    return modifier
