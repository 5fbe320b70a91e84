"""Two small modifiers for the motion that shape keys can't hold: a drawing that appears, and a changing structure."""

from collections.abc import Mapping
from contextlib import ExitStack

import bpy
import numpy as np
from bpy.types import ID, FCurve, Mesh, Object
from mathutils.kdtree import KDTree

from ..blender.meshes import read
from ..blender.scratch import change, claim
from ..blender.versions import all_curves
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec
from ..tilt.groups import ORDER, REPLAY, REVEAL, STROKES
from .geometry import points_of
from .timeline import add_nodes

# On the vertices of a baked sketch: the Reveal at which each appears.
DRAWN = "Drawn"


def _named(graph: Graph, name: str) -> Socket:
    return graph.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type="FLOAT")


def _reveal(graph: Graph) -> dict[str, Socket]:
    reveal = graph.input(REVEAL.name)
    inputs = {
        "Geometry": graph.input(GEOMETRY.name),
        "Selection": (_named(graph, DRAWN) > reveal) | (reveal <= 0),
    }
    return {GEOMETRY.name: graph.add("GeometryNodeDeleteGeometry", inputs)}


def _turn_pages(graph: Graph) -> dict[str, Socket]:
    inputs = {"Collection": graph.input("Frames"), "Separate Children": True, "Reset Children": True}
    pages = graph.add("GeometryNodeCollectionInfo", inputs)
    count = graph.add("GeometryNodeAttributeDomainSize", {0: pages}, component="INSTANCES")
    frame = np.rint(graph.node("GeometryNodeInputSceneTime")["Frame"])
    is_other = (
        abs(graph.add("GeometryNodeInputIndex") - np.clip(frame - graph.input("First Frame"), 0, count - 1))
        > 0.5
    )
    page = graph.add(
        "GeometryNodeDeleteGeometry", {"Geometry": pages, "Selection": is_other}, domain="INSTANCE"
    )
    return {GEOMETRY.name: graph.add("GeometryNodeRealizeInstances", {0: page})}


BAKED_REVEAL = TreeSpec(
    "Baked Reveal", 1, "Hides the part of a baked sketch that isn't drawn yet", (GEOMETRY, REVEAL), _reveal
)
BAKED_FRAMES = TreeSpec(
    "Baked Frames",
    1,
    "Shows one object of a collection on each frame",
    (
        GEOMETRY,
        SocketSpec(
            "Frames", "Collection", description="One object for each frame, in the order of their names"
        ),
        SocketSpec("First Frame", "Int", 1, "The frame that shows the first object"),
    ),
    _turn_pages,
)


def hold(undo: ExitStack, inputs: Inputs, values: Mapping[str, object]) -> None:
    """Gives settings these values, whatever keys or drives them, until `undo` unwinds."""
    undo.callback(inputs.update, dict(zip(values, inputs.read(*values), strict=True)))
    paths = {inputs.path(name) for name in values}
    for curve in all_curves(inputs.object):
        if curve.data_path in paths:
            change(undo, curve, mute=True)
    inputs.update(values)


def is_needed(source: Object, with_motion: bool, keep_all: bool) -> bool:
    """Whether the source has strokes that appear over time, or that would be lost."""
    if not (spec := next((each for each in (STROKES, REPLAY) if find_modifier(source, each)), None)):
        return False
    inputs = Inputs(source, spec)
    return (keep_all and inputs[REVEAL.name] < 1) or (
        with_motion and _is_keyed(source, inputs.path(REVEAL.name))
    )


def _is_keyed(block: ID, path: str) -> bool:
    """Also through a driver that only passes on another property."""
    for curve in (curve for curve in all_curves(block) if curve.data_path == path):
        targets = [each.targets[0] for each in curve.driver.variables] if curve.driver else []
        if not targets or "frame" in curve.driver.expression:
            return True
        if any(
            each.data_path == other.data_path for each in targets if each.id for other in all_curves(each.id)
        ):
            return True
    return False


def reveal_whole(undo: ExitStack, sources: list[Object]) -> None:
    def keep_order(graph: Graph, strokes: Socket) -> Socket:
        inputs = {"Geometry": strokes, "Name": DRAWN, "Value": _named(graph, ORDER)}
        return graph.add("GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT", domain="POINT")

    for source in sources:
        hold(undo, Inputs(source, STROKES), {REVEAL.name: 1.0})
    add_nodes(undo, dict.fromkeys(sources, 0), keep_order)


def order_hulls(source: Object, mesh: Mesh) -> None:
    """A hull loses the order of its stroke. Each vertex takes that of the nearest point."""
    order, drawn = source.data.attributes.get(ORDER), mesh.attributes.get(DRAWN)
    if not (order and drawn) or (values := read(drawn.data, "value")).all():
        return
    points, orders = points_of(source.data), read(order.data, "value")
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    values[values == 0] = orders[[tree.find(point)[1] for point in points_of(mesh)[values == 0].tolist()]]
    drawn.data.foreach_set("value", values)


def lift_reveal(obj: Object) -> tuple[float, list[FCurve]]:
    """The value and the curves of Reveal, which are taken off the modifier: Blender would remove them with it."""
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


def add_pages(obj: Object, pages: list[ID | None], first_frame: int) -> None:
    book = claim(bpy.data.collections.new(f"{obj.name} Frames"))
    for number, data in enumerate(pages):
        page = claim(
            bpy.data.objects.new(f"{number:06} {obj.name}", data or claim(bpy.data.meshes.new(obj.name)))
        )
        book.objects.link(page)
    Inputs.add(obj, BAKED_FRAMES, {"Frames": book, "First Frame": first_frame})
