"""Puts rendered content on its screen."""

from pathlib import Path
from typing import cast

from bpy.types import EnumProperty, Image, Scene

from ..blender.context import sure
from ..blender.scratch import copy_of, temporary
from ..core.errors import CurvedScreenError
from ..picture.api import PictureSettings
from ..picture.display import require_display
from .content_scene import users_scene
from .output import direct_output, frame_file
from .render import DRAFT
from .viewer_camera import set_see_through

# The colour space that takes each of Blender's view transforms back.
_INVERSES = {"AgX": "AgX Base sRGB", "Filmic": "Filmic sRGB", "Filmic Log": "Filmic Log",
             "Khronos PBR Neutral": "Khronos PBR Neutral sRGB", "ACES 1.3": "ACES 1.3 sRGB",
             "ACES 2.0": "ACES 2.0 sRGB", "Raw": "Non-Color"}  # fmt: skip
_LINEAR = (".exr", ".hdr")
# On a display's material: the factor in its brightness that undoes a preview's exposure.
_EXPOSURE = "curved_screen_exposure"


def rendered_content(name: str) -> tuple[Path, bool]:
    """Finds the newest content or draft in the scene's output, and tells whether it is a whole animation."""
    source, found = users_scene(), []
    is_range = source.frame_step == 1 and source.frame_end > source.frame_start
    with temporary():
        for title in (name + DRAFT, name):
            scene = copy_of(source)
            first = direct_output(scene, source, title, None, animation=True)
            is_whole = is_range and first.is_file() and frame_file(scene, source.frame_end).is_file()
            is_sequence = is_whole and not sure(scene.render).is_movie_format
            if is_whole:
                found.append((first, True))
            still = direct_output(scene, source, title, None, animation=False)
            if still.is_file() and not is_sequence:
                found.append((still, False))
    if not found:
        raise CurvedScreenError(f'Render the content first: there is no "{still}"')
    return max(found, key=lambda content: content[0].stat().st_mtime_ns)


def show_content(screen: PictureSettings, path: Path, *, is_animation: bool) -> Image:
    """Shows content on a screen, and resets whatever would move it on the display."""
    scene = users_scene()
    image = sure(screen.open_picture(path, sequence=is_animation and not sure(scene.render).is_movie_format))
    screen.fit, screen.crop, screen.tiling, screen.offset = "STRETCH", (0, 0, 1, 1), (1, 1), (0, 0)
    screen.picture_turn, screen.behind_bezels, screen.projection = 0, False, "DOME_MASTER"
    if is_animation:
        screen.video_start = scene.frame_start
    material = require_display(screen.object).material
    factor = 1.0 if path.suffix.lower() in _LINEAR else _undo_view(image, scene)
    if factor != (before := material.get(_EXPOSURE, 1.0)):
        screen.brightness, material[_EXPOSURE] = screen.brightness / before * factor, factor
    set_see_through(screen.object, False)
    return image


def _undo_view(image: Image, scene: Scene) -> float:
    """Takes back the view transform that the file has been through. Returns the brightness that undoes exposure."""
    settings, spaces = sure(sure(scene.render).image_settings), sure(image.colorspace_settings)
    view = sure((settings if settings.color_management == "OVERRIDE" else scene).view_settings)
    inverse = _INVERSES.get(view.view_transform, "sRGB")
    if inverse in cast(EnumProperty, spaces.bl_rna.properties["name"]).enum_items:
        spaces.name = inverse  # type: ignore[assignment]
    return float(2**-view.exposure)
