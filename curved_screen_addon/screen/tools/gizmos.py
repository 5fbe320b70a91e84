"""Arrows on the active screen. Each starts the drag operator, which makes the drag one undo step."""

from typing import Any

import bpy
from mathutils import Matrix

from ...core.errors import CurvedScreenError
from ..measures import Measures
from ..model import is_screen
from .handles import handles
from .operators import CURVED_SCREEN_OT_drag


class CURVED_SCREEN_GGT_screen(bpy.types.GizmoGroup):
    bl_label = "Curved Screen"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        obj = context.object
        is_wanted = context.mode == "OBJECT" and context.scene.curved_screen.show_gizmos
        return bool(
            is_wanted
            and is_screen(obj)
            and Measures(obj).has_flat_state
            and obj.select_get()
            and obj.visible_get()
            and not obj.library
        )

    def setup(self, context: Any) -> None:
        theme = context.preferences.themes[0].user_interface
        self.arrows = {}
        for setting, style, colour in (
            ("width", "BOX", theme.axis_x),
            ("height", "BOX", theme.axis_z),
            ("arc_angle", "NORMAL", theme.axis_y),
        ):
            arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.target_set_operator(CURVED_SCREEN_OT_drag.bl_idname).handle = setting.upper()
            arrow.draw_style, arrow.length, arrow.line_width = style, 0.6, 2
            arrow.color, arrow.alpha, arrow.color_highlight, arrow.alpha_highlight = colour, 0.9, (1, 1, 1), 1
            self.arrows[setting] = arrow

    def draw_prepare(self, context: Any) -> None:
        try:
            placed = handles(Measures(context.object, True))
        except CurvedScreenError:
            # A damaged node group: the panel says so.
            placed = {}
        for setting, arrow in self.arrows.items():
            arrow.hide = setting not in placed
            if not arrow.hide:
                point, axis = placed[setting]
                arrow.matrix_basis = Matrix.LocRotScale(point[:], axis.to_track_quat("Z", "Y"), None)
