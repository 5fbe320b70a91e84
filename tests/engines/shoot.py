"""Changes a Blender scene and its export alike, and compares their pictures from one camera."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from tests.support.bend import primitive
from tests.support.blender import add_camera, add_object, render

from .players import keep, play

SIZE, FOV, SUN = (320, 200), 35, Vector((0.45, -0.6, 0.66)).normalized()
UP = Matrix.Rotation(-math.pi / 2, 4, "X")


def paint(color, is_culled=False):
    material = bpy.data.materials.new("Paint")
    inputs = node_tree_of(material).nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Roughness"].default_value = (*color, 1), 0.6
    material.use_backface_culling = is_culled
    return material


def _rows(matrix):
    return np.ravel(matrix).tolist()


def _range(picture):
    """The least and the most of each pixel and its eight neighbours."""
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(picture, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1)
    )
    return around.min(axis=(3, 4)), around.max(axis=(3, 4))


def _excess(picture, other):
    """By how much each value lies outside all that the other has within one pixel."""
    low, high = _range(other)
    return np.maximum(low - picture, picture - high).clip(0)


class Shoot:
    def __init__(self, engine, folder, is_lit=False, **options):
        self.engine, self.folder, self.expected = engine, folder, []
        self.job = {
            "script": "shots",
            "size": SIZE,
            "fov": FOV,
            "sun": (UP @ SUN)[:],
            "floor": is_lit,
            "animated": False,
            "shots": [],
            **options,
        }
        scene = bpy.context.scene
        scene.view_settings.view_transform, scene.render.film_transparent = "Standard", True
        scene.render.image_settings.color_mode, scene.cycles.max_bounces = "RGBA", 0
        self.camera = add_camera((0, 0, 0))
        self.camera.data.sensor_fit, self.camera.data.angle_y = "VERTICAL", math.radians(FOV)
        sun = add_object(
            "Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=SUN.to_track_quat("Z").to_euler()
        )
        sun.data.energy, sun.data.angle = math.pi, 0
        if is_lit:
            floor = primitive("plane", size=8, location=(0, 0, -1.5))
            floor.data.materials.append(paint((0.5, 0.5, 0.5)))
            node_tree_of(floor.active_material).nodes["Principled BSDF"].inputs[
                "Specular IOR Level"
            ].default_value = 0

    def export(self, root):
        # A screen's scale goes into its size.
        self.root, self.unscale = root, Matrix.Diagonal((*root.scale, 1)).inverted()
        return api.export_runtime(root, self.folder / "export", self.engine)

    def take(self, eye=(1.5, -5, 2), at=(0, 0, 0), moved=(), added=None, rays=(), **settings):
        """`moved` objects get their places in Blender. `added` has new strokes, and whose mesh they share."""
        self.camera.location = eye
        self.camera.rotation_euler = (Vector(eye) - Vector(at)).to_track_quat("Z", "Y").to_euler()
        scene = bpy.context.scene
        # In an engine, what glows lights nothing.
        for material in bpy.data.materials:
            material.cycles.emission_sampling = "NONE"
        for obj in scene.objects:
            obj.visible_diffuse = obj.visible_glossy = obj.type == "LIGHT"
        self.expected.append(np.rint(render(self.folder / "blender.png", SIZE, 1) * 255))
        shot = {
            "camera": _rows(UP @ self.camera.matrix_world),
            "moved": {
                name: _rows(UP @ obj.matrix_local @ (Matrix() if name else self.unscale) @ UP.inverted())
                for obj in moved
                for name in ["" if obj == self.root else obj.name]
            },
            "added": added or {},
            "rays": [[(UP @ Vector(each))[:] for each in ray] for ray in rays],
            "time": scene.frame_current / scene.render.fps,
            "settings": settings,
        }
        self.job["shots"].append(shot)

    def compare(self):
        """Leaves the pictures in build/engines, Blender's on the left. Returns each shot's result."""
        results = play(self.engine, self.folder, self.job)
        pairs = list(zip(self.expected, (result["picture"] for result in results), strict=True))
        keep(self.folder.name, pairs)
        figures = np.array([_differences(*pair) for pair in pairs])
        print(
            f"{self.folder.name}: pixels off the outline, mean error and 99th percentile\n{figures.round(2)}"
        )
        # Engines have their own ideas of a highlight and of a shadow's edge. A sliver may miss a pixel's middle.
        assert (figures <= (2, 3, 16)).all()
        return results


def _differences(expected, shown):
    first, second = (picture[..., 3:] > 127 for picture in (expected, shown))
    assert first.mean() > 0.01
    outline = _excess(first * 1, second * 1).sum() + _excess(second * 1, first * 1).sum()
    errors = _excess(shown, expected)[(first & second)[..., 0], :3].max(axis=1)
    return outline, errors.mean(), np.percentile(errors, 99)
