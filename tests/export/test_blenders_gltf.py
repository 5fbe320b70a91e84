"""Blender's own glTF export, with its options, of a scene that holds one of everything."""

import sys
from itertools import permutations
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from tests.export.test_as_shown import reopened
from tests.export.test_export import glb
from tests.support import tilt
from tests.support.bend import farthest, panel, primitive
from tests.support.blender import add_object, evaluated
from tests.support.mirror import add_collection
from tests.support.scene import census, corners_by_object, select, triangle
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees", "gltf_hooks")


def export(folder, **options):
    bpy.ops.export_scene.gltf(filepath=str(folder / "a.glb"), **options)
    return glb(folder / "a.glb")[0]


def reopen(folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(folder / "a.glb"))


def points_on(frame):
    bpy.context.scene.frame_set(frame)
    return np.vstack(list(corners_by_object().values()))[:, :3]


def assert_same(first, second):
    assert max(farthest(first, second), farthest(second, first)) < 0.003


def key(obj, name, frames=(1, 3)):
    for frame, share in zip(frames, (0, 0.5), strict=True):
        obj.location.z = share
        obj.keyframe_insert("location", frame=frame)
    obj.animation_data.action.name = name


def key_amount(screen, name, amounts):
    for frame, screen.amount in zip((1, 3), amounts, strict=True):
        screen.keyframe("amount", frame)
    screen.object.animation_data.action.name = name


def push_down(obj, name):
    animation = obj.animation_data
    track = animation.nla_tracks.new()
    track.name = name
    track.strips.new(name, 1, animation.action)
    animation.action = None
    return track


def a_screen():
    bpy.context.scene.frame_end = 3
    screen = api.add_screen(width=2, height=1, radius=1, segments=4)
    screen.picture, screen.color, screen.object.name = None, (1, 0.5, 0), "Screen"
    return screen


def everything(folder):
    screen = a_screen()
    screen.attach(button := panel("Button", 0.2, 0.1, location=(0.5, -0.02, 0)))
    screen.attach(panel("Knob", 0.1, 0.1, location=(-0.8, -0.02, 0)), "RIGID")
    key_amount(screen, "Unfold", (0, 1))
    key(button, "Press")
    api.bend(panel("Sign", 1, 0.2, location=(0, 3, 0)), radius=1, tolerance=0.01)
    ship = add_object("Ship", location=(0, 6, 0), rotation_euler=(0, 0, 0.5))
    wing = add_object("Wing", triangle(), parent=ship, location=(1, 0, 0))
    key(wing, "Flap")
    stroke = add_object("Stroke", triangle(), parent=ship, location=(1, 0, 1))
    add_collection("Art", ship, wing, stroke)
    api.mirror_children(ship)
    stroke.active_material = (drawn := api.add_stroke(ship, color=(1, 0, 0))).active_material
    bpy.data.objects.remove(drawn)
    api.Mirror(ship).hue_shift = 1
    api.import_tilt(tilt.write(folder, [tilt.Stroke()]))
    key(add_object("Plain", triangle(), location=(0, -3, 0)), "Rise")


def blocks():
    """A name with a dot in front is a cache's."""
    kinds = census("objects", "meshes", "actions", "collections", "images")
    return [name for names in kinds.values() for name in names if not name.startswith(".")]


