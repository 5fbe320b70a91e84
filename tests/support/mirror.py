"""Sketches for the mirror's tests, and an answer to what they should show that shares no code with it."""

from collections import defaultdict

import bpy
import numpy as np

from curved_screen_addon import api

from .blender import add_object
from .scene import triangle

FLIP_X = np.diag([-1.0, 1, 1, 1])


def operations_of(parent):
    return api.Mirror(parent).operations


def add_stroke(parent, location=(1, 2, 3), data=None, name="Stroke"):
    return add_object(name, data or triangle(name), parent=parent, location=location)


def add_sketch(strokes=2, name="Sketch"):
    parent = add_object(name, location=(0.5, -1, 0.25), rotation_euler=(0.3, -0.2, 0.9))
    return parent, [add_stroke(parent, (1 + index, 0.5 * index, 1)) for index in range(strokes)]


def add_cube(parent=None, **options):
    bpy.ops.mesh.primitive_cube_add(size=0.5, **options)
    if parent:
        bpy.context.object.parent = parent
    return bpy.context.object


def add_collection(name, *objects, inside=None):
    collection = bpy.data.collections.new(name)
    (inside or bpy.context.scene.collection).children.link(collection)
    for obj in objects:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def is_helper(block):
    return "curved_screen_helper" in block


def shown(depsgraph=None):
    """The world matrices at which Blender shows each mesh object."""
    found = defaultdict(list)
    for instance in (depsgraph or bpy.context.evaluated_depsgraph_get()).object_instances:
        # The graph lists what a collection's eye hides, and the viewport goes by the outermost instancer.
        owner = (instance.parent or instance.object).original
        if instance.object.type == "MESH" and instance.show_self and (depsgraph or owner.visible_get()):
            found[instance.object.original.name_full].append(np.array(instance.matrix_world))
    return found


def expected(operations_of):
    """P·M·P⁻¹·W for each visible mesh object, through each mirror above it from the inside out."""
    found, depsgraph = {}, bpy.context.evaluated_depsgraph_get()
    in_scene = set(bpy.context.scene.objects)
    for obj in bpy.context.view_layer.objects:
        if obj.type == "MESH" and obj.visible_get() and not is_helper(obj):
            matrices, member = [np.array(obj.evaluated_get(depsgraph).matrix_world)], obj
            while member.parent and not member.get("curved_screen_left_out"):
                member = member.parent
                if "curved_screen_mirror" in member and member in in_scene:
                    frame = np.array(member.evaluated_get(depsgraph).matrix_world)
                    moves = [frame @ each @ np.linalg.inv(frame) for each in operations_of(member)]
                    matrices = [move @ matrix for move in moves for matrix in matrices]
            found[obj.name_full] = matrices
    return found


def assert_same_rows(first, second, tolerance=1e-4):
    """The same points or matrices, in any order."""
    first, second = (np.reshape(rows, (len(rows), -1)) for rows in (first, second))
    assert first.shape == second.shape
    distances = np.abs(first[:, None] - second[None]).max(axis=2)
    error = float(max(distances.min(axis=0).max(), distances.min(axis=1).max()) / max(1, abs(first).max()))
    assert error < tolerance


def assert_right(operations_of=lambda parent: [np.eye(4), FLIP_X], total=None):
    actual = shown()
    wanted = expected(operations_of)
    assert {name: len(each) for name, each in actual.items()} == {n: len(each) for n, each in wanted.items()}
    for name, matrices in wanted.items():
        assert_same_rows(actual[name], matrices)
    assert total is None or sum(map(len, actual.values())) == total


def add_strokes_of_every_kind(parent):
    """Each lies at positive X."""
    line = [(1, 0, 0), (1.5, 0, 0.5), (2, 0, 0)]
    tube = api.add_stroke(parent)
    spline = tube.data.splines.new("POLY")
    spline.points.add(2)
    spline.points.foreach_set("co", [value for point in line for value in (*point, 1)])
    hair = add_object("Hair", bpy.data.hair_curves.new("Hair"), parent=parent)
    hair.data.add_curves([3])
    hair.data.attributes["position"].data.foreach_set("vector", np.ravel(line))
    pencil = api.add_stroke(parent, "GREASE_PENCIL")
    drawing = pencil.data.layers[0].frames[0].drawing
    drawing.add_strokes([3])
    drawing.attributes["position"].data.foreach_set("vector", np.ravel(line))
    text = add_object("Text", bpy.data.curves.new("Text", "FONT"), parent=parent, location=(1, 0, 1))
    text.data.body, text.data.resolution_u = "F", 1
    prop = bpy.data.collections.new("Prop")
    prop.objects.link(bpy.data.objects.new("Prop", triangle()))
    instance = add_object("Instance", parent=parent, instance_type="COLLECTION", instance_collection=prop)
    instance.location = (1, 1, 0)
    return [tube, hair, pencil, text, instance]
