"""Draws pictures in Solid view, which by itself would stretch and shade them."""

from collections.abc import Iterator
from functools import cache

import bpy
import gpu
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from gpu_extras.batch import batch_for_shader

from ..blender.context import current
from ..blender.meshes import mesh_of
from ..blender.registry import in_viewport, on, while_enabled
from ..core.arrays import Array
from ..core.fit import turned_back
from ..screen.measures import Measures
from ..screen.mesh_surface import triangles_of
from ..screen.model import display_faces, is_screen
from .display import Display, find_display
from .groups import part_of_whole

# Past this many screens, Solid view is left to itself.
_MOST = 64
# A hair toward the eye, so that this wins over Blender's own drawing of the same faces.
_VERTEX = """void main() {
  gl_Position = ModelViewProjectionMatrix * vec4(position, 1.0);
  gl_Position.z -= 1e-6 * gl_Position.w;
  at = uv;
}"""
_FRAGMENT = """void main() {
  vec2 along = vec2(dot(look.u.xyz, vec3(at, 1.0)), dot(look.v.xyz, vec3(at, 1.0)));
  vec2 tile = floor(clamp(along, 1e-6, 1.0 - 1e-6) * look.tiles.xy + look.tiles.zw);
  vec2 centred = (along * look.tiles.xy + look.tiles.zw - 0.5 - tile) * look.zoom.xy;
  vec3 upright = vec3(mix(look.crop.xy, look.crop.zw, centred + 0.5), 1.0);
  vec4 texel = texture(image, vec2(dot(look.file_u.xyz, upright), dot(look.file_v.xyz, upright)));
  bool is_lit = gl_FrontFacing != (look.tint.a > 0.5) && max(abs(centred.x), abs(centred.y)) < 0.5001;
  color = vec4(is_lit ? texel.rgb * look.tint.rgb : vec3(0.0), 1.0);
}"""
# By session UID, until the screen's mesh changes.
_batches: dict[int, gpu.types.GPUBatch] = {}


@cache
def _shader() -> gpu.types.GPUShader:
    info, between = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo("curved_screen_solid")
    between.smooth("VEC2", "at")
    info.vertex_in(0, "VEC3", "position")
    info.vertex_in(1, "VEC2", "uv")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "color")
    info.sampler(0, "FLOAT_2D", "image")
    info.push_constant("MAT4", "ModelViewProjectionMatrix")
    info.typedef_source("struct Look { vec4 u, v, file_u, file_v, tiles, crop, zoom, tint; };")
    info.uniform_buf(0, "Look", "look")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)


def _batch(obj: Object, depsgraph: Depsgraph) -> gpu.types.GPUBatch:
    if obj.session_uid not in _batches:
        mesh = mesh_of(obj.evaluated_get(depsgraph))
        points, _, uv = triangles_of(mesh, display_faces(mesh, obj))
        content = {"position": points.reshape(-1, 3), "uv": uv.reshape(-1, 2).astype(np.float32)}
        _batches[obj.session_uid] = batch_for_shader(_shader(), "TRIS", content)  # type: ignore[arg-type]
    return _batches[obj.session_uid]


def _look(screen: Measures, display: Display) -> Array:
    """The rows that the shader reads. The turns are affine, so three points tell each."""
    mapping, (u, v) = display.mapping, np.array([[0.0, 1, 0], [0, 0, 1]])
    across, up = mapping.axes(screen.aspect)
    turned = turned_back(*part_of_whole(u, v, screen.resolution, display.read), mapping.turn)
    affine = [(b - a, c - a, a, 0) for a, b, c in np.array([*turned, *mapping.in_file(u, v)])]
    tint = np.array(display.read("Color")[:3]) * (
        1 if display.read("Standard") else display.read("Brightness")
    )
    is_mirrored = screen.object.matrix_world.is_negative
    rows = [(across.tiling, up.tiling, across.offset, up.offset), (across.low, up.low, across.high, up.high)]
    return np.array([*affine, *rows, (across.zoom, up.zoom, 0, 0), (*tint, is_mirrored)], np.float32)


@in_viewport()
def _draw() -> None:
    context = current()
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    shading = space.shading
    if shading.type != "SOLID" or shading.color_type != "TEXTURE" or shading.show_xray or not depsgraph:
        return
    screens: list[Object | None] = [bpy.data.objects.get(name) for name in _names(context.scene.session_uid)]
    gpu.state.depth_test_set("LESS_EQUAL")
    for obj in filter(None, screens[:_MOST]):
        display = find_display(obj) if is_screen(obj) and obj.visible_get(viewport=space) else None
        if display and display.image and obj.display_type == "TEXTURED" and obj.mode == "OBJECT":
            look = gpu.types.GPUUniformBuf(_look(Measures(obj, read_only=True), display).tobytes())  # type: ignore[arg-type]
            _shader().uniform_block("look", look)
            _shader().uniform_sampler("image", gpu.texture.from_image(display.image))
            with gpu.matrix.push_pop():  # type: ignore[attr-defined]
                gpu.matrix.multiply_matrix(obj.matrix_world)
                _batch(obj, depsgraph).draw(_shader())
    gpu.state.depth_test_set("NONE")


@cache
def _names(scene: int) -> list[tuple[str, str | None]]:
    return [
        (obj.name, obj.library.filepath if obj.library else None)
        for obj in current().scene.objects
        if is_screen(obj)
    ]


@on("depsgraph_update_post", "frame_change_post")
def _after_update(scene: Scene, depsgraph: Depsgraph | None) -> None:
    if depsgraph and depsgraph.mode == "VIEWPORT":
        if depsgraph.id_type_updated("SCENE") or depsgraph.id_type_updated("MATERIAL"):
            _names.cache_clear()
        for update in depsgraph.updates if _batches else ():
            if update.is_updated_geometry:
                _batches.pop(update.id.original.session_uid, None)


@on("load_post", "undo_post", "redo_post")
def _forget(*_: object) -> None:
    _batches.clear()
    _names.cache_clear()


@while_enabled
def _() -> Iterator[None]:
    yield
    _forget()
    _shader.cache_clear()
