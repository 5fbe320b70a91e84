"""Blender's context, typed as operators and panels get it. The stubs allow None for every member."""

import threading
from typing import Protocol, cast

import bpy
from bpy import types


class Context(Protocol):
    """The members from `window` on are None in a script without a window."""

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


def is_main_thread() -> bool:
    """Renders and exports evaluate in threads of their own, where nothing may be changed."""
    return threading.current_thread() is threading.main_thread()
