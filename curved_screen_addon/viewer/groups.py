"""A screen laid flat, whose material sends each camera ray from the eye through that point of the real screen."""

import numpy as np
from bpy.types import Material

from ..blender.versions import node_tree_of
from ..nodes.layout import tidy
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec
from ..screen.groups.screen_mesh import position
from ..screen.groups.sheet import SHEET_INPUTS, sheet

_EYE, _RAY = "curved_screen_eye", "curved_screen_ray"


def _build_portal(graph: Graph) -> dict[str, Socket]:
    with graph.frame("Rays from the eye"):
        mesh, point = sheet(graph)
        world = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Screen")})["Transform"]
        eye = graph.node("GeometryNodeObjectInfo", {"Object": graph.input("Viewer")})["Location"]
        ray = graph.add("FunctionNodeTransformPoint", {0: point, 1: world}) - eye
        mesh = graph.store(graph.store(mesh, _EYE, eye, "FLOAT_VECTOR"), _RAY, ray, "FLOAT_VECTOR")
    with graph.frame("A backing without rays, for the pixels that the display lacks"):
        u, v, depth = position(graph)
        backing = graph.move(graph.add("GeometryNodeMeshGrid"), (u * 8, v * 8, -0.005))
        mesh = graph.add(
            "GeometryNodeJoinGeometry", {0: [mesh, graph.switch(graph.input("Source"), backing, None)]}
        )
    with graph.frame("One unit wide, with square pixels"):
        mesh = graph.move(mesh, (u - 0.5, (v - 0.5) * graph.input("Rows") / graph.input("Columns"), depth))
        return {
            "Geometry": graph.add("GeometryNodeSetMaterial", {0: mesh, "Material": graph.input("Material")})
        }


PORTAL = TreeSpec(
    name="Curved Screen Portal",
    version=2,
    description="A screen laid flat, with the ray from the viewer through each of its points",
    inputs=(
        GEOMETRY,
        SocketSpec("Screen", "Object", description="The screen whose content is rendered"),
        SocketSpec("Viewer", "Object", description="Its origin is the eye"),
        SocketSpec("Columns", "Int", 1920, "Pixels across the picture", 1),
        SocketSpec("Rows", "Int", 1080, "Pixels from top to bottom", 1),
        SocketSpec("Material", "Material", description="Sends each camera ray on from the eye"),
        *SHEET_INPUTS[3:],
    ),
    build=_build_portal,
)


def fill_portal_material(material: Material) -> None:
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    eye, ray = (graph.node("ShaderNodeAttribute", attribute_name=name)["Vector"] for name in (_EYE, _RAY))
    # Before Blender 5, the portal hands on its direction at any length.
    direction = graph.vector_math("NORMALIZE", ray)
    portal = graph.add("ShaderNodeBsdfRayPortal", {"Position": eye, "Direction": direction})
    has_ray = np.sign(graph.vector_math("LENGTH", ray))
    shader = graph.add("ShaderNodeMixShader", {0: has_ray, 1: graph.add("ShaderNodeHoldout"), 2: portal})
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    tidy(tree)
