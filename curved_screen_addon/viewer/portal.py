"""Cycles' way to the content: an orthographic camera that looks at a ray portal."""

import math

import bpy
from bpy.types import Collection, Object, Scene

from ..blender.context import sure
from ..blender.scratch import claim
from ..core.view_metrics import display_size
from ..nodes.modifier import Inputs
from ..screen.model import ScreenModel, sheet_values
from .groups import PORTAL, fill_portal_material
from .portal_limits import CAMERA_PASSES
from .scene_copy import add_helper, share_objects
from .viewer_refs import require_viewer

# These are multiples of the screen's size. So far below the scene, nothing comes between the camera and the portal,
# and from the eye the portal is much smaller than a pixel.
_DEPTH, _GAP = 10_000, 0.02


def film_portal(scene: Scene, source: Scene, screen: ScreenModel, resolution: tuple[int, int]) -> None:
    """Fills our scene with the source's objects, the screen's portal, and a camera that frames it."""
    collection = share_objects(scene, source, screen.object)
    portal = _add_portal(collection, screen, resolution)
    name, size = f"{screen.object.name} Content Camera", portal.scale.x
    lens = claim(bpy.data.cameras.new(name))
    camera = scene.camera = add_helper(collection, name, lens)
    camera.location.z, camera.rotation_euler = portal.location.z - _GAP * size, portal.rotation_euler
    lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", size
    lens.clip_start, lens.clip_end = size * _GAP / 4, size
    render = sure(scene.render)
    render.resolution_x, render.resolution_y = resolution


def _add_portal(collection: Collection, screen: ScreenModel, resolution: tuple[int, int]) -> Object:
    """Adds the portal, which follows the screen's shape and the viewer by itself, in every frame."""
    name, (columns, rows) = f"{screen.object.name} Portal", resolution
    portal = add_helper(collection, name, claim(bpy.data.meshes.new(name)))
    fill_portal_material(material := claim(bpy.data.materials.new(name)))
    inputs = {"Viewer": require_viewer(screen.object), "Material": material, "Columns": columns, "Rows": rows}
    Inputs.add(portal, PORTAL, {**sheet_values(screen), **inputs})
    # At the screen's own size, bump maps and textures are filtered as for a pixel of the screen.
    size = display_size(screen.surface())
    portal.location.z, portal.scale = -_DEPTH * size, (size,) * 3
    # It faces down, toward its camera.
    portal.rotation_euler.x = math.pi
    portal.visible_diffuse = portal.visible_glossy = portal.visible_transmission = False
    portal.visible_volume_scatter = portal.visible_shadow = portal.cycles.use_motion_blur = False  # type: ignore[attr-defined]
    return portal


def suit_portal(scene: Scene, screen: ScreenModel) -> None:
    """Sets Cycles up for the portal, which takes a transparent bounce, and whose camera is far from the eye."""
    cycles, viewer = scene.cycles, require_viewer(screen.object)  # type: ignore[attr-defined]
    sure(scene.render).engine = "CYCLES"  # type: ignore[assignment]
    cycles.transparent_max_bounces += 1
    cycles.use_camera_cull = cycles.use_distance_cull = False
    if not cycles.dicing_camera and viewer.type == "CAMERA":
        cycles.dicing_camera = viewer
    for layer in scene.view_layers:
        for name in CAMERA_PASSES.values():
            setattr(layer, name, False)
