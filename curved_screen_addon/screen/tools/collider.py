"""A rigid body for a screen. Blender's own, on the screen itself, fails under negative scale or keyframes."""

import bpy
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...blender.checks import has, require_editable
from ...blender.context import Context, current, metres_per_unit, sure
from ...blender.evaluation import plain_mesh
from ...blender.hierarchy import HELPER, collections_of, new_object
from ...blender.meshes import mesh_of, transform
from ...core.errors import CurvedScreenError
from ..model import ScreenModel, is_screen
from ..ui import ScreenOperator

_COLLIDER = "curved_screen_collider"


def make_collider(screen: Object) -> Object:
    require_editable(screen)
    context = current()
    context.view_layer.update()
    world = screen.matrix_world.copy()
    if min(map(abs, world.to_scale()[:])) < 1e-6:
        raise CurvedScreenError(f'"{screen.name}" is scaled to nothing')
    rigid = Matrix.LocRotScale(world.translation[:], world.to_quaternion(), None)
    mesh = plain_mesh(screen)
    transform(mesh, rigid.inverted() @ world)
    mesh.materials.clear()
    colliders = (
        each for each in screen.children if has(each, _COLLIDER) and each.name in context.scene.objects
    )
    if collider := next(colliders, None):
        old, collider.data = mesh_of(collider), mesh
        if not old.users:
            bpy.data.meshes.remove(old)
    else:
        collider = _new_collider(screen, mesh)
    mesh.name = collider.name
    # The parent inverse takes out the screen's scale.
    collider.matrix_parent_inverse, collider.matrix_basis = world.inverted() @ rigid, Matrix()
    if not collider.rigid_body:
        _make_passive(collider)
    # Setting the shape makes Blender rebuild it, and drops the simulation's cache.
    sure(collider.rigid_body).collision_shape = "MESH"
    return collider


def _new_collider(screen: Object, mesh: Mesh) -> Object:
    collider = new_object(f"{screen.name} Collider", mesh, collections_of(screen)[:1])
    collider[_COLLIDER] = collider[HELPER] = True
    collider.parent, collider.display_type, collider.hide_render = screen, "WIRE", True
    return collider


def _make_passive(collider: Object) -> None:
    context = current()
    with context.temp_override(object=collider, active_object=collider):
        bpy.ops.rigidbody.object_add(type="PASSIVE")
    body = sure(collider.rigid_body)
    body.kinematic, body.mesh_source = True, "BASE"
    # Blender's default would keep everything 4 cm away.
    body.use_margin, body.collision_margin = True, 0.001 / metres_per_unit()
    if collider.visible_get():
        collider.hide_set(True)


class CURVED_SCREEN_OT_make_collider(ScreenOperator):
    """Give the selected screens a passive rigid body of their present shape, or refresh it"""

    bl_idname = "curved_screen.make_collider"
    bl_label = "Make Collider"

    def work(self, context: Context, screen: ScreenModel) -> None:
        screens = dict.fromkeys([screen.object, *filter(is_screen, context.selected_objects)])
        self.run_on_each(screens, make_collider)
        self.report_info(
            "The collider is a hidden child of the screen. Run this again after changing the shape"
        )
