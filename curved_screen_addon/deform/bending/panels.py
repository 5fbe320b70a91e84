"""The Bend panel."""

from bpy.types import Object, UILayout

from ...blender import ui
from ...blender.context import Context, sure
from ...blender.hierarchy import HELPER, descendants
from ...nodes.fields import Fields
from ...screen.model import is_screen
from ..deformable import DEFORMABLE, is_deformed, wrapping_of
from ..dependencies import carried_among, cutters_among, sources_of
from ..obstacles import draw_obstacles
from .api import is_bent, node_warnings
from .bend_group import bends_of, bends_on, members_of, root_of
from .ui_cache import DrawnBend, active_bend, active_index
from .wrapping import wrapped_object

FIELDS = Fields("curved_screen_bend", DrawnBend, active_bend)


class CURVED_SCREEN_PT_bend(ui.Panel):
    bl_label = "Bend"
    bl_order = 20

    @classmethod
    def visible(cls, context: Context) -> bool:
        """Leaves out screens and their attachments, which have a panel of their own."""
        obj = context.object
        if not obj or is_bent(obj) or context.mode != "OBJECT":
            return not obj or is_bent(obj)
        is_taken = is_screen(obj) or wrapping_of(obj) or obj.get(HELPER)
        return not is_taken and (obj.type in DEFORMABLE or bool(obj.children))

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj, bend = context.object, active_bend(context)
        if not (obj and bend):
            _offer(context, layout)
            return
        root, bends = root_of(bend.settings_object), bends_of(obj)
        if root != obj:
            ui.paragraph(context, layout, f'Bent as part of "{root.name}"', "LINKED")
        if len(bends) > 1:
            row = layout.row(align=True)
            row.use_property_split = False
            for own in bends:
                row.prop(own.modifier, "is_active", text=f"Bend {own.place + 1}", toggle=True)
        if target := wrapped_object(bend.inputs):
            ui.paragraph(context, layout, f'On "{target.name}". G slides it.', "LINKED")
            FIELDS.draw(layout, "offset")
        else:
            FIELDS.draw(layout, "angle", "radius", "hold_angle")
        FIELDS.draw(layout, "amount")
        members = members_of(bend.inputs)
        for message in node_warnings(members):
            ui.paragraph(context, layout, message, "ERROR")
        draw_obstacles(context, layout, (member.object for member in members))
        column = layout.column(align=True)
        if _has_new_children(root):
            button = column.operator("curved_screen.bend", text="Bend New Children", icon="FILE_REFRESH")
            sure(button).children = True
        if target:
            column.operator("curved_screen.wrap_around", text="Fit Again", icon="MESH_CYLINDER")
        column.operator("curved_screen.bend_remove", icon="X")
        ui.draw_bake_and_export(layout)


def _offer(context: Context, layout: UILayout) -> None:
    if is_bent(context.object):
        ui.paragraph(context, layout, "The bend that this object followed has been deleted.", "ERROR")
        layout.operator("curved_screen.bend_remove", icon="X")
    elif not context.selected_objects:
        ui.paragraph(context, layout, "Select a mesh, text or curve, or a parent of some, to bend it.")
    column = layout.column(align=True)
    column.operator("curved_screen.bend", icon="MOD_SIMPLEDEFORM")
    column.operator("curved_screen.wrap_around", icon="MESH_CYLINDER")


def _has_new_children(root: Object) -> bool:
    hierarchy = [root, *descendants(root)]
    flat = [obj for obj in hierarchy[1:] if obj.type in DEFORMABLE and not is_deformed(obj)]
    waiting = {obj for obj in flat if not (is_screen(obj) or obj.get(HELPER))}
    return bool(waiting and waiting - cutters_among(hierarchy) - carried_among(hierarchy) - sources_of(root))


class _BendPanel(ui.Panel):
    bl_parent_id = "CURVED_SCREEN_PT_bend"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def active(cls, context: Context) -> DrawnBend | None:
        return active_bend(context)


class CURVED_SCREEN_PT_bend_shape(_BendPanel):
    bl_label = "Shape"

    def draw_body(self, context: Context, layout: UILayout) -> None:
        bend = sure(active_bend(context))
        for name in ("radius_vertical", "facing", "keep_radius", "arch", "center"):
            FIELDS.draw(layout, name)
        FIELDS.draw(layout, "direction", "cone")
        FIELDS.draw(layout, "use_limits")
        if bend.limits:
            column = layout.column(align=True)
            for name in ("Limit Start", "Limit End"):
                bend.inputs.draw(column, name)
        FIELDS.draw(layout, "roll_gap")
        sure(layout.operator("curved_screen.bend", text="Add Another Bend", icon="ADD")).another = True


class CURVED_SCREEN_PT_bend_quality(_BendPanel):
    bl_label = "Quality"
    bl_order = 1

    def draw_body(self, context: Context, layout: UILayout) -> None:
        obj = sure(context.object)
        FIELDS.draw(layout, "tolerance", "max_faces")
        own = bends_on(obj)[active_index(obj)] if bends_on(obj) else None
        if own:
            own.draw(layout, "Subdivide")
        FIELDS.draw(layout, "max_angle", "steady")
        if own:
            own.draw(layout, "Divide in Steps")
