"""The node group of a smooth screen."""

import math

import numpy as np

from ...core.arrays import Value
from ...core.base_mesh import UNIT
from ...core.bend import arc, curvature
from ...core.segments import Section, fitting_corner
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec, helper, reader
from .bezel import BEZEL
from .frame import base_mesh_shift, bend_framing, kept_scale, own_transform
from .inputs import LARGEST, SCREEN_INPUTS, SMALLEST, ScreenFigures, screen_figures, wing_names
from .profile import TracedProfile, geometry_of, pack_figures, point_count, publish
from .screen_mesh import with_normals, with_uv
from .slabs import bent_slabs, flat_slabs

# A vertical curve gets a row for each such angle, up to a limit.
_ROW_ANGLE, _MOST_ROWS = math.radians(0.5), 256
# The inputs that are 0 on a plain slab.
_OTHERS = (*wing_names("Left"), *wing_names("Right"), "Vertical Radius", "Corner Radius", "Bezel", "Chin")


def _build_screen(graph: Graph) -> dict[str, Socket]:
    """Bends the base mesh while that is the slab that is wanted, which is twice as fast as building one.

    A mesh this small costs by the node, so values go three at a time where they can.
    """
    # All inputs come from one node, and go to the builder last. Else Blender 4.5 searches that at each change.
    given, read = {each.name: graph.input(each.name) for each in SCREEN_INPUTS}, reader(graph, SCREEN_INPUTS)
    base_mesh, scale = given["Geometry"], kept_scale(graph, own_transform(graph)["Scale"])
    resolution, amount = (read("Resolution X"), read("Resolution Y")), read("Amount")
    with graph.frame("Is the base mesh the slab that is wanted?"):
        faces = graph.add("ShaderNodeMath", {0: given["Segments"], 1: 4, 2: 2}, operation="MULTIPLY_ADD")
        misfits = [
            graph.sizes(base_mesh)["Face Count"] - faces,
            base_mesh_shift(graph, base_mesh),
            given["Thickness"] <= 0,
            point_count(geometry_of(given["Table"]), "MESH"),
            *(given[name] for name in _OTHERS),
        ]
        is_other: Value = 0.0
        for first in range(0, len(misfits), 3):
            three = graph.vector(misfits[first : first + 3])
            is_other = graph.vector_math("MULTIPLY_ADD", three, three, is_other)
    with graph.frame("Flat slab. Scale comes before the bend"):
        size = graph.vector([given[name] for name in ("Width", "Thickness", "Height")])
        width, _, height = size = np.minimum(np.maximum(size, (SMALLEST, 0.0, SMALLEST)), LARGEST) * scale
        (across, _, _), k = scale, curvature(given["Radius"], amount)
        figures = ScreenFigures(width, height, k, 0.0, 0.0, Section(), Section(), 0.0, amount, across)
        unit = graph.attribute(UNIT, "FLOAT_VECTOR")
        (x, y, z), (u, _, v) = unit * size, unit + 0.5
        mesh = with_uv(graph, base_mesh, (u, v), width / height, resolution)
    with graph.frame("Bend, and divide the scale out again. A slab's normals only turn"):
        inputs = {"Vector": graph.on_domain(graph.add("GeometryNodeInputNormal"), "FACE"), "Angle": x * k}
        turned = graph.add("ShaderNodeVectorRotate", inputs, rotation_type="Z_AXIS", invert=True)
        mesh = with_normals(graph, mesh, turned * scale)
        mesh = graph.move(mesh, graph.vector((*arc(x, y, k), z)) / scale)
        unscale = graph.matrix(Scale=1 / scale)
        mesh = publish(graph, mesh, pack_figures(graph, figures), unscale)
    with graph.frame("Any other screen is built anew"):
        return {"Geometry": graph.switch(is_other, BUILT.call(graph, given)[0], mesh)}


def _build_any_screen(graph: Graph) -> dict[str, Socket]:
    read = reader(graph, SCREEN_INPUTS)
    with graph.frame("Scale comes before the bend"):
        framed = bend_framing(graph, graph.input("Geometry"))
        across, deep, up = framed.scale
    with graph.frame("Shape"):
        figures = screen_figures(read, across, up)
        profile = TracedProfile(pack_figures(graph, figures), graph.input("Table"))
        widths = (end.high - end.low for end in (profile.first, profile.last))
        figures = figures._replace(corner=fitting_corner(figures.corner, figures.height, *widths))
    with graph.frame("Slabs"):
        # Counted without Amount, so that the mesh keeps its vertices while that is animated.
        angle = np.abs(figures.height * curvature(read("Vertical Radius")))
        rows = np.clip(2 * np.ceil(angle / (2 * _ROW_ANGLE)), 1, _MOST_ROWS)
        has_bezel, thickness = read("Bezel") + read("Chin") > 0, read("Thickness") * deep
        is_sheet = has_bezel & (thickness <= 0)
        depth = np.where(is_sheet, 1.0, thickness)
        counts = {"Thickness": depth, "Tiles": 1, "Columns": read("Segments"), "Rows": rows}
        mesh = flat_slabs(profile, figures, (read("Resolution X"), read("Resolution Y")), **counts)
    with graph.frame("Bezel"):
        outline = {"Shape": pack_figures(graph, figures), "Low": profile.low, "High": profile.high}
        widths_of_frame = {"Bezel": read("Bezel"), "Chin": read("Chin")}
        with_bezel = BEZEL.call(graph, {"Geometry": mesh, "Sheet": is_sheet, **outline, **widths_of_frame})[0]
    with graph.frame("Bend"):
        return {"Geometry": bent_slabs(graph.switch(has_bezel, with_bezel, mesh), figures, framed)}


BUILT = helper("Builder", 5, "Builds a screen of any settings", SCREEN_INPUTS, _build_any_screen)
SCREEN = TreeSpec(
    "Curved Screen", 4, "A display that bends to a radius and keeps its width along the arc",
    SCREEN_INPUTS, _build_screen,
)  # fmt: skip
