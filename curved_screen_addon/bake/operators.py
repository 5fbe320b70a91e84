"""The Bake button."""

from typing import Any

from bpy.props import BoolProperty

from ..host import ui
from ..host.family import topmost
from .bake import bake, whole_of


class CURVED_SCREEN_OT_bake(ui.Operator):
    """Turn the selected screens, bends and mirrors into plain objects, ready for any exporter"""

    bl_idname = "curved_screen.bake"
    bl_label = "Bake"

    replace: BoolProperty(
        name="Replace", description="Remove the sources instead of hiding them", options={"SKIP_SAVE"}
    )
    shape_keys: BoolProperty(
        name="Shape Keys",
        description="Keep an animated curve, as shape keys over the scene's frames",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if context.mode != "OBJECT":
            return "Baking is done in Object Mode"
        return (
            None
            if context.selected_objects or context.object
            else "Select a screen, a bent object or a mirror"
        )

    def run(self, context: Any) -> None:
        baked: list[Any] = []
        # A panel may point at an object that isn't selected, such as the parent of the selected stroke.
        is_selection = not context.object or context.object in context.selected_objects
        wholes = topmost(map(whole_of, context.selected_objects if is_selection else [context.object]))
        self.run_on_each(wholes, lambda obj: baked.extend(bake(obj, self.replace, self.shape_keys)))
        ui.select_only(context, [obj for obj in reversed(baked) if obj.visible_get()])
