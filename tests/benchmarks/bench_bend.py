"""Playing and dragging bends, beside Subdivision and Simple Deform."""

import math
import time
from functools import partial

import bpy

from curved_screen_addon import api
from tests.support.bend import panel, text
from tests.support.blender import add_object

from .measure import Row, alternating_ms, empty_file, growth, median_ms

STOCK = "Subdivision + Simple Deform"
UPRIGHT = (math.pi / 2, 0, 0)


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


def suzanne():
    bpy.ops.mesh.primitive_monkey_add()
    return bpy.context.object, {bpy.context.object: 3}, {"radius": 2}


def ring():
    obj = text("Curved Screen bends any text", extrude=0.05, rotation_euler=UPRIGHT)
    obj.data.resolution_u = 12
    return obj, {obj: 1}, {"angle": math.tau}


def menu():
    root, levels = add_object("Menu"), {}
    for index in range(20):
        x, z = index % 5 * 0.4 - 0.8, index // 5 * 0.2 - 0.3
        label = text(f"Button {index + 1}", 0, parent=root, location=(x, -0.005, z), rotation_euler=UPRIGHT)
        label.data.size, label.data.resolution_u = 0.07, 12
        levels |= {panel("Button", 0.36, 0.16, parent=root, location=(x, 0, z)): 3, label: 1}
    return root, levels, {"radius": 2}


def smiling_suzanne():
    obj, levels, settings = suzanne()
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data[0].co.z += 0.2
    for frame, key.value in ((1, 0), (30, 1)):
        key.keyframe_insert("value", frame=frame)
    return obj, levels, settings


def attached(root, radius):
    screen = api.add_screen(width=2.4, height=1, radius=radius)
    screen.attach(root)
    return screen


def stock_bends(levels):
    """Gives each object Subdivision and Simple Deform, and returns the latter."""
    bends = []
    for obj, count in levels.items():
        subdivision = obj.modifiers.new("Divide", "SUBSURF")
        subdivision.subdivision_type, subdivision.levels = "SIMPLE", count
        bends.append(obj.modifiers.new("Bend", "SIMPLE_DEFORM"))
        bends[-1].deform_method = "BEND"
    return bends


def cpu_ms(work, steps=24, first=0):
    """The mean CPU time of `work(step)`, so that a step at which the division changes counts too."""
    for step in range(first):
        work(step)
    start = time.process_time()
    for step in range(first, first + steps):
        work(step)
    return (time.process_time() - start) * 1000 / steps


def playing(make, is_stock, bend=api.bend):
    empty_file()
    root, levels, settings = make()
    owners, name = (stock_bends(levels), "angle") if is_stock else ([bend(root, **settings)], "amount")
    for owner in owners:
        for frame, value in ((1, 0), (30, 1)):
            setattr(owner, name, value)
            (owner.keyframe_insert if is_stock else owner.keyframe)(name, frame=frame)
    bpy.context.view_layer.update()
    return cpu_ms(lambda step: bpy.context.scene.frame_set(step + 2), first=2)


def dragging(make, name, is_stock, bend=api.bend):
    """Each step changes the value by 1%, as a drag of its field does."""
    empty_file()
    root, levels, settings = make()
    if is_stock:
        owners, name = stock_bends(levels), "angle"
    else:
        owners = [bend(root, **settings)]
        if name == "angle":
            owners[0].hold_angle = True
    start = getattr(owners[0], name)
    bpy.context.view_layer.update()

    def drag(step):
        for owner in owners:
            setattr(owner, name, start * 0.99 ** (step + 1))
        bpy.context.view_layer.update()

    return cpu_ms(drag, first=2)


def ordinary_rows():
    for subject, make, target in (
        ("Suzanne", suzanne, 1 / 3),
        ("extruded text closing to a ring", ring, 1 / 2),
        ("a menu of 20 buttons and 20 labels", menu, 1 / 0.8),
    ):
        for work, measure in (
            (f"Play {subject}", partial(playing, make)),
            ("Drag its Radius", partial(dragging, make, "radius")),
            ("Drag its Angle", partial(dragging, make, "angle")),
        ):
            yield Row(work, STOCK, measure(is_stock=False), measure(is_stock=True), target, "CPU ms")
    for work, measure in (
        ("Play a screen with that menu attached", partial(playing, menu, bend=attached)),
        ("Drag its Radius", partial(dragging, menu, "radius", bend=attached)),
        ("Play Suzanne with a keyed shape key", partial(playing, smiling_suzanne)),
    ):
        yield Row(work, STOCK, measure(is_stock=False), measure(is_stock=True), None, "CPU ms")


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


def rows():
    yield from ordinary_rows()
    empty_file()
    yield Row("Move a screen with 100 bent attachments", STOCK, *moving_a_menu(), 10)
    yield from growth("Attach {:,} objects as Rigid, one by one", partial(attaching, "RIGID"), 100)
    yield from growth("Attach {:,} objects as Bend, one by one", partial(attaching, "BEND"), 30)
    yield from growth("Bend a parent of {:,} objects", bending_children, 30)
    for work, make, target in (
        ("Change the radius on a million vertices, normals included", smooth_sheet, 1 / 4),
        ("The same, on a flat-shaded sheet", sheet, 1 / 1.5),
        ("The same, on a flat-shaded relief", faceted_relief, 1 / 1.5),
    ):
        empty_file()
        obj = make()
        yield Row(work, "Simple Deform", ours(obj), simple_deform(obj), target)
