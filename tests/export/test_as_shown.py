"""The snapshot, Bake, Join and each format hold what Blender hands to a render engine, in random scenes."""

from operator import attrgetter

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.bake.snapshot import snapshot
from curved_screen_addon.bake.sources import shown_hierarchy
from curved_screen_addon.blender.scratch import temporary
from curved_screen_addon.blender.versions import node_tree_of
from tests.support.blender import add_camera, add_object, values
from tests.support.content import noise, save_picture
from tests.support.mirror import add_collection
from tests.support.scene import census, triangle
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")

IMPORTERS = {
    ".glb": "import_scene.gltf",
    ".fbx": "import_scene.fbx",
    ".obj": "wm.obj_import",
    ".stl": "wm.stl_import",
    ".usdc": "wm.usd_import",
}
PLACE, UV, COLOR = slice(0, 3), slice(0, 5), slice(0, 8)
# How much of a row each format holds. USD has all colour attributes, and no word for the one that renders.
HELD = {".glb": COLOR, ".fbx": COLOR, ".obj": COLOR, ".stl": PLACE, ".usdc": UV}


def rows_of(mesh, matrix):
    """For each corner: its place, and the UV and the colour that render."""
    matrix, vertices = np.array(matrix), values(mesh.loops, "vertex_index", dtype=np.int32)
    points = values(mesh.vertices, "co", 3)[vertices] @ matrix[:3, :3].T + matrix[:3, 3]
    uv, colors = np.zeros((len(points), 2)), np.zeros((len(points), 4))
    if layer := next((each for each in mesh.uv_layers if each.active_render), None):
        uv = values(layer.uv, "vector", 2)
    if layer := mesh.color_attributes.get(mesh.color_attributes.default_color_name):
        colors = values(layer.data, "color", 4)[vertices if layer.domain == "POINT" else slice(None)]
    return np.hstack([points, uv, colors[:, :3]])


@pytest.fixture
def rendered():
    """Renders with an engine that only notes the meshes that it is given."""
    found = []

    class Witness(bpy.types.RenderEngine):
        bl_idname = bl_label = "WITNESS"

        def render(self, depsgraph):
            for each in depsgraph.object_instances:
                if each.object.type == "MESH" and each.show_self:
                    found.append(rows_of(each.object.data, each.matrix_world))

    def render(frame=None):
        scene = bpy.context.scene
        scene.camera = scene.camera or add_camera((0, -9, 0))
        scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "WITNESS", 4, 4
        scene.frame_set(frame or scene.frame_current)
        found.clear()
        bpy.ops.render.render()
        return np.vstack(found)

    bpy.utils.register_class(Witness)
    yield render
    bpy.utils.unregister_class(Witness)


def assert_same(got, wanted, columns=COLOR):
    got, wanted = (np.unique(rows[:, columns].round(4), axis=0) for rows in (got, wanted))
    # Some formats keep a colour in a byte.
    near = 0.01
    for first, second in ((got, wanted), (wanted, got)):
        # The rows are sorted by X, so only a few can be near.
        starts, ends = (np.searchsorted(first[:, 0], second[:, 0] + side) for side in (-near, near))
        for row, start, end in zip(second, starts, ends, strict=True):
            assert (np.abs(first[start:end] - row).max(axis=1) < near).any(), row


