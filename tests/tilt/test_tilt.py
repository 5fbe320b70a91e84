"""An imported sketch, as Blender shows it."""

import json
import struct
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Quaternion
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from curved_screen_addon.tilt import importing
from tests.support.blender import add_camera, add_object, render, run_in_new_blender, values
from tests.support.scene import census
from tests.support.tilt import (
    BRUSHES,
    LIGHT,
    LIGHT_WIRE,
    MARKER,
    MATTE_HULL,
    Stroke,
    in_blender,
    scribbles,
    shown,
    with_copies,
    word,
    write,
)

LINEAR = (1, 0.21404, 0.03310, 1)


def extent():
    return np.ptp(shown().points, axis=0)


def test_a_stroke_keeps_its_attributes(tmp_path):
    turn = Quaternion((0, 1, 0), 0.5)
    stroke = Stroke(
        [(1, 2, 3), (4, 5, 7)], MARKER, size=2, orientation=np.roll(turn, -1), pressure=0.5,
        extensions={1: struct.pack("<f", 3)},
    )  # fmt: skip
    root = api.import_tilt(write(tmp_path, [stroke], "My Sketch.TILT"))
    [obj] = root.children
    assert (root.name, root.type, obj.type) == ("My Sketch", "EMPTY", "CURVES")
    data = {
        attribute.name.removeprefix("curved_screen_"): attribute.data for attribute in obj.data.attributes
    }
    assert np.allclose(values(data["position"], "vector", 3), [(-0.1, -0.3, 0.2), (-0.4, -0.7, 0.5)])
    assert np.allclose(values(data["radius"], "value"), 0.3 * (0.1 + 0.9 * 0.5))
    assert np.allclose(data["color"][0].color, LINEAR, atol=1e-4)
    assert np.allclose(values(data["time"], "value"), (1, 1.01))
    assert obj.data["curved_screen_brushes"][data["brush"][0].value] == MARKER
    pointing = np.array(Quaternion(data["orientation"][0].value).to_matrix()) @ (0, -1, 0)
    assert np.allclose(pointing, 10 * in_blender([turn.to_matrix().col[2]]), atol=1e-6)


@pytest.mark.parametrize("scale_length", [1, 0.01, 0.0254])
def test_ribbons_and_tubes_have_their_size_in_any_unit(tmp_path, scale_length):
    bpy.context.scene.unit_settings.scale_length = scale_length
    sketch = api.Sketch(api.import_tilt(write(tmp_path, with_copies([Stroke()], (1, 0, 0), -5))))
    assert sketch.found.pairs == 1
    assert np.allclose(extent() * scale_length, (3, 0, 0.1), atol=1e-5)
    sketch.shape, sketch.width = "tube", 2
    assert np.allclose(extent() * scale_length, (3, 0.2, 0.2), atol=1e-5)


def test_each_hull_is_a_solid_of_its_own_colour(tmp_path):
    corners = np.array([(0, 0, 0), (9, 0, 0), (0, 9, 0), (0, 0, 9)])
    colors = [(1, 0, 0, 1), (0, 0, 1, 1)]
    hulls = [Stroke(corners + 20 * index, MATTE_HULL, color, 0.01) for index, color in enumerate(colors)]
    api.import_tilt(write(tmp_path, [Stroke(brush=LIGHT_WIRE), *hulls]))
    result, graph = shown(), bpy.context.evaluated_depsgraph_get()
    for hull in hulls:
        points = result.points[np.isclose(result.colors, hull.color).all(axis=1)]
        assert np.allclose(points.min(axis=0), in_blender(hull.points).min(axis=0), atol=0.001)
    is_hit, place, *_ = bpy.context.scene.ray_cast(graph, (-0.2, -0.2, 5), (0, 0, -1))
    assert is_hit
    assert place.z == pytest.approx(0.5, abs=0.002)


