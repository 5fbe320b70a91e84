"""The bend's operators."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Object

from ...blender import ui
from ...blender.context import Context, sure
from ...blender.gizmos import DragOperator
from ...blender.hierarchy import topmost
from ...core.errors import CurvedScreenError
from ...nodes.fields import given, takes
from ...screen.model import is_screen
from ..deformable import DEFORMABLE, is_deformed
from ..dependencies import cutters_among
from ..derived_inputs import derive_inputs
from ..groups.inputs import ANGLE
from ..obstacles import clear_obstacles, obstacles_on
from .api import Bend, is_bent, remove_bend
from .bend import apply_bend, prepare_bend
from .bend_group import bends_of, is_follower, leader_of, root_of
from .gizmos import SETTINGS, BendDrag
from .ui_cache import active_bend, active_index
from .wrapping import OFFSET, wrapped_object

_SETTINGS = [name for name in Bend.settings() if name not in ("offset", "subdivide", "steady")]


@ui.in_object_menu(10, "MOD_SIMPLEDEFORM")
@takes(Bend, *_SETTINGS, options={"SKIP_SAVE"})
class CURVED_SCREEN_OT_bend(ui.Operator):
    """Bend the selected objects and their children round one circle"""

    bl_idname = "curved_screen.bend"
    bl_label = "Bend Object"

    children: BoolProperty(name="Children", description="Bend children with their parent", default=True)
    another: BoolProperty(
        name="Another",
        description="Add a further bend to an object that is bent already",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if context.selected_objects else "Select a mesh, text or curve, or a parent of some"

    def run(self, context: Context) -> None:
        settings = given(self, Bend)
        selected = context.selected_objects
        objects = _root_first(topmost(selected) if self.children else selected, context.object)
        is_first_click = "radius" not in settings and (self.another or not leader_of(objects[0]))
        if is_first_click:
            settings = {"center": "MIDDLE", "hold_angle": True, **settings}
        plan = prepare_bend(
            objects, settings, children=self.children, another=self.another, usual_angle=ANGLE.default
        )
        bend = apply_bend(plan)
        self.warn(bend.skipped)
        # Adjust Last Operation shows the values in use.
        for name in ("hold_angle", "center", "arch", "tolerance", "radius_vertical"):
            setattr(self, name, getattr(bend, name))

    def draw(self, _: object) -> None:
        layout = sure(self.layout)
        layout.use_property_split = True
        curve = "radius" if self.properties.is_property_set("radius") else "angle"
        for name in (curve, "hold_angle", "radius_vertical", "facing", "arch", "center", "children"):
            layout.prop(self, name)


def _root_first(objects: list[Object], active: Object | None) -> list[Object]:
    """Puts first one that is bent already, or else the active one, but no cutter and nothing without geometry."""
    cutters = cutters_among(objects)

    def rank(obj: Object) -> tuple[bool, ...]:
        is_unfit = obj in cutters or is_screen(obj) or not (obj.type in DEFORMABLE or obj.children)
        return is_unfit, not leader_of(obj), obj != active

    return sorted(objects, key=rank)


@ui.in_object_menu(11, "MESH_CYLINDER")
class CURVED_SCREEN_OT_wrap_around(ui.Operator):
    """Lay the selected label on the active object, which must be round there. On a label alone: fit it again"""

    bl_idname = "curved_screen.wrap_around"
    bl_label = "Wrap Around"

    offset: FloatProperty(
        name=OFFSET.name, description=OFFSET.description, default=OFFSET.default, soft_min=0,
        subtype="DISTANCE", step=0.01, precision=4, options={"SKIP_SAVE"},
    )  # fmt: skip

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _round_object(context) else "Select a label, then Shift-click a round object"

    def run(self, context: Context) -> None:
        target = sure(_round_object(context))
        parts = _root_first(topmost(obj for obj in context.selected_objects if obj != target), None)
        is_new = not leader_of(parts[0])
        bend = apply_bend(prepare_bend(parts, {"radius": 0})) if is_new else Bend(parts[0])
        try:
            bend.wrap_around(target, self.offset if self.properties.is_property_set("offset") else None)
        except CurvedScreenError:
            if is_new:
                bend.remove()
            raise
        self.offset = bend.offset
        ui.select_only(context, reversed(parts))
        self.warn([*bend.skipped, *bend.warnings])


def _round_object(context: Context) -> Object | None:
    """Returns the active object if a label is selected with it, or the object that the active label lies on."""
    if context.object not in context.selected_objects:
        return None
    bend = active_bend(context)
    if bend and (target := wrapped_object(bend.inputs)):
        return target
    return context.object if len(context.selected_objects) > 1 else None


class CURVED_SCREEN_OT_bend_remove(ui.Operator):
    """Make the selected objects flat again. On the object that a bend is about, all that are bent with it"""

    bl_idname = "curved_screen.bend_remove"
    bl_label = "Remove Bend"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if _bent(context) else "Select a bent object"

    def run(self, context: Context) -> None:
        # A root takes its followers' bends and its helpers with it, so it goes last.
        bent = sorted(dict.fromkeys(map(root_of, _bent(context))), key=is_follower, reverse=True)
        self.run_on_each(bent, _remove_active)


def _remove_active(obj: Object) -> None:
    if bends := bends_of(obj):
        remove_bend(bends[active_index(obj)])


def _bent(context: Context) -> list[Object]:
    return list(filter(is_bent, context.selected_objects or filter(None, [context.object])))


class CURVED_SCREEN_OT_clear_obstacles(ui.Operator):
    """Turn on what the textures and particles of bent objects need. Remove Bend and Detach turn it off again"""

    bl_idname = "curved_screen.clear_obstacles"
    bl_label = "Turn On"

    def run(self, context: Context) -> None:
        for obj in filter(is_deformed, context.scene.objects):
            if obstacles_on(obj):
                clear_obstacles(obj)
                derive_inputs(obj)


class CURVED_SCREEN_OT_drag_bend(DragOperator):
    """Drag: green curves, the red cube and cone start and end the curve, blue turns it. Ctrl snaps, Shift is slower"""

    bl_idname = "curved_screen.drag_bend"
    bl_label = "Drag Bend"

    handle: EnumProperty(items=[(name, name.title(), "") for name in SETTINGS], options={"HIDDEN"})

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if active_bend(context) else "Select a bent object"

    def begin(self, context: Context) -> BendDrag:
        return BendDrag(sure(active_bend(context)), self.handle)
