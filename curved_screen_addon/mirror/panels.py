from typing import Any

from ..core.errors import CurvedScreenError
from ..core.symmetry import AXES, AXIAL_GROUPS
from ..host import ui
from ..host.scene import HELPER, ancestors
from . import watch
from .mirror import mirror_parent_of
from .properties import refused
from .settings import BAKED_AWAY, is_editable, symmetry_of


class CURVED_SCREEN_PT_mirror(ui.Panel):
    bl_label = "Mirror"
    bl_order = 30

    def fill(self, context: Any, layout: Any) -> None:
        layout.use_property_decorate = False
        obj = context.object
        parent = mirror_parent_of(obj)
        if parent:
            _draw_mirror(context, layout, parent)
        elif obj and obj.children:
            layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")
        else:
            above = [each.name for each in ancestors(obj) if HELPER not in each] if obj else []
            advice = f'Select the parent, "{above[0]}",' if above else "Select a parent"
            ui.paragraph(context, layout, f"{advice} to mirror its children, or draw a new sketch.")
            layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")
            _draw_new_stroke(layout, "New Sketch")


class CURVED_SCREEN_PT_mirror_plane(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_mirror"
    bl_label = "Plane and Axis"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return mirror_parent_of(context.object) is not None

    def fill(self, context: Any, layout: Any) -> None:
        layout.use_property_split = False
        layout.operator("curved_screen.mirror_move_plane", text="Move to 3D Cursor", icon="PIVOT_CURSOR")
        layout.prop(context.tool_settings, "use_transform_skip_children", text="Move Parent Only")
        ui.paragraph(context, layout, "With this on, move or rotate the parent: the strokes stay.")


def _draw_mirror(context: Any, layout: Any, parent: Any) -> None:
    obj = context.object
    if obj != parent:
        layout.operator(
            "curved_screen.mirror_select", text=parent.name, icon="RESTRICT_SELECT_OFF", translate=False
        )
    try:
        _draw_settings(context, layout, parent)
    except CurvedScreenError as error:
        ui.paragraph(context, layout, str(error), icon="ERROR")
    if obj != parent:
        layout.prop(obj, "curved_screen_leave_out")
    if BAKED_AWAY in parent:
        ui.paragraph(context, layout, "Bake has hidden the strokes.", icon="INFO")
        layout.operator("curved_screen.mirror_show_strokes", icon="RESTRICT_VIEW_OFF")
    _draw_new_stroke(layout, "New Stroke")
    if obj != parent and obj.type == "EMPTY":
        layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")
    row = layout.row()
    # On a screen or a bent stroke, the operator would bake that instead of the mirror.
    if obj == parent or not any(modifier.type == "NODES" for modifier in obj.modifiers):
        row.operator("curved_screen.bake", text="Bake", icon="MESH_DATA")
    row.operator("curved_screen.mirror_remove", text="Remove", icon="X")


def _draw_settings(context: Any, layout: Any, parent: Any) -> None:
    group = symmetry_of(parent).group
    settings = layout.column()
    settings.enabled = is_editable(parent)
    settings.prop(parent, "curved_screen_symmetry")
    if group == AXES:
        row = settings.row(heading="Axes", align=True)
        for index, axis in enumerate("XYZ"):
            row.prop(parent, "curved_screen_axes", index=index, text=axis, toggle=True)
    elif group in AXIAL_GROUPS:
        settings.prop(parent, "curved_screen_order")
    uid = parent.session_uid
    if not is_editable(parent):
        ui.paragraph(context, layout, "Linked: change this mirror in its own file.", icon="LINKED")
    elif problem := watch.known.refusals.get(uid) or refused.get(uid):
        ui.paragraph(context, layout, problem, icon="ERROR")
    else:
        ui.read_out(layout, "Copies", f"{watch.known.copies.get(uid, 0):,}")


def _draw_new_stroke(layout: Any, text: str) -> None:
    row = layout.row(align=True)
    row.operator("curved_screen.add_stroke", text=text, icon="CURVE_BEZCURVE").kind = "CURVE"
    row.operator("curved_screen.add_stroke", text="", icon="GREASEPENCIL").kind = "GREASE_PENCIL"
