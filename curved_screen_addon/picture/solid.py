"""Draws pictures in Solid view, which by itself would leave them out, or stretch and shade them."""

from collections.abc import Iterator
from functools import cache, cached_property

import bpy
import gpu
import numpy as np
from bpy.types import Depsgraph, Object, Scene
from gpu_extras.batch import batch_for_shader

from ..blender.changes import Changes
from ..blender.context import Context, current, sure
from ..blender.handlers import cache_of
from ..blender.meshes import mesh_of
from ..blender.registry import in_viewport, while_enabled
from ..core.arrays import Array
from ..core.fit import place_in_crop, turned_back
from ..core.translate import Language, ShaderSource
from ..screen.mesh_surface import triangles_of
from ..screen.model import display_faces, is_screen
from .api import PictureSettings
from .display import Display, display_in, find_display
from .groups import part_of_whole

# Past this many screens, Solid view is left to itself.
_MOST = 64
# The dots of this many origins, and the 3D cursor, show through the pictures.
_MOST_DOTS = 15
# A hair toward the eye, so that this wins over Blender's own drawing of the same faces.
_VERTEX = """void main() {
  gl_Position = ModelViewProjectionMatrix * vec4(position, 1.0);
  gl_Position.z -= 1e-6 * gl_Position.w;
  at = uv;
}"""
_GLSL = Language(
    types={1: "float", 2: "vec2"},
    calls={
        "floor": "floor({0})",
        "minimum": "min({0}, {1})",
        "maximum": "max({0}, {1})",
        "absolute": "abs({0})",
    },
)
_FRAGMENT = """void main() {
  for (int i = 0; i < 16 && look.marks[i].w > 0.0; i++) {
    vec4 mark = look.marks[i];
    if (abs(distance(gl_FragCoord.xy, mark.xy) - mark.z) < mark.w) discard;
  }
  vec2 along = vec2(dot(look.u.xyz, vec3(at, 1.0)), dot(look.v.xyz, vec3(at, 1.0)));
  vec2 x = cs_place_in_crop(along.x, look.across.x, look.across.y, look.across.z, look.crop.x, look.crop.z);
  vec2 y = cs_place_in_crop(along.y, look.up.x, look.up.y, look.up.z, look.crop.y, look.crop.w);
  vec3 upright = vec3(x.x, y.x, 1.0);
  vec4 texel = texture(image, vec2(dot(look.file_u.xyz, upright), dot(look.file_v.xyz, upright)));
  bool is_lit = (gl_FrontFacing ? 1.0 : -1.0) * look.tint.a >= 0.0 && max(x.y, y.y) < 1e-4;
  color = vec4(is_lit ? texel.rgb * look.tint.rgb : vec3(0.0), 1.0);
}"""


class DrawnMesh:
    """A display's triangles as the viewport has them, in the screen's own space."""

    def __init__(self, obj: Object, depsgraph: Depsgraph) -> None:
        mesh = mesh_of(obj.evaluated_get(depsgraph))
        triangles = triangles_of(mesh, display_faces(mesh, obj))
        self.points, self.uv = triangles.points, triangles.uv
        self._batches: dict[object, gpu.types.GPUBatch] = {}

    def batch(self, screen: PictureSettings) -> gpu.types.GPUBatch:
        if (key := (screen.projection, screen.behind_bezels)) not in self._batches:
            # A corner on a seam belongs to the side that its triangle is on.
            uv = screen.unfolded(self.uv + (self.uv.mean(axis=1, keepdims=True) - self.uv) * 1e-4)
            content = {"position": self.points.reshape(-1, 3), "uv": uv.reshape(-1, 2).astype(np.float32)}
            self._batches[key] = batch_for_shader(_shader(), "TRIS", content)  # type: ignore[arg-type]
        return self._batches[key]

    @cached_property
    def outline(self) -> Array:
        """Both ends of each edge that only one triangle has. Edges are told apart by their middles in UV space."""
        middles = (self.uv + np.roll(self.uv, 1, axis=1)).reshape(-1, 2).round(5)
        _, first, counts = np.unique(middles, axis=0, return_index=True, return_counts=True)
        ends = np.stack([self.points, np.roll(self.points, 1, axis=1)], axis=2).reshape(-1, 2, 3)
        return ends[first[counts == 1]].reshape(-1, 3)


class _Drawn:
    """What would be slow to find at each redraw, by session UID."""

    def __init__(self) -> None:
        # Each scene's screens, by name and library: an object may be freed while it is listed here.
        self.screens: dict[int, list[tuple[str, str | None]]] = {}
        self.meshes: dict[int, DrawnMesh] = {}


def drop_stale(changes: Changes) -> None:
    drawn = cache_of(_Drawn)
    if changes.is_whole_file or changes.is_at_rest:
        drawn.screens.clear()
        drawn.meshes.clear()
    if drawn.screens and changes.depsgraph and (changes.has("SCENE") or changes.has("MATERIAL")):
        drawn.screens.clear()
    if drawn.meshes:
        for obj in changes.objects:
            if changes.updates[obj].is_updated_geometry:
                drawn.meshes.pop(obj.session_uid, None)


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
    info.typedef_source("struct Look { vec4 u, v, file_u, file_v, across, up, crop, tint, marks[16]; };")
    info.uniform_buf(0, "Look", "look")
    info.vertex_source(_VERTEX)
    source = ShaderSource(_GLSL)
    source.define(place_in_crop)
    info.fragment_source("\n".join([*source.functions, _FRAGMENT]))
    return gpu.shader.create_from_info(info)


