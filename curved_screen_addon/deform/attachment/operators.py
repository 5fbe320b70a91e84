"""The operators Attach and Detach."""

from bpy.props import EnumProperty, StringProperty
from bpy.types import Object, OperatorProperties

from ...blender import ui
from ...blender.context import Context, sure
from ...blender.hierarchy import HELPER, Survey, topmost
from ...core.errors import CurvedScreenError
from ...screen.model import is_screen
from .attach import AttachPlan, carry_out, prepare, take_off
from .helpers import remove_idle
from .record import is_attached, screen_of

_MODES = [
    ("BEND", "Bend", "Curve the objects with the screen"),
    ("RIGID", "Rigid", "Keep the objects' shape and size, and turn them to face along the screen's normal"),
]


def _chosen_screen(context: Context) -> Object | None:
    """Returns the active screen, or else the only selected one, or else the one that the active object is on."""
    if is_screen(context.object) and len(context.selected_objects) > 1:
        return context.object
    screens = [obj for obj in context.selected_objects if is_screen(obj)]
    if len(screens) == 1 and len(context.selected_objects) > 1:
        return screens[0]
    return screen_of(context.object) or (context.object if is_screen(context.object) else None)


def _others(context: Context) -> list[Object]:
    screen = _chosen_screen(context)
    return topmost(obj for obj in context.selected_objects if obj != screen and not obj.get(HELPER))


@ui.in_object_menu(12, "LINKED")
class CURVED_SCREEN_OT_attach(ui.Operator):
    """Make the selected objects, laid out on the flat screen, follow its curve"""

    bl_idname = "curved_screen.attach"
    bl_label = "Attach"

    mode: EnumProperty(name="Mode", description="How the objects follow the curve", items=_MODES)

    @classmethod
    def description(cls, context: object, properties: OperatorProperties) -> str:
        [text] = (text for mode, _, text in _MODES if mode == properties.mode)
        return f"Attach the selected objects, laid out on the flat screen. {text}"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        is_ready = _chosen_screen(context) and _others(context)
        return None if is_ready else "Select the objects, then Shift-click the screen"

    def run(self, context: Context) -> None:
        screen, survey, plans = sure(_chosen_screen(context)), Survey(), list[AttachPlan]()
        # Preparing all first spares Blender an update for each object.
        self.run_on_each(_others(context), lambda obj: plans.append(prepare(screen, obj, self.mode, survey)))
        self.warn(carry_out(plans))


class CURVED_SCREEN_OT_detach(ui.Operator):
    """Give attached objects back the shape, parent and place that they had before"""

    bl_idname = "curved_screen.detach"
    bl_label = "Detach"

    name: StringProperty(
        name="Object",
        description="The object to detach, instead of the selection",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        if self.name:
            chosen = [obj for obj in context.scene.objects if obj.name == self.name and is_attached(obj)]
        else:
            chosen = [obj for obj in context.selected_objects if is_attached(obj)]
        if not chosen:
            raise CurvedScreenError("Select an object that is attached to a screen")
        survey, helpers = Survey(), list[Object]()
        self.run_on_each(chosen, lambda obj: helpers.extend(take_off(obj, survey)))
        remove_idle(helpers, Survey())
