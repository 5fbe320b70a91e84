"""The Mirror panels, and the fields that they show."""

from itertools import compress

import bpy
from bpy.props import BoolProperty, BoolVectorProperty, EnumProperty
from bpy.types import Object, UILayout

from ..blender import ui
from ..blender.baked import BAKED, BAKED_AWAY
from ..blender.checks import has, is_local
from ..blender.context import Context, sure
from ..blender.handlers import cache_of
from ..blender.hierarchy import HELPER, ancestors
from ..blender.registry import add_properties
from ..blender.versions import brush_size
from ..core import wallpaper
from ..core.errors import CurvedScreenError
from ..core.symmetry import AXES, AXIAL_GROUPS, GROUPS, HELIX, WALLPAPER_GROUPS
from ..nodes.fields import Fields, field
from ..nodes.setting import Setting
from ..nodes.tree import KIND
from .menu import MENU
from .mirror import Mirror, set_left_out
from .operators import active_mirror, outsiders
from .reconcile import LastSync
from .settings import LEFT_OUT, SYMMETRIC, mirror_parent_of, symmetry_of
from .strokes import Stroke

_FIELDS = Fields(
    "curved_screen_mirror",
    Mirror,
    active_mirror,
    menu=EnumProperty(
        name="Symmetry",
        description="How the children repeat",
        items=MENU,  # type: ignore[arg-type]
        options=set(),
        get=lambda fields: GROUPS.index(fields.group),  # type: ignore[attr-defined]
        set=lambda fields, number: setattr(fields, "group", GROUPS[number]),
    ),
    # The last axis stays on.
    planes=BoolVectorProperty(
        name="Axes",
        description="Reflect along this axis of the parent",
        options=set(),
        get=lambda fields: [axis in fields.axes for axis in "XYZ"],  # type: ignore[attr-defined]
        set=lambda fields, flags: setattr(fields, "axes", "".join(compress("XYZ", flags)) or fields.axes),  # type: ignore[attr-defined]
    ),
    cell_size=field(
        Setting[float](Mirror.cell.socket_specs[0], label="Cell"),
        options=set(),
        get=lambda fields: fields.cell[0],
        set=lambda fields, size: setattr(fields, "cell", (size, size)),
    ),
)
_STROKE = Fields(
    "curved_screen_stroke", Stroke, lambda context: Stroke(context.object) if context.object else None
)

add_properties(
    bpy.types.Object,
    curved_screen_is_left_out=BoolProperty(
        name="Leave Out",
        description="Show no copies of this object and its children",
        options=set(),
        get=lambda obj: bool(obj.get(LEFT_OUT)) or has(obj, SYMMETRIC),
        set=set_left_out,
    ),
)


class _InMirror(ui.Panel):
    @classmethod
    def active(cls, context: Context) -> Object | None:
        """Finds the mirror's parent. While a child with a panel of its own is edited, that one is enough."""
        obj = context.object
        return (
            mirror_parent_of(obj) if obj and (context.mode == "OBJECT" or not _has_own_panel(obj)) else None
        )


class CURVED_SCREEN_PT_mirror(_InMirror):
    bl_label = "Mirror"
    bl_order = 18

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        obj, parent = sure(context.object), sure(self.active(context))
        if obj != parent:
            text = parent.name if context.mode == "OBJECT" else "Done"
            layout.operator("curved_screen.mirror_select", text=text, icon="FILE_PARENT", translate=False)
        if has(obj, BAKED) and has(parent, BAKED_AWAY):
            ui.paragraph(context, layout, "Baked: a plain object, which no longer follows the mirror.")
            layout.operator("curved_screen.mirror_show_strokes", icon="LOOP_BACK")
            return
        try:
            _draw_settings(context, layout, parent)
        except CurvedScreenError as error:
            ui.paragraph(context, layout, str(error), icon="ERROR")
        if obj != parent:
            _draw_child(context, layout, obj)
        if has(parent, BAKED_AWAY):
            layout.operator("curved_screen.mirror_show_strokes", icon="LOOP_BACK")
        if outsiders(context):
            layout.operator("curved_screen.mirror_add", icon="ADD")
        _draw_new_stroke(layout, "New Stroke")
        # On a screen or a bent child, the operator would bake that instead of the mirror.
        if obj == parent or not _has_own_panel(obj):
            row = layout.row(align=True)
            row.operator("curved_screen.bake", icon="MESH_DATA")
            row.operator("curved_screen.export_runtime", text="Run Time…", icon="PLAY")
        if obj == parent:
            layout.operator("curved_screen.mirror_remove", icon="X")


