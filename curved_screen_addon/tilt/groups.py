"""The modifiers that draw a sketch's strokes, and replay them."""

import numpy as np

from ..blender.versions import sweep_scale
from ..core.tilt.brushes import GLOW, HULL, LIT, RIBBON, TUBE, UNLIT
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec, clamped_input

# Attributes of the strokes.
COLOR = "curved_screen_color"
SHAPE = "curved_screen_shape"
SHADING = "curved_screen_shading"
ORDER = "curved_screen_order"
BRUSH = "curved_screen_brush"
TIME = "curved_screen_time"
ORIENTATION = "curved_screen_orientation"
# Where each point was when it came in. Apply Scale changes positions, and no radius.
REST = "curved_screen_rest"
FIRST_FRAME, END_FRAME = "curved_screen_frame_first", "curved_screen_frame_end"
# Attributes of the mesh, for materials. They aren't marked as ours, so that a bake keeps them.
MESH_COLOR = "Color"
MESH_ACROSS = "Across"
# The strength less 1, since a mesh without it reads 0.
MESH_GLOW = "Extra Glow"

REVEAL = SocketSpec(
    "Reveal", "Float", 1.0, "How much of the drawing is done, in its own order", 0, 1, "FACTOR"
)
WIDTH = SocketSpec("Width", "Float", 1.0, "Multiplies the width of every stroke", 0, 100)
_SHAPE = SocketSpec("Shape", "Int", 0, "0 follows the brush, 1 draws ribbons, 2 draws tubes", 0, 2)
_SHADING = SocketSpec("Shading", "Int", 0, "0 follows the brush, 1 is lit, 2 is unlit", 0, 2)
_SIDES = SocketSpec("Tube Sides", "Int", 8, "The number of faces round a tube", 3, 64)
FRAME = SocketSpec("Frame", "Int", 0, "Which drawing of an animated sketch shows", 0, panel="Animation")
DRAWN_COLOR = SocketSpec(
    "Drawn Color", "Color", (0.9, 0.25, 0.03), "Of the next line that you draw in Edit Mode"
)
DRAWN_THICKNESS = SocketSpec(
    "Drawn Thickness", "Float", 2.0, "Of the next line that you draw in Edit Mode", 0, subtype="DISTANCE"
)
GLOW_STRENGTH = SocketSpec("Glow Strength", "Float", 1.0, "Multiplies the light of glowing strokes", 0, 1000)
MATERIALS = {
    LIT: SocketSpec("Lit", "Material", None, "For strokes that take the scene's light", panel="Materials"),
    UNLIT: SocketSpec("Unlit", "Material", None, "For strokes that show their own color", panel="Materials"),
    GLOW: SocketSpec(
        "Glow", "Material", None, "For strokes that add light to what is behind", panel="Materials"
    ),
}


def _is(value: Socket, number: int) -> Socket:
    return abs(value - number) < 0.5


def _chosen(graph: Graph, spec: SocketSpec, attribute: str) -> Socket:
    """Reads the brush's own value, unless the input overrules it."""
    choice = graph.input(spec.name)
    return graph.switch(choice > 0, choice - 1, graph.attribute(attribute, "INT"))


def order_of_drawing(graph: Graph) -> Socket:
    """Reads the Reveal from which a point shows. Lines that were added in Blender have none, and come last."""
    order = graph.attribute(ORDER)
    return graph.switch(order > 0, order, 1.0)


