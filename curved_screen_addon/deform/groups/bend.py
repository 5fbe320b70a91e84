"""The reusable bend: a modifier, and a node group for users' own trees."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.arrays import Value
from ...core.bend import FLAT
from ...nodes.socket_spec import GEOMETRY
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, clamped_input, menu_input
from . import inputs as specs
from .bend_facing import AUTO_FACING
from .bend_geometry import deform, in_own_space
from .bend_label import LABEL
from .bend_measure import HELD_RADIUS, INNERMOST, WARNINGS
from .bend_normals import has_attribute
from .bend_parts import BEND_POINT, MAPPING
from .bend_space import SPACE
from .divide_measure import FullCurve, Span

# Where each point was before the first fold.
_UNFOLDED = ".curved_screen_flat"


class _Shape(NamedTuple):
    """The spaces and the radius that the settings come to. `tightest` is the radius to divide for."""

    to_flat: Socket
    to_bent: Socket
    radius: Socket
    tightest: Socket
    # Whether the result lies elsewhere than the flat shape, as a ring about its origin and a label do.
    is_moved: Socket
    is_label: Socket
    # A label's flat space without the lean.
    upright: Socket


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Limits. Without any, the whole shape lies within them"):
        is_limited, gap = graph.input("Use Limits"), clamped_input(graph, specs.ROLL_GAP)
        start, end = (graph.input(spec.name) for spec in specs.LIMITS)
        low = graph.switch(is_limited, np.minimum(start, end), -specs.FARTHEST)
        limits = Span(is_limited, low, graph.switch(is_limited, np.maximum(start, end), specs.FARTHEST))
        span = _widened(graph, limits, *(graph.input(spec.name) for spec in specs.SWEPT))
    with graph.frame("A fold measures the shape as it was before the other folds"):
        geometry = graph.add("GeometryNodeRealizeInstances", {0: graph.input("Geometry")})
        is_fold, unfolded = (
            graph.switch(is_limited, graph.input(specs.FOLD.name) > 0, False),
            _unfolded_position(graph),
        )
        flat = graph.switch(is_fold, graph.move(geometry, unfolded), geometry)
        geometry = graph.switch(is_fold, _with_unfolded(geometry, unfolded), geometry)
    shape = _shape(graph, flat, limits, gap)
    with graph.frame("Curvature"):
        amount, full_vertical = clamped_input(graph, specs.AMOUNT), _curvature(graph.input("Vertical Radius"))
        vertical = full_vertical * amount
        settings = {
            "To Flat": shape.to_flat,
            "Curvature": _curvature(shape.radius) * amount,
            "Vertical Curvature": vertical,
            "Gap": gap,
            **limits.sockets(),
        }
        geometry = WARNINGS.call(
            graph, {"Geometry": geometry, "Flat": flat, "Reversed": start > end, **settings}
        )[0]
    with graph.frame("Divided for the full curve, so that the vertices stay while it is animated"):
        full, keyed = _curvature(shape.tightest), graph.input(specs.TIGHTEST[0].name)
        rim = np.where(abs(keyed) >= abs(full) * 0.9999, keyed, full)
        roll = {"To Flat": shape.to_flat, "Curvature": rim, "Low": span.low, "High": span.high, "Gap": gap}
        full = graph.switch(gap > 0, INNERMOST.call(graph, {"Geometry": flat, **roll})[0], full)
        is_stepped = graph.input(specs.STEPPED.name)
        curve = FullCurve(shape.to_flat, full, full_vertical, clamped_input(graph, specs.TOLERANCE))
    with graph.frame("A sheet's normals only turn, which saves time"):
        box = graph.bounds(geometry)
        width, depth, height = abs(graph.direction_in(shape.to_flat, box["Max"] - box["Min"]))
        is_sheet = (depth < (width + height) * 1e-7) & ~has_attribute(geometry, "custom_normal")

    def bulge(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        inputs = {"Position": position, "Normal": normal, "Curvature": 0, "Vertical Curvature": vertical}
        bulged = BEND_POINT.call(graph, inputs)
        return bulged["Position"], bulged["Normal"]

    def mapping(position: Socket, normal: Socket) -> tuple[Socket, Socket]:
        # A label takes its curve from bottom to top before it leans, and so lies true on any part of a ball.
        bulged = in_own_space(shape.upright, bulge)(position, normal)
        is_bulged = graph.switch(shape.is_label, abs(full_vertical) > 0, False)
        shift, _, _ = graph.direction_in(shape.to_flat, unfolded - graph.position())
        inputs = {
            "Position": graph.switch(is_bulged, bulged[0], position),
            "Normal": graph.switch(is_bulged, bulged[1], normal),
            "Vertical Curvature": graph.switch(is_bulged, 0.0, vertical),
            "Shift": graph.switch(is_fold, shift, 0.0),
            # A part of a group seldom lies so that the quick way fits, and looking for that takes time.
            "General": shape.is_moved | _relative(graph, "Origin")[1],
        }
        bent = MAPPING.call(
            graph, {**settings, **inputs, "To Bent": shape.to_bent, "Sheet": is_sheet, "Fold": is_fold}
        )
        return bent["Position"], bent["Normal"]

    return {"Geometry": deform(graph, geometry, curve, mapping, span=span, is_stepped=is_stepped)}


def _shape(graph: Graph, flat: Socket, limits: Span, gap: Socket) -> _Shape:
    with graph.frame("Flat space: scaled, about the center, facing -Y, with the curve along X"):
        turns = {**specs.FACINGS, "AUTO": AUTO_FACING.call(graph, {"Geometry": flat})[0]}
        center = menu_input(graph, specs.CENTER, "INT", specs.CENTER.numbers)
        is_held, cone = graph.input("Hold Angle"), clamped_input(graph, specs.CONE)
        inputs = {
            **{name: graph.input(name) for name in ("Keep Radius", "Origin", "Arch", "Middle", "Direction")},
            "Turn": menu_input(graph, specs.FACING, "ROTATION", turns),
            "Centered": center > specs.CENTER.numbers["ORIGIN"],
            # The lean needs only the sign.
            "Radius": graph.switch(is_held, graph.input("Angle"), graph.input("Radius")),
        }
        space = SPACE.call(graph, {**inputs, "Geometry": flat, "Cone": cone})
        to_bent = space["To Bent"]
    with graph.frame("While the angle is held, the radius follows from it"):
        origin, has_origin = _relative(graph, "Origin")
        inputs = {
            **{name: graph.input(name) for name in ("Middle", "Angle")},
            "Widest": graph.input(specs.WIDEST.name),
            "Slanted": has_origin | (abs(graph.input("Direction")) > 0),
        }
        extent = {"Geometry": flat, "To Bent": to_bent, "Low": limits.low, "High": limits.high, "Gap": gap}
        held = HELD_RADIUS.call(graph, {**inputs, **extent})
        radius = graph.switch(is_held, held["Radius"], graph.input("Radius"))
    with graph.frame("A ring has the center of its circle at the origin"):
        is_ring = center >= specs.CENTER.numbers["RING"]
        step = graph.point_in(graph.product(to_bent, origin), graph.vector((0, 0, 0))) + graph.vector(
            (0, radius, 0)
        )
        to_bent = graph.switch(is_ring, graph.product(graph.matrix(Translation=-step), to_bent), to_bent)
    with graph.frame("A label lies on the wall of its object"):
        axis, is_label = _relative(graph, "Around")
        curve = {"Radius": radius, "Vertical Radius": graph.input("Vertical Radius"), "Cone": cone}
        label = LABEL.call(graph, {"Axis": axis, "To Bent": space["To Bent"], **curve})
        radius = graph.switch(is_label, label["Radius"], radius)
        return _Shape(
            to_flat=graph.switch(is_label, label["To Flat"], space["To Flat"]),
            to_bent=graph.switch(is_label, label["To Bent"], to_bent),
            radius=radius,
            tightest=graph.switch(is_held, held["Tightest"], radius),
            is_moved=is_ring | is_label,
            is_label=is_label,
            upright=graph.switch(is_label, label["Upright"], to_bent),
        )


def _relative(graph: Graph, name: str) -> tuple[Socket, Socket]:
    """Returns the matrix of an input's object in this one's space, and whether there is such an object."""
    info = graph.object_info(name, "RELATIVE")
    return info["Transform"], graph.vector_math("LENGTH", info["Scale"]) > 0


def _curvature(radius: Socket) -> Socket:
    """Returns `core.bend.curvature`, in fewer nodes. Each node that runs costs time on every frame."""
    return radius.graph.switch(abs(radius) < FLAT, 0.0, 1 / radius)


def _unfolded_position(graph: Graph) -> Socket:
    stored = graph.node("GeometryNodeInputNamedAttribute", {"Name": _UNFOLDED}, data_type="FLOAT_VECTOR")
    return graph.switch(stored["Exists"], stored[0], graph.position())


def _with_unfolded(geometry: Socket, unfolded: Socket) -> Socket:
    """Stores the flat places for the next fold. Slicing a mesh keeps only what is on its corners."""
    graph = geometry.graph
    on_corners, on_points = (
        graph.store(geometry, _UNFOLDED, unfolded, "FLOAT_VECTOR", domain) for domain in ("CORNER", "POINT")
    )
    return graph.switch(graph.sizes(geometry)["Face Count"] > 0, on_corners, on_points)


def _widened(graph: Graph, limits: Span, start: Value, end: Value) -> Span:
    is_swept = start < end
    return limits._replace(
        low=graph.switch(is_swept, np.minimum(start, limits.low), limits.low),
        high=graph.switch(is_swept, np.maximum(end, limits.high), limits.high),
    )


BEND = TreeSpec(
    "Curved Screen Bend",
    5,
    "Bend geometry round a true circle",
    (
        GEOMETRY, specs.RADIUS, specs.AMOUNT, specs.VERTICAL_RADIUS, specs.FACING, specs.KEEP_RADIUS, specs.ORIGIN,
        *specs.DIVISION_INPUTS, *specs.SHAPE_INPUTS, *specs.UPKEEP_INPUTS, *specs.SWEPT, specs.MIDDLE,
        specs.STEPPED, specs.KEPT,
        specs.ANGLE, specs.HOLD_ANGLE, specs.ROLL_GAP, specs.WIDEST, specs.AROUND, specs.LIFT, specs.FOLD,
        specs.MOVING,
    ),
    _build,
    is_listed=True,
)  # fmt: skip
