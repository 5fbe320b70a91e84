"""Bend Object, Wrap Around and Remove Bend."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Object

from ...blender import ui
from ...blender.context import Context, metres_per_unit
from ...blender.gizmos import DragOperator
from ...blender.hierarchy import topmost
from ...core.errors import CurvedScreenError
from ...nodes.fields import given, takes
from ...screen.model import is_screen
from ..deformable import DEFORMABLE
from ..dependencies import cutters_among
from ..groups.inputs import FACING
from .api import ANGLE, Bend, is_bent, remove_bend
from .bend import carry_out, prepare
from .bend_group import bends_of, is_follower, leader_of, root_of
from .gizmos import BendDrag
from .ui_cache import active_bend, active_index
from .wrapping import OFFSET

_FACINGS = [("AUTO", "Automatic", "Across the shape's thinnest side"), *(each[:3] for each in FACING.choices)]
_SETTINGS = [name for name in Bend.settings() if name not in ("facing", "subdivide", "steady")]


@takes(Bend, *_SETTINGS, options={"SKIP_SAVE"})
class CURVED_SCREEN_OT_bend(ui.Operator):
    """Bend the selected objects and their children round one circle"""

    bl_idname = "curved_screen.bend"
    bl_label = "Bend Object"

    facing: EnumProperty(name="Facing", description=FACING.description, items=_FACINGS, options={"SKIP_SAVE"})
    children: BoolProperty(name="Children", description="Bend children with their parent", default=True)
    another: BoolProperty(
        name="Another", description="Add a bend that works on the result of the others", options={"SKIP_SAVE"}
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.selected_objects else "Select a mesh, text or curve, or a parent of some"

    def run(self, context: Context) -> None:
        settings = given(self, Bend)
        objects = _leader_first(context.selected_objects, context.object, self.children)
        is_first_click = "radius" not in settings and (self.another or not leader_of(objects[0]))
        if is_first_click:
            settings.setdefault("center", "MIDDLE")
        bend = carry_out(prepare(objects, settings, self.children, self.another, ANGLE.default))
        self.warn(bend.skipped)
        # Adjust Last Operation shows the values in use.
        for name in ("center", "arch", "tolerance", "radius_vertical"):
            setattr(self, name, getattr(bend, name))

    def draw(self, _: object) -> None:
        self.layout.use_property_split = True
        curve = "radius" if self.properties.is_property_set("radius") else "angle"
        for name in (curve, "radius_vertical", "arch", "center", "facing", "children"):
            self.layout.prop(self, name)


def _leader_first(selected: list[Object], active: Object | None, with_children: bool) -> list[Object]:
    """One that is bent already leads, or else the active one. No cutter does, nor what has no geometry."""
    objects = topmost(selected) if with_children else selected
    tools = cutters_among(objects)

    def rank(obj: Object) -> tuple[bool, ...]:
        is_unfit = obj in tools or is_screen(obj) or not (obj.type in DEFORMABLE or obj.children)
        return is_unfit, not leader_of(obj), obj != active

    return sorted(objects, key=rank)


class CURVED_SCREEN_OT_wrap_around(ui.Operator):
    """Lay the selected label on the active object, which must be round at the label's height"""

    bl_idname = "curved_screen.wrap_around"
    bl_label = "Wrap Around"

    offset: FloatProperty(
        name=OFFSET.name, description=OFFSET.description, default=OFFSET.default, soft_min=0,
        subtype="DISTANCE", step=0.01, precision=4, options={"SKIP_SAVE"},
    )  # fmt: skip

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        is_ready = context.object in context.selected_objects and len(context.selected_objects) > 1
        return None if is_ready else "Select a label, then Shift-click a round object"

    def run(self, context: Context) -> None:
        assert context.object
        if not self.properties.is_property_set("offset"):
            self.offset = OFFSET.default / metres_per_unit()
        parts = _leader_first([obj for obj in context.selected_objects if obj != context.object], None, True)
        is_new = not leader_of(parts[0])
        bend = carry_out(prepare(parts, {"radius": 0}, True, False)) if is_new else Bend(parts[0])
        try:
            bend.wrap_around(context.object, self.offset)
        except CurvedScreenError:
            if is_new:
                bend.remove()
            raise
        ui.select_only(context, reversed(parts))
        self.warn([*bend.skipped, *bend.warnings])


class CURVED_SCREEN_OT_bend_remove(ui.Operator):
    """Make the selected objects flat again. On the object that leads a bend, all that follow it"""

    bl_idname = "curved_screen.bend_remove"
    bl_label = "Remove Bend"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _bent(context) else "Select a bent object"

    def run(self, context: Context) -> None:
        # A leader takes its followers' bends and its helpers with it, so it goes last.
        bent = sorted(dict.fromkeys(map(root_of, _bent(context))), key=is_follower, reverse=True)
        self.run_on_each(bent, _remove_active)


def _remove_active(obj: Object) -> None:
    if bends := bends_of(obj):
        remove_bend(bends[active_index(obj)])


def _bent(context: Context) -> list[Object]:
    return list(filter(is_bent, context.selected_objects or filter(None, [context.object])))


class CURVED_SCREEN_OT_drag_bend(DragOperator):
    """Drag to change the curve, or where it starts or ends. Ctrl snaps, Shift is slower"""

    bl_idname = "curved_screen.drag_bend"
    bl_label = "Drag Bend"

    handle: EnumProperty(items=[(name, name.title(), "") for name in ("CURVE", "START", "END")])

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if active_bend(context) else "Select a bent object"

    def begin(self, context: Context) -> BendDrag:
        bend = active_bend(context)
        assert bend
        return BendDrag(bend, self.handle)
