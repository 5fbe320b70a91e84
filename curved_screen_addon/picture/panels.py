"""The Picture panel."""

from typing import Any

from ..host import ui
from ..screen.measures import DrawnMeasures
from ..screen.model import is_screen
from ..screen.ui import ScreenPanel
from .display import Display, display_slot, find_display, require_display
from .files import FRAME_RATE, source_path
from .generated import is_stale
from .groups import CROP, OFFSET, TILING
from .picture import MOVING
from .scene import color_changer, last_frame


def _sockets(layout: Any, display: Display, labels: dict[str, str]) -> None:
    column = layout.column(align=True)
    for name, label in labels.items():
        column.prop(display.socket(name), "default_value", text=label)


def _choices(context: Any, layout: Any, display: Display) -> Any:
    layout.enabled = not (context.object.library or display.material.library)
    return context.scene.curved_screen_picture


class CURVED_SCREEN_PT_picture(ScreenPanel):
    bl_label = "Picture"
    bl_order = 20
    bl_options: set[Any] = set()

    def fill(self, context: Any, layout: Any) -> None:
        display = find_display(context.object)
        if not display:
            slot = display_slot(context.object)
            has = f'your own material "{slot.material.name}"' if slot and slot.material else "no material"
            ui.paragraph(context, layout, f"The display has {has}.")
            layout.operator("curved_screen.use_screen_material", icon="MATERIAL")
            return
        choices = _choices(context, layout, display)
        layout.use_property_split = layout.use_property_decorate = False
        source = layout.column(align=True)
        source.prop(display.texture, "image", text="")
        buttons = source.row(align=True)
        buttons.operator("curved_screen.open_picture", text="Open Image or Video…", icon="FILE_FOLDER")
        buttons.operator("curved_screen.show_test_picture", text="", icon="TEXTURE")
        layout.row().prop(choices, "fit", expand=True)
        layout.row().prop(choices, "shading", expand=True)
        _notices(context, layout, display)
        if choices.shading == "UNLIT" and (changer := color_changer(context.scene)):
            ui.paragraph(context, layout, f"{changer} changes the picture's colors in renders.", icon="INFO")
            layout.operator("curved_screen.use_true_colors")


def _notices(context: Any, layout: Any, display: Display) -> None:
    image, screen = display.image, DrawnMeasures(context.object)
    if (
        image
        and image.source in ("FILE", *MOVING)
        and not image.packed_file
        and not source_path(image).is_file()
    ):
        ui.paragraph(context, layout, f'The file "{source_path(image).name}" is missing.', icon="ERROR")
    if screen.is_wall and is_stale(image, screen):
        ui.paragraph(context, layout, "The pixel map is of another wall size.", icon="TIME")
    if display.material.users > 1 + display.material.use_fake_user:
        ui.paragraph(context, layout, "Other objects share this material.", icon="LINKED")
    if image and context.space_data.shading.type == "SOLID":
        width, height = screen.size
        if not all(axis.is_identity for axis in display.mapping.axes(width / height)):
            ui.paragraph(context, layout, "Solid view stretches the picture.", icon="INFO")
            layout.prop_enum(context.space_data.shading, "type", "MATERIAL")


class _PicturePanel(ScreenPanel):
    bl_parent_id = "CURVED_SCREEN_PT_picture"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_screen(context.object) and bool(find_display(context.object))


class CURVED_SCREEN_PT_video(_PicturePanel):
    bl_label = "Video"
    bl_options: set[Any] = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        image = super().poll(context) and require_display(context.object).image
        return bool(image and image.source in MOVING)

    def fill(self, context: Any, layout: Any) -> None:
        display, scene = require_display(context.object), context.scene
        choices = _choices(context, layout, display)
        layout.use_property_decorate = False
        layout.prop(choices, "video_start")
        layout.prop(choices, "video_loop")
        ui.read_out(layout, "Length", f"{display.texture.image_user.frame_duration:,} frames")
        scene_rate = scene.render.fps / scene.render.fps_base
        rate = display.image.get(FRAME_RATE, scene_rate)
        if abs(rate - scene_rate) > 0.005:
            text = f"The video has {rate:.4g} fps, and plays at the scene's {scene_rate:.4g}."
            ui.paragraph(context, layout, text, icon="INFO")
        if last_frame(display) > scene.frame_end:
            ui.paragraph(context, layout, "The scene ends before the video does.", icon="INFO")
        layout.operator("curved_screen.match_scene")


class CURVED_SCREEN_PT_placement(_PicturePanel):
    bl_label = "Crop and Tiling"

    def fill(self, context: Any, layout: Any) -> None:
        display = require_display(context.object)
        for names, labels in (
            (CROP, ("Crop Left", "Bottom", "Right", "Top")),
            (TILING, ("Tiling X", "Y")),
            (OFFSET, ("Offset X", "Y")),
        ):
            _sockets(layout, display, dict(zip(names, labels, strict=True)))
        layout.operator("curved_screen.match_aspect")


class CURVED_SCREEN_PT_look(_PicturePanel):
    bl_label = "Color and Pixels"

    def fill(self, context: Any, layout: Any) -> None:
        display = require_display(context.object)
        choices = _choices(context, layout, display)
        _sockets(layout, display, {"Color": "Color"})
        names = ("Brightness",) if choices.shading == "UNLIT" else ("Metallic", "Roughness")
        _sockets(layout, display, {name: name for name in names})
        layout.prop(choices, "show_pixels")
        gap = layout.column()
        gap.active = choices.show_pixels
        _sockets(gap, display, {"Pixel Gap": "Gap"})
