"""The modifiers that draw a sketch's strokes, and replay them."""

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
FIRST_FRAME, END_FRAME = "curved_screen_frame_first", "curved_screen_frame_end"
# Attributes of the mesh, for materials. They aren't marked as ours, so that a bake keeps them.
MESH_COLOR = "Color"
MESH_ACROSS = "Across"

REVEAL = SocketSpec(
    "Reveal", "Float", 1.0, "How much of the drawing is done, in its own order", 0, 1, "FACTOR"
)
WIDTH = SocketSpec("Width", "Float", 1.0, "Multiplies the width of every stroke", 0, 100)
_SHAPE = SocketSpec("Shape", "Int", 0, "0 follows the brush, 1 draws ribbons, 2 draws tubes", 0, 2)
_SHADING = SocketSpec("Shading", "Int", 0, "0 follows the brush, 1 is lit, 2 is unlit", 0, 2)
_SIDES = SocketSpec("Tube Sides", "Int", 8, "The number of faces round a tube", 3, 64)
FRAME = SocketSpec("Frame", "Int", 0, "Which drawing of an animated sketch shows", 0, panel="Animation")
DRAWN_COLOR = SocketSpec(
    "Drawn Color", "Color", (0.9, 0.25, 0.03), "Of the strokes that you draw in Edit Mode"
)
DRAWN_THICKNESS = SocketSpec(
    "Drawn Thickness", "Float", 2.0, "Of the strokes that you draw in Edit Mode", 0, subtype="DISTANCE"
)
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
    chosen: Socket = graph.switch(choice > 0, choice - 1, graph.attribute(attribute, "INT"))
    return chosen


def _replayed(graph: Graph) -> Socket:
    with graph.frame("Reveal and width"):
        reveal = graph.input(REVEAL.name)
        # Strokes that were added in Blender have the order 0.
        is_ahead = (graph.attribute(ORDER) > reveal) | (reveal <= 0)
        strokes = graph.input(GEOMETRY.name)
        frame, end = graph.input(FRAME.name), graph.attribute(END_FRAME, "INT")
        is_off = (end > 0) & ((frame < graph.attribute(FIRST_FRAME, "INT")) | (frame >= end))
        strokes = graph.add(
            "GeometryNodeDeleteGeometry", {"Geometry": strokes, "Selection": is_off}, domain="CURVE"
        )
        begun = graph.add("GeometryNodeDeleteGeometry", {"Geometry": strokes, "Selection": is_ahead})
        radius = graph.add("GeometryNodeInputRadius") * clamped_input(graph, WIDTH)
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
    across, _, _ = graph.add("GeometryNodeInputPosition")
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
        alpha = graph.node("FunctionNodeSeparateColor", {"Color": graph.attribute(COLOR, "FLOAT_COLOR")})[
            "Alpha"
        ]
        is_drawn = (graph.attribute(ORDER) <= 0) & (alpha <= 0)
        inputs = {"Geometry": strokes, "Selection": is_drawn}
        parts = graph.node("GeometryNodeSeparateGeometry", inputs, domain="CURVE")
        radius = graph.add("GeometryNodeInputRadius") * graph.input(DRAWN_THICKNESS.name) / 2
        drawn = graph.add("GeometryNodeSetCurveRadius", {"Curve": parts[0], "Radius": radius})
        drawn = graph.store(drawn, COLOR, graph.input(DRAWN_COLOR.name), "FLOAT_COLOR", "CURVE")
        drawn = graph.store(drawn, SHAPE, TUBE, "INT", "CURVE")
        return graph.join(parts[1], drawn)


def _draw(graph: Graph) -> dict[str, Socket]:
    strokes = _with_drawn_strokes(graph, _replayed(graph))
    with graph.frame("Spare the sweep from copying these"):
        for name in (ORDER, BRUSH, TIME, ORIENTATION, FIRST_FRAME, END_FRAME):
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
        for shading, spec in MATERIALS.items():
            selection = _is(_chosen(graph, _SHADING, SHADING), shading)
            inputs = {"Geometry": mesh, "Selection": selection, "Material": graph.input(spec.name)}
            mesh = graph.add("GeometryNodeSetMaterial", inputs)
        return {GEOMETRY.name: _without(graph, _without(graph, mesh, "curved_screen_*"), "custom_normal*")}


STROKES = TreeSpec(
    "Sketch Strokes",
    2,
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
    ),
    _draw,
)
REPLAY = TreeSpec(
    "Sketch Replay",
    2,
    "Replays the Grease Pencil strokes of a sketch",
    (GEOMETRY, REVEAL, WIDTH, FRAME),
    lambda graph: {GEOMETRY.name: _replayed(graph)},
)
