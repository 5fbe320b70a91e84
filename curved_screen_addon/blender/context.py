"""Blender's context and scene, with typed access to the pointers that its stubs call optional."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar, cast

import bpy
from bpy import types
from bpy.types import Scene

T = TypeVar("T")


class Context(Protocol):
    """Blender's context as operators and panels get it. The members from `window` on are None without a window."""

    scene: types.Scene
    view_layer: types.ViewLayer
    collection: types.Collection
    blend_data: types.BlendData
    preferences: types.Preferences
    tool_settings: types.ToolSettings
    window_manager: types.WindowManager
    mode: str
    selected_objects: list[types.Object]
    visible_objects: list[types.Object]
    window: types.Window
    workspace: types.WorkSpace
    screen: types.Screen
    area: types.Area
    region: types.Region
    region_data: types.RegionView3D
    space_data: types.SpaceView3D

    def evaluated_depsgraph_get(self) -> types.Depsgraph: ...

    def temp_override(self, **members: object) -> "types.ContextTempOverride": ...

    object: types.Object | None


def current() -> Context:
    return cast(Context, bpy.context)


def sure(pointer: T | None) -> T:
    """Returns a pointer that Blender always fills, such as `scene.render`, though its stubs allow None."""
    return cast(T, pointer)


# On a screen that is a window while one looks through its viewer: how it was displayed before.
WINDOW = "curved_screen_window"

# How an object takes part in a render. A baked object gets these from its source.
RENDER_SETTINGS = (
    "pass_index", "is_holdout", "is_shadow_catcher", "visible_camera", "visible_diffuse",
    "visible_glossy", "visible_transmission", "visible_volume_scatter", "visible_shadow",
)  # fmt: skip


def windows() -> list[types.Window]:
    """Lists the open windows. Unlike the context, this is right in every handler."""
    return [window for manager in bpy.data.window_managers for window in manager.windows]


def refresh_view_layers(scene: Scene) -> None:
    """Brings the view layers up to date. After a data-block has been removed, rendering one would crash."""
    for layer in scene.view_layers:
        # Reading it brings the layer up to date.
        _ = layer.active_layer_collection


def metres_per_unit() -> float:
    units = current().scene.unit_settings
    return units.scale_length if units.system != "NONE" else 1.0


@contextmanager
def progress() -> Iterator[Callable[[float], None]]:
    """Shows Blender's own counter, at the mouse pointer. What it yields takes the share that is done."""
    manager = current().window_manager
    manager.progress_begin(0, 1)
    try:
        yield manager.progress_update
    finally:
        manager.progress_end()
