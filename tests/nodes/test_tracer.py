from dataclasses import replace

import bpy
import numpy as np
import pytest

from curved_screen_addon.core import bend
from curved_screen_addon.nodes.modifier import Inputs
from curved_screen_addon.nodes.socket_spec import GEOMETRY, SocketSpec
from curved_screen_addon.nodes.tree import KNOWN, TreeSpec
from tests.support.blender import add_object, evaluated

POINTS = np.random.default_rng(1).uniform(-1, 1, (200, 3))
RADIUS = SocketSpec("Radius", "Float", 2.0, low=-10, high=10, subtype="DISTANCE")


def formula(point, radius):
    x, y, z = bend.bend(point, bend.curvature(radius), bend.curvature(-3.0))
    return np.where((x > 0) & (z < 0.5), x, -x), np.clip(y, -0.5, 0.5) * 1 + 0, np.floor(z * 4) % 3


def build(graph):
    with graph.frame("Move"):
        position = formula(graph.add("GeometryNodeInputPosition"), graph.input("Radius"))
        moved = graph.add(
            "GeometryNodeSetPosition", {"Geometry": graph.input("Geometry"), "Position": position}
        )
    return {"Geometry": moved}


SPEC = TreeSpec("Test", 1, "", (GEOMETRY, RADIUS), build)
del KNOWN[SPEC.name]


@pytest.fixture(autouse=True)
def known(monkeypatch):
    monkeypatch.setitem(KNOWN, SPEC.name, SPEC)


@pytest.fixture
def inputs():
    mesh = bpy.data.meshes.new("Points")
    mesh.from_pydata(POINTS.tolist(), [], [])
    return Inputs.add(add_object("Points", mesh), SPEC, {"Radius": 1.5})


@pytest.mark.parametrize("radius", [1.5, -2.0, 0.0])
def test_traced_formula_matches_numpy(inputs, radius):
    inputs["Radius"] = radius
    expected = np.stack(formula(POINTS.T, radius), axis=1)
    assert evaluated(inputs.object).points == pytest.approx(expected, abs=1e-6)


def test_shared_terms_are_built_once_and_nodes_stand_apart(inputs):
    nodes = [node for node in inputs.modifier.node_group.nodes if node.type != "FRAME"]
    assert sum(getattr(node, "operation", "") == "SINE" for node in nodes) == 2
    assert len({tuple(node.location) for node in nodes}) == len(nodes)


def test_upgrade_keeps_values_and_keyframes(inputs):
    for frame, radius in ((1, 1.0), (11, 3.0)):
        inputs["Radius"] = radius
        inputs.object.keyframe_insert(inputs.path("Radius"), frame=frame)
    newer = replace(SPEC, version=2, inputs=(GEOMETRY, SocketSpec("Added", "Int", 7), RADIUS))
    newer.upgrade(inputs.modifier.node_group)
    bpy.context.scene.frame_set(6)
    assert Inputs(inputs.object, newer).read("Radius", "Added") == [pytest.approx(2.0), 7]


def test_renamed_sockets_work_and_a_deleted_one_reads_as_its_default_until_it_is_set(inputs):
    tree = inputs.modifier.node_group
    inputs["Radius"] = 2.5
    tree.name = tree.interface.items_tree["Radius"].name = "Mine"
    assert inputs["Radius"] == 2.5
    tree.interface.remove(tree.interface.items_tree["Mine"])
    assert inputs["Radius"] == RADIUS.default
    inputs["Radius"] = 1.0
    assert inputs["Radius"] == 1.0