def vertices_by_brush(path):
    """In Blender's axes. Blender's own importer fails on this file's custom attributes."""
    data = path.read_bytes()
    [length] = struct.unpack_from("<I", data, 12)
    gltf = json.loads(data[20 : 20 + length])
    for node in (node for node in gltf["nodes"] if "mesh" in node):
        [primitive] = gltf["meshes"][node["mesh"]]["primitives"]
        accessor = gltf["accessors"][primitive["attributes"]["POSITION"]]
        offset = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get(
            "byteOffset", 0
        )
        x, y, z = np.frombuffer(data, "<3f4", accessor["count"], 28 + length + offset).T
        yield node["name"].split("_")[1], np.column_stack([x, -z, y])


def test_all_brushes_line_up_with_the_apps_export(samples):
    theirs = dict(vertices_by_brush(samples / "all_brushes.glb"))
    [obj] = api.import_tilt(samples / "all_brushes.tilt").children
    lines = [(values(c.points, "position", 3), values(c.points, "radius")) for c in obj.data.curves]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.is_instance:
            mesh = instance.object.data
            ours = BVHTree.FromPolygons(
                values(mesh.vertices, "co", 3), [f.vertices[:] for f in mesh.polygons]
            )
    particles = {"Embers", "Smoke", "Stars", "Snow", "Bubbles", "Dots"}
    # These scatter, or swell and shrink, in ways of their own.
    shaped = {"Splatter", "CoarseBristles", "HyperGrid", "Petal", "Spikes", "Lofted", "Comet"}
    assert len(theirs) == 48
    for name in theirs.keys() - particles:
        points = theirs[name]
        line, radii = min(lines, key=lambda line: np.linalg.norm(line[0].mean(axis=0) - points.mean(axis=0)))
        off_surface = np.median([ours.find_nearest(point)[3] for point in points]) / radii.max()
        assert off_surface < (0.5 if name in shaped else 0.25), name
        if name not in shaped and "Hull" not in name:
            steps, offsets = np.diff(line, axis=0), points[:, None] - line[:-1]
            along = np.clip((offsets * steps).sum(axis=2) / ((steps**2).sum(axis=1) + 1e-20), 0, 1)
            distances = np.linalg.norm(offsets - along[..., None] * steps, axis=2)
            ratios = distances.min(axis=1) / np.maximum(radii[distances.argmin(axis=1)], 1e-9)
            # On tight bends the app narrows a ribbon, so the upper half of the ratios is what counts.
            assert np.percentile(ratios, 70) == pytest.approx(1, abs=0.04), name


def test_shading_in_a_dark_render(tmp_path):
    strokes = [Stroke([(-9, y, 0), (9, y, 0)], brush, size=9) for y, brush in ((10, BRUSHES[0]), (0, MARKER))]
    glow = Stroke([(-9, -10, 0), (9, -10, 0)], LIGHT, size=9)
    sketch = api.Sketch(api.import_tilt(write(tmp_path, [*strokes, glow])))
    add_camera((0, -5, 0), ortho_scale=3)

    def colors():
        return render(tmp_path / "out.exr", (9, 9), 1)[1::3, 4]

    lit, unlit, glowing = colors()
    assert lit[:3].max() == 0
    assert np.allclose(unlit, LINEAR, atol=0.002)
    assert glowing[0] > 1
    sketch.shading = "UNLIT"
    assert np.allclose(colors(), LINEAR, atol=0.002)
    sketch.shading = "LIT"
    assert colors()[:, :3].max() == 0
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1.2, 0, 0))
    assert (np.diff(colors()[:, :3]) < 0).all()


def three_in_time(folder):
    """Drawn from the top down, which is not their order in the file. The middle one is mirrored."""
    low, middle, high = (
        Stroke([(x, y, 0) for x in range(1, 11)], began=began)
        for y, began in ((0, 900_000), (10, 2000), (20, 5))
    )
    return write(folder, [low, middle, middle.mirrored(), high])


