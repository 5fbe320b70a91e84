"""The bend's shape and normals, on every kind of object, and its refusals."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Euler

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS, grease_pencils
from curved_screen_addon.deform.groups.bend import BEND
from tests.support.bend import carried_normals, panel, primitive, text, unwrapped, wrapped
from tests.support.blender import add_camera, add_object, degrees_between, evaluated, values
from tests.support.scene import census, select

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]
# For each facing, the viewer's right, the direction away from the viewer, and up.
FRAMES = {
    "-Y": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "Y": [(-1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "X": [(0, 1, 0), (-1, 0, 0), (0, 0, 1)],
    "-X": [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
    "Z": [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
    "-Z": [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
}


def test_positions_match_the_formula():
    obj = primitive("monkey", size=1)
    flat = evaluated(obj).points
    random = np.random.default_rng(3)
    for facing in list(FRAMES) * 8:
        radius, vertical = random.choice([-1, 0, 1], 2) * 10 ** random.uniform(0, 2, 2) ** 2
        amount = random.uniform(0.01, 1)
        api.bend(obj, radius, facing, radius_vertical=vertical, amount=amount, max_faces=0)
        frame = np.array(FRAMES[facing])
        expected = wrapped(flat @ frame.T, radius / amount, vertical / amount) @ frame
        assert np.abs(evaluated(obj).points - expected).max() < 2e-6


@pytest.mark.skipif(not CAN_SET_NORMALS, reason="Blender 4.3 can't set normals")
@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize(
    ("radii", "scale"), [((2, 0), (1, 1, 1)), ((-3, 2.5), (2, 0.5, 1)), ((2, 0), (-1, 1, 3))]
)
def test_normals_on_a_sphere_agree_with_the_jacobian(smooth, radii, scale):
    obj = primitive("uv_sphere", radius=0.5)
    obj.scale = scale
    if smooth:
        obj.data.shade_smooth()
    flat = evaluated(obj)
    api.bend(obj, radii[0], "-Y", radius_vertical=radii[1], max_faces=0)
    expected = carried_normals(lambda points: wrapped(points, *radii), flat.corners, flat.normals)
    assert degrees_between(evaluated(obj).normals, expected).max() < 0.01


@pytest.mark.parametrize("scale", [(3, 1, 1), (-2, 0.1, 1), (0.01, 0.02, 0.01)])
def test_unapplied_scale_gives_a_true_circle(scale):
    obj = panel(parent=add_object("Parent", scale=scale), scale=(1.2, 1, 1))
    bend = api.bend(obj, radius=2)
    flat = unwrapped(evaluated(obj).points, 2)
    assert flat[:, 1] == pytest.approx(0, abs=1e-6)
    assert np.ptp(flat[:, 0]) == pytest.approx(2.4 * abs(scale[0]), rel=1e-5)
    bend.keep_radius = False
    assert unwrapped(evaluated(obj).points / scale / (1.2, 1, 1), 2)[:, 1] == pytest.approx(0, abs=1e-6)


def turned(obj, *rotation):
    obj.data.transform(Euler(np.radians(rotation)).to_matrix().to_4x4())
    return obj


def scaled(obj, *scale):
    obj.scale = scale
    return obj


@pytest.mark.parametrize(
    ("make", "facing"),
    [
        (lambda: primitive("plane"), "Z"),
        (lambda: primitive("plane", rotation=(1, 2, 3)), "Z"),
        (lambda: turned(primitive("plane"), 90, 0, 0), "-Y"),
        (lambda: turned(primitive("plane"), -90, 0, 0), "Y"),
        (lambda: turned(primitive("plane"), 0, -90, 0), "-X"),
        (lambda: primitive("cube"), "-Y"),
        (lambda: primitive("monkey"), "-Y"),
        (lambda: scaled(primitive("cube"), 1, 1, 0.1), "Z"),
        (lambda: scaled(primitive("cube"), 0.1, 2, 0.1), "X"),
        (lambda: text("I", extrude=2), "Z"),
    ],
)
def test_facing_is_chosen_from_the_shape(make, facing):
    assert api.bend(make()).facing == facing


def test_bending_again_changes_only_what_is_given():
    obj = panel()
    api.bend(obj, radius=np.float32(3), facing=" +z", tolerance=0.01)
    bend = api.bend(obj, amount=0.5)
    assert (bend.radius, bend.facing, bend.amount, len(obj.modifiers)) == (3, "Z", 0.5, 1)
    assert bend.tolerance == pytest.approx(0.01)


def test_defaults_follow_the_unit_scale():
    bpy.context.scene.unit_settings.scale_length = 0.01
    bend = api.bend(panel(width=200, height=100))
    assert (bend.radius, bend.tolerance) == pytest.approx((200, 0.01))
    assert len(evaluated(bend.object).faces) == 50


@pytest.mark.parametrize("bevel", [0, 0.02])
def test_curves_bend_between_their_points(bevel):
    data = bpy.data.curves.new("Line", "CURVE")
    data.dimensions, data.bevel_depth = "3D", bevel
    line = data.splines.new("POLY")
    line.points.add(1)
    line.points.foreach_set("co", (-2, 0, 0, 1, 2, 0, 0, 1))
    obj = add_object("Line", data)
    api.bend(obj)
    flat = unwrapped(evaluated(obj).points, 2)
    assert np.abs(flat[:, 1]).max() == pytest.approx(bevel, abs=1e-4)
    assert np.diff(np.sort(flat[:, 0])).max() < 0.127
    assert np.ptp(flat[:, 0]) == pytest.approx(4, abs=1e-4)


@pytest.mark.parametrize(("shift", "carried"), [(0, 0), (0.5, 0), (0.5, 0.3)])
def test_grease_pencil_bends(shift, carried):
    data = grease_pencils().new("Strokes")
    layer = data.layers.new("Layer")
    layer.translation = (shift - carried, 0, 0)
    layer.parent = add_object("Handle") if carried else None
    drawing = layer.frames.new(1).drawing
    drawing.add_strokes([2])
    drawing.attributes["position"].data.foreach_set("vector", (-2, 0, 0, 2, 0, 1))
    obj = add_object("Strokes", data)
    assert api.bend(obj).facing == "-Y"
    if carried:
        layer.parent.location.x = carried
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.layers[0]
    points = values(shown.frames[0].drawing.attributes["position"].data, "vector", 3) + shown.translation
    flat = unwrapped(points + np.array([carried, 0, 0]), 2)
    assert len(flat) > 30
    assert flat == pytest.approx(np.linspace((shift - 2, 0, 0), (shift + 2, 0, 1), len(flat)), abs=1e-5)


def test_group_works_in_a_users_tree_on_instances():
    tree = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeMeshCube", "GeometryNodeGeometryToInstance", "GeometryNodeGroup", "NodeGroupOutput")
    nodes = [tree.nodes.new(kind) for kind in kinds]
    nodes[2].node_tree = bpy.data.node_groups["Curved Screen Bend"]
    nodes[2].inputs["Angle"].default_value = 1 / 3
    for source, target in zip(nodes, nodes[1:], strict=False):  # noqa: RUF007
        tree.links.new(source.outputs[0], target.inputs[0])
    obj = panel()
    obj.modifiers.new("Mine", "NODES").node_group = tree
    assert np.abs(unwrapped(evaluated(obj).points, 3)).max(axis=1) == pytest.approx(0.5, abs=1e-5)


def test_every_node_is_in_a_labelled_frame():
    for tree in bpy.data.node_groups:
        if tree.name.startswith("Bend ") or BEND.describes(tree):
            nodes = [node for node in tree.nodes if node.type not in ("FRAME", "GROUP_OUTPUT")]
            assert all(node.parent and node.parent.label for node in nodes), tree.name
            assert all(link.is_valid for link in tree.links), tree.name


def test_bend_goes_after_a_pinned_modifier():
    obj = panel()
    obj.modifiers.new("Pinned", "SOLIDIFY").use_pin_to_last = True
    assert api.bend(obj).inputs.modifier == obj.modifiers[-1]


def test_suspect_shapes_are_reported():
    obj = primitive("cube", scale=(4, 0.5, 1))
    for radius, words in ((3, []), (1, ["360°"]), (-0.4, ["past the center", "360°"])):
        bend = api.bend(obj, radius, tolerance=0.1, center="MIDDLE")
        evaluated(obj)
        assert len(bend.warnings) == len(words)
        assert all(word in warning for word, warning in zip(words, bend.warnings, strict=True))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"radius": float("nan")}, "Radius"),
        ({"radius": float("inf")}, "Radius"),
        ({"radius": "2"}, "Radius"),
        ({"radius_vertical": 1e39}, "Vertical Radius"),
        ({"tolerance": 0}, "Tolerance"),
        ({"amount": 1.5}, "Amount"),
        ({"max_faces": 10**9}, "Max Faces"),
        ({"facing": "UP"}, "Facing"),
        ({"facing": None}, "Facing"),
    ],
)
def test_bad_values_change_nothing(options, message):
    root = add_object("Root")
    obj = panel(parent=root)
    before = census()
    for target in (obj, root):
        with pytest.raises(api.CurvedScreenError, match=message):
            api.bend(target, **options)
    assert (census(), len(obj.modifiers)) == (before, 0)


def test_bad_objects_are_named(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {panel("Far")})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, wanted):
        wanted.objects = ["Far"]
    gone = panel()
    bpy.data.objects.remove(gone)
    for obj, message in (
        (add_camera((0, 0, 0)), '"Camera"'),
        (add_object("Nurbs", bpy.data.curves.new("Nurbs", "SURFACE")), '"Nurbs".*convert it'),
        (add_object("Childless"), '"Childless"'),
        (panel("Squashed", scale=(1, 0, 1)), '"Squashed" has a scale of zero'),
        (wanted.objects[0], '"Far" is linked'),
        (gone, "deleted"),
        (None, "Expected an object"),
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            api.bend(obj)
    with pytest.raises(api.CurvedScreenError, match="not bent"):
        api.Bend(panel())


def test_empty_geometry_stays_empty():
    for obj in (add_object("Nothing", bpy.data.meshes.new("Nothing")), text("")):
        api.bend(obj)
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        assert shown.dimensions.length == 0


def test_operator_does_the_rest_of_the_selection():
    first, second, camera = panel("First"), text(), add_camera((0, 0, 0))
    select(first, camera, active=second)
    assert bpy.ops.curved_screen.bend(radius=3) == {"FINISHED"}
    assert (api.Bend(first).radius, api.Bend(first).objects) == (3, [second, first])
    bpy.ops.curved_screen.bend_remove()
    assert not first.modifiers and not second.modifiers
    select(camera)
    with pytest.raises(RuntimeError, match='"Camera"'):
        bpy.ops.curved_screen.bend()


def test_rebuilding_the_group_keeps_the_facing():
    bend = api.bend(panel(), facing="-X")
    before = evaluated(bend.object).points
    replace(BEND, version=BEND.version + 1).upgrade(bend.inputs.modifier.node_group)
    assert bend.facing == "-X"
    assert np.array_equal(evaluated(bend.object).points, before)
