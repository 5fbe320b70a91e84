"""Reads back what Blender evaluates and renders."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np

from curved_screen_addon.blender.versions import set_output_format

ROOT = Path(__file__).parents[2]
EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def values(collection, name, width=1, dtype=np.float32):
    flat = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, flat)
    flat = flat.astype(float) if dtype is np.float32 else flat
    return flat.reshape(-1, width) if width > 1 else flat


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def degrees_between(first, second):
    return np.degrees(2 * np.arcsin(np.clip(np.linalg.norm(unit(first) - unit(second), axis=-1) / 2, 0, 1)))


def evaluated(obj):
    """The object's evaluated mesh in world space. Normals, UVs and materials are per corner."""
    result = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, matrix = result.to_mesh(), np.array(result.matrix_world)
    points = values(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    vertex_of_corner = values(mesh.loops, "vertex_index", dtype=np.int32)
    sizes = values(mesh.polygons, "loop_total", dtype=np.int32)
    shown = SimpleNamespace(
        points=points,
        corners=points[vertex_of_corner],
        vertex_of_corner=vertex_of_corner,
        normals=values(mesh.corner_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3]),
        uv=values(mesh.uv_layers[0].uv, "vector", 2) if mesh.uv_layers else None,
        material_index=np.repeat(values(mesh.polygons, "material_index", dtype=np.int32), sizes),
        materials=[material and material.original for material in mesh.materials],
        faces=[tuple(face.vertices) for face in mesh.polygons],
    )
    result.to_mesh_clear()
    return shown


def add_object(name, data=None, **properties):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def add_camera(location, rotation=(np.pi / 2, 0, 0), ortho_scale=None):
    """The scene's camera. It looks along +Y unless turned."""
    camera = add_object("Camera", bpy.data.cameras.new("Camera"), location=location, rotation_euler=rotation)
    if ortho_scale:
        camera.data.type, camera.data.ortho_scale = "ORTHO", ortho_scale
    bpy.context.scene.camera = camera
    return camera


def read_image(path):
    """RGBA, top row first."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    pixels = pixels.reshape(image.size[1], image.size[0], -1)[::-1]
    bpy.data.images.remove(image)
    return pixels


def render(path, size=(64, 64), samples=4):
    """Cycles' picture of the scene: linear for an .exr path, through the view transform for a .png."""
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = samples, False, 0.01
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage, scene.render.dither_intensity = 100, 0
    set_output_format(scene.render.image_settings, "OPEN_EXR" if path.suffix == ".exr" else "PNG")
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return read_image(path)


def run_in_new_blender(code, cwd, env=None):
    """Run `code` in another process of this Blender, with no add-on and auto-run off. Returns its output."""
    script = Path(cwd) / "script.py"
    script.write_text(
        f"import bpy\nbpy.context.preferences.filepaths.use_scripts_auto_execute = False\n{code}"
    )
    if bpy.app.binary_path:
        options = ["-b", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1", "--python"]
        command = [bpy.app.binary_path, *options, script]
    else:
        command = [sys.executable, script]
    # Blender 4 takes relative paths from PWD, not from the working directory.
    env = {**(env or os.environ), "PWD": str(cwd)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=90, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
