"""Cycles' way to the content: an orthographic camera that looks at a ray portal."""

import math

import bpy
from bpy.types import Collection, Object, Scene

from ..core.view_metrics import display_size
from ..nodes.modifier import Inputs
from ..screen.model import ScreenModel, sheet_values
from .groups import PORTAL, fill_portal_material
from .portal_limits import CAMERA_PASSES
from .scene_copy import Mark, add_helper, keep
from .viewer_refs import require_viewer

# In the screen's sizes. So far below the scene, nothing comes between the camera and the portal,
# and from the eye the portal is much smaller than a pixel.
_DEPTH, _GAP = 10_000, 0.02


def film_portal(
    scene: Scene,
    collection: Collection,
    screen: ScreenModel,
    mark: Mark = keep,
    resolution: tuple[int, int] | None = None,
) -> None:
    resolution = resolution or screen.resolution
    portal = _add_portal(collection, screen, mark, resolution)
    name, size = f"{screen.object.name} Content Camera", portal.scale.x
    lens = bpy.data.cameras.new(name)
    camera = scene.camera = add_helper(collection, name, lens, mark)
    camera.location.z, camera.rotation_euler = portal.location.z - _GAP * size, portal.rotation_euler
    lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", size
    lens.clip_start, lens.clip_end = size * _GAP / 4, size
    scene.render.resolution_x, scene.render.resolution_y = resolution


def _add_portal(
    collection: Collection, screen: ScreenModel, mark: Mark, resolution: tuple[int, int]
) -> Object:
    """It follows the screen's shape and the viewer by itself, in every frame."""
    name = f"{screen.object.name} Portal"
    portal = add_helper(collection, name, bpy.data.meshes.new(name), mark)
    mark(material := bpy.data.materials.new(name))
    fill_portal_material(material)
    trees = set(bpy.data.node_groups)
    inputs = {
        "Viewer": require_viewer(screen.object),
        "Material": material,
        "Columns": resolution[0],
        "Rows": resolution[1],
    }
    Inputs.add(portal, PORTAL, {**sheet_values(screen), **inputs})
    for tree in set(bpy.data.node_groups) - trees:
        mark(tree)
    # At the screen's own size, bump maps and textures are filtered as for a pixel of the screen.
    size = display_size(screen.surface())
    portal.location.z, portal.scale = -_DEPTH * size, (size,) * 3
    # Face down, toward its camera.
    portal.rotation_euler.x = math.pi
    portal.visible_diffuse = portal.visible_glossy = portal.visible_transmission = False
    portal.visible_volume_scatter = portal.visible_shadow = portal.cycles.use_motion_blur = False  # type: ignore[attr-defined]
    return portal


def suit_portal(scene: Scene, screen: ScreenModel) -> None:
    """The portal takes one transparent bounce, and its camera says nothing about what is near or in sight."""
    cycles, viewer = scene.cycles, require_viewer(screen.object)  # type: ignore[attr-defined]
    scene.render.engine = "CYCLES"  # type: ignore[assignment]
    cycles.transparent_max_bounces += 1
    cycles.use_camera_cull = cycles.use_distance_cull = False
    if not cycles.dicing_camera and viewer.type == "CAMERA":
        cycles.dicing_camera = viewer
    for layer in scene.view_layers:
        for name in CAMERA_PASSES.values():
            setattr(layer, name, False)
