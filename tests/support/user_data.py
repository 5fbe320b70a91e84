"""Lists every property of what is the user's, by walking Blender's own RNA, so that a test can't forget one."""

from contextlib import contextmanager

import bpy
import numpy as np

_KINDS = (
    "objects", "meshes", "curves", "hair_curves", "armatures", "cameras", "lights", "materials", "node_groups",
    "images", "actions", "particles", "collections", "scenes",
)  # fmt: skip
_MARKS = ("curved_screen_helper", "curved_screen_mirror_role", "curved_screen_kind", "curved_screen_drawing")
# These follow from other properties, lead back to their owner, are Blender's bookkeeping, or change when read.
_DERIVED = frozenset({
    "rna_type", "original", "users", "session_uid", "tag", "preview", "depsgraph", "matrix_world", "matrix_local",
    "dimensions", "bound_box", "pixels", "has_data", "bindcode", "all_objects", "tool_settings", "loop_triangles",
    "loop_triangle_polygons", "corner_normals", "vertex_normals", "polygon_normals", "execution_time",
    "persistent_uid", "point_cache", "internal_links", "texspace_location", "texspace_size", "uv_layer_clone",
    "uv_layer_stencil", "uv_layer_clone_index", "uv_layer_stencil_index", "seed", "vertex_selection",
    "edge_selection", "pin", "collection_objects", "collection_children", "storage_type",
    "linear_colorspace_settings", "wireframe_color_type",
})  # fmt: skip
_BULK = ("vertices", "edges", "loops", "polygons")


def is_ours(thing):
    if isinstance(thing, bpy.types.ID):
        return any(mark in thing for mark in _MARKS)
    if isinstance(thing, bpy.types.NodesModifier) and thing.node_group:
        return is_ours(thing.node_group)
    if isinstance(thing, bpy.types.SimpleDeformModifier):
        return thing.name == "Keep Generated"
    if isinstance(thing, bpy.types.MirrorModifier):
        return thing.persistent_uid == thing.id_data.get("curved_screen_weld")
    if isinstance(thing, bpy.types.Attribute):
        return "curved_screen_" in thing.name
    if isinstance(thing, bpy.types.LayerCollection):
        return is_ours(thing.collection)
    return False


def user_data():
    """Maps a path to each value. Our helpers, modifiers, groups, materials and custom properties are left out."""
    found = {}
    ours = {obj.data for obj in bpy.data.objects if is_ours(obj)}
    for kind in _KINDS:
        for block in getattr(bpy.data, kind):
            if not is_ours(block) and block not in ours:
                _walk(block, f"{kind}[{block.name!r}]", found, set())
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            for obj in (obj for obj in layer.objects if obj and not is_ours(obj)):
                found[f"eye of {obj.name} in {scene.name}, {layer.name}"] = obj.hide_get(view_layer=layer)
    for screen in bpy.data.screens:
        for index, area in enumerate(screen.areas):
            if area.type == "VIEW_3D":
                _walk(area.spaces.active, f"viewport {index} of {screen.name}", found, set())
    return found


def differences(before, after, ignore=()):
    """Lists the values that differ, other than those whose paths have one of the words to ignore."""
    return [
        f"{path}: {before.get(path, 'absent')} -> {after.get(path, 'absent')}"
        for path in sorted(before.keys() | after.keys())
        if not _is_same(before.get(path), after.get(path)) and not any(word in path for word in ignore)
    ]


@contextmanager
def user_data_kept(*ignore):
    bpy.context.view_layer.update()
    before = user_data()
    yield
    bpy.context.view_layer.update()
    changed = differences(before, user_data(), ignore)
    assert not changed, "\n".join(changed[:20])


def _is_same(first, second):
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.shape == second.shape and np.allclose(
            first, second, rtol=1e-5, atol=1e-5, equal_nan=True
        )
    return type(first) is type(second) and first == second


def _walk(struct, path, found, seen):
    if (key := (type(struct), struct.as_pointer())) in seen:
        return
    seen.add(key)
    if isinstance(struct, bpy.types.ID):
        for name in (name for name in struct.keys() if not name.startswith(("curved_screen", "cycles"))):  # noqa: SIM118
            found[f"{path}[{name!r}]"] = repr(
                getattr(struct[name], "to_dict", lambda name=name: struct[name])()
            )
    for each in struct.bl_rna.properties:
        name = each.identifier
        if name in _DERIVED or name.startswith("curved_screen") or getattr(each, "is_deprecated", False):
            continue
        value, here = getattr(struct, name), f"{path}.{name}"
        if each.type == "POINTER":
            _follow(value, here, found, seen)
        elif each.type != "COLLECTION":
            found[here] = np.array(value, float) if each.type in ("FLOAT", "INT") else _plain(value)
        elif isinstance(struct, bpy.types.Mesh) and name in _BULK:
            found[here] = len(value)
        elif len(value) and isinstance(value[0], bpy.types.ID):
            found[here] = sorted(block.name for block in value if block and not is_ours(block)) or None
        elif len(value) > 100:
            _read_columns(value, here, found)
        else:
            for index, item in enumerate(item for item in value if not is_ours(item)):
                _follow(item, f"{here}[{index}]", found, seen)


def _follow(value, path, found, seen):
    is_own_block = isinstance(value, bpy.types.ID) and not value.is_embedded_data
    if value is None or (is_own_block and not isinstance(value, bpy.types.Key)):
        found[path] = value and value.name
    elif not is_ours(value):
        _walk(value, path, found, seen)


def _read_columns(items, path, found):
    for each in items[0].bl_rna.properties:
        if each.type in ("FLOAT", "INT", "BOOLEAN"):
            column = np.zeros(len(items) * max(each.array_length, 1), np.float32)
            items.foreach_get(each.identifier, column)
            found[f"{path}.{each.identifier}"] = column


def _plain(value):
    return tuple(value) if isinstance(value, bpy.types.bpy_prop_array) else value
