"""Curved screens, LED walls and a live mirror. Scripts use `api`."""

import atexit
from importlib import import_module

# Imported on demand, so that `core` can be used without Blender.
_FEATURES = (
    "nodes.upgrade",
    "screen",
    "screen.content",
    "screen.export",
    "screen.viewer",
    "screen.tools",
    "screen.bending",
    "sketch",
    "sketch.tilt",
    "baking.operators",
)


def register() -> None:
    for name in _FEATURES:
        import_module(f".{name}", __package__).register()
    if not import_module("bpy").app.binary_path and not __name__.startswith("bl_ext."):
        # The bpy wheel hangs at exit while a class is registered, and disables only extensions by itself.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    for name in reversed(_FEATURES):
        import_module(f".{name}", __package__).unregister()
