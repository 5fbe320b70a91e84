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
        group, _, name = path.removesuffix("_in_cm").removesuffix("_in_mm").rpartition(".")
        if block != context.scene or context.region.active_panel_category != ui.TAB:
            return None
        # Blender 4.3 leaves the group out of the path, so there the field's name has to tell.
        groups = [group] if group else [each for each in dir(block) if each.startswith("curved_screen")]
        owners = (getattr(getattr(block, each, None), "fields", None) for each in groups)
        views = (each.active(context) for each in owners if isinstance(each, Fields))
        found = list(
            {view.setting(name): view for view in views if view and name in view.settings()}.values()
        )
        if len(found) > 1:
            # A stored setting is drawn as itself. On one object, a screen's comes before that of its section.
            found = [view for view in found if not view.setting(name).is_stored(view)]
            if len({view.setting(name).store(view).owner for view in found}) > 1:
                return None
        return (found[0], name) if found else None

    def work(self, context: Context, active: tuple[View, str]) -> None:
        view, name = active
        view.keyframe(name)
        for area in context.screen.areas:
            area.tag_redraw()


SHORTCUTS.append(
    Shortcut("Key a field such as Angle", "User Interface", CURVED_SCREEN_OT_key_field.bl_idname, "I")
)
