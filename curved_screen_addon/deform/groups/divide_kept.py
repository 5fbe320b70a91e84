"""Reads a division from a helper object instead of making it again. `kept_division.py` looks after the helpers.

The nodes compare the vertices and the settings with those that the helper's mesh was divided for. If the helper
is empty or only the settings differ, they divide, and leave on the result all that it takes to fill the helper.
"""

from collections.abc import Mapping

from ...blender.versions import CAN_SET_NORMALS
from ...nodes.socket_spec import SocketSpec
from ...nodes.tracer import Graph, Socket
from ...nodes.tree import TreeSpec
from .divide import DIVIDE
from .inputs import KEPT

_PREFIX = "curved_screen_kept_"
FLAT_POSITION = f"{_PREFIX}position"
_NORMAL, _SOURCE, _SETTINGS, _PLACE, _DIVIDED, _TOO_COARSE = (
    _PREFIX + name for name in ("normal", "source", "settings", "place", "divided", "too_coarse")
)
# A matrix is known by where it takes this point, which lies on no likely axis.
_PROBE = (0.618, 0.414, 0.732)
# Moving a group changes its members' matrices by this much, through rounding alone.
_NOISE = 3e-6


def _build(graph: Graph) -> Mapping[str, Socket]:
    with graph.frame("Divide"):
        inputs = {spec.name: graph.input(spec.name) for spec in DIVIDE.inputs}
        made = DIVIDE.call(graph, inputs)
        helper = graph.object_info(KEPT.name)
        has_helper = graph.add("GeometryNodeIsViewport") & (graph.vector_math("LENGTH", helper["Scale"]) > 0)
    with graph.frame("Or take what is kept"):
        results = {spec.name: made[spec.name] for spec in DIVIDE.outputs}
        kept = _LOOK_UP.call(graph, {**inputs, "Kept": helper["Geometry"]})
        is_kept = graph.switch(has_helper, kept["Found"], False)
        mesh, normal, is_too_coarse = (
            graph.switch(is_kept, kept[name], results[name]) for name in ("Mesh", "Normal", "Too Coarse")
        )
    with graph.frame("What the helper needs, if it is to be filled"):
        noted = graph.store(made["Mesh"], _NORMAL, made["Normal"], "FLOAT_VECTOR", "CORNER")
        for name, value, kind in (
            (FLAT_POSITION, graph.position(), "FLOAT_VECTOR"),
            (_SOURCE, kept["Source"], "INT"),
            (_SETTINGS, kept["Settings"], "INT"),
            (_PLACE, kept["Place"], "FLOAT_VECTOR"),
            (_DIVIDED, made["Divided"], "BOOLEAN"),
            (_TOO_COARSE, made["Too Coarse"], "BOOLEAN"),
        ):
            noted = graph.store(noted, name, value, kind)
        mesh = graph.switch(graph.switch(has_helper, kept["Wanted"], False), noted, mesh)
    with graph.frame("Blender leaves a group as soon as it has its outputs, so wait for the warning"):
        message = "Max Faces is too low for this Tolerance: the curve is coarser"
        is_shown = graph.add("GeometryNodeWarning", {"Show": is_too_coarse, "Message": message})
        return {"Mesh": graph.switch(is_shown, mesh, mesh), "Normal": normal}


def _build_look_up(graph: Graph) -> Mapping[str, Socket]:
    def stored(name: str, kind: str) -> Socket:
        return graph.sample(kept, graph.attribute(name, kind), 0, kind)

    def is_same(name: str, number: Socket) -> Socket:
        operands = {"A": stored(name, "INT"), "B": number}
        return graph.add("FunctionNodeCompare", operands, data_type="INT", operation="EQUAL")

    with graph.frame("What the division depends on"):
        mesh, kept, creases = graph.input("Mesh"), graph.input("Kept"), graph.input("Creases")
        source = _checksum(mesh, graph.sizes(mesh)["Face Corner Count"])
        numbers = [graph.input(spec.name) for spec in DIVIDE.inputs if spec.kind in ("Float", "Int", "Bool")]
        settings = _hash(numbers)
        has_creases = graph.sizes(creases, component="POINTCLOUD")[0] > 0
        settings = graph.switch(has_creases, _checksum(creases, settings), settings)
        place = graph.point_in(graph.input("To Flat"), _PROBE)
    with graph.frame("Compare"):
        is_same_source = is_same(_SOURCE, source)
        is_same_place = graph.vector_math("DISTANCE", stored(_PLACE, "FLOAT_VECTOR"), place) < _NOISE
        is_found = is_same_source & is_same(_SETTINGS, settings) & is_same_place
        is_empty = graph.sizes(kept)["Point Count"] < 1
    with graph.frame("The mesh as it was divided, or the source if that was fine enough"):
        divided, normal = graph.capture(kept, graph.attribute(_NORMAL, "FLOAT_VECTOR"), "VECTOR", "CORNER")
        removal = {"Geometry": divided, "Name": f"{_PREFIX}*"}
        divided = graph.add("GeometryNodeRemoveAttribute", removal, pattern_mode="WILDCARD")
        # Blender 4.3 changes the shading even of a fine mesh, and sets no normals that would spoil the kept one.
        is_divided = stored(_DIVIDED, "BOOLEAN") if CAN_SET_NORMALS else True
        return {
            "Mesh": graph.switch(is_divided, divided, mesh),
            "Normal": graph.switch(is_divided, normal, graph.add("GeometryNodeInputNormal")),
            "Too Coarse": stored(_TOO_COARSE, "BOOLEAN"),
            "Found": is_found,
            "Wanted": is_empty | (is_same_source & ~is_found),
            "Source": source,
            "Settings": settings,
            "Place": place,
        }


def _hash(numbers: list[Socket]) -> Socket:
    """Hashes up to 16 numbers."""
    graph = numbers[0].graph
    cells = graph.add("FunctionNodeCombineMatrix", dict(enumerate(numbers)))
    return graph.add("FunctionNodeHashValue", {"Value": cells}, data_type="MATRIX")


def _checksum(geometry: Socket, seed: Socket) -> Socket:
    """Hashes the positions of the points, in their order."""
    graph = geometry.graph
    inputs = {"Value": graph.position(), "Seed": graph.add("GeometryNodeInputIndex")}
    each = graph.add("FunctionNodeHashValue", inputs, data_type="VECTOR")
    total = graph.node("GeometryNodeAccumulateField", {"Value": each}, data_type="INT")["Total"]
    inputs = {"Value": graph.sample(geometry, total, 0, "INT"), "Seed": seed}
    return graph.add("FunctionNodeHashValue", inputs, data_type="INT")


_MESH, _NORMALS, _, _WARNS = DIVIDE.outputs
_LOOK_UP = TreeSpec(
    "Bend Look Up Division",
    2,
    "Whether a kept mesh is the division that is asked for",
    (*DIVIDE.inputs, SocketSpec("Kept", "Geometry")),
    _build_look_up,
    outputs=(
        _MESH, _NORMALS, _WARNS,
        SocketSpec("Found", "Bool"),
        SocketSpec("Wanted", "Bool", description="This division should be kept instead"),
        SocketSpec("Source", "Int"), SocketSpec("Settings", "Int"), SocketSpec("Place", "Vector"),
    ),
    is_modifier=False,
)  # fmt: skip

DIVIDE_ONCE = TreeSpec(
    "Bend Divide Once",
    2,
    "Divide a coarse mesh, unless its division has been kept",
    (*DIVIDE.inputs, KEPT._replace(panel="")),
    _build,
    outputs=(_MESH, _NORMALS),
    is_modifier=False,
)