def reopened(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    options = {"anim_offset": 0} if path.suffix == ".fbx" else {}
    attrgetter(IMPORTERS[path.suffix])(bpy.ops)(filepath=str(path), **options)


def painted():
    material = bpy.data.materials.new("Painted")
    tree = node_tree_of(material)
    color = tree.nodes.new("ShaderNodeVertexColor").outputs[0]
    tree.links.new(color, tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def add_part(chance, parent, material):
    mesh = triangle("Part")
    mesh.materials.append(material)
    for name in chance.permutation(["UVMap", "Light", "Decal"])[: chance.integers(1, 4)]:
        mesh.uv_layers.new(name=name).uv.foreach_set("vector", chance.random(6))
    for name in chance.permutation(["Paint", "Mask", "Dirt"])[: chance.integers(1, 4)]:
        colors = np.c_[chance.random((3, 3)), np.ones(3)]
        mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", colors.ravel())
    maps, colors = mesh.uv_layers, mesh.color_attributes
    maps[int(chance.integers(len(maps)))].active_render = True
    maps.active_index = chance.integers(len(maps))
    colors.render_color_index, colors.active_color_index = chance.integers(len(colors), size=2).tolist()
    place, turn = chance.uniform(0.5, 2, (2, 3))
    return add_object("Part", mesh, parent=parent, location=place, rotation_euler=turn)


def hide(obj, how):
    layers = bpy.context.view_layer.layer_collection.children
    if how in ("hide_render", "hide_viewport"):
        setattr(obj, how, True)
    elif how == "eye":
        obj.hide_set(True)
    elif how == "excluded":
        layers[add_collection("Excluded", obj).name].exclude = True
    elif how == "inside a hidden collection":
        add_collection("Inner", obj, inside=(outer := add_collection("Outer")))
        outer.hide_render = True
    elif how == "hidden in viewports":
        add_collection("Viewports", obj).hide_viewport = True
    elif how == "also in a hidden collection":
        (hidden := add_collection("Hidden")).objects.link(obj)
        hidden.hide_render = True
    elif how == "in another scene":
        bpy.context.scene.collection.objects.unlink(obj)
        bpy.data.scenes.new("Other").collection.objects.link(obj)


WAYS = [
    "hide_render", "hide_viewport", "eye", "excluded", "inside a hidden collection", "hidden in viewports",
    "also in a hidden collection", "in another scene",
]  # fmt: skip


def random_scene(seed):
    chance, material = np.random.default_rng(seed), painted()
    root = add_object("Ship", location=chance.random(3), rotation_euler=chance.random(3))
    root.scale = chance.uniform(0.5, 2, 3)
    parts = [add_part(chance, root, material)]
    for _ in range(7):
        parts.append(
            add_part(chance, parts[chance.integers(len(parts))] if chance.random() < 0.4 else root, material)
        )
    bpy.data.scenes.new("Second").collection.objects.link(parts[1])
    bpy.context.view_layer.update()
    for part, how in zip(parts[1:], chance.choice(WAYS, 5, replace=False), strict=False):
        hide(part, how)
    mirror = api.mirror_children(
        root, **[{"axes": "X"}, {"axes": "XZ"}, {"group": "Cnv", "order": 3}][seed % 3]
    )
    mirror.leave_out(parts[-1])
    api.bend(parts[-2], radius=2).subdivide = False
    return root


@pytest.mark.parametrize(
    "options", [None, {}, {"replace": True}, {"join": True}, {"join": True, "replace": True}], ids=str
)
@pytest.mark.parametrize("seed", range(4))
def test_the_snapshot_and_a_bake_hold_what_renders(seed, options, rendered):
    root = random_scene(seed)
    wanted = rendered()
    if options is None:
        with temporary():
            still = snapshot(shown_hierarchy(root), None)
            got = np.vstack([
                rows_of(part.mesh, copy.matrix @ part.matrix)
                for part in still.parts()
                for copy in still.copies(still.mirroring(part.source))
            ])  # fmt: skip
    else:
        api.bake(root, **options)
        got = rendered()
    assert len(got) == len(wanted)
    assert_same(got, wanted)


def exported(root, path):
    if path.suffix == ".usdc" and not bpy.app.build_options.usd:
        with pytest.raises(api.CurvedScreenError, match="without USD"):
            api.export(root, path)
        pytest.skip("This Blender was built without USD")
    bpy.context.view_layer.update()
    before = census("objects", "meshes", "actions", "collections", "images")
    with user_data_kept():
        api.export(root, path)
    assert census(*before) == before
    return path


@pytest.mark.parametrize("suffix", IMPORTERS)
@pytest.mark.parametrize("seed", range(4, 7))
def test_each_format_holds_what_renders(seed, suffix, rendered, tmp_path):
    root = random_scene(seed)
    wanted = rendered()
    reopened(exported(root, tmp_path / f"ship{suffix}"))
    assert_same(rendered(), wanted, HELD[suffix])


@pytest.mark.parametrize("suffix", [".glb", ".fbx", ".usdc"])
def test_motion_names_and_metres(suffix, rendered, tmp_path):
    scene = bpy.context.scene
    scene.frame_end, scene.unit_settings.scale_length = 5, 0.5
    ship = add_object("Ship", triangle("Hull"))
    wing = add_object("Wing", triangle(), parent=ship, location=(1, 0, 0))
    screen = api.add_screen(width=2, height=1, radius=1, segments=4)
    screen.picture, screen.object.parent, screen.object.location = None, ship, (3, 0, 0)
    for frame, share in ((1, 0), (5, 1)):
        screen.amount = wing.location.z = ship.location.y = share
        screen.keyframe("amount", frame)
        for obj in (wing, ship):
            obj.keyframe_insert("location", frame=frame)
    api.mirror_children(ship)
    wanted = {frame: rendered(frame) / 2 for frame in (5, 3, 1)}
    reopened(exported(ship, tmp_path / f"ship{suffix}"))
    # The USD importer of 4.5 makes an empty and a mesh of a parent, and numbers one of them.
    assert bpy.data.objects["Wing"].parent.name.removesuffix(".001" if suffix == ".usdc" else "") == "Ship"
    for frame, rows in wanted.items():
        assert_same(rendered(frame), rows, PLACE)


@pytest.mark.parametrize("suffix", [".fbx", ".obj", ".usdc"])
def test_the_picture_goes_along(suffix, tmp_path):
    screen, pixels = api.add_screen(width=2, height=1, segments=2), noise(8, 8)
    screen.picture = save_picture(tmp_path / "square.png", pixels)
    exported(screen.object, tmp_path / "out" / f"a{suffix}")
    screen.fit = "FILL"
    reopened(exported(screen.object, tmp_path / "out" / f"a{suffix}"))
    nodes = bpy.data.objects["CurvedScreen"].material_slots[0].material.node_tree.nodes
    image = next(node.image for node in nodes if node.type == "TEX_IMAGE")
    assert np.array_equal(np.rint(np.reshape(image.pixels, (4, 8, 4))[::-1, :, :3] * 255), pixels[2:6])


def test_pencil_strokes_become_tubes_and_a_bake_goes_out_once(rendered, tmp_path):
    parent = api.add_sketch().parent
    with pytest.raises(api.CurvedScreenError, match="shows nothing"):
        api.export(parent, tmp_path / "a.stl")
    drawing = api.add_stroke(parent, "GREASE_PENCIL").data.layers[0].frames[0].drawing
    drawing.add_strokes([2])
    drawing.attributes["position"].data.foreach_set("vector", (1, 0, 0, 2, 0, 0))
    for point in drawing.strokes[0].points:
        point.radius = 0.1
    live = api.export(parent, tmp_path / "a.stl")
    [joined] = api.bake(parent, join=True)
    assert api.export(joined, tmp_path / "b.stl").stat().st_size == live.stat().st_size
    reopened(live)
    assert set(rendered()[:, 0].round(3)) == {-2, -1, 1, 2}
