"""What the tests of bending, attaching and baking share: an answer that owes nothing to the add-on."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from .blender import add_object, evaluated, unit, values
from .scene import select


def wrapped(points, radius, radius_vertical=0.0):
    x, y, z = np.asarray(points, float).T
    if radius_vertical:
        r = radius_vertical
        z, y = (r + y) * np.sin(z / r), (r + y) * np.cos(z / r) - r
    if radius:
        x, y = (radius + y) * np.sin(x / radius), (radius + y) * np.cos(x / radius) - radius
    return np.stack([x, y, z], axis=-1)


def unwrapped(points, radius, radius_vertical=0.0):
    x, y, z = np.asarray(points, float).T
    if radius:
        x, y = (
            radius * np.arctan2(x / radius, 1 + y / radius),
            radius * (np.hypot(x / radius, 1 + y / radius) - 1),
        )
    if r := radius_vertical:
        z, y = r * np.arctan2(z / r, 1 + y / r), r * (np.hypot(z / r, 1 + y / r) - 1)
    return np.stack([x, y, z], axis=-1)


def carried_normals(mapping, points, normals):
    """Through the inverse transpose of the mapping's Jacobian, taken by finite differences."""
    jacobian = np.stack(
        [mapping(points + step) - mapping(points - step) for step in np.eye(3) * 1e-6], axis=-1
    )
    return unit(np.einsum("nji,nj->ni", np.linalg.inv(jacobian), normals))


def primitive(kind, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    return bpy.context.object


def panel(name="Panel", width=2.0, height=1.0, **properties):
    """Four vertices, upright and facing -Y."""
    mesh = bpy.data.meshes.new(name)
    corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
    mesh.from_pydata([((u - 0.5) * width, 0, (v - 0.5) * height) for u, v in corners], [], [range(4)])
    mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(corners))
    return add_object(name, mesh, **properties)


def text(body="Menu 8", extrude=0.05, **properties):
    data = bpy.data.curves.new("Text", "FONT")
    data.body, data.extrude, data.align_x, data.resolution_u = body, extrude, "CENTER", 4
    return add_object("Text", data, **properties)


def surface_samples(obj):
    """World points on the evaluated triangles: their centres and the middles of their sides."""
    points = evaluated(obj).points
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    triangles = points[values(shown.to_mesh().loop_triangles, "vertices", 3, np.int32)]
    shown.to_mesh_clear()
    a, b, c = triangles.transpose(1, 0, 2)
    triangles = triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-7]
    return np.concatenate([triangles.mean(axis=1), *((triangles + np.roll(triangles, 1, axis=1)) / 2)])


def farthest(points, others):
    """How far the worst of `points` is from the nearest of `others`."""
    tree = KDTree(len(others))
    for index, other in enumerate(others):
        tree.insert(other, index)
    tree.balance()
    nearest = [tree.find(point)[1] for point in points]
    return np.linalg.norm(np.asarray(others)[nearest] - points, axis=1).max()


def walked(points, radius, direction=0.0, cone=0.0, limits=None):
    """With complex numbers: a pen goes straight, round the circle between the limits, and straight again."""
    x, y, z = np.asarray(points, float).T
    plane = (x + 1j * z) * np.exp(-1j * direction)
    side = (y + 1j * plane.imag) * np.exp(-1j * cone * np.sign(radius))
    low, high = limits or (-np.inf, np.inf)
    start, end = min(max(0, low), high), plane.real.clip(low, high)
    heading = np.exp(-1j * (end - start) / radius)
    plan = start + 1j * radius * (heading - 1) + heading * (plane.real - end + 1j * side.real)
    plane = (plan.real + 1j * side.imag) * np.exp(1j * direction)
    return np.stack([plane.real, plan.imag, plane.imag], axis=-1)


def lathe(profile, name="Round"):
    """Of (radius, height) pairs, about Z."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(r, 0, z) for r, z in profile], [(i, i + 1) for i in range(len(profile) - 1)], [])
    obj = add_object(name, mesh)
    screw = obj.modifiers.new("Lathe", "SCREW")
    screw.steps = screw.render_steps = 48
    select(obj)
    bpy.ops.object.modifier_apply(modifier=screw.name)
    return obj
