"""The Mirror panels."""

from bpy.props import BoolProperty
from bpy.types import Object, PropertyGroup, UILayout

from ..blender import ui
from ..blender.baked import BAKED, BAKED_AWAY
from ..blender.checks import has, is_local
from ..blender.context import Context, current, sure
from ..blender.handlers import cache_of
from ..blender.hierarchy import ATTACHMENT, HELPER, ancestors
from ..core.errors import CurvedScreenError
from ..nodes.fields import Fields
from ..nodes.tree import KIND
from .menu import CHOICES
from .mirror import Mirror, MirrorPart
from .operators import active_mirror, can_be_part, cell_size_field, draw_symmetry, outsiders, planes_field
from .reconcile import LastSync
from .rig import mirror_of
from .settings import SYMMETRIC, is_mirrored, mirror_parent_of, settings_of
from .strokes import draw_pen, pen_of
from .weld import OPEN_AT_PLANE, touches_a_plane


def _switch(fields: PropertyGroup, is_on: bool) -> None:
    """Turns the mirror on or off. Its helpers go meanwhile, so one that is active hands over to the parent."""
    context = current()
    if (obj := context.object) and has(obj, HELPER):
        context.view_layer.objects.active = mirror_of(obj)
    fields.enabled = is_on  # type: ignore[attr-defined]


_FIELDS = Fields(
    "curved_screen_mirror",
    Mirror,
    active_mirror,
    planes=planes_field(),
    cell_size=cell_size_field(),
    is_on=BoolProperty(
        name="Enabled",
        description=Mirror.enabled.socket_specs[0].description,
        options=set(),
        get=lambda fields: fields.enabled,  # type: ignore[attr-defined]
        set=_switch,
    ),
)
_PART = Fields(
    "curved_screen_part", MirrorPart, lambda context: MirrorPart(context.object) if context.object else None
)


class _InMirror(ui.Panel):
    @classmethod
    def active(cls, context: Context) -> Object | None:
        """Finds the mirror's parent. While a child with a panel of its own is edited, that one is enough."""
        obj = context.object
        if not obj or (not is_mirrored(obj) and (obj.type == "CAMERA" or has(obj, ATTACHMENT))):
            return None
        return mirror_of(obj) if context.mode == "OBJECT" or not _has_own_panel(obj) else None


class CURVED_SCREEN_PT_mirror(_InMirror):
    bl_label = "Mirror"
    bl_order = 18

    def draw_header(self, context: object) -> None:
        layout = sure(self.layout)
        layout.enabled = is_local(sure(self.active(current())))
        layout.prop(getattr(current().scene, _FIELDS.name), "is_on", text="")

    def draw_body(self, context: Context, layout: UILayout) -> None:
        layout.use_property_decorate = False
        obj, parent = sure(context.object), sure(self.active(context))
        if has(obj, BAKED) and has(parent, BAKED_AWAY):
            ui.paragraph(context, layout, "Baked: a plain object, which no longer follows the mirror.")
            layout.operator("curved_screen.mirror_show_strokes", icon="LOOP_BACK")
            return
        try:
            _draw_settings(context, layout, parent)
            if mirror_parent_of(obj.parent):
                _draw_part(context, layout, obj)
        except CurvedScreenError as error:
            ui.paragraph(context, layout, str(error), icon="ERROR")
        if obj != parent and pen_of(obj) and not _has_own_panel(obj):
            draw_pen(context, layout)
        children = parent.children
        if not children or any(each.type in ("CURVE", "GREASEPENCIL") for each in (obj, *children)):
            _draw_new_stroke(layout, "New Stroke")
        if context.mode != "OBJECT":
            draw_done(layout)
            return
        if outsiders(context):
            layout.operator("curved_screen.mirror_add", icon="ADD")
        if has(parent, BAKED_AWAY):
            layout.operator("curved_screen.mirror_show_strokes", icon="LOOP_BACK")
        if obj != parent:
            layout.operator("curved_screen.mirror_select", icon="FILE_PARENT")
        layout.operator("curved_screen.mirror_remove", icon="X")
        # On a screen or a bent child, the operators would take that instead of the mirror.
        if obj == parent or not _has_own_panel(obj):
            if has(obj, HELPER):
                layout.context_pointer_set("object", parent)
            ui.draw_bake_and_export(layout)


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
        layout.operator("curved_screen.mirror_move_plane", icon="PIVOT_CURSOR")


