"""Bend Object and Remove Bend."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...host import ui
from ...host.family import children_by_parent, topmost
from ..groups.ports import RADIUS, TOLERANCE, VERTICAL_RADIUS
from .bend import Plan, carry_out, plan
from .facade import is_bent, remove_bend
from .piece import is_follower, is_holder

_FACINGS = [
    ("AUTO", "Automatic", "Across the shape's thinnest side"),
    *(
        (axis, axis, f"The object's own {axis} axis points at the viewer")
        for axis in ("-Y", "Y", "-X", "X", "-Z", "Z")
    ),
]
_LENGTHS = {"radius": RADIUS, "radius_vertical": VERTICAL_RADIUS, "tolerance": TOLERANCE}


def _length(name: str, **options: Any) -> Any:
    port = _LENGTHS[name]
    return FloatProperty(
        name=port.name,
        description=port.description,
        default=port.default,
        subtype="DISTANCE",
        options={"SKIP_SAVE"},
        **options,
    )


class CURVED_SCREEN_OT_bend(ui.Operator):
    """Bend the selected objects round a circle, each with its children as one piece"""

    bl_idname = "curved_screen.bend"
    bl_label = "Bend Object"

    radius: _length("radius")
    radius_vertical: _length("radius_vertical")
    facing: EnumProperty(
        name="Facing", description="Which way the object faces", items=_FACINGS, options={"SKIP_SAVE"}
    )
    tolerance: _length("tolerance", soft_min=1e-5, step=0.01, precision=4)
    children: BoolProperty(
        name="Children", description="Bend children with their parent, as one piece", default=True
    )

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.selected_objects else "Select a mesh, text or curve, or a parent of some"

    def run(self, context: Any) -> None:
        given = {
            port.name: getattr(self, name)
            for name, port in _LENGTHS.items()
            if self.properties.is_property_set(name)
        }
        objects = topmost(context.selected_objects) if self.children else context.selected_objects
        family = children_by_parent()
        # Planning first spares Blender an update for each object.
        plans: dict[Any, Plan] = {}

        def add_plan(obj: Any) -> None:
            planned = plan(obj, given, self.facing, self.children, family)
            plans[planned.root] = planned

        self.run_on_each(objects, add_plan)
        bends = [carry_out(planned) for planned in plans.values()]
        if skipped := [message for bend in bends for message in bend.skipped]:
            self.report({"WARNING"}, "; ".join(skipped))
        # Adjust Last Operation shows the values in use: the defaults follow the scene's unit scale.
        for name in _LENGTHS:
            setattr(self, name, getattr(bends[0], name))


class CURVED_SCREEN_OT_bend_remove(ui.Operator):
    """Make the selected objects flat again. On a parent, its whole piece"""

    bl_idname = "curved_screen.bend_remove"
    bl_label = "Remove Bend"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if any(map(is_bent, _chosen(context))) else "Select a bent object"

    def run(self, context: Any) -> None:
        bent = [obj for obj in _chosen(context) if is_bent(obj)]
        # A parent takes its children's bends and its helper with it, so it goes last.
        bent.sort(key=lambda obj: (not is_follower(obj), not is_holder(obj)))
        self.run_on_each(bent, lambda obj: remove_bend(obj) if is_bent(obj) else None)


def _chosen(context: Any) -> list[Any]:
    return list(context.selected_objects or filter(None, [context.object]))
