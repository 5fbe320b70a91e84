"""Small things that every test does to a scene, or asks of it."""

import os
import signal
from collections import defaultdict
from contextlib import contextmanager, redirect_stderr, redirect_stdout

import bpy
import numpy as np
import pytest

import curved_screen_addon
from tests.support.blender import unit, values


def census(*kinds):
    """The names of the data-blocks of these kinds, or of every kind."""
    kinds = kinds or [kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION"]
    return {
        kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds if kind != "all_ids"
    }


def triangle(name="Stroke"):
    """A mesh that no reflection maps onto itself."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 0.5)], [], [(0, 1, 2)])
    return mesh


def select(*objects, active=None):
    """The first is the active one, unless another is named."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects or obj == active)
    bpy.context.view_layer.objects.active = active or objects[0]


def corners_by_object():
    """For each mesh object with its copies, a row for each corner: position, normal, its face's front, and UV.

    Blender turns the faces of an object with a negative scale, so the rule for both is the inverse transpose.
    """
    found = defaultdict(list)
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        mesh, matrix = instance.object.data, np.array(instance.matrix_world)
        if isinstance(mesh, bpy.types.Mesh) and instance.show_self and mesh.loops:
            points = values(mesh.vertices, "co", 3)[values(mesh.loops, "vertex_index", dtype=np.int32)]
            sizes = values(mesh.polygons, "loop_total", dtype=np.int32)
            starts, following = np.cumsum(sizes) - sizes, np.arange(len(points)) + 1
            following[starts + sizes - 1] = starts
            fronts = np.repeat(np.add.reduceat(np.cross(points, points[following]), starts), sizes, axis=0)
            inverse = np.linalg.inv(matrix[:3, :3])
            with np.errstate(invalid="ignore"):
                ways = [unit(way @ inverse) for way in (values(mesh.corner_normals, "vector", 3), fronts)]
            uv = values(mesh.uv_layers[0].uv, "vector", 2) if mesh.uv_layers else np.zeros((len(points), 2))
            rows = np.hstack([points @ matrix[:3, :3].T + matrix[:3, 3], *ways, uv])
            found[instance.object.original.name].append(rows)
    return {name: np.vstack(rows) for name, rows in found.items()}


def corners():
    """Position, normal and front of every corner in sight."""
    return np.vstack(list(corners_by_object().values()))[:, :9]


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


@contextmanager
def without_the_add_on():
    curved_screen_addon.unregister()
    try:
        yield
    finally:
        curved_screen_addon.register()


@contextmanager
def full_disk(free=2000):
    """No file can grow past this size."""
    resource = pytest.importorskip("resource")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    # Blender prints to files too, where the tests capture that.
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):  # noqa: PTH123
        resource.setrlimit(resource.RLIMIT_FSIZE, (free, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def nothing_freed_after_updates():
    """Blender's list of updates would then point at freed memory, for any handler that comes later."""
    handlers, before, freed = bpy.app.handlers.depsgraph_update_post, set(), set()

    def present():
        kinds = (bpy.data.objects, bpy.data.collections, bpy.data.images, bpy.data.materials)
        return {(block.session_uid) for kind in kinds for block in kind}

    def first(*_):
        before.clear()
        before.update(present())

    def last(*_):
        freed.update(before - present())

    handlers.insert(0, first)
    handlers.append(last)
    try:
        yield
    finally:
        handlers.remove(first)
        handlers.remove(last)
    assert not freed
