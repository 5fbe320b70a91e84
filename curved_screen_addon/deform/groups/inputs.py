"""The inputs of the bend's modifier. Attachments share those of the division."""

import math

from ...nodes.modifier import NUMBER
from ...nodes.socket_spec import Choice, SocketSpec

FARTHEST = 1e9
_QUARTER = math.pi / 2
# The turn that makes an object face -Y, as a screen does. Files store a facing by its place here.
FACINGS = {
    "-Y": (0.0, 0.0, 0.0),
    "Y": (0.0, 0.0, 2 * _QUARTER),
    "-X": (0.0, 0.0, _QUARTER),
    "X": (0.0, 0.0, -_QUARTER),
    "-Z": (-_QUARTER, 0.0, 0.0),
    "Z": (_QUARTER, 0.0, 0.0),
}
# The further turn that puts the center of the curve below the shape, instead of in front of it.
ARCHING = (-_QUARTER, 0.0, 0.0)

RADIUS = SocketSpec(
    "Radius", "Float", 2.0,
    "Radius of the curve from side to side. Positive is concave, negative is convex, and 0 is flat",
    low=-FARTHEST, high=FARTHEST, subtype="DISTANCE",
)  # fmt: skip
ANGLE = SocketSpec(
    "Angle", "Float", _QUARTER, "How far the curved part turns. Positive is concave, and negative is convex",
    low=-1e4, high=1e4, subtype="ANGLE", before="Radius", ui_options={"step": 100},
)  # fmt: skip
HOLD_ANGLE = SocketSpec(
    "Hold Angle", "Bool", True,
    "On: Angle stays when the shape changes, and takes keyframes. Off: Radius does",
    earlier=False, before="Amount",
)  # fmt: skip
VERTICAL_RADIUS = RADIUS._replace(
    name="Vertical Radius",
    default=0.0,
    description="Radius of the curve from bottom to top. Positive is concave, negative convex, 0 flat",
)
AMOUNT = SocketSpec(
    "Amount", "Float", 1.0,
    "How much of the curve is applied. Animate this to go from flat to curved",
    low=0, high=1, subtype="FACTOR",
)  # fmt: skip
FACING = SocketSpec(
    "Facing", "Menu", "AUTO", "The object's own axis that points at the viewer", earlier="-Y",
    choices=(
        *(Choice(axis, axis, f"The object's own {axis} axis points at the viewer") for axis in FACINGS),
        Choice("AUTO", "Automatic", "Across the shape's thinnest side"),
    ),
)  # fmt: skip
KEEP_RADIUS = SocketSpec(
    "Keep Radius", "Bool", True,
    "Scaling widens the object along the same circle, instead of stretching the circle",
)  # fmt: skip
ORIGIN = SocketSpec(
    "Origin", "Object", description="Bend about this object's origin and axes, instead of its own"
)

ARCH = SocketSpec(
    "Arch", "Bool", False, "Curve within the shape's own plane, as text does round a coin", panel="Shape"
)  # fmt: skip
CENTER = SocketSpec(
    "Center", "Menu", "MIDDLE", "What stays in place while the shape curves", panel="Shape", earlier="ORIGIN",
    choices=(
        Choice("ORIGIN", "Origin", "The object's origin stays where it is"),
        Choice("MIDDLE", "Middle", "The middle of the geometry stays where it is"),
        Choice("RING", "Ring", "The circle goes round the object's origin, so that a ring spins in place"),
    ),
)  # fmt: skip
DIRECTION = SocketSpec(
    "Direction", "Float", 0.0, "Turns the way that the curve runs within the flat shape, as for a page's corner",
    low=-1e4, high=1e4, subtype="ANGLE", panel="Shape",
)  # fmt: skip
CONE = SocketSpec(
    "Cone", "Float", 0.0, "Leans the shape so that its rows stay level on a cone. Positive opens toward the top",
    low=-math.radians(89.9), high=math.radians(89.9), subtype="ANGLE", panel="Shape",
)  # fmt: skip
USE_LIMITS = SocketSpec(
    "Use Limits", "Bool", False, "Curve only the part between two places. The rest runs straight on", panel="Shape"
)  # fmt: skip
LIMITS = tuple(
    SocketSpec(
        f"Limit {end}", "Float", 0.0, f"Where the curve {verb}, measured from Center along the flat shape",
        low=-FARTHEST, high=FARTHEST, subtype="DISTANCE", panel="Shape",
    )
    for end, verb in (("Start", "starts"), ("End", "ends"))
)  # fmt: skip
ROLL_GAP = SocketSpec(
    "Roll Gap", "Float", 0.0, "Winds the circle inward into a roll, whose turns are this far apart",
    low=0, high=FARTHEST, subtype="DISTANCE", panel="Shape",
)  # fmt: skip

