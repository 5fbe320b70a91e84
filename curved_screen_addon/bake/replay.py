"""Two small modifiers for the motion that shape keys can't hold: a drawing that appears, and a changing structure."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import cast

import bpy
import numpy as np
from bpy.types import ID, FCurve, Mesh, Object

from ..blender.context import sure
from ..blender.meshes import items_of, kd_tree, read
from ..blender.scratch import change, claim
from ..blender.versions import all_curves
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec
from ..tilt.groups import ORDER, REPLAY, REVEAL, STROKES, order_of_drawing
from .geometry import points_of
from .timeline import add_nodes

# On the vertices of a baked sketch: the Reveal at which each appears.
DRAWN = "Drawn"


def _reveal(graph: Graph) -> dict[str, Socket]:
    reveal = graph.input(REVEAL.name)
    is_hidden = (graph.attribute(DRAWN) > reveal) | (reveal <= 0)
    inputs = {"Geometry": graph.input(GEOMETRY.name), "Selection": is_hidden}
    return {GEOMETRY.name: graph.add("GeometryNodeDeleteGeometry", inputs)}


def _show_frame(graph: Graph) -> dict[str, Socket]:
    inputs = {"Collection": graph.input("Frames"), "Separate Children": True, "Reset Children": True}
    meshes = graph.add("GeometryNodeCollectionInfo", inputs)
    count = graph.sizes(meshes, component="INSTANCES")["Instance Count"]
    frame = np.rint(graph.node("GeometryNodeInputSceneTime")["Frame"])
    index, wanted = (
        graph.add("GeometryNodeInputIndex"),
        np.clip(frame - graph.input("First Frame"), 0, count - 1),
    )
    others = {"Geometry": meshes, "Selection": abs(index - wanted) > 0.5}
    shown = graph.add("GeometryNodeDeleteGeometry", others, domain="INSTANCE")
    return {GEOMETRY.name: graph.add("GeometryNodeRealizeInstances", {0: shown})}


BAKED_REVEAL = TreeSpec(
    "Baked Reveal", 1, "Hides the part of a baked sketch that isn't drawn yet", (GEOMETRY, REVEAL), _reveal
)
_FRAME_INPUTS = (
    GEOMETRY,
    SocketSpec("Frames", "Collection", None, "One object for each frame, in the order of their names"),
    SocketSpec("First Frame", "Int", 1, "The frame that shows the first object"),
)
BAKED_FRAMES = TreeSpec(
    "Baked Frames", 1, "Shows one object of a collection on each frame", _FRAME_INPUTS, _show_frame
)


def override(undo: ExitStack, inputs: Inputs, values: Mapping[str, object]) -> None:
    """Gives settings these values, whatever keys or drives them, until `undo` unwinds."""
    undo.callback(inputs.update, dict(zip(values, inputs.read(*values), strict=True)))
    paths = {inputs.path(name) for name in values}
    for curve in all_curves(inputs.object):
        if curve.data_path in paths:
            change(undo, curve, mute=True)
    inputs.update(values)


def is_needed(source: Object, *, with_motion: bool, keep_unrevealed: bool) -> bool:
    """Whether the source has strokes that appear over time, or that would be lost."""
    if not (spec := next((each for each in (STROKES, REPLAY) if find_modifier(source, each)), None)):
        return False
    inputs = Inputs(source, spec)
    is_partial = keep_unrevealed and inputs[REVEAL.name] < 1
    return is_partial or (with_motion and _is_keyed(source, inputs.path(REVEAL.name)))


def _is_keyed(block: ID, path: str) -> bool:
    """Whether a property has keyframes, also through a driver that only passes on another property."""
    for curve in (curve for curve in all_curves(block) if curve.data_path == path):
        targets = [each.targets[0] for each in curve.driver.variables] if curve.driver else []
        if not targets or "frame" in sure(curve.driver).expression:
            return True
        if any(each.data_path == own.data_path for each in targets if each.id for own in all_curves(each.id)):
            return True
    return False


def reveal_whole(undo: ExitStack, sources: list[Object]) -> None:
    """Shows all of each sketch, with the order of drawing on its vertices, until `undo` unwinds."""
    for source in sources:
        override(undo, Inputs(source, STROKES), {REVEAL.name: 1.0})
    starts = dict.fromkeys(sources, 0)
    add_nodes(
        undo, starts, lambda graph, strokes: graph.store(strokes, DRAWN, order_of_drawing(graph), "FLOAT")
    )


def order_hulls(source: Object, mesh: Mesh) -> None:
    """Gives each vertex of a hull the order of the nearest point, since a hull loses that of its stroke."""
    strokes = cast(Mesh, source.data)
    order, drawn = strokes.attributes.get(ORDER), mesh.attributes.get(DRAWN)
    if not (order and drawn) or (values := read(items_of(mesh, DRAWN), "value")).all():
        return
    tree, orders = kd_tree(points_of(strokes).tolist()), read(items_of(strokes, ORDER), "value")
    orders[orders <= 0] = 1
    values[values == 0] = orders[[tree.find(point)[1] for point in points_of(mesh)[values == 0].tolist()]]
    items_of(mesh, DRAWN).foreach_set("value", values)


def lift_reveal(obj: Object) -> tuple[float, list[FCurve]]:
    """Returns the value and the curves of Reveal, taken off the modifier: Blender would remove them with it."""
    inputs = Inputs(obj, STROKES)
    curves = [curve for curve in all_curves(obj) if curve.data_path == inputs.path(REVEAL.name)]
    for curve in curves:
        curve.data_path = "modifiers[]"
    return inputs[REVEAL.name], curves


def add_reveal(obj: Object, value: float, curves: list[FCurve]) -> None:
    path = Inputs.add(obj, BAKED_REVEAL, {REVEAL.name: value}).path(REVEAL.name)
    for curve in curves:
        curve.data_path, curve.is_valid = path, True
        if curve.driver:
            curve.driver.is_valid = True


def add_frame_meshes(obj: Object, meshes: list[ID | None], first_frame: int) -> None:
    frames = claim(bpy.data.collections.new(f"{obj.name} Frames"))
    for number, mesh in enumerate(meshes):
        data = mesh or claim(bpy.data.meshes.new(obj.name))
        frames.objects.link(claim(bpy.data.objects.new(f"{number:06} {obj.name}", data)))
    Inputs.add(obj, BAKED_FRAMES, {"Frames": frames, "First Frame": first_frame})
