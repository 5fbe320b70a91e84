"""Automatic facing: across the thinnest side of a shape, and toward its front if it has one."""

from collections.abc import Iterable, Mapping

import numpy as np

from ...core.arrays import Value
from ...nodes.socket_spec import GEOMETRY, SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .inputs import FACINGS

# Sizes this close count as equal.
_ALIKE = 1.1


def facing_place(size: Iterable[Value], front: Iterable[Value]) -> Value:
    """Returns a place in `FACINGS`. `front` is the mean normal: of length 1 for a sheet, and 0 for a closed shape."""
    (x, y, z), (a, b, c) = size, front
    thin = np.minimum(np.minimum(x, y), z) * _ALIKE + np.maximum(np.maximum(x, y), z) * 1e-5
    # Facing Y or Z, the arc runs along X; facing X, along Y. A bar should bend along its length.
    is_x = (z > thin) | ((x <= thin) & (y > x * _ALIKE))
    x_or_z = np.where(is_x, np.where(a < -0.1, 2, 3), np.where(c < -0.1, 4, 5))
    return np.where(y <= thin, np.where(b > 0.1, 1, 0), x_or_z)


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Size in the world, and mean normal"):
        geometry, area = graph.input("Geometry"), graph.add("GeometryNodeInputMeshFaceArea")
        box = graph.bounds(geometry)
        scale = graph.object_info(graph.add("GeometryNodeSelfObject"))["Scale"]
        normal, whole = (
            graph.statistic(geometry, field, domain="FACE")["Sum"]
            for field in (graph.add("GeometryNodeInputNormal") * area, area)
        )
    with graph.frame("The turn that makes it face -Y"):
        chosen = facing_place((box["Max"] - box["Min"]) * abs(scale), normal / whole)
        turn = graph.vector((0, 0, 0))
        for place, angles in enumerate(FACINGS.values()):
            turn = graph.switch(chosen > place - 0.5, angles, turn)
        return {"Turn": turn}


AUTO_FACING = TreeSpec(
    "Bend Facing",
    1,
    "The turn that makes the thinnest side of a shape face -Y",
    (GEOMETRY,),
    _build,
    outputs=(SocketSpec("Turn", "Rotation"),),
    is_modifier=False,
)
