"""What a material reads of its object renders the same after a bake."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.nodes.tracer import Graph
from tests.support.bend import panel, primitive, text
from tests.support.blender import add_camera, add_object, render

pytestmark = pytest.mark.usefixtures("trees")


def coordinates(graph):
    found = graph.node("ShaderNodeTexCoord")
    checks = graph.node("ShaderNodeTexChecker", {"Scale": 2.7})[1]
    return found["Generated"] * 0.5 + found["Object"] * 0.3 + checks


def object_info(graph):
    info = graph.node("ShaderNodeObjectInfo")
    return abs(info["Location"]) * 0.2 + graph.vector_math("ADD", info["Color"], info["Object Index"])


def random_in_a_group(graph):
    group = bpy.data.node_groups.new("Dice", "ShaderNodeTree")
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    inner = Graph(group)
    # White Noise shows the least change in Random.
    dice = {"W": inner.node("ShaderNodeObjectInfo")["Random"]}
    inner.node("NodeGroupOutput", {0: inner.node("ShaderNodeTexWhiteNoise", dice, noise_dimensions="1D")[1]})
    return graph.add("ShaderNodeGroup", node_tree=group)


def paint(color, *objects):
    material = bpy.data.materials.new("Paint")
    graph = Graph(node_tree_of(material))
    graph.connect(material.node_tree.get_output_node("ALL"), {0: color(graph)})
    for obj in objects:
        obj.data.materials.append(material)
    return material


def pictures(folder, frames=(1,)):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(render(folder / "a.exr", (48, 48), 1)[..., :3])
    return np.array(found)


def assert_same(after, before):
    changed = np.argwhere(abs(after - before).max(axis=-1) > 0.02).tolist()
    assert before.std() > 0.1
    assert len(changed) <= 3 * len(before), changed


@pytest.mark.parametrize(
    ("color", "options"),
    [
        (coordinates, {"join": True}),
        (object_info, {"join": True}),
        (random_in_a_group, {"join": True}),
        (random_in_a_group, {}),
        (random_in_a_group, {"replace": True}),
    ],
)
def test_parts_instances_and_copies_keep_their_looks(color, options, tmp_path):
    root = add_object("Root", location=(0.1, 0, 0))
    card = panel("Kärtchen", 0.8, 0.6, parent=root, location=(0.7, 0, 1), color=(1, 0, 0, 1))
    bent = panel("Bent", 1, 0.6, parent=root, location=(0.8, 0, 0.2), pass_index=1)
    word = text("HI", 0, parent=root, location=(0.3, 0, -0.9))
    word.rotation_euler.x = np.pi / 2
    asset, tile = bpy.data.collections.new("Asset"), panel("Tile", 0.6, 0.3)
    asset.objects.link(tile)
    bpy.context.scene.collection.objects.unlink(tile)
    add_object(
        "Tiles", parent=root, location=(0.6, 0, -1.3), instance_type="COLLECTION", instance_collection=asset
    )
    material = paint(color, card, bent, word, tile)
    api.bend(bent, 0.5, "-Y", tolerance=0.01)
    api.mirror_children(root)
    add_camera((0, -4, 0), ortho_scale=3.2)
    before, count = pictures(tmp_path), len(material.node_tree.nodes)
    api.bake(root, **options)
    assert_same(pictures(tmp_path), before)
    assert len(material.node_tree.nodes) == count


def test_a_solid_keeps_its_textures(tmp_path):
    root, cube = add_object("Root"), primitive("cube", size=1, location=(0.4, 0, 0), rotation=(0, 0.3, 0))
    cube.parent = root
    paint(lambda graph: coordinates(graph) + random_in_a_group(graph), cube)
    api.mirror_children(root)
    # From above, the two share no plane.
    add_camera((0, 0, 4), (0, 0, 0), ortho_scale=2.4)
    before = pictures(tmp_path)
    api.bake(root, bisect=True)
    assert_same(pictures(tmp_path), before)


def test_a_bake_of_a_bake_keeps_its_random(tmp_path):
    inner = add_object("Inner", parent=(outer := add_object("Outer")), location=(0, 0, 0.8))
    paint(random_in_a_group, panel("Card", 1, 1, parent=inner, location=(0.7, 0, 0)))
    api.mirror_children(inner)
    api.bake(inner, replace=True)
    api.mirror_children(outer, axes="Z")
    add_camera((0, -4, 0), ortho_scale=3.2)
    before = pictures(tmp_path)
    api.bake(outer, join=True)
    assert_same(pictures(tmp_path), before)


def test_baked_frames_keep_generated_coordinates(tmp_path):
    card, bpy.context.scene.frame_end = panel("Card", 1, 1), 2
    paint(coordinates, card)
    row = card.modifiers.new("Row", "ARRAY")
    for frame, row.count in ((2, 2), (1, 1)):
        row.keyframe_insert("count", frame=frame)
    api.bend(card, 1, "-Y", tolerance=0.01)
    add_camera((0, -4, 0), ortho_scale=3.2)
    before = pictures(tmp_path, (2, 1))
    [baked] = api.bake(card)
    assert [each.name for each in baked.modifiers] == ["Baked Frames"]
    assert_same(pictures(tmp_path, (2, 1)), before)