class CURVED_SCREEN_PT_mirror_options(_InMirror):
    bl_parent_id = "CURVED_SCREEN_PT_mirror"
    bl_label = "Options"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def visible(cls, context: Context) -> bool:
        return bool(context.object and not has(context.object, BAKED) and super().visible(context))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        layout.prop(getattr(context.scene, _FIELDS.name), "hue_shift", slider=True)
        layout.use_property_split = False
        _FIELDS.draw(layout, "lights", text="Mirror Lights")
        _FIELDS.draw(layout, "adopt")
        layout.prop(context.tool_settings, "use_transform_skip_children", text="Move Parent Only")
        layout.operator("curved_screen.mirror_move_plane", icon="PIVOT_CURSOR")


class CURVED_SCREEN_PT_mirror_start(ui.Panel):
    bl_label = "Mirror"
    bl_order = 90

    @classmethod
    def visible(cls, context: Context) -> bool:
        """Stays away from the panel of a screen or a bend, unless that has children."""
        obj = context.object
        if not obj or mirror_parent_of(obj):
            return not obj
        return not _has_own_panel(obj) or bool(obj.children)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = context.object
        if obj and obj.children:
            layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")
            return
        above = [each.name for each in ancestors(obj) if not has(each, HELPER)] if obj else []
        advice = f'Select the parent, "{above[0]}",' if above else "Select a parent"
        ui.paragraph(context, layout, f"{advice} to mirror its children, or draw a new sketch.")
        _draw_new_stroke(layout, "New Sketch")


def _has_own_panel(obj: Object) -> bool:
    trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
    return any(tree and has(tree, KIND) for tree in trees)


def _draw_settings(context: Context, layout: UILayout, parent: Object) -> None:
    symmetry, fields = symmetry_of(parent), getattr(context.scene, _FIELDS.name)
    group, column = symmetry.group, layout.column()
    column.enabled = is_local(parent)
    column.prop(fields, "menu")
    if group == AXES:
        row = column.row(heading="Axes", align=True)
        for index, axis in enumerate("XYZ"):
            row.prop(fields, "planes", index=index, text=axis, toggle=True)
    elif group in AXIAL_GROUPS:
        column.prop(fields, "order")
    elif group == HELIX:
        for name in ("order", "turn", "rise", "growth"):
            column.prop(fields, name)
    elif group in WALLPAPER_GROUPS:
        column.prop(fields, "cell" if wallpaper.GROUPS[group][0] == wallpaper.RECTANGLE else "cell_size")
        column.prop(fields, "repeat")
    if not is_local(parent):
        ui.paragraph(context, layout, "Linked: change this mirror in its own file.", icon="LINKED")
    elif problem := cache_of(LastSync).refusals.get(parent.session_uid) or _FIELDS.refusal():
        ui.paragraph(context, layout, problem, icon="ERROR")
    else:
        ui.read_out(layout, "Shown", ui.counted(len(symmetry.operations()), "time"))


def _draw_child(context: Context, layout: UILayout, obj: Object) -> None:
    if obj.type in ("CURVE", "GREASEPENCIL") and not obj.modifiers:
        _STROKE.draw(layout, *(("color", "thickness") if obj.type == "CURVE" else ("color",)))
        if context.mode == "PAINT_GREASE_PENCIL" and (size := brush_size(context.tool_settings)):
            layout.prop(*size, text="Thickness")
    if context.mode == "OBJECT":
        layout.prop(obj, "curved_screen_is_left_out")
        if has(obj, SYMMETRIC):
            ui.paragraph(context, layout, "It is shown once while it stays on the plane.", icon="INFO")
        if obj.type == "EMPTY" and obj.children:
            layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")


def _draw_new_stroke(layout: UILayout, text: str) -> None:
    row = layout.row(align=True)
    sure(row.operator("curved_screen.add_stroke", text=text, icon="CURVE_BEZCURVE")).kind = "CURVE"
    sure(row.operator("curved_screen.add_stroke", text="", icon="GREASEPENCIL")).kind = "GREASE_PENCIL"
