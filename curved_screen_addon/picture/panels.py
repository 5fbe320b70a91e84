"""The Picture panel."""

from bpy.types import UILayout

from ..blender import ui
from ..blender.context import Context, current, sure
from ..blender.files import source_path
from ..nodes.fields import Fields
from ..screen.ui import ScreenPanel, active_screen, drawn_screen, is_staged
from .api import PictureSettings
from .display import Display, other_material, require_display
from .files import FRAME_RATE
from .groups import CROP
from .operators import active_display, color_changer


def _settings(context: Context) -> PictureSettings | None:
    return PictureSettings(active_screen(context), read_only=True) if active_display(context) else None


_FIELDS = Fields(
    "curved_screen_picture",
    PictureSettings,
    _settings,
    picture_name=ui.name_picker(
        "picture", "The image on all screens", "images", lambda _: _settings(current())
    ),
)


def _display(context: Context, layout: UILayout) -> Display:
    obj = drawn_screen(context).object
    display = require_display(obj)
    layout.enabled = not (obj.library or display.material.library)
    return display


class _Picture(ScreenPanel):
    bl_label = "Picture"
    bl_order = 20

    def draw_body(self, context: Context, layout: UILayout) -> None:
        if not active_display(context):
            ui.paragraph(context, layout, f"The display has {other_material(drawn_screen(context).object)}.")
            layout.operator("curved_screen.use_screen_material", icon="MATERIAL")
            return
        display = _display(context, layout)
        layout.use_property_split = layout.use_property_decorate = False
        source = layout.column(align=True)
        if is_staged(context):
            # The node's own field would change this screen alone.
            fields = context.scene.path_resolve(_FIELDS.name)
            source.prop_search(fields, "picture_name", context.blend_data, "images", text="")
        else:
            source.prop(display.texture, "image", text="")
            buttons = source.row(align=True)
            buttons.operator("curved_screen.open_picture", text="Open Image or Video…", icon="FILE_FOLDER")
            buttons.operator("curved_screen.show_test_picture", text="", icon="TEXTURE")
            _FIELDS.draw(layout, "fit", expand=True)
        _FIELDS.draw(layout, "shading", expand=True)
        layout.use_property_split, screen = True, sure(_settings(context))
        if screen.shading != "UNLIT":
            _FIELDS.draw(layout, "roughness")
        if screen.is_dome:
            _FIELDS.draw(layout, "projection")
        if screen.has_gaps and not is_staged(context):
            _FIELDS.draw(layout, "behind_bezels")
        image = display.image
        has_file = image and (image.source == "FILE" or display.is_moving) and not image.packed_file
        if image and has_file and not source_path(image).is_file():
            ui.paragraph(context, layout, f'The file "{source_path(image).name}" is missing.', icon="ERROR")
        own_uses = sum(slot.material == display.material for slot in screen.object.material_slots)
        if display.material.users - display.material.use_fake_user > own_uses:
            ui.paragraph(context, layout, "Other objects share this material.", icon="LINKED")
        if display.is_moving:
            _draw_video(context, layout, display)
        if is_staged(context):
            _draw_color(context, layout, display)


class CURVED_SCREEN_PT_picture(_Picture):
    bl_options = set()

    @classmethod
    def visible(cls, context: Context) -> bool:
        return not is_staged(context)


class CURVED_SCREEN_PT_staged_picture(_Picture):
    """Starts closed, since the Stage panel above it has what is needed most."""

    @classmethod
    def visible(cls, context: Context) -> bool:
        return is_staged(context)


def _draw_video(context: Context, layout: UILayout, display: Display) -> None:
    scene = context.scene
    _FIELDS.draw(layout, "video_start", "video_loop")
    ui.read_out(layout, "Length", f"{display.playback.frame_duration:,} frames")
    scene_rate = sure(scene.render).fps / sure(scene.render).fps_base
    rate = sure(display.image).get(FRAME_RATE, scene_rate)
    if abs(rate - scene_rate) > 0.005:
        text = f"The video has {rate:.4g} fps, and plays at the scene's {scene_rate:.4g}."
        ui.paragraph(context, layout, text, icon="INFO")
    if display.last_frame > scene.frame_end:
        ui.paragraph(context, layout, "The scene ends before the video does.", icon="INFO")
    layout.operator("curved_screen.match_scene")


def _draw_color(context: Context, layout: UILayout, display: Display) -> None:
    is_lit, layout.use_property_decorate = display.inputs["Standard"] == "STANDARD", True
    _FIELDS.draw(layout, "color")
    _FIELDS.draw(layout, "metallic" if is_lit else "brightness")
    _FIELDS.draw(layout, "opacity", "use_alpha", "both_sides", "show_pixels")
    if display.inputs["Show Pixels"]:
        _FIELDS.draw(layout, "pixel_gap")
    if not is_lit and (changer := color_changer(context.scene)):
        ui.paragraph(context, layout, f"{changer} changes the picture's colors in renders.", icon="INFO")
        layout.operator("curved_screen.use_true_colors")


class CURVED_SCREEN_PT_crop_and_color(ScreenPanel):
    bl_label = "Crop and Color"
    bl_order = 25

    @classmethod
    def visible(cls, context: Context) -> bool:
        """Leaves out a staged screen, whose stage places the picture."""
        return bool(active_display(context)) and not is_staged(context)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        display = _display(context, layout)
        _FIELDS.draw(layout, "picture_turn")
        column = layout.column(align=True)
        for name, label in zip(CROP, ("Crop Left", "Bottom", "Right", "Top"), strict=True):
            display.inputs.draw(column, name, label)
        _FIELDS.draw(layout, "tiling")
        _FIELDS.draw(layout, "offset")
        if drawn_screen(context).has_flat_state:
            layout.operator("curved_screen.match_aspect")
        layout.separator()
        _draw_color(context, layout, display)