def test_keyed_reveal_replays_in_drawing_order_without_the_addon(tmp_path):
    sketch = api.Sketch(api.import_tilt(three_in_time(tmp_path)))
    for frame, reveal in ((1, 0), (2, 0.17), (3, 0.51), (4, 1)):
        sketch.reveal = reveal
        sketch.keyframe("reveal", frame)
    for frame, heights in (
        (1, []),
        (2, [2] * 10),
        (3, [1] * 20 + [2] * 20),
        (4, [0] * 20 + [1] * 40 + [2] * 20),
    ):
        bpy.context.scene.frame_set(frame)
        assert sorted(shown().points[:, 2].round()) == heights
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    code = f"""
bpy.ops.wm.open_mainfile(filepath={bpy.data.filepath!r}, use_scripts=False)
bpy.context.scene.frame_set(3)
shown = bpy.context.evaluated_depsgraph_get().object_instances
print("vertices", sum(len(each.object.data.vertices) for each in shown if each.object.type == "MESH"))
"""
    assert "vertices 40\n" in run_in_new_blender(code, tmp_path)


def test_grease_pencil(tmp_path):
    sketch = api.Sketch(api.import_tilt(three_in_time(tmp_path), grease_pencil=True))

    def points():
        found = []
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            for layer in instance.object.data.layers if instance.object.type == "GREASEPENCIL" else ():
                assert layer.use_lights == (sketch.shading == "LIT")
                for point in (point for stroke in layer.frames[0].drawing.strokes for point in stroke.points):
                    assert np.allclose(point.vertex_color, LINEAR, atol=1e-4)
                    assert point.radius == pytest.approx(0.05 * sketch.width)
                    found.append(tuple(round(10 * part) for part in instance.matrix_world @ point.position))
        return sorted(found)

    rows = ((-1, 0), (-1, 10), (1, 10), (-1, 20))
    assert points() == sorted((side * x, 0, z) for side, z in rows for x in range(1, 11))
    sketch.reveal, sketch.width, sketch.shading = 0.17, 2, "LIT"
    assert points() == [(x, 0, 20) for x in range(-5, 0)]


def test_layers_are_collections_with_their_transform_and_visibility(tmp_path):
    moved = {"Name": "Moved", "Transform": [[0, 20, 0], [0, 0.5**0.5, 0, 0.5**0.5], 2]}
    hidden = with_copies([Stroke(extensions={4: word(1)})], (0, 1, 0), 7)
    path = write(tmp_path, [Stroke(), *hidden], Layers=[moved, {"Name": "Notes", "Visible": False}])
    assert api.Sketch(api.import_tilt(path)).found == (3, 1, 1, 1)
    points = shown().points
    assert np.allclose([points.min(axis=0), points.max(axis=0)], [(0, 0, 1.9), (0, 2, 2.1)], atol=1e-5)
    assert len(bpy.data.collections["Moved"].objects) == 1
    bpy.data.collections["Notes"].hide_viewport = False
    assert len(shown().points) == 18


def test_an_empty_sketch_is_a_root_alone(tmp_path):
    root = api.import_tilt(write(tmp_path, []))
    assert bpy.data.objects[:] == [root]
    assert api.Sketch(root).found == (0, 0, 0, 0)


