"""The floor, light and camera that the scenes share."""

import math
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from curved_screen_addon.blender.versions import node_tree_of, set_output_format

Point = tuple[float, float, float]


def add(name: str, data: Any = None, **properties: Any) -> Any:
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    for key, value in properties.items():
        setattr(obj, key, value)
    return obj


def aim(obj: Any, target: Point) -> None:
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()


def material(name: str, colour: Point, roughness: float = 0.5, metallic: float = 0, glow: float = 0) -> Any:
    result = bpy.data.materials.new(name)
    inputs = node_tree_of(result).nodes["Principled BSDF"].inputs
    result.diffuse_color = inputs["Base Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value, inputs["Metallic"].default_value = roughness, metallic
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (*colour, 1), glow
    return result


def box(name: str, centre: Any, size: Any, paint: Any) -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
    obj = bpy.context.object
    obj.name = name
    obj.data.materials.append(paint)
    return obj


def text(body: str, size: float, paint: Any, depth: float = 0, **properties: Any) -> Any:
    data: Any = bpy.data.curves.new(body, "FONT")
    data.body, data.size, data.extrude, data.align_x, data.align_y = body, size, depth, "CENTER", "CENTER"
    data.materials.append(paint)
    return add("Text", data, **properties)


def camera(location: Point, target: Point, lens: float = 50) -> Any:
    obj = add("Camera", bpy.data.cameras.new("Camera"), location=location)
    obj.data.lens = lens
    aim(obj, target)
    bpy.context.scene.camera = obj
    return obj


def light(location: Point, target: Point, strength: float, colour: Point = (1, 1, 1)) -> Any:
    """A soft light whose `strength` at the target doesn't depend on its distance."""
    obj = add("Light", bpy.data.lights.new("Light", "AREA"), location=location)
    distance = math.dist(location, target)
    obj.data.energy, obj.data.size, obj.data.color = strength * 10 * distance**2, distance * 0.6, colour
    aim(obj, target)
    return obj


def stage(size: float = 2, floor: float | None = 0) -> None:
    """A dark studio for a subject about `size` across, on a glossy floor at the height `floor`."""
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Studio")
    node_tree_of(scene.world).nodes["Background"].inputs[0].default_value = (0.012, 0.015, 0.026, 1)
    centre = (0, 0, (floor or 0) + size / 4)
    light((-size, -size, centre[2] + 1.5 * size), centre, 1.0, (1, 0.95, 0.88))
    light((1.2 * size, 0.6 * size, centre[2] + 1.6 * size), centre, 0.5, (0.6, 0.75, 1))
    if floor is not None:
        bpy.ops.mesh.primitive_plane_add(size=size * 400, location=(0, 0, floor))
        bpy.context.object.name = "Floor"
        bpy.context.object.data.materials.append(material("Floor", (0.02, 0.023, 0.032), roughness=0.28))


def render(path: Path, size: tuple[int, int] = (1200, 600), samples: int = 24) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.max_bounces = samples, 4
    scene.render.resolution_x, scene.render.resolution_y = size
    set_output_format(scene.render.image_settings, "JPEG" if path.suffix == ".jpg" else "PNG")
    scene.render.image_settings.quality = 88
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    scene.render.filepath = f"//{path.name}"