MODES = ["ACTIONS", "ACTIVE_ACTIONS", "SCENE", "NLA_TRACKS"]
# Each mode meets each of the other options.
OPTIONS = [
    {},
    {"export_hierarchy_full_collections": True, "export_apply": True, "export_extras": True},
    {"export_hierarchy_flatten_objs": True, "export_gn_mesh": True, "use_selection": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: next(iter(options), "default"))
@pytest.mark.parametrize("mode", MODES)
def test_shape_names_clips_and_colours(mode, options, tmp_path):
    everything(tmp_path)
    objects = [obj for obj in bpy.data.objects if "curved_screen_helper" not in obj]
    names = {obj.name for obj in objects}
    select(*objects)
    wanted = {frame: points_on(frame) for frame in (3, 1)}
    if mode == "NLA_TRACKS":
        for obj in (obj for obj in objects if obj.animation_data and obj.animation_data.action):
            push_down(obj, "Show")
    before = blocks()
    with user_data_kept():
        gltf = export(tmp_path, export_animation_mode=mode, export_anim_scene_split_object=False, **options)
    assert blocks() == before and "curved_screen_helper" not in str(gltf)
    collections = {"Scene Collection", *bpy.data.collections.keys()} if "export_apply" in options else set()
    nodes = {node["name"]: node for node in gltf["nodes"] if node["name"] not in collections - names}
    assert set(nodes) == names | {"Wing.001", "Stroke.001"}
    clips = {"ACTIONS": ["Flap", "Rise", "Unfold"], "ACTIVE_ACTIONS": ["Animation"], "SCENE": ["Scene"]}
    assert sorted(clip["name"] for clip in gltf["animations"]) == clips.get(mode, ["Show"])
    if "export_hierarchy_flatten_objs" not in options:
        below = {gltf["nodes"][index]["name"] for index in nodes["Ship"]["children"]}
        assert below == {"Wing", "Wing.001", "Stroke", "Stroke.001"}

    def color(name):
        material = gltf["materials"][gltf["meshes"][nodes[name]["mesh"]]["primitives"][0]["material"]]
        return material["pbrMetallicRoughness"]["baseColorFactor"][:3]

    assert [color(name) for name in ("Screen", "Stroke", "Stroke.001")] == [[1, 0.5, 0], [1, 0, 0], [0, 1, 1]]
    reopen(tmp_path)
    play_all()
    for frame, points in wanted.items():
        assert_same(points_on(frame), points)


def play_all(name=None):
    """The importer plays the first clip, and keeps all in muted tracks."""
    for block in (*bpy.data.objects, *bpy.data.shape_keys):
        if animation := block.animation_data:
            animation.action = None
            for track in animation.nla_tracks:
                track.mute = name not in (None, track.name)


@pytest.mark.parametrize("way", ["ACTIONS", "NLA_TRACKS", "ours"])
def test_each_track_is_a_clip_of_its_own(way, tmp_path):
    screen, wanted = a_screen(), {}
    screen.attach(panel("Knob", 0.1, 0.1, location=(-0.8, -0.02, 0)), "RIGID")
    for name, amounts in {"Fold": (1, 0.5), "Unfold": (0, 0.75)}.items():
        key_amount(screen, name, amounts)
        wanted[name] = points_on(3)
        push_down(screen.object, name).mute = True
    screen.amount = 0.25
    with user_data_kept():
        if way == "ours":
            api.export(screen.object, tmp_path / "a.glb")
        else:
            export(tmp_path, export_animation_mode=way)
    assert screen.amount == 0.25
    assert sorted(clip["name"] for clip in glb(tmp_path / "a.glb")[0]["animations"]) == ["Fold", "Unfold"]
    reopen(tmp_path)
    for name, points in wanted.items():
        play_all(name)
        assert_same(points_on(3), points)


@pytest.mark.parametrize("is_bent_first", [False, True])
def test_a_bent_rig_moves_in_the_rigs_clip(is_bent_first, tmp_path):
    bpy.context.scene.frame_end = 3
    bpy.ops.object.armature_add()
    rig, flag = bpy.context.object, panel("Flag", 2, 1)
    flag.parent = rig
    flag.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    flag.modifiers.new("Armature", "ARMATURE").object = rig
    api.bend(flag, radius=1, tolerance=0.01)
    if is_bent_first:
        flag.modifiers[-1].use_pin_to_last = False
        flag.modifiers.move(0, len(flag.modifiers) - 1)
    for frame, rig.pose.bones[0].location.y in ((1, 0), (3, 1)):
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
    rig.animation_data.action.name, wanted = "Wave", points_on(3)
    gltf = export(tmp_path)
    assert [clip["name"] for clip in gltf["animations"]] == ["Wave"]
    assert any("skin" in node for node in gltf["nodes"]) == is_bent_first
    reopen(tmp_path)
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj.name.startswith("Icosphere")])
    assert_same(points_on(3), wanted)


@pytest.mark.parametrize("way", ["live", ".fbx"])
def test_a_rig_that_dents_a_quad_before_its_bend_still_moves(way, tmp_path):
    bpy.context.scene.frame_end = 3
    bpy.ops.object.armature_add()
    rig, flag = bpy.context.object, primitive("grid", x_subdivisions=2, y_subdivisions=2)
    flag.data.transform(Matrix.Rotation(np.pi / 2, 4, "X"))
    flag.name, flag.parent = "Flag", rig
    # The middle moves past a quad's diagonal, and a corner moves outward.
    flag.vertex_groups.new(name="Bone").add([4, 8], 1, "REPLACE")
    flag.modifiers.new("Armature", "ARMATURE").object = rig
    api.bend(flag, radius=2, tolerance=0.001)
    for frame, rig.pose.bones[0].location in ((1, (0, 0, 0)), (3, (0.6, 0.6, 0))):
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
    wanted = {frame: surface_on(frame) for frame in (3, 2, 1)}
    assert len(wanted[1][0]) != len(wanted[3][0])
    with user_data_kept():
        export(tmp_path) if way == "live" else api.export(flag, tmp_path / f"a{way}")
    reopened(tmp_path / ("a.fbx" if way == ".fbx" else "a.glb"))
    for frame, shown in wanted.items():
        for (points, _), (_, faces) in permutations([shown, surface_on(frame)]):
            assert max(faces.find_nearest(point)[3] for point in points) < 0.002


def surface_on(frame):
    bpy.context.scene.frame_set(frame)
    flag = evaluated(bpy.data.objects["Flag"])
    return flag.points.tolist(), BVHTree.FromPolygons(flag.points.tolist(), flag.faces)


def test_every_scene_is_whole_and_other_add_ons_get_live_objects(tmp_path, monkeypatch):
    noted, read = [], []

    class Other:
        def gather_node_hook(self, node, obj, settings):
            noted.append(obj)

        def post_export_hook(self, settings):
            read[:] = [obj.name for obj in noted]

    everything(tmp_path)
    count = len(export(tmp_path, export_animations=False)["nodes"])
    bpy.ops.scene.new(type="LINK_COPY")
    other = Other()
    module = SimpleNamespace(
        glTF2ExportUserExtension=Other, glTF2_post_export_callback=other.post_export_hook
    )
    monkeypatch.setitem(sys.modules, "other", module)
    entry = bpy.context.preferences.addons.new()
    entry.module = "other"
    try:
        gltf = export(tmp_path)
    finally:
        bpy.context.preferences.addons.remove(entry)
    assert (len(gltf["scenes"]), len(gltf["nodes"]), len(read)) == (2, 2 * count, 2 * count)


def test_a_shape_that_the_file_cannot_hold_is_named(tmp_path, capfd):
    wall = api.add_led_wall(2, 1, cabinet_pixels=(8, 8))
    bpy.context.scene.frame_end = 2
    for frame, wall.columns in ((1, 2), (2, 3)):
        wall.keyframe("columns", frame)
    export(tmp_path)
    assert "its vertices change in number" in "".join(capfd.readouterr())