class CURVED_SCREEN_PT_mirror_start(ui.Panel):
    bl_label = "Mirror"
    bl_order = 30

    @classmethod
    def visible(cls, context: Context) -> bool:
        obj = context.object
        return not obj or (can_be_part(obj) and not (mirror_parent_of(obj) or _has_own_panel(obj)))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = context.object
        layout.operator("curved_screen.mirror_objects", icon="MOD_MIRROR")
        if obj and obj.children:
            layout.operator("curved_screen.mirror_children", icon="OUTLINER")
        elif above := [each.name for each in ancestors(obj) if not has(each, HELPER)] if obj else []:
            ui.paragraph(context, layout, f'Or select the parent, "{above[0]}", to mirror its children.')
        _draw_new_stroke(layout, "New Sketch")


def draw_done(layout: UILayout) -> None:
    """Draws the button that goes back to Object Mode, where what was edited stays selected."""
    sure(layout.operator("object.mode_set", text="Done", icon="CHECKMARK")).mode = "OBJECT"


def _has_own_panel(obj: Object) -> bool:
    trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
    return any(tree and has(tree, KIND) and not OPEN_AT_PLANE.describes(tree) for tree in trees)


def _draw_settings(context: Context, layout: UILayout, parent: Object) -> None:
    settings, column = settings_of(parent), layout.column()
    symmetry = settings.symmetry
    column.enabled, column.active = is_local(parent), settings.enabled
    row = column.split(factor=0.4)
    name = row.row()
    name.alignment = "RIGHT"
    name.label(text="Symmetry")
    row.menu("CURVED_SCREEN_MT_symmetry", text={each.name: each.label for each in CHOICES}[symmetry.group])
    draw_symmetry(column, getattr(context.scene, _FIELDS.name), symmetry.group)
    if not is_local(parent):
        ui.paragraph(context, layout, "Linked: change this mirror in its own file.", icon="LINKED")
    elif problem := cache_of(LastSync).wanted.refusals.get(parent) or _FIELDS.refusal():
        ui.paragraph(context, layout, problem, icon="ERROR")
    elif parent in cache_of(LastSync).wanted.plain:
        ui.paragraph(
            context, layout, "Too many object colors or pass indices: Bake to give them to the copies."
        )
    elif (count := len(symmetry.operations())) > 2:
        ui.read_out(column, "Shown", ui.counted(count, "time"))


def _draw_part(context: Context, layout: UILayout, obj: Object) -> None:
    parent, way, column = sure(mirror_parent_of(obj.parent)), MirrorPart(obj).way, layout.column()
    column.use_property_split = False
    _PART.draw(column, "way", expand=True)
    if has(obj, SYMMETRIC):
        text = "It is its own mirror image. Move it aside for a copy, or Weld it to model both sides at once."
        ui.paragraph(context, layout, text)
    elif way == "WELD" and not Mirror(parent).axes:
        ui.paragraph(context, layout, "It is copied, until the symmetry is Mirror again.")
    elif way == "COPY" and obj.type == "MESH" and touches_a_plane(obj, parent):
        ui.paragraph(context, layout, "It touches the plane: Weld joins it to its copy.")
    if way != "SINGLE" and obj.data:
        layout.operator("curved_screen.mirror_swap", icon="ARROW_LEFTRIGHT")
    if obj.type == "EMPTY" and not is_mirrored(obj) and obj.children:
        layout.operator("curved_screen.mirror_children", icon="MOD_MIRROR")


def _draw_new_stroke(layout: UILayout, text: str) -> None:
    row = layout.row(align=True)
    sure(row.operator("curved_screen.add_stroke", text=text, icon="CURVE_BEZCURVE")).kind = "CURVE"
    sure(row.operator("curved_screen.add_stroke", text="", icon="GREASEPENCIL")).kind = "GREASE_PENCIL"
