"""Changing the radius, normals included, beside Simple Deform."""

from functools import partial

import bpy

from curved_screen_addon import api
from tests.support.bend import panel
from tests.support.blender import add_object

from .measure import Row, alternating_ms, empty_file, growth, median_ms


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


def buttons(count, parent=None):
    places = [(index % 10 * 0.18 - 0.8, -0.01, index // 10 % 10 * 0.1 - 0.45) for index in range(count)]
    return [panel("Button", 0.15, 0.08, location=place, parent=parent) for place in places]


def moving_a_menu():
    screen, stand = api.add_screen(), add_object("Stand")
    for button in buttons(100):
        screen.attach(button)
    for button in buttons(100, stand):
        button.modifiers.new("Divide", "SUBSURF").subdivision_type = "SIMPLE"
        button.modifiers.new("Bend", "SIMPLE_DEFORM").deform_method = "BEND"

    def moving(obj):
        def move(step):
            obj.location.x = step + 1
            bpy.context.view_layer.update()

        return move

    return alternating_ms(moving(screen.object), moving(stand))


def attaching(mode, count):
    screen = api.add_screen()
    screen.attach(*buttons(1), mode)
    objects = buttons(count)
    return lambda: [screen.attach(obj, mode) for obj in objects]


def bending_children(count):
    api.bend(panel())
    root = add_object("Root")
    buttons(count, root)
    return lambda: api.bend(root, center="MIDDLE")


def bending_vertices(count):
    api.bend(panel())
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=count // 300, y_subdivisions=299)
    return partial(api.bend, bpy.context.object, angle=1, max_faces=0)


def rows():
    empty_file()
    yield Row("Move a screen with 100 bent attachments", "Subdivision + Simple Deform", *moving_a_menu(), 10)
    yield from growth("Attach {:,} objects as Rigid, one by one", partial(attaching, "RIGID"), 100)
    yield from growth("Attach {:,} objects as Bend, one by one", partial(attaching, "BEND"), 30)
    yield from growth("Bend a parent of {:,} objects", bending_children, 30)
    yield from growth("Bend {:,} vertices by an angle", bending_vertices, 90_000)
    for work, make, target in (
        ("Change the radius on a million vertices, normals included", smooth_sheet, 1 / 4),
        ("The same, on a flat-shaded sheet", sheet, 1 / 1.5),
        ("The same, on a flat-shaded relief", faceted_relief, 1 / 1.5),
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
