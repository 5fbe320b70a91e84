"""Lets I insert a keyframe over a computed field such as Angle, which Blender can't key since it stores nothing."""

from ..blender import ui
from ..blender.context import Context
from ..blender.preferences import SHORTCUTS, Shortcut
from .fields import Fields
from .setting import View


class CURVED_SCREEN_OT_key_field(ui.ActiveOperator):
    """Insert a keyframe for the setting that the field under the pointer changes"""

    bl_idname = "curved_screen.key_field"
    bl_label = "Insert Keyframe"
    bl_options = {"UNDO", "INTERNAL"}
    missing = "Point at a field in the Curved Screen tab"

    @classmethod
    def active(cls, context: Context) -> tuple[View, str] | None:
        block, path, _ = getattr(context, "property", None) or (None, "", 0)
        group, _, name = path.partition(".")
        fields = getattr(getattr(block, group, None), "fields", None)
        if not isinstance(fields, Fields) or not (view := fields.active(context)):
            return None
        name = name.removesuffix("_in_cm").removesuffix("_in_mm")
        return (view, name) if name in view.settings() else None

    def work(self, context: Context, active: tuple[View, str]) -> None:
        view, name = active
        view.keyframe(name)
        for area in context.screen.areas:
            area.tag_redraw()


SHORTCUTS.append(
    Shortcut("Key a field such as Angle", "User Interface", CURVED_SCREEN_OT_key_field.bl_idname, "I")
)
