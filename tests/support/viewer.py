"""Screens of every kind with a viewer, and markers whose place in the content is known."""

import math

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.nodes.tree import KNOWN

from .blender import EEVEE, add_object

SCREEN_TREES = [name for name, spec in KNOWN.items() if ".deform." not in spec.build.__module__]
MARKS = np.array([(0.06, 0.2), (0.2, 0.78), (0.37, 0.3), (0.56, 0.7), (0.7, 0.25), (0.8, 0.8), (0.94, 0.3)])


def smooth(width, height, radius, **settings):
    return api.add_screen(width, height, radius, segments=8, resolution=(192, 64), **settings)


def corner():
    screen = smooth(4, 2, 0)
    screen.right_wing.width, screen.right_wing.hinge = 2, -math.pi / 2
    return screen


def triple():
    screen = smooth(2, 2, 3)
    for wing, radius in ((screen.left_wing, 2), (screen.right_wing, -6)):
        wing.width, wing.hinge, wing.gap, wing.radius = 2, 0.7, 0.1, radius
    return screen


def placed():
    screen = smooth(3, 2, 4)
    screen.object.scale, screen.object.location, screen.object.rotation_euler = (
        (-2, 1, 1),
        (30, -20, 5),
        (0.3, 0.2, 1),
    )
    return screen


# A screen, and the eye in its own space.
SEATS = {
    "concave": (lambda: smooth(10.5, 3.5, 5), (1.5, -4, 0.4)),
    "convex": (lambda: smooth(6, 2, -5), (-1, -7, -1.5)),
    "dome": (lambda: smooth(9, 4.5, 3, radius_vertical=3), (0.4, -2.6, 0.3)),
    "volume": (lambda: api.add_led_wall(24, 6, (1, 1), (8, 10), math.radians(11.25)), (0.8, -5, -1)),
    "corner": (corner, (7, -5, -2)),
    "triple": (triple, (-0.3, -2.5, 0.2)),
    "millimetres": (lambda: smooth(30_000, 10_000, 20_000), (3000, -15_000, -2000)),
    "placed": (placed, (0.4, -3, 0.3)),
}


def seated(name):
    make, eye = SEATS[name]
    screen = make()
    bpy.context.view_layer.update()
    screen.viewer = add_object("Eye", location=(np.array(screen.object.matrix_world) @ (*eye, 1))[:3])
    return screen


def glowing(color=(1, 1, 1)):
    material = bpy.data.materials.new("Glow")
    tree = node_tree_of(material)
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value = material.diffuse_color = (*color, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs[0])
    return material


def add_markers(screen, marks=MARKS):
    """Glowing patches that cover 4 × 4 pixels each, by turns in front of the screen and behind it."""
    bpy.context.view_layer.update()
    eye, material = np.array(screen.viewer.matrix_world.translation), glowing()
    square = np.array([(-2, -2), (2, -2), (2, 2), (-2, 2)]) / screen.resolution
    for index, uv in enumerate(marks):
        mesh = bpy.data.meshes.new("Marker")
        corners = eye + (screen.point_at(uv + square) - eye) * (0.6, 1.7)[index % 2]
        mesh.from_pydata(corners.tolist(), [], [(0, 1, 2, 3)])
        mesh.materials.append(material)
        add_object("Marker", mesh)


def centroids(picture, marks=MARKS):
    """Of the light near each mark, in pixels from the lower left."""
    light = picture[::-1, :, 1]
    y, x = np.indices(light.shape) + 0.5
    found = []
    for u, v in marks * light.shape[::-1]:
        near = light * (np.maximum(abs(x - u), abs(y - v)) < 7)
        assert 12 < near.sum() < 20
        found.append(((near * x).sum() / near.sum(), (near * y).sum() / near.sum()))
    return np.array(found)


def marker_error(picture, marks=MARKS):
    return np.linalg.norm(centroids(picture, marks) - marks * picture.shape[1::-1], axis=1).max()


def use_cycles(samples=16):
    scene = bpy.context.scene
    scene.render.engine, scene.render.dither_intensity = "CYCLES", 0
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = (
        samples,
        False,
        False,
    )
    return scene


def use_eevee(samples=8):
    scene = bpy.context.scene
    scene.render.engine, scene.eevee.taa_render_samples, scene.eevee.use_shadows = (
        EEVEE,
        samples,
        False,
    )
    scene.eevee.gi_cubemap_resolution = "128"
    scene.eevee.gi_irradiance_pool_size = scene.eevee.shadow_pool_size = "16"
    return scene


def set_sky(color):
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    node_tree_of(world).nodes["Background"].inputs[0].default_value = (*color, 1)
    return world


def snapshot():
    """All data-blocks, and every plain setting of the scene and its objects."""
    scene = bpy.context.scene
    owners = [
        scene,
        scene.render,
        scene.render.image_settings,
        scene.cycles,
        scene.view_settings,
        *scene.objects,
    ]
    settings = [
        (item.identifier, getattr(owner, item.identifier))
        for owner in owners
        for item in owner.bl_rna.properties
        if item.type in ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
        and not (item.is_readonly or getattr(item, "is_array", False) or item.identifier == "use_nodes")
    ]
    blocks = sorted(
        repr(block) for block in bpy.data.user_map() if getattr(block, "type", "") != "RENDER_RESULT"
    )
    return (
        blocks,
        settings,
        scene.camera,
        [(obj.name, obj.users, obj.matrix_basis.copy()) for obj in scene.objects],
    )