def _applied_scale(graph: Graph) -> Socket:
    """Measures how the strokes have been scaled as a whole: by the stretch that most of their segments share."""
    with graph.frame("Applied scale"):
        following = graph.node("GeometryNodeOffsetPointInCurve", {"Offset": 1})
        position, rest = graph.position(), graph.attribute(REST, "FLOAT_VECTOR")

        def distance(first: Socket, second: object) -> Socket:
            return graph.node("ShaderNodeVectorMath", {0: first, 1: second}, operation="DISTANCE")["Value"]

        def step(place: Socket) -> Socket:
            inputs = {"Index": following["Point Index"], "Value": place}
            return distance(graph.add("GeometryNodeFieldAtIndex", inputs, data_type="FLOAT_VECTOR"), place)

        stretch = step(position) / step(rest)
        counts = following["Is Valid Offset"] & (stretch > 0)
        strokes, octaves = graph.capture(graph.input(GEOMETRY.name), np.log2(stretch), "FLOAT")
        ballot = {"Value": counts, "Group ID": np.rint(octaves * 1000)}
        # Of two stretches that are as common, the smaller wins.
        votes = graph.node("GeometryNodeAccumulateField", ballot)["Total"] - abs(octaves) / 100

        def statistic(value: Socket, selection: Socket, name: str) -> Socket:
            inputs = {"Geometry": strokes, "Selection": selection, "Attribute": value}
            return graph.node("GeometryNodeAttributeStatistic", inputs)[name]

        scale = 2 ** statistic(octaves, counts & (votes >= statistic(votes, counts, "Max")), "Mean")
        # A point that is where it was, and off the origin, spares that work.
        curves = graph.input(GEOMETRY.name)
        middle = graph.sizes(curves, component="CURVE")["Point Count"] / 2
        now, then = (graph.sample(curves, place, middle, "FLOAT_VECTOR") for place in (position, rest))
        return graph.switch((distance(now, then) <= 0) & (distance(then, 0) > 0), 1.0, scale)


def _replayed(graph: Graph, scale: Socket | float = 1) -> Socket:
    with graph.frame("Reveal and width"):
        reveal = graph.input(REVEAL.name)
        is_ahead = (order_of_drawing(graph) > reveal) | (reveal <= 0)
        strokes = graph.input(GEOMETRY.name)
        frame, end = graph.input(FRAME.name), graph.attribute(END_FRAME, "INT")
        is_off = (end > 0) & ((frame < graph.attribute(FIRST_FRAME, "INT")) | (frame >= end))
        strokes = graph.add(
            "GeometryNodeDeleteGeometry", {"Geometry": strokes, "Selection": is_off}, domain="CURVE"
        )
        begun = graph.add("GeometryNodeDeleteGeometry", {"Geometry": strokes, "Selection": is_ahead})
        radius = graph.add("GeometryNodeInputRadius") * (clamped_input(graph, WIDTH) * scale)
        inputs = {"Curve": graph.switch(reveal < 1, begun, strokes), "Radius": radius}
        return graph.add("GeometryNodeSetCurveRadius", inputs)


def _of_shape(graph: Graph, strokes: Socket, shape: int) -> Socket:
    inputs = {"Geometry": strokes, "Selection": _is(_chosen(graph, _SHAPE, SHAPE), shape)}
    return graph.add("GeometryNodeSeparateGeometry", inputs, domain="CURVE")


def _swept(graph: Graph, strokes: Socket, profile: Socket, *, capped: bool = False) -> Socket:
    scale = sweep_scale(graph.add("GeometryNodeInputRadius"))
    inputs = {"Curve": strokes, "Profile Curve": profile, "Fill Caps": capped, **scale}
    return graph.add("GeometryNodeCurveToMesh", inputs)


def _without(graph: Graph, geometry: Socket, pattern: str) -> Socket:
    inputs = {"Geometry": geometry, "Name": pattern}
    # An exact name that is missing would put a warning on the modifier.
    return graph.add("GeometryNodeRemoveAttribute", inputs, pattern_mode="WILDCARD")


def _ribbons(graph: Graph, strokes: Socket) -> Socket:
    """Sweeps a line along each curve's normal, so that Blender's Tilt tool twists the ribbon."""
    line = graph.add("GeometryNodeCurvePrimitiveLine", {"Start": (-1, 0, 0), "End": (1, 0, 0)})
    across, _, _ = graph.position()
    return _swept(graph, strokes, graph.store(line, MESH_ACROSS, across, "FLOAT"))


def _tubes(graph: Graph, strokes: Socket) -> Socket:
    sides = clamped_input(graph, _SIDES)
    circle = graph.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": sides, "Radius": 1})
    # The default, Minimum Twist: a ribbon's sudden turns would pinch a tube.
    return _swept(graph, graph.add("GeometryNodeSetCurveNormal", {"Curve": strokes}), circle, capped=True)


