"""Puts rendered content on its screen."""

from pathlib import Path
from typing import cast

from bpy.types import Image, Scene

from ..blender.files import FilePath, absolute_path
from ..core.errors import CurvedScreenError
from ..picture.api import PictureSettings
from ..picture.display import require_display
from .content_scene import users_scene
from .output import direct_output, frame_file
from .render import DRAFT
from .scratch import scratch, scratch_space
from .window import set_window

# The colour space that takes each of Blender's view transforms back.
_INVERSES = {"AgX": "AgX Base sRGB", "Filmic": "Filmic sRGB", "Filmic Log": "Filmic Log",
             "Khronos PBR Neutral": "Khronos PBR Neutral sRGB", "ACES 1.3": "ACES 1.3 sRGB",
             "ACES 2.0": "ACES 2.0 sRGB", "Raw": "Non-Color"}  # fmt: skip
_LINEAR = (".exr", ".hdr")
# On a display's material: the factor in its brightness that undoes a preview's exposure.
_EXPOSURE = "curved_screen_exposure"


def rendered_content(name: str) -> tuple[Path, bool]:
    """The newest content or draft in the scene's output, and whether it is a whole animation."""
    source, found = users_scene(), []
    with scratch_space():
        for title in (name + DRAFT, name):
            scene = scratch(cast(Scene, source.copy()))
            first = direct_output(scene, source, title, None, animation=True)
            is_whole = source.frame_step == 1 and source.frame_end > source.frame_start
            is_whole = is_whole and first.is_file() and frame_file(scene, source.frame_end).is_file()
            is_movie = scene.render.is_movie_format
            still = direct_output(scene, source, title, None, animation=False)
            found += [(first, True)] * is_whole + [(still, False)] * (
                still.is_file() and (is_movie or not is_whole)
            )
    if not found:
        raise CurvedScreenError(f'Render the content first: there is no "{still}"')
    return max(found, key=lambda each: each[0].stat().st_mtime_ns)


def preview_content(screen: PictureSettings, filepath: FilePath | None) -> Image:
    path, is_animation = (
        rendered_content(screen.object.name) if filepath is None else (absolute_path(filepath), False)
    )
    return show_content(screen, path, is_animation)


def show_content(screen: PictureSettings, path: Path, is_animation: bool) -> Image:
    """Anything that would move the picture on the display is reset."""
    scene = users_scene()
    image = cast(Image, screen.open_picture(path, sequence=is_animation and not scene.render.is_movie_format))
    screen.fit, screen.crop, screen.tiling, screen.offset = "STRETCH", (0, 0, 1, 1), (1, 1), (0, 0)
    screen.picture_turn = 0
    if is_animation:
        screen.video_start = scene.frame_start
    material = require_display(screen.object).material
    factor = 1.0 if path.suffix.lower() in _LINEAR else undo_view(image, scene)
    if factor != (before := material.get(_EXPOSURE, 1.0)):
        screen.brightness, material[_EXPOSURE] = screen.brightness / before * factor, factor
    set_window(screen.object, False)
    return image


def undo_view(image: Image, scene: Scene) -> float:
    """The file has been through the view transform already. Returns the brightness that undoes the exposure."""
    settings, spaces = scene.render.image_settings, image.colorspace_settings
    view = (settings if settings.color_management == "OVERRIDE" else scene).view_settings
    if (inverse := _INVERSES.get(view.view_transform, "sRGB")) in spaces.bl_rna.properties["name"].enum_items:
        spaces.name = inverse
    return float(2**-view.exposure)