TOLERANCE = SocketSpec(
    "Tolerance", "Float", 0.0001,
    "Coarse geometry is divided until it is this close to the curve",
    low=1e-7, high=1e6, subtype="DISTANCE", panel="Quality",
)  # fmt: skip
MAX_FACES = SocketSpec(
    "Max Faces", "Int", 250_000,
    "Division stops at this many faces. A mesh that has more already is bent as it is",
    low=0, high=10_000_000, panel="Quality",
)  # fmt: skip
SUBDIVIDE = SocketSpec(
    "Subdivide", "Bool", False,
    "Always divide evenly, never into slices. Makes more faces, but carries vertex colors, "
    "vertex groups and other vertex attributes over to the new vertices",
    panel="Quality",
)  # fmt: skip
MAX_ANGLE = SocketSpec(
    "Max Angle", "Float", math.radians(6), "No slice turns by more than this, however small the radius",
    low=math.radians(0.1), high=math.tau, subtype="ANGLE", panel="Quality", earlier=math.tau,
)  # fmt: skip
STEADY = SocketSpec(
    "Steady", "Bool", True,
    "Divide once for all keyframes of the curve and the limits, which motion blur needs",
    panel="Quality", earlier=False,
)  # fmt: skip

# The add-on keeps these up to date: nodes can't see keyframes, materials or children.
_SEEN = "Automatic"
KEEP_VERTICES = SocketSpec(
    "Keep Vertices",
    "Bool",
    False,
    "Don't divide: the vertices or faces carry instances or combed hair",
    panel=_SEEN,
)
# An attribute with which Bake asks for the Generated coordinates of a render.
AS_RENDERED = "curved_screen_as_rendered"
# An attribute of Grease Pencil layers: the matrix of each one's parent.
LAYER_PARENT = "curved_screen_layer_parent"
KEEP_INDICES = SocketSpec(
    "Keep Indices",
    "Bool",
    False,
    "Divide so that children still find the vertices that they hang on",
    panel=_SEEN,
)
MOVING = SocketSpec(
    "Moving", "Bool", False, "The mesh changes on every frame, so divide it in the quickest way", panel=_SEEN
)
KEEP_GENERATED = SocketSpec(
    "Keep Generated", "Bool", False,
    "Renders take Generated texture coordinates from the flat shape. Needs the object's Add Rest Position",
    panel=_SEEN,
)  # fmt: skip
TIGHTEST = tuple(
    SocketSpec(f"Tightest {name}", "Float", 0.0, "Of all keyframes", panel=_SEEN)
    for name in ("Curvature", "Vertical Curvature")
)
SWEPT = tuple(
    SocketSpec(f"Swept {end}", "Float", 0.0, "Of all keyframes of the limits", panel=_SEEN)
    for end in ("Start", "End")
)
MIDDLE = SocketSpec(
    "Middle", "Object", description="Marks the middle and the size of a bend of several objects", panel=_SEEN
)
STEPPED = SocketSpec(
    "Divide in Steps", "Bool", True,
    "Divide for the radius rounded down to 1, 2, 5, 10 and so on. Dragging is quicker, for a few more faces",
    panel="Quality", earlier=False,
)  # fmt: skip
KEPT = SocketSpec(
    "Kept Division", "Object", description="Holds the divided mesh during playback or a drag", panel=_SEEN
)
WIDEST = SocketSpec("Widest Angle", "Float", 0.0, "Of all keyframes", panel=_SEEN)
FOLD = SocketSpec(
    NUMBER,
    "Int",
    0,
    "Counts an object's bends. The limits of those with a number go by the flat shape",
    panel=_SEEN,
)
AROUND = SocketSpec("Around", "Object", description="Marks the axis that a label slides round", panel=_SEEN)
LIFT = SocketSpec("Label Offset", "Float", 0.0, "The part of the radius that lifts a label", panel=_SEEN)

# The group's own defaults are those of Bend Object. A bend that a script adds starts with these instead.
SCRIPT_DEFAULTS = {"Hold Angle": False, "Center": "ORIGIN"}
DIVISION_INPUTS = (TOLERANCE, MAX_FACES, SUBDIVIDE)
UPKEEP_INPUTS = (MAX_ANGLE, STEADY, KEEP_VERTICES, KEEP_INDICES, KEEP_GENERATED, *TIGHTEST)
SHAPE_INPUTS = (ARCH, CENTER, DIRECTION, CONE, USE_LIMITS, *LIMITS)