def drawn_mesh(obj: Object, depsgraph: Depsgraph) -> DrawnMesh:
    meshes = cache_of(_Drawn).meshes
    if obj.session_uid not in meshes:
        meshes[obj.session_uid] = DrawnMesh(obj, depsgraph)
    return meshes[obj.session_uid]


def _look(screen: PictureSettings, display: Display) -> Array:
    """Returns the rows that the shader reads. The turns are affine, so three points tell each."""
    mapping, (u, v) = display.mapping, np.array([[0.0, 1, 0], [0, 0, 1]])
    across, up = mapping.axes(screen.picture_aspect)
    wide, high = part_of_whole(screen.resolution, display.read)
    turned = turned_back(u * wide, 1 - (1 - v) * high, mapping.turn)
    affine = [(b - a, c - a, a, 0) for a, b, c in np.array([*turned, *mapping.in_file(u, v)])]
    brightness = 1 if screen.shading == "STANDARD" else display.read("Brightness")
    # The side that stays dark: 1 for the back, -1 for the front, or 0 for neither.
    dark = 0 if screen.both_sides else -1 if screen.object.matrix_world.is_negative else 1
    tint = (*np.array(display.read("Color")[:3]) * brightness, dark)
    axes = [(axis.tiling, axis.offset, axis.zoom, 0) for axis in (across, up)]
    return np.array([*affine, *axes, (across.low, up.low, across.high, up.high), tint], np.float32)


def _marks(context: Context) -> Array:
    """Returns the rings to leave open, since Blender has drawn its overlays already: x, y, radius and half width."""
    overlay, scale = sure(context.space_data.overlay), context.preferences.system.ui_scale
    rings = []
    if overlay.show_overlays and overlay.show_cursor:
        rings.append((context.scene.cursor.location, 10 * scale, 1.2 * scale))
    if overlay.show_overlays and overlay.show_object_origins:
        dot = (context.preferences.themes[0].view_3d.object_origin_size + 1) / 2 * scale
        chosen = filter(None, (context.object, *context.selected_objects[: _MOST_DOTS - 1]))
        rings += [(obj.matrix_world.translation, 0, dot) for obj in chosen]
    view = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix()
    half, marks = np.array(gpu.state.viewport_get()[2:]) / 2, np.zeros((_MOST_DOTS + 1, 4), np.float32)
    for mark, (point, radius, width) in zip(marks, rings, strict=False):
        clip = np.array(view @ point.to_4d())
        mark[:] = (*(clip[:2] / max(clip[3], 1e-9) + 1) * half, radius, width)
    return marks


@in_viewport()
def _draw() -> None:
    context = current()
    space, depsgraph = context.space_data, context.view_layer.depsgraph
    shading = sure(space.shading)
    if shading.type != "SOLID" or shading.show_xray or not depsgraph:
        return
    if not (screens := drawn_screens(context.scene)):
        return
    marks = _marks(context).tobytes()
    gpu.state.depth_test_set("LESS_EQUAL")
    for obj in screens:
        display = find_display(obj) if is_screen(obj) and obj.visible_get(viewport=space) else None
        if display and display.image and obj.display_type == "TEXTURED" and obj.mode == "OBJECT":
            screen = PictureSettings(obj, read_only=True)
            look = gpu.types.GPUUniformBuf(_look(screen, display).tobytes() + marks)  # type: ignore[arg-type]
            if display.is_moving:
                # Unless Solid view shows textures itself, nothing else loads the frame.
                shown = sure(display_in(display.material.evaluated_get(depsgraph)))
                display.image.gl_load(frame=shown.playback.frame_current)
            _shader().uniform_block("look", look)
            _shader().uniform_sampler("image", gpu.texture.from_image(display.image))
            with gpu.matrix.push_pop():  # type: ignore[attr-defined]
                gpu.matrix.multiply_matrix(obj.matrix_world)
                drawn_mesh(obj, depsgraph).batch(screen).draw(_shader())
    gpu.state.depth_test_set("NONE")


def drawn_screens(scene: Scene) -> list[Object]:
    known = cache_of(_Drawn).screens
    found: list[Object | None] = [bpy.data.objects.get(key) for key in known.get(scene.session_uid, ())]
    screens = [obj for obj in found if obj and is_screen(obj)]
    # No handler hears of a new name.
    if scene.session_uid not in known or len(screens) < len(found):
        screens = [obj for obj in scene.objects if is_screen(obj)][:_MOST]
        known[scene.session_uid] = [
            (obj.name, obj.library.filepath if obj.library else None) for obj in screens
        ]
    return screens


@while_enabled
def _() -> Iterator[None]:
    yield
    _shader.cache_clear()
