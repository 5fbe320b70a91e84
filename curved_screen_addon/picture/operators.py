"""Open Picture, by the file browser or by a drop, and the Picture panel's other buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Scene
from bpy_extras.io_utils import ImportHelper

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.files import absolute_path
from ..core.errors import CurvedScreenError
from ..screen.ui import ScreenOperator, active_screen
from .api import PictureSettings
from .display import Display, find_display
from .drop import dropped_on

_HIDDEN: set[Any] = {"HIDDEN", "SKIP_SAVE"}
# The colour management that leaves a picture's values as they are.
_NEUTRAL = {
    "view_transform": "Standard",
    "look": "None",
    "exposure": 0.0,
    "gamma": 1.0,
    "use_curve_mapping": False,
    "use_white_balance": False,
}
_LABELS = {"use_curve_mapping": "Curves", "use_white_balance": "White balance"}


class PictureBrowser(ImportHelper):
    """A file browser that lists images and videos."""

    filepath: StringProperty(
        name="File", description="An image or a video", subtype="FILE_PATH", options=_HIDDEN
    )
    filter_image: BoolProperty(default=True, options=_HIDDEN)
    filter_movie: BoolProperty(default=True, options=_HIDDEN)
    filter_folder: BoolProperty(default=True, options=_HIDDEN)


class CURVED_SCREEN_OT_open_picture(PictureBrowser, ui.Operator):
    """Show an image, an image sequence or a video on the screen. You can also drop a file on it"""

    bl_idname = "curved_screen.open_picture"
    bl_label = "Show on Screen"

    directory: StringProperty(subtype="DIR_PATH", options=_HIDDEN)
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options=_HIDDEN)
    sequence: BoolProperty(
        name="Image Sequence",
        description="Play all the files that are numbered like this one. Choosing several files does the same",
        options={"SKIP_SAVE"},
    )
    # Adjust Last Operation starts again from the selection before the drop.
    dropped_on: StringProperty(options=_HIDDEN)

    def invoke(self, context: Any, event: Any) -> ui.Result:
        if not self.filepath and not self.files:
            return super().invoke(context, event)
        if event and self.files:
            self.dropped_on = dropped_on(context, event)
        return self.execute(context)

    def run(self, context: Context) -> None:
        if obj := context.view_layer.objects.get(self.dropped_on):
            ui.select_only(context, [obj])
        if not active_screen(context):
            raise CurvedScreenError("Select a screen, or drop the file on one")
        path = self.filepath or self.directory + "".join(file.name for file in self.files[:1])
        is_by_hand = self.options.is_invoke or self.options.is_repeat
        if is_by_hand and bpy.data.filepath and context.preferences.filepaths.use_relative_paths:
            file = absolute_path(path)
            # No relative path leads to another drive.
            if file.anchor == absolute_path(bpy.data.filepath).anchor:
                path = bpy.path.relpath(str(file))
        screen = PictureSettings(active_screen(context))
        screen.open_picture(path, self.sequence or len(self.files) > 1)
        if is_by_hand and screen.is_dome:
            screen.match_projection()


def active_display(context: Context) -> Display | None:
    screen = active_screen(context)
    return find_display(screen) if screen else None


class _DisplayOperator(ScreenOperator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if active_screen(context) and not active_display(context):
            return "The display has a material of your own"
        return super().poll_reason(context)


class CURVED_SCREEN_OT_show_test_picture(_DisplayOperator):
    """Show the test picture. On an LED wall, that is its pixel map"""

    bl_idname = "curved_screen.show_test_picture"
    bl_label = "Show Test Picture"

    def run(self, context: Context) -> None:
        PictureSettings(active_screen(context)).show_test_picture()


class CURVED_SCREEN_OT_match_aspect(_DisplayOperator):
    """Change the screen's height so that the picture fills it. A wall gets the nearest number of rows"""

    bl_idname = "curved_screen.match_aspect"
    bl_label = "Match Aspect to Picture"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        display = active_display(context)
        if display and not all(display.mapping.size):
            return "Open a picture first"
        return super().poll_reason(context)

    def run(self, context: Context) -> None:
        PictureSettings(active_screen(context)).match_aspect()


class CURVED_SCREEN_OT_match_scene(_DisplayOperator):
    """Give the scene the video's frame rate, and end it on the video's last frame"""

    bl_idname = "curved_screen.match_scene"
    bl_label = "Match Scene to Video"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        display = active_display(context)
        if display and not display.is_moving:
            return "Open a video or an image sequence first"
        return super().poll_reason(context)

    def run(self, context: Context) -> None:
        PictureSettings(active_screen(context)).match_scene()


class CURVED_SCREEN_OT_use_screen_material(ScreenOperator):
    """Give the display the add-on's material again. Your own stays in the file"""

    bl_idname = "curved_screen.use_screen_material"
    bl_label = "Use Screen Material"

    def run(self, context: Context) -> None:
        PictureSettings(active_screen(context)).use_screen_material()


def color_changer(scene: Scene) -> str | None:
    """Names what in the scene's colour management changes an Unlit picture's values."""
    view = sure(scene.view_settings)
    for name, neutral in _NEUTRAL.items():
        if getattr(view, name) != neutral:
            return str(view.view_transform if name == "view_transform" else _LABELS.get(name, name.title()))
    return None


class CURVED_SCREEN_OT_use_true_colors(ui.Operator):
    """Set the scene's view transform to Standard, with no look, exposure or gamma. The whole scene changes"""

    bl_idname = "curved_screen.use_true_colors"
    bl_label = "Use True Colors"

    def run(self, context: Context) -> None:
        try:
            for name, neutral in _NEUTRAL.items():
                setattr(context.scene.view_settings, name, neutral)
        except TypeError as error:
            raise CurvedScreenError("This color configuration has no Standard view transform") from error
