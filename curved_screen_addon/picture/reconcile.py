"""Separates duplicated screens, and keeps test pictures and picture sizes up to date."""

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..blender.context import current, is_main_thread, refresh_view_layers
from ..blender.handlers import after
from ..blender.registry import on
from ..core.errors import CurvedScreenError
from ..nodes.tree import is_in_file
from ..screen.measures import Measures
from ..screen.model import is_screen
from .display import Display, display_in, find_display
from .generated import is_test_picture
from .groups import FIT
from .material import follow_opacity, separate_duplicates
from .picture import follow_image, redraw_if_stale, show_pattern, wanted_pattern

# Seconds. A test picture is drawn when a drag has come to rest, and not at each step of it.
_REST = 0.3
_HELD = "curved_screen_held_picture"
_scenes = [1]


def redraw_test_pictures() -> None:
    """Of screens that share a material on purpose, the first decides."""
    seen = set()
    for obj in bpy.data.objects if _has_displays() else ():
        if is_screen(obj) and (display := find_display(obj)):
            if display.material not in seen:
                _redraw(obj)
            seen.add(display.material)


def _redraw(obj: Object) -> None:
    try:
        redraw_if_stale(Measures(obj, read_only=True))
    except CurvedScreenError as error:
        print(f'The test picture of "{obj.name}" stays as it is: {error}')


def make_ready(scene: Scene) -> None:
    """For a render. Redrawing removes an image, which leaves the view layers out of date."""
    redraw_test_pictures()
    refresh_view_layers(scene)


def _has_displays() -> bool:
    return is_main_thread() and is_in_file(FIT)


def _when_at_rest() -> float | None:
    if bpy.app.is_job_running("RENDER"):
        return _REST
    redraw_test_pictures()
    return None


def _own_displays() -> list[Display]:
    materials = bpy.data.materials if _has_displays() else ()
    return [display for each in materials if not each.library and (display := display_in(each))]


@on("undo_pre", "redo_pre")
def _let_go(*_: object) -> None:
    """Pictures are redrawn after their undo step. Undo would free such a one, and keep the material that shows it."""
    for display in _own_displays():
        if (image := display.image) and is_test_picture(image):
            display.texture[_HELD], display.texture.image = image.session_uid, None


@on("undo_post", "redo_post")
def _take_up(*_: object) -> None:
    """A material that undo has read anew has no mark."""
    images, bereft = {image.session_uid: image for image in bpy.data.images}, set()
    for display in _own_displays():
        if uid := display.texture.pop(_HELD, None):
            display.texture.image = images.get(uid)
            bereft.update([display.material] * (uid not in images))
    for obj in filter(is_screen, bpy.data.objects) if bereft else ():
        if (shown := find_display(obj)) and shown.material in bereft and not shown.image:
            show_pattern(shown, wanted_pattern(Measures(obj, read_only=True)))


@on("load_post", "undo_post", "redo_post")
def _after_load(*_: object) -> None:
    _scenes[:] = [0]
    redraw_soon()


def redraw_soon() -> None:
    if not bpy.app.background:
        after(_REST, _when_at_rest)


@on("save_pre")
def _before_save(*_: object) -> None:
    redraw_test_pictures()


@on("render_init")
def _before_render(scene: Scene, *_: object) -> None:
    if _has_displays():
        make_ready(scene)


@on("depsgraph_update_pre")
def _before_update(*_: object) -> None:
    """Blender tells no handler of a scene's Full Copy until something in it is edited."""
    if _scenes != [len(bpy.data.scenes)] and _has_displays():
        _scenes[:] = [len(bpy.data.scenes)]
        separate_duplicates(current().view_layer.depsgraph)


@on("depsgraph_update_post")
def _after_update(scene: Scene, depsgraph: Depsgraph) -> None:
    if not _has_displays():
        return
    if depsgraph.id_type_updated("COLLECTION"):
        separate_duplicates()
    if depsgraph.id_type_updated("MATERIAL"):
        for block in [update.id.original for update in depsgraph.updates]:
            if isinstance(block, bpy.types.Material) and not block.library and (display := display_in(block)):
                follow_image(display)
                if display.read("Opacity") < 1 or display.read("Use Alpha"):
                    for obj in [
                        obj for obj in scene.objects if is_screen(obj) and find_display(obj) == display
                    ]:
                        follow_opacity(obj)
    if not bpy.app.background and any(
        update.is_updated_geometry
        and isinstance(update.id, bpy.types.Object)
        and is_screen(update.id.original)
        for update in depsgraph.updates
    ):
        redraw_soon()
