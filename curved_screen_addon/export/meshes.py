"""Hands a stand-in for the screen to Blender's own exporters."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.errors import CurvedScreenError
from ..host.evaluation import showing
from ..host.plain import plain_mesh
from ..host.scene import metres_per_unit
from ..picture.display import display_in
from ..picture.picture import redraw_if_stale
from ..screen.measures import Measures
from . import geometry
from .still import plain_material

DISGUISE_VERTICES = 150_000


def write_gltf(screen: Measures, path: Path, in_place: bool) -> None:
    _require_exporter("gltf", "glTF 2.0 format")
    redraw_if_stale(screen)
    with _stand_in(screen, path, in_place, metres_per_unit(), display_only=False) as (
        mesh,
        collection,
        cleanup,
    ):
        width, height = screen.size
        for index, material in enumerate(mesh.materials):
            if display := display_in(material):
                mesh.materials[index] = plain_material(display, width / height, collection, cleanup)
        _run(
            bpy.ops.export_scene.gltf,
            path,
            collection,
            export_format="GLTF_SEPARATE" if path.suffix.lower() == ".gltf" else "GLB",
            use_active_scene=True,
            export_animations=False,
            export_current_frame=True,
        )


def write_ndisplay(screen: Measures, path: Path, in_place: bool) -> None:
    """The exporter itself turns the scene's units into centimetres."""
    _require_exporter("fbx", "FBX format")
    with _stand_in(screen, path, in_place, 1, display_only=True) as (mesh, collection, _):
        width, height = screen.size
        geometry.add_even_uv(mesh, width / height)
        _run(
            bpy.ops.export_scene.fbx,
            path,
            collection,
            axis_forward="Y",
            axis_up="Z",
            apply_unit_scale=True,
            apply_scale_options="FBX_SCALE_NONE",
            bake_space_transform=True,
            mesh_smooth_type="EDGE",
            bake_anim=False,
        )


def write_disguise(screen: Measures, path: Path, in_place: bool) -> None:
    # The largest wall stays below the limit, once its cabinets are welded.
    if not screen.is_wall and (count := geometry.display_vertex_count(screen.object)) >= DISGUISE_VERTICES:
        raise CurvedScreenError(
            f"disguise takes under {DISGUISE_VERTICES:,} vertices, and this display has {count:,}: "
            "use fewer segments"
        )
    with _stand_in(screen, path, in_place, metres_per_unit(), display_only=True) as (mesh, collection, _):
        if not in_place:
            geometry.centre(mesh)
        options = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y", "export_triangulated_mesh": True}
        _run(bpy.ops.wm.obj_export, path, collection, export_materials=False, **options)


@contextmanager
def _stand_in(
    screen: Measures, path: Path, in_place: bool, scale: float, display_only: bool
) -> Iterator[tuple[Any, Any, ExitStack]]:
    """A plain copy of the screen in a collection of its own, and the stack that removes them again."""
    context: Any = bpy.context
    if context.mode != "OBJECT":
        raise CurvedScreenError("Meshes are exported in Object Mode")
    with showing([screen.object]) as depsgraph:
        world = np.array(screen.object.evaluated_get(depsgraph).matrix_world)
    with ExitStack() as cleanup:
        mesh = plain_mesh(screen.object)
        cleanup.callback(bpy.data.meshes.remove, mesh)
        matrix = np.diag([scale, scale, scale, 1]) @ (world if in_place else geometry.own_frame(world))
        geometry.prepare(mesh, screen.object, matrix, display_only)
        if display_only:
            mesh.materials.clear()
        collection = bpy.data.collections.new(path.stem)
        cleanup.callback(bpy.data.collections.remove, collection)
        context.scene.collection.children.link(collection)
        # The file's name alone is usually the screen's, and would get a ".001".
        mesh.name = f"{path.stem}_mesh"
        geometry.new_object(mesh.name, mesh, collection)
        yield mesh, collection, cleanup


def _require_exporter(name: str, add_on: str) -> None:
    if name not in dir(bpy.ops.export_scene):
        raise CurvedScreenError(f'Enable the add-on "{add_on}" in Blender\'s preferences')


def _run(exporter: Any, path: Path, collection: Any, **options: Any) -> None:
    try:
        exporter(filepath=str(path), collection=collection.name, **options)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise CurvedScreenError(f"Blender's exporter failed: {cause}") from error