def _hulls(graph: Graph, strokes: Socket) -> Socket:
    index = graph.add("GeometryNodeInputIndex")
    apart = graph.node(
        "GeometryNodeSplitToInstances", {"Geometry": strokes, "Group ID": index}, domain="CURVE"
    )
    hulls = graph.add("GeometryNodeConvexHull", {"Geometry": _tubes(graph, apart["Instances"])})
    # Convex Hull keeps the attributes but not their values.
    hulls = _without(graph, hulls, "curved_screen_*")
    for name, kind in ((COLOR, "FLOAT_COLOR"), (SHADING, "INT")):
        inputs = {"Geometry": strokes, "Value": graph.attribute(name, kind), "Index": apart["Group ID"]}
        value = graph.add("GeometryNodeSampleIndex", inputs, data_type=kind, domain="CURVE")
        hulls = graph.store(hulls, name, value, kind, "INSTANCE")
    return graph.add("GeometryNodeRealizeInstances", {"Geometry": hulls})


def _with_drawn_strokes(graph: Graph, strokes: Socket) -> Socket:
    """Makes a tube of each stroke that was drawn in Blender. Those have no order, no color and a radius of 1."""
    with graph.frame("Strokes drawn in Blender"):
        color = graph.node("FunctionNodeSeparateColor", {"Color": graph.attribute(COLOR, "FLOAT_COLOR")})
        is_drawn = (graph.attribute(ORDER) <= 0) & (color["Alpha"] <= 0)
        inputs = {"Geometry": strokes, "Selection": is_drawn}
        parts = graph.node("GeometryNodeSeparateGeometry", inputs, domain="CURVE")
        radius = graph.add("GeometryNodeInputRadius") * graph.input(DRAWN_THICKNESS.name) / 2
        drawn = graph.add("GeometryNodeSetCurveRadius", {"Curve": parts[0], "Radius": radius})
        drawn = graph.store(drawn, COLOR, graph.input(DRAWN_COLOR.name), "FLOAT_COLOR", "CURVE")
        drawn = graph.store(drawn, SHAPE, TUBE, "INT", "CURVE")
        return graph.join(parts[1], drawn)


def _draw(graph: Graph) -> dict[str, Socket]:
    strokes = _with_drawn_strokes(graph, _replayed(graph, _applied_scale(graph)))
    with graph.frame("Spare the sweep from copying these"):
        for name in (ORDER, BRUSH, TIME, ORIENTATION, REST, FIRST_FRAME, END_FRAME):
            strokes = _without(graph, strokes, f"{name}*")
    parts = []
    for label, shape, build in (
        ("Ribbons", RIBBON, _ribbons),
        ("Tubes", TUBE, _tubes),
        ("Hulls", HULL, _hulls),
    ):
        with graph.frame(label):
            parts.append(build(graph, _of_shape(graph, strokes, shape)))
    with graph.frame("Color and materials"):
        mesh = graph.join(*parts)
        mesh = graph.store(mesh, MESH_COLOR, graph.attribute(COLOR, "FLOAT_COLOR"), "FLOAT_COLOR")
        strength = clamped_input(graph, GLOW_STRENGTH)
        mesh = graph.switch(abs(strength - 1) > 0, graph.store(mesh, MESH_GLOW, strength - 1, "FLOAT"), mesh)
        for shading, spec in MATERIALS.items():
            selection = _is(_chosen(graph, _SHADING, SHADING), shading)
            inputs = {"Geometry": mesh, "Selection": selection, "Material": graph.input(spec.name)}
            mesh = graph.add("GeometryNodeSetMaterial", inputs)
        return {GEOMETRY.name: _without(graph, _without(graph, mesh, "curved_screen_*"), "custom_normal*")}


STROKES = TreeSpec(
    "Sketch Strokes",
    3,
    "Draws the strokes of a sketch as ribbons and tubes",
    (
        GEOMETRY,
        REVEAL,
        WIDTH,
        _SHAPE,
        _SHADING,
        _SIDES,
        *MATERIALS.values(),
        FRAME,
        DRAWN_COLOR,
        DRAWN_THICKNESS,
        GLOW_STRENGTH,
    ),
    _draw,
)
REPLAY = TreeSpec(
    "Sketch Replay",
    3,
    "Replays the Grease Pencil strokes of a sketch",
    (GEOMETRY, REVEAL, WIDTH, FRAME),
    lambda graph: {GEOMETRY.name: _replayed(graph)},
)