def test_the_operator_imports_the_good_files_of_several(tmp_path):
    names = [write(tmp_path, [Stroke()], name).name for name in ("A.tilt", "B.Tilt")]
    files = [{"name": name} for name in (*names, "Missing.tilt")]
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    assert bpy.ops.curved_screen.import_tilt(directory=str(tmp_path), files=files, shape="TUBE") == {
        "FINISHED"
    }
    assert {obj.name: api.Sketch(obj).shape for obj in bpy.context.selected_objects} == {
        "A": "TUBE",
        "B": "TUBE",
    }
    with pytest.raises(RuntimeError, match=r"Missing\.tilt"):
        bpy.ops.curved_screen.import_tilt(filepath=str(tmp_path / "Missing.tilt"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"filepath": None}, "path"),
        ({"filepath": ""}, "path"),
        ({"filepath": Path("~nobody-here.tilt")}, "nobody-here"),
        ({"shape": "round"}, "Shape must be one of"),
        ({"recover_mirrors": "no"}, "True or False"),
    ],
)
def test_bad_arguments(tmp_path, arguments, cause):
    with pytest.raises(api.CurvedScreenError, match=cause):
        api.import_tilt(**{"filepath": write(tmp_path, [Stroke()]), **arguments})
    assert not bpy.data.objects


def test_a_refusal_halfway_leaves_nothing(tmp_path, monkeypatch):
    def only_one(parent):
        if any(map(api.is_mirrored, bpy.data.objects)):
            raise api.CurvedScreenError("Too many")
        return api.mirror_children(parent)

    monkeypatch.setattr(importing, "start_mirror", only_one)
    path, before = three_in_time(tmp_path), census()
    with pytest.raises(api.CurvedScreenError, match="Too many"):
        api.import_tilt([path, path])
    assert census() == before


def test_a_sketch_survives_renaming_duplicating_and_losing_its_root(tmp_path):
    first = api.Sketch(api.import_tilt(write(tmp_path, scribbles(1))))
    [obj] = first.stroke_objects
    obj.modifiers[0].name = obj.modifiers[0].node_group.name = first.object.name = 'Re"named'
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.duplicate()
    twin = api.Sketch(bpy.context.selected_objects[0])
    twin.reveal = 0.5
    assert len(shown().points) == 12 + 6
    bpy.data.objects.remove(first.object)
    del twin.object["curved_screen_width"]
    twin.object.update_tag()
    assert len(shown().points) == 12 + 6
    twin.width = 0
    assert len(np.unique(shown().points, axis=0)) == 12 + 3


def test_imports_share_their_materials_and_leave_nothing_after_a_purge(tmp_path):
    path, before = three_in_time(tmp_path), census()
    roots = api.import_tilt([path, path])
    assert (len(bpy.data.materials), len(bpy.data.node_groups)) == (3, 1)
    bpy.data.batch_remove([obj for root in roots for obj in (root, *root.children_recursive)])
    bpy.context.view_layer.update()
    bpy.data.orphans_purge(do_recursive=True)
    assert census() == before


@pytest.mark.parametrize("replace", [False, True])
def test_a_baked_sketch_exports_whole_and_in_colour(tmp_path, replace):
    root = api.import_tilt(three_in_time(tmp_path))
    before = np.unique(shown().points.round(4), axis=0)
    assert [obj.type for obj in api.bake(root, replace)] == ["MESH"] * 3
    assert sum(obj.type == "MESH" for obj in root.children_recursive) == 3
    assert replace or not api.is_mirrored(root)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"))
    after = shown()
    assert np.allclose(np.unique(after.points.round(4), axis=0), before)
    assert np.allclose(after.colors, LINEAR, atol=0.01)


def test_a_refused_bake_leaves_the_sketch_as_it_was(tmp_path):
    root = api.import_tilt(write(tmp_path, [Stroke()]))
    bpy.context.view_layer.objects.active = root.children[0]
    bpy.ops.curved_screen.edit_strokes()
    before = census()
    with pytest.raises(api.CurvedScreenError, match="Object Mode"):
        api.bake(root)
    assert census() == before
    assert not api.is_mirrored(root)


def test_models_and_images_that_are_left_out_are_named(tmp_path, capfd):
    path = write(tmp_path, [Stroke()], ModelIndex=[{"FilePath": "a.obj"}], Images=[{}], Videos=[])
    bpy.ops.curved_screen.import_tilt(filepath=str(path))
    assert "0 mirror planes, without its models and images\n" in capfd.readouterr().out
