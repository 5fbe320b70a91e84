"""The buttons of the Screen panel, and those for sections, joints and cabinets."""

from itertools import product
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Event

from ..blender import ui
from ..blender.context import Context
from ..core.joint_text import parse_numbers
from ..nodes.fields import field, given
from .applied_scale import move_into_keyframes
from .measures import Measures
from .model import ScreenModel
from .sections import Wing, add_section
from .ui import ScreenOperator, WallOperator, active_screen, choices


class CURVED_SCREEN_OT_select_screen(ScreenOperator):
    """Select the screen that the active object belongs to"""

    bl_idname = "curved_screen.select_screen"
    bl_label = "Select Screen"

    def work(self, context: Context, screen: Measures) -> None:
        ui.leave_mode(context)
        ui.select_only(context, [screen.object])


class CURVED_SCREEN_OT_scale_keyframes(ScreenOperator):
    """Move the scale that was applied into the keyframes of the sizes. The screen looks the same"""

    bl_idname = "curved_screen.scale_keyframes"
    bl_label = "Scale Keyframes"

    def work(self, context: Context, screen: Measures) -> None:
        move_into_keyframes(screen.inputs.stored)


class CURVED_SCREEN_OT_add_section(ScreenOperator):
    """Add a section at this end of the screen"""

    bl_idname = "curved_screen.add_section"
    bl_label = "Add Section"

    side: EnumProperty(
        name="Side",
        description="As seen from the front",
        items=[("RIGHT", "Right", "At the right end"), ("LEFT", "Left", "At the left end")],
    )
    width: field(Wing.width, options={"SKIP_SAVE"})
    columns: field(Wing.columns, options={"SKIP_SAVE"})
    radius: field(Wing.radius, options={"SKIP_SAVE"})
    joint_angle: field(Wing.joint_angle, options={"SKIP_SAVE"})
    hinge: field(Wing.hinge, options={"SKIP_SAVE"})
    gap: field(Wing.gap, options={"SKIP_SAVE"})
    bl_options = {"UNDO"}

    def work(self, context: Context, screen: Measures) -> None:
        section = add_section(screen, self.side, given(self, Wing), like_others=self.options.is_invoke)
        choices(context).section = section.number


class _OnSection(ScreenOperator):
    bl_options = {"UNDO", "INTERNAL"}

    number: IntProperty(
        name="Section", description="Counted outward from the center, and negative on the left"
    )


class CURVED_SCREEN_OT_choose_section(_OnSection):
    """Show this section's settings"""

    bl_idname = "curved_screen.choose_section"
    bl_label = "Choose Section"
    bl_options = {"INTERNAL"}

    def run(self, context: Context) -> None:
        choices(context).section = self.number


class CURVED_SCREEN_OT_remove_section(_OnSection):
    """Remove this section. Those beyond it close up"""

    bl_idname = "curved_screen.remove_section"
    bl_label = "Remove Section"

    def work(self, context: Context, screen: Measures) -> None:
        Wing(screen, self.number).remove()


class CURVED_SCREEN_OT_key_section_width(_OnSection):
    """Insert a keyframe for this section's width. The resolution doesn't follow an animated width"""

    bl_idname = "curved_screen.key_section_width"
    bl_label = "Keyframe Width"

    def work(self, context: Context, screen: Measures) -> None:
        Wing(screen, self.number).keyframe("width")


class CURVED_SCREEN_OT_paste_joints(WallOperator):
    """Take an angle for each joint from the clipboard, such as a column copied from a spreadsheet"""

    bl_idname = "curved_screen.paste_joints"
    bl_label = "Paste Angles"

    def work(self, context: Context, wall: Measures) -> None:
        wall.joint_angles = context.window_manager.clipboard


class CURVED_SCREEN_OT_set_joints(WallOperator):
    """Give the chosen joints this angle"""

    bl_idname = "curved_screen.set_joints"
    bl_label = "Set Joints"

    joints: StringProperty(name="Joints", description='By number from the left, such as "3-7, 10"')
    angle: field(ScreenModel.joint_angle)

    def work(self, context: Context, wall: Measures) -> None:
        angles = wall.joint_angles
        for joint in parse_numbers(self.joints, "joint", len(angles)):
            angles[joint - 1] = self.angle
        wall.joint_angles = angles


class CURVED_SCREEN_OT_even_joints(WallOperator):
    """Give all joints of the center the same angle again, and keep its arc"""

    bl_idname = "curved_screen.even_joints"
    bl_label = "Even Out Joints"

    def work(self, context: Context, wall: Measures) -> None:
        wall.radius = wall.radius


class CURVED_SCREEN_OT_fit_arc(WallOperator):
    """Go from a radius and an arc to the nearest wall that these cabinets can build"""

    bl_idname = "curved_screen.fit_arc"
    bl_label = "Nearest Buildable Wall"

    radius: field(ScreenModel.radius, options={"SKIP_SAVE"})
    arc_angle: field(Measures.arc_angle, options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Event | None) -> ui.Result:
        wall = Measures(active_screen(context))
        self.radius, self.arc_angle = wall.radius, abs(wall.arc_angle)
        return context.window_manager.invoke_props_dialog(self)

    def work(self, context: Context, wall: Measures) -> None:
        wall.fit_arc(self.radius, self.arc_angle)
        self.report_info(wall.joint_summary)


class CURVED_SCREEN_OT_remove_cabinets(WallOperator):
    """Take out the cabinets in these columns and rows, or put them back"""

    bl_idname = "curved_screen.remove_cabinets"
    bl_label = "Remove Cabinets"

    columns: StringProperty(name="Columns", description='From the left, such as "11-12". Empty is all')
    rows: StringProperty(name="Rows", description='From the top, such as "5-8". Empty is all')
    restore: BoolProperty(name="Put Back", description="Put them back instead", options={"SKIP_SAVE"})

    def work(self, context: Context, wall: Measures) -> None:
        columns, rows = (
            parse_numbers(text.strip() or f"1-{most}", noun, most)
            for text, noun, most in zip((self.columns, self.rows), ("column", "row"), wall.grid, strict=True)
        )
        if self.restore:
            wall.restore_cabinets(product(columns, rows))
        else:
            wall.remove_cabinets(product(columns, rows))
