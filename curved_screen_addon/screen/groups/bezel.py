"""Grows a bezel out of the rim of a screen's flat boxes, before they are bent into place."""

import numpy as np

from ...core.segments import half_height
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import helper
from .profile import SHAPE, carried, gaps_of, segment_of, unpack_figures
from .screen_mesh import face_normal

# A face whose normal is this near to X is a box's end, and not the first face of a round corner.
_END = 0.9999


def _build_bezel(graph: Graph) -> dict[str, Socket]:
    figures, segment = unpack_figures(graph.input("Shape")), segment_of(carried(graph))
    low, high, bezel = (graph.input(name) for name in ("Low", "High", "Bezel"))
    with graph.frame("Its width at a box's ends. Two neighbours share their gap"):
        are_outer = segment.low <= low, segment.high >= high
        left, right = (
            np.where(is_outer, bezel, np.minimum(bezel, gap * 0.5))
            for is_outer, gap in zip(are_outer, gaps_of(carried(graph)), strict=True)
        )
        a, _, c = face_normal(graph)
        on_left, on_right = (
            graph.add("GeometryNodeFieldOnDomain", {0: is_end}, data_type="BOOLEAN", domain="FACE")
            for is_end in (a < -_END, a > _END)
        )
        sideways = on_right * right - on_left * left
    with graph.frame("How far each point of the outline moves. Blender's x / 0 is 0"):
        (x, _, z), corner = graph.position(), figures.corner
        reach = half_height(x, low, high, figures.height, corner)
        outward = (np.maximum(x - high + corner, 0) - np.maximum(low + corner - x, 0)) / corner
        upward, level = 1 - (figures.height * 0.5 - reach) / corner, z / reach
        lower = np.where(graph.input("Chin") > 0, graph.input("Chin") - bezel, 0.0)
        across = np.where(abs(outward) > 0, outward * bezel, sideways)
        offset = graph.vector((across, 0.0, bezel * upward * level - lower * (1 - level) * 0.5))
        mesh, offset = graph.capture(graph.input("Geometry"), offset, "VECTOR")
    with graph.frame("Extrude the rim, so that the new faces have its material and no area in UV space"):
        # The matrix that the widths come from can't be averaged over a face.
        at_left, at_right, _ = graph.on_domain((left, right, 0.0), "POINT")
        is_side = (on_left & (at_left > 0)) | (on_right & (at_right > 0))
        is_framed = is_side | (c < -0.01) | ((c > 0.01) & (bezel > 0))
        inputs = {"Mesh": mesh, "Selection": is_framed, "Offset Scale": 0, "Individual": False}
        grown = graph.node("GeometryNodeExtrudeMesh", inputs)
        inputs = {"Geometry": grown[0], "Selection": grown["Top"], "Offset": offset}
        mesh = graph.add("GeometryNodeSetPosition", inputs)
    with graph.frame("A sheet was given a body to have a rim"):
        _, y, _ = graph.position()
        return {"Geometry": graph.delete(mesh, graph.input("Sheet") & (y > 0.5))}


_INPUTS = (GEOMETRY, SHAPE, *map(SocketSpec, ("Low", "High", "Bezel", "Chin")), SocketSpec("Sheet", "Bool"))
BEZEL = helper("Bezel", 1, "A frame round a screen's flat boxes", _INPUTS, _build_bezel)
