"""Changing the radius, normals included, beside Simple Deform."""

import bpy

from curved_screen_addon import api

from .measure import Row, empty_file, median_ms


def sheet():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=999, y_subdivisions=999)
    return bpy.context.object


def smooth_sheet():
    obj = sheet()
    obj.data.shade_smooth()
    return obj


def faceted_relief():
    obj = sheet()
    obj.data.vertices[500_500].co.z = 0.01
    return obj


def text():
    bpy.ops.object.text_add()
    obj = bpy.context.object
    obj.data.body, obj.data.extrude, obj.data.align_x = "Curved Screen", 0.05, "CENTER"
    return obj


def update(obj):
    """Evaluate the mesh and the normals that drawing it needs, which Blender computes on first use."""
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = shown.data if obj.type == "MESH" else shown.to_mesh()
    normals = {"POINT": "vertex_normals", "FACE": "polygon_normals", "CORNER": "corner_normals"}
    return getattr(mesh, normals[mesh.normals_domain])[0].vector


def ours(obj):
    bend = api.bend(obj)

    def change(step):
        bend.radius = 2 + step / 10
        update(obj)

    time = median_ms(change)
    bend.remove()
    return time


def simple_deform(obj):
    modifier = obj.modifiers.new("Bend", "SIMPLE_DEFORM")
    modifier.deform_method, modifier.deform_axis = "BEND", "Y"

    def change(step):
        modifier.angle = 1 + step / 10
        update(obj)

    return median_ms(change)


def rows():
    for work, make, target in (
        ("Change the radius on a million vertices, normals included", smooth_sheet, 0.5),
        ("The same, on a flat-shaded sheet", sheet, None),
        ("The same, on a flat-shaded relief", faceted_relief, None),
    ):
        empty_file()
        obj = make()
        yield Row(work, "Simple Deform", ours(obj), simple_deform(obj), target)
    empty_file()
    obj = text()
    divided = ours(obj)
    subdivision = obj.modifiers.new("Divide", "SUBSURF")
    subdivision.subdivision_type, subdivision.levels = "SIMPLE", 2
    yield Row(
        "Change the radius of extruded text", "Subdivision + Simple Deform", divided, simple_deform(obj), None
    )
